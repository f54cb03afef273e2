"""The written bars as MusicXML measures."""

from math import gcd

from lxml.etree import _Element as Element

from score2lead.chart import TICKS, bar_ticks, between
from score2lead.marks import SWING_16THS, Kind, Mark, Sign
from score2lead.page import Page, WrittenBar
from score2lead.pitches import spell_near
from score2lead.route import LANDINGS, Jump, Navigation, ending_numbers
from score2lead.write.beams import beams_of
from score2lead.write.extenders import extender_stops
from score2lead.write.musicxml_harmony import add_harmony
from score2lead.write.musicxml_notes import NoteWriter
from score2lead.write.xml import add, add_fields, add_sign

_CLEFS = {"treble": (Sign("sign", "G"), Sign("line", "2")), "bass": (Sign("sign", "F"), Sign("line", "4"))}


def add_measures(part: Element, page: Page) -> None:
    writer = _MeasureWriter(page)
    endings = ending_numbers([bar.navigation for bar in page.bars])
    for bar, before, ending in zip(page.bars, [None, *page.bars], endings):
        writer.add(part, bar, before, ending)


class _MeasureWriter:
    def __init__(self, page: Page) -> None:
        self.page = page
        lengths = {each.length for bar in page.bars for voice in (bar.symbols, *bar.other_voices) for each in voice}
        self.unit = gcd(TICKS, *lengths, *(at for bar in page.bars for at, _ in (*bar.chords, *bar.marks)))
        self.notes = NoteWriter(self.unit, page.chart.clef)
        self.extender_stops = extender_stops(page.bars)

    def add(self, part: Element, bar: WrittenBar, before: WrittenBar | None, ending: tuple[int, ...]) -> None:
        measure = add(part, "measure", number=bar.number, implicit="yes" * (bar.number == 0))
        if before and bar.starts_line:
            add(measure, "print", new_system="yes")
        _add_opening_line(measure, bar.navigation)
        self._attributes(measure, bar, before)
        if bar.label:
            add(add(_direction(measure), "direction-type"), "rehearsal", bar.label, enclosure="rectangle")
        for jump in (jump for jump in bar.navigation.jumps if jump.kind in LANDINGS):
            _add_jump(measure, jump)
        if not before and self.page.chart.feel:
            pair = "16th" if self.page.chart.feel == SWING_16THS else "eighth"
            add_fields(add(measure, "sound"), "swing", first=2, second=1, swing_type=pair)
        self._voices(measure, bar, before is None)
        for jump in (jump for jump in bar.navigation.jumps if jump.kind not in LANDINGS):
            _add_jump(measure, jump)
        _add_closing_line(measure, bar.navigation, ending)

    def _attributes(self, measure: Element, written: WrittenBar, before: WrittenBar | None) -> None:
        attributes, bar = add(measure, "attributes"), written.bar
        if not before:
            add(attributes, "divisions", TICKS // self.unit)
        if not before or before.bar.key.fifths != bar.key.fifths:
            add_fields(attributes, "key", fifths=bar.key.fifths, mode=bar.key.mode)
        if not before or (before.bar.meter, before.bar.time_symbol) != (bar.meter, bar.time_symbol):
            time = add_fields(attributes, "time", beats=bar.meter.beats, beat_type=bar.meter.unit)
            if bar.time_symbol:
                time.set("symbol", bar.time_symbol)
        clefs = [mark.signs for at, mark in written.marks if mark.kind == Kind.CLEF and not at]
        for clef in clefs[-1:] or [_CLEFS[self.page.chart.clef]] * (not before):
            add_sign(attributes, Sign("clef", parts=clef))
        if not before and (semitones := self.page.part.written_above):
            steps = (7 * semitones - spell_near(semitones, -0.5)) // 12
            add_fields(attributes, "transpose", diatonic=-steps, chromatic=-semitones)
        if not len(attributes):
            measure.remove(attributes)

    def _voices(self, measure: Element, bar: WrittenBar, is_first: bool) -> None:
        self.notes.start_bar(bar.bar)
        missing = max(bar_ticks(bar.bar.meter) - bar.bar.length, 0) * is_first
        position = 0
        for number, voice in enumerate((bar.symbols, *bar.other_voices), 1):
            if position:
                add_fields(measure, "backup", duration=position // self.unit)
            stem = "" if not bar.other_voices else "up" if number == 1 else "down"
            for symbol, beams in zip(voice, beams_of(voice, bar.bar.meter, missing)):
                if number == 1:
                    self._above(measure, bar, symbol.offset, symbol.end)
                stops = self.extender_stops.get((bar.number, symbol.offset), ()) if number == 1 else ()
                self.notes.add(measure, symbol, beams, number, stem, stops)
                position = symbol.end
        if position < bar.bar.length:
            add_fields(measure, "forward", duration=(bar.bar.length - position) // self.unit)

    def _above(self, measure: Element, bar: WrittenBar, start: int, end: int) -> None:
        """The marks and chords of one symbol's time."""
        numbered_in = bar.bar.key if self.page.style.numbers else None
        for at, mark in bar.marks:
            if start <= at < end and mark.kind == Kind.DIRECTION:
                _add_direction(measure, mark, (at - start) // self.unit)
            elif start <= at < end and mark.kind == Kind.CLEF and at:
                add_sign(add(measure, "attributes"), Sign("clef", parts=mark.signs))
        alternates = [(at, mark.chord) for at, mark in bar.marks if mark.kind == Kind.ALTERNATE_CHORD]
        for chords, is_alternate in ((bar.chords, False), (alternates, True)):
            for at, chord in between(chords, start, end):
                for harmony in add_harmony(measure, chord, numbered_in, is_alternate):
                    if at > start:
                        add(harmony, "offset", (at - start) // self.unit)


def _direction(measure: Element, below: bool = False) -> Element:
    return add(measure, "direction", placement="below" if below else "above")


def _add_direction(measure: Element, mark: Mark, offset: int) -> None:
    holder = _direction(measure, mark.below) if mark.signs else measure
    for sign in mark.signs:
        add_sign(add(holder, "direction-type"), sign)
    if offset and mark.signs:
        add(holder, "offset", offset)
    if mark.bpm:
        add(holder, "sound", tempo=f"{mark.bpm:g}")


def _add_jump(measure: Element, jump: Jump) -> None:
    direction = _direction(measure)
    if jump.sign:
        add(add(direction, "direction-type"), jump.sign)
    if jump.words:
        add(add(direction, "direction-type"), "words", jump.words, justify=None if jump.kind in LANDINGS else "right")
    add(direction, "sound", **{jump.kind: "yes" if jump.kind in ("dacapo", "fine") else jump.name})


def _numbers(passes: tuple[int, ...]) -> str:
    return ", ".join(map(str, passes))


def _add_opening_line(measure: Element, navigation: Navigation) -> None:
    if not (navigation.opens or navigation.ending):
        return
    line = add(measure, "barline", location="left")
    add(line, "bar-style", "heavy-light" if navigation.opens else "regular")  # MuseScore complains without one
    if passes := navigation.ending:
        is_long_run = len(passes) > 3 and passes[-1] - passes[0] == len(passes) - 1
        text = f"{passes[0]}.–{passes[-1]}." if is_long_run else ", ".join(f"{turn}." for turn in passes)
        add(line, "ending", text, number=_numbers(passes), type="start")
    if navigation.opens:
        add(line, "repeat", direction="forward")


def _add_closing_line(measure: Element, navigation: Navigation, ending: tuple[int, ...]) -> None:
    closes_ending = bool(ending and (navigation.ending_stops or navigation.plays))
    if not (navigation.plays or navigation.bar_line or closes_ending):
        return
    line = add(measure, "barline", location="right")
    add(line, "bar-style", "light-heavy" if navigation.plays else navigation.bar_line or "regular")
    if closes_ending:
        add(line, "ending", number=_numbers(ending), type="stop" if navigation.plays else "discontinue")
    if navigation.plays:
        times = navigation.plays if navigation.plays != 2 else None
        add(line, "repeat", direction="backward", times=times, after_jump="yes" * navigation.after_jump)
