"""Finding what a source folder holds. Known data sets are recognised by their public layouts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from score2lead.errors import InputError
from score2lead.files import scores_under
from score2lead.training.datasets import hauptstimme, lieder, openhymnal, own, pop909, when_in_rome
from score2lead.training.datasets.splits import song_split, stem_split, work_split
from score2lead.training.piece import Piece

type Loader = Callable[[], Piece]


class Found(NamedTuple):
    path: Path
    data_set: str
    split: str | None  # None where only the loaded piece can tell
    load: Loader


def find_pieces(sources: Sequence[Path]) -> list[Found]:
    named: list[tuple[Path, str]] = []
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such file or folder")
        root = source.resolve()
        paths = [*scores_under(root), *_hymns_under(root)] if root.is_dir() else [root]
        named += [(path, path.relative_to(root if root.is_dir() else root.parent).as_posix()) for path in paths]
    corrected = {path.stem.strip(): path for path, _ in named if path.parent.name == "POP909_processed"}
    return [found for path, name in named if (found := _recognised(path, name, corrected))]


def _hymns_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.abc") if path.match(openhymnal.LAYOUT))


def _lead_sheet(path: Path, name: str) -> Piece:
    return replace(own.load(path, name), split=stem_split(path))


def _recognised(path: Path, name: str, corrected: dict[str, Path]) -> Found | None:
    folders = [parent.name for parent in path.parents]
    if folders[0].startswith("POP909_") or "POP909" in folders[1:3]:
        if folders[0] != path.stem or not path.stem.isdecimal():
            return None
        split = pop909.split_of(int(path.stem))
        return Found(path, "POP909", split, partial(pop909.load, path, corrected.get(path.stem)))
    if hauptstimme.annotations_of(path).is_file():
        return Found(path, "Hauptstimme", work_split(path), partial(hauptstimme.load, path))
    if any(path.parent.glob("*_annotations.csv")):
        return None  # a melody or an extract made from the score beside it
    if path.stem == "score" and path.with_name("analysis.txt").is_file():
        return Found(path, "When in Rome", when_in_rome.split_of(path), partial(when_in_rome.load, path))
    if re.fullmatch(r"lc\d+", path.stem) and len(folders) > 2:
        return Found(path, "Lieder", song_split(path), partial(lieder.load, path))
    if path.match(openhymnal.LAYOUT):
        return Found(path, "Open Hymnal", openhymnal.split_of(path), partial(openhymnal.load, path))
    if path.match("OpenEWLD*/dataset/*/*/*"):
        return Found(path, "OpenEWLD", stem_split(path), partial(_lead_sheet, path, name))
    return Found(path, "own files", None, partial(own.load, path, name))
