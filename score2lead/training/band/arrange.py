"""Putting players together into one labelled band arrangement."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from score2lead.score import NOTE, Array, Part, Score
from score2lead.selection.rests import rests_at, top_line
from score2lead.training.band import players
from score2lead.training.band.backing import play_backing
from score2lead.training.band.colours import coloured
from score2lead.training.band.compose import improvised, invented
from score2lead.training.band.song import Song
from score2lead.training.band.tune import sung
from score2lead.training.piece import LONG_REST, SHORT_REST, Piece, Role

Player = Callable[[Song, Generator], Array]

# General MIDI programs, from 0. Any part may also get any other, so that a program is only ever a hint.
_LEADS = [0, 4, 11, 16, 18, 21, 22, 24, 26, 27, 29, 40, 52, 53, 53, 54, 56, 57, 60, 64, 65, 65, 66, 66, 68, 71, 72, 73]
_LEADS += [73, 73, 74, 75, 78, 79, 80, 81, 82, 85, 87]
_PADS = [16, 18, 48, 48, 49, 50, 51, 52, 53, 54, 88, 89, 90, 91, 94, 95]
_CHORDS = [0, 0, 1, 2, 4, 5, 7, 16, 17, 18, 24, 25, 25, 26, 27, 27, 29, 30, 48, 61, 62, 90]
_RIFFS = [0, 4, 5, 7, 8, 9, 10, 11, 12, 24, 25, 27, 27, 28, 28, 29, 30, 45, 46, 61, 62, 80, 81, 84, 98, 99, 100]
_LINES = [40, 42, 48, 48, 48, 49, 50, 52, 53, 60, 61, *_LEADS[::3]]
_SOLOS = [0, 16, 18, 22, 25, 26, 27, 29, 29, 30, 30, 40, 56, 65, 66, 73, 81, 105]
_BASSES = [32, 33, 33, 34, 35, 36, 38, 39]
_PITCHED_PROGRAMS = 112
# Each further player, with its programs and how many a usual band has.
_EXTRAS: tuple[tuple[Player, list[int], float], ...] = (
    (players.pad, _PADS, 0.8),
    (players.comping, _CHORDS, 0.7),
    (players.riff, _RIFFS, 0.8),
    (players.arpeggio, _RIFFS + _LEADS, 0.3),
    (players.root_riff, _RIFFS, 0.35),
    (players.counter_line, _LINES, 0.7),
    (players.answering_line, _LEADS + _RIFFS, 0.45),
    (players.fills, _LEADS + _RIFFS, 0.6),
    (players.accompaniment_top, _LINES + _RIFFS, 0.3),
    (players.guide_track, _LEADS + _RIFFS, 0.1),
)
_CHANCES = {
    # Of a song and its backing.
    "invented": 0.25, "coloured": 0.4, "backed": 0.65, "swung": 0.15, "own_piano": 0.7, "own_piano_too": 0.3,
    # Of the small line-ups.
    "duo": 0.06, "pianist": 0.06, "combo": 0.08, "pianist_in_chords": 0.6,
    # Of the tune.
    "thickened": 0.25, "doubled": 0.3, "echoed": 0.06, "plays_its_own_interludes": 0.25, "accompanies_in_turn": 0.5,
    # Of the other parts.
    "any_program": 0.25, "borrowed_introduction": 0.5, "solo": 0.6, "obbligato": 0.3, "changes_by_section": 0.5,
    "doubled_accompaniment": 0.12, "bass_riff": 0.2, "comping": 0.5,
}  # fmt: skip
_COPIES_A_BACKING = 3  # MMA is the slow step
_PHRASE_GAP = 1.5  # quarter notes between onsets, at which another instrument may take the tune over
_ON_THE_THIRD = 0.04  # quarter notes; less than half the way to a sixteenth
_SWUNG_BACKING = 0.08  # the share of onsets on a beat's last third


@dataclass
class _Band:
    rng: Generator
    looseness: float
    off_beat: float  # where the second eighth of a beat falls
    parts: list[Part] = field(default_factory=list)
    velocities: list[float] = field(default_factory=list)
    notes: list[Array] = field(default_factory=list)
    roles: list[Array] = field(default_factory=list)

    def happens(self, event: str) -> bool:
        return self.rng.random() < _CHANCES[event]

    def seat(self, programs: list[int], level: float = 0) -> int:
        """One more part. `level` is how far it tends to stand out in the mix."""
        rng = self.rng
        is_odd = self.happens("any_program") and (programs is not _BASSES or self.happens("any_program"))
        program = rng.integers(_PITCHED_PROGRAMS) if is_odd else rng.choice(programs)
        self.parts.append(Part("", int(program), int(np.clip(rng.normal(95 + 12 * level, 15), 30, 127))))
        self.velocities.append(rng.normal(82 + 14 * level, 14))
        return len(self.parts) - 1

    def play(self, part: int, notes: Array, roles: Array | Role = Role.ACCOMPANIMENT, swing: bool = True) -> None:
        """With new dynamics and timing, so that neither gives the source of the notes away."""
        if not len(notes):
            return
        rng, notes = self.rng, self.swung(notes) if swing else notes.copy()
        shape = (notes["velocity"] - notes["velocity"].mean()) * rng.choice([0, 0.5, 1])
        accents = rng.normal(0, rng.choice([0, 0, 3, 7, 12]), len(notes))
        notes["velocity"] = np.clip(self.velocities[part] + shape + accents, 15, 127)
        if rng.random() < self.looseness:
            notes["onset"] = np.abs(notes["onset"] + rng.normal(0, rng.uniform(0.005, 0.04), len(notes)))
            notes["duration"] *= rng.normal(0.97, 0.1, len(notes)).clip(0.5, 1.3)
        notes["duration"] *= rng.choice([1, 1, 0.98, 0.92])
        notes["part"] = part
        self.notes.append(notes)
        self.roles.append(np.broadcast_to(roles, len(notes)).astype(np.int8))

    def add(
        self, notes: Array, programs: list[int], roles: Array | Role = Role.ACCOMPANIMENT, level: float = 0
    ) -> None:
        if len(notes):
            self.play(self.seat(programs, level), notes, roles)

    def swung(self, notes: Array) -> Array:
        swung = notes.copy()
        starts, ends = (
            times // 1 + np.interp(times % 1, [0, 0.5, 1], [0, self.off_beat, 1])
            for times in (notes["onset"], notes["onset"] + notes["duration"])
        )
        swung["onset"], swung["duration"] = starts, ends - starts
        return swung


def arrangements(piece: Piece, copies: int, seed: int) -> list[Piece]:
    rng = np.random.default_rng([seed, zlib.crc32(piece.name.encode(errors="replace"))])
    source = Song.of(piece, rng)
    if source is None:
        return []
    pieces = []
    for first in range(0, copies, _COPIES_A_BACKING):
        song = invented(source, rng) if rng.random() < _CHANCES["invented"] else source
        song = coloured(song, rng) if rng.random() < _CHANCES["coloured"] else song
        backing = play_backing(song, rng) if song.piece.kind != "pop" or rng.random() < _CHANCES["backed"] else None
        for copy in range(first, min(first + _COPIES_A_BACKING, copies)):
            is_backed = copy - first < _COPIES_A_BACKING - 1
            pieces.append(_arranged(song, backing if is_backed else None, rng, f"{piece.name}#{copy}"))
    return pieces


def _arranged(song: Song, backing: Score | None, rng: Generator, name: str) -> Piece:
    swings = _swings(backing) if backing else rng.random() < _CHANCES["swung"]
    band, tune = _Band(rng, rng.choice([0, 0, 0.4, 0.9]), 2 / 3 if swings else 0.5), sung(song, rng)
    drums = np.zeros(0, NOTE)
    if band.happens("duo"):  # the plainest kind of file
        band.looseness = 0
        band.add(tune, _LEADS, Role.TUNE, 1)
        band.add(players.block_chords(song, rng), _CHORDS)
    elif band.happens("pianist"):
        _add_pianist(band, song, tune)
    elif band.happens("combo"):
        band.add(tune, _LEADS, Role.TUNE, 1)
        drums = _add_rhythm_section(band, song, backing)
    else:
        _add_voices(band, song, tune)
        _add_interludes(band, song, tune)
        if band.happens("own_piano_too" if backing else "own_piano"):
            _add_source_accompaniment(band, song)
        drums = _add_rhythm_section(band, song, backing)
        _add_extras(band, song)
    notes, chords = np.concatenate(band.notes), song.piece.chords
    score = replace(song.piece.score, parts=tuple(band.parts), drums=drums)
    piece = replace(song.piece, name=name, kind="band", score=score, chords=chords[chords["start"] < song.end])
    return replace(piece, bars_labelled=True).with_notes(notes, np.concatenate(band.roles))


def _swings(backing: Score) -> bool:
    onsets = np.append(backing.notes["onset"], backing.drums["onset"])
    return bool(np.mean(np.abs(onsets % 1 - 2 / 3) < _ON_THE_THIRD) > _SWUNG_BACKING)


def _beneath(song: Song, tune: Array, rng: Generator) -> Array:
    """Notes that the tune's own player strikes with it, in some sections."""
    voices = np.concatenate([players.harmony_voice(song, tune, rng) for _ in range(rng.choice([1, 1, 2]))])
    voices = song.in_some_sections(voices, rng.choice([0.4, 0.7, 1]), rng)
    above = voices["pitch"] >= tune["pitch"][np.searchsorted(tune["onset"], voices["onset"])]
    voices["pitch"] -= 12 * above
    return voices


