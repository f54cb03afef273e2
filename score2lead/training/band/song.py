"""The material that an arrangement is built on, and helpers that its players share."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from score2lead.score import NOTE, UNSPELLED, Array, Clock, Meter, bars_from_meters, index_at
from score2lead.training.augment import moved
from score2lead.training.piece import Piece, Role
from score2lead.vocabulary import CHORD_TONES, is_named

_MOST_BARS = 96
_SECTION_BARS = 8
_SLOW_BPM, _DOUBLE_TIME_CHANCE = 90, 0.45  # sequencers often write a ballad in notes twice as long
_FEWEST_NOTES, _FEWEST_CHORDS = 24, 4  # of a piece that is worth arranging


def line(onsets: Array, durations: Array | float, pitches: Array | int) -> Array:
    notes = np.zeros(len(onsets), NOTE)
    notes["onset"], notes["duration"], notes["pitch"] = onsets, durations, pitches
    notes["velocity"], notes["spelling"] = 80, UNSPELLED
    return notes


def around(notes: Array, centre: float) -> Array:
    """Moved by octaves, so that their mean pitch lies near `centre`."""
    moved = notes.copy()
    if len(notes):
        moved["pitch"] += 12 * round((centre - notes["pitch"].mean()) / 12)
    return moved


@dataclass(frozen=True)
class Song:
    piece: Piece  # in even bars from time 0
    bar: int  # quarter notes
    bars: int
    SECTIONS: ClassVar[int] = 16  # different ones; a longer song goes round again

    @classmethod
    def of(cls, piece: Piece, rng: Generator) -> Song | None:
        """None for a piece that is not in an even meter of three or four quarters."""
        score = piece.score
        bar = float(np.median(score.bars["length"]))
        if bar not in (2, 3, 4) or (score.bars["length"][1:-1] != bar).any() or score.bars["unit"].max() > 4:
            return None
        bpm = score.clock.typical_bpm(0, score.end)
        scale = 2 if bar == 2 or (piece.kind == "pop" and bpm < _SLOW_BPM and rng.random() < _DOUBLE_TIME_CHANCE) else 1
        length = 3 if bar == 3 else 4
        intro = length * int(rng.choice([0, 2, 4, 4, 8])) if piece.kind == "sheet" else 0
        piece = moved(piece, scale, intro + scale * max(bar - score.bars["length"][0], 0))
        bars = min(int(np.ceil(piece.score.end / length)), _MOST_BARS)
        kept = piece.score.notes["onset"] < bars * length
        bpm = rng.uniform(70, 160) if piece.kind == "sheet" else bpm * scale
        score = replace(
            piece.score,
            notes=piece.score.notes[kept],
            bars=bars_from_meters([(0, Meter(length, 4))], bars * length),
            clock=Clock.from_tempos([(0, bpm)]),
            engraved=False,
        )
        song = cls(replace(piece, score=score, roles=piece.roles[kept]), length, bars)
        return song if len(song.notes(Role.TUNE)) >= _FEWEST_NOTES and len(song.chords) >= _FEWEST_CHORDS else None

    @property
    def end(self) -> int:
        return self.bar * self.bars

    @property
    def chords(self) -> Array:
        chords = self.piece.chords
        return chords[is_named(chords["quality"]) & (chords["start"] < self.end)]

    @property
    def scale(self) -> Array:
        """All pitches of the major scale that fits the piece best."""
        counts = np.bincount(self.piece.score.notes["pitch"] % 12, minlength=12)
        scales: Array = (np.arange(12)[:, None] + [0, 2, 4, 5, 7, 9, 11]) % 12
        return np.flatnonzero(np.isin(np.arange(128) % 12, scales[counts.take(scales).sum(1).argmax()]))

    def notes(self, role: Role) -> Array:
        return self.piece.score.notes[self.piece.roles == role]

    def chords_at(self, times: Array) -> Array:
        return self.chords[index_at(self.chords["start"], times)]

    def chord_tones(self, times: Array, floor: ArrayLike, index: Array | int) -> Array:
        """The `index`-th chord tone at or above `floor`, at each time."""
        chords = self.chords_at(times)
        pitches = np.broadcast_to(floor, len(times))[:, None] + np.arange(40)
        inside = CHORD_TONES[chords["quality"][:, None], (pitches - chords["root"][:, None]) % 12]
        return pitches[np.arange(len(times)), (inside.cumsum(1) > np.reshape(index, (-1, 1))).argmax(1)]

    def repeated(self, pattern: Array, bars: int) -> tuple[Array, Array]:
        """The onsets of a pattern played all through, and each one's place in the pattern."""
        onsets = (np.arange(0, self.end, bars * self.bar)[:, None] + pattern).ravel()
        return onsets[onsets < self.end], (np.arange(len(onsets)) % len(pattern))[onsets < self.end]

    def section_of(self, notes: Array) -> Array:
        first_bar = self.notes(Role.TUNE)["onset"][0] // self.bar
        return ((notes["onset"] + 1) // self.bar - first_bar).astype(int) // _SECTION_BARS % self.SECTIONS

    def in_some_sections(self, notes: Array, share: float, rng: Generator) -> Array:
        return notes[(rng.random(self.SECTIONS) < share)[self.section_of(notes)]]
