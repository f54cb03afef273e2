"""Edits to what the bars hold. Each is a function from a Chart to a Chart."""

from collections.abc import Sequence
from dataclasses import replace

from score2lead.chart import TICKS, Chart, Note, Syllable, between, only_changes
from score2lead.edits.bars import with_bars
from score2lead.marks import Kind
from score2lead.pitches import Pitch
from score2lead.symbols import Chord

_CHORD_STEP = TICKS // 4
_SAME_SYLLABLE = TICKS // 2  # a corrected note keeps the words of the note that stood this near


def with_line(chart: Chart, start: int, end: int, line: Sequence[Note]) -> Chart:
    """With other notes between two ticks. Their neighbours are cut short where they would overlap."""
    before, after = between(chart.notes, 0, start), between(chart.notes, end, chart.end)
    cut = [note._replace(length=min(note.end, start) - note.start) for note in before[-1:]]
    limit = after[0].start if after else chart.end
    own = [note._replace(length=min(note.end, limit) - note.start) for note in line]
    replaced = [(note.start + each.delay, each) for note in between(chart.notes, start, end) for each in note.lyrics]
    words = [] if any(note.lyrics for note in own) else [*replaced, *between(chart.loose_words, start, end)]
    loose = [each for each in chart.loose_words if not start <= each[0] < end] + _placed(words, own)
    chart = replace(
        chart,
        notes=(*before[:-1], *cut, *own, *after),
        marks=tuple((at, mark) for at, mark in chart.marks if not (start <= at < end and mark.kind == Kind.GRACE)),
        loose_words=tuple(sorted(loose)),
    )
    span = range(chart.bar_at(start), chart.bar_at(end - 1) + 1)
    return with_bars(chart, span, lambda bar: bar._replace(voices=((), *bar.voices[1:]) if bar.voices else ()))


def _placed(words: Sequence[tuple[int, Syllable]], notes: list[Note]) -> list[tuple[int, Syllable]]:
    """Puts syllables under the nearest of these notes, and returns those that have none."""
    loose = []
    for at, syllable in sorted(words):
        free = [i for i, note in enumerate(notes) if all(each.line != syllable.line for each in note.lyrics)]
        index = min(free, key=lambda index: abs(notes[index].start - at), default=None)
        if index is None or abs(notes[index].start - at) > _SAME_SYLLABLE:
            loose.append((at, syllable))
        else:
            notes[index] = notes[index]._replace(lyrics=(*notes[index].lyrics, syllable._replace(delay=0)))
    return loose


def with_notes(chart: Chart, start: int, end: int, typed: Sequence[tuple[Pitch | None, int]], first: int) -> Chart:
    """Of notes that were typed from the tick `first` on, those between `start` and `end`."""
    line, at = [], first
    for pitch, length in typed:
        if pitch and start <= at < end:
            line.append(Note(at, length, (pitch,), source_seconds=float(chart.clock.to_seconds(at / TICKS))))
        at += length
    start, end = max(start, first), min(end, at)
    held = chart.note_at(start)
    if held and held.start < start and not line and first < start:  # a typed note from the bar before
        start = min(held.end, end)
    return with_line(chart, start, end, line) if start < end else chart


def with_octave(chart: Chart, start: int, end: int, octaves: int) -> Chart:
    def moved(at: int, pitches: tuple[Pitch, ...]) -> tuple[Pitch, ...]:
        return tuple(pitch.raised(12 * octaves) for pitch in pitches) if start <= at < end else pitches

    notes = tuple(note._replace(pitches=moved(note.start, note.pitches)) for note in chart.notes)
    marks = tuple((at, mark._replace(pitches=moved(at, mark.pitches))) for at, mark in chart.marks)
    return replace(chart, notes=notes, marks=marks)


def with_chords(chart: Chart, span: range, typed: Sequence[Sequence[Chord | str | None]]) -> Chart:
    """A bar's chords share it evenly, and the chord after the range stays what it was."""
    start, end = chart.bars[span[0]].start, chart.bars[span[-1]].end
    own = [
        (bar.start + round(bar.length * place / len(chords) / _CHORD_STEP) * _CHORD_STEP, chord)
        for bar, chords in zip(chart.bars[span.start : span.stop], typed)
        for place, chord in enumerate(chords)
        if not isinstance(chord, str)
    ]
    before, after = between(chart.chords, 0, start), between(chart.chords, end, chart.end)
    resumed = [(end, chart.chord_at(end))] * (end < chart.end)
    joined = [change for change in only_changes([*before[-1:], *own, *resumed]) if change[0] >= start]
    return replace(chart, chords=tuple(sorted(dict([*before, *joined, *after]).items(), key=lambda each: each[0])))
