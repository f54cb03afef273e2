"""The song as it is played, stored once. Every output derives from a Chart. Times are in ticks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from score2lead.instruments import instrument_name
from score2lead.marks import SWING, SWING_16THS, Mark
from score2lead.pitches import Key, Pitch
from score2lead.score import Clock, Meter
from score2lead.symbols import Chord

TICKS = 10080  # in a quarter note; divisible by every tuplet that is written
SWUNG_PAIR = {SWING: TICKS, SWING_16THS: TICKS // 2}  # the length of a long and a short note, by feel
type Change = tuple[int, Chord | None]  # None is N.C.
_NO_INSTRUMENT = "track|channel|part|staff|untitled|bridge|intro|verse|chorus|melody|solo"  # how such part names start


def bar_ticks(meter: Meter) -> int:
    return TICKS * 4 * meter.beats // meter.unit


def beat_ticks(meter: Meter) -> int:
    return TICKS * 12 // meter.unit if meter.compound else min(TICKS * 4 // meter.unit, TICKS)


def between[Timed: tuple](items: Sequence[Timed], start: int, end: int) -> Sequence[Timed]:
    """Of items in the order of their first field, a time, those from `start` up to `end`."""
    first, last = (bisect_left(items, edge, key=lambda item: item[0]) for edge in (start, end))
    return items[first:last]


class Syllable(NamedTuple):
    text: str
    continues: bool  # the word goes on in the next syllable
    line: int = 0  # above 0 for verses that the playing never reaches
    opens: str = ""  # "line" or "verse", where the source starts one here
    delay: int = 0  # from the start of its note, for a syllable that falls on a tie
    row: int = 0  # the row that it is printed in, from 1; 0 until that is known
    extends: bool = False  # a line follows it under further notes

    @property
    def letters(self) -> str:
        """Without case or punctuation, for comparing verses."""
        return re.sub(r"\W", "", self.text.casefold())

    def with_own_hyphen(self) -> Syllable:
        """For a word that goes on in another voice. Engravers draw hyphens on to the next syllable of the same one."""
        return self._replace(text=self.text + "-" * self.continues, continues=False)


class Note(NamedTuple):
    start: int
    length: int
    pitches: tuple[Pitch, ...]  # the melody note, then any beneath it
    lyrics: tuple[Syllable, ...] = ()
    source_part: int = -1  # -1 for a note that an edit wrote
    source_pitch: int = 0
    source_seconds: float = 0.0
    sung: bool = True  # the main tune, and not an introduction, a fill or a solo

    @property
    def end(self) -> int:
        return self.start + self.length


class Tuplet(NamedTuple):
    actual: int
    normal: int
    opens: bool
    closes: bool


class Symbol(NamedTuple):
    """One printed note or rest."""

    offset: int  # from the start of its bar
    length: int
    pitches: tuple[Pitch, ...] = ()  # empty for a rest or a slash
    tied_from: bool = False
    tied_to: bool = False
    tuplet: Tuplet | None = None
    lyrics: tuple[Syllable, ...] = ()
    look: str = ""  # one of the four below, where it is no ordinary note or rest
    courtesy: bool = False  # its accidental is shown whether or not it is needed
    marks: tuple[Mark, ...] = ()

    @property
    def end(self) -> int:
        return self.offset + self.length

    @property
    def value(self) -> int:
        """The length that the symbol would have outside its tuplet."""
        return self.length * self.tuplet.actual // self.tuplet.normal if self.tuplet else self.length


CUE, HIDDEN, BEAT_SLASH, RHYTHM_SLASH = "cue", "hidden", "beat slash", "rhythm slash"
type Voice = tuple[Symbol, ...]


class Texture(NamedTuple):
    """What the whole band does in a bar."""

    parts: frozenset[int] = frozenset()
    notes: int = 0
    loudness: float = 0.0  # mean velocity
    lowest: int = 0
    crash: bool = False  # a cymbal on the first beat


class Bar(NamedTuple):
    start: int
    length: int  # differs from the meter's only in a pickup, or where a lead sheet has it so
    meter: Meter
    key: Key
    marker: str = ""  # the name of a section that starts here, from the source or an edit
    texture: Texture = Texture()
    in_named_section: bool = False  # an edit says which section it belongs to
    edits: tuple[str, ...] = ()  # what was corrected here; bars with other corrections never share a written bar
    # From a lead sheet: its values, rests and slashes with the melody's pitches left out, then any other voices.
    voices: tuple[Voice, ...] = ()
    time_symbol: str = ""  # "common" or "cut"
    confidence: float | None = None  # the estimated share of its tune that was heard right

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def is_short(self) -> bool:
        return self.length < bar_ticks(self.meter)


class PartShare(NamedTuple):
    name: str
    program: int
    notes: int
    lowest: int
    highest: int
    melody_share: float
    plays_in: str = ""  # ranges of bars

    @property
    def player(self) -> str:
        """Its name, where that looks like an instrument's, or else that of its General MIDI sound."""
        is_a_name = re.fullmatch(rf"(?!(?i:{_NO_INSTRUMENT}))[^\W\d_][\w .'-]{{2,19}}", self.name)
        return self.name if is_a_name else instrument_name(self.program)