def _add_thickened(band: _Band, song: Song, part: int, tune: Array, thick: bool) -> None:
    under = _beneath(song, tune, band.rng) if thick else tune[:0]
    band.play(part, np.concatenate([tune, under]), np.repeat([Role.TUNE, Role.ACCOMPANIMENT], [len(tune), len(under)]))


def _add_pianist(band: _Band, song: Song, tune: Array) -> None:
    """One part: the tune in chords, over a left hand that stays below it."""
    rng, piano = band.rng, band.seat([0])
    tune = tune.copy()
    tune["pitch"] += 12 * round((rng.uniform(68, 78) - tune["pitch"].mean()) / 12)
    _add_thickened(band, song, piano, tune, band.happens("pianist_in_chords"))
    band.velocities[piano] -= rng.uniform(0, 18)
    figure: Player = [players.comping, players.block_chords, players.arpeggio][rng.integers(3)]
    left = figure(song, rng)
    left["pitch"] -= 12 * round((left["pitch"].mean() - rng.uniform(52, 60)) / 12)
    band.play(piano, left)
    band.play(piano, players.bass(song, rng))


def _add_voices(band: _Band, song: Song, tune: Array) -> None:
    """The tune, perhaps passed between instruments, with its doublings, echo and harmony voices."""
    rng = band.rng
    singers, level = int(rng.choice([1] * 9 + [2, 2, 3])), rng.choice([1, 1, 1, 0.5, 0, -1])
    opens = np.diff(tune["onset"], prepend=0) >= _PHRASE_GAP
    phrase_starts = np.maximum.accumulate(np.arange(len(tune)) * opens)
    singer_of = rng.integers(singers, size=song.SECTIONS)
    singer, take_turns = singer_of[song.section_of(tune[phrase_starts])], band.happens("accompanies_in_turn")
    for index in np.unique(singer):
        part, own = band.seat(_LEADS, level), tune[singer == index]
        _add_thickened(band, song, part, own, band.happens("thickened"))
        if take_turns and singers > 1:
            notes = _EXTRAS[rng.integers(len(_EXTRAS) - 1)][0](song, rng)
            band.play(part, notes[(singer_of[song.section_of(notes)] != index) & (rests_at(notes, own) > SHORT_REST)])
    if band.happens("doubled"):
        double = song.in_some_sections(tune, rng.choice([0.4, 1]), rng)
        double["pitch"] += rng.choice([-12, 0, 0, 12])
        band.add(double, _LEADS + _RIFFS, Role.TUNE)
    if band.happens("echoed"):
        echo = tune.copy()
        echo["onset"] += rng.choice([0.25, 0.5, 0.75])
        band.add(echo, [band.parts[0].program], level=level - 3)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
        voices = np.concatenate([players.harmony_voice(song, tune, rng) for _ in range(rng.choice([1, 1, 2]))])
        notes = song.in_some_sections(voices, rng.choice([0.3, 0.5, 0.8]), rng)
        joins_in = (notes["onset"] + 1) // (song.bar * rng.choice([1, 2, 4])) % 2 >= rng.choice([0, 0, 1])
        band.add(notes[joins_in], [*_LEADS, *[52, 53, 54, band.parts[0].program] * 6], level=level - 1)


