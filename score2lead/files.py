"""Writes that either finish or leave nothing behind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from score2lead.errors import OutputError

SCORE_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".musicxml", ".xml", ".mxl"})


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".score2lead-{os.urandom(6).hex()}.partial")
    with writing_to(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def scores_under(folder: Path) -> list[Path]:
    """Every score file below a folder, in a fixed order, leaving out hidden files and folders."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in SCORE_SUFFIXES and not path.is_fifo())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise OutputError(f"{path} already exists; use --force to replace it")
