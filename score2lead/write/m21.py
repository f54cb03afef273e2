"""A LeadSheet as a music21 score. All notation is already decided, so music21 has nothing to work out."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from itertools import groupby

from music21 import (
    bar,
    chord,
    clef,
    duration,
    expressions,
    harmony,
    instrument,
    interval,
    key,
    metadata,
    meter,
    note,
    pitch,
    spanner,
    stream,
    tempo,
    tie,
)

from score2lead.notate.timeline import bar_ticks
from score2lead.pitches import letter_and_alter
from score2lead.score import Meter
from score2lead.sheet import TICKS, LeadSheet, Pitch, Symbol, WrittenBar
from score2lead.symbols import QUALITIES, Chord, Degree
from score2lead.write.beams import Beam, beams_of

_TIES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}
_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}
_SEVENTH_SUS = "sus4(b7)"
_SOUNDING = {2: "M-2", 7: "P-5", 9: "M-6"}


def to_music21(sheet: LeadSheet) -> stream.Score:
    part, writer = stream.Part(), _BarWriter()
    player = instrument.Instrument()
    player.partId, player.instrumentId, player.partName = "P1", "P1-I1", sheet.instrument or "Melody"
    player.instrumentName, player.midiProgram = "Melody", 0
    if sheet.written_above:
        player.transposition = interval.Interval(_SOUNDING[sheet.written_above])
    part.atSoundingPitch = False
    part.coreInsert(0, player)
    has_pickup = sheet.written[0].bar.length < bar_ticks(sheet.written[0].bar.meter)
    measures, start = [], 0
    for index, written in enumerate(sheet.written):
        measure = writer.measure(written, sheet.written[index - 1] if index else None, index + (not has_pickup))
        part.coreInsert(_quarters(start), measure)
        measures.append(measure)
        start += written.bar.length
    _open_with_markings(measures[0], sheet)
    if not sheet.written[-1].plays:
        measures[-1].rightBarline = bar.Barline("final")
    for ending, run in groupby(zip(sheet.written, measures), key=lambda pair: pair[0].ending):
        if ending:
            part.coreInsert(0, spanner.RepeatBracket([measure for _, measure in run], number=ending))
    part.coreElementsChanged()
    score = stream.Score([part])
    score.insert(0, metadata.Metadata(title=sheet.title or "Lead sheet", composer=sheet.composer or " "))
    return score


def _open_with_markings(measure: stream.Measure, sheet: LeadSheet) -> None:
    measure.insert(0, clef.BassClef() if sheet.clef == "bass" else clef.TrebleClef())
    beat = 1.5 if sheet.bars[0].meter.compound else 1.0
    measure.insert(0, tempo.MetronomeMark(number=max(round(sheet.bpm / beat), 1), referent=beat))
    if words := ", ".join(filter(None, (sheet.feel, sheet.instrument))):
        measure.insert(0, expressions.TextExpression(words))


@cache
def _quarters(ticks: int) -> float | Fraction:
    return ticks / TICKS if ticks % 315 == 0 else Fraction(ticks, TICKS)


@cache
def _written_value(ticks: int) -> duration.DurationTuple:
    """Worked out here and once: left until export, it makes music21 sort the bar again for every note."""
    return duration.durationTupleFromQuarterLength(_quarters(ticks))


def _pitch(fifths: int, midi: int | None = None) -> pitch.Pitch:
    letter, alter = letter_and_alter(fifths)
    octave = None if midi is None else (midi - alter) // 12 - 1
    return pitch.Pitch(step=letter, octave=octave, accidental=alter or None)  # type: ignore[arg-type]


def _chord_symbol(named: Chord | None) -> harmony.ChordSymbol:
    """Set field by field, since music21 reads the figure Bb7 as B7."""
    if named is None:
        return harmony.NoChord()
    symbol, quality, degrees = harmony.ChordSymbol(), QUALITIES[named.quality], list(named.degrees)
    symbol.root(_pitch(named.root))
    symbol.bass(_pitch(named.bass), allow_add=True)
    symbol.inversion(0, transposeOnSet=False)
    symbol.chordKind, symbol.chordKindStr = quality.kind, quality.suffix
    if named.quality == _SEVENTH_SUS:  # MusicXML has no such kind
        symbol.chordKind, symbol.chordKindStr = QUALITIES["sus4"].kind, "sus4"
        degrees.insert(0, Degree(7, 0, "add"))
    for degree in degrees:
        change = harmony.ChordStepModification(degree.action, degree.value, degree.alter)
        symbol.addChordStepModification(change, updatePitches=False)
    return symbol


class _BarWriter:
    """Remembers which accidentals are in force, and which words are unfinished."""

    def __init__(self) -> None:
        self.altered: dict[int, int] = {}
        self.open_words: dict[int, bool] = {}

    def measure(self, written: WrittenBar, before: WrittenBar | None, number: int) -> stream.Measure:
        measure, own = stream.Measure(number=number), written.bar
        self.altered = {}
        if not before or before.bar.key.fifths != own.key.fifths:
            signature = key.KeySignature(own.key.fifths)
            signature.mode = "minor" if own.key.minor else "major"  # type: ignore[attr-defined]
            measure.coreInsert(0, signature)
        if not before or before.bar.meter != own.meter:
            measure.coreInsert(0, meter.TimeSignature(str(own.meter)))
        if own.length < bar_ticks(own.meter):
            measure.paddingLeft = _quarters(bar_ticks(own.meter) - own.length)
            measure.showNumber = stream.enums.ShowNumber.NEVER
        if written.label:
            mark = expressions.RehearsalMark(written.label)
            mark.style.enclosure = "rectangle"
            measure.coreInsert(0, mark)
        for offset, named in written.chords:
            measure.coreInsert(_quarters(offset), _chord_symbol(named))
        for symbol, beams in zip(written.symbols, beams_of(written)):
            measure.coreInsert(_quarters(symbol.offset), self._symbol(symbol, beams, own.key.fifths, own.meter))
        if written.plays > 2:
            measure.coreInsert(
                _quarters(written.symbols[-1].offset), expressions.TextExpression(f"{written.plays} times")
            )
        measure.coreElementsChanged()
        if written.opens_repeat:
            measure.leftBarline = bar.Repeat("start")
        if written.plays:
            measure.rightBarline = bar.Repeat("end", times=written.plays if written.plays > 2 else None)
        return measure

    def _symbol(self, symbol: Symbol, beams: list[Beam], fifths: int, time: Meter) -> note.GeneralNote:
        length = duration.Duration(durationTuple=_written_value(symbol.value))
        if symbol.tuplet:
            actual, normal, opens, closes = symbol.tuplet
            tuplet = duration.Tuplet(actual, normal, length.components[0], length.components[0])
            tuplet.type = "start" if opens else "stop" if closes else None
            length.appendTuplet(tuplet)
        if not symbol.pitches:
            rest = note.Rest(duration=length)
            rest.fullMeasure = symbol.length == bar_ticks(time)
            return rest
        pitches = [self._shown(each, fifths, symbol.tied_from) for each in reversed(symbol.pitches)]
        sound = chord.Chord(pitches, duration=length) if pitches[1:] else note.Note(pitches[0], duration=length)
        if kind := _TIES.get((symbol.tied_from, symbol.tied_to)):
            sound.tie = tie.Tie(kind)
        for beam in beams:
            sound.beams.append(*beam)
        for text, continues, line in symbol.lyrics:
            syllabic = _SYLLABIC[self.open_words.get(line, False), continues]
            sound.lyrics.append(note.Lyric(text, line + 1, applyRaw=True, syllabic=syllabic))  # type: ignore[arg-type]
            self.open_words[line] = continues
        return sound

    def _shown(self, written: Pitch, key_fifths: int, is_tied: bool) -> pitch.Pitch:
        shown, alter = _pitch(written.fifths, written.midi), letter_and_alter(written.fifths)[1]
        line = written.midi - alter
        in_signature = -((written.fifths - 7 * alter + 1 - key_fifths) // 7)
        needs_sign = alter != self.altered.get(line, in_signature) and not is_tied
        if needs_sign:
            self.altered[line] = alter
            shown.accidental = shown.accidental or pitch.Accidental(0)
        if shown.accidental:
            shown.accidental.displayStatus = needs_sign
        return shown
