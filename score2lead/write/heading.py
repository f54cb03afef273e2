"""The texts above the first line, and where each stands. Sizes are in millimetres."""

from collections.abc import Iterator
from typing import NamedTuple

from score2lead.page import Page
from score2lead.style import MARGIN, PART_LABEL, text_width

_TITLE, _SMALLEST_TITLE, _SUBTITLE, _CREDIT = 7.5, 5.0, 4.2, 3.5
_LETTER = 0.52  # the width of an average letter with some to spare, as a share of the size
LINE_SPACING = 1.25


class Text(NamedTuple):
    role: str
    text: str
    side: str  # left, center or right
    size: float
    top: float  # below the margin
    lines: tuple[str, ...]

    @property
    def bottom(self) -> float:
        return self.top + LINE_SPACING * self.size * len(self.lines)


def heading_of(page: Page) -> list[Text]:
    chart, room = page.chart, page.style.paper.width - 2 * MARGIN
    size = max(min(_TITLE, room / (_LETTER * text_width(chart.title or " "))), _SMALLEST_TITLE)
    centred = [("title", chart.title, size), *((*each, _SUBTITLE) for each in chart.credits if each[0] == "subtitle")]
    texts = list(_column(centred, "center", 0, room))
    top = texts[-1].bottom if texts else 0
    left = [(PART_LABEL, page.part.label), *(each for each in chart.credits if each[0] != "subtitle")]
    for side, credits in (("left", left), ("right", [("composer", chart.composer)])):
        texts += _column([(*each, _CREDIT) for each in credits], side, top, 0.48 * room)
    return texts


def _column(texts: list[tuple[str, str, float]], side: str, top: float, room: float) -> Iterator[Text]:
    for role, text, size in texts:
        if text:
            yield (placed := Text(role, text, side, size, top, wrapped(text, room / (_LETTER * size))))
            top = placed.bottom


def wrapped(text: str, letters: float) -> tuple[str, ...]:
    """Scripts differ in width, and some have no spaces to break at."""
    lines = []
    while text_width(text) > letters + 0.01:
        fits = max(end for end in range(1, len(text)) if end == 1 or text_width(text[:end]) <= letters)
        end = space if (space := text.rfind(" ", 1, fits + 1)) > 0 else fits
        lines.append(text[:end])
        text = text[end:].lstrip()
    return (*lines, text)
