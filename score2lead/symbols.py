"""Chord symbols, keys and pitch names.

Spelled pitch classes are places on the line of fifths: F = -1, C = 0, G = 1, F sharp = 6, B flat = -2.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from score2lead.errors import OptionError

LETTERS = "FCGDAEB"


class Quality(NamedTuple):
    harte: str
    suffix: str
    kind: str  # MusicXML's name
    fifths: tuple[int, ...]  # chord tones, as steps from the root on the line of fifths
    simple: str  # the nearest triad or seventh

    @property
    def semitones(self) -> tuple[int, ...]:
        return tuple(pitch_class(step) for step in self.fifths)


# The order is the networks' class order, and so part of the model and corpus formats.
RECOGNISED = (
    Quality("maj", "", "major", (0, 4, 1), "maj"),
    Quality("min", "m", "minor", (0, -3, 1), "min"),
    Quality("dim", "dim", "diminished", (0, -3, -6), "dim"),
    Quality("aug", "+", "augmented", (0, 4, 8), "aug"),
    Quality("7", "7", "dominant", (0, 4, 1, -2), "7"),
    Quality("maj7", "maj7", "major-seventh", (0, 4, 1, 5), "maj7"),
    Quality("min7", "m7", "minor-seventh", (0, -3, 1, -2), "min7"),
    Quality("dim7", "dim7", "diminished-seventh", (0, -3, -6, -9), "dim7"),
    Quality("hdim7", "m7b5", "half-diminished", (0, -3, -6, -2), "hdim7"),
    Quality("sus2", "sus2", "suspended-second", (0, 2, 1), "maj"),
    Quality("sus4", "sus4", "suspended-fourth", (0, -1, 1), "maj"),
    Quality("maj6", "6", "major-sixth", (0, 4, 1, 3), "maj"),
    Quality("min6", "m6", "minor-sixth", (0, -3, 1, 3), "min"),
)
_ONLY_DECLARED = (
    Quality("minmaj7", "m(maj7)", "major-minor", (0, -3, 1, 5), "min"),
    Quality("aug(b7)", "+7", "augmented-seventh", (0, 4, 8, -2), "aug"),
    Quality("9", "9", "dominant-ninth", (0, 4, 1, -2, 2), "7"),
    Quality("maj9", "maj9", "major-ninth", (0, 4, 1, 5, 2), "maj7"),
    Quality("min9", "m9", "minor-ninth", (0, -3, 1, -2, 2), "min7"),
    Quality("11", "11", "dominant-11th", (0, 1, -2, 2, -1), "7"),
    Quality("maj9(11)", "maj11", "major-11th", (0, 4, 1, 5, 2, -1), "maj7"),
    Quality("min11", "m11", "minor-11th", (0, -3, 1, -2, 2, -1), "min7"),
    Quality("13", "13", "dominant-13th", (0, 4, 1, -2, 2, 3), "7"),
    Quality("maj13", "maj13", "major-13th", (0, 4, 1, 5, 2, 3), "maj7"),
    Quality("min13", "m13", "minor-13th", (0, -3, 1, -2, 2, 3), "min7"),
    Quality("sus4(b7)", "7sus4", "suspended-fourth-seventh", (0, -1, 1, -2), "7"),
    Quality("5", "5", "power", (0, 1), "maj"),
    Quality("1", "ped", "pedal", (0,), "maj"),
)
QUALITIES = {quality.harte: quality for quality in RECOGNISED + _ONLY_DECLARED}
NO_CHORD_CLASS = len(RECOGNISED)


def pitch_class(fifths: int) -> int:
    return fifths * 7 % 12


def spell_near(semitone: int, centre: float) -> int:
    """The spelling of a pitch class that lies nearest to `centre` on the line of fifths."""
    fifths = semitone * 7 % 12
    return fifths + 12 * round((centre - fifths) / 12)


def from_letter(letter: str, alter: int) -> int:
    return LETTERS.index(letter) - 1 + 7 * alter


def letter_and_alter(fifths: int) -> tuple[str, int]:
    alter, index = divmod(fifths + 1, 7)
    return LETTERS[index], alter


def pitch_name(fifths: int) -> str:
    letter, alter = letter_and_alter(fifths)
    return letter + "#" * alter + "b" * -alter


# [class, semitones above the root]; the last row, for no chord, has no tones.
CHORD_TONES = np.array([[step in each.semitones for step in range(12)] for each in RECOGNISED] + [[False] * 12])


class Degree(NamedTuple):
    """A tone that a source's symbol adds, alters or subtracts."""

    value: int
    alter: int
    action: str

    def __str__(self) -> str:
        return "#" * self.alter + "b" * -self.alter + str(self.value)


