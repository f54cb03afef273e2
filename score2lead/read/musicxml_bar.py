"""One part's <measure> elements to plain rows, timed from the start of their bar."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from lxml.etree import _Element as Element

from score2lead.errors import InputError
from score2lead.pitches import Key, from_letter, pitch_class, spell_near
from score2lead.read.repeats import Signs
from score2lead.read.text import clean
from score2lead.score import Meter
from score2lead.symbols import QUALITIES, Chord, Degree

_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_QUARTERS_IN = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_QUALITY_OF_KIND = {quality.kind: name for name, quality in QUALITIES.items()} | {
    "dominant-seventh": "7", "half-diminished-seventh": "hdim7", "minor-major": "minmaj7", "min": "min", "7": "7",
    "German": "7", "French": "7", "Italian": "7", "Tristan": "hdim7", "augmented-ninth": "aug(b7)",
}  # fmt: skip
_FORTE_VELOCITY = 90


class WrittenNote(NamedTuple):
    offset: float
    duration: float
    pitch: int
    velocity: int
    spelling: int
    tie_start: bool
    tie_stop: bool


@dataclass
class WrittenBar:
    """Everything that all parts hold in one written bar."""

    number: int = -1
    length: float = 0.0
    meter: Meter | None = None
    signs: Signs = field(default_factory=Signs)
    notes: dict[int, list[WrittenNote]] = field(default_factory=dict)
    drums: list[tuple[float, float]] = field(default_factory=list)
    lyrics: dict[int, dict[int, list[tuple[float, str, bool]]]] = field(default_factory=dict)  # by part, then verse
    keys: dict[int, Key] = field(default_factory=dict)  # by part, in force in this bar
    chords: dict[float, Chord | None] = field(default_factory=dict)
    tempos: dict[float, float] = field(default_factory=dict)
    marker: str = ""


def number(text: str | None, default: float = 0.0) -> float:
    try:
        value = float(text) if text and text.strip() else default
    except ValueError:
        value = math.nan
    if not abs(value) < 1e9:
        raise InputError(f"the MusicXML has {clean(text)[:20]!r} where a number belongs")
    return value


def _spelled(step: str | None, alter: str | None) -> tuple[int, int]:
    """Semitones above C, and the place on the line of fifths."""
    letter, shift = (step or "").strip().upper(), max(-3, min(3, int(number(alter))))
    if letter not in _SEMITONES:
        raise InputError(f"the MusicXML has {clean(step)[:20]!r} where a note name belongs")
    return _SEMITONES[letter] + shift, from_letter(letter, shift)


class PartReader:
    """Carries one part's divisions, transposition, key and dynamics from bar to bar."""

    def __init__(self, index: int, is_kit: bool) -> None:
        self.index, self.bars_read = index, 0
        self.is_kit, self.percussion_clef = is_kit, False
        self.divisions, self.velocity = 1.0, 80
        self.semitones = self.fifths = 0
        self.written_key: Key | None = None
        self.meter: Meter | None = None
        self.tablature_staves: set[str] = set()
        self.staves = 1

    def read(self, measure: Element, bar: WrittenBar) -> None:
        now = onset = 0.0
        symbols: dict[float, list[Chord | None]] = {}
        lengths: dict[float, float] = {}
        for item in measure:
            tag = item.tag
            if tag == "note":
                onset, now = self._note(item, bar, onset, now)
                bar.length = max(bar.length, now)
                lengths.setdefault(onset, now - onset)
            elif tag == "backup":
                now = max(now - self._quarters(item.findtext("duration")), 0.0)
            elif tag == "forward":
                now += max(self._quarters(item.findtext("duration")), 0.0)
                bar.length = max(bar.length, min(now, self.meter.quarters) if self.meter else now)
            elif tag == "attributes":
                self._attributes(item)
            elif tag == "harmony":
                at = max(now + self._quarters(item.findtext("offset")), 0.0)
                symbols.setdefault(at, []).extend(self._harmony(item))
            elif tag in ("direction", "sound"):
                self._direction(item, bar, now)
            elif tag == "barline":
                bar.signs.read_barline(item)
        bar.chords = bar.chords or _spread(symbols, lengths)
        bar.meter = bar.meter or self.meter
        if self.written_key and not (self.is_kit or self.percussion_clef):
            fifths = self.written_key.fifths + self.fifths
            fifths = fifths if abs(fifths) <= 7 else spell_near(pitch_class(fifths), 0)
            bar.keys[self.index] = Key(fifths, self.written_key.minor)
        self.bars_read += 1

    def _quarters(self, text: str | None) -> float:
        return number(text) / self.divisions

    def _note(self, note: Element, bar: WrittenBar, onset: float, now: float) -> tuple[float, float]:
        fields = {child.tag: child for child in note}
        if "grace" in fields or "duration" not in fields:
            return onset, now
        duration = max(self._quarters(fields["duration"].text), 0.0)
        if "chord" not in fields:
            onset, now = now, now + duration
        if "rest" in fields or "cue" in fields or not duration:
            return onset, now
        if self.is_kit or self.percussion_clef or "pitch" not in fields:
            bar.drums.append((onset, duration))
            return onset, now
        if self.tablature_staves and self.staves > 1 and note.findtext("staff") in self.tablature_staves:
            return onset, now  # tablature only repeats the staff above it
        written = {child.tag: child.text for child in fields["pitch"]}
        semitones, spelling = _spelled(written.get("step"), written.get("alter"))
        pitch = min(max(semitones + 12 * int(number(written.get("octave"), 4)) + 12 + self.semitones, 0), 127)
        ties = [tie.get("type") for tie in note.iter("tie", "tied")] if "tie" in fields or "notations" in fields else []
        bar.notes.setdefault(self.index, []).append(
            WrittenNote(onset, duration, pitch, self.velocity, spelling + self.fifths, "start" in ties, "stop" in ties)
        )
        if "lyric" in fields:
            self._lyrics(note, bar, onset)
        return onset, now

    def _lyrics(self, note: Element, bar: WrittenBar, onset: float) -> None:
        for place, lyric in enumerate(note.iterfind("lyric"), 1):
            if text := clean(" ".join(piece.text or "" for piece in lyric.iterfind("text"))):
                verse = int((re.findall(r"\d{1,3}", lyric.get("number", "")) or [place])[-1])
                continues = [syllabic.text for syllabic in lyric.iterfind("syllabic")][-1:] in (["begin"], ["middle"])
                bar.lyrics.setdefault(self.index, {}).setdefault(verse, []).append((onset, text, continues))

    def _attributes(self, attributes: Element) -> None:
        if (divisions := number(attributes.findtext("divisions"))) > 1e-3:
            self.divisions = divisions
        self.staves = int(number(attributes.findtext("staves"), self.staves))
        if (fifths := attributes.findtext("key/fifths")) is not None:
            self.written_key = Key(int(number(fifths)), attributes.findtext("key/mode") == "minor")
        for clef in attributes.iterfind("clef"):
            self.percussion_clef = clef.findtext("sign") == "percussion" and self.staves == 1
            if clef.findtext("sign") == "TAB":
                self.tablature_staves.add(clef.get("number", "1"))
        if (time := attributes.find("time")) is not None:
            self.meter = _meter(time)
        if (transpose := attributes.find("transpose")) is not None:
            chromatic = int(number(transpose.findtext("chromatic")))
            diatonic = int(number(transpose.findtext("diatonic"), round(chromatic * 7 / 12)))
            self.semitones = chromatic + 12 * int(number(transpose.findtext("octave-change")))
            fifths_moved = 7 * chromatic - 12 * diatonic
            self.fifths = fifths_moved if abs(fifths_moved) <= 7 else spell_near(chromatic, 0)

    def _harmony(self, harmony: Element) -> Iterator[Chord | None]:
        kind = (harmony.findtext("kind") or "").strip()
        if kind == "none":
            yield None
        elif step := harmony.findtext("root/root-step"):
            root = bass = _spelled(step, harmony.findtext("root/root-alter"))[1]
            if step := harmony.findtext("bass/bass-step"):
                bass = _spelled(step, harmony.findtext("bass/bass-alter"))[1]
            degrees = tuple(
                Degree(value, max(-2, min(2, int(number(degree.findtext("degree-alter"))))), action)
                for degree in harmony.iterfind("degree")
                if 0 < (value := int(number(degree.findtext("degree-value")))) <= 13
                and (action := degree.findtext("degree-type")) in ("add", "alter", "subtract")
            )
            yield Chord.of(root, _QUALITY_OF_KIND.get(kind, "maj"), bass, degrees).moved(self.fifths)

    def _direction(self, direction: Element, bar: WrittenBar, now: float) -> None:
        for item in direction.iter("sound", "metronome", "rehearsal", "words", "segno", "coda"):
            bpm = 0.0
            if item.tag == "rehearsal":
                bar.marker = bar.marker or clean(item.text)
            elif item.tag == "metronome":
                printed = re.search(r"\d+(\.\d+)?", item.findtext("per-minute") or "")
                beat = _QUARTERS_IN.get(item.findtext("beat-unit") or "", 1)
                bpm = float(printed[0]) * beat * (1 if item.find("beat-unit-dot") is None else 1.5) if printed else 0
            else:
                bar.signs.read_direction(item)
                bpm = number(item.get("tempo"))
                if dynamics := number(item.get("dynamics")):
                    self.velocity = min(max(round(dynamics * _FORTE_VELOCITY / 100), 1), 127)
            if 5 <= bpm <= 1000:
                bar.tempos[round(now, 6)] = bpm


