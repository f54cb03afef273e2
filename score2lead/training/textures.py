"""The same chords in other textures, so that the harmony network learns them from what real players play."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import index_at, run_starts
from score2lead.selection.rests import top_line
from score2lead.training.augment import augmented, moved
from score2lead.training.band.combo import combo
from score2lead.training.layouts import pedalled
from score2lead.training.meters import in_another_meter
from score2lead.training.odds import odds
from score2lead.training.perform import with_touch
from score2lead.training.piece import UNKNOWN_CHORD, Piece, Role
from score2lead.vocabulary import CHORD_TONES, NAMES, is_named

_happens = odds({
    "combo": 0.95, "fewer_players": 0.4, "notes_missing": 0.5, "another_meter": 0.1, "played": 0.2, "pedalled": 0.04,
    "other_note_values": 0.2, "halved": 0.3, "blue_notes": 0.12, "bare_fifths": 0.08, "double_tracked": 0.3,
    "tune_alone": 0.08,
})  # fmt: skip
_SMALL_BAND = 5  # parts
_EARLY = 0.1  # quarter notes by which a played note may come before its chord
_BASS_BELOW = 45  # a bass line keeps its passing notes under bare fifths


def varied(piece: Piece, rng: Generator) -> Piece:
    if piece.kind != "band" and piece.melody_labelled and _happens("tune_alone", rng):
        piece = tune_alone(piece)
    elif piece.kind == "sheet" and _happens("combo", rng):
        piece = combo(piece, rng)
    elif piece.kind == "analysis" and _happens("notes_missing", rng):
        piece = _with_notes_missing(piece, rng)
    if len(piece.score.parts) > _SMALL_BAND and _happens("fewer_players", rng):
        piece = with_fewer_players(piece, rng)
    if piece.kind == "band" and _happens("blue_notes", rng):
        piece = with_blue_notes(piece, rng)
    if piece.kind == "band" and _happens("bare_fifths", rng):
        piece = in_bare_fifths(piece)
    if piece.kind == "band" and _happens("double_tracked", rng):
        piece = double_tracked(piece, rng)
    piece = augmented(in_another_meter(piece, rng) if _happens("another_meter", rng) else piece, rng)
    if piece.score.engraved and _happens("played", rng):
        piece = with_touch(piece, rng)
    if len(piece.score.parts) == 1 and _happens("pedalled", rng):
        piece = pedalled(piece)
    if (piece.score.engraved or piece.kind == "hymn") and _happens("other_note_values", rng):
        piece = moved(piece, 0.5 if _happens("halved", rng) else 2.0)
    return piece


def tune_alone(piece: Piece) -> Piece:
    """As in a book of folk tunes. Its bars and chords are then guesses, and the network must know how unsure."""
    notes = piece.score.notes[top_line(piece.score.notes, piece.roles == Role.TUNE)]
    parts, notes["part"] = (piece.score.parts[notes["part"][0]],), 0
    alone = replace(piece, score=replace(piece.score, parts=parts, drums=notes[:0]))
    return alone.with_notes(notes, np.full(len(notes), Role.TUNE))


def with_fewer_players(piece: Piece, rng: Generator) -> Piece:
    """The tune, the lowest part, and a few others. Busy parts, which spell the chords, are the likeliest to stay."""
    notes = piece.score.notes
    lowest = notes["part"][notes["pitch"].argmin()]
    kept = np.isin(notes["part"], [lowest, *rng.choice(notes["part"], rng.integers(2, 6))]) | (piece.roles == Role.TUNE)
    return piece.with_notes(notes[kept], piece.roles[kept])


def _with_notes_missing(piece: Piece, rng: Generator) -> Piece:
    """There are so few analysed pieces that they would be learned by heart. The bass stays, since it is labelled."""
    notes = piece.score.notes.copy()
    kept = run_starts(notes["onset"]) | (rng.random(len(notes)) > rng.uniform(0, 0.25))
    notes["pitch"] += rng.choice([0, 0, 12]) * (piece.roles == Role.TUNE)
    return piece.with_notes(notes[kept], piece.roles[kept])


def with_blue_notes(piece: Piece, rng: Generator) -> Piece:
    """The front line flattens the third and seventh of the commonest major chord, and the band does not."""
    chords, notes = piece.chords, piece.score.notes.copy()
    is_major = is_named(chords["quality"]) & CHORD_TONES[chords["quality"], 4]
    tonic = np.bincount(chords["root"], is_major * np.diff(chords["start"], append=piece.score.end)).argmax()
    # Drawn by onset, so that parts which double the tune agree.
    is_bent = rng.random(256)[np.round(2 * notes["onset"]).astype(int) % 256] < rng.uniform(0.4, 1)
    notes["pitch"] -= is_bent & (piece.roles >= Role.LEAD) & np.isin((notes["pitch"] - tonic) % 12, (4, 11))
    return piece.with_notes(notes, piece.roles)


def in_bare_fifths(piece: Piece) -> Piece:
    """The band keeps only roots and fifths, under a tune that still has its thirds and sevenths."""
    chords, notes = piece.chords.copy(), piece.score.notes
    named = is_named(chords["quality"])
    has_fifth = CHORD_TONES[chords["quality"], 7]
    chords["quality"][named] = np.where(has_fifth, NAMES.index("5"), UNKNOWN_CHORD)[named]
    above_root = (notes["pitch"] - chords["root"][index_at(chords["start"], notes["onset"] + _EARLY)]) % 12
    kept = np.isin(above_root, (0, 7)) | (notes["pitch"] < _BASS_BELOW) | (piece.roles >= Role.LEAD)
    bare = replace(piece, chords=chords[run_starts(chords["root"], chords["quality"], chords["bass"])])
    return bare.with_notes(notes[kept], piece.roles[kept])


def double_tracked(piece: Piece, rng: Generator) -> Piece:
    """Some parts are played twice, as guitars and voices are for width."""
    notes, parts = piece.score.notes, piece.score.parts
    doubled = np.isin(notes["part"], rng.choice(notes["part"], rng.integers(1, 4)))
    copies = notes[doubled]
    copies["pitch"] += rng.choice([0, 0, 0, 12]) * (copies["pitch"] < 100)
    copies["part"] += len(parts)
    wider = replace(piece, score=replace(piece.score, parts=parts * 2))
    return wider.with_notes(np.append(notes, copies), np.append(piece.roles, piece.roles[doubled]))
