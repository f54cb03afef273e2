"""Finding files, and writes that either finish or leave nothing behind."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from score2lead.errors import InputError, OutputError

SCORE_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".musicxml", ".xml", ".mxl"})
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which is written to and never replaced."""
    try:
        mode = path.stat().st_mode
    except OSError, ValueError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode) or os.path.abspath(path).startswith(_DESCRIPTORS)


@contextmanager
def appending_to(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that adds bytes at once. The file stays open, or the reader of a pipe would see its end."""

    def append(data: bytes) -> None:
        with writing_to(path):
            while data:
                data = data[file.write(data) :]

    with writing_to(path):
        file = path.open("ab", buffering=0)
    with file:
        yield append


def write_atomically(path: Path, data: bytes) -> None:
    """A link goes on pointing to its file, and a file that is replaced keeps its mode."""
    if is_stream(path):
        with appending_to(path) as append:
            return append(data)
    real = Path(os.path.realpath(path))
    partial = real.parent / f".score2lead-{os.urandom(6).hex()}.partial"
    if os.path.lexists(real) and not os.path.isfile(real):
        raise OutputError(f"cannot write {path}: it is not a regular file")
    with writing_to(path):
        try:
            real.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                with suppress(OSError):  # a new file, or a disk without modes
                    shutil.copymode(real, partial)
                file.write(data)
            partial.replace(real)
        finally:
            with suppress(OSError):
                partial.unlink()


def _refuse_folder(folder: Path, cause: str) -> None:
    raise InputError(f"{folder}: {cause}")


def scores_under(folder: Path, unreadable: Callable[[Path, str], None] = _refuse_folder) -> list[Path]:
    """Every score file below a folder, in a fixed order, leaving out hidden files and folders.

    `unreadable` is told each folder that cannot be listed, and why. By default that is an error."""

    def on_error(error: OSError) -> None:
        unreadable(Path(error.filename), f"this folder cannot be read: {error.strerror}")

    found = []
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in SCORE_SUFFIXES and not is_stream(path))


def identity(path: Path) -> tuple[int, int] | str:
    """Equal for all names of one file, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def edits_beside(score: Path) -> Path | None:
    edits = score.parent / f"{score.stem}.edits.toml"
    return edits if os.path.lexists(edits) else None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path) and not is_stream(path):
        raise OutputError(f"{path} already exists; use --force to replace it")
