"""Decoding one coherent line from the probability that each note leads."""

import numpy as np

from score2lead.arrays import tally
from score2lead.features.parts import BLOCK_STEPS, near_sum
from score2lead.features.voicing import MIDDLE_C, OCTAVE
from score2lead.score import Array
from score2lead.selection.budget import ranks

# Gains and costs are in expected right notes.
_WORTH_WRITING = 0.4
_DOUBTFUL, _LEAST_WORTH = 0.35, 0.2  # a second search pays only below the first; under the other, accompaniment gets in
_PART_CHANGE = 0.45
_WIDE_LEAP = 0.25
_MINOR_PART, _A_SEMITONE_UP = 0.05, 2e-4  # break ties between doublings
_BREATH = 2.0  # quarter notes of rest, after which a change of part or octave costs little
_AFTER_A_BREATH = 0.3  # of the usual cost
_LEAST_CHANCE, _CANDIDATES_AN_ONSET, _LOOK_BACK = 0.08, 4, 16  # keep the search linear


def best_line(notes: Array, step: Array, chance: Array) -> Array:
    """Rows of the best run of notes, at most one for each onset step. A note raises the expected F1 if its chance is
    over half of that F1, so a doubtful line, such as one voice of a canon, is written whole and not in scraps."""
    worth = _worth(notes, step, chance)
    rows = np.flatnonzero(chance > _LEAST_CHANCE)
    rows = rows[ranks(worth[rows], step[rows]) < _CANDIDATES_AN_ONSET]
    line = rows[_best_run(notes[rows], step[rows], worth[rows] - _WORTH_WRITING)]
    wanted = np.minimum(np.bincount(np.unique(step, return_inverse=True)[1], chance), 1).sum()
    half_f1 = chance[line].sum() / max(len(line) + wanted, 1)
    if half_f1 < _DOUBTFUL:
        return rows[_best_run(notes[rows], step[rows], worth[rows] - max(half_f1, _LEAST_WORTH))]
    return line


def _best_run(notes: Array, step: Array, gain_of: Array) -> list[int]:
    gains, steps = gain_of.tolist(), step.tolist()
    onsets, durations, pitches, parts = (notes[name].tolist() for name in ("onset", "duration", "pitch", "part"))
    totals: list[float] = []
    came_from: list[int] = []
    distant, distant_total = -1, 0.0  # the best line that ends before the look-back
    for here, gain in enumerate(gains):
        first = max(here - _LOOK_BACK, 0)
        if first and totals[first - 1] - _PART_CHANGE > distant_total:
            distant, distant_total = first - 1, totals[first - 1] - _PART_CHANGE
        before, best = distant, distant_total
        for other in range(here - 1, first - 1, -1):  # the nearest are likeliest, and rule most others out
            if totals[other] >= best and steps[other] < steps[here]:
                leaps = abs(pitches[other] - pitches[here]) > OCTAVE
                cost = _PART_CHANGE * (parts[other] != parts[here]) + _WIDE_LEAP * leaps
                breathes = onsets[here] - onsets[other] - durations[other] >= _BREATH
                total = totals[other] - cost * (_AFTER_A_BREATH if breathes else 1)
                if total >= best and total > distant_total:
                    before, best = other, total
        totals.append(best + gain)
        came_from.append(before)
    line, here = [], int(np.argmax(totals)) if totals and max(totals) > 0 else -1
    while here >= 0:
        line.append(here)
        here = came_from[here]
    return line[::-1]


def _worth(notes: Array, step: Array, chance: Array) -> Array:
    """Among parts that double the line, the one that carries most of the passage is preferred, and then the highest."""
    block = step // BLOCK_STEPS
    carried = near_sum(tally(block, notes["part"], (block.max() + 1, notes["part"].max() + 1), chance))
    standing = (carried / (carried.max(1, keepdims=True) + 1e-6))[block, notes["part"]]
    return chance + _MINOR_PART * (standing - 1) + _A_SEMITONE_UP * (notes["pitch"] - MIDDLE_C)
