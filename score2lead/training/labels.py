"""Giving a piece the labels that its user wrote, in a labels file or as edits."""

from collections.abc import Iterable
from dataclasses import replace

from score2lead.score import Array
from score2lead.symbols import Chord
from score2lead.training.piece import Piece, chord_row, chord_table, roles_of


def with_tune(piece: Piece, tune: Array) -> Piece:
    return replace(piece, roles=roles_of(piece.score.notes, tune))


def with_chords(piece: Piece, chords: Iterable[tuple[float, Chord | None]]) -> Piece:
    return replace(piece, chords=chord_table([chord_row(*change) for change in chords]), chords_labelled=True)
