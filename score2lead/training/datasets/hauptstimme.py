"""Hauptstimme: orchestral movements, with labels of which part leads from where."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from score2lead.errors import InputError
from score2lead.read import read_file, read_score
from score2lead.score import Array, Score, index_at
from score2lead.selection.rests import top_line
from score2lead.training.datasets.splits import catalogue_name, work_split
from score2lead.training.piece import Piece, Role

_DOUBLING_SHARE = 0.7


def annotations_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}_annotations.csv")


def load(path: Path) -> Piece:
    score = read_score(read_file(path))
    starts, leaders = _leaders(score, annotations_of(path))
    notes = score.notes
    passage = index_at(starts, notes["onset"] + 0.01)
    tune = top_line(notes, (notes["part"] == leaders[passage]) & (notes["onset"] > starts[0] - 0.01))
    roles = np.where(tune | _doublings(notes, tune), Role.TUNE, Role.ACCOMPANIMENT).astype(np.int8)
    return Piece(catalogue_name(path), "orchestra", work_split(path), score, roles, bars_labelled=True)


def _leaders(score: Score, annotations: Path) -> tuple[Array, Array]:
    """Labels are placed by bar number, so they follow this project's own unfolding of repeats."""
    in_bar: dict[int, dict[float, int]] = defaultdict(dict)
    try:
        for row in csv.DictReader(annotations.read_text("utf-8-sig").splitlines()):
            in_bar[int(row["measure"])][float(row["measure_fraction"])] = int(row["part_num"])
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{annotations.name} is not a Hauptstimme table: {error}") from error
    bars = score.bars[["start", "length", "number"]].tolist()
    changes = sorted((at + share * length, part) for at, length, bar in bars for share, part in in_bar[bar].items())
    if not changes:
        raise InputError(f"{annotations.name} labels no bar of the score")
    return np.array([at for at, _ in changes]), np.array([part for _, part in changes])


def _doublings(notes: Array, tune: Array) -> Array:
    """Notes of other parts that play the tune too, in any octave, through most of four quarters."""
    cells = np.round(notes["onset"] * 24).astype(np.int64) * 12 + notes["pitch"] % 12
    matches = np.isin(cells, cells[tune])
    block = (notes["onset"] // 4).astype(np.int64)
    stretch = np.unique(block * 1024 + notes["part"], return_inverse=True)[1]
    wanted = np.bincount(block, tune)[block]
    return matches & (np.bincount(stretch, matches)[stretch] >= _DOUBLING_SHARE * wanted)
