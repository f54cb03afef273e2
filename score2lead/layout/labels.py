"""What guides a reader through the written bars: section names, remarks, double bars and forced lines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from score2lead.chart import Chart
from score2lead.layout.slashes import in_instrumental_sections
from score2lead.marks import TAKE_REPEATS, Mark, words
from score2lead.page import WrittenBar
from score2lead.route import Form, Section

_OPENING = 3  # bars that show who has a phrase; its fourth may hold the next pickup


def labelled(bars: Sequence[WrittenBar], chart: Chart, form: Form) -> list[WrittenBar]:
    if form.as_written:
        return [replace(bar, label=bar.bar.marker) for bar in bars]
    sections = {section.start: section for section in form.sections}
    if sum(bar.passes[0] in sections for bar in bars) == 1:  # a lone name tells nothing apart
        sections = {}
    solos = {played: each for each in form.sections if each.soloist for played in range(each.start, each.end)}
    marked, instrumental = [], in_instrumental_sections(chart, form)
    for bar in bars:
        own = sections.get(bar.passes[0])
        markers = [marker for played in bar.passes if (marker := chart.bars[played].marker)]
        remarks = _solo_remarks(bar, solos)
        remarks += _instrumental_remark(bar, chart, solos) if own or bar.navigation.opens else []
        marks = (*bar.marks, *((0, words(remark)) for remark in remarks))
        if bar.passes[0] in instrumental:
            marks += _only_some_times(bar, chart)
        if bar.navigation.plays > 2 and not bar.navigation.ending_stops:
            marks += ((bar.symbols[-1].offset, words(bar.navigation.times)),)
        if bar.navigation.jump("dalsegno", "dacapo") and any(each.navigation.after_jump for each in bars):
            marks += ((0, words(TAKE_REPEATS)),)  # apart from the jump, whose words MuseScore must recognise
        marked.append(replace(bar, label=_joined(markers) or (own.name if own else ""), marks=marks))
    return _with_closing_lines(_without_last_minute_names(marked, chart))


def _solo_remarks(bar: WrittenBar, solos: dict[int, Section]) -> list[str]:
    """One for each player whose solo starts here."""
    turns: dict[str, list[str]] = defaultdict(list)
    for turn, played in enumerate(bar.passes, 1):
        if played in solos and (played == solos[played].start or bar.navigation.opens):
            turns[solos[played].soloist].append(_ordinal(turn))
    is_every_time = all(played in solos for played in bar.passes)
    return [player if is_every_time else f"{', '.join(own)} time: {player} solo" for player, own in turns.items()]


def _instrumental_remark(bar: WrittenBar, chart: Chart, solos: dict[int, Section]) -> list[str]:
    """Tells the singer on which passes an instrument has the tune."""
    openings = [[note for notes in chart.notes_by_bar[at : at + _OPENING] for note in notes] for at in bar.passes]
    turns = [
        _ordinal(turn)
        for turn, (played, notes) in enumerate(zip(bar.passes, openings), 1)
        if notes and played not in solos and not any(note.sung for note in notes)
    ]
    has_words = any(note.lyrics for notes in openings for note in notes)
    return [f"{', '.join(turns)} time: instrumental"] if turns and has_words else []


def _only_some_times(bar: WrittenBar, chart: Chart) -> tuple[tuple[int, Mark], ...]:
    """A verse's pickup or last word may lie in a repeated introduction, where the singer must not always take it."""
    struck = [symbol.offset for symbol in bar.symbols if symbol.pitches and not symbol.tied_from]
    turns = [turn for turn, played in enumerate(bar.passes, 1) if chart.notes_by_bar[played]]
    is_sung = all(note.sung for played in bar.passes for note in chart.notes_by_bar[played])
    if not struck or not is_sung or not 0 < len(turns) < len(bar.passes):
        return ()
    is_all_but_first = len(turns) == len(bar.passes) - 1 > 1 and 1 not in turns
    remark = "not 1st time" if is_all_but_first else f"{', '.join(map(_ordinal, turns))} time only"
    return ((struck[0], words(remark)),)


def _ordinal(turn: int) -> str:
    return {1: "1st", 2: "2nd", 3: "3rd"}.get(turn, f"{turn}th")


def _joined(markers: Sequence[str]) -> str:
    """Verse 1 and Verse 2 are written once, as Verse 1, 2."""
    names = list(dict.fromkeys(markers))
    split = [found for name in names if (found := re.fullmatch(r"(.*?\D)(\d+)", name))]
    if len(split) == len(names) > 1 and len({found[1] for found in split}) == 1:
        return split[0][1] + ", ".join(found[2] for found in split)
    return " / ".join(names)


def _without_last_minute_names(bars: Sequence[WrittenBar], chart: Chart) -> list[WrittenBar]:
    """A section that was found to start one bar before the reader turns back is named where the reader lands."""
    return [
        replace(bar, label="")
        if bar.navigation.turns_back and not any(chart.bars[played].marker for played in bar.passes)
        else bar
        for bar in bars
    ]


def _with_closing_lines(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """A section starts a line and ends in a double bar."""
    starts = [bool(bar.label or bar.navigation.jump("coda")) for bar in bars]
    closed: list[WrittenBar] = []
    for index, bar in enumerate(bars):
        following = bars[index + 1] if index + 1 < len(bars) else None
        if bar.navigation.plays:
            style = ""
        elif bar.navigation.jump("fine") or not (following or bar.navigation.jump("dalsegno", "dacapo")):
            style = "light-heavy"
        else:
            ends = not following or starts[index + 1] or following.bar.key.fifths != bar.bar.key.fifths
            style = "light-light" * (ends and not (following and following.navigation.opens and not starts[index + 1]))
        # A lone bar would be stretched across the page, so it leads into the next section as a pickup does.
        is_forced = not index or (starts[index] and (not closed[-1].starts_line or bool(bar.navigation.jump("coda"))))
        closed.append(replace(bar, navigation=bar.navigation._replace(bar_line=style), starts_line=is_forced))
    return closed
