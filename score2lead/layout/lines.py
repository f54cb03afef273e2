"""Breaking the bars into lines, at a staff size that needs few pages and leaves no scrap on the last."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from score2lead.layout.sizes import bar_width, line_height, opening_width, verse_count
from score2lead.page import WrittenBar
from score2lead.style import MARGIN, SMALLEST_STAFF, Style

_STAFF_SIZES = (7.0, 6.5, 6.0, 5.6, 5.3)  # millimetres: from that of an orchestral part to that of a pocket fake book
_SMALL_PRINT = 5.0  # millimetres, only to keep a song on the two pages that a stand holds
_HEADING = 22.0  # millimetres
_MOST_BARS = 10
# What a line costs by its number of bars. Four follow the phrases, and eight or six still do.
_BY_BAR_COUNT = (0, 5.0, 1.6, 1.1, 0.0, 0.7, 0.9, 1.8, 1.0, 2.0, 3.0)
_OFF_THE_PHRASE = (0, 0.5, 0.4, 0.5)  # by the bar of a four-bar phrase on which a line starts
_PAST_A_REPEAT = 1.0  # for a line that runs on after a repeat sign, unless into the next ending
_SPARSE, _SPARSE_BELOW = 5.0, 0.4  # for the share by which a line is less than so full
_CROWDED, _CROWDED_ABOVE = 4.0, 0.75
_LINE_COSTS = (0.0, 1.5, 4.0)  # tried in turn, to save a page with longer lines
_PAGE, _MILLIMETRE, _SCRAP = 14.0, 4.0, 10.0  # a further page; a smaller staff; a last page of two lines or one
_THIRD_PAGE, _IN_SMALL_PRINT = 30.0, 8.0  # further costs; the second is for each page, and for two at least
_MOST_PLANNED_BARS = 400  # past so many, one page more or less does not matter

type _Lines = list[list[tuple[float, int]]]  # for each bar, the cost and the end of each line that may start there


class Plan(NamedTuple):
    cost: float
    starts: list[int]
    staff_size: float
    page_count: int


def plan_lines(bars: Sequence[WrittenBar], style: Style, keeps_lines: bool) -> Plan:
    """Bars that have `starts_line` do start one. With `keeps_lines`, no others do."""
    planner = _Planner(bars, style)
    kept = [index for index, bar in enumerate(bars) if bar.starts_line or not index]
    # The size follows from the lines alone, so that a sheet that is read again keeps it.
    return planner.for_lines(kept if keeps_lines else planner.best_lines())


class _Planner:
    def __init__(self, bars: Sequence[WrittenBar], style: Style) -> None:
        self.bars, self.style, self.verses = bars, style, list(map(verse_count, bars))
        self.edges = list(accumulate(map(bar_width, bars, [None, *bars]), initial=0.0))
        self.sizes = (style.staff_size,) if style.staff_size else (*_STAFF_SIZES, _SMALL_PRINT)

    def _room(self, size: float) -> float:
        """In staff spaces."""
        return 4 * (self.style.paper.width - 2 * MARGIN) / size

    def _spans(self, starts: list[int]) -> list[tuple[int, int]]:
        return list(zip(starts, [*starts[1:], len(self.bars)]))

    def best_lines(self) -> list[int]:
        is_long, plans = len(self.bars) > _MOST_PLANNED_BARS, []
        for size in self.sizes[:3][-1:] if is_long else self.sizes:
            lines = _possible_lines(self.bars, self.edges, self._room(size))
            for line_cost in _LINE_COSTS[:1] if is_long else _LINE_COSTS:
                cost, starts = _breaks(lines, line_cost)
                plans.append(self._paginated(starts, size, cost - line_cost * len(starts)))
                if plans[-1].page_count == 1:
                    break
            if size <= _STAFF_SIZES[-1] and min(plans).page_count <= 2:
                break
        return min(plans).starts

    def for_lines(self, starts: list[int]) -> Plan:
        fullest = max(
            self.edges[end] - self.edges[at] + opening_width(self.bars[at]) for at, end in self._spans(starts)
        )
        largest = self.style.staff_size or max(math.floor(10 * self._room(fullest)) / 10, SMALLEST_STAFF)
        return min(self._paginated(starts, min(size, largest), 0) for size in self.sizes)

    def _paginated(self, starts: list[int], size: float, cost: float) -> Plan:
        pages, lines, used = 1, 0, _HEADING
        for start, end in self._spans(starts):
            height = line_height(self.bars[start:end], max(self.verses[start:end])) * size / 4
            if used + height > self.style.paper.height - 2 * MARGIN:
                pages, lines, used = pages + 1, 0, 0
            lines, used = lines + 1, used + height
        cost += _PAGE * pages + _MILLIMETRE * (_STAFF_SIZES[0] - size) + _SCRAP * (pages > 1 and lines <= 2)
        cost += _THIRD_PAGE * (pages > 2) + _IN_SMALL_PRINT * max(pages, 2) * (size <= _SMALL_PRINT)
        return Plan(cost, starts, size, pages)


def _possible_lines(bars: Sequence[WrittenBar], widths: list[float], room: float) -> _Lines:
    count = len(bars)
    opens = [bar.starts_line or bool(bar.label) or (at == 1 and bars[0].bar.is_short) for at, bar in enumerate(bars)]
    into_section = accumulate(range(count), lambda into, at: 0 if opens[at] else into + 1)
    lines: _Lines = []
    for start, into in enumerate(into_section):
        spare = room - opening_width(bars[start]) + widths[start]
        pickups = any(opens[start + 1 : start + 2])  # a bar that leads into a section is not counted
        options: list[tuple[float, int]] = []
        place = _OFF_THE_PHRASE[into % 4]
        for end in range(start + 1, min(start + _MOST_BARS, count) + 1):
            if options and (widths[end] > spare or bars[end - 1].starts_line):
                break
            if options and bars[end - 2].navigation.plays and not bars[end - 1].navigation.ending:
                place += _PAST_A_REPEAT
            fullness = (widths[end] - widths[start]) / room
            cost = _BY_BAR_COUNT[max(end - start - pickups, 1)] + _SPARSE * max(_SPARSE_BELOW - fullness, 0)
            options.append((cost + _CROWDED * max(fullness - _CROWDED_ABOVE, 0) + place, end))
        lines.append(options)
    return lines


def _breaks(lines: _Lines, line_cost: float) -> tuple[float, list[int]]:
    count = len(lines)
    best, ends = [0.0] * (count + 1), [count] * count
    for start in range(count - 1, -1, -1):
        best[start], ends[start] = min([(cost + best[end], end) for cost, end in lines[start]])
        best[start] += line_cost
    starts = [0]
    while ends[starts[-1]] < count:
        starts.append(ends[starts[-1]])
    return best[0], starts