def _add_interludes(band: _Band, song: Song, tune: Array) -> None:
    """What leads in the tune's long rests, and the lines that go on against it."""
    rng, source = band.rng, song.piece
    own_player = 0 if band.happens("plays_its_own_interludes") else None
    bridge_parts = source.score.notes["part"][np.isin(source.roles, (Role.LEAD, Role.INTERLUDE))]
    second = source.score.notes[np.isin(source.score.notes["part"], bridge_parts) & (source.roles != Role.TUNE)]
    if not len(second):
        solo = improvised(song, rng)
        solo = solo[(rests_at(solo, tune) >= 4 * song.bar) & band.happens("solo")]
        intro = _last_bars_as_introduction(song, tune) if band.happens("borrowed_introduction") else tune[:0]
        second = np.concatenate([intro, solo[(solo["onset"] > tune["onset"][0]) | (not len(intro))]])
    rest, is_top = rests_at(second, tune), top_line(second, np.ones(len(second), bool))
    roles = np.select([is_top & (rest >= LONG_REST), is_top & (rest >= SHORT_REST)], [Role.LEAD, Role.INTERLUDE])
    player = rng.integers(rng.integers(1, 4), size=song.SECTIONS)[song.section_of(second)]
    if own_player is not None:
        band.play(own_player, second[rest >= LONG_REST], roles[rest >= LONG_REST])
        player[rest >= LONG_REST] = -1
    for index in np.unique(player[player >= 0]):
        band.add(second[player == index], _LEADS + _LINES + _SOLOS, roles[player == index], 0.2)
    if band.happens("obbligato"):
        notes = song.in_some_sections(improvised(song, rng), rng.choice([0.4, 0.7, 1]), rng)
        band.add(notes, _SOLOS, np.where(rests_at(notes, tune) >= SHORT_REST, Role.INTERLUDE, Role.ACCOMPANIMENT))


