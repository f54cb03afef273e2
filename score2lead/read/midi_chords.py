"""Chord names that a MIDI file carries for a display: as text, or as Yamaha's chord events."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from score2lead.pitches import from_letter
from score2lead.read.chord_names import names_among
from score2lead.read.midi_events import SYSEX, Track
from score2lead.read.midi_text import Kind, Text
from score2lead.symbols import Chord, parse_suffix

_SEQUENCER_SPECIFIC = 0x7F
_YAMAHA_HEADS = {_SEQUENCER_SPECIFIC: b"\x43\x7b\x01", SYSEX: b"\x43\x7e\x02"}  # then root, type, bass and its type
_YAMAHA_TYPES = (
    "", "6", "maj7", "maj7#11", "add9", "maj9", "69", "+", "m", "m6", "m7", "m7b5", "madd9", "m9", "m11", "mmaj7",
    "mmaj7add9", "dim", "dim7", "7", "7sus4", "7b5", "9", "7#11", "13", "7b9", "7b13", "7#9", "maj7#5", "7#5", "ped",
    "5", "sus4", "sus2",
)  # fmt: skip
_YAMAHA_CANCEL, _YAMAHA_NATURAL = 34, 3

type Named = list[tuple[int, Chord | None]]  # by tick


def read_chord_names(tracks: list[Track], texts: list[Text]) -> tuple[Named, list[Text]]:
    """The fullest list of chords in the file, and the texts that are no chord names."""
    streams = defaultdict(list)
    for index, each in enumerate(texts):
        if each.kind in (Kind.TEXT, Kind.LYRIC, Kind.MARKER):
            streams[each.track, each.kind].append(index)
    found = [
        {indices[place]: chord for place, chord in names_among([texts[index].text for index in indices]).items()}
        for indices in streams.values()
    ]
    lists = [[(texts[index].tick, chord) for index, chord in names.items()] for names in found]
    taken = {index for names in found for index in names}
    fullest = max([sorted(_yamaha_chords(tracks), key=lambda each: each[0]), *lists], key=len)
    return fullest, [each for index, each in enumerate(texts) if index not in taken]


def _yamaha_chords(tracks: list[Track]) -> Iterator[tuple[int, Chord | None]]:
    for tick, kind, data in (meta for track in tracks for meta in track.metas):
        if len(data) > 5 and data[:3] == _YAMAHA_HEADS.get(kind):
            root, number, bass = _yamaha_note(data[3]), data[4], _yamaha_note(data[5])
            if number == _YAMAHA_CANCEL:
                yield tick, None
            elif root is not None and number < _YAMAHA_CANCEL and (chord := parse_suffix(_YAMAHA_TYPES[number], root)):
                yield tick, replace(chord, bass=root if bass is None else bass)


def _yamaha_note(byte: int) -> int | None:
    accidental, letter = divmod(byte, 16)
    return from_letter("CDEFGAB"[letter - 1], accidental - _YAMAHA_NATURAL) if 1 <= letter <= 7 else None
