"""The written page: what every writer is given."""

from dataclasses import dataclass

from score2lead.chart import Bar, Change, Chart, Voice
from score2lead.marks import Mark
from score2lead.route import Form, Navigation
from score2lead.style import Style
from score2lead.symbols import Chord


@dataclass(frozen=True)
class WrittenBar:
    bar: Bar  # its first pass
    number: int  # of that pass
    passes: tuple[int, ...]
    navigation: Navigation
    symbols: Voice
    other_voices: tuple[Voice, ...] = ()
    chords: tuple[Change, ...] = ()  # at offsets from the start of the bar
    opening_chord: Chord | None = None  # sounds at its start, whether or not it is printed there
    marks: tuple[tuple[int, Mark], ...] = ()  # at offsets too; those on notes are with their symbols
    label: str = ""
    starts_line: bool = False

    def follows(self, before: WrittenBar) -> bool:
        """Whether it is ever played straight after that bar, as a second ending or a coda is not."""
        return any(played + 1 in self.passes for played in before.passes)


@dataclass(frozen=True)
class Part:
    """A chart as one player reads it."""

    chart: Chart  # at written pitch
    written_above: int  # semitones from sounding up to written pitch
    capo: int
    label: str  # whom it is for, or empty


@dataclass(frozen=True)
class Page:
    part: Part
    form: Form
    style: Style
    bars: tuple[WrittenBar, ...]
    staff_size: float  # millimetres
    page_count: int  # that the lines were planned for

    @property
    def chart(self) -> Chart:
        return self.part.chart