@dataclass(frozen=True)
class Chord:
    root: int
    quality: str
    bass: int
    degrees: tuple[Degree, ...] = ()

    @property
    def name(self) -> str:
        words = {"add": "add", "subtract": "no"}
        extras = [("" if tone.alter else words.get(tone.action, "")) + str(tone) for tone in self.degrees]
        name = pitch_name(self.root) + QUALITIES[self.quality].suffix + (f"({','.join(extras)})" if extras else "")
        return name if self.bass == self.root else f"{name}/{pitch_name(self.bass)}"

    @property
    def harte(self) -> str:
        shorthand, _, own = self.quality.rstrip(")").partition("(")
        extras = [own] * bool(own) + ["*" * (tone.action == "subtract") + str(tone) for tone in self.degrees]
        label = f"{pitch_name(self.root)}:{shorthand}" + (f"({','.join(extras)})" if extras else "")
        alter, index = divmod(self.bass - self.root + 1, 7)
        return label if self.bass == self.root else f"{label}/{Degree(int('4152637'[index]), alter, '')}"

    @property
    def tones(self) -> list[int]:
        return [self.root + step for step in QUALITIES[self.quality].fifths]

    def moved(self, fifths: int) -> Chord:
        return replace(self, root=self.root + fifths, bass=self.bass + fifths)

    def simplified(self) -> Chord:
        return Chord(self.root, QUALITIES[self.quality].simple, self.root)


def chord_name(chord: Chord | None) -> str:
    return chord.name if chord else "N.C."


def quality_class(quality: str) -> int:
    """The recogniser's class for any quality."""
    known = QUALITIES[quality]
    return RECOGNISED.index(known if known in RECOGNISED else QUALITIES[known.simple])


def match_pitch_classes(pitch_classes: Iterable[int], bass: int) -> tuple[int, int] | None:
    """The (root, class) that has exactly these tones, in root position where that is possible."""
    wanted = set(pitch_classes)
    for root in sorted(wanted, key=lambda tone: tone != bass):
        for index, quality in enumerate(RECOGNISED):
            if {(root + step) % 12 for step in quality.semitones} == wanted:
                return root, index
    return None


class Key(NamedTuple):
    fifths: int  # sharps in the signature, negative for flats
    minor: bool = False

    @property
    def tonic(self) -> int:
        return self.fifths + 3 * self.minor

    @property
    def name(self) -> str:
        return f"{pitch_name(self.tonic)} {'minor' if self.minor else 'major'}"

    @classmethod
    def parse(cls, text: str) -> Key:
        found = re.fullmatch(r"([A-Ga-g])([#♯b♭]?)\s*(m|(?i:min|minor)|(?i:maj|major)|)", text.strip())
        if not found:
            raise OptionError(f"{text!r} is not a key; write one like G, Bb, F#m or 'D minor'")
        letter, sign, mode = found.groups()
        minor = mode == "m" or mode.lower().startswith("min")
        fifths = from_letter(letter.upper(), 0 if not sign else 1 if sign in "#♯" else -1) - 3 * minor
        return cls(fifths if abs(fifths) <= 7 else spell_near(pitch_class(fifths), 0), minor)


def parse_chord(name: str) -> Chord | None:
    """The inverse of `chord_name`, for symbols without added degrees."""
    if name == chord_name(None):
        return None
    found = re.fullmatch(r"([A-G])([#b]?)(.*?)(?:/([A-G])([#b]?))?", name)
    qualities = {quality.suffix: harte for harte, quality in QUALITIES.items()}
    if not found or found[3] not in qualities:
        raise OptionError(f"{name!r} is not a chord symbol; write one like C, F#m7, Bb/D or N.C.")
    alters = {"": 0, "#": 1, "b": -1}
    root = from_letter(found[1], alters[found[2]])
    return Chord(root, qualities[found[3]], from_letter(found[4], alters[found[5]]) if found[4] else root)
