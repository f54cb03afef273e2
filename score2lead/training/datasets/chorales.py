"""The Bach chorales that come with music21, with their sopranos as the melody."""

from dataclasses import replace
from pathlib import Path

from score2lead.training.datasets import own
from score2lead.training.piece import Piece

# These settings stand, whole or in part, among the Open Hymnal's held-out hymns.
_HELD_OUT = {"bwv438": "test", "bwv244.10": "validation", "bwv44.7": "validation"}
_VOICES = 4


def paths() -> list[Path]:
    from music21 import corpus

    return sorted(path for path in map(Path, corpus.getComposer("bach")) if path.suffix == ".mxl")


def load(path: Path) -> Piece:
    piece = own.load_chorale(path)
    is_hymn = piece.melody_labelled and len(piece.score.parts) == _VOICES
    return replace(piece, kind="hymn" if is_hymn else piece.kind, split=_HELD_OUT.get(path.stem, piece.split))
