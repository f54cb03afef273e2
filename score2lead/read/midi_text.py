"""The text events of a MIDI file, decoded, and the names that they give to parts."""

import re
from enum import IntEnum
from typing import NamedTuple

import chardet

from score2lead.read.midi_events import Track
from score2lead.read.text import checked_encoding, clean

_ENCODINGS = ["ascii", "utf-8", "cp932", "gb18030", "cp949", "big5hkscs", "cp874", "koi8-r"]
_ENCODINGS += [f"cp{page}" for page in range(1250, 1258)]
_CHANNEL_PREFIX = 0x20
# Neither a title nor sung.
NOTICE = re.compile(
    r"©|\(c\) ?\w|copyright|rights reserved|https?:|www\.|\w@\w|\.(com|net|org)\b"
    r"|\b(seq\.?|sequenced?|arr\.?|arranged|generated|transcribed|karaoke) by\b",
    re.IGNORECASE,
)


class Kind(IntEnum):
    TEXT = 1
    NAME = 3
    INSTRUMENT = 4
    LYRIC = 5
    MARKER = 6


_KINDS = frozenset(Kind)


class Text(NamedTuple):
    track: int
    tick: int
    kind: int
    text: str
    channel: int | None  # where a channel prefix picks one of the several channels that its track plays


type Names = dict[tuple[int, int | None], str]  # by track and channel; None stands for the whole track


def read_texts(tracks: list[Track], encoding: str | None) -> list[Text]:
    found = []
    for index, track in enumerate(tracks):
        prefixed: dict[int, int] = {}  # by tick, since a prefix lapses when the music goes on
        for tick, kind, data in track.metas:
            if kind == _CHANNEL_PREFIX and data and len(track.channels) > 1:
                prefixed[tick] = data[0]
            elif kind in _KINDS:
                channel = prefixed.get(tick)
                found.append((index, tick, kind, data, channel if channel in track.channels else None))
    # Syllables are joined into their words again, which is what tells one code page from another.
    everything = b"".join(data + b" " * (kind != Kind.LYRIC) for _, _, kind, data, _ in found).replace(b"\0", b"")
    codec = checked_encoding(
        encoding or chardet.detect(everything, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    )
    return [
        Text(index, tick, kind, data.decode(codec, "replace").replace("\0", ""), channel)
        for index, tick, kind, data, channel in found
    ]


def names_in(texts: list[Text]) -> Names:
    """The first track name of each, or else its first instrument name."""
    names: Names = {}
    for each in sorted((each for each in texts if each.kind in (Kind.NAME, Kind.INSTRUMENT)), key=lambda t: t.kind):
        if name := clean(each.text):
            names.setdefault((each.track, each.channel), name)
    return names
