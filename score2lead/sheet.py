"""The lead sheet that users hold: a chart, and how it is to be shown."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from score2lead.chart import Bar, BarDoubt, Change, Chart, Note, PartShare
from score2lead.errors import OptionError
from score2lead.files import refuse_existing, write_atomically
from score2lead.form import find_form
from score2lead.layout import layout
from score2lead.layout.player import part_for
from score2lead.page import Page, Part
from score2lead.route import Form
from score2lead.style import Style
from score2lead.write import format_of, writer


@dataclass(frozen=True)
class LeadSheet:
    """`notes`, `chords` and `bars` are as played, in the key that the player reads."""

    chart: Chart
    style: Style
    repeats: bool = True
    written_form: Form | None = None  # of a source that was a lead sheet

    @cached_property
    def form(self) -> Form:
        return self.written_form if self.written_form and self.repeats else find_form(self.chart, self.repeats)

    @cached_property
    def part(self) -> Part:
        return part_for(self.chart, self.style, keeps_octaves=self.written_form is not None)

    @cached_property
    def page(self) -> Page:
        return layout(self.part, self.form, self.style)

    @property
    def title(self) -> str:
        return self.chart.title

    @property
    def composer(self) -> str:
        return self.chart.composer

    @property
    def bpm(self) -> float:
        return self.chart.bpm

    @property
    def inferred(self) -> tuple[str, ...]:
        return self.chart.inferred

    @property
    def confidence(self) -> float | None:
        return self.chart.confidence

    @property
    def doubts(self) -> tuple[BarDoubt, ...]:
        return self.chart.doubts

    @property
    def parts(self) -> tuple[PartShare, ...]:
        return self.chart.parts

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.part.chart.notes

    @property
    def chords(self) -> tuple[Change, ...]:
        return self.part.chart.chords

    @property
    def bars(self) -> tuple[Bar, ...]:
        return self.part.chart.bars

    def render(self, to: str = "musicxml") -> bytes:
        return writer(to).render(self.page)

    def write(self, path: str | os.PathLike[str], to: str | None = None, *, force: bool = False) -> Path:
        """Writes in the format that the suffix names. An existing file is replaced only with `force`."""
        target = Path(path)
        if not force:
            refuse_existing(target)
        write_atomically(target, self.render(to or format_of(target)))
        return target


def write_book(
    sheets: Iterable[LeadSheet], path: str | os.PathLike[str], title: str = "", *, force: bool = False
) -> Path:
    """One PDF with contents and bookmarks. The title defaults to the file's name."""
    from score2lead.write import pdf, song_pages

    target = Path(path)
    if not force:
        refuse_existing(target)
    if not (songs := [song_pages.render(sheet.page) for sheet in sheets]):
        raise OptionError("a book needs at least one sheet")
    write_atomically(target, pdf.bound(songs, title or target.stem))
    return target