class BarDoubt(NamedTuple):
    """Bars that are worth checking."""

    first: int
    last: int
    what: str  # as in Doubt, or meter
    risk: float  # the estimated chance that they are wrong
    runner_up: str  # in words
    edit: str  # the lines of an edits file that would take the runner-up

    @property
    def bars(self) -> str:
        return bar_range(self.first, self.last)


def bar_range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


@dataclass(frozen=True)
class Chart:
    title: str
    composer: str
    bpm: float  # quarter notes a minute
    notes: tuple[Note, ...]
    chords: tuple[Change, ...]
    bars: tuple[Bar, ...]
    clock: Clock  # from the chart's quarter notes to the source's seconds
    marks: tuple[tuple[int, Mark], ...] = ()
    loose_words: tuple[tuple[int, Syllable], ...] = ()  # sung where the melody has no note
    feel: str = ""  # a swing marking, or empty
    clef: str = "treble"  # the one that the tune's register suits
    credits: tuple[tuple[str, str], ...] = ()  # further texts of a lead sheet, each with its role
    notated: bool = False  # the notes come from notation, so no two passes that differ may share bars
    chords_notated: bool = False  # likewise the chords
    parts: tuple[PartShare, ...] = ()
    inferred: tuple[str, ...] = ()  # what the file did not say, or said wrongly
    confidence: float | None = None  # the estimated share of the tune that is right
    doubts: tuple[BarDoubt, ...] = ()

    @property
    def end(self) -> int:
        return self.bars[-1].end

    @property
    def first_number(self) -> int:
        """Bars are numbered as played, from 1, with a pickup as 0."""
        return int(len(self.bars) == 1 or not self.bars[0].is_short)

    @cached_property
    def notes_by_bar(self) -> list[Sequence[Note]]:
        """Each note under the bar in which it starts."""
        return [between(self.notes, bar.start, bar.end) for bar in self.bars]

    def bar_at(self, tick: float) -> int:
        return max(bisect_right(self.bars, tick, key=lambda bar: bar.start) - 1, 0)

    def note_at(self, tick: int) -> Note | None:
        index = bisect_right(self.notes, tick, key=lambda note: note.start) - 1
        return self.notes[index] if index >= 0 and self.notes[index].end > tick else None

    def chord_at(self, tick: int) -> Chord | None:
        index = bisect_right(self.chords, tick, key=lambda change: change[0]) - 1
        return self.chords[index][1] if index >= 0 else None

    def chords_in(self, bar: Bar) -> tuple[Change, ...]:
        """At offsets from the start of the bar, beginning with the chord that sounds there."""
        inside = between(self.chords, bar.start + 1, bar.end)
        return ((0, self.chord_at(bar.start)), *((at - bar.start, chord) for at, chord in inside))


def only_changes(chords: Sequence[Change]) -> tuple[Change, ...]:
    """Without symbols that repeat the one before. Of two at one time, the later counts."""
    changes: list[Change] = []
    for at, chord in sorted(dict(chords).items(), key=lambda change: change[0]):
        if chord != (changes[-1][1] if changes else None):
            changes.append((at, chord))
    return tuple(changes)
