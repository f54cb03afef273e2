"""The ways in which files present a labelled piece, and which the data sets lack: verses, hands, pedal, clips."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from score2lead.score import EPSILON, Array, Meter, Part, bars_from_meters, index_at, run_starts
from score2lead.selection.rests import top_line
from score2lead.training.augment import augmented, only_rows, regrouped
from score2lead.training.odds import odds
from score2lead.training.piece import Piece, Role, chord_table

_happens = odds({
    # Of a hymn.
    "introduction": 0.5, "given_out_alone": 0.6, "breath": 0.4, "tied_voices": 0.2, "own_instruments": 0.25,
    # Of a piano.
    "pedalled": 0.12, "top_note_held": 0.12, "transcribed": 0.12, "two_hands": 0.08,
    # Of a song with its own accompaniment, which would otherwise be learned by heart.
    "other_octave": 0.08, "sparser": 0.15,
    # Of any piece.
    "tune_in_octaves": 0.08, "clip": 0.15, "wrong_bar_lines": 0.05,
})  # fmt: skip
_HYMN_PROGRAMS = [0, 0, 0, 19, 19, 20, 48, 52, 52, 56, 60, 73]
_CLIP_BARS = [2, 4, 4, 8, 8, 8, 16]
_LOST_SHARE = 0.02  # of the accompaniment, by a transcriber
_PEDAL_DELAY = 0.15  # quarter notes by which the foot follows the hands
_WIDEST_FALL = 7  # semitones; a note further below does not carry a line on


def presented(piece: Piece, rng: Generator) -> Piece:
    """The piece as some file might hold it."""
    if piece.kind == "hymn":
        piece = on_tracks(with_verses(piece, rng), rng)
    if piece.kind == "band" and _happens("tune_in_octaves", rng):
        piece = _tune_in_octaves(piece)
    if piece.kind in ("pop", "song"):
        piece = _reset(piece, rng)
    piece = augmented(_clip(piece, rng) if _happens("clip", rng) else piece, rng)
    if len(piece.score.parts) == 1:
        piece = _at_the_piano(piece, rng)
    return _with_wrong_bar_lines(piece, rng) if _happens("wrong_bar_lines", rng) else piece


def with_verses(piece: Piece, rng: Generator) -> Piece:
    """A hymn sung up to four times, perhaps after its first or last line as an introduction."""
    score, notes = piece.score, piece.score.notes
    meter = Meter(int(score.bars["beats"][-1]), int(score.bars["unit"][-1]))
    bar = meter.quarters
    verse = np.ceil(score.end / bar - 0.05) * bar
    intro = min(bar * rng.choice([2, 3, 4, 4]), verse) * _happens("introduction", rng)
    period = verse + bar * _happens("breath", rng)
    opening = intro + (period - verse) * (intro > 0)
    first = rng.choice([0, verse - intro, verse - intro])
    # Each pass: where it starts and ends in the hymn, and where it starts when played.
    passes = [(first, first + intro, 0.0), *((0, verse, opening + period * at) for at in range(rng.integers(1, 5)))]
    played, roles = [], []
    chords: list[Any] = []
    for index, (start, end, at) in enumerate(passes):
        rows = (notes["onset"] >= start) & (notes["onset"] < end)
        rows &= (piece.roles == Role.TUNE) | (index > 0 or not _happens("given_out_alone", rng))
        played.append(notes[rows])
        played[-1]["onset"] += at - start
        roles.append(piece.roles[rows] if index else np.minimum(piece.roles[rows], Role.LEAD))
        chords += [(max(row[0] - start, 0) + at, *row[1:]) for row in piece.chords.tolist() if row[0] < end]
    bars = bars_from_meters([(0, meter), (score.bars["length"][0] % bar, meter)], passes[-1][2] + verse)
    piece = replace(piece, score=replace(score, bars=bars), chords=chord_table(chords))
    return piece.with_notes(np.concatenate(played), np.concatenate(roles))


def on_tracks(piece: Piece, rng: Generator) -> Piece:
    """A hymn on one track, on one for each staff, or on one for each voice."""
    piece = _with_tied_voices(piece) if _happens("tied_voices", rng) else piece
    voices = np.arange(len(piece.score.parts))
    tracks = [voices * 0, voices * 0, voices // 2, voices][rng.integers(4)]
    piece = regrouped(piece, tracks[piece.score.notes["part"]])
    programs = rng.choice(_HYMN_PROGRAMS, len(piece.score.parts) if _happens("own_instruments", rng) else 1)
    notes = piece.score.notes.copy()
    notes["velocity"] = rng.normal(85, 6, len(voices))[notes["part"]] + rng.normal(0, rng.choice([0, 6]), len(notes))
    parts = tuple(Part("", int(program)) for program in np.resize(programs, len(piece.score.parts)))
    return replace(piece, score=replace(piece.score, notes=notes, parts=parts))


def _with_tied_voices(piece: Piece) -> Piece:
    """An organist holds the repeated notes of the lower voices through the bar."""
    order = np.argsort(piece.score.notes["part"], kind="stable")
    notes, roles = piece.score.notes[order], piece.roles[order]
    bar = index_at(piece.score.bars["start"], notes["onset"])
    struck = np.flatnonzero(run_starts(notes["part"], notes["pitch"], bar) | (roles >= Role.LEAD))
    notes["duration"][struck] = np.add.reduceat(notes["duration"], struck)
    return piece.with_notes(notes[struck], roles[struck])


def _tune_in_octaves(piece: Piece) -> Piece:
    notes, tune = piece.score.notes, piece.roles == Role.TUNE
    lower = notes[tune]
    lower["pitch"] -= 12
    return piece.with_notes(np.append(notes, lower), np.append(piece.roles, piece.roles[tune]))


def _reset(piece: Piece, rng: Generator) -> Piece:
    """In another setting: the tune an octave away, or the accompaniment without some of its notes."""
    notes, is_tune = piece.score.notes.copy(), piece.roles == Role.TUNE
    if _happens("other_octave", rng):
        notes["pitch"][np.isin(notes["part"], notes["part"][is_tune])] += rng.choice([-12, 12])
    share_lost = rng.uniform(0.05, 0.3) * _happens("sparser", rng)
    kept = (rng.random(len(notes)) >= share_lost) | (piece.roles >= Role.LEAD)
    return piece.with_notes(notes[kept], piece.roles[kept])


def _clip(piece: Piece, rng: Generator) -> Piece:
    """A few bars of the tune, so that a short file is not taken for an introduction."""
    onsets, starts = piece.score.notes["onset"], np.append(piece.score.bars["start"], np.inf)
    bar = int(index_at(starts, rng.choice(onsets[piece.roles == Role.TUNE])))
    edges = starts[[bar, min(bar + int(rng.choice(_CLIP_BARS)), len(starts) - 1)]]
    return only_rows(piece, slice(*np.searchsorted(onsets, edges - EPSILON)))


def _at_the_piano(piece: Piece, rng: Generator) -> Piece:
    if _happens("transcribed", rng):
        piece = transcribed(piece, rng)
    if _happens("pedalled", rng):
        piece = pedalled(piece)
    elif _happens("top_note_held", rng):
        piece = _with_top_notes_held(piece)
    if _happens("two_hands", rng):
        is_left = (piece.score.notes["pitch"] < rng.integers(55, 63)) & (piece.roles < Role.LEAD)
        piece = regrouped(piece, is_left.astype(int))
    return piece


def _pedal_ends(piece: Piece) -> Array:
    """When each note stops, under a pedal that is changed with each bar and chord."""
    notes = piece.score.notes
    ends = notes["onset"] + notes["duration"]
    changes = np.union1d(np.union1d(piece.score.bars["start"], piece.chords["start"]), ends.max())
    released = np.clip(ends - _PEDAL_DELAY, notes["onset"] + _PEDAL_DELAY, changes[-1])
    return np.maximum(changes[np.searchsorted(changes, released)], ends)


def pedalled(piece: Piece) -> Piece:
    """As transcribers write it: every note rings until the pedal lifts or its key is struck again."""
    notes = piece.score.notes.copy()
    order = np.argsort(notes["pitch"], kind="stable")
    struck_again = np.full(len(notes), np.inf)
    same_key = np.diff(notes["pitch"][order]) == 0
    struck_again[order[:-1][same_key]] = notes["onset"][order[1:][same_key]]
    notes["duration"] = np.maximum(np.minimum(_pedal_ends(piece), struck_again) - notes["onset"], EPSILON)
    return replace(piece, score=replace(piece.score, notes=notes))


def _with_top_notes_held(piece: Piece) -> Piece:
    """About as the MIDI reader hears a pedal: the top line rings on until it moves."""
    notes = piece.score.notes.copy()
    tops = np.flatnonzero(top_line(notes, np.ones(len(notes), bool)))
    onsets, pitches, ends = notes["onset"][tops], notes["pitch"][tops], _pedal_ends(piece)[tops]
    is_covered = np.zeros(len(tops), bool)
    for ahead in range(1, min(8, len(tops))):
        goes_on = pitches[ahead:] >= pitches[:-ahead] - _WIDEST_FALL
        ends[:-ahead] = np.minimum(ends[:-ahead], np.where(goes_on, onsets[ahead:], np.inf))
        is_covered[ahead:] |= (pitches[:-ahead] > pitches[ahead:]) & (ends[:-ahead] > onsets[ahead:])
    notes["duration"][tops] = np.maximum(notes["duration"][tops], (ends - onsets) * ~is_covered)
    return replace(piece, score=replace(piece.score, notes=notes))


def transcribed(piece: Piece, rng: Generator) -> Piece:
    """From a recording: uneven in time, length and touch, with a few notes lost and a few overtones taken for notes."""
    notes, count = piece.score.notes.copy(), len(piece.roles)
    notes["onset"] = np.abs(notes["onset"] + rng.normal(0, rng.uniform(0.005, 0.03), count))
    notes["duration"] *= np.exp(rng.normal(0, rng.uniform(0.05, 0.3), count))
    voicing = rng.uniform(0, 12) * (piece.roles >= Role.LEAD) * (notes["velocity"].std() == 0)
    notes["velocity"] = np.clip(notes["velocity"] + voicing + rng.normal(0, rng.uniform(3, 9), count), 10, 127)
    kept = (rng.random(count) > _LOST_SHARE) | (piece.roles >= Role.LEAD)
    ghosts = notes[rng.random(count) < rng.uniform(0, 0.02)]
    ghosts["pitch"], ghosts["velocity"] = np.minimum(ghosts["pitch"] + 12, 127), ghosts["velocity"] // 2
    kept[0] = True
    roles = np.append(piece.roles[kept], np.full(len(ghosts), Role.ACCOMPANIMENT))
    return piece.with_notes(np.append(notes[kept], ghosts), roles)


def _with_wrong_bar_lines(piece: Piece, rng: Generator) -> Piece:
    bars = bars_from_meters([(0, Meter(4, 4)), (float(rng.integers(4)), Meter(4, 4))], piece.score.end)
    return replace(piece, score=replace(piece.score, bars=bars))
