"""Pitch names and keys.

Spelled pitch classes are places on the line of fifths: F = -1, C = 0, G = 1, F sharp = 6, B flat = -2.
"""

import re
from typing import NamedTuple

from score2lead.errors import OptionError

LETTERS = "FCGDAEB"


class Pitch(NamedTuple):
    midi: int
    fifths: int  # its spelling

    @property
    def octave(self) -> int:
        return (self.midi - letter_and_alter(self.fifths)[1]) // 12 - 1

    @property
    def name(self) -> str:
        return f"{pitch_name(self.fifths)}{self.octave}"

    def raised(self, semitones: int) -> Pitch:
        """By whole octaves, which keeps its spelling."""
        return Pitch(self.midi + semitones, self.fifths)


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
