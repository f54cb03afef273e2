"""Marks of expression: slurs, fermatas, dynamics, words, grace notes and the like."""

from enum import Enum, auto
from typing import NamedTuple

from score2lead.pitches import Pitch
from score2lead.symbols import Chord

TAKE_REPEATS = "take repeats"
SWING, SWING_16THS = "Swing", "Swing 16ths"


class Sign(NamedTuple):
    """One printed sign under its MusicXML name, so that a sign with no meaning to us still comes through."""

    name: str
    text: str = ""
    attributes: tuple[tuple[str, str], ...] = ()
    parts: tuple[Sign, ...] = ()

    def get(self, attribute: str, default: str = "") -> str:
        return dict(self.attributes).get(attribute, default)


class Kind(Enum):
    ON_NOTE = auto()
    GRACE = auto()
    DIRECTION = auto()
    CLEF = auto()
    ALTERNATE_CHORD = auto()


class Mark(NamedTuple):
    kind: Kind
    signs: tuple[Sign, ...] = ()
    pitches: tuple[Pitch, ...] = ()  # of a grace note, or of the note that the signs are on
    below: bool = False
    bpm: float = 0.0  # the tempo that it sets
    chord: Chord | None = None


def words(text: str) -> Mark:
    return Mark(Kind.DIRECTION, (Sign("words", text),))


def metronome(bpm: float, compound: bool) -> Mark:
    """`bpm` counts quarter notes, and the mark counts the beats that are felt."""
    beat = 1.5 if compound else 1.0
    count = max(round(bpm / beat), 1)
    parts = (Sign("beat-unit", "quarter"), *[Sign("beat-unit-dot")] * compound, Sign("per-minute", str(count)))
    return Mark(Kind.DIRECTION, (Sign("metronome", parts=parts),), bpm=count * beat)
