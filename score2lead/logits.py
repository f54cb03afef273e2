"""The numbers that a scorer gives each event."""

import numpy as np

from score2lead.score import Array
from score2lead.tokens import PITCH, Events

OUTPUTS = ("keep", "lead", "tune")
KEEP = 0  # ranks the events of an onset, as in the paper
LEAD = 1  # logit: the note is in the leading line, sung or played
TUNE = 2  # logit: the note is in the main tune, and not in an introduction or a solo
NEVER = -20.0  # a logit below any that a network gives
_ABOVE_EVERY_NOTE = 1000.0
_UNSCORED_SPAN = 200  # so that skipped notes rank by height below scored ones, and chords still above all


def skyline_scores(events: Events) -> Array:
    """The paper's baseline: every chord, and the highest note of each onset."""
    return np.where(events.is_chord, _ABOVE_EVERY_NOTE, events.tokens[:, PITCH]).astype(np.float32)


def note_events(events: Events) -> Array:
    """For each row of the Score, its event."""
    notes = np.flatnonzero(~events.is_chord)
    return notes[np.argsort(events.row[notes])]


def unscored_outputs(events: Events) -> Array:
    """[events, OUTPUTS] for events that the network does not see."""
    outputs = np.full((len(events.step), len(OUTPUTS)), NEVER, np.float32)
    outputs[:, KEEP] = skyline_scores(events) - _UNSCORED_SPAN
    return outputs
