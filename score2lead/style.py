"""How a chart is to be shown: for whom, in which key, and on what paper."""

from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import east_asian_width

from score2lead.pitches import Key

PART_LABEL = "part name"  # MusicXML's role for the words that say whom a sheet is for


class Instrument(NamedTuple):
    label: str
    semitones: int  # from sounding up to written pitch
    clef: str | None


INSTRUMENTS = {
    "c": Instrument("", 0, None),
    "bb": Instrument("B♭ instruments", 2, "treble"),
    "eb": Instrument("E♭ instruments", 9, "treble"),
    "f": Instrument("F instruments", 7, "treble"),
    "bass": Instrument("", 0, "bass"),
}


class Paper(NamedTuple):
    width: float  # millimetres
    height: float


PAPERS = {"a4": Paper(210, 297), "letter": Paper(215.9, 279.4)}
MARGIN = 12.0  # millimetres, which every printer can leave
SMALLEST_STAFF, LARGEST_STAFF = 4.0, 12.0  # millimetres


@dataclass(frozen=True)
class Style:
    transpose: int | Key = 0
    instrument: Instrument = INSTRUMENTS["c"]
    capo: int | None = 0  # None for the fret with the easiest shapes
    octave: int = 0
    simple_chords: bool = False
    chords_only: bool = False
    numbers: bool = False
    paper: Paper = PAPERS["a4"]
    staff_size: float | None = None  # millimetres; None for the largest that needs no further page


def is_wide(letter: str) -> bool:
    return east_asian_width(letter) in "WF"


def text_width(text: str) -> float:
    """In average letters."""
    return sum(2.1 if is_wide(each) else 1.6 if each in "mwMW" else 1.35 if each.isupper() else 1.0 for each in text)
