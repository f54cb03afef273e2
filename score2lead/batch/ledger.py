"""What each sheet was made from, kept in one hidden file for each folder of sheets.

A record names its sheet by the digest of its bytes, and is added before that sheet is written. So wherever a run
stops, the sheet on disk has a record, and the sheets themselves carry nothing but music."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from score2lead.files import appending_to, writing_to

LEDGER = ".score2lead.jsonl"


class Recipe(NamedTuple):
    """Everything that decides a sheet. The first three are digests."""

    input: str
    edits: str
    model: str
    options: dict[str, Any]  # only those that differ from their defaults, so a new option makes nothing stale


class Record(NamedTuple):
    name: str
    sheet: str  # its digest
    source: str  # relative to the sheet's folder
    recipe: Recipe
    figures: dict[str, Any]


class Ledger:
    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Record]]] = {}

    def records_of(self, sheet: Path) -> list[Record]:
        """Oldest first."""
        if sheet.parent not in self._folders:
            self._folders[sheet.parent] = _read(sheet.parent / LEDGER)
        return self._folders[sheet.parent].get(sheet.name, [])

    def sources_of(self, sheet: Path) -> set[str]:
        return {os.path.abspath(sheet.parent / record.source) for record in self.records_of(sheet)}

    def add(self, sheet: Path, digest: str, source: Path, recipe: Recipe, figures: dict[str, Any]) -> None:
        record = Record(sheet.name, digest, _seen_from(sheet.parent, source), recipe, figures)
        if record in self.records_of(sheet):
            return
        with writing_to(sheet):
            sheet.parent.mkdir(parents=True, exist_ok=True)
        with appending_to(sheet.parent / LEDGER) as append:
            # One write, so that runs which share a folder do not mix; the newline ends a line that was cut short.
            append(b"\n" + json.dumps(record._asdict() | {"recipe": recipe._asdict()}).encode())


def _read(path: Path) -> dict[str, list[Record]]:
    """A record that cannot be read is no record, which never loses a sheet."""
    records = defaultdict(list)
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, LookupError, TypeError):
                stored = json.loads(line)
                made = stored["recipe"]
                recipe = Recipe(made["input"], made["edits"], made["model"], dict(made["options"]))
                record = Record(stored["name"], stored["sheet"], str(stored["source"]), recipe, dict(stored["figures"]))
                records[record.name].append(record)
    return records


def _seen_from(folder: Path, source: Path) -> str:
    try:
        return Path(os.path.relpath(source, folder)).as_posix()
    except ValueError:  # on another drive
        return os.path.abspath(source)
