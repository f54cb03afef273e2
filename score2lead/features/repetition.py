"""Tunes come back note for note far away, while accompaniments repeat their rhythm from bar to bar."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import tally
from score2lead.features import Features
from score2lead.score import Array

BARS_COMPARED = 256  # with each other, which keeps long pieces linear
_LOOKALIKES = 3
_HASHED_COLUMNS = 4093
_INNER_NOTE = 0.3  # its weight in a bar's likeness, where a top note has 1
_NEIGHBOUR_BAR = 0.5  # its weight in a passage's likeness
_LONGEST_NOTE = 60  # steps; longer ones count as equally long


def _is_among(wanted: Array, ordered: Array) -> Array:
    return ordered[np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)] == wanted


def ostinato_features(time: Array, pitch: Array, bar_steps: Array) -> Features:
    """Whether the part also strikes a bar earlier and later: anything, and this very pitch."""
    cells = time * 128 + pitch
    all_times, all_cells = np.sort(time), np.sort(cells)
    return {
        "onset_a_bar_ago": _is_among(time - bar_steps, all_times),
        "onset_in_a_bar": _is_among(time + bar_steps, all_times),
        "note_a_bar_ago": _is_among(cells - 128 * bar_steps, all_cells),
        "note_in_a_bar": _is_among(cells + 128 * bar_steps, all_cells),
        "onset_in_two_bars": _is_among(time + 2 * bar_steps, all_times),
        "note_in_two_bars": _is_among(cells + 2 * 128 * bar_steps, all_cells),
    }


def compared_together(bar: Array) -> list[Array]:
    """The rows of each run of bars that are compared with each other."""
    return np.split(np.arange(len(bar)), np.flatnonzero(np.diff(bar // BARS_COMPARED)) + 1)


def recurrence_features(bar: Array, place: Array, pitch: Array, length: Array, is_top: Array) -> Features:
    """How much a note's bar resembles others, and whether the most similar ones hold the note too."""
    cell = place * 128 + pitch
    runs = [_recurrence(bar[at] % BARS_COMPARED, cell[at], length[at], is_top[at]) for at in compared_together(bar)]
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def _recurrence(bar: Array, cell: Array, length: Array, is_top: Array) -> Features:
    holds, column = _bar_contents(bar, cell)
    weighted = _bar_contents(bar, cell, _INNER_NOTE + is_top)[0]
    weighted /= np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-6
    passage = passage_likeness(weighted @ weighted.T)
    np.fill_diagonal(passage, -1)
    best = np.argsort(-passage.round(4), 1, kind="stable")[:, :_LOOKALIKES][bar]
    strength = np.maximum(passage[bar[:, None], best], 0)
    shared = holds[best, column[:, None]] * (strength > 0)
    exact, exact_column = _bar_contents(bar, cell * (_LONGEST_NOTE + 1) + np.minimum(length, _LONGEST_NOTE))
    total = strength.sum(1) + 1e-3
    return {
        "best_likeness": strength[:, 0] / 2,
        "third_likeness": strength[:, -1] / 2,
        "in_best_lookalike": shared[:, 0],
        "in_lookalikes": (shared * strength).sum(1) / total,
        "as_long_in_lookalikes": (exact[best, exact_column[:, None]] * strength).sum(1) / total,
        "bars_with_note": np.log(holds.sum(0)[column]) / 2,
    }


def passage_likeness(alike: Array) -> Array:
    """From the likeness of each pair of bars, that of the same bars with their neighbours."""
    passage = alike.copy()
    passage[1:, 1:] += _NEIGHBOUR_BAR * alike[:-1, :-1]
    passage[:-1, :-1] += _NEIGHBOUR_BAR * alike[1:, 1:]
    return passage


def _bar_contents(bar: Array, cell: Array, weights: Array | None = None) -> tuple[Array, Array]:
    column = np.unique(cell, return_inverse=True)[1] % _HASHED_COLUMNS
    return np.minimum(tally(bar, column, (bar.max() + 1, column.max() + 1), weights), 1), column
