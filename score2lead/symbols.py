"""Chord symbols: their tones, their names, and reading them from text. Roots are spelled as in pitches.py."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from score2lead.errors import OptionError
from score2lead.pitches import Key, from_letter, pitch_name

_DEGREES_BY_FIFTHS = (4, 1, 5, 2, 6, 3, 7)  # of the major scale, from one fifth below the root
_SIGNS = {"": 0, "#": 1, "+": 1, "b": -1, "-": -1}


class Tone(NamedTuple):
    """A degree of the root's major scale, raised or lowered."""

    value: int
    alter: int = 0

    @property
    def fifths(self) -> int:
        return _DEGREES_BY_FIFTHS.index((self.value - 1) % 7 + 1) - 1 + 7 * self.alter

    @classmethod
    def at(cls, fifths: int) -> Tone:
        alter, index = divmod(fifths + 1, 7)
        return cls(_DEGREES_BY_FIFTHS[index], alter)

    def __str__(self) -> str:
        return "#" * self.alter + "b" * -self.alter + str(self.value)


class Degree(NamedTuple):
    """A change to a quality. As in MusicXML, an added seventh is counted from the minor one."""

    value: int
    alter: int
    action: str  # add, alter or subtract


class Quality(NamedTuple):
    suffix: str
    kind: str  # MusicXML's name
    degrees: str
    simple: str  # the nearest triad or seventh
    aliases: str = ""  # other suffixes that people type

    @property
    def tones(self) -> list[Tone]:
        return [Tone(int(name.lstrip("b#")), name.count("#") - name.count("b")) for name in self.degrees.split()]


# By Harte's names.
QUALITIES = {
    "maj": Quality("", "major", "1 3 5", "maj", "maj M"),
    "min": Quality("m", "minor", "1 b3 5", "min", "min mi -"),
    "dim": Quality("dim", "diminished", "1 b3 b5", "dim", "o °"),
    "aug": Quality("+", "augmented", "1 3 #5", "aug", "aug"),
    "7": Quality("7", "dominant", "1 3 5 b7", "7"),
    "maj7": Quality("maj7", "major-seventh", "1 3 5 7", "maj7", "M7 Maj7 ma7 Δ Δ7"),
    "min7": Quality("m7", "minor-seventh", "1 b3 5 b7", "min7", "min7 mi7 -7"),
    "dim7": Quality("dim7", "diminished-seventh", "1 b3 b5 bb7", "dim7", "o7 °7"),
    "hdim7": Quality("m7b5", "half-diminished", "1 b3 b5 b7", "hdim7", "ø ø7"),
    "sus2": Quality("sus2", "suspended-second", "1 2 5", "maj"),
    "sus4": Quality("sus4", "suspended-fourth", "1 4 5", "maj", "sus"),
    "maj6": Quality("6", "major-sixth", "1 3 5 6", "maj", "maj6"),
    "min6": Quality("m6", "minor-sixth", "1 b3 5 6", "min", "min6 -6"),
    "minmaj7": Quality("m(maj7)", "major-minor", "1 b3 5 7", "min", "mmaj7 mM7 mMaj7 m(M7)"),
    "aug(b7)": Quality("+7", "augmented-seventh", "1 3 #5 b7", "aug", "aug7"),
    "9": Quality("9", "dominant-ninth", "1 3 5 b7 9", "7"),
    "maj9": Quality("maj9", "major-ninth", "1 3 5 7 9", "maj7", "M9 Maj9"),
    "min9": Quality("m9", "minor-ninth", "1 b3 5 b7 9", "min7", "min9 -9"),
    "11": Quality("11", "dominant-11th", "1 3 5 b7 9 11", "7"),
    "maj9(11)": Quality("maj11", "major-11th", "1 3 5 7 9 11", "maj7"),
    "min11": Quality("m11", "minor-11th", "1 b3 5 b7 9 11", "min7", "min11 -11"),
    "13": Quality("13", "dominant-13th", "1 3 5 b7 9 13", "7"),
    "maj13": Quality("maj13", "major-13th", "1 3 5 7 9 13", "maj7"),
    "min13": Quality("m13", "minor-13th", "1 b3 5 b7 9 13", "min7", "min13 -13"),
    "sus4(b7)": Quality("7sus4", "suspended-fourth-seventh", "1 4 5 b7", "7", "7sus"),
    "sus4(b7,9)": Quality("9sus4", "suspended-fourth-ninth", "1 4 5 b7 9", "7", "9sus"),
    "5": Quality("5", "power", "1 5", "maj"),
    "1": Quality("ped", "pedal", "1", "maj"),
}
# Programs store these as changes to another quality, each in its own way.
_NAMED_BY_THEIR_TONES = ("sus4(b7)", "sus4(b7,9)", "hdim7", "minmaj7", "sus4", "sus2", "7", "maj", "min")


