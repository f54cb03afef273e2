"""A corrected song as labels. Whoever corrected its melody, or its chords, is taken to have checked all of them."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from score2lead.analysis import Analysis
from score2lead.chart import TICKS, Chart
from score2lead.edits.entries import Edits
from score2lead.pipeline import Converter
from score2lead.score import Array, Score
from score2lead.song import sheet_of
from score2lead.training.labels import with_chords, with_tune
from score2lead.training.piece import Piece, Role

_NEAR = 0.3  # quarter notes between a written note and the played one


@cache
def shared_converter(model: str | None = None) -> Converter:
    """One for all the pieces that a worker reads."""
    return Converter(model, device="cpu")


def with_corrections(piece: Piece, path: Path, edits: Edits) -> Piece:
    song = shared_converter().open(path, edits=edits)
    corrects_melody = bool(song.options.melody_part) or any(e.melody_part is not None or e.notes for e in song.edits)
    corrects_chords = any(edit.chords for edit in song.edits)
    if not (corrects_melody or corrects_chords):
        return piece
    chart = sheet_of(song, shared_converter().select([song])[0]).chart
    if isinstance(song.music, Analysis):
        piece = _on_the_grid_of(piece, song.music.score)
    if corrects_melody:
        piece = with_tune(piece, _rows_of_the_tune(piece.score, chart))
    times = _in_the_score(piece.score, chart.clock.to_seconds([at / TICKS for at, _ in chart.chords]))
    return with_chords(piece, zip(times.tolist(), (chord for _, chord in chart.chords))) if corrects_chords else piece


def _in_the_score(score: Score, seconds: Array) -> Array:
    return score.clock.to_quarters(seconds).round(4).clip(0)


def _on_the_grid_of(piece: Piece, score: Score) -> Piece:
    """Labels that the piece already has move with it."""
    chords, old = piece.chords.copy(), piece.score
    chords["start"] = _in_the_score(score, old.clock.to_seconds(chords["start"]))
    moved = replace(piece, score=score, chords=chords, roles=np.full(len(score.notes), Role.UNLABELLED, np.int8))
    tune = old.notes[piece.roles == Role.TUNE]
    rows = _rows_at(score, old.clock.to_seconds(tune["onset"]), tune["part"].tolist(), tune["pitch"].tolist())
    return with_tune(moved, rows) if rows.any() else moved


def _rows_of_the_tune(score: Score, chart: Chart) -> Array:
    sung = [note for note in chart.notes if note.sung]
    pitches = [note.source_pitch or note.pitches[0].midi for note in sung]
    return _rows_at(score, np.array([note.source_seconds for note in sung]), [n.source_part for n in sung], pitches)


def _rows_at(score: Score, seconds: Array, parts: list[int], pitches: list[int]) -> Array:
    """A note that was typed, whose part is -1, is the highest of its name that is played near its time."""
    notes, found = score.notes, np.zeros(len(score.notes), bool)
    for at, part, pitch in zip(score.clock.to_quarters(seconds).tolist(), parts, pitches):
        near = np.arange(*np.searchsorted(notes["onset"], [at - _NEAR, at + _NEAR]))
        if part < 0:
            near = near[notes["pitch"][near] % 12 == pitch % 12]
            found[near[np.argsort(notes["pitch"][near])[-1:]]] = True
        else:
            near = near[(notes["part"][near] == part) & (notes["pitch"][near] == pitch)]
            found[near[np.argsort(np.abs(notes["onset"][near] - at))[:1]]] = True
    return found
