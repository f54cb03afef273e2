"""A bar's notes as printed symbols: notes, rests, slashes and cues."""

from collections.abc import Mapping, Sequence

from score2lead.chart import BEAT_SLASH, CUE, HIDDEN, Bar, Note, Syllable, Symbol, Voice, bar_ticks, beat_ticks
from score2lead.layout.verses import Sung
from score2lead.marks import Mark
from score2lead.values import SHAPES, split_bar

type Words = Mapping[int, tuple[Syllable, ...]]


def melody_voice(bar: Bar, notes: Sequence[Note], words: Words, is_pickup: bool) -> Voice:
    """In a lead sheet's own values, as long as its notes still fit them."""
    if bar.voices and _fits(bar.voices[0], notes, bar):
        return tuple(_filled(symbol, notes, words) for symbol in bar.voices[0])
    spans = []
    for note in notes:
        edges = [
            max(note.start, 0),
            *sorted(at for at in words if max(note.start, 0) < at < note.end),
            min(note.end, bar.length),
        ]
        for start, end in zip(edges, edges[1:]):
            spans.append(
                Symbol(start, end - start, note.pitches, start > note.start, end < note.end, None, words.get(start, ()))
            )
    return _split(spans, bar, is_pickup)


def can_be_printed(voice: Voice, bar: Bar) -> bool:
    is_bar_rest = len(voice) == 1 and not voice[0].pitches and not voice[0].look and voice[0].length == bar.length
    brackets = [symbol.tuplet for symbol in voice if symbol.tuplet]
    is_bracketed = sum(each.opens for each in brackets) == sum(each.closes for each in brackets) >= bool(brackets)
    return is_bracketed and (all(symbol.value in SHAPES for symbol in voice) or is_bar_rest)


def _fits(printed: Voice, notes: Sequence[Note], bar: Bar) -> bool:
    if not printed or printed[-1].end != bar.length or not can_be_printed(printed, bar):
        return False
    edges = {bar.length, *(symbol.offset for symbol in printed)}
    return all({max(note.start, 0), min(note.end, bar.length)} <= edges for note in notes) and all(
        symbol.value in SHAPES or not notes for symbol in printed
    )


def _filled(symbol: Symbol, notes: Sequence[Note], words: Words) -> Symbol:
    """Ties stay as they were printed, since one that leads into an ending has no note to lead to."""
    note = next((note for note in notes if note.start <= symbol.offset < note.end), None)
    if note is None:
        return symbol
    return symbol._replace(
        pitches=note.pitches,
        tied_from=symbol.tied_from or note.start < symbol.offset > 0,
        tied_to=symbol.tied_to or note.end > symbol.end,
        lyrics=words.get(symbol.offset, ()),
        look=symbol.look if symbol.look == HIDDEN else "",
    )


def _split(sounding: Sequence[Symbol], bar: Bar, is_pickup: bool, rest_look: str = "") -> Voice:
    """With rests in the gaps, and in values that show the beat."""
    spans, at = [], 0
    for symbol in [*sounding, Symbol(bar.length, 0)]:
        spans += [Symbol(at, symbol.offset - at, look=rest_look)] * (symbol.offset > at) + [symbol] * bool(
            symbol.length
        )
        at = symbol.end
    missing = max(bar_ticks(bar.meter) - bar.length, 0) * is_pickup
    split = split_bar([span._replace(offset=span.offset + missing) for span in spans], bar.meter)
    return tuple(symbol._replace(offset=symbol.offset - missing) for symbol in split)


def cue_voice(bar: Bar, cued: Sequence[Sung], is_pickup: bool) -> Voice:
    """Small notes for the syllables that only a later verse has."""
    starts = sorted({each.offset for each in cued})
    spans = []
    for start, limit in zip(starts, [*starts[1:], bar.length]):
        own = [each for each in cued if each.offset == start]
        length = min(own[0].note.length - own[0].syllable.delay, limit - start)
        lyrics = tuple(each.syllable.with_own_hyphen() for each in own)
        spans.append(Symbol(start, length, own[0].note.pitches[:1], lyrics=lyrics, look=CUE))
    split = _split(spans, bar, is_pickup, HIDDEN)
    # A cue shows where a syllable falls, and needs no tie to show how long it is.
    return tuple(
        symbol._replace(tied_from=False, tied_to=False, pitches=(), look=HIDDEN)
        if symbol.tied_from
        else symbol._replace(tied_to=False)
        for symbol in split
    )


def with_slashes(voice: Voice, bar: Bar) -> Voice:
    """Each whole beat of rest becomes a slash, unless it bears a fermata."""
    beat, symbols = beat_ticks(bar.meter), []
    for symbol in voice:
        if symbol.pitches or symbol.tuplet or symbol.marks or symbol.offset % beat or symbol.length % beat:
            symbols.append(symbol)
        else:
            symbols += [Symbol(at, beat, look=BEAT_SLASH) for at in range(symbol.offset, symbol.end, beat)]
    return tuple(symbols)


def with_marks(voice: Voice, marks: Sequence[tuple[int, Mark]]) -> Voice:
    """Each mark on the symbol that sounds at its offset."""
    return tuple(
        symbol._replace(marks=symbol.marks + tuple(mark for at, mark in marks if symbol.offset <= at < symbol.end))
        for symbol in voice
    )
