"""Chord names that a MIDI file carries for a display: as text, or as Yamaha's chord events."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from score2lead.errors import OptionError
from score2lead.pitches import from_letter, pitch_class
from score2lead.read.midi_events import SYSEX, Track
from score2lead.read.midi_notes import TimeAxis
from score2lead.read.midi_text import Kind, Text
from score2lead.score import Array, index_at
from score2lead.symbols import Chord, parse_chord, parse_suffix

_FEWEST_NAMES, _FEWEST_CHORDS = 4, 3  # the second counts different ones, since "Do" and "Go" are also sung
_NAMED_SHARE = 0.75  # of a track's events of one kind; the others may name sections
_ALSO_NOTE_NAMES = ("maj", "5", "maj6")  # C, C5 and C6, as a beginner's file shows them under the tune
_LEAST_FIT = 0.6  # the share of the notes that lie in their chord; any triad of the key has 0.43
_EARLY = 0.15  # quarter notes by which a note may precede its chord
_NAME = re.compile(r"\s*(%?)\[?([A-GN][^\]\r\n]{0,23}?)\]?\s*")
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
    found = [_names_among(texts, indices) for indices in streams.values()]
    lists = [[(texts[index].tick, chord) for index, chord in names.items()] for names in found]
    taken = {index for names in found for index in names}
    fullest = max([sorted(_yamaha_chords(tracks), key=lambda each: each[0]), *lists], key=len)
    return fullest, [each for index, each in enumerate(texts) if index not in taken]


def fitting_chords(named: Named, notes: Array, quarters: TimeAxis) -> tuple[tuple[float, Chord | None], ...]:
    """No chords where the notes contradict them, as after a sequencer has transposed the file."""
    if len(named) < _FEWEST_NAMES:
        return ()
    starts, chords = quarters([tick for tick, _ in named]), [chord for _, chord in named]
    tones = np.zeros((len(chords), 12), bool)
    for row, chord in zip(tones, chords):
        row[[pitch_class(tone) for tone in (*chord.tones, chord.bass)] if chord else []] = True
    own = tones[index_at(starts, notes["onset"] + _EARLY)]
    under = own.any(1) & (notes["onset"] + _EARLY >= starts[0])
    fits = np.take_along_axis(own[under], (notes["pitch"][under, None] + np.arange(12)) % 12, 1).sum(0)
    return tuple(zip(starts.tolist(), chords)) if fits[0] == fits.max() > _LEAST_FIT * under.sum() else ()


def _names_among(texts: list[Text], indices: list[int]) -> dict[int, Chord | None]:
    """Those that a % marks, or all of them in a stream that holds little else."""
    parsed = {index: each for index in indices if (each := _parsed(texts[index].text))}
    chords = {chord for _, chord in parsed.values() if chord}
    is_a_list = len(parsed) >= max(_NAMED_SHARE * len(indices), _FEWEST_NAMES) and len(chords) >= _FEWEST_CHORDS
    is_a_list &= any(chord.quality not in _ALSO_NOTE_NAMES for chord in chords)
    return {index: chord for index, (is_marked, chord) in parsed.items() if is_marked or is_a_list}


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[bool, Chord | None] | None:
    try:
        return (bool(found[1]), parse_chord(found[2].replace(" ", ""))) if (found := _NAME.fullmatch(text)) else None
    except OptionError:
        return None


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
