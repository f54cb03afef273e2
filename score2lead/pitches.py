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


# Whether its third is minor, and how many fifths its tonic lies above that of the signature's major or minor key.
MODES = {
    "major": (False, 0),
    "minor": (True, 0),
    "dorian": (True, -1),
    "phrygian": (True, 1),
    "lydian": (False, -1),
    "mixolydian": (False, 1),
    "locrian": (True, 2),
}
_MODE_NAMES = {kind: name for name, kind in MODES.items()}
_OTHER_NAMES = {"m": "minor", "min": "minor", "aeolian": "minor", "": "major", "maj": "major", "ionian": "major"}


class Key(NamedTuple):
    fifths: int  # sharps in the signature, negative for flats
    minor: bool = False
    modal: int = 0  # as in MODES

    @property
    def tonic(self) -> int:
        return self.fifths + 3 * self.minor + self.modal

    @property
    def mode(self) -> str:
        return _MODE_NAMES[self.minor, self.modal]

    @property
    def name(self) -> str:
        return f"{pitch_name(self.tonic)} {self.mode}"

    @property
    def tonal(self) -> Key:
        """The major or minor key on the same tonic."""
        return Key(self.fifths + self.modal, self.minor)

    @classmethod
    def in_mode(cls, fifths: int, mode: str) -> Key:
        """Major, where the mode is unknown."""
        return cls(fifths, *MODES.get(_OTHER_NAMES.get(mode, mode), ()))

    @classmethod
    def parse(cls, text: str) -> Key:
        found = re.fullmatch(r"([A-Ga-g])([#♯b♭]?)\s*(?!M$)([A-Za-z]*)", text.strip())
        if not found or found[3].lower() not in MODES | _OTHER_NAMES:
            raise OptionError(f"{text!r} is not a key; write one like G, Bb, F#m or 'D dorian'")
        letter, sign, mode = found.groups()
        natural = cls.in_mode(0, mode.lower())
        fifths = from_letter(letter.upper(), 0 if not sign else 1 if sign in "#♯" else -1) - natural.tonic
        return natural._replace(fifths=fifths if abs(fifths) <= 7 else spell_near(pitch_class(fifths), 0))
