"""The lead sheet, both as it is played and as it is written. Times are in ticks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from score2lead.pitches import Key
from score2lead.score import Clock, Meter
from score2lead.symbols import Chord

TICKS = 10080  # in a quarter note; divisible by every tuplet that is written


class Pitch(NamedTuple):
    midi: int
    fifths: int  # its spelling, as in symbols.py


class Syllable(NamedTuple):
    text: str
    continues: bool  # the word goes on in the next syllable
    line: int = 0


class Note(NamedTuple):
    start: int
    length: int
    pitches: tuple[Pitch, ...]  # the melody note, then any that `k` adds beneath it
    lyrics: tuple[Syllable, ...]
    source_part: int
    source_pitch: int
    source_seconds: float


class Bar(NamedTuple):
    start: int
    length: int  # short of the meter only in a pickup
    meter: Meter
    key: Key
    marker: str = ""


class Tuplet(NamedTuple):
    actual: int
    normal: int
    opens: bool
    closes: bool


class Symbol(NamedTuple):
    """One printed note or rest."""

    offset: int  # from the start of its bar
    length: int
    pitches: tuple[Pitch, ...]  # empty for a rest
    tied_from: bool = False
    tied_to: bool = False
    tuplet: Tuplet | None = None
    lyrics: tuple[Syllable, ...] = ()

    @property
    def value(self) -> int:
        """The length that the symbol would have outside its tuplet."""
        return self.length * self.tuplet.actual // self.tuplet.normal if self.tuplet else self.length


@dataclass(frozen=True)
class WrittenBar:
    bar: Bar
    symbols: tuple[Symbol, ...]
    chords: tuple[tuple[int, Chord | None], ...]  # at offsets from the start of the bar; None is N.C.
    label: str = ""
    opens_repeat: bool = False
    plays: int = 0  # of the passage that ends here; 0 without a repeat sign
    ending: int = 0


class PartShare(NamedTuple):
    name: str
    program: int
    notes: int
    lowest: int
    highest: int
    melody_share: float


@dataclass(frozen=True)
class LeadSheet:
    title: str
    composer: str
    bpm: float  # quarter notes a minute
    feel: str  # a swing marking, or empty
    clef: str
    instrument: str  # the transposing instruments that it is written for, or empty
    written_above: int  # semitones from sounding up to written pitch
    notes: tuple[Note, ...]
    chords: tuple[tuple[int, Chord | None], ...]
    bars: tuple[Bar, ...]
    written: tuple[WrittenBar, ...]  # with repeats folded
    clock: Clock  # from the sheet's quarter notes to the source's seconds
    parts: tuple[PartShare, ...] = ()
    inferred: tuple[str, ...] = ()  # what the file did not say, or said wrongly
    confidence: float | None = None  # the model's mean probability for the melody's notes

    @property
    def end(self) -> int:
        return self.bars[-1].start + self.bars[-1].length

    def render(self, to: str = "musicxml") -> bytes:
        from score2lead.write import render

        return render(self, to)

    def write(self, path: str | os.PathLike[str], to: str | None = None, *, force: bool = False) -> Path:
        """Writes in the format that the suffix names. An existing file is replaced only with `force`."""
        from score2lead.files import refuse_existing, write_atomically
        from score2lead.write import format_of

        target = Path(path)
        if not force:
            refuse_existing(target)
        write_atomically(target, self.render(to or format_of(target)))
        return target
