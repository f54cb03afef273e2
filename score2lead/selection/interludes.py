"""Keeping accompaniment off the sheet where the tune rests. `sung` marks the notes of the main tune."""

import numpy as np

from score2lead.arrays import classes_of
from score2lead.score import Array, Score, place_in_bar
from score2lead.tokens import to_steps

_SHORTEST_SOLO = 4  # notes
_PHRASE_GAP, _FASTEST_CUE = 3.0, 0.15  # quarter notes
_FIGURE_BARS = 4  # under the tune, in which a rhythm must stand to count as a figure
_UNLIKELY_TUNE = 0.3  # the mean chance of a phrase's notes to be the main tune
_RHYTHM_BITS = 53  # a prime that fits an integer; longer bars wrap around
_OFF_GRID = 0.25  # of a sixteenth


def without_figures(score: Score, line: Array, sung: Array) -> Array:
    """A part that plays the same rhythm under the tune as in its rests is accompanying there too."""
    notes = score.notes
    bar, place = place_in_bar(score.bars, to_steps(notes["onset"]) / 12)
    _, first, stretch = np.unique(classes_of(bar, notes["part"]), return_index=True, return_inverse=True)
    rhythm = np.zeros(len(first), np.int64)
    np.bitwise_or.at(rhythm, stretch, 1 << to_steps(place) % _RHYTHM_BITS)
    figure = classes_of(np.unique(rhythm, return_inverse=True)[1], notes["part"][first])
    accompanies = np.isin(bar[first], bar[sung]) & (np.bincount(stretch, line) == 0)
    kept = line & (sung | (np.bincount(figure, accompanies) < _FIGURE_BARS)[figure][stretch])
    # One long note beside a phrase of the same part begins or ends that phrase.
    places = bar + notes["part"] * (bar.max() + 2)
    is_beside = np.isin(places - 1, places[kept]) | np.isin(places + 1, places[kept])
    return kept | (line & is_beside & (np.bitwise_count(rhythm) == 1)[stretch])


def without_stray_fills(notes: Array, rows: Array, chance: Array) -> Array:
    """A few doubtful notes alone in a long rest are bits of accompaniment, and a rest reads better."""
    onsets, ends = notes["onset"][rows], notes["onset"][rows] + notes["duration"][rows]
    phrase = np.cumsum(onsets - np.append(-np.inf, ends[:-1]) >= _PHRASE_GAP)
    sizes = np.bincount(phrase)
    stray = (sizes < _SHORTEST_SOLO) & (np.bincount(phrase, chance[rows]) < _UNLIKELY_TUNE * sizes)
    return rows if stray[phrase].all() else rows[~stray[phrase]]


def without_a_false_start(notes: Array, rows: Array, sung: Array) -> Array:
    """A note or two of another part before the tune comes in are no introduction."""
    entry = int(sung[rows].argmax()) if len(rows) else 0
    is_stray = 0 < entry < _SHORTEST_SOLO and notes["part"][rows[entry]] not in notes["part"][rows[:entry]]
    return rows[entry:] if is_stray else rows


def without_flourishes(notes: Array, rows: Array, sung: Array) -> Array:
    """An introduction or a fill is only a cue, so its trills and fastest runs are left to the player."""
    is_fast = np.append(np.diff(notes["onset"][rows]) < _FASTEST_CUE, False)
    off_grid = np.abs(notes["onset"][rows] * 4 - np.round(notes["onset"][rows] * 4)) > _OFF_GRID
    return rows[~((is_fast | np.roll(is_fast, 1)) & off_grid & ~sung[rows] & (np.arange(len(rows)) > 0))]
