"""Meters that the data sets hardly have, made by cutting the ends off the bars of those that they do have."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import Array, Clock, Meter, bars_from_meters, index_at, run_starts
from score2lead.training.piece import Piece

# For a piece's meter: how many of its bars make one new bar, and that bar's meter.
_RECUTS = {
    Meter(4, 4): ((1, Meter(7, 8)), (1, Meter(3, 4)), (1, Meter(3, 4)), (2, Meter(5, 4))),
    Meter(3, 4): ((2, Meter(5, 4)),),
}
_ODD_BAR_SHARE = 0.06
_EARLY = 0.06  # quarter notes by which a played note may come before its bar
_FEWEST_BARS = 8
_ODD_BARS_CHANCE = 0.4  # of a few short bars, in place of another meter
_FULL_BAR = 0.01  # quarter notes of rounding


def in_another_meter(piece: Piece, rng: Generator) -> Piece:
    """Recut throughout, or with a short bar here and there. A piece with uneven bars stays as it is."""
    bars = piece.score.bars
    meter = Meter(*bars[["beats", "unit"]][-1].tolist())
    if (
        not piece.bars_labelled
        or meter not in _RECUTS
        or (np.abs(bars["length"][:-1] - meter.quarters) > _FULL_BAR).any()
    ):
        return piece
    if len(bars) < _FEWEST_BARS or rng.random() < _ODD_BARS_CHANCE:
        is_odd = rng.random(len(bars)) < _ODD_BAR_SHARE
        short = [Meter(int(rng.integers(2, meter.beats)), 4) if odd else meter for odd in is_odd]
        return _cut(piece, bars["start"], short)
    group, other = _RECUTS[meter][rng.integers(len(_RECUTS[meter]))]
    return _cut(piece, bars["start"][::group], [other] * len(bars["start"][::group]))


def _cut(piece: Piece, starts: Array, meters: list[Meter]) -> Piece:
    """From each start, only a bar of its meter is kept."""
    score, lengths = piece.score, np.array([meter.quarters for meter in meters])
    new_starts = np.cumsum(lengths) - lengths

    def move(times: Array) -> Array:
        bar = index_at(starts, times + _EARLY)
        return new_starts[bar] + np.minimum(times - starts[bar], lengths[bar])

    def is_kept(rows: Array) -> Array:
        bar = index_at(starts, rows["onset"] + _EARLY)
        return rows["onset"] + _EARLY - starts[bar] < lengths[bar]

    kept, chords = is_kept(score.notes), piece.chords.copy()
    if not kept.any():
        return piece
    clock = Clock.from_tempos([(0, score.clock.typical_bpm(0, score.end))])
    score = replace(score, notes=score.notes[kept], drums=score.drums[is_kept(score.drums)]).retimed(move, clock)
    score = replace(score, bars=bars_from_meters(zip(new_starts.tolist(), meters), score.end))
    chords["start"] = move(chords["start"])
    chords = chords[run_starts(chords["start"][::-1])[::-1]]
    return replace(piece, score=score, chords=chords).with_notes(score.notes, piece.roles[kept])
