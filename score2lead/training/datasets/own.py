"""Any other score: unlabelled, a lead sheet that is its own label, or labelled by a file beside it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from score2lead.edits.entries import PARTS, Edits
from score2lead.edits.table import Allowed, Table
from score2lead.errors import InputError
from score2lead.options import listed
from score2lead.read import read_file, read_score
from score2lead.selection.hints import find_parts
from score2lead.selection.rests import top_line
from score2lead.symbols import parse_chord
from score2lead.training.datasets.edited import with_corrections
from score2lead.training.labels import with_chords, with_tune
from score2lead.training.piece import SPLITS, Piece, split_by_hash, unlabelled

_CHORDS = '[[0, "C"], [4, "G7/B"]]'
_KEYS = {
    "melody": PARTS,
    "chords": Allowed((list,), _CHORDS),
    "split": Allowed((str,), '"train"'),
    "kind": Allowed((str, int), '"hymn"'),
}
_ONE_LINE = 0.8  # the share of a lead sheet's notes that are on top


def load(path: Path, name: str) -> Piece:
    score = read_score(read_file(path))
    piece = Piece(name, "other", split_by_hash(name), score, unlabelled(score), bars_labelled=score.engraved)
    if score.chords:
        piece, tune = with_chords(piece, score.chords), top_line(score.notes, piece.roles < 0)
        if len(np.unique(score.notes["part"])) == 1 and tune.mean() > _ONE_LINE:
            piece = replace(with_tune(piece, tune), kind="sheet", keys_labelled=bool(score.keys))
    labels = path.with_suffix(".labels.toml")
    piece = _labelled(piece, Table.load(labels)) if labels.is_file() else piece
    return with_corrections(piece, path, edits) if (edits := Edits.beside(path)) else piece


def load_chorale(path: Path) -> Piece:
    piece = load(path, path.name)
    has_soprano = any(part.name == "Soprano" for part in piece.score.parts)
    return _labelled(piece, Table({"melody": "Soprano"}, path.name)) if has_soprano else piece


def _labelled(piece: Piece, table: Table) -> Piece:
    table.check(_KEYS)
    labels, notes = table.values, piece.score.notes
    piece = replace(piece, split=labels.get("split", piece.split), kind=str(labels.get("kind", piece.kind)))
    with table.reading("split"):
        if piece.split not in SPLITS:
            raise InputError(f"split must be one of {', '.join(SPLITS)}")
    with table.reading("melody"):
        if melody := labels.get("melody"):
            piece = with_tune(piece, top_line(notes, np.isin(notes["part"], find_parts(piece.score, listed(melody)))))
    with table.reading("chords"):
        try:
            chords = [(float(start), str(symbol)) for start, symbol in labels.get("chords", ())]
        except TypeError, ValueError:
            raise InputError(f"chords must be like {_CHORDS}") from None
        return with_chords(piece, [(start, parse_chord(symbol)) for start, symbol in chords]) if chords else piece
