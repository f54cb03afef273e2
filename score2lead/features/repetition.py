"""Tunes come back note for note far away, while accompaniments repeat their rhythm from bar to bar."""

from itertools import pairwise

import numpy as np

from score2lead.arrays import tally
from score2lead.features import Features
from score2lead.score import Array, Score, place_in_bar
from score2lead.tokens import DURATION, PITCH, STEPS_A_BEAT, Events, to_steps

_BARS_COMPARED = 256  # with each other, which keeps long pieces linear
_LOOKALIKES = 3
_HASHED_COLUMNS = 4093
_INNER_NOTE = 0.3  # its weight in a bar's likeness, where a top note has 1
_NEIGHBOUR_BAR = 0.5  # its weight in a passage's likeness
_ALIKE = 0.4  # the least likeness of two passages' lines at which they count as one
_FAINT_LINE = 0.5  # added to a passage's likeness to itself, so that nearly empty ones resemble nothing
_HOPELESS = 0.01  # a note with less chance takes no part in pooling
_SAME_BARS_AROUND = 1  # on each side of a bar that is a copy, so that it stands where its original does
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


def _compared_together(bar: Array) -> list[Array]:
    """The rows of each run of bars that are compared with each other."""
    return np.split(np.arange(len(bar)), np.flatnonzero(np.diff(bar // _BARS_COMPARED)) + 1)


def recurrence_features(bar: Array, place: Array, pitch: Array, length: Array, is_top: Array) -> Features:
    """How much a note's bar resembles others, and whether the most similar ones hold the note too."""
    cell = place * 128 + pitch
    runs = [_recurrence(bar[at] % _BARS_COMPARED, cell[at], length[at], is_top[at]) for at in _compared_together(bar)]
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def _recurrence(bar: Array, cell: Array, length: Array, is_top: Array) -> Features:
    holds, column = _bar_contents(bar, cell)
    weighted = _bar_contents(bar, cell, _INNER_NOTE + is_top)[0]
    weighted /= np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-6
    passage = _passage_likeness(weighted @ weighted.T)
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


def _passage_likeness(alike: Array) -> Array:
    """From the likeness of each pair of bars, that of the same bars with their neighbours."""
    passage = alike.copy()
    passage[1:, 1:] += _NEIGHBOUR_BAR * alike[:-1, :-1]
    passage[:-1, :-1] += _NEIGHBOUR_BAR * alike[1:, 1:]
    return passage


def _bar_contents(bar: Array, cell: Array, weights: Array | None = None) -> tuple[Array, Array]:
    column = np.unique(cell, return_inverse=True)[1] % _HASHED_COLUMNS
    return np.minimum(tally(bar, column, (bar.max() + 1, column.max() + 1), weights), 1), column


def originals(score: Score, events: Events, among: Array) -> Array:
    """For each of these note events, the first that it repeats with all of them around it. Loudness may differ."""
    bar, place = place_in_bar(score.bars, events.step[among] / STEPS_A_BEAT)
    parts = score.notes["part"][events.row[among]]
    rows = np.column_stack([to_steps(place), events.tokens[among][:, [PITCH, DURATION]], parts])
    edges = np.searchsorted(bar, np.arange(bar[-1] + 2)).tolist()
    contents = [rows[start:end].tobytes() for start, end in pairwise(edges)]
    found, firsts = np.arange(len(rows)), dict[tuple[bytes, ...], int]()
    for at in range(_SAME_BARS_AROUND, len(contents) - _SAME_BARS_AROUND):
        first = firsts.setdefault(tuple(contents[at - _SAME_BARS_AROUND : at + _SAME_BARS_AROUND + 1]), at)
        found[edges[at] : edges[at + 1]] -= edges[at] - edges[first]
    return found


def pooled_over_repeats(notes: Array, bars: Array, chance: Array) -> tuple[Array, Array]:
    """Each note's chance, averaged with that of the same note in passages whose line is alike, and their number."""
    bar, place = place_in_bar(bars, to_steps(notes["onset"]) / 12)
    pooled, passages = chance.copy(), np.ones(len(chance))
    for run in _compared_together(bar):
        if len(rows := run[chance[run] > _HOPELESS]):
            cell = np.unique(to_steps(place[rows]) * 12 + notes["pitch"][rows] % 12, return_inverse=True)[1]
            pooled[rows], passages[rows] = _pooled(bar[rows] % _BARS_COMPARED, cell, chance[rows])
    return pooled.clip(0, 1), passages


def _pooled(bar: Array, cell: Array, chance: Array) -> tuple[Array, Array]:
    lines = np.zeros((bar.max() + 1, cell.max() + 1), np.float32)
    np.maximum.at(lines, (bar, cell), chance)
    shared = _passage_likeness(lines @ lines.T)
    size = np.sqrt(shared.diagonal() + _FAINT_LINE)
    votes = np.maximum(shared / np.outer(size, size) - _ALIKE, 0) / (1 - _ALIKE)
    np.fill_diagonal(votes, 1)
    agreed = votes @ lines / votes.sum(1, keepdims=True)
    return chance * agreed[bar, cell] / lines[bar, cell], votes.sum(1)[bar]
