"""Where the band plays on with no melody. Rests there would tell it to stop."""

from collections.abc import Sequence
from itertools import groupby

from score2lead.chart import Chart, between
from score2lead.layout.voting import Content
from score2lead.route import Form

_FEWEST_AMID_THE_TUNE = 4  # bars of chords with no melody; a shorter gap is the singer's rest
_FEWEST_BETWEEN_TUNES = 2  # the same in an instrumental section, whose hook may rest for a bar


def slashed_bars(chart: Chart, form: Form, contents: Sequence[Content], solos: set[int]) -> set[int]:
    """Solos, and an introduction, a close, a vamp or a long stretch, each up to the pickup that ends it."""
    slashed = {index for index, slot in enumerate(form.slots) if solos.issuperset(slot.passes)}
    if chart.notated and not any(bar.texture.notes for bar in chart.bars):  # a lead sheet keeps its rests
        return slashed
    is_bare = [all(note.start < 0 for note in each.notes) and each.opening_chord is not None for each in contents]
    only_rings_out = not between(chart.chords, chart.bars[-1].start, chart.end)
    instrumental = in_instrumental_sections(chart, form)
    for run in (list(run) for bare, run in groupby(range(len(contents)), is_bare.__getitem__) if bare):
        first, last = form.slots[run[0]], form.slots[run[-1]]
        is_close = run[-1] == len(contents) - 1 and (len(run) > 1 or not only_rings_out)
        is_vamp = first.navigation.opens and last.navigation.plays > 0
        fewest = _FEWEST_BETWEEN_TUNES if last.passes[0] in instrumental else _FEWEST_AMID_THE_TUNE
        is_one_long_note = bool(contents[run[-1]].notes)
        if (len(run) >= fewest or not run[0] or is_close or is_vamp) and not is_one_long_note:
            slashed.update(run)
    pickups = {
        index
        for index, (slot, content) in enumerate(zip(form.slots, contents))
        if index - 1 in slashed and content.notes and 2 * content.notes[0].start >= chart.bars[slot.passes[0]].length
    }
    starts = {each.start for each in form.sections} - instrumental  # a verse that enters late has no pickup
    return slashed | {index for index in pickups if form.slots[index].passes[0] not in starts}


def in_instrumental_sections(chart: Chart, form: Form) -> set[int]:
    """Played bars."""
    is_sung = [any(note.sung for note in notes) for notes in chart.notes_by_bar]
    spans = (range(each.start, each.end) for each in form.sections)
    return {played for span in spans if 2 * sum(is_sung[span.start : span.stop]) < len(span) for played in span}
