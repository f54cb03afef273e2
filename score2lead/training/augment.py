"""Random changes to a piece. Cues are hidden at random, since a model that always has them fails without them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.meter.quantize import snapped
from score2lead.pitches import Key
from score2lead.score import Array, Clock, Part
from score2lead.training.piece import Piece, Role
from score2lead.vocabulary import is_named

# Chances by kind of piece. Songs are merged most often, since with a part of its own the voice is easy to find.
_MERGE = {"pop": 0.9, "song": 0.9, "analysis": 0.5, "orchestra": 0.05, "band": 0.02}
_FLATTEN = {"pop": 0.4, "band": 0.3}
_USUALLY_MERGED, _USUALLY_FLATTENED = 0.1, 0.7
_THINNED, _LARGE_ENSEMBLE, _SILENCED_PART = 0.35, 6, 0.3
_NO_PROGRAMS, _NO_TEMPO = 0.2, 0.15
_LOOSE_LENGTHS, _SNAPPED, _JITTERED = 0.2, 0.1, 0.06  # snapped with loose lengths, and as often without
_LONGEST_EXCERPT = 9000  # notes


def augmented(piece: Piece, rng: Generator) -> Piece:
    piece = transposed(_excerpt(piece, rng), int(rng.integers(-6, 7)))
    piece = _thinned(piece, rng) if len(piece.score.parts) > _LARGE_ENSEMBLE and rng.random() < _THINNED else piece
    notes, parts = piece.score.notes.copy(), piece.score.parts
    merge = rng.random() < _MERGE.get(piece.kind, _USUALLY_MERGED)
    # Written dynamics differ between voice and piano, which would give the voice away in a merged score.
    if rng.random() < _FLATTEN.get(piece.kind, _USUALLY_FLATTENED) or (merge and piece.score.engraved):
        notes["velocity"], parts = 80, tuple(Part("", part.program) for part in parts)
    timing = rng.random()
    if timing < _LOOSE_LENGTHS:
        notes["duration"] *= rng.uniform(0.85, 1.02) * rng.normal(1, 0.05, len(notes)).clip(0.7, 1.3)
    if timing < _SNAPPED or timing > 1 - _SNAPPED:
        notes["onset"] = snapped(notes["onset"])
    elif timing < _SNAPPED + _JITTERED:
        notes["onset"] = np.abs(notes["onset"] + rng.normal(0, 0.015, len(notes)))
    if rng.random() < _NO_PROGRAMS:
        parts = tuple(part._replace(program=0) for part in parts)
    shuffle = rng.permutation(len(parts))
    notes["part"], parts = shuffle[notes["part"]], tuple(parts[index] for index in np.argsort(shuffle))
    clock = Clock(piece.score.clock.quarters, piece.score.clock.seconds * rng.uniform(0.85, 1.18))
    score = replace(piece.score, parts=parts, clock=Clock.from_tempos() if rng.random() < _NO_TEMPO else clock)
    piece = replace(piece, score=score).with_notes(notes, piece.roles)
    return merged(piece) if merge else piece


def merged(piece: Piece) -> Piece:
    return regrouped(piece, np.zeros(len(piece.roles), int))


def regrouped(piece: Piece, track: Array) -> Piece:
    """With each note on the given piano track, read back from MIDI: a key's releases pair with its attacks in order."""
    notes = piece.score.notes.copy()
    ends, key = notes["onset"] + notes["duration"], track * 128 + notes["pitch"]
    attacks, releases = np.lexsort((ends, notes["onset"], key)), np.lexsort((ends, key))
    notes["duration"][attacks] = np.maximum(ends[releases] - notes["onset"][attacks], 1e-3)
    notes["part"] = track
    return replace(piece, score=replace(piece.score, parts=(Part(),) * (track.max() + 1))).with_notes(
        notes, piece.roles
    )


def transposed(piece: Piece, semitones: int) -> Piece:
    notes, chords = piece.score.notes.copy(), piece.chords.copy()
    notes["pitch"] = np.clip(notes["pitch"] + semitones, 0, 127)
    for name in ("root", "bass"):
        chords[name] = (chords[name] + semitones * is_named(chords["quality"])) % 12
    keys = tuple((at, Key((key.fifths + 7 * semitones + 5) % 12 - 5, key.minor)) for at, key in piece.score.keys)
    return replace(piece, score=replace(piece.score, notes=notes, keys=keys), chords=chords)


def moved(piece: Piece, scale: float, shift: float = 0.0) -> Piece:
    """Every time multiplied by `scale` and then shifted. Bars keep their music, so a doubled 4/4 becomes 4/2."""
    score, chords, bars = piece.score, piece.chords.copy(), piece.score.bars.copy()

    def move(times: Array) -> Array:
        return times * scale + shift

    chords["start"], bars["start"] = move(chords["start"]), move(bars["start"])
    bars["length"], bars["unit"] = bars["length"] * scale, np.maximum(bars["unit"] / scale, 1)
    clock = Clock(move(score.clock.quarters), score.clock.seconds - score.clock.to_seconds(-shift / scale))
    return replace(piece, score=replace(score.retimed(move, clock), bars=bars), chords=chords)


def _thinned(piece: Piece, rng: Generator) -> Piece:
    """Without some of the accompaniment of a large ensemble."""
    notes = piece.score.notes
    silent = (rng.random(len(piece.score.parts)) < _SILENCED_PART) & (
        np.arange(len(piece.score.parts)) != notes["part"][0]
    )
    stretch = np.unique(notes["onset"] // 16 * 1024 + notes["part"], return_inverse=True)[1]
    kept = ~silent[notes["part"]] | (np.bincount(stretch, piece.roles >= Role.LEAD) > 0)[stretch]
    return replace(piece, score=replace(piece.score, notes=notes[kept]), roles=piece.roles[kept])


def _excerpt(piece: Piece, rng: Generator) -> Piece:
    """A stretch of a very long piece, so that a round of training draws on many pieces."""
    spare = len(piece.score.notes) - _LONGEST_EXCERPT
    if spare <= 0:
        return piece
    first = int(np.clip(rng.integers(-2000, spare + 2000), 0, spare))
    return only_rows(piece, slice(first, first + _LONGEST_EXCERPT))


def only_rows(piece: Piece, rows: slice) -> Piece:
    score = piece.score
    bars = score.bars[max(np.searchsorted(score.bars["start"], score.notes["onset"][rows][0], "right") - 1, 0) :]
    start, end = bars["start"][0], score.notes["onset"][rows][-1]
    drums = score.drums[(score.drums["onset"] >= start) & (score.drums["onset"] <= end)]
    score = replace(score, notes=score.notes[rows], bars=bars, drums=drums)
    return moved(replace(piece, score=score, roles=piece.roles[rows]), 1.0, -start)
