"""The further notes that `--k` keeps beneath the melody: those from which the score is best rebuilt."""

import numpy as np

from score2lead.arrays import held
from score2lead.logits import note_events
from score2lead.score import Array, index_at
from score2lead.selection.budget import Budget, ranks
from score2lead.tokens import STEPS_A_BEAT, Events, to_steps
from score2lead.vocabulary import CHORD_TONES

_CHORD_TONE = 0.5  # what it is worth beside another note, since the symbol already hints at it
_A_SEMITONE_DOWN = 1e-3  # among equals, the highest


def further_notes(notes: Array, events: Events, chords: Array, budget: Budget, melody: Array) -> Array:
    """[notes, 2]: an index into `melody`, and the row of a note that is struck beneath it.

    The page writes each pitch class once, so a doubling would waste its slot.
    """
    slots = budget.slots(events.group, events.is_chord) - np.bincount(events.group, events.is_chord)[events.group]
    group, spare = events.group[note_events(events)], slots[note_events(events)] - 1
    owner = index_at(group[melody], group)
    beneath = notes["pitch"][melody][owner] - notes["pitch"]
    rows = np.flatnonzero((group[melody][owner] == group) & (beneath > 0) & (beneath % 12 > 0) & (spare > 0))
    if len(rows):
        rows = rows[ranks(-beneath[rows], group[rows] * 12 + beneath[rows] % 12) == 0]
        worth = _share_sounding(notes, rows, melody[owner[rows]]) * _novelty(notes[rows], chords)
        rows = rows[ranks(worth - _A_SEMITONE_DOWN * beneath[rows], group[rows]) < spare[rows]]
    return np.column_stack([owner[rows], rows])


def _share_sounding(notes: Array, rows: Array, above: Array) -> Array:
    """A further note is printed as long as the melody note above it. For how much of that time it is true."""
    starts = to_steps(notes["onset"])
    ends = starts + np.maximum(to_steps(notes["duration"]), 1)
    edges, (first, last) = np.unique([starts, ends], return_inverse=True)
    is_sounding = held(first, last, notes["pitch"] % 12, (len(edges), 12)) > 0
    so_far = np.cumsum(np.diff(edges, prepend=0)[:, None] * np.roll(is_sounding, 1, 0), 0)
    tone = notes["pitch"][rows] % 12
    return (so_far[last[above], tone] - so_far[first[above], tone]) / (ends - starts)[above]


def _novelty(notes: Array, chords: Array) -> Array:
    if not len(chords):
        return np.ones(len(notes))
    chord = chords[index_at(chords["start"], to_steps(notes["onset"]) / STEPS_A_BEAT)]
    return np.where(CHORD_TONES[chord["quality"], (notes["pitch"] - chord["root"]) % 12], _CHORD_TONE, 1)
