"""MusicXML to a Score: parts aligned by bar, repeats and jumps followed, ties joined."""

from collections import Counter

import numpy as np

from score2lead import limits
from score2lead.errors import InputError
from score2lead.pitches import Key
from score2lead.read.chord_names import Changes, if_they_fit, names_among
from score2lead.read.musicxml_document import Document, read_document, verse_lines
from score2lead.read.musicxml_rows import SourceBar
from score2lead.score import BAR, EPSILON, NOTE, UNSPELLED, Array, Clock, Lyric, Meter, Score, distinct_order

_GENERIC_DRUM = 38
_LONGEST_TIE_GAP = 4  # quarter notes; a broken chord's notes are tied across the ones between

type Played = list[tuple[float, int]]  # start, and index of the written bar


def read_musicxml(data: bytes) -> Score:
    return score_of(read_document(data))


def score_of(document: Document) -> Score:
    bars, played = document.bars, played_bars(document.bars, document.order)
    limits.require(sum(len(notes) for _, i in played for notes in bars[i].notes.values()), limits.NOTES, "notes")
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
        clock=clock_of(bars, played),
        drums=np.sort(np.array(hits, NOTE), order="onset"),
        keys=_keys(bars, played),
        chords=tuple(sorted(chords.items(), key=lambda item: item[0])) or _typed_chords(bars, played, notes),
        lyrics=_lyrics(bars, played),
        markers=tuple((at, bars[index].marker) for at, index in played if bars[index].marker),
        marks=tuple((at + offset, part, mark) for at, index in played for offset, part, mark in bars[index].marks),
        feel=next((bar.feel for bar in bars if bar.feel), ""),
        title=document.title,
        composer=document.composer,
        engraved=True,
    )


def played_bars(bars: list[SourceBar], order: list[int]) -> Played:
    return list(zip(np.cumsum([0.0] + [bars[index].length for index in order]).round(6).tolist(), order))


def clock_of(bars: list[SourceBar], played: Played) -> Clock:
    return Clock.from_tempos((round(at + on, 6), bpm) for at, i in played for on, bpm in bars[i].tempos.items())


def _notes(bars: list[SourceBar], played: Played) -> Array:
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


def _typed_chords(bars: list[SourceBar], played: Played, notes: Array) -> Changes:
    """Names that someone wrote as staff text."""
    marks = ((at + offset, mark) for at, index in played for offset, _, mark in bars[index].marks)
    texts = sorted((at, sign.text) for at, mark in marks for sign in mark.signs if sign.name == "words")
    named = names_among([text for _, text in texts])
    return if_they_fit(tuple((texts[place][0], chord) for place, chord in named.items()), notes)


def _joined_bars(bars: list[SourceBar], played: Played) -> Array:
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


def _keys(bars: list[SourceBar], played: Played) -> tuple[tuple[float, Key], ...]:
    """The signature of most parts, since horns and timpani are often written without one."""
    changes: list[tuple[float, Key]] = []
    for start, index in played:
        if keys := bars[index].keys:
            key = Counter(keys.values()).most_common(1)[0][0]
            if not changes or key != changes[-1][1]:
                changes.append((start, key))
    return tuple(changes)


def _lyrics(bars: list[SourceBar], played: Played) -> tuple[Lyric, ...]:
    lyrics = []
    for (start, index), parts in zip(played, verse_lines(bars, [index for _, index in played])):
        for part, lines in parts.items():
            for verse, line in lines.items():
                syllables = bars[index].lyrics[part][verse]
                lyrics += [Lyric(start + each.offset, each.text, each.continues, part, line) for each in syllables]
        limits.require(len(lyrics), limits.NOTES, "syllables")
    return tuple(sorted(lyrics))
