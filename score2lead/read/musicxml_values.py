"""Small MusicXML elements to values: numbers, pitches, meters, chord symbols and signs."""

import math
import re
from dataclasses import replace

from lxml.etree import _Element as Element

from score2lead.errors import InputError
from score2lead.marks import SWING, SWING_16THS, Sign
from score2lead.music_font import as_text
from score2lead.pitches import from_letter
from score2lead.read.text import clean
from score2lead.score import Meter
from score2lead.symbols import QUALITIES, Chord, Degree, parse_suffix

QUARTERS_IN = {"breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 1 / 2}
QUARTERS_IN |= {"16th": 1 / 4, "32nd": 1 / 8, "64th": 1 / 16, "128th": 1 / 32}
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_QUALITY_OF_KIND = {quality.kind: name for name, quality in QUALITIES.items()}
# Kinds that are not in the standard, or that name a function, as the suffixes that a chart has for them.
_SUFFIX_OF_KIND = {
    "dominant-seventh": "7", "half-diminished-seventh": "m7b5", "minor-major": "mM7", "augmented-ninth": "9#5",
    "German": "7", "French": "7b5", "Italian": "7", "Tristan": "m7b5", "Neapolitan": "",
}  # fmt: skip
# What a sign says, as against where and in which font its source drew it.
_MEANING = frozenset(
    "type number size line-type line-end parentheses slash line sign direction niente placement".split()  # noqa: SIM905
)
_DEEPEST_SIGN = 3
_NASHVILLE_NUMBER = re.compile("[b#♭♯]?[1-7]")
# Whole texts only, since "no swing" and "Swing low" ask for none.
_SWING_MARKING = re.compile(
    r"((med|medium|moderate|moderately|slow|fast|up|bright|easy|light|jazz|blues) )*(swing|swung|shuffle)"
    r"( feel| tempo| waltz| 8ths| eighths|(?P<sixteenths> 16ths| sixteenths))?"
)


def number(text: str | None, default: float = 0.0) -> float:
    try:
        value = float(text) if text and text.strip() else default
    except ValueError:
        value = math.nan
    if not abs(value) < 1e9:
        raise InputError(f"the MusicXML has {clean(text)[:20]!r} where a number belongs")
    return value


def spelled(step: str | None, alter: str | None) -> tuple[int, int]:
    """Semitones above C, and the place on the line of fifths."""
    letter, shift = (step or "").strip().upper(), max(-3, min(3, int(number(alter))))
    if letter not in _SEMITONES:
        raise InputError(f"the MusicXML has {clean(step)[:20]!r} where a note name belongs")
    return _SEMITONES[letter] + shift, from_letter(letter, shift)


def meter_of(time: Element) -> Meter | None:
    """Sums such as 3+2/8 and 3/8 + 2/4 become one fraction."""
    counts = [sum(map(int, re.findall(r"\d{1,3}", beats.text or ""))) for beats in time.iterfind("beats")]
    units = [int(number(unit.text)) for unit in time.iterfind("beat-type")]
    if not counts or not units or any(unit not in (1, 2, 4, 8, 16, 32, 64) for unit in units):
        return None
    beats = sum(count * max(units) // unit for count, unit in zip(counts, units))
    return Meter(beats, max(units)) if 0 < beats <= 128 else None


def feel_in(text: str) -> str:
    """The swing that a marking such as "Medium swing" asks for."""
    found = _SWING_MARKING.fullmatch(" ".join(re.sub(r"[\W_]", " ", text.lower()).split()))
    return "" if not found else SWING_16THS if found["sixteenths"] else SWING


def bpm_of(metronome: Element) -> float:
    """Quarter notes a minute; 0 where it gives no number."""
    printed = re.search(r"\d{1,4}(\.\d+)?", metronome.findtext("per-minute") or "")
    beat = QUARTERS_IN.get(metronome.findtext("beat-unit") or "", 1)
    return float(printed[0]) * beat * (1 if metronome.find("beat-unit-dot") is None else 1.5) if printed else 0.0


def is_chord_symbol(harmony: Element) -> bool:
    """A Roman numeral or a function is an analysis, whatever its kind says. MuseScore saves a number as no chord."""
    is_analysis = (harmony.findtext("function") or "").strip() or harmony.find("numeral") is not None
    if (harmony.findtext("kind") or "").strip() == "none":
        return not is_analysis and not _NASHVILLE_NUMBER.match(harmony.xpath("string(kind/@text)"))
    return not is_analysis and bool(harmony.findtext("root/root-step"))


def chord_of(harmony: Element) -> Chord | None:
    kind = (harmony.findtext("kind") or "").strip()
    if kind == "none":
        return None
    root = spelled(harmony.findtext("root/root-step"), harmony.findtext("root/root-alter"))[1]
    degrees = [
        Degree(value, max(-2, min(2, int(number(degree.findtext("degree-alter"))))), action)
        for degree in harmony.iterfind("degree")
        if 0 < (value := int(number(degree.findtext("degree-value")))) <= 13
        and (action := degree.findtext("degree-type")) in ("add", "alter", "subtract")
    ]
    printed = clean(next((each.get("text") for each in harmony.iterfind("kind")), ""))
    chord = _on_root(root, kind, printed, degrees)
    if step := harmony.findtext("bass/bass-step"):
        return replace(chord, bass=spelled(step, harmony.findtext("bass/bass-alter"))[1])
    inversion = int(number(harmony.findtext("inversion")))
    return replace(chord, bass=chord.tones[inversion]) if 0 < inversion < len(chord.tones) else chord


def _on_root(root: int, kind: str, printed: str, degrees: list[Degree]) -> Chord:
    if kind in _QUALITY_OF_KIND:
        return Chord.of(root, _QUALITY_OF_KIND[kind], root, degrees)
    suffix = printed if kind in ("other", "") else _SUFFIX_OF_KIND.get(kind, kind)
    if kind == "other" and degrees and not suffix:  # the degrees list every tone
        return Chord.of(root, "1", root, degrees)
    if named := parse_suffix(suffix) or (printed and parse_suffix(printed)):
        further = [degree for degree in degrees if degree not in named.degrees and kind != "other"]
        return Chord.of(root, named.quality, root, [*named.degrees, *further])
    return Chord(root, "maj", root, text=printed or clean(kind))


def words_of(*elements: Element) -> str:
    return clean(as_text(" ".join(each.text or "" for each in elements)))


def sign_of(element: Element, depth: int = _DEEPEST_SIGN) -> Sign:
    attributes = tuple((name, clean(value)) for name, value in element.items() if name in _MEANING)
    parts = tuple(sign_of(part, depth - 1) for part in element.iterchildren("{}*")) if depth and len(element) else ()
    return Sign(element.tag, words_of(element), attributes, parts)
