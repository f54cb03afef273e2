"""MIDI or MusicXML bytes to a Score. The content decides the format, never the file's name."""

from __future__ import annotations

from pathlib import Path

from score2lead import limits
from score2lead.errors import InputError
from score2lead.read.midi import read_midi
from score2lead.score import Score

_WRAPPER_BYTES = 512  # room for a RIFF or MacBinary header before the MIDI one


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            limits.require(path.stat().st_size, limits.XML_BYTES, "bytes")
            return file.read(limits.XML_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


def read_score(data: bytes, encoding: str | None = None) -> Score:
    """`encoding` is that of a MIDI file's text, which is guessed otherwise. MusicXML declares its own."""
    if not data:
        raise InputError("the file is empty")
    limits.require(len(data), limits.XML_BYTES, "bytes")
    header = data.find(b"MThd\0\0", 0, _WRAPPER_BYTES)
    if header >= 0 and not data.startswith(b"PK"):
        score = read_midi(data[header:], encoding)
    else:
        from score2lead.read.musicxml import read_musicxml

        score = read_musicxml(data)
    limits.require(float(score.clock.to_seconds(score.end)), limits.SECONDS, "seconds of music")
    return score
