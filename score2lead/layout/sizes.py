"""How much room music takes when it is engraved, in staff spaces. MuseScore needs more than verovio, and gets it."""

from collections.abc import Sequence

from score2lead.chart import TICKS, Symbol
from score2lead.marks import Kind
from score2lead.page import WrittenBar
from score2lead.style import text_width
from score2lead.symbols import chord_name

_NOTE, _NOTE_GROWTH, _ACCIDENTAL, _GRACE = 3.0, 0.3, 1.0, 2.0  # a quarter note's, and the power of its length
_NARROWEST_NOTE = 2.15
_LYRIC_LETTER, _LYRIC_GAP, _CHORD_LETTER, _CHORD_GAP = 0.92, 1.0, 1.4, 1.0
_BAR_LINE, _REPEAT_SIGN, _METER, _CLEF, _KEY_SIGN = 1.6, 1.5, 3.0, 4.5, 1.1
_LINE, _LABEL, _ENDING, _VERSE = 11.0, 3.0, 2.5, 2.6


def _symbol_width(symbol: Symbol, fifths: int) -> float:
    spacing = max(_NOTE * (symbol.length / TICKS) ** _NOTE_GROWTH, _NARROWEST_NOTE)
    signs = _ACCIDENTAL * any(not -1 <= pitch.fifths - fifths <= 5 for pitch in symbol.pitches)
    graces = _GRACE * sum(mark.kind == Kind.GRACE for mark in symbol.marks)
    words = max((_LYRIC_LETTER * text_width(each.text) + _LYRIC_GAP for each in symbol.lyrics), default=0)
    return max(spacing + signs + graces, words)


def bar_width(bar: WrittenBar, before: WrittenBar | None) -> float:
    columns: dict[int, float] = {}
    for symbol in (symbol for voice in (bar.symbols, *bar.other_voices) for symbol in voice):
        if symbol.pitches or symbol in bar.symbols:
            columns[symbol.offset] = max(columns.get(symbol.offset, 0), _symbol_width(symbol, bar.bar.key.fifths))
    edges = [at for at, _ in bar.chords] + [bar.bar.length]
    width = sum(each for at, each in columns.items() if at < edges[0])
    for (start, chord), end in zip(bar.chords, edges[1:]):
        under = sum(each for at, each in columns.items() if start <= at < end)
        width += max(under, _CHORD_LETTER * text_width(chord_name(chord)) + _CHORD_GAP)
    signs = _REPEAT_SIGN * (bar.navigation.opens + bool(bar.navigation.plays))
    signs += _METER * (not before or before.bar.meter != bar.bar.meter)
    if before and before.bar.key.fifths != bar.bar.key.fifths:
        signs += _KEY_SIGN * (abs(before.bar.key.fifths) + abs(bar.bar.key.fifths))
    return width + signs + _BAR_LINE


def opening_width(bar: WrittenBar) -> float:
    """Of the clef and the key at the start of a line."""
    return _CLEF + _KEY_SIGN * abs(bar.bar.key.fifths)


def verse_count(bar: WrittenBar) -> int:
    voices = (bar.symbols, *bar.other_voices)
    return max((each.row for voice in voices for symbol in voice for each in symbol.lyrics), default=0)


def line_height(bars: Sequence[WrittenBar], verses: int) -> float:
    has_label = any(bar.label or bar.navigation.jumps for bar in bars)
    has_label |= any(mark.kind != Kind.CLEF for bar in bars for _, mark in bar.marks)
    has_ending = any(bar.navigation.ending or bar.navigation.ending_stops for bar in bars)
    return _LINE + _LABEL * has_label + _ENDING * has_ending + _VERSE * verses