@dataclass(frozen=True)
class Chord:
    root: int
    quality: str
    bass: int
    degrees: tuple[Degree, ...] = ()
    text: str = ""  # a source's own suffix, where it names no known tones

    @classmethod
    def of(cls, root: int, quality: str, bass: int, degrees: Iterable[Degree] = ()) -> Chord:
        """Under its usual name: a seventh with a fourth for its third is a 7sus4."""
        changes = tuple(degrees)
        tones = set(_tones(quality, changes))
        usual = next((name for name in _NAMED_BY_THEIR_TONES if changes and set(QUALITIES[name].tones) == tones), None)
        if usual:
            return cls(root, usual, bass)
        suspended = set(QUALITIES["sus4(b7)"].tones)
        if changes and suspended < tones and all(tone.value != 3 for tone in tones):
            return cls(root, "sus4(b7)", bass, tuple(Degree(*tone, "add") for tone in sorted(tones - suspended)))
        return cls(root, quality, bass, changes)

    @property
    def suffix(self) -> str:
        """With no brackets where none are needed, which is how ChordPro wants it."""
        base, changes = QUALITIES[self.quality].suffix, "".join(map(_degree_name, self.degrees))
        if base.endswith("6") and changes == "add9":
            return base + "9"
        return self.text or (f"({changes})" if not base and changes[:1] in ("b", "#") else base + changes)

    @property
    def name(self) -> str:
        return pitch_name(self.root) + self.suffix + (f"/{pitch_name(self.bass)}" if self.bass != self.root else "")

    @property
    def harte(self) -> str:
        shorthand = self.quality.partition("(")[0]
        implied, tones = QUALITIES[shorthand].tones, _tones(self.quality, self.degrees)
        extras = [f"*{tone}" for tone in implied if tone not in tones] + [str(t) for t in tones if t not in implied]
        label = f"{pitch_name(self.root)}:{shorthand}" + (f"({','.join(extras)})" if extras else "")
        return label if self.bass == self.root else f"{label}/{Tone.at(self.bass - self.root)}"

    @property
    def tones(self) -> list[int]:
        """Spelled, from the root up."""
        return [self.root + tone.fifths for tone in _tones(self.quality, self.degrees)]

    def moved(self, fifths: int) -> Chord:
        return replace(self, root=self.root + fifths, bass=self.bass + fifths)

    def simplified(self) -> Chord:
        return Chord(self.root, QUALITIES[self.quality].simple, self.root)


@cache
def _tones(quality: str, degrees: tuple[Degree, ...]) -> tuple[Tone, ...]:
    own = QUALITIES[quality].tones
    tones = set(own)
    for value, alter, action in degrees:
        before = next((tone for tone in own if tone.value == value), Tone(value))
        if action != "add" or value == 5:  # programs "add" an altered fifth where they mean to alter it
            tones.discard(before)
        if action == "add":
            tones.add(Tone(value, alter - (value == 7)))
        elif action == "alter":
            tones.add(Tone(value, before.alter + alter))
    return tuple(sorted(tones))


def _degree_name(degree: Degree) -> str:
    value, alter, action = degree
    if action == "subtract":
        return f"no{value}"
    return "maj7" if degree == (7, 1, "add") else "add" * (not alter) + str(Tone(value, alter))


def chord_name(chord: Chord | None) -> str:
    return chord.name if chord else "N.C."


def number_name(chord: Chord, key: Key) -> str:
    """As in Nashville, where a minor key is counted from its relative major. Raised figures keep 5⁷ from being 57."""
    root, bass = (
        str(Tone.at(fifths - key.tonal.fifths)).replace("b", "♭").replace("#", "♯")
        for fifths in (chord.root, chord.bass)
    )
    suffix = chord.suffix.translate(_RAISED) if chord.suffix[:1].isdecimal() else chord.suffix
    return root + suffix + f"/{bass}" * (chord.bass != chord.root)


_RAISED = str.maketrans("0123456789b#", "⁰¹²³⁴⁵⁶⁷⁸⁹♭♯")
_QUALITY_OF_SUFFIX = {
    suffix: name for name, quality in QUALITIES.items() for suffix in (quality.suffix, *quality.aliases.split())
}
_CHANGE = re.compile(r"(?:(add|no|omit|sus|maj)|(?=[b#+-])|(?<=6)(?=9))([b#+-]?)(1[13]|[2-79])|sus")
_AS_TYPED = str.maketrans("♭♯", "b#", "(), ")


def parse_suffix(suffix: str, root: int = 0, bass: int = 0) -> Chord | None:
    """None where the text names no chord."""
    text = suffix.translate(_AS_TYPED).replace("6/9", "69")
    for base in sorted(filter(text.startswith, _QUALITY_OF_SUFFIX), key=len, reverse=True):
        quality, changes = _QUALITY_OF_SUFFIX[base], list(_CHANGE.finditer(text, len(base)))
        if "".join(change[0] for change in changes) == text[len(base) :]:
            return Chord.of(root, quality, bass, [each for found in changes for each in _degrees(found, quality)])
    return None


def _degrees(change: re.Match[str], quality: str) -> list[Degree]:
    word, alter, value = change[1], _SIGNS[change[2] or ""], int(change[3] or 4)
    if change[0].startswith("sus"):
        return [Degree(3, 0, "subtract"), Degree(value, 0, "add")]
    if word in ("no", "omit"):
        return [Degree(value, 0, "subtract")]
    is_there = not word and any(tone.value == value for tone in QUALITIES[quality].tones)
    return [Degree(value, alter + (word == "maj" and value == 7), "alter" if is_there else "add")]


def parse_chord(name: str) -> Chord | None:
    """The inverse of `chord_name`, which also takes the usual other spellings."""
    if name.upper().replace(".", "") == "NC":
        return None
    if found := re.fullmatch(r"([A-G])([#b]?)(.*?)(?:/([A-G])([#b]?))?", name.replace("♭", "b").replace("♯", "#")):
        root = from_letter(found[1], _SIGNS[found[2]])
        if chord := parse_suffix(found[3], root, from_letter(found[4], _SIGNS[found[5]]) if found[4] else root):
            return chord
    raise OptionError(f"{name!r} is not a chord symbol; write one like C, F#m7, G7b9, Bb/D or N.C.")
