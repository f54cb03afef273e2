"""Applying a song's edits in order, each to every pass of the written bars that it names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from score2lead.chart import Chart, Note, bar_ticks, beat_ticks
from score2lead.edits.bars import span_of, with_bars, with_key, with_meter, with_section
from score2lead.edits.entries import BarEdit
from score2lead.edits.music import with_chords, with_line, with_notes, with_octave
from score2lead.errors import InputError
from score2lead.route import Form

type LineOf = Callable[[Sequence[str], int, int], Sequence[Note]]  # the named parts' notes between two ticks


def with_meters(chart: Chart, edits: Sequence[BarEdit]) -> Chart:
    """These come first, since they change which bar has which number."""
    for edit in edits:
        chart = with_meter(chart, edit, edit.meter) if edit.meter else chart
    return chart


def with_edits(chart: Chart, form: Form, edits: Sequence[BarEdit], line_of: LineOf) -> Chart:
    """`form` is that of the page on which the user counted the bars."""
    spans = [span_of(edit, chart) for edit in edits]
    for edit, span in zip(edits, spans):
        # A pass that an edit of the same kind names by its own numbers is meant to differ.
        named = {at for other, own in zip(edits, spans) if _kinds(other) & _kinds(edit) for at in own}
        for run, distance in [(span, 0), *_other_passes(form, span, named)]:
            chart = _applied(chart, edit, span, run, distance, line_of)
    doubts = [
        doubt
        for doubt in chart.doubts
        if not all(
            any(kind.startswith(doubt.what) for kind in bar.edits) for bar in _bars_of(chart, doubt.first, doubt.last)
        )
    ]
    return replace(chart, doubts=tuple(doubts))


def _bars_of(chart: Chart, first: int, last: int) -> Sequence:
    return chart.bars[first - chart.first_number : last - chart.first_number + 1]


def _kinds(edit: BarEdit) -> set[str]:
    return set(edit.table.values) - {"range"}


def _other_passes(form: Form, span: range, named: set[int]) -> Iterator[tuple[range, int]]:
    """Runs of played bars that share written bars with the span, each with its distance from those."""
    passes = {played: slot.passes for slot in form.slots for played in slot.passes}
    others = sorted({(other - at, other) for at in span for other in passes[at] if other not in named})
    first = 0
    for index, (distance, other) in enumerate(others):
        if others[index + 1 : index + 2] != [(distance, other + 1)]:
            yield range(others[first][1], other + 1), distance
            first = index + 1


def _applied(chart: Chart, edit: BarEdit, span: range, run: range, distance: int, line_of: LineOf) -> Chart:
    """To the bars of `run`, which lie `distance` bars from their place in the edit's own `span`."""
    start, end = chart.bars[run[0]].start, chart.bars[run[-1]].end
    skipped = run.start - distance - span.start
    if edit.melody_part is not None:
        with edit.table.reading("melody_part"):
            chart = with_line(chart, start, end, line_of(edit.melody_part, start, end) if edit.melody_part else ())
        chart = _noted(chart, run, lambda _: f"melody {edit.melody_part}")
    if edit.octave:
        chart = _noted(with_octave(chart, start, end, edit.octave), run, lambda _: f"octave {edit.octave}")
    if edit.key:
        chart = with_key(chart, run, edit.key)
    if edit.notes:
        first = _first_tick(chart, edit, span) + start - chart.bars[run.start - distance].start
        chart = with_notes(chart, start, end, edit.notes, first)
        chart = _noted(chart, run, lambda at: f"melody {edit.beat} {edit.notes} {skipped + at}")
    if edit.chords:
        typed = [edit.chords[(skipped + at) % len(edit.chords)] for at in range(len(run))]
        chart = _noted(with_chords(chart, run, typed), run, lambda at: f"chords {typed[at]}")
    if edit.section is not None:
        chart = with_section(chart, run, edit.section * (not skipped))
    return chart


def _first_tick(chart: Chart, edit: BarEdit, span: range) -> int:
    """Of an edit's notes. A pickup's beats are counted as in a full bar."""
    bar = chart.bars[span.start]
    missing = (bar_ticks(bar.meter) - bar.length) * (edit.first == 0 and "beat" in edit.table.values)
    beat = beat_ticks(bar.meter)
    first = bar.start - missing + round((edit.beat - 1) * 12) * beat // 12
    with edit.table.reading("notes"):
        if first < bar.start or first + sum(length for _, length in edit.notes or ()) > chart.bars[span[-1]].end:
            raise InputError("these notes do not fit in the range; lengths count quarter notes")
    return first


def _noted(chart: Chart, run: range, text: Callable[[int], str]) -> Chart:
    texts = map(text, range(len(run)))
    return with_bars(chart, run, lambda bar: bar._replace(edits=(*bar.edits, next(texts))))
