"""Cutting the played notes and chords at the bar lines."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from score2lead.notate.timeline import bar_ticks
from score2lead.notate.values import split_bar
from score2lead.sheet import Bar, Note, Symbol, WrittenBar
from score2lead.symbols import Chord


def written_bars(
    bars: Sequence[Bar], notes: Sequence[Note], chords: Sequence[tuple[int, Chord | None]]
) -> list[WrittenBar]:
    ends, changes = [note.start + note.length for note in notes], [start for start, _ in chords]
    starts = [note.start for note in notes]
    written = []
    for bar in bars:
        stop = bar.start + bar.length
        downbeat = stop - bar_ticks(bar.meter)
        spans, at = [], bar.start
        for note in notes[bisect_left(ends, bar.start + 1) : bisect_left(starts, stop)]:
            start, end = max(note.start, bar.start), min(note.start + note.length, stop)
            if start > at:
                spans.append(Symbol(at - downbeat, start - at, ()))
            tied_from, tied_to = start > note.start, end < note.start + note.length
            lyrics = () if tied_from else note.lyrics
            spans.append(Symbol(start - downbeat, end - start, note.pitches, tied_from, tied_to, None, lyrics))
            at = end
        if at < stop:
            spans.append(Symbol(at - downbeat, stop - at, ()))
        symbols = [each._replace(offset=each.offset + downbeat - bar.start) for each in split_bar(spans, bar.meter)]
        inside = chords[bisect_left(changes, bar.start) : bisect_left(changes, stop)]
        written.append(
            WrittenBar(bar, tuple(symbols), tuple((at - bar.start, chord) for at, chord in inside), bar.marker)
        )
    return written
