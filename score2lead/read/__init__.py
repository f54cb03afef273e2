"""MIDI or MusicXML bytes to a Score. The content decides the format, never the file's name."""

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
    if (midi := midi_in(data)) is not None:
        return within_limits(read_midi(midi, encoding))
    from score2lead.read.musicxml import read_musicxml

    return within_limits(read_musicxml(data))


def midi_in(data: bytes) -> bytes | None:
    """The MIDI file without any wrapper; None where the data may be MusicXML."""
    if not data:
        raise InputError("the file is empty")
    limits.require(len(data), limits.XML_BYTES, "bytes")
    header = data.find(b"MThd\0\0", 0, _WRAPPER_BYTES)
    return data[header:] if header >= 0 and not data.startswith(b"PK") else None


def within_limits(score: Score) -> Score:
    limits.require(float(score.clock.to_seconds(score.end)), limits.SECONDS, "seconds of music")
    return score
