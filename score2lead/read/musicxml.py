"""MusicXML to a Score: parts aligned by bar, repeats and jumps followed, ties joined."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from lxml.etree import _Element as Element

from score2lead import limits
from score2lead.errors import InputError
from score2lead.pitches import Key
from score2lead.read.musicxml_bar import PartReader, WrittenBar, number
from score2lead.read.musicxml_source import elements
from score2lead.read.repeats import ending_numbers, playing_order
from score2lead.read.text import clean
from score2lead.score import BAR, EPSILON, NOTE, UNSPELLED, Array, Clock, Lyric, Meter, Part, Score, distinct_order

_TAGS = ("measure", "score-part", "work-title", "movement-title", "creator", "credit")
_GENERIC_DRUM = 38
_LONGEST_TIE_GAP = 4  # quarter notes; a broken chord's notes are tied across the ones between
_PLACEHOLDERS = ("music21", "music21 fragment", "untitled score", "composer / arranger", "title", "composer")

Played = list[tuple[float, int]]  # start, and index of the written bar


@dataclass
class _Document:
    parts: list[Part] = field(default_factory=list)
    readers: dict[str | None, PartReader] = field(default_factory=dict)
    bars: list[WrittenBar] = field(default_factory=list)
    credits: dict[str, str] = field(default_factory=dict)
    note_count: int = 0

    def add_part(self, identifier: str | None, part: Part, is_kit: bool = False) -> None:
        self.readers[identifier] = PartReader(len(self.parts), is_kit)
        self.parts.append(part)
        limits.require(len(self.parts), limits.PARTS, "parts")

    def add_measure(self, identifier: str | None, label: str, content: Element) -> None:
        if identifier is None and len(self.readers) == 1:
            identifier = next(iter(self.readers))
        if identifier not in self.readers:
            self.add_part(identifier, Part())
        reader = self.readers[identifier]
        if reader.bars_read == len(self.bars):
            self.bars.append(WrittenBar(int(found[0]) if (found := re.match(r"\d{1,6}", label)) else -1))
            limits.require(len(self.bars), limits.BARS, "bars")
        bar = self.bars[reader.bars_read]
        reader.read(content, bar)
        self.note_count += len(bar.notes.get(reader.index, ()))
        limits.require(self.note_count, limits.NOTES, "notes")

    def add_credit(self, role: str, text: str | None) -> None:
        if clean(text) and clean(text).lower() not in _PLACEHOLDERS:
            self.credits.setdefault(role, clean(text))

    def first_credit(self, *roles: str) -> str:
        return next((self.credits[role] for role in roles if role in self.credits), "")


def read_musicxml(data: bytes) -> Score:
    document = _parse(data)
    bars = document.bars
    for bar in bars:
        nominal = bar.meter.quarters if bar.meter else 4.0
        bar.length = nominal if bar.length < EPSILON or abs(bar.length - nominal) < 0.05 else round(bar.length, 6)
    order = playing_order([bar.signs for bar in bars])
    starts = np.cumsum([0.0] + [bars[index].length for index in order]).round(6).tolist()
    limits.require(starts[-1], limits.QUARTERS, "quarter notes")
    sizes = [len(bar.drums) + sum(map(len, bar.notes.values())) for bar in bars]
    limits.require(sum(sizes[index] for index in order), limits.NOTES, "notes")
    played = list(zip(starts, order))
    notes = _notes(bars, played)
    if not len(notes):
        has_drums = any(bar.drums for bar in bars)
        raise InputError("no pitched notes: only percussion" if has_drums else "the file holds no notes")
    limits.require((notes["onset"] + notes["duration"]).max(), limits.QUARTERS, "quarter notes")
    hits = [(at + on, length, _GENERIC_DRUM, 80, 0, UNSPELLED) for at, i in played for on, length in bars[i].drums]
    chords = {at + offset: chord for at, index in played for offset, chord in bars[index].chords.items()}
    return Score(
        notes=notes,
        parts=tuple(document.parts),
        bars=_joined_bars(bars, played),
        clock=Clock.from_tempos((round(at + on, 6), bpm) for at, i in played for on, bpm in bars[i].tempos.items()),
        drums=np.sort(np.array(hits, NOTE), order="onset"),
        keys=_keys(bars, played),
        chords=tuple(sorted(chords.items(), key=lambda item: item[0])),
        lyrics=_lyrics(bars, played),
        markers=tuple((at, bars[index].marker) for at, index in played if bars[index].marker),
        title=document.first_credit("movement-title", "work-title", "printed title"),
        composer=document.first_credit("composer", "printed composer"),
        engraved=True,
    )


def _parse(data: bytes) -> _Document:
    document = _Document()
    for element in elements(data, _TAGS):
        if element.tag == "measure":
            parent = next(element.iterancestors())
            # A partwise file nests measures in parts, and a timewise one parts in measures.
            holders = [(parent, element)] if parent.tag == "part" else [(p, p) for p in element.iterfind("part")]
            for part, content in holders:
                document.add_measure(part.get("id"), element.get("number", ""), content)
        elif element.tag == "score-part":
            program = int(number(element.findtext("midi-instrument/midi-program"), 1)) - 1
            listed = Part(clean(element.findtext("part-name")), min(max(program, 0), 127))
            document.add_part(element.get("id"), listed, element.find("midi-instrument/midi-unpitched") is not None)
        elif element.tag == "credit":
            document.add_credit(f"printed {element.findtext('credit-type')}", element.findtext("credit-words"))
        else:
            document.add_credit(element.get("type", element.tag), element.text)
    return document


def _notes(bars: list[WrittenBar], played: Played) -> Array:
    rows: list[list[float]] = []
    tied: dict[tuple[int, int], list[list[float]]] = {}
    for start, index in played:
        for part, written in bars[index].notes.items():
            for offset, duration, pitch, velocity, spelling, tie_start, tie_stop in sorted(written):
                onset, row = round(start + offset, 5), None
                if waiting := tied.get((part, pitch)):
                    waiting[:] = [held for held in waiting[-8:] if held[0] + held[1] > onset - _LONGEST_TIE_GAP]
                    earlier = [held for held in waiting if held[0] < onset]
                    row = min(earlier, key=lambda held: abs(held[0] + held[1] - onset), default=None)
                if row is not None and tie_stop:
                    waiting.remove(row)  # type: ignore[union-attr]
                    row[1] = onset + duration - row[0]
                else:
                    rows.append(row := [onset, duration, pitch, velocity, part, spelling])
                if tie_start:
                    tied.setdefault((part, pitch), []).append(row)
    notes = np.array([tuple(row) for row in rows], NOTE)
    return notes[distinct_order(notes)]


def _joined_bars(bars: list[WrittenBar], played: Played) -> Array:
    """The two halves of a bar that a repeat sign or a line break splits become one bar again."""
    rows: list[tuple[float, float, int, int, int]] = []
    for start, index in played:
        bar = bars[index]
        meter = bar.meter or Meter(4, 4)
        if len(rows) > 1 and abs(rows[-1][1] + bar.length - Meter(*rows[-1][2:4]).quarters) < EPSILON:
            rows[-1] = (rows[-1][0], rows[-1][1] + bar.length, *rows[-1][2:])
        else:
            rows.append((start, bar.length, *meter, bar.number))
    return np.array(rows, BAR)


def _keys(bars: list[WrittenBar], played: Played) -> tuple[tuple[float, Key], ...]:
    """The signature of most parts, since horns and timpani are often written without one."""
    changes: list[tuple[float, Key]] = []
    for start, index in played:
        if keys := bars[index].keys:
            key = Counter(keys.values()).most_common(1)[0][0]
            if not changes or key != changes[-1][1]:
                changes.append((start, key))
    return tuple(changes)


def _lyrics(bars: list[WrittenBar], played: Played) -> tuple[Lyric, ...]:
    """Each pass through a bar sings its next verse, and verses left over are stacked under the last pass."""
    plays = Counter(index for _, index in played)
    in_ending = ending_numbers([bar.signs for bar in bars])
    passes: Counter[int] = Counter()
    lyrics = []
    for start, index in played:
        passes[index] += 1
        for part, verses in bars[index].lyrics.items():
            if in_ending[index] or len(verses) == 1:
                verses = dict(enumerate((verses[verse] for verse in sorted(verses)), 1))
            sung = passes[index] if passes[index] in verses else min(verses)
            spare = [verse for verse in verses if verse > max(plays[index], sung) and passes[index] == plays[index]]
            for verse in [sung, *spare]:
                line = verse - plays[index] if verse != sung else 0
                lyrics += [Lyric(start + offset, text, joins, part, line) for offset, text, joins in verses[verse]]
        limits.require(len(lyrics), limits.NOTES, "syllables")
    return tuple(sorted(lyrics))
