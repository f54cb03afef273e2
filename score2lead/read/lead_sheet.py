"""One staff with chord symbols is a lead sheet already. It is read as it was written, with nothing inferred."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from math import gcd

from score2lead.chart import (
    BEAT_SLASH,
    CUE,
    HIDDEN,
    RHYTHM_SLASH,
    TICKS,
    Bar,
    Chart,
    Note,
    PartShare,
    Syllable,
    Symbol,
    Tuplet,
    Voice,
    beat_ticks,
)
from score2lead.marks import Kind, Mark
from score2lead.pitches import Key
from score2lead.read.musicxml import clock_of, played_bars
from score2lead.read.musicxml_document import Document, verse_lines
from score2lead.read.musicxml_rows import Printed, SourceBar
from score2lead.read.musicxml_values import QUARTERS_IN, number
from score2lead.route import Form, Slot, sections_from
from score2lead.score import Clock, Meter
from score2lead.style import PART_LABEL
from score2lead.values import SHAPES, can_divide

_ROUNDING = TICKS // 20  # what coarse divisions may take from a tuplet
_FINEST = TICKS // 48  # of the places of chords and marks
_LONGEST_BAR = 48  # quarter notes; a longer one needs bar lines, and so a transcription


def is_lead_sheet(document: Document) -> bool:
    has_symbols = any(bar.chords for bar in document.bars)
    is_barred = all(_FINEST <= bar.length * TICKS <= _LONGEST_BAR * TICKS for bar in document.bars)
    if not (document.may_be_a_lead_sheet and has_symbols and is_barred):
        return False
    return not any(bar.drums or _is_unquantised(bar) for bar in document.bars)


def _is_unquantised(bar: SourceBar) -> bool:
    """Whether its melody has lengths that no note value shows, as when it was played in. That needs a transcription."""
    melody, meter = _voices(bar)[0], bar.meter or Meter(4, 4)
    has_brackets = all(not each.tuplet for each in melody) or any(each.tuplet and each.tuplet.opens for each in melody)
    if has_brackets and all(symbol.value in SHAPES for symbol in melody):
        return False
    beat = beat_ticks(meter)
    beats = groupby((symbol.end for symbol in melody), lambda edge: edge // beat)
    return not all(can_divide(beat, beat // gcd(beat, *edges), meter.compound) for _, edges in beats)


def read_lead_sheet(document: Document) -> tuple[Chart, Form]:
    written, order = document.bars, document.order
    voices = [_voices(bar) for bar in written]
    lengths = [_length(bar, own) for bar, own in zip(written, voices)]
    starts = list(accumulate((lengths[index] for index in order), initial=0))
    clock = clock_of(written, played_bars(written, order))
    notes = _notes(starts, [voices[index][0] for index in order], verse_lines(written, order), clock)
    bars = [_bar(written[i], at, lengths[i], voices[i]) for at, i in zip(starts, order)]
    chords = [(bar.start + _place(at, bar), c) for bar, i in zip(bars, order) for at, c in written[i].chords.items()]
    marks = [(bar.start + _place(at, bar), mark) for bar, i in zip(bars, order) for at, mark in _marks(written[i])]
    marks += [(at + s.offset, mark) for at, i in zip(starts, order) for s in voices[i][0] for mark in s.marks]
    pitches = [pitch.midi for note in notes for pitch in note.pitches]
    name, program, _ = document.parts[0]
    is_bass = any(mark.kind == Kind.CLEF and mark.signs[:1] and mark.signs[0].text == "F" for _, mark in marks[:4])
    chart = Chart(
        title=document.title,
        composer=document.composer,
        bpm=clock.opening_bpm(0, starts[-1] / TICKS),
        notes=tuple(notes),
        chords=tuple(sorted(dict(chords).items(), key=lambda change: change[0])),
        bars=tuple(bars),
        clock=clock,
        marks=tuple(sorted(marks, key=lambda mark: mark[0])),
        feel=next((bar.feel for bar in written if bar.feel), ""),
        clef="bass" if is_bass else "treble",
        credits=_other_credits(document),
        notated=True,
        chords_notated=True,
        parts=(PartShare(name, program, len(pitches), min(pitches, default=0), max(pitches, default=0), 1.0),),
    )
    passes: list[list[int]] = [[] for _ in written]
    for played, index in enumerate(order):
        passes[index].append(played)
    slots = tuple(Slot(tuple(each), bar.navigation, bar.starts_line) for each, bar in zip(passes, written))
    sections = sections_from({index: bar.marker for index, bar in enumerate(bars) if bar.marker}, len(bars))
    return chart, Form(slots, sections, as_written=True)


def _other_credits(document: Document) -> tuple[tuple[str, str], ...]:
    roles: dict[str, str] = {}
    for role, text in document.credits:
        if text not in (document.title, document.composer) and role != PART_LABEL:
            roles[text] = roles.get(text) or ("subtitle" if role.endswith("title") else role)
    return tuple(sorted(((role, text) for text, role in roles.items()), key=lambda credit: credit[0]))


def _place(quarters: float, bar: Bar) -> int:
    return min(round(quarters * TICKS / _FINEST) * _FINEST, max(bar.length - _FINEST, 0))


def _marks(bar: SourceBar) -> list[tuple[float, Mark]]:
    """Those on notes come with their symbols."""
    return [(at, mark) for at, _, mark in bar.marks if mark.kind != Kind.ON_NOTE]


def _length(bar: SourceBar, voices: Sequence[Voice]) -> int:
    stated, ends = round(bar.length * TICKS), [voice[-1].end for voice in voices if voice]
    is_full = bar.meter is not None and bar.length == bar.meter.quarters
    return max([stated] * (is_full or all(abs(stated - end) > _ROUNDING for end in ends)) + ends)


def _bar(source: SourceBar, start: int, length: int, voices: Sequence[Voice]) -> Bar:
    """The melody's pitches, words and marks are the chart's, and are not stored again."""
    main = tuple(each._replace(pitches=(), lyrics=(), marks=()) if _sounds(each) else each for each in voices[0])
    main = tuple(each._replace(marks=()) for each in main)
    meter, key = source.meter or Meter(4, 4), source.keys.get(0, Key(0))
    return Bar(start, length, meter, key, source.marker, voices=(main, *voices[1:]), time_symbol=source.time_symbol)


def _sounds(symbol: Symbol) -> bool:
    return bool(symbol.pitches) and symbol.look != CUE


def _voices(bar: SourceBar) -> list[Voice]:
    """The first that has the melody, then the others."""
    voices: list[list[Symbol]] = []
    for printed in bar.printed:
        if printed.pitch is None and not printed.is_slash and printed.offset >= bar.length - _ROUNDING / TICKS:
            continue  # a surplus rest
        symbol = _symbol(printed)
        if printed.element.find("chord") is not None and voices:
            top = voices[-1][-1]
            pitches = tuple(sorted({*top.pitches, *symbol.pitches}, reverse=True))
            marks, lyrics = top.marks + symbol.marks, top.lyrics or symbol.lyrics
            voices[-1][-1] = top._replace(pitches=pitches, marks=marks, lyrics=lyrics)
            continue
        if not voices or symbol.offset < voices[-1][-1].end - _ROUNDING:
            voices.append([])
        end = voices[-1][-1].end if voices[-1] else 0
        if symbol.offset > end + _ROUNDING:
            voices[-1].append(Symbol(end, symbol.offset - end, look=HIDDEN))
            end = symbol.offset
        room = round(bar.length * TICKS) - end
        is_overlong_rest = not symbol.pitches and symbol.length > room + _ROUNDING and room > 0
        voices[-1].append(symbol._replace(offset=end, length=room if is_overlong_rest else symbol.length))
    return [tuple(voice) for voice in sorted(voices, key=lambda voice: not any(map(_sounds, voice)))] or [()]


def _symbol(printed: Printed) -> Symbol:
    note, tuplet = printed.element, None
    actual, normal = (int(number(note.findtext(f"time-modification/{name}-notes"))) for name in ("actual", "normal"))
    if actual > 0 and normal > 0 and actual != normal:
        edges = [bracket.get("type") for bracket in note.iterfind("notations/tuplet")]
        tuplet = Tuplet(actual, normal, "start" in edges, "stop" in edges)
    value = QUARTERS_IN.get(note.findtext("type") or "", 0) * (2 - 0.5 ** len(note.findall("dot")))
    meant, length = round(TICKS * value * (normal / actual if tuplet else 1)), max(round(printed.duration * TICKS), 1)
    ties = [tie.get("type") for tie in note.iter("tie", "tied")]
    lyrics = (Syllable(s.text, s.continues, row=row, extends=s.extends) for row, s in sorted(printed.lyrics.items()))
    return Symbol(
        offset=round(printed.offset * TICKS / _FINEST) * _FINEST,
        length=meant if abs(meant - length) <= min(_ROUNDING, length // 8) else length,
        pitches=(printed.pitch,) if printed.pitch else (),
        tied_from="stop" in ties,
        tied_to="start" in ties,
        tuplet=tuplet,
        lyrics=tuple(lyrics),
        look=_look(printed),
        courtesy=note.find("accidental") is not None,
        marks=(printed.mark._replace(pitches=()),) if printed.mark else (),
    )


def _look(printed: Printed) -> str:
    note = printed.element
    if printed.is_slash:
        has_stem = note.findtext("notehead") == "slash" and note.findtext("stem") != "none"
        return RHYTHM_SLASH if has_stem else BEAT_SLASH
    if note.get("print-object") == "no":
        return HIDDEN
    return CUE if note.find("cue") is not None else ""


def _notes(
    starts: Sequence[int], melodies: Sequence[Voice], verses: Iterator[dict[int, dict[int, int]]], clock: Clock
) -> list[Note]:
    """As played, with ties joined. Each pass has its own verse."""
    notes: list[Note] = []
    for start, voice, lines in zip(starts, melodies, (parts.get(0, {}) for parts in verses)):
        for symbol in filter(_sounds, voice):
            at, held = start + symbol.offset, notes[-1] if notes else None
            lyrics = [each._replace(line=lines[each.row]) for each in symbol.lyrics if each.row in lines]
            if held and symbol.tied_from and held.end == at and held.pitches == symbol.pitches:
                later = tuple(each._replace(delay=at - held.start) for each in lyrics)
                notes[-1] = held._replace(length=held.length + symbol.length, lyrics=held.lyrics + later)
            else:
                notes.append(Note(at, symbol.length, symbol.pitches, tuple(lyrics), 0, symbol.pitches[0].midi))
    seconds = clock.to_seconds([note.start / TICKS for note in notes]).tolist()
    return [note._replace(source_seconds=at) for note, at in zip(notes, seconds)]
