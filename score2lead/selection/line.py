"""Decoding one coherent line from the probability that each note leads."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import moving_sum, tally
from score2lead.score import Array
from score2lead.selection.budget import ranks

# Gains and costs are in expected right notes.
_WORTH_WRITING = 0.35
_PART_CHANGE = 0.45
_WIDE_LEAP = 0.25
_BREATH = 2.0  # quarter notes of rest, after which a change of part or octave costs little
_CANDIDATES_AN_ONSET, _LOOK_BACK = 4, 16


def best_line(notes: Array, step: Array, chance: Array) -> Array:
    """Rows of the best run of notes, at most one for each onset step."""
    # Among parts that double the line, the one that carries most of the passage is preferred.
    block = step // 48
    carried = moving_sum(tally(block, notes["part"], (block.max() + 1, notes["part"].max() + 1), chance), 2, 2)
    standing = (carried / (carried.max(1, keepdims=True) + 1e-6))[block, notes["part"]]
    worth = chance + 0.05 * (standing - 1) + 2e-4 * (notes["pitch"] - 60)
    rows = np.flatnonzero((chance > 0.08) & (ranks(worth, step) < _CANDIDATES_AN_ONSET))
    gains, steps = (worth[rows] - _WORTH_WRITING).tolist(), step[rows].tolist()
    onsets, durations, pitches, parts = (notes[name][rows].tolist() for name in ("onset", "duration", "pitch", "part"))
    totals: list[float] = []
    came_from: list[int] = []
    distant, distant_total = -1, 0.0  # the best line that ends before the look-back
    for here, gain in enumerate(gains):
        first = max(here - _LOOK_BACK, 0)
        if first and totals[first - 1] - _PART_CHANGE > distant_total:
            distant, distant_total = first - 1, totals[first - 1] - _PART_CHANGE
        before, best = distant, distant_total
        for other in range(first, here):
            total = totals[other]
            if total > best and steps[other] < steps[here]:
                cost = _PART_CHANGE * (parts[other] != parts[here]) + _WIDE_LEAP * (
                    abs(pitches[other] - pitches[here]) > 12
                )
                total -= cost * (0.3 if onsets[here] - onsets[other] - durations[other] >= _BREATH else 1)
                if total > best:
                    before, best = other, total
        totals.append(best + gain)
        came_from.append(before)
    line, here = [], int(np.argmax(totals)) if totals and max(totals) > 0 else -1
    while here >= 0:
        line.append(here)
        here = came_from[here]
    return rows[line[::-1]]
