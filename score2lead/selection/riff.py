"""The riff of an introduction in which no line leads. It goes on under the tune, so the scorer hears accompaniment."""

import numpy as np

from score2lead.score import Array, Score, index_at

_BARS = 4  # that are written; the band goes on likewise under the slashes
_NOTES_A_BAR = (2, 12)  # fewer are a pad, and more a texture
_ALONE = 0.9  # onsets for each note, since chords are comping; a guitar lets its single notes ring
_STEPS = 0.25  # of its moves, at least; a broken chord says no more than the chord's symbol
_FEWEST_PITCHES = 3
_REPEATED = 0.6  # of its notes come again two bars later, unlike those of a walking bass
_GRID = 4  # to a quarter note


def with_an_opening_riff(score: Score, melody: Array) -> Array:
    """The rows of the melody, after those of the highest riff that has its four bars before them."""
    notes = score.notes
    steps = np.round(notes["onset"] * _GRID) / _GRID
    bar = index_at(score.bars["start"], steps)
    opening = np.flatnonzero(bar < bar[melody[0]]) if len(melody) else melody
    riffs = []
    for part in np.unique(notes["part"][opening]):
        rows = opening[notes["part"][opening] == part]
        first = bar[rows[0]]
        first += 2 * (steps[rows[0]] - score.bars["start"][first]) > score.bars["length"][first]  # after its pickup
        rows = rows[bar[rows] < first + _BARS]
        if first + _BARS <= bar[melody[0]] and _is_a_riff(notes[rows], steps[rows], score.bars["start"][first:]):
            riffs.append(rows)
    return np.append(max(riffs, key=lambda rows: notes["pitch"][rows].mean()), melody) if riffs else melody


def _is_a_riff(notes: Array, onsets: Array, bar_starts: Array) -> bool:
    if not _NOTES_A_BAR[0] <= len(notes) / _BARS <= _NOTES_A_BAR[1] or len(set(onsets)) < _ALONE * len(notes):
        return False
    half, moves = bar_starts[_BARS // 2] - bar_starts[0], np.abs(np.diff(notes["pitch"]))
    cells = set(zip(onsets.tolist(), notes["pitch"].tolist()))
    repeated = 2 * sum((onset + half, pitch) in cells for onset, pitch in cells)
    is_tuneful = np.isin(moves, (1, 2)).mean() >= _STEPS and len(set(notes["pitch"] % 12)) >= _FEWEST_PITCHES
    return is_tuneful and repeated >= _REPEATED * len(notes)
