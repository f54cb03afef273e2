"""Tunes come back note for note far away, while accompaniments repeat their rhythm from bar to bar."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import tally
from score2lead.score import Array

_BLOCK = 256  # bars compared with each other, which keeps long pieces linear
_LOOKALIKES = 3
_HASHED_COLUMNS = 4093


def is_among(wanted: Array, values: Array) -> Array:
    ordered = np.sort(values)
    return ordered[np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)] == wanted


def ostinato_features(time: Array, pitch: Array, bar_steps: Array) -> list[Array]:
    """Whether the part also strikes a bar earlier and later: anything, and this very pitch."""
    cells = time * 128 + pitch
    features = [is_among(time + shift, time) for shift in (-bar_steps, bar_steps)]
    features += [is_among(cells + 128 * shift, cells) for shift in (-bar_steps, bar_steps)]
    return [*features, is_among(time + 2 * bar_steps, time), is_among(cells + 256 * bar_steps, cells)]


def recurrence_features(bar: Array, place: Array, pitch: Array, length: Array, is_top: Array) -> list[Array]:
    """How much a note's bar resembles others, and whether the most similar ones hold the note too."""
    features = np.zeros((6, len(bar)), np.float32)
    for rows in np.split(np.arange(len(bar)), np.flatnonzero(np.diff(bar // _BLOCK)) + 1):
        local, cell = bar[rows] % _BLOCK, place[rows] * 128 + pitch[rows]
        holds, column = _bar_contents(local, cell)
        weighted = _bar_contents(local, cell, 0.3 + is_top[rows])[0]
        weighted /= np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-6
        alike = weighted @ weighted.T
        passage = alike.copy()
        passage[1:, 1:] += 0.5 * alike[:-1, :-1]
        passage[:-1, :-1] += 0.5 * alike[1:, 1:]
        np.fill_diagonal(passage, -1)
        best = np.argsort(-passage.round(4), 1, kind="stable")[:, :_LOOKALIKES][local]
        strength = np.maximum(passage[local[:, None], best], 0)
        shared = holds[best, column[:, None]] * (strength > 0)
        exact, exact_column = _bar_contents(local, cell * 61 + np.minimum(length[rows], 60))
        features[:, rows] = [
            strength[:, 0] / 2,
            strength[:, -1] / 2,
            shared[:, 0],
            (shared * strength).sum(1) / (strength.sum(1) + 1e-3),
            (exact[best, exact_column[:, None]] * strength).sum(1) / (strength.sum(1) + 1e-3),
            np.log(holds.sum(0)[column]) / 2,
        ]
    return list(features)


def _bar_contents(bar: Array, cell: Array, weights: Array | None = None) -> tuple[Array, Array]:
    column = np.unique(cell, return_inverse=True)[1] % _HASHED_COLUMNS
    return np.minimum(tally(bar, column, (bar.max() + 1, column.max() + 1), weights), 1), column
