"""One part's <measure> elements to rows."""

import math
from itertools import groupby
from typing import NamedTuple

from lxml.etree import _Element as Element

from score2lead.marks import SWING, SWING_16THS, Kind, Mark, Sign
from score2lead.pitches import Key, Pitch, pitch_class, spell_near
from score2lead.read.musicxml_lyrics import LyricReader
from score2lead.read.musicxml_rows import Printed, SourceBar, VoiceExtent, WrittenNote
from score2lead.read.musicxml_values import (
    bpm_of,
    chord_of,
    feel_in,
    is_chord_symbol,
    meter_of,
    number,
    sign_of,
    spelled,
    words_of,
)
from score2lead.read.repeats import WITH_REPEATS, jumps_of, with_barline, with_jumps
from score2lead.read.text import clean
from score2lead.score import Meter
from score2lead.symbols import Chord

_FORTE_VELOCITY = 90
_SLOWEST, _FASTEST = 5, 1000  # quarter notes a minute; programs write others to mean a pause or a skip
_OPENING_BARS = 2  # a pickup and the first full one; a later marking holds only for its section
_NOT_EXPRESSION = ("tied", "tuplet", "footnote", "level")
_NOT_A_DIRECTION = ("rehearsal", "segno", "coda", "image")


class Transposition(NamedTuple):
    semitones: int = 0
    fifths: int = 0


