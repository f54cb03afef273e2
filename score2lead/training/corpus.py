"""A prepared corpus: a folder with an index and one memory-mapped file for each column."""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from score2lead.errors import InputError, OutputError
from score2lead.files import writing_to
from score2lead.model.folder import digest
from score2lead.pitches import Key
from score2lead.score import BAR, CHORD, NOTE, Array, Clock, Part, Score
from score2lead.training.piece import Piece

FORMAT = 1
_INDEX = "corpus.json"
_COLUMNS: dict[str, Any] = {
    "notes": NOTE, "drums": NOTE, "bars": BAR, "roles": "i1", "chords": CHORD, "quarters": "f8", "seconds": "f8",
}  # fmt: skip
_FLAGS = ("chords_labelled", "bars_labelled", "keys_labelled")


@dataclass(frozen=True)
class Entry:
    """One piece of a corpus, not yet loaded."""

    facts: dict[str, Any]
    columns: dict[str, Array]
    folder: Path

    @property
    def kind(self) -> str:
        return self.facts["kind"]

    def has(self, label: str) -> bool:
        return self.facts[f"{label}_labelled"]

    def load(self) -> Piece:
        facts = self.facts
        rows = {name: np.array(self.columns[name][start:stop]) for name, (start, stop) in facts["rows"].items()}
        if not self._is_intact(rows):
            raise InputError(f"the corpus {self.folder} is damaged at {facts['name']}; prepare it again")
        score = Score(
            notes=rows["notes"],
            parts=tuple(Part("", program, volume) for program, volume in facts["parts"]),
            bars=rows["bars"],
            clock=Clock(rows["quarters"], rows["seconds"]),
            drums=rows["drums"],
            keys=tuple((at, Key(fifths, minor)) for at, fifths, minor in facts["keys"]),
            engraved=facts["engraved"],
        )
        flags = [facts[flag] for flag in _FLAGS]
        return Piece(facts["name"], facts["kind"], facts["split"], score, rows["roles"], rows["chords"], *flags)

    def _is_intact(self, rows: dict[str, Array]) -> bool:
        if "crc32" in self.facts:
            return self.facts["crc32"] == _checksum(rows[name] for name in _COLUMNS)
        # Version 0.1.0 kept no checksum, but blanked rows have no length, no time and no tune.
        spans = [rows["notes"]["duration"], rows["drums"]["pitch"], rows["bars"]["length"], rows["roles"]]
        spans += [np.diff(times) for times in (rows["quarters"], rows["seconds"], rows["chords"]["start"])]
        return all(each.any() for each in spans if len(each))


def _checksum(columns: Iterable[Array]) -> int:
    return zlib.crc32(b"".join(column.tobytes() for column in columns))


def fingerprint(folder: Path) -> str:
    """Differs between any two corpora, since the index holds each piece's checksum."""
    return digest((folder / _INDEX).read_bytes())


def open_corpora(folders: Sequence[Path], split: str | None = None) -> list[Entry]:
    return [entry for folder in folders for entry in _open(folder) if split in (None, entry.facts["split"])]


def _open(folder: Path) -> list[Entry]:
    if not (folder / _INDEX).is_file():
        raise InputError(f"{folder} is not a prepared corpus; make one with `score2lead prepare`")
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(f"{folder} has corpus format {index['format']}, which needs a newer score2lead")
        columns: dict[str, Array] = {}
        for name, dtype in _COLUMNS.items():
            rows = index["pieces"][-1]["rows"][name][1]
            columns[name] = np.memmap(folder / f"{name}.bin", dtype, "r", shape=rows) if rows else np.zeros(0, dtype)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"the corpus {folder} is damaged: {error}") from error
    return [Entry(facts, columns, folder) for facts in index["pieces"]]


def write_corpus(folder: Path, pieces: Iterable[Piece], force: bool = False) -> int:
    """Streams pieces to a new folder, which appears only when it is complete. Returns their number."""
    is_corpus = (folder / _INDEX).is_file()
    if is_corpus and not force:
        raise OutputError(f"{folder} already exists; use --force to replace it")
    if not is_corpus and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise OutputError(f"{folder} already exists and is not a corpus")
    with writing_to(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".score2lead-") as scratch:
            staged = Path(scratch, "corpus")
            staged.mkdir()
            index = _write_columns(staged, pieces)
            if not index:
                raise InputError("no usable scores were found")
            (staged / _INDEX).write_text(json.dumps({"format": FORMAT, "pieces": index}))
            folder.mkdir(exist_ok=True)
            for path in sorted(staged.iterdir(), key=lambda path: path.name == _INDEX):
                shutil.move(path, folder / path.name)
    return len(index)


def _write_columns(folder: Path, pieces: Iterable[Piece]) -> list[dict[str, Any]]:
    index, used = [], dict.fromkeys(_COLUMNS, 0)
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.bin").open("wb")) for name in _COLUMNS}
        for piece in pieces:
            score, rows = piece.score, {}
            clock = score.clock
            arrays = (score.notes, score.drums, score.bars, piece.roles, piece.chords, clock.quarters, clock.seconds)
            columns = [array.astype(dtype) for array, dtype in zip(arrays, _COLUMNS.values())]
            for name, array in zip(_COLUMNS, columns):
                files[name].write(array.tobytes())
                rows[name] = used[name], used[name] + len(array)
                used[name] += len(array)
            facts = {name: getattr(piece, name) for name in ("name", "kind", "split", "melody_labelled", *_FLAGS)}
            parts = [(int(part.program), int(part.volume)) for part in score.parts]
            keys = [(at, key.fifths, key.minor) for at, key in score.keys]
            facts["crc32"] = _checksum(columns)
            index.append(facts | {"rows": rows, "parts": parts, "keys": keys, "engraved": score.engraved})
    return index
