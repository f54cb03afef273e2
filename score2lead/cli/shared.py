"""Options and file handling that several commands share."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from score2lead import limits
from score2lead.errors import OutputError
from score2lead.files import identity, refuse_existing, write_atomically

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME|FOLDER|OWNER/REPO[@REV]",
        help="default, unsupervised, skyline, a model folder, or a Hub repository. Also set by SCORE2LEAD_MODEL.",
    ),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda|mps", help="Where the networks run.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. Default: every usable core.")]
Force = Annotated[bool, Option("--force", help="Replace existing output.")]
Seed = Annotated[int, Option(min=0, help="Seed of every random choice.")]


def music_option(name: str, metavar: str, text: str, panel: str) -> Any:
    return Option(name, metavar=metavar, help=text, rich_help_panel=panel)


K = Annotated[
    float, music_option("--k", "K", "Notes kept at an onset: a count, or a share such as 0.1.", "Melody and chords")
]
MelodyParts = Annotated[
    list[str] | None,
    music_option(
        "--melody-part",
        "PART",
        "Take the melody from this part, by name or number. May be repeated.",
        "Melody and chords",
    ),
]
IgnoredParts = Annotated[
    list[str] | None,
    music_option("--ignore-part", "PART", "Leave this part out. May be repeated.", "Melody and chords"),
]
TimeSignature = Annotated[str | None, music_option("--time-signature", "N/D", "Such as 3/4 or 6/8.", "Overrides")]
Tempo = Annotated[float | None, music_option("--tempo", "BPM", "Quarter notes a minute.", "Overrides")]
Pickup = Annotated[
    float | None, music_option("--pickup", "QUARTERS", "From the first note to the first bar line.", "Overrides")
]
KeyName = Annotated[
    str | None, music_option("--key", "KEY", "The key that the source is in, such as Bb or F#m.", "Overrides")
]
Encoding = Annotated[
    str | None, music_option("--encoding", "NAME", "Of a MIDI file's text, such as cp1250.", "Overrides")
]
EditsFile = Annotated[
    Path | None, music_option("--edits", "FILE", "Corrections. Default: SONG.edits.toml beside the song.", "Overrides")
]
Transposition = Annotated[str, music_option("--transpose", "N|KEY", "By semitones, or to a key.", "Player")]
Octave = Annotated[int, music_option("--octave", "N", "Write the melody so many octaves higher.", "Player")]


def music_options(context: Context) -> dict[str, Any]:
    """The command's parameters that are fields of `Options`, by name. Those left at None keep its defaults."""
    from score2lead.options import Options

    given = {field.name: context.params.get(field.name) for field in fields(Options)}
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in given.items() if value is not None
    }


def source_of(path: Path) -> Path | bytes:
    return sys.stdin.buffer.read(limits.XML_BYTES + 1) if str(path) == "-" else path


def write_beside(source: Path, target: Path, data: bytes, force: bool) -> None:
    """Writes a file made from `source`, and never over it."""
    if source.is_file() and identity(target) == identity(source):
        raise OutputError(f"{target} is the input, which is never overwritten")
    if not force:
        refuse_existing(target)
    write_atomically(target, data)
