"""One input with its own options and edits, and the sheet that it becomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from score2lead.analysis import Analysis
from score2lead.chart import BarDoubt, Chart, Note, between
from score2lead.edits.apply import LineOf, with_edits, with_meters
from score2lead.edits.bars import with_key
from score2lead.edits.entries import BarEdit
from score2lead.form.improvised import with_improvised_solos
from score2lead.marks import metronome
from score2lead.options import Options
from score2lead.read.text import clean
from score2lead.route import Form
from score2lead.score import MISSING_TUNE, Score
from score2lead.selection.hints import find_parts
from score2lead.selection.melody import Selection
from score2lead.sheet import LeadSheet
from score2lead.transcribe import Transcriber, part_shares
from score2lead.transcribe.doubts import triplet_doubts

_WORKING_NAME = re.compile("[a-z0-9_]+")
_CUT_AT = 16  # characters, by hardware sequencers
_SHORTEST_TITLE = 3  # letters; the marker A in a.mid names a section


@dataclass(frozen=True)
class Song:
    music: Analysis | tuple[Chart, Form]  # a score to take a melody from, or a lead sheet
    options: Options
    edits: Sequence[BarEdit] = ()
    name: str = ""  # the title, where nothing else gives one


def titled(score: Score, name: str) -> Score:
    """A first marker that spells the file's name, as "Last Sunday" does in 49-last-sunday.mid, is the title."""
    marker = score.markers[0][1] if score.markers else ""
    own, wanted = ([each for each in text.casefold() if each.isalpha()] for text in (marker, name))
    return replace(score, title=score.title or marker) if own == wanted and len(own) >= _SHORTEST_TITLE else score


def sheet_of(song: Song, selection: Selection | None) -> LeadSheet:
    """A lead sheet needs no selection."""
    if isinstance(song.music, Analysis):
        assert selection
        return _transcribed(song, song.music, selection)
    chart, form = song.music

    def own_line(_: Sequence[str], start: int, end: int) -> Sequence[Note]:
        return between(chart.notes, start, end)

    keeps_bars = not any(edit.meter for edit in song.edits)
    return _edited(song, _overridden(chart, song.options), form if keeps_bars else None, own_line)


def _transcribed(song: Song, analysis: Analysis, selection: Selection) -> LeadSheet:
    score = analysis.score
    transcriber = Transcriber(analysis, selection, song.options.tempo)
    chart = with_improvised_solos(transcriber.chart) if song.options.repeats else transcriber.chart
    chart = replace(chart, doubts=_open_doubts(chart, score, song.options))
    facts = {
        "beats": f"tempo {chart.bpm:.0f}",
        "bars": f"meter {chart.bars[0].meter}",
        "key": f"key {score.keys[0][1].name}",
    }

    def line_of(parts: Sequence[str], start: int, end: int) -> Sequence[Note]:
        return transcriber.line_of(find_parts(score, parts), start, end)

    sheet = _edited(song, replace(chart, inferred=tuple(facts[name] for name in analysis.inferred)), None, line_of)
    return replace(sheet, chart=replace(sheet.chart, parts=part_shares(score, sheet.chart))) if song.edits else sheet


def _open_doubts(chart: Chart, score: Score, options: Options) -> tuple[BarDoubt, ...]:
    """Without those that the options have settled."""
    heard = [doubt for doubt in chart.doubts if not (options.chords_only and doubt.what == MISSING_TUNE)]
    return tuple(sorted([*heard, *(() if options.meter else triplet_doubts(chart, score))]))


def _overridden(chart: Chart, options: Options) -> Chart:
    """A lead sheet, with the key and tempo that the call gives it."""
    chart = with_key(chart, range(len(chart.bars)), key) if (key := options.given_key) else chart
    if options.tempo is None:
        return chart
    others = [(at, mark) for at, mark in chart.marks if at or not mark.bpm]
    clock = replace(chart.clock, seconds=chart.clock.seconds * chart.bpm / options.tempo)
    marks = ((0, metronome(options.tempo, chart.bars[0].meter.compound)), *others)
    return replace(chart, bpm=options.tempo, marks=marks, clock=clock)


def _title(chart: Chart, name: str) -> str:
    """A sequence's working name, such as "ya" or "mix2", gives way to a file name that was written with more care."""
    title = chart.title
    is_careless = (_WORKING_NAME.fullmatch(title) and name != name.lower()) or _is_cut_short(title, name)
    if not title or (is_careless and not chart.notated):
        return name.replace("_", " ")
    return title if chart.notated or " " in title else title.replace("_", " ")


def _is_cut_short(title: str, name: str) -> bool:
    """It breaks off within a word that the file's name spells out."""
    own, words = title.casefold().split(" "), name.casefold().replace("_", " ").split()
    is_unfinished = own[-1] not in words and any(word.startswith(own[-1]) for word in words)
    return len(title) == _CUT_AT and own[0] in words and is_unfinished


def _edited(song: Song, chart: Chart, form: Form | None, line_of: LineOf) -> LeadSheet:
    options = song.options
    title = _title(chart, song.name) if options.title is None else options.title
    composer = chart.composer if options.composer is None else options.composer
    chart = with_meters(replace(chart, title=clean(title), composer=clean(composer)), song.edits)
    sheet = LeadSheet(chart, options.style, options.repeats, form)
    return replace(sheet, chart=with_edits(chart, sheet.form, song.edits, line_of)) if song.edits else sheet
