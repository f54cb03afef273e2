"""A written Page to bytes, with one module for each format."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from score2lead.errors import OptionError

FORMATS = {
    "musicxml": (".musicxml", ".xml"),
    "mxl": (".mxl",),
    "midi": (".mid", ".midi"),
    "pdf": (".pdf",),
    "svg": (".svg",),
    "chordpro": (".cho", ".chordpro", ".txt"),
    "json": (".json",),
}
SIGNATURE = "score2lead lead sheet"  # stands in every MusicXML and MIDI file that is written


def format_named(name: str) -> str:
    word = name.lower().lstrip(".")
    found = next((key for key, suffixes in FORMATS.items() if word == key or f".{word}" in suffixes), None)
    if found is None:
        raise OptionError(f"unknown output format {name!r}; the formats are {', '.join(FORMATS)}")
    return found


def format_of(path: Path) -> str:
    return format_named(path.suffix or path.name)


def writer(to: str) -> ModuleType:
    return import_module(f"{__name__}.{format_named(to)}")
