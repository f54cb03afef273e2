"""From the inputs of a call to the scores that it means, each with its place in a mirrored tree."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from score2lead.batch.ledger import Ledger
from score2lead.files import scores_under
from score2lead.write import SIGNATURE

BESIDE = ".lead"  # before the suffix of a sheet that is written beside its input
_SIGNATURE_REACH = 400


class Sources(NamedTuple):
    places: dict[Path, Path]
    faults: dict[Path, str]  # folders that cannot be read, or that hold nothing to convert


def find_sources(inputs: Sequence[Path], listed: Sequence[Path], out: Path | None, suffix: str) -> Sources:
    """Sheets with this `suffix` go under `out`, or else beside their inputs."""
    given, faults = [*inputs, *listed], dict[Path, str]()
    searched = {
        path: _outside(out, path, scores_under(path, faults.__setitem__)) for path in given if os.path.isdir(path)
    }
    everything = {os.path.abspath(score) for path in given for score in searched.get(path, [path])}
    roots = [_absolute(path) if path in searched else _absolute(path).parent for path in inputs]
    common, here, ledger = shared_parts(roots), Path.cwd(), Ledger()
    found: dict[Path, tuple[Path, Path]] = {}
    for index, path in enumerate(given):
        scores = [path]
        if path in searched:
            ending = BESIDE + suffix if out is None else suffix if _absolute(out) == _absolute(path) else None
            scores = _without_outputs(searched[path], everything, ending, ledger)
        if not scores:
            faults.setdefault(
                path, "no scores in this folder" + ", apart from this call's sheets" * bool(searched[path])
            )
        for score in scores:
            whole = _absolute(score)
            # A listed path keeps all its folders, so that the parts of one long list never collide.
            skipped = common if index < len(inputs) else len(here.parts) * whole.is_relative_to(here)
            found.setdefault(whole, (score, mirrored(whole, skipped)))
    return Sources(dict(found.values()), faults)


def shared_parts(folders: Sequence[PurePath]) -> int:
    """How many parts all of these open with: none, if they are on several drives."""
    levels = list(zip(*([folder, *folder.parents][::-1] for folder in folders)))
    return sum(len(set(level)) == 1 for level in levels)


def mirrored(whole: PurePath, skipped: int) -> Path:
    """An absolute path without its first parts. Where it keeps them all, its drive becomes a folder."""
    drive = "" if skipped else "".join(filter(str.isalnum, whole.drive))
    return Path(drive, *whole.parts[max(skipped, 1) :])


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # not resolved, so that links keep the name that the user gave


def _outside(out: Path | None, folder: Path, scores: list[Path]) -> list[Path]:
    if out and _absolute(folder) in _absolute(out).parents:
        return [score for score in scores if not _absolute(score).is_relative_to(_absolute(out))]
    return scores


def _without_outputs(scores: list[Path], everything: set[str], ending: str | None, ledger: Ledger) -> list[Path]:
    """A sheet of ours is an input like any other, unless its own source is one too, or this call writes it.

    `ending` is that of the sheets which this call puts among these scores."""
    # A sheet that someone has edited and saved has lost its signature, but still has its name.
    sheet_names = {f"{name}{BESIDE}" for score in scores for name in (score, score.with_suffix(""))}
    return [
        score
        for score in scores
        if str(score.with_suffix("")) not in sheet_names
        and not ledger.sources_of(score) & everything
        and not (ending and score.name.endswith(ending) and _is_signed(score))
    ]


def _is_signed(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.read(_SIGNATURE_REACH)
    except OSError:
        return False  # reading it again will report why
