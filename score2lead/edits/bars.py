"""Edits to the bars themselves: meter, key and sections. These come before the form is found."""

from collections.abc import Callable
from dataclasses import replace

from score2lead.chart import Bar, Chart, bar_ticks
from score2lead.edits.entries import BarEdit
from score2lead.errors import InputError
from score2lead.pitches import Key, Pitch
from score2lead.score import Meter
from score2lead.spelling import spell_chord, spell_note


def span_of(edit: BarEdit, chart: Chart) -> range:
    """The indices of an edit's bars."""
    first, last = chart.first_number, chart.first_number + len(chart.bars) - 1
    with edit.table.reading("range"):
        if edit.first < first or edit.last > last:
            raise InputError(f"the song has bars {first}-{last}, counted as played")
    return range(edit.first - first, edit.last - first + 1)


def with_bars(chart: Chart, span: range, change: Callable[[Bar], Bar]) -> Chart:
    changed = map(change, chart.bars[span.start : span.stop])
    return replace(chart, bars=(*chart.bars[: span.start], *changed, *chart.bars[span.stop :]))


def with_meter(chart: Chart, edit: BarEdit, meter: Meter) -> Chart:
    """So many bars get the meter, and those after them move with them and keep their own."""
    first = span_of(replace(edit, last=edit.first), chart).start
    bars = list(chart.bars[:first])
    if edit.first == 0:
        bars.append(chart.bars[0]._replace(meter=meter))
        with edit.table.reading("time_signature"):
            if bars[0].length >= bar_ticks(meter):
                raise InputError(f"the pickup is too long for a bar of {meter}")
    start = bars[-1].end if bars else 0
    sounding = max([note.end for note in chart.notes[-1:]] + [at + 1 for at, _ in chart.chords[-1:]])
    while start < sounding or not bars:
        is_inside = len(bars) + chart.first_number <= edit.last
        own = meter if is_inside else chart.bars[min(len(bars), len(chart.bars) - 1)].meter
        old = chart.bars[chart.bar_at(start + bar_ticks(own) // 2)]
        is_new = not bars or old is not chart.bars[chart.bar_at(bars[-1].start + bars[-1].length // 2)]
        voices = old.voices if (old.start, old.length) == (start, bar_ticks(own)) else ()
        bars.append(Bar(start, bar_ticks(own), own, old.key, old.marker * is_new, old.texture, voices=voices))
        start = bars[-1].end
    return replace(chart, bars=tuple(bars))


def with_key(chart: Chart, span: range, key: Key) -> Chart:
    """Notes and chords are named anew for the key, unless the source had named them."""
    start, end = chart.bars[span[0]].start, chart.bars[span[-1]].end
    chart = with_bars(chart, span, lambda bar: bar._replace(key=key))
    if not chart.chords_notated:
        chords = [(at, spell_chord(chord, key) if chord and start <= at < end else chord) for at, chord in chart.chords]
        chart = replace(chart, chords=tuple(chords))
    notes = list(chart.notes)
    for index, note in enumerate(notes):
        if start <= note.start < end and not chart.notated:
            following = notes[index + 1].pitches[0].midi if index + 1 < len(notes) else None
            chord = chart.chord_at(note.start)
            pitches = (Pitch(each.midi, spell_note(each.midi, following, key, chord)) for each in note.pitches)
            notes[index] = note._replace(pitches=tuple(pitches))
    return replace(chart, notes=tuple(notes))


def with_section(chart: Chart, span: range, name: str) -> Chart:
    start = chart.bars[span[0]].start
    return with_bars(chart, span, lambda bar: bar._replace(marker=name * (bar.start == start), in_named_section=True))
