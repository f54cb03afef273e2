"""Putting players together into one labelled band arrangement."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from score2lead.score import NOTE, Array, Part, Score
from score2lead.selection.rests import rest_lengths, top_line
from score2lead.training.band import players
from score2lead.training.band.backing import play_backing
from score2lead.training.band.song import Song
from score2lead.training.band.tune import sung
from score2lead.training.piece import Piece, Role, roles_of

# General MIDI programs, from 0. Any part may also get any other, so that a program is only ever a hint.
_LEADS = [0, 4, 11, 16, 18, 21, 22, 24, 26, 27, 29, 40, 52, 53, 53, 54, 56, 57, 60, 64, 65, 65, 66, 66, 68, 71, 72, 73]
_LEADS += [73, 73, 74, 75, 78, 79, 80, 81, 82, 85, 87]
_PADS = [16, 18, 48, 48, 49, 50, 51, 52, 53, 54, 88, 89, 90, 91, 94, 95]
_CHORDS = [0, 0, 1, 2, 4, 5, 7, 16, 17, 18, 24, 25, 25, 26, 27, 27, 29, 30, 48, 61, 62, 90]
_RIFFS = [0, 4, 5, 7, 8, 9, 10, 11, 12, 24, 25, 27, 27, 28, 28, 29, 30, 45, 46, 61, 62, 80, 81, 84, 98, 99, 100]
_LINES = [40, 42, 48, 48, 48, 49, 50, 52, 53, 60, 61, *_LEADS[::3]]
_BASSES = [32, 33, 33, 34, 35, 36, 38, 39]
_EXTRAS = (
    (players.pad, _PADS, 0.9),
    (players.comping, _CHORDS, 0.9),
    (players.riff, _RIFFS, 1.3),
    (players.counter_line, _LINES, 0.7),
    (players.answering_line, _LEADS + _RIFFS, 0.45),
    (players.fills, _LEADS + _RIFFS, 0.6),
)


@dataclass
class _Band:
    rng: Generator
    looseness: float
    parts: list[Part] = field(default_factory=list)
    notes: list[Array] = field(default_factory=list)
    roles: list[Array] = field(default_factory=list)

    def add(
        self, notes: Array, programs: list[int], roles: Array | Role = Role.ACCOMPANIMENT, level: float = 0
    ) -> None:
        """One more part. `level` is how far it tends to stand out in the mix."""
        rng, notes = self.rng, notes.copy()
        if not len(notes):
            return
        # Every part gets new dynamics and timing, so that neither gives its source away.
        shape = (notes["velocity"] - notes["velocity"].mean()) * rng.choice([0, 0.5, 1])
        spread = rng.choice([0, 0, 3, 7, 12])
        notes["velocity"] = np.clip(
            rng.normal(82 + 14 * level, 14) + shape + rng.normal(0, spread, len(notes)), 15, 127
        )
        if rng.random() < self.looseness:
            notes["onset"] = np.abs(notes["onset"] + rng.normal(0, rng.uniform(0.005, 0.035), len(notes)))
            notes["duration"] *= rng.normal(0.97, 0.1, len(notes)).clip(0.5, 1.3)
        notes["duration"] *= rng.choice([1, 1, 0.98, 0.92])
        notes["part"] = len(self.parts)
        program = rng.integers(0, 112) if rng.random() < 0.2 and programs is not _BASSES else rng.choice(programs)
        self.parts.append(Part("", int(program), int(np.clip(rng.normal(95 + 12 * level, 15), 30, 127))))
        self.notes.append(notes)
        self.roles.append(np.broadcast_to(roles, len(notes)).astype(np.int8))


def arrangements(piece: Piece, copies: int, seed: int) -> list[Piece]:
    rng = np.random.default_rng([seed, zlib.crc32(piece.name.encode(errors="replace"))])
    song = Song.of(piece, rng)
    if song is None:
        return []
    backing = play_backing(song, rng) if piece.kind != "pop" or rng.random() < 0.5 else None
    return [_arranged(song, backing if copy % 3 < 2 else None, rng, f"{piece.name}#{copy}") for copy in range(copies)]


def _arranged(song: Song, backing: Score | None, rng: Generator, name: str) -> Piece:
    band, tune = _Band(rng, rng.choice([0, 0, 0.4, 0.9])), sung(song, rng)
    drums = np.zeros(0, NOTE)
    if rng.random() < 0.08:  # the plainest kind of file: a tune over block chords
        band.looseness = 0
        band.add(tune, _LEADS, Role.TUNE, 1)
        band.add(players.block_chords(song, rng), _CHORDS)
    else:
        _add_voices(band, song, tune)
        _add_source_parts(band, song, tune, with_piano=rng.random() < (0.3 if backing else 0.8))
        drums = _add_rhythm_section(band, song, backing)
        fullness = rng.uniform(0.3, 1.5)
        for play, programs, usual_count in _EXTRAS:
            for _ in range(rng.poisson(usual_count * fullness)):
                notes = song.in_some_sections(play(song, rng), rng.choice([0.3, 0.6, 1]), rng)
                band.add(notes, programs, level=-0.3)
                if rng.random() < 0.12:  # accompaniments are doubled too
                    band.add(notes, programs, level=-0.3)
    notes, chords = np.concatenate(band.notes), song.piece.chords
    score = replace(song.piece.score, parts=tuple(band.parts), drums=drums)
    piece = replace(song.piece, name=name, kind="band", score=score, chords=chords[chords["start"] < song.end])
    return replace(piece, bars_labelled=True).with_notes(notes, np.concatenate(band.roles))


def _add_voices(band: _Band, song: Song, tune: Array) -> None:
    """The tune, perhaps passed between instruments, with its doublings, echo and harmony voices."""
    rng = band.rng
    singers = int(rng.choice([1, 1, 1, 1, 1, 1, 2, 2, 3]))
    phrase_starts = np.maximum.accumulate(np.arange(len(tune)) * (np.diff(tune["onset"], prepend=0) >= 1.5))
    singer = rng.integers(singers, size=16)[song.section_of(tune[phrase_starts])]
    for index in range(singers):
        own = tune[singer == index]
        thick = song.in_some_sections(players.harmony_voice(song, own, rng), 0.6 * (rng.random() < 0.2), rng)
        thick = thick[thick["pitch"] < own["pitch"][np.searchsorted(own["onset"], thick["onset"])]]
        roles = np.repeat([Role.TUNE, Role.ACCOMPANIMENT], [len(own), len(thick)])
        band.add(np.concatenate([own, thick]), _LEADS, roles, 1)
    if rng.random() < 0.3:
        double = song.in_some_sections(tune, rng.choice([0.4, 1]), rng).copy()
        double["pitch"] += rng.choice([-12, 0, 0, 12])
        band.add(double, _LEADS + _RIFFS, Role.TUNE)
    if rng.random() < 0.06:
        echo = tune.copy()
        echo["onset"] += rng.choice([0.25, 0.5, 0.75])
        band.add(echo, [band.parts[0].program], level=-2)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        voices = [players.harmony_voice(song, tune, rng) for _ in range(rng.choice([1, 1, 2]))]
        notes = song.in_some_sections(np.concatenate(voices), rng.choice([0.3, 0.5, 0.8]), rng)
        band.add(notes, [*_LEADS, *[52, 53, 54, band.parts[0].program] * 6], level=-0.3)


def _add_source_parts(band: _Band, song: Song, tune: Array, with_piano: bool) -> None:
    """The source's own counter-melody, shared between instruments, and its accompaniment."""
    notes, roles, rng = song.piece.score.notes, song.piece.roles, band.rng
    for part in np.unique(notes["part"][roles != Role.TUNE]):
        own = notes[(notes["part"] == part) & (roles != Role.TUNE)]
        if np.isin(roles[notes["part"] == part], (Role.LEAD, Role.INTERLUDE)).any():
            both, is_tune = np.concatenate([tune, own]), np.arange(len(tune) + len(own)) < len(tune)
            own_roles = roles_of(both, is_tune, top_line(both, ~is_tune))[len(tune) :]
            player = rng.integers(rng.integers(1, 4), size=16)[song.section_of(own)]
            for index in np.unique(player):
                band.add(own[player == index], _LEADS + _LINES + _RIFFS, own_roles[player == index], 0.2)
        elif with_piano and (roles[notes["part"] == part] != Role.TUNE).all():
            upper = own["pitch"] >= rng.choice([0, 0, 55])
            band.add(own[upper], _CHORDS)
            band.add(own[~upper], _CHORDS)
    if song.piece.kind == "sheet" and rng.random() < 0.6:  # an introduction borrowed from the tune's last bars
        intro = tune.copy()
        intro["onset"] -= (tune["onset"][-1] // song.bar + 1 - tune["onset"][0] // song.bar) * song.bar
        both = np.concatenate([tune, intro[intro["onset"] >= 0]])
        in_rest = rest_lengths(both, np.arange(len(both)) < len(tune)) > 0
        band.add(both[in_rest], _LEADS + _RIFFS, Role.LEAD, 0.3)


def _add_rhythm_section(band: _Band, song: Song, backing: Score | None) -> Array:
    """Adds the bass and chord parts, and returns the drums."""
    rng = band.rng
    if backing is None:
        band.add(song.in_some_sections(players.bass(song, rng), 0.93, rng), _BASSES, level=0.7)
        band.add(rng.choice([players.comping, players.block_chords])(song, rng), _CHORDS)  # type: ignore[arg-type]
        drums = players.drum_kit(song, rng)
    else:
        for index, part in enumerate(backing.parts):
            notes = song.in_some_sections(backing.notes[backing.notes["part"] == index], 0.9, rng)
            band.add(
                notes, _BASSES if part.program in _BASSES else [part.program], level=0.7 * (part.program in _BASSES)
            )
        drums = backing.drums
    return np.sort(song.in_some_sections(drums, rng.choice([0, 0.8, 1, 1, 1]), rng), order="onset")