class PartReader:
    """Carries one part's divisions, transposition, key and dynamics from bar to bar."""

    def __init__(self, index: int, kit: frozenset[str | None], is_all_kit: bool) -> None:
        """`kit` has the ids of the part's unpitched instruments."""
        self.index, self.bars_read = index, 0
        self.kit, self.is_all_kit = kit, is_all_kit
        self.percussion_clef = self.in_slashes = False
        self.divisions, self.velocity, self.staves = 1.0, 80, 1
        self.transposition = Transposition()
        self.staff_transpositions: dict[str | None, Transposition] = {}
        self.written_key: Key | None = None
        self.meter: Meter | None = None
        self.time_symbol = ""
        self.tablature_staves: set[str] = set()
        self.lyrics = LyricReader()

    def read(self, measure: Element, bar: SourceBar, keeps_print: bool) -> None:
        now = onset = 0.0
        symbols: dict[float, list[Chord | None]] = {}
        lengths: dict[float, float] = {}
        voices = [VoiceExtent()]
        for item in measure:
            tag = item.tag
            if tag == "note":
                onset, now = self._note(item, bar, onset, now, voices[-1], keeps_print)
                lengths.setdefault(onset, now - onset)
            elif tag == "backup":
                now = max(now - self._quarters(item.findtext("duration")), 0.0)
                voices.append(VoiceExtent())
            elif tag == "forward":
                now += max(self._quarters(item.findtext("duration")), 0.0)
                voices[-1].end = max(voices[-1].end, min(now, self.meter.quarters) if self.meter else now)
            elif tag == "attributes":
                self._attributes(item, bar, now)
            elif tag == "harmony" and is_chord_symbol(item):
                at, chord = max(now + self._quarters(item.findtext("offset")), 0.0), chord_of(item)
                chord = chord and chord.moved(self.transposition.fifths)
                if item.get("type") == "alternate":
                    bar.marks.append((at, self.index, Mark(Kind.ALTERNATE_CHORD, chord=chord)))
                else:
                    symbols.setdefault(at, []).append(chord)
            elif tag in ("direction", "sound"):
                self._direction(item, bar, now)
            elif tag == "barline":
                bar.navigation = with_barline(bar.navigation, item)
            elif tag == "print":
                bar.starts_line |= "yes" in (item.get("new-system"), item.get("new-page"))
        bar.voices += voices
        bar.chords = bar.chords or _spread(symbols, lengths)
        bar.meter, bar.time_symbol = bar.meter or self.meter, bar.time_symbol or self.time_symbol
        if self.written_key and not (self.is_all_kit or self.percussion_clef):
            fifths = self.written_key.fifths + self.transposition.fifths
            fifths = fifths if abs(fifths) <= 7 else spell_near(pitch_class(fifths), 0)
            bar.keys[self.index] = self.written_key._replace(fifths=fifths)
        self.bars_read += 1

    def _quarters(self, text: str | None) -> float:
        return number(text) / self.divisions

    def _note(
        self, note: Element, bar: SourceBar, onset: float, now: float, voice: VoiceExtent, keeps_print: bool
    ) -> tuple[float, float]:
        """Returns the note's onset, and the time after it."""
        fields = {child.tag: child for child in note}
        if "grace" in fields or "duration" not in fields:
            self._grace(note, fields, bar, now)
            return onset, now
        duration = max(self._quarters(fields["duration"].text), 0.0)
        if "chord" not in fields:
            onset, now = now, now + duration
        voice.end = max(voice.end, now)
        if "rest" in fields:
            voice.rests += duration
        else:
            voice.sounding_end = now
        is_slash = self.in_slashes or ("notehead" in fields and fields["notehead"].text == "slash")
        is_drum = "rest" not in fields and not is_slash and self._is_drum(fields)
        pitch = None if is_slash or is_drum or "rest" in fields else self._pitch(fields)
        lyrics = self.lyrics.syllables(note, onset) if "lyric" in fields else {}
        mark = _mark_on(note, pitch) if "notations" in fields or "notehead" in fields else None
        if keeps_print and duration:
            bar.printed.append(Printed(onset, duration, note, pitch, is_slash, lyrics, mark))
        if "cue" in fields or not duration:
            return onset, now
        if is_drum:
            bar.drums.append((onset, duration))
        if mark:
            bar.marks.append((onset, self.index, mark))
        if pitch:
            is_tied = "tie" in fields or "notations" in fields
            ties = [tie.get("type") for tie in note.iter("tie", "tied")] if is_tied else ()
            bar.notes.setdefault(self.index, []).append(
                WrittenNote(onset, duration, pitch.midi, self.velocity, pitch.fifths, "start" in ties, "stop" in ties)
            )
            for verse, syllable in lyrics.items():
                bar.lyrics.setdefault(self.index, {}).setdefault(verse, []).append(syllable)
        return onset, now

    def _is_drum(self, fields: dict[str, Element]) -> bool:
        in_kit = self.is_all_kit or ("instrument" in fields and fields["instrument"].get("id") in self.kit)
        return in_kit or self.percussion_clef or "pitch" not in fields

    def _pitch(self, fields: dict[str, Element]) -> Pitch | None:
        """As it sounds. None in tablature, which only repeats the staff above it."""
        staff = fields["staff"].text if "staff" in fields else "1"
        if self.staves > 1 and staff in self.tablature_staves:
            return None
        written = {child.tag: child.text for child in fields["pitch"]}
        semitones, spelling = spelled(written.get("step"), written.get("alter"))
        moved = self.staff_transpositions.get(staff, self.transposition)
        midi = semitones + 12 * int(number(written.get("octave"), 4)) + 12 + moved.semitones
        return Pitch(midi if 0 <= midi < 128 else midi % 12 + 108 * (midi > 0), spelling + moved.fifths)

    def _grace(self, note: Element, fields: dict[str, Element], bar: SourceBar, now: float) -> None:
        if "grace" not in fields or self._is_drum(fields) or not (pitch := self._pitch(fields)):
            return
        if "chord" in fields and bar.marks and (before := bar.marks[-1][2]).kind == Kind.GRACE:
            bar.marks[-1] = (now, self.index, before._replace(pitches=(*before.pitches, pitch)))
            return
        on_it = _mark_on(note, pitch)
        signs: tuple[Sign, ...] = (sign_of(fields["grace"]), Sign("type", clean(note.findtext("type")) or "eighth"))
        signs += (Sign("accidental"),) * ("accidental" in fields)
        bar.marks.append((now, self.index, Mark(Kind.GRACE, signs + (on_it.signs if on_it else ()), (pitch,))))

    def _attributes(self, attributes: Element, bar: SourceBar, now: float) -> None:
        if (divisions := number(attributes.findtext("divisions"))) > 1e-3:
            self.divisions = divisions
        self.staves = int(number(attributes.findtext("staves"), self.staves))
        if (fifths := attributes.findtext("key/fifths")) is not None:
            self.written_key = Key.in_mode(int(number(fifths)), attributes.findtext("key/mode", ""))
        for clef in attributes.iterfind("clef"):
            self.percussion_clef = clef.findtext("sign") == "percussion" and self.staves == 1
            if clef.findtext("sign") == "TAB":
                self.tablature_staves.add(clef.get("number", "1"))
            elif self.staves == 1:
                bar.marks.append((now, self.index, Mark(Kind.CLEF, sign_of(clef).parts)))
        if (time := attributes.find("time")) is not None:
            self.meter = meter_of(time)
            self.time_symbol = time.get("symbol", "") if time.get("symbol") in ("common", "cut") else ""
        for transpose in attributes.iterfind("transpose"):
            if staff := transpose.get("number"):
                self.staff_transpositions.setdefault("2", self.transposition)  # the first staff's must not reach it
                self.staff_transpositions[staff] = _transposition(transpose)
            else:
                self.staff_transpositions.clear()
            if staff in (None, "1"):
                self.transposition = _transposition(transpose)
        for slash in attributes.iterfind("measure-style/slash"):
            self.in_slashes = slash.get("type") == "start" and slash.find("except-voice") is None

    def _direction(self, direction: Element, bar: SourceBar, now: float) -> None:
        items = direction.findall("direction-type/{}*")
        bar.marker = bar.marker or next((words_of(item) for item in items if item.tag == "rehearsal"), "")
        texts = [text for item in items if item.tag == "words" and (text := words_of(item))]
        if self.bars_read < _OPENING_BARS:  # many programs save the marking, and not how to play it
            bar.feel = bar.feel or next(filter(None, map(feel_in, texts)), "")
        bar.takes_repeats |= any(map(WITH_REPEATS.match, texts))
        jumps = jumps_of(direction, texts)
        if jumps:
            bar.navigation = with_jumps(bar.navigation, jumps)
        bpm = next((bpm_of(item) for item in items if item.tag == "metronome"), 0.0)
        for sound in direction.iter("sound"):
            bpm = number(sound.get("tempo")) or bpm
            self._sound(sound, bar)
        bpm *= _SLOWEST <= bpm <= _FASTEST
        if bpm:
            bar.tempos[round(now, 6)] = bpm
        signs = [sign_of(item) for item in items if item.tag not in _NOT_A_DIRECTION]
        # The words of a jump go with the jump.
        shown = tuple(s for s in signs if s.name != "words" or (s.text and all(s.text not in j.text for j in jumps)))
        if shown or bpm:
            at = max(now + self._quarters(direction.findtext("offset")), 0.0)
            is_below = direction.get("placement") == "below"
            bar.marks.append((at, self.index, Mark(Kind.DIRECTION, shown, below=is_below, bpm=bpm)))

    def _sound(self, sound: Element, bar: SourceBar) -> None:
        if dynamics := number(sound.get("dynamics")):
            self.velocity = min(max(round(dynamics * _FORTE_VELOCITY / 100), 1), 127)
        if sound.get("forward-repeat") == "yes":
            bar.navigation = bar.navigation._replace(opens=True)
        if number(sound.findtext("swing/first")) > number(sound.findtext("swing/second")):
            bar.feel = SWING_16THS if sound.findtext("swing/swing-type") == "16th" else SWING


