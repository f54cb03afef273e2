"""Notes, rests, slashes and their words as MusicXML."""

from collections.abc import Sequence

from lxml.etree import _Element as Element

from score2lead.chart import BEAT_SLASH, CUE, HIDDEN, RHYTHM_SLASH, Bar, Syllable, Symbol, bar_ticks
from score2lead.marks import Kind, Mark, Sign
from score2lead.pitches import Pitch, letter_and_alter
from score2lead.values import SHAPES
from score2lead.write.xml import add, add_fields, add_sign

_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}
_ACCIDENTALS = {
    -2: "flat-flat",
    -1: "flat",
    0: "natural",
    1: "sharp",
    2: "double-sharp",
    3: "triple-sharp",
    -3: "triple-flat",
}
_MIDDLE_LINE = {"treble": Pitch(71, 5), "bass": Pitch(50, 2)}
_OF_THE_GRACE_ITSELF = ("grace", "type", "accidental")


class NoteWriter:
    """Remembers which accidentals are in force, and which words are unfinished."""

    def __init__(self, ticks_a_division: int, clef: str) -> None:
        self.unit, self.clef = ticks_a_division, clef
        self.open_words: dict[int, bool] = {}
        self.altered: dict[int, int] = {}

    def start_bar(self, bar: Bar) -> None:
        self.bar = bar
        self.altered.clear()

    def add(
        self, measure: Element, symbol: Symbol, beams: Sequence[str], voice: int, stem: str, stops: Sequence[int]
    ) -> None:
        """`stops` are the rows of words whose extenders end here."""
        for grace in (mark for mark in symbol.marks if mark.kind == Kind.GRACE):
            self._grace(measure, grace, voice)
        is_slash = symbol.look in (BEAT_SLASH, RHYTHM_SLASH)
        pitches: Sequence[Pitch | None] = [self._slash_pitch()] if is_slash else symbol.pitches[::-1] or [None]
        signs = [sign for mark in symbol.marks if mark.kind == Kind.ON_NOTE for sign in mark.signs]
        ties = ["stop"] * symbol.tied_from + ["start"] * symbol.tied_to
        for index, pitch in enumerate(pitches):
            note = self._note(measure, symbol, pitch, bool(index), ties, voice)
            if pitch and (stem or symbol.look == BEAT_SLASH):
                add(note, "stem", "none" if symbol.look == BEAT_SLASH else stem)
            if is_slash:
                note.set("dynamics", "0")
                add(note, "notehead", "slash")
            for head in [sign for sign in signs if sign.name == "notehead" and not is_slash][:1]:
                add_sign(note, head)
            for level, beam in enumerate(() if index else beams, 1):
                add(note, "beam", beam, number=level)
            _add_notations(note, ties, symbol if not index else None, () if index else signs)
            for syllable in () if index else symbol.lyrics:
                self._lyric(note, syllable)
            for row in () if index else stops:
                add(add(note, "lyric", number=row), "extend", type="stop")

    def _note(
        self, measure: Element, symbol: Symbol, pitch: Pitch | None, in_chord: bool, ties: list[str], voice: int
    ) -> Element:
        note = add(measure, "note", print_object="no" if symbol.look == HIDDEN else None)
        for flag in ["cue"] * (symbol.look == CUE) + ["chord"] * in_chord:
            add(note, flag)
        is_bar_rest = not pitch and symbol.length == self.bar.length
        is_bar_rest &= symbol.length == bar_ticks(self.bar.meter) or symbol.value not in SHAPES
        if pitch:
            _add_pitch(note, pitch)
        else:
            add(note, "rest", measure="yes" * is_bar_rest)
        add(note, "duration", symbol.length // self.unit)
        for tie in ties if symbol.look != CUE else ():
            add(note, "tie", type=tie)
        add(note, "voice", voice)
        if not is_bar_rest and symbol.value in SHAPES:
            name, dots = SHAPES[symbol.value]
            add(note, "type", name, size="cue" if symbol.look == CUE else None)
            for _ in range(dots):
                add(note, "dot")
        if pitch and symbol.pitches and (symbol.courtesy or not symbol.tied_from):
            self._accidental(note, pitch, symbol.courtesy and len(symbol.pitches) == 1)
        if symbol.tuplet:
            add_fields(note, "time-modification", actual_notes=symbol.tuplet.actual, normal_notes=symbol.tuplet.normal)
        return note

    def _grace(self, measure: Element, grace: Mark, voice: int) -> None:
        own = {sign.name: sign for sign in grace.signs}
        for index, pitch in enumerate(grace.pitches):
            note = add(measure, "note")
            add_sign(note, own["grace"])
            if index:
                add(note, "chord")
            _add_pitch(note, pitch)
            add(note, "voice", voice)
            add_sign(note, own["type"])
            self._accidental(note, pitch, "accidental" in own and not index)
            _add_notations(
                note, [], None, [sign for sign in grace.signs if sign.name not in _OF_THE_GRACE_ITSELF and not index]
            )

    def _in_signature(self, natural: int) -> int:
        return -((natural + 1 - self.bar.key.fifths) // 7)

    def _slash_pitch(self) -> Pitch:
        """The middle line as the key has it, so that no program adds an accidental."""
        line = _MIDDLE_LINE[self.clef]
        alter = self._in_signature(line.fifths)
        return Pitch(line.midi + alter, line.fifths + 7 * alter)

    def _accidental(self, note: Element, pitch: Pitch, is_wanted: bool) -> None:
        alter = letter_and_alter(pitch.fifths)[1]
        line = pitch.midi - alter
        if is_wanted or alter != self.altered.get(line, self._in_signature(pitch.fifths - 7 * alter)):
            self.altered[line] = alter
            add(note, "accidental", _ACCIDENTALS[max(min(alter, 3), -3)])

    def _lyric(self, note: Element, syllable: Syllable) -> None:
        syllabic = _SYLLABIC[self.open_words.get(syllable.row, False), syllable.continues]
        self.open_words[syllable.row] = syllable.continues
        lyric = add_fields(note, "lyric", syllabic=syllabic, text=syllable.text)
        lyric.set("number", str(syllable.row))
        if syllable.extends:
            add(lyric, "extend")


def _add_pitch(note: Element, pitch: Pitch) -> None:
    letter, alter = letter_and_alter(pitch.fifths)
    add_fields(note, "pitch", step=letter, alter=alter or None, octave=min(max(pitch.octave, 0), 9))


def _add_notations(note: Element, ties: Sequence[str], symbol: Symbol | None, signs: Sequence[Sign]) -> None:
    tuplet = symbol and symbol.tuplet
    brackets = ["start"] * tuplet.opens + ["stop"] * tuplet.closes if tuplet else []
    signs = [sign for sign in signs if sign.name != "notehead"]
    if ties or brackets or signs:
        notations = add(note, "notations")
        for tie in ties:
            add(notations, "tied", type=tie)
        for bracket in brackets:
            add(notations, "tuplet", type=bracket)
        for sign in signs:
            add_sign(notations, sign)
