"""A LeadSheet to bytes, with one module for each format."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from score2lead.errors import OptionError

if TYPE_CHECKING:
    from score2lead.sheet import LeadSheet


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    module: str
    needs: tuple[str, ...] = ()  # packages of the `engrave` extra


FORMATS = {
    "musicxml": Format((".musicxml", ".xml"), "musicxml"),
    "mxl": Format((".mxl",), "mxl"),
    "midi": Format((".mid", ".midi"), "midi"),
    "pdf": Format((".pdf",), "pdf", ("verovio", "typst")),
    "svg": Format((".svg",), "svg", ("verovio",)),
    "chordpro": Format((".cho", ".chordpro", ".txt"), "chordpro"),
    "json": Format((".json",), "json"),
}
SIGNATURE = "score2lead lead sheet"  # stands in every MusicXML and MIDI file that is written


def format_named(name: str) -> str:
    word = name.lower().lstrip(".")
    found = next((key for key, each in FORMATS.items() if word == key or f".{word}" in each.suffixes), None)
    if found is None:
        raise OptionError(f"unknown output format {name!r}; the formats are {', '.join(FORMATS)}")
    if not all(map(find_spec, FORMATS[found].needs)):
        raise OptionError(f'{found} output needs the engrave extra: in the project\'s folder, pip install ".[engrave]"')
    return found


def format_of(path: Path) -> str:
    return format_named(path.suffix or path.name)


def writer(to: str) -> ModuleType:
    return import_module(f"{__name__}.{FORMATS[format_named(to)].module}")


def render(sheet: LeadSheet, to: str) -> bytes:
    return writer(to).render(sheet)