def _transposition(transpose: Element) -> Transposition:
    chromatic = int(number(transpose.findtext("chromatic")))
    diatonic = int(number(transpose.findtext("diatonic"), round(chromatic * 7 / 12)))
    fifths = 7 * chromatic - 12 * diatonic
    semitones = chromatic + 12 * int(number(transpose.findtext("octave-change")))
    return Transposition(semitones, fifths if abs(fifths) <= 7 else spell_near(chromatic, 0))


def _mark_on(note: Element, pitch: Pitch | None) -> Mark | None:
    items = [item for item in note.iterfind("notations/{}*") if item.tag not in _NOT_EXPRESSION]
    items += [head for head in note.iterfind("notehead") if head.text not in ("slash", "normal")]
    return Mark(Kind.ON_NOTE, tuple(map(sign_of, items)), (pitch,) if pitch else ()) if items else None


def _spread(symbols: dict[float, list[Chord | None]], lengths: dict[float, float]) -> dict[float, Chord | None]:
    """Many programs save the symbols over one long note all at its start. They share it, the last ones most briefly."""
    chords: dict[float, Chord | None] = {}
    for at, stacked in symbols.items():
        distinct, length = [chord for chord, _ in groupby(stacked)], lengths.get(at, 1.0)
        step = 2.0 ** math.floor(math.log2(max(length / max(len(distinct), 1), 1 / 16)))
        chords |= {
            round(at + (i and max(length - step * (len(distinct) - i), step * i)), 6): chord
            for i, chord in enumerate(distinct)
        }
    return chords
