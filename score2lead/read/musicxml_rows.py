"""What a MusicXML bar holds, as plain rows timed in quarter notes from its start."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lxml.etree import _Element as Element

from score2lead.marks import Mark
from score2lead.pitches import Key, Pitch
from score2lead.route import Navigation
from score2lead.score import EPSILON, Meter
from score2lead.symbols import Chord


class WrittenNote(NamedTuple):
    offset: float
    duration: float
    pitch: int
    velocity: int
    spelling: int
    tie_start: bool
    tie_stop: bool


class WrittenSyllable(NamedTuple):
    offset: float
    text: str
    continues: bool
    extends: bool
    passes: tuple[int, ...]  # the only passes that sing it, where the file says


class Printed(NamedTuple):
    """One <note> of a file that may be a lead sheet, kept whole."""

    offset: float
    duration: float
    element: Element
    pitch: Pitch | None
    is_slash: bool
    lyrics: dict[int, WrittenSyllable]
    mark: Mark | None


@dataclass
class VoiceExtent:
    end: float = 0.0
    sounding_end: float = 0.0
    rests: float = 0.0


@dataclass
class SourceBar:
    """Everything that all parts hold in one written bar."""

    number: int = -1
    length: float = 0.0
    meter: Meter | None = None
    time_symbol: str = ""
    navigation: Navigation = field(default_factory=Navigation)
    notes: dict[int, list[WrittenNote]] = field(default_factory=dict)
    drums: list[tuple[float, float]] = field(default_factory=list)
    lyrics: dict[int, dict[int, list[WrittenSyllable]]] = field(default_factory=dict)  # by part, then verse
    keys: dict[int, Key] = field(default_factory=dict)  # by part, in force in this bar
    chords: dict[float, Chord | None] = field(default_factory=dict)
    tempos: dict[float, float] = field(default_factory=dict)
    marks: list[tuple[float, int, Mark]] = field(default_factory=list)  # offset, part and mark
    marker: str = ""
    feel: str = ""
    takes_repeats: bool = False  # it says so in words, apart from those of its jump
    starts_line: bool = False
    voices: list[VoiceExtent] = field(default_factory=list)
    printed: list[Printed] = field(default_factory=list)


def settled_length(bar: SourceBar) -> float:
    """The longest voice's, unless that is only too long by rests, as scanners leave them."""
    nominal, longest = bar.meter.quarters if bar.meter else 4.0, max(voice.end for voice in bar.voices)
    rounding = 0.05  # what tuplets lose to coarse divisions
    if longest < EPSILON or abs(longest - nominal) < rounding:
        return nominal
    only_by_rests = all(voice.end - voice.rests < nominal + rounding for voice in bar.voices)
    is_silent_after = all(voice.sounding_end < nominal + rounding for voice in bar.voices)
    another_fits = any(voice.sounding_end and abs(voice.end - nominal) < rounding for voice in bar.voices)
    is_surplus = bar.meter and longest > nominal and only_by_rests and (is_silent_after or another_fits)
    return nominal if is_surplus else round(longest, 6)
