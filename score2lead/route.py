"""A song's form: which played bars share a written one, the signs that lead through them, and the sections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LANDINGS = ("segno", "coda")  # these stand at the start of their bar, and all other jumps at its end


class Jump(NamedTuple):
    kind: str  # as MusicXML's <sound> names them: segno, coda, tocoda, dalsegno, dacapo or fine
    name: str = ""  # pairs a jump with its landing
    text: str = ""  # as a source or the form words it

    @property
    def words(self) -> str:
        return self.text or {"dalsegno": "D.S.", "dacapo": "D.C.", "fine": "Fine"}.get(self.kind, "")

    @property
    def sign(self) -> str:
        """Segno, coda or nothing."""
        return self.kind if self.kind in LANDINGS else "coda" * (self.kind == "tocoda" and not self.text)


class Navigation(NamedTuple):
    """The signs on one written bar."""

    opens: bool = False
    plays: int = 0  # of the passage that ends here; 0 without a repeat sign
    after_jump: bool = False  # that repeat is taken again after a D.S. or D.C.
    ending: tuple[int, ...] = ()  # the passes of a numbered ending that starts here
    ending_stops: bool = False
    jumps: tuple[Jump, ...] = ()
    bar_line: str = ""  # MusicXML's name for a closing line that is not the plain one

    @property
    def times(self) -> str:
        """What stands over a repeat sign that is played more than twice."""
        return f"{self.plays}x"

    @property
    def turns_back(self) -> bool:
        return bool(self.plays or self.jump("dalsegno", "dacapo"))

    def jump(self, *kinds: str) -> Jump | None:
        return next((jump for jump in self.jumps if jump.kind in kinds), None)


def ending_numbers(bars: Sequence[Navigation]) -> list[tuple[int, ...]]:
    """For each bar, the passes on which it is played; empty outside numbered endings."""
    numbers: list[tuple[int, ...]] = []
    current: tuple[int, ...] = ()
    for bar in bars:
        current = bar.ending or (() if bar.opens else current)
        numbers.append(current)
        if bar.ending_stops or bar.plays:
            current = ()
    return numbers


class Slot(NamedTuple):
    """One written bar."""

    passes: tuple[int, ...]  # the played bars that it stands for
    navigation: Navigation = Navigation()
    starts_line: bool = False  # as a lead sheet had it


class Section(NamedTuple):
    start: int  # played bars
    end: int
    name: str
    soloist: str = ""  # the instrument of a solo, which is written as slashes


def sections_from(names: Mapping[int, str], bar_count: int) -> tuple[Section, ...]:
    """From the name at each bar where one starts."""
    starts = sorted(names)
    return tuple(Section(start, end, names[start]) for start, end in zip(starts, [*starts[1:], bar_count]))


@dataclass(frozen=True)
class Form:
    slots: tuple[Slot, ...]
    sections: tuple[Section, ...]
    as_written: bool = False  # taken from a lead sheet, whose page is kept
