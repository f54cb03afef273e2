"""From the inputs of a call to one output path for each score."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from score2lead.batch.sources import BESIDE, find_sources
from score2lead.errors import OptionError, OutputError
from score2lead.files import edits_beside, identity, is_stream
from score2lead.write import FORMATS, format_named, format_of

STANDARD = Path("-")
_STANDARD_INPUT = Path("/dev/stdin")
_LINE_FORMATS = ("json", "chordpro")  # several of these can share one stream


class Job(NamedTuple):
    source: Path
    target: Path
    edits: Path | None = None
    fault: str = ""  # known before converting

    @property
    def is_piped(self) -> bool:
        """Whether the input can be read only once."""
        return self.source == STANDARD or is_stream(self.source)


class Plan(NamedTuple):
    jobs: list[Job]
    to: str
    is_batch: bool  # finished outputs are skipped, where a single conversion would refuse to replace one
    stream: Path | None  # standard output, a pipe or a device that takes every sheet
    read: set[object]  # the identities of the files that the call reads, which nothing may overwrite
    book: Path | None = None  # one PDF that takes every sheet


class Listing(NamedTuple):
    """What `--files-from` named, and the inputs in it."""

    path: Path
    inputs: Sequence[Path]


def make_plan(
    inputs: Sequence[Path], listing: Listing | None, output: str | None, to: str | None, edits: Path | None = None
) -> Plan:
    """`edits` takes the place of each song's own edits file."""
    is_batch = listing is not None or len(inputs) > 1 or any(map(os.path.isdir, inputs))
    if STANDARD in inputs and is_batch:
        raise OptionError("standard input (-) cannot be combined with other inputs")
    is_piped = not is_batch and any(path == STANDARD or is_stream(path) for path in inputs)
    target = Path(output) if output else STANDARD if is_piped else None
    stream = target if target and (target == STANDARD or is_stream(target)) else None
    is_pdf = bool(output and output.lower().endswith(".pdf")) and format_named(to or "pdf") == "pdf"
    book = target if is_batch and is_pdf and not stream and not os.path.isdir(output or "") else None
    folder = target if output and not stream and not book and _names_a_folder(output, is_batch) else None
    to = format_named(to) if to else format_of(target) if target and target.suffix and not folder else "musicxml"
    suffix = FORMATS[to][0]
    if stream and is_batch and to not in _LINE_FORMATS and stream != Path(os.devnull):
        raise OptionError(f"several sheets can go to one stream only --to {' or '.join(_LINE_FORMATS)}")
    if target and not stream:
        _require_writable(folder or target.parent)
    places, faults = find_sources(inputs, listing.inputs if listing else (), folder, suffix)
    if target is None:
        targets = _distinct(list(places), BESIDE + suffix)
    elif folder:
        targets = _distinct([folder / place for place in places.values()], suffix)
    else:
        targets = [target] * len(places)
    jobs = [
        Job(source, path, edits or (None if source == STANDARD else edits_beside(source)))
        for source, path in zip(places, targets)
    ]
    read = _identities([*places, *(job.edits for job in jobs), listing.path if listing else None])
    jobs = [
        job._replace(fault=f"its sheet would overwrite the input {job.target}")
        if job.target != STANDARD and identity(job.target) in read
        else job
        for job in jobs
    ]
    jobs += [Job(path, STANDARD, fault=fault) for path, fault in faults.items()]
    return Plan(jobs, to, is_batch, stream, read, book)


def _identities(paths: Iterable[Path | None]) -> set[object]:
    """Of regular files only: a terminal may well be both read and written."""
    named = (_STANDARD_INPUT if path == STANDARD else path for path in paths if path)
    return {identity(path) for path in named if os.path.isfile(path)}


def _names_a_folder(output: str, is_batch: bool) -> bool:
    if os.path.isdir(output) or output.endswith(("/", os.sep)):
        return True
    suffix = Path(output).suffix.lower()
    if is_batch and any(suffix in suffixes for suffixes in FORMATS.values()):
        raise OptionError(f"-o {output} names one file, but several inputs need a folder, or a .pdf for a book")
    return is_batch or not suffix


def _require_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise OutputError(f"cannot write in {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise OutputError(f"cannot write in {folder}: permission denied")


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
