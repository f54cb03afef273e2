"""From a scorer's numbers to the notes and chords that go on the sheet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score2lead.arrays import sigmoid
from score2lead.score import Array, Doubt, Score, index_at, run_starts
from score2lead.selection.budget import Budget, ranks, top_k
from score2lead.selection.hints import declared_melody_parts
from score2lead.selection.interludes import without_figures, without_flourishes, without_stray_fills
from score2lead.selection.line import best_line
from score2lead.selection.recurrence import pooled_over_repeats
from score2lead.selection.rests import is_one_line, rest_lengths, top_line
from score2lead.selection.scores import KEEP, LEAD, TUNE
from score2lead.tokens import Events

_HANDOVER, _INTERLUDE = 3.0, 6.0  # quarter notes of rest before another singer, or an instrument, may lead
_BLEND = 0.5  # of the chance to lead, in the chance to be the tune
_LEAST_COVERAGE = 0.5  # of the four-quarter stretches in which anything plays
_BENEFITS_OF_THE_DOUBT = (0, 1.5, 3, 5, 8)  # logits


@dataclass(frozen=True)
class Selection:
    melody: Array  # rows of the Score, in time order
    extras: Array  # [extras, 2]: an index into `melody`, and the row of a note that is kept with it
    chords: Array  # CHORD rows
    sung: Array  # for each melody note, whether it is the main tune and not an introduction or solo
    confidence: float | None = None
    doubts: tuple[Doubt, ...] = ()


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
    table["start"] = events.step[shown] / 12
    return Selection(events.row[notes[is_top]], extras, table, np.ones(is_top.sum(), bool))


def with_rests(
    score: Score, events: Events, chords: Array, outputs: Array, budget: Budget, chosen_parts: Sequence[int] = ()
) -> Selection:
    """One line that rests while only the accompaniment moves. Every chord change keeps its place."""
    notes, event_of = score.notes, np.empty(len(score.notes), int)
    event_of[events.row[~events.is_chord]] = np.flatnonzero(~events.is_chord)
    step, lead, tune = events.step[event_of], sigmoid(outputs[event_of, LEAD]), sigmoid(outputs[event_of, TUNE])
    lead, tune = (pooled_over_repeats(notes, score.bars, chance) for chance in (lead, tune))
    told = list(chosen_parts) or sorted(
        declared_melody_parts(score), key=lambda part: -tune[notes["part"] == part].mean()
    )
    if told:
        line = _parts_in_turn(notes, told)
        tune = line.astype(float)
        if not chosen_parts:
            line = line | _found(notes, step, lead * (rest_lengths(notes, line) >= _INTERLUDE))
    elif is_one_line(notes):
        line = top_line(notes, np.ones(len(notes), bool))
        tune = line.astype(float)
    else:
        line = _line_through_the_piece(notes, step, lead, tune)
    melody = without_flourishes(notes, np.flatnonzero(without_figures(score, line, tune)), tune)
    extras = _extras(notes, events, event_of, outputs[:, KEEP], budget, melody)
    return Selection(melody, extras, chords, tune[melody] > 0.5, float(lead[melody].mean()))


def _found(notes: Array, step: Array, chance: Array) -> Array:
    return np.isin(np.arange(len(notes)), best_line(notes, step, chance))


def _line_through_the_piece(notes: Array, step: Array, chance: Array, tune: Array) -> Array:
    """Every piece has a tune for a fair part of its length. Where the network finds too little, as it may in music
    unlike any it knows, the part that it likes best gets the benefit of the doubt."""
    block, logits = notes["onset"] // 4, np.log(chance + 1e-6) - np.log(1 - chance + 1e-6)
    favourite = notes["part"] == (np.bincount(notes["part"], chance) / np.sqrt(np.bincount(notes["part"]) + 1)).argmax()
    for doubt in _BENEFITS_OF_THE_DOUBT:
        line = _found(notes, step, sigmoid(logits + doubt * favourite))
        if len(np.unique(block[line])) >= _LEAST_COVERAGE * len(np.unique(block)):
            break
    if not line.any():
        return top_line(notes, favourite)
    if doubt:
        return line
    # Fills lead only in the tune's long rests, and its breaths stay empty.
    sung = _found(notes, step, tune + _BLEND * (chance - tune))
    line = sung | (line & (rest_lengths(notes, sung) >= _INTERLUDE))
    tidied = without_stray_fills(notes, line, tune)
    return tidied if tidied.any() else line


def _parts_in_turn(notes: Array, parts: Sequence[int]) -> Array:
    """The first part's top line, with each later part wherever those before it rest."""
    line = np.zeros(len(notes), bool)
    for part in parts:
        line |= top_line(notes, notes["part"] == part) & (rest_lengths(notes, line) >= _HANDOVER)
    return line


def _extras(notes: Array, events: Events, event_of: Array, keep: Array, budget: Budget, melody: Array) -> Array:
    """The budget's further notes at the melody's onsets. They lie beneath it, so that it stays on top."""
    group = events.group[event_of]
    owner = index_at(group[melody], group)
    spare = budget.slots(events.group, events.is_chord) - np.bincount(events.group, events.is_chord)[events.group] - 1
    beneath = notes["pitch"][melody][owner] - notes["pitch"]
    rows = np.flatnonzero((group[melody][owner] == group) & (beneath > 0) & (spare[event_of] > 0))
    rows = rows[ranks(keep[event_of[rows]], group[rows]) < spare[event_of[rows]]]
    return np.column_stack([owner[rows], rows])
