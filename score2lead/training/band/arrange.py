"""Putting players together into one labelled band arrangement."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import NOTE, Array, Score, run_starts
from score2lead.training.band import players
from score2lead.training.band.backing import play_backing
from score2lead.training.band.colours import coloured
from score2lead.training.band.compose import invented
from score2lead.training.band.ensemble import BASSES, CHORDS, LEADS, LINES, PADS, RIFFS, SOLOS, Band
from score2lead.training.band.song import Song, around
from score2lead.training.band.tune import figured, played, sung
from score2lead.training.band.voices import add_interludes, add_thickened, add_voices
from score2lead.training.odds import odds
from score2lead.training.piece import Piece, Role

type Player = Callable[[Song, Generator], Array]


def _busy_descant(song: Song, rng: Generator) -> Array:
    """Runs between the notes of a slow line, as a fiddle, a banjo or a piano plays behind a singer."""
    slow = players.counter_line(song, rng)
    notes = figured(song, slow, rng) if len(slow) > 1 else slow
    notes["duration"] = np.minimum(notes["duration"], np.diff(notes["onset"], append=np.inf))
    return notes


# Each further player, with its programs and how many a usual band has.
_EXTRAS: tuple[tuple[Player, list[int], float], ...] = (
    (players.pad, PADS, 0.7),
    (players.comping, CHORDS, 0.6),
    (players.riff, RIFFS, 0.9),
    (players.arpeggio, RIFFS + LEADS, 0.3),
    (players.root_riff, RIFFS, 0.35),
    (players.heavy_riff, RIFFS, 0.25),
    (players.rhythm_guitar, RIFFS, 0.4),
    (players.counter_line, LINES, 0.45),
    (players.answering_line, LEADS + RIFFS, 0.3),
    (_busy_descant, LEADS + RIFFS + SOLOS, 0.15),
    (players.fills, LEADS + RIFFS, 0.5),
    (players.accompaniment_top, LINES + RIFFS, 0.2),
    (players.guide_track, LEADS + RIFFS, 0.08),
)
_happens = odds({
    # Of a song and its backing.
    "invented": 0.22, "coloured": 0.4, "backed": 0.65, "swung": 0.15, "own_piano": 0.6, "own_piano_too": 0.25,
    # Of the line-up.
    "duo": 0.05, "pianist": 0.06, "combo": 0.08, "pianist_in_chords": 0.6, "instrumental": 0.35, "makes_room": 0.35,
    # Of the other parts.
    "changes_by_section": 0.4, "doubled_accompaniment": 0.12, "bass_riff": 0.2, "comping": 0.5,
    "a_track_for_each_voice": 0.07,
})  # fmt: skip
_COPIES_A_BACKING = 3  # MMA is the slow step
_ON_THE_THIRD = 0.04  # quarter notes; less than half the way to a sixteenth
_SWUNG_BACKING = 0.08  # the share of onsets on a beat's last third
_MOST_VOICES = 5
_ENTRY_BARS = (0, 0, 0, 2, 4, 4, 8, 16)  # or the part that waits would always be the tune


def arrangements(piece: Piece, copies: int, seed: int) -> list[Piece]:
    rng = np.random.default_rng([seed, zlib.crc32(piece.name.encode(errors="replace"))])
    source = Song.of(piece, rng)
    if source is None:
        return []
    pieces = []
    for first in range(0, copies, _COPIES_A_BACKING):
        song = invented(source, rng) if _happens("invented", rng) else source
        song = coloured(song, rng) if _happens("coloured", rng) else song
        backing = play_backing(song, rng) if song.piece.kind != "pop" or _happens("backed", rng) else None
        for copy in range(first, min(first + _COPIES_A_BACKING, copies)):
            is_backed = copy - first < _COPIES_A_BACKING - 1
            pieces.append(_arranged(song, backing if is_backed else None, rng, f"{piece.name}#{copy}"))
    return pieces


def _arranged(song: Song, backing: Score | None, rng: Generator, name: str) -> Piece:
    swings = _swings(backing) if backing else _happens("swung", rng)
    band = Band(rng, rng.choice([0, 0, 0.4, 0.9]), 2 / 3 if swings else 0.5)
    is_instrumental = _happens("instrumental", rng)
    tune = (played if is_instrumental else sung)(song, rng)
    if is_instrumental or _happens("makes_room", rng):
        band.ceiling = float(np.median(tune["pitch"]))
    drums = np.zeros(0, NOTE)
    if _happens("duo", rng):  # the plainest kind of file
        band.looseness = 0
        band.add(tune, LEADS, Role.TUNE, 1)
        band.add(players.block_chords(song, rng), CHORDS)
    elif _happens("pianist", rng):
        _add_pianist(band, song, tune)
    elif _happens("combo", rng):
        band.add(tune, LEADS, Role.TUNE, 1)
        drums = _add_rhythm_section(band, song, backing)
    else:
        add_voices(band, song, tune)
        add_interludes(band, song, tune)
        if _happens("own_piano_too" if backing else "own_piano", rng):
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


def _add_pianist(band: Band, song: Song, tune: Array) -> None:
    """One part: the tune in chords, over a left hand that stays below it."""
    rng, piano = band.rng, band.seat([0])
    tune = around(tune, rng.uniform(68, 78))
    add_thickened(band, song, piano, tune, _happens("pianist_in_chords", rng))
    band.velocities[piano] -= rng.uniform(0, 18)
    figure: Player = [players.comping, players.block_chords, players.arpeggio][rng.integers(3)]
    band.play(piano, around(figure(song, rng), rng.uniform(52, 60)))
    band.play(piano, players.bass(song, rng))


def _add_source_accompaniment(band: Band, song: Song) -> None:
    notes, roles = song.piece.score.notes, song.piece.roles
    for part in np.setdiff1d(notes["part"], notes["part"][roles != Role.ACCOMPANIMENT]):
        own = notes[notes["part"] == part]
        upper = own["pitch"] >= band.rng.choice([0, 0, 55])
        band.add(band.beneath_the_tune(own[upper]), CHORDS)
        band.add(own[~upper], CHORDS)


def _add_extras(band: Band, song: Song) -> None:
    rng, fullness = band.rng, band.rng.uniform(0.3, 1.4)
    for play, programs, usual_count in _EXTRAS:
        for _ in range(rng.poisson(usual_count * fullness)):
            notes = song.in_some_sections(_part_of(play, band, song), rng.choice([0.3, 0.6, 1]), rng)
            notes = notes[notes["onset"] >= song.bar * rng.choice(_ENTRY_BARS)]
            for _ in range(1 + _happens("doubled_accompaniment", rng)):
                _add_accompanist(band, notes, programs, -0.3)


def _add_accompanist(band: Band, notes: Array, programs: list[int], level: float = 0, swing: bool = True) -> None:
    """Horn sections, and the strings of a guitar from tablature, have a track for each note of their chords."""
    if not len(notes):
        return
    notes, first = np.sort(band.beneath_the_tune(notes), order=["onset", "pitch"]), band.seat(programs, level)
    rows = np.arange(len(notes))
    voice = np.minimum(rows - np.maximum.accumulate(rows * run_starts(notes["onset"].round(1))), _MOST_VOICES - 1)
    voice *= _happens("a_track_for_each_voice", band.rng)
    for index in np.unique(voice):
        band.play(band.seat_beside(first) if index else first, notes[voice == index], swing=swing)


def _part_of(play: Player, band: Band, song: Song) -> Array:
    """One figure all through, or another for some sections, as a tune has."""
    figures = [play(song, band.rng) for _ in range(3 if _happens("changes_by_section", band.rng) else 1)]
    chosen = band.rng.integers(len(figures), size=song.SECTIONS)
    return np.concatenate([notes[chosen[song.section_of(notes)] == index] for index, notes in enumerate(figures)])


def _add_rhythm_section(band: Band, song: Song, backing: Score | None) -> Array:
    """Adds the bass and chord parts, and returns the drums."""
    rng = band.rng
    if backing is None:
        bass = _part_of(players.bass_riff if _happens("bass_riff", rng) else players.bass, band, song)
        band.add(song.in_some_sections(bass, 0.93, rng), BASSES, level=0.7)
        _add_accompanist(
            band, (players.comping if _happens("comping", rng) else players.block_chords)(song, rng), CHORDS
        )
        drums = band.swung(players.drum_kit(song, rng))
    else:
        for index, part in enumerate(backing.parts):
            notes = song.in_some_sections(backing.notes[backing.notes["part"] == index], 0.9, rng)
            programs, level = (BASSES, 0.7) if part.program in BASSES else ([part.program], 0)
            _add_accompanist(band, notes, programs, level, swing=False)
        drums = backing.drums
    return np.sort(song.in_some_sections(drums, rng.choice([0, 0.8, 1, 1, 1]), rng), order="onset")
