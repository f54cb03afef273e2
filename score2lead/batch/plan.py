"""From the inputs of a call to one output path for each score."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from score2lead.errors import OptionError, OutputError
from score2lead.files import scores_under
from score2lead.write import FORMATS, SIGNATURE, format_named, format_of

STANDARD = Path("-")
_LINE_FORMATS = ("json", "chordpro")  # several of these can share one stream
_SIGNATURE_REACH = 400


class Job(NamedTuple):
    source: Path
    target: Path
    fault: str = ""  # known before converting


class Plan(NamedTuple):
    jobs: list[Job]
    to: str
    is_batch: bool  # finished outputs are skipped, where a single conversion would refuse to replace one


def make_plan(inputs: Sequence[Path], listed: Sequence[Path] | None, output: str | None, to: str | None) -> Plan:
    is_batch = listed is not None or len(inputs) > 1 or any(map(os.path.isdir, inputs))
    target = Path(output) if output else STANDARD if STANDARD in inputs else None
    if STANDARD in inputs and is_batch:
        raise OptionError("standard input (-) cannot be combined with other inputs")
    is_folder = target not in (None, STANDARD) and _names_a_folder(output or "", is_batch)
    to = (
        format_named(to) if to else format_of(target) if target and target != STANDARD and not is_folder else "musicxml"
    )
    suffix = FORMATS[to].suffixes[0]
    if target == STANDARD and is_batch and to not in _LINE_FORMATS:
        raise OptionError(f"several sheets can go to standard output only --to {' or '.join(_LINE_FORMATS)}")
    if target not in (None, STANDARD):
        _require_writable(Path(output or "") if is_folder else Path(output or "").parent)
    sources, barren = _sources(inputs, listed or (), target if is_folder else None)
    if target is None:
        targets = _distinct(list(sources), f".lead{suffix}")
    elif is_folder:
        targets = _distinct([target / relative for relative in sources.values()], suffix)
    else:
        targets = [target] * len(sources)
    protected = {os.path.realpath(source) for source in sources if source != STANDARD}
    jobs = [
        Job(source, path, f"its sheet would overwrite the input {path}" * _is_among(path, source, protected))
        for source, path in zip(sources, targets)
    ]
    return Plan(
        jobs + [Job(folder, STANDARD, "no scores in this folder, apart from any sheets of ours") for folder in barren],
        to,
        is_batch,
    )


def _names_a_folder(output: str, is_batch: bool) -> bool:
    if os.path.isdir(output) or output.endswith(("/", os.sep)):
        return True
    suffix = Path(output).suffix.lower()
    if is_batch and any(suffix in each.suffixes for each in FORMATS.values()):
        raise OptionError(f"-o {output} names one file, but several inputs need a folder")
    return is_batch or not suffix


def _require_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise OutputError(f"cannot write in {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise OutputError(f"cannot write in {folder}: permission denied")


def _is_among(target: Path, source: Path, protected: set[str]) -> bool:
    if target == STANDARD or not os.path.lexists(target):
        return False
    return os.path.realpath(target) in protected or (source.exists() and target.exists() and target.samefile(source))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # not resolved, so that links keep the name that the user gave


def _sources(inputs: Sequence[Path], listed: Sequence[Path], out: Path | None) -> tuple[dict[Path, Path], list[Path]]:
    """Each score with its place in the mirrored tree, and the folders that hold none."""
    roots = [_absolute(path) if os.path.isdir(path) else _absolute(path).parent for path in inputs]
    common, here = Path(os.path.commonpath(roots or [Path()])), Path.cwd()
    found: dict[Path, tuple[Path, Path]] = {}
    barren = []
    for index, path in enumerate([*inputs, *listed]):
        scores = _scores_in(path, out) if os.path.isdir(path) else [path]
        barren += [] if scores else [path]
        for score in scores:
            whole = _absolute(score)
            # A listed path keeps all its folders, so that the parts of one long list never collide.
            base = common if index < len(inputs) else here if whole.is_relative_to(here) else Path(whole.anchor)
            found.setdefault(whole, (score, whole.relative_to(base)))
    return dict(found.values()), barren


def _scores_in(folder: Path, out: Path | None) -> list[Path]:
    scores = scores_under(folder)
    if out and _absolute(folder) in _absolute(out).parents:
        scores = [score for score in scores if not _absolute(score).is_relative_to(_absolute(out))]
    # A sheet that someone has edited and saved has lost its signature, but still has its name.
    sheet_names = {f"{name}.lead" for score in scores for name in (score, score.with_suffix(""))}
    return [score for score in scores if str(score.with_suffix("")) not in sheet_names and not _is_signed(score)]


def _is_signed(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.read(_SIGNATURE_REACH)
    except OSError:
        return False  # reading it again will report why


def _distinct(paths: Sequence[Path], suffix: str) -> list[Path]:
    """Names that differ only in their suffix keep it, and any that still clash, ignoring case, get a number."""
    clashes = Counter(str(path.parent / path.stem).casefold() for path in paths)
    taken: set[str] = set()
    targets = []
    for path in paths:
        stem = name = str(path if clashes[str(path.parent / path.stem).casefold()] > 1 else path.parent / path.stem)
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        targets.append(Path(name + suffix))
    return targets
