"""Keeping accompaniment off the sheet where the tune rests. `tune` is each note's chance to be the main tune."""

from __future__ import annotations

import numpy as np

from score2lead.score import Array, Score, place_in_bar
from score2lead.tokens import to_steps

_SHORTEST_SOLO = 4  # notes
_PHRASE_GAP, _FASTEST_CUE = 3.0, 0.15  # quarter notes
_FIGURE_BARS = 4


def without_figures(score: Score, line: Array, tune: Array) -> Array:
    """A part that plays the same rhythm under the tune as in its rests is accompanying there too."""
    notes = score.notes
    bar, place = place_in_bar(score.bars, to_steps(notes["onset"]) / 12)
    _, first, stretch = np.unique(bar * 1024 + notes["part"], return_index=True, return_inverse=True)
    rhythm = np.zeros(len(first), np.int64)
    np.bitwise_or.at(rhythm, stretch, 1 << to_steps(place) % 53)
    figure = np.unique(rhythm * 512 + notes["part"][first], return_inverse=True)[1]
    sung = line & (tune >= 0.5)
    accompanies = np.isin(bar[first], bar[sung]) & (np.bincount(stretch, line) == 0)
    return line & (sung | (np.bincount(figure, accompanies) < _FIGURE_BARS)[figure][stretch])


def without_stray_fills(notes: Array, line: Array, tune: Array) -> Array:
    """A few doubtful notes alone in a long rest are bits of accompaniment, and a rest reads better."""
    rows = np.flatnonzero(line)
    onsets, ends = notes["onset"][rows], notes["onset"][rows] + notes["duration"][rows]
    phrase = np.append(0, np.cumsum(onsets[1:] - ends[:-1] >= _PHRASE_GAP))
    sizes = np.bincount(phrase)
    stray = (sizes < _SHORTEST_SOLO) & (np.bincount(phrase, tune[rows]) < 0.3 * sizes)
    return np.isin(np.arange(len(notes)), rows[~stray[phrase]])


def without_flourishes(notes: Array, rows: Array, tune: Array) -> Array:
    """An introduction or a fill is only a cue, so its trills and fastest runs are left to the player."""
    is_fast = np.append(np.diff(notes["onset"][rows]) < _FASTEST_CUE, False)
    off_grid = np.abs(notes["onset"][rows] * 4 - np.round(notes["onset"][rows] * 4)) > 0.25
    return rows[~((is_fast | np.roll(is_fast, 1)) & off_grid & (tune[rows] < 0.5) & (np.arange(len(rows)) > 0))]
