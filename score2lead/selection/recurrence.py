"""A tune that comes back is the same tune, so the places where it stands can correct each other."""

from __future__ import annotations

import numpy as np

from score2lead.score import Array, place_in_bar
from score2lead.tokens import to_steps

_BLOCK = 256  # bars compared with each other, which keeps long pieces linear
_ALIKE = 0.4  # the least similarity of two passages' lines at which they count as one


def pooled_over_repeats(notes: Array, bars: Array, chance: Array) -> Array:
    """Each note's chance, averaged with that of the same note in passages whose line is alike."""
    bar, place = place_in_bar(bars, to_steps(notes["onset"]) / 12)
    pooled = chance.copy()
    for rows in np.split(np.arange(len(bar)), np.flatnonzero(np.diff(bar // _BLOCK)) + 1):
        rows = rows[chance[rows] > 0.01]
        if len(rows):
            cell = np.unique(to_steps(place[rows]) * 12 + notes["pitch"][rows] % 12, return_inverse=True)[1]
            pooled[rows] += _pull(bar[rows] % _BLOCK, cell, chance[rows])
    return pooled.clip(0, 1)


def _pull(bar: Array, cell: Array, chance: Array) -> Array:
    lines = np.zeros((bar.max() + 1, cell.max() + 1), np.float32)
    np.maximum.at(lines, (bar, cell), chance)
    shared = np.pad(lines @ lines.T, 1)
    shared = shared[1:-1, 1:-1] + 0.5 * (shared[:-2, :-2] + shared[2:, 2:])
    alike = shared / np.sqrt(np.outer(shared.diagonal() + 0.5, shared.diagonal() + 0.5))
    votes = np.maximum(alike - _ALIKE, 0) / (1 - _ALIKE)
    np.fill_diagonal(votes, 1)
    agreed = votes @ lines / votes.sum(1, keepdims=True)
    return chance * (agreed[bar, cell] / lines[bar, cell] - 1)
