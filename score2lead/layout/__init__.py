"""From a chart, its form and a style to the written page."""

from dataclasses import replace

from score2lead.chart import BEAT_SLASH, Chart, between
from score2lead.layout.fills import with_players
from score2lead.layout.labels import labelled
from score2lead.layout.lines import plan_lines
from score2lead.layout.reprises import Reprise, reprises
from score2lead.layout.slashes import slashed_bars
from score2lead.layout.spanners import without_loose_ends
from score2lead.layout.symbols import can_be_printed, cue_voice, melody_voice, with_marks, with_slashes
from score2lead.layout.verses import Sung, stacked_words, under_notes, with_hyphens_and_extenders
from score2lead.layout.voting import Content, written_contents
from score2lead.marks import Kind, words
from score2lead.page import Page, Part, WrittenBar
from score2lead.route import Form, Slot
from score2lead.style import Style

_ON_SYMBOLS = (Kind.ON_NOTE, Kind.GRACE)


def layout(part: Part, form: Form, style: Style) -> Page:
    """A tune that returns in a new key is written again, unless that takes a further page."""
    page = _page(part, form, style, [])
    found = reprises(part.chart, form) if page.page_count > 1 and not style.chords_only else []
    return min(page, _page(part, form, style, found), key=lambda each: each.page_count) if found else page


def _page(part: Part, form: Form, style: Style, left_out: list[Reprise]) -> Page:
    chart = _rhythm_section(part.chart) if style.chords_only else part.chart
    solos = {played for each in form.sections if each.soloist for played in range(each.start, each.end)}
    recalled = {played for each in left_out for played in each.bars}
    bare = {index for index, slot in enumerate(form.slots) if recalled.issuperset(slot.passes)}
    remarks = {each.bars.start: each.remark for each in left_out}
    contents, verses = written_contents(chart, form, solos, bare), stacked_words(chart, form)
    slashed = set(range(len(contents))) if style.chords_only else slashed_bars(chart, form, contents, solos) | bare
    bars = [
        _written_bar(chart, slot, content, [], True, remarks.get(slot.passes[0], ""))
        if index in bare
        else _written_bar(chart, slot, content, sung, index in slashed)
        for index, (slot, content, sung) in enumerate(zip(form.slots, contents, verses))
    ]
    bars = labelled(bars if form.as_written else without_loose_ends(with_hyphens_and_extenders(bars)), chart, form)
    bars = with_players(bars, [each.notes for each in contents], chart)
    plan = plan_lines(bars, style, form.as_written and any(bar.starts_line for bar in bars[1:]))
    starts = set(plan.starts)
    lined = tuple(replace(bar, starts_line=index in starts) for index, bar in enumerate(bars))
    lined = lined if form.as_written else tuple(map(_with_a_chord_to_start_on, lined, (*lined[1:], lined[-1])))
    return Page(part, form, style, lined, plan.staff_size, plan.page_count)


def _with_a_chord_to_start_on(bar: WrittenBar, following: WrittenBar) -> WrittenBar:
    """Nobody should have to look back a line for the chord of slashes, or of more than a bar."""
    is_slashed = bar.symbols[0].look == BEAT_SLASH
    is_bare = not between(bar.chords, 0, 1) if is_slashed else not (bar.chords or between(following.chords, 0, 1))
    is_restated = bar.starts_line and bar.opening_chord and is_bare
    return replace(bar, chords=((0, bar.opening_chord), *bar.chords)) if is_restated else bar


def _rhythm_section(chart: Chart) -> Chart:
    bars = tuple(bar._replace(voices=()) for bar in chart.bars)
    return replace(
        chart, notes=(), bars=bars, marks=tuple(each for each in chart.marks if each[1].kind not in _ON_SYMBOLS)
    )


def _written_bar(
    chart: Chart, slot: Slot, content: Content, sung: list[Sung], is_slashed: bool, remark: str = ""
) -> WrittenBar:
    first = slot.passes[0]
    bar, is_pickup = chart.bars[first], not first
    placed, cued = under_notes(sung, content.notes)
    symbols = melody_voice(bar, content.notes, placed, is_pickup)
    marks = [(at - bar.start, mark) for at, mark in between(chart.marks, bar.start, bar.end)]
    marks += [(0, words(remark))] if remark else []
    if on_symbols := [each for each in marks if each[1].kind in _ON_SYMBOLS]:
        symbols = with_marks(symbols, on_symbols)
    others = [voice for voice in bar.voices[1:] if can_be_printed(voice, bar)]
    return WrittenBar(
        bar=bar,
        number=first + chart.first_number,
        passes=slot.passes,
        navigation=slot.navigation,
        symbols=with_slashes(symbols, bar) if is_slashed else symbols,
        other_voices=(*others, *([cue_voice(bar, cued, is_pickup)] if cued else [])),
        chords=content.chords,
        opening_chord=content.opening_chord,
        marks=tuple(each for each in marks if each[1].kind not in _ON_SYMBOLS),
        starts_line=slot.starts_line,
    )
