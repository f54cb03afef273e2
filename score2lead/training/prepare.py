"""Making corpora: from folders of scores, and by arranging labelled pieces for a band."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from score2lead.batch.workers import run_locally
from score2lead.chords.recognise import recognise_chords
from score2lead.meter import on_a_grid
from score2lead.model.find import DEFAULT
from score2lead.model.runtime import Model
from score2lead.training.band.arrange import arrangements
from score2lead.training.band.backing import styles
from score2lead.training.corpus import Entry, open_corpora
from score2lead.training.datasets import Loader, chorales, find_pieces, guessed
from score2lead.training.piece import Piece

type Task = tuple[str, Callable[[], list[Piece]]]  # a name to report, and the work
_TIMEOUT_SECONDS = 600


def reading_tasks(sources: Sequence[Path], model: str | None) -> list[Task]:
    """With a model, pieces that lack labels get its bars and chords, as they would when converted."""
    if model:
        _model(model)
    return [(str(found.path), partial(_read, found.load, model)) for found in find_pieces(sources)]


def guessing_tasks(sources: Sequence[Path], model: str) -> list[Task]:
    """Held-out pieces of the known data sets are left out."""
    _model(model)
    paths = [found.path for found in find_pieces(sources) if found.split in (None, "train")]
    return [(str(path), partial(_read, partial(guessed.load, path, model), None)) for path in paths]


def chorale_tasks(model: str | None = DEFAULT) -> list[Task]:
    return [(path.name, partial(_read, partial(chorales.load, path), model)) for path in chorales.paths()]


def arranging_tasks(corpora: Sequence[Path], copies: int, seed: int) -> list[Task]:
    styles()
    return [
        (entry.facts["name"], partial(_arrange, tuple(corpora), index, copies, seed))
        for index, entry in enumerate(_entries(tuple(corpora)))
        if entry.has("melody") and entry.has("chords") and entry.facts["split"] != "test"
    ]


def run_tasks(tasks: Sequence[Task], jobs: int, report: Callable[[str, str | None], None]) -> Iterator[Piece]:
    """Pieces in the order of their tasks. `report` gets each task's name, and its fault if it was skipped."""
    for (name, _), result in zip(tasks, run_locally((work for _, work in tasks), jobs, _TIMEOUT_SECONDS)):
        report(name, str(result) if isinstance(result, Exception) else None)
        if not isinstance(result, Exception):
            yield from result


@cache
def _model(name: str) -> Model:
    return Model(name, "cpu")


@cache
def _entries(corpora: tuple[Path, ...]) -> list[Entry]:
    return open_corpora(corpora)


def _arrange(corpora: tuple[Path, ...], index: int, copies: int, seed: int) -> list[Piece]:
    return arrangements(_entries(corpora)[index].load(), copies, seed)


def _read(loader: Loader, model: str | None) -> list[Piece]:
    piece = loader()
    if model is None or piece.chords_labelled:
        return [piece]
    if not piece.bars_labelled:
        score = on_a_grid(piece.score, _model(model))[0]
        piece = replace(piece, score=score).with_notes(score.notes, piece.roles)
    return [replace(piece, chords=recognise_chords(piece.score, _model(model).harmony(piece.score)))]