def _spread(symbols: dict[float, list[Chord | None]], lengths: dict[float, float]) -> dict[float, Chord | None]:
    """Many programs save the symbols over one long note all at its start. They share it, the last ones most briefly."""
    chords: dict[float, Chord | None] = {}
    for at, stacked in symbols.items():
        distinct, length = [chord for chord, _ in groupby(stacked)], lengths.get(at, 1.0)
        step = 2.0 ** math.floor(math.log2(max(length / max(len(distinct), 1), 0.25)))
        chords |= {
            round(at + (i and max(length - step * (len(distinct) - i), step * i)), 6): chord
            for i, chord in enumerate(distinct)
        }
    return chords


def _meter(time: Element) -> Meter | None:
    """Sums such as 3+2/8 and 3/8 + 2/4 become one fraction."""
    counts = [sum(map(int, re.findall(r"\d{1,3}", beats.text or ""))) for beats in time.iterfind("beats")]
    units = [int(number(unit.text)) for unit in time.iterfind("beat-type")]
    if not counts or not units or any(unit not in (1, 2, 4, 8, 16, 32, 64) for unit in units):
        return None
    beats = sum(count * max(units) // unit for count, unit in zip(counts, units))
    return Meter(beats, max(units)) if 0 < beats <= 128 else None