def _last_bars_as_introduction(song: Song, tune: Array) -> Array:
    intro = tune.copy()
    intro["onset"] -= (tune["onset"][-1] // song.bar + 1 - tune["onset"][0] // song.bar) * song.bar
    return intro[(intro["onset"] >= 0) & (intro["onset"] < tune["onset"][0] - 0.5)]


def _add_source_accompaniment(band: _Band, song: Song) -> None:
    notes, roles = song.piece.score.notes, song.piece.roles
    for part in np.setdiff1d(notes["part"], notes["part"][roles != Role.ACCOMPANIMENT]):
        own = notes[notes["part"] == part]
        upper = own["pitch"] >= band.rng.choice([0, 0, 55])
        band.add(own[upper], _CHORDS)
        band.add(own[~upper], _CHORDS)


def _add_extras(band: _Band, song: Song) -> None:
    rng, fullness = band.rng, band.rng.uniform(0.3, 1.4)
    for play, programs, usual_count in _EXTRAS:
        for _ in range(rng.poisson(usual_count * fullness)):
            notes = song.in_some_sections(_part_of(play, band, song), rng.choice([0.3, 0.6, 1]), rng)
            for _ in range(1 + band.happens("doubled_accompaniment")):
                band.add(notes, programs, level=-0.3)


def _part_of(play: Player, band: _Band, song: Song) -> Array:
    """One figure all through, or another for some sections, as a tune has."""
    figures = [play(song, band.rng) for _ in range(3 if band.happens("changes_by_section") else 1)]
    chosen = band.rng.integers(len(figures), size=song.SECTIONS)
    return np.concatenate([notes[chosen[song.section_of(notes)] == index] for index, notes in enumerate(figures)])


def _add_rhythm_section(band: _Band, song: Song, backing: Score | None) -> Array:
    """Adds the bass and chord parts, and returns the drums."""
    rng = band.rng
    if backing is None:
        bass = _part_of(players.bass_riff if band.happens("bass_riff") else players.bass, band, song)
        band.add(song.in_some_sections(bass, 0.93, rng), _BASSES, level=0.7)
        band.add(players.comping(song, rng) if band.happens("comping") else players.block_chords(song, rng), _CHORDS)
        drums = band.swung(players.drum_kit(song, rng))
    else:
        for index, part in enumerate(backing.parts):
            notes = song.in_some_sections(backing.notes[backing.notes["part"] == index], 0.9, rng)
            seat = band.seat(_BASSES, 0.7) if part.program in _BASSES else band.seat([part.program])
            band.play(seat, notes, swing=False)
        drums = backing.drums
    return np.sort(song.in_some_sections(drums, rng.choice([0, 0.8, 1, 1, 1]), rng), order="onset")
