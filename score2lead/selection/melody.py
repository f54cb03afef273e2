"""From a scorer's numbers to the notes and chords that go on the sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score2lead.arrays import sigmoid
from score2lead.logits import LEAD, TUNE, note_events
from score2lead.score import Array, Doubt, Score, run_starts
from score2lead.selection.budget import Budget, ranks, top_k
from score2lead.selection.cases import INTERLUDE, Chances, tune_of
from score2lead.selection.confidence import assess
from score2lead.selection.further import further_notes
from score2lead.selection.interludes import (
    without_a_false_start,
    without_figures,
    without_flourishes,
    without_stray_fills,
)
from score2lead.selection.rests import rest_lengths
from score2lead.selection.riff import with_an_opening_riff
from score2lead.tokens import STEPS_A_BEAT, Events


@dataclass(frozen=True)
class Selection:
    melody: Array  # rows of the Score, in time order
    extras: Array  # [extras, 2]: an index into `melody`, and the row of a note that is kept with it
    chords: Array  # CHORD rows
    sung: Array  # for each melody note, whether it is the main tune and not an introduction or solo
    confidence: float | None = None  # the estimated share of the tune that is right, missing notes included
    doubts: tuple[Doubt, ...] = ()
    bar_confidence: Array | None = None  # the same for each bar of the Score

    def unassessed(self) -> Selection:
        """For a scorer whose numbers are no chances."""
        return Selection(self.melody, self.extras, self.chords, self.sung)


def every_onset(score: Score, events: Events, chords: Array, keep: Array, budget: Budget) -> Selection:
    """The paper's rule. The highest kept note of each onset stands as the melody."""
    kept = top_k(keep, events.group, budget.slots(events.group, events.is_chord))
    notes = np.flatnonzero(kept & ~events.is_chord)
    is_top = ranks(score.notes["pitch"][events.row[notes]], events.group[notes]) == 0
    owner = np.cumsum(run_starts(events.group[notes])) - 1
    extras = np.column_stack([owner[~is_top], events.row[notes[~is_top]]])
    shown = np.flatnonzero(kept & events.is_chord)
    shown = shown[run_starts(events.row[shown])]
    table = chords[events.row[shown]]
    table["start"] = events.step[shown] / STEPS_A_BEAT
    return Selection(events.row[notes[is_top]], extras, table, np.ones(is_top.sum(), bool))


def with_rests(
    score: Score, events: Events, chords: Array, outputs: Array, budget: Budget, chosen_parts: Sequence[int] = ()
) -> Selection:
    """One line that rests while only the accompaniment moves. Every chord change keeps its place."""
    lead, tune = outputs[note_events(events)][:, [LEAD, TUNE]].T
    line = tune_of(score, Chances(sigmoid(lead), sigmoid(tune)), chosen_parts)
    melody = without_flourishes(score.notes, np.flatnonzero(without_figures(score, line.notes, line.sung)), line.sung)
    melody = without_stray_fills(score.notes, melody, np.maximum(line.chances.tune, line.sung))
    melody = without_a_false_start(score.notes, melody, line.sung)
    melody = melody if chosen_parts else with_an_opening_riff(score, melody)
    extras = further_notes(score.notes, events, chords, budget, melody)
    confidence, by_bar, doubts = assess(score, melody, line)
    # A doubtful note amid the tune belongs to it, and must not stand in an octave of its own.
    sung = rest_lengths(score.notes, line.sung) < INTERLUDE
    return Selection(melody, extras, chords, (line.sung | sung)[melody], confidence, doubts, by_bar)
