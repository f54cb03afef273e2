"""Any other score: unlabelled, a lead sheet that is its own label, or labelled by a file beside it."""

from __future__ import annotations

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from score2lead.errors import InputError, OptionError
from score2lead.read import read_file, read_score
from score2lead.selection.hints import find_parts
from score2lead.selection.rests import top_line
from score2lead.symbols import parse_chord
from score2lead.training.piece import SPLITS, Piece, chord_row, chord_table, roles_of, split_by_hash, unlabelled

_KEYS = {"melody", "chords", "split", "kind"}


def load(path: Path, name: str) -> Piece:
    score = read_score(read_file(path))
    piece = Piece(name, "other", split_by_hash(name), score, unlabelled(score), bars_labelled=score.engraved)
    if score.chords:
        piece = replace(piece, chords=chord_table([chord_row(*item) for item in score.chords]), chords_labelled=True)
        if len(np.unique(score.notes["part"])) == 1 and (tune := top_line(score.notes, piece.roles < 0)).mean() > 0.8:
            piece = replace(piece, kind="sheet", roles=roles_of(score.notes, tune), keys_labelled=bool(score.keys))
    labels = path.with_suffix(".labels.toml")
    if not labels.is_file():
        return piece
    try:
        return _labelled(piece, tomllib.loads(labels.read_text("utf-8-sig")))
    except (ValueError, TypeError, OptionError) as error:
        raise InputError(f"{labels.name}: {error}") from error


def load_chorale(path: Path) -> Piece:
    piece = load(path, path.name)
    has_soprano = any(part.name == "Soprano" for part in piece.score.parts)
    return _labelled(piece, {"melody": "Soprano"}) if has_soprano else piece


def _labelled(piece: Piece, labels: dict) -> Piece:
    if unknown := set(labels) - _KEYS:
        raise ValueError(f"unknown key {min(unknown)!r}; the keys are {', '.join(sorted(_KEYS))}")
    piece = replace(piece, split=labels.get("split", piece.split), kind=str(labels.get("kind", piece.kind)))
    if piece.split not in SPLITS:
        raise ValueError(f"split must be one of {', '.join(SPLITS)}")
    if melody := labels.get("melody"):
        notes = piece.score.notes
        parts = find_parts(piece.score, [str(each) for each in (melody if isinstance(melody, list) else [melody])])
        piece = replace(piece, roles=roles_of(notes, top_line(notes, np.isin(notes["part"], parts))))
    if chords := labels.get("chords"):
        rows = [chord_row(float(start), parse_chord(str(symbol))) for start, symbol in chords]
        piece = replace(piece, chords=chord_table(rows), chords_labelled=True)
    return piece
