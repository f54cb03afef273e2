"""Titles, track names, markers and lyrics in MIDI files."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import chardet

from score2lead.read.midi_events import Track
from score2lead.read.text import clean

_TEXT, _NAME, _INSTRUMENT, _LYRIC, _MARKER = 1, 3, 4, 5, 6
_ENCODINGS = ["utf-8", "cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5hkscs"]
_FEWEST_SYLLABLES = 4
_BREAKS = " \r\n/\\"
_UNSPACED_SCRIPT = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_PLACEHOLDER = re.compile(r"(untitled|unnamed|(conductor|tempo|control|master|track|seq\w*|midi)\W*(track)?\W*\d*)?")


@dataclass
class Texts:
    title: str = ""
    names: dict[int, str] = field(default_factory=dict)
    markers: list[tuple[int, str]] = field(default_factory=list)
    syllables: list[tuple[int, str, bool]] = field(default_factory=list)  # tick, text, whether the word continues
    lyric_track: int = -1


def read_texts(tracks: list[Track]) -> Texts:
    raw = [
        (index, tick, kind, data.replace(b"\0", b""))
        for index, track in enumerate(tracks)
        for tick, kind, data in track.metas
        if kind in (_TEXT, _NAME, _INSTRUMENT, _LYRIC, _MARKER)
    ]
    everything = b" ".join(data for *_, data in raw)
    encoding = chardet.detect(everything, include_encodings=_ENCODINGS, empty_input_encoding="utf-8")["encoding"]
    texts, streams = Texts(), {}  # type: Texts, dict[tuple[int, int], list[tuple[int, str]]]
    tags = []
    for index, tick, kind, data in raw:
        text = data.decode(encoding or "utf-8", "replace")
        if kind in (_NAME, _INSTRUMENT):
            texts.names[index] = texts.names.get(index) or clean(text)
        elif kind == _MARKER and clean(text):
            texts.markers.append((tick, clean(text)))
        elif text.startswith("@"):
            tags.append(text)
        elif not text.startswith(("%", "{")):
            streams.setdefault((index, kind), []).append((tick, text))
    # Plain text events are lyrics only in a karaoke file; elsewhere they are credits and comments.
    sung = {key: events for key, events in streams.items() if key[1] == _LYRIC or (key[1] == _TEXT and tags)}
    if sung:
        (texts.lyric_track, _), events = max(sung.items(), key=lambda item: len({tick for tick, _ in item[1]}))
        texts.syllables = _syllables(events) if len(events) >= _FEWEST_SYLLABLES else []
    is_conductor = bool(tracks) and (not tracks[0].keys or len({key[1] for key in tracks[0].keys}) > 1)
    sequence_name = texts.names.pop(0, "") if is_conductor else ""
    title = next((clean(tag[2:]) for tag in tags if tag.startswith("@T")), sequence_name)
    texts.title = "" if _PLACEHOLDER.fullmatch(title.lower()) else title
    return texts


def _syllables(events: list[tuple[int, str]]) -> list[tuple[int, str, bool]]:
    """Files mark words either with spaces around them, or with hyphens inside them."""
    marks_words = sum(text != text.strip(" ") for _, text in events) > len(events) / 8
    syllables = []
    for (tick, text), (_, following) in zip(events, [*events[1:], (0, " ")]):
        word = clean(text.strip(_BREAKS))
        joined = marks_words and text[-1:] not in _BREAKS and following[:1] not in _BREAKS
        if word.strip("-_"):
            continues = word.endswith("-") or (joined and not _UNSPACED_SCRIPT.search(word))
            syllables.append((tick, word.strip("-"), continues))
    return syllables
