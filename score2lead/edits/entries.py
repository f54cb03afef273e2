"""The entries of an edits file, checked as far as that is possible without the song."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from score2lead.chart import TICKS
from score2lead.edits.table import Allowed, Table
from score2lead.errors import InputError
from score2lead.files import edits_beside
from score2lead.options import Options, checked_octave, listed, parse_meter
from score2lead.pitches import Key, Pitch, from_letter, pitch_class
from score2lead.read.text import clean
from score2lead.score import Meter
from score2lead.symbols import Chord, parse_chord

HOLD = "."
type EditsSource = str | os.PathLike[str] | Mapping[str, Any]

_NUMBER, _SWITCH = (int, float), Allowed((bool,), "true or false")
PARTS = Allowed((str, int, list, tuple), '"Flute", 3 or ["Flute", 3]')
_METER, _KEY, _OCTAVE = Allowed((str,), '"3/4"'), Allowed((str,), '"Bb" or "F#m"'), Allowed((int,), "-1")
_SONG_KEYS = {
    "title": Allowed((str,), '"Lantern"'),
    "composer": Allowed((str,), '"Anon."'),
    "melody_part": PARTS,
    "ignore_part": PARTS,
    "k": Allowed(_NUMBER, "1 or 0.1"),
    "every_onset": _SWITCH,
    "chords": Allowed((str,), '"full" or "simple"'),
    "time_signature": _METER,
    "tempo": Allowed(_NUMBER, "96"),
    "pickup": Allowed(_NUMBER, "1.5"),
    "key": _KEY,
    "transpose": Allowed((int, str), '-2 or "Eb"'),
    "instrument": Allowed((str,), '"Bb"'),
    "octave": _OCTAVE,
    "capo": Allowed((int, str), '3 or "auto"'),
    "repeats": _SWITCH,
    "chords_only": _SWITCH,
    "numbers": _SWITCH,
    "paper": Allowed((str,), '"a4" or "letter"'),
    "staff_size": Allowed(_NUMBER, "6.5"),
    "encoding": Allowed((str,), '"cp1250"'),
    "bars": Allowed((list, tuple), "[[bars]], in double brackets"),
}
_BAR_KEYS = {
    "range": Allowed((str, int), '"17-24" or "17"'),
    "melody_part": PARTS,
    "octave": _OCTAVE,
    "section": Allowed((str,), '"Chorus"'),
    "chords": Allowed((str,), '"Am7 | D7 D7/F#"'),
    "notes": Allowed((str,), '"F#4:1.5 G4:1/2 r:2"'),
    "beat": Allowed(_NUMBER, "3 or 2.5"),
    "key": _KEY,
    "time_signature": _METER,
}
_FINEST = TICKS // 24


@dataclass(frozen=True)
class BarEdit:
    table: Table
    first: int
    last: int
    melody_part: tuple[str, ...] | None  # empty for no melody
    octave: int | None
    section: str | None
    chords: tuple[tuple[Chord | str | None, ...], ...] | None  # by bar; a string is HOLD
    notes: tuple[tuple[Pitch | None, int], ...] | None  # with their ticks; None is a rest
    beat: float
    key: Key | None
    meter: Meter | None


@dataclass(frozen=True)
class Edits:
    table: Table
    bars: tuple[BarEdit, ...]

    @classmethod
    def of(cls, source: EditsSource) -> Edits:
        """From an edits file, or from a mapping with the same keys."""
        return cls.from_table(Table(source, "edits") if isinstance(source, Mapping) else Table.load(Path(source)))

    @classmethod
    def from_table(cls, table: Table) -> Edits:
        table.check(_SONG_KEYS)
        edits = cls(table, tuple(map(_bar_edit, table.tables("bars"))))
        edits.options(Options())
        return edits

    @classmethod
    def beside(cls, score: Path) -> Edits | None:
        return cls.of(path) if (path := edits_beside(score)) else None

    def options(self, given: Options) -> Options:
        """An option that the call sets to other than its default wins."""
        for field in fields(given):
            if field.name in self.table.values and getattr(given, field.name) == field.default:
                value = self.table.values[field.name]
                change: dict[str, Any] = {field.name: tuple(value) if isinstance(value, list) else value}
                with self.table.reading(field.name):
                    given = replace(given, **change)
        return given


def _bar_edit(table: Table) -> BarEdit:
    table.check(_BAR_KEYS)

    def value(key: str, parse: Callable[[Any], Any]) -> Any:
        with table.reading(key):
            return parse(table.values[key]) if key in table.values else None

    with table.reading("range"):
        first, last = _range(str(table.values.get("range", "")))
    with table.reading("beat"):
        if "beat" in table.values and ("notes" not in table.values or not 1 <= table.values["beat"] <= 99):
            raise InputError("beat says where `notes` start in their bar, counted from 1")
    return BarEdit(
        table=table,
        first=first,
        last=last,
        melody_part=value("melody_part", lambda parts: () if str(parts).lower() == "none" else tuple(listed(parts))),
        octave=value("octave", checked_octave),
        section=value("section", clean),
        chords=value("chords", lambda text: _chords(text, last - first + 1)),
        notes=value("notes", _notes),
        beat=table.values.get("beat", 1),
        key=value("key", Key.parse),
        meter=value("time_signature", parse_meter),
    )


def _range(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,6})\s*(?:[-–]\s*(\d{1,6})\s*)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise InputError(f"each [[bars]] needs a range like {_BAR_KEYS['range'].example}")
    return int(found[1]), int(found[2] or found[1])


def _chords(text: str, count: int) -> tuple[tuple[Chord | str | None, ...], ...]:
    """A shorter pattern is repeated through the range."""
    bars = [bar.split() or [HOLD] for bar in text.strip().strip("|").split("|")]
    if count % len(bars):
        raise InputError(f"chords has {len(bars)} bars, divided by |, but the range has {count}")
    return tuple(tuple(name if name == HOLD else parse_chord(name) for name in bar) for bar in bars)


def _notes(text: str) -> tuple[tuple[Pitch | None, int], ...]:
    notes = []
    for word in text.replace("|", " ").replace("♭", "b").replace("♯", "#").split() or [text]:
        found = re.fullmatch(r"(?:([A-G])(#{0,2}|b{0,2})([1-7])|r)(?::(\d{0,2}\.?\d{1,4}|\d{1,2}/[1-9]\d?))?", word)
        ticks = Fraction(found[4] or 1) * TICKS if found else 0
        if not found or not ticks or ticks % _FINEST:
            raise InputError(
                f"{word!r} is not a note; write {_BAR_KEYS['notes'].example}, with lengths in quarter notes"
            )
        notes.append((_pitch(found[1], found[2], int(found[3])) if found[1] else None, int(ticks)))
    return tuple(notes)


def _pitch(letter: str, signs: str, octave: int) -> Pitch:
    alter = signs.count("#") - signs.count("b")
    return Pitch(12 * (octave + 1) + pitch_class(from_letter(letter, 0)) + alter, from_letter(letter, alter))
