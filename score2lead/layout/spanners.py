"""Slurs and wedges need both their ends on the page, and choosing a melody or folding it may take one away."""

from collections.abc import Sequence
from dataclasses import replace

from score2lead.marks import Mark, Sign
from score2lead.page import WrittenBar

_SPANNERS = ("slur", "wedge")
_LONGEST = 8  # bars; ends that lie further apart belong to two different ones


def without_loose_ends(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    signs = [(index, sign) for index, bar in enumerate(bars) for mark in _marks(bar) for sign in mark.signs]
    opened: dict[tuple[str, str], int] = {}
    is_kept = [sign.name not in _SPANNERS for _, sign in signs]
    for place, (index, sign) in enumerate(signs):
        spanner = sign.name, sign.get("number", "1")
        if sign.name in _SPANNERS and sign.get("type") not in ("stop", "continue"):
            opened[spanner] = place
        elif sign.name in _SPANNERS and sign.get("type") == "stop" and spanner in opened:
            start = opened.pop(spanner)
            is_kept[start] = is_kept[place] = _run_together(bars[signs[start][0] : index + 1])
    if all(is_kept):
        return list(bars)
    verdicts = iter(is_kept)

    def kept(mark: Mark) -> Mark:
        remaining: tuple[Sign, ...] = tuple(sign for sign in mark.signs if next(verdicts))
        return mark._replace(signs=remaining)

    return [
        replace(
            bar,
            marks=tuple((at, kept(mark)) for at, mark in bar.marks),
            symbols=tuple(symbol._replace(marks=tuple(map(kept, symbol.marks))) for symbol in bar.symbols),
        )
        for bar in bars
    ]


def _marks(bar: WrittenBar) -> list[Mark]:
    return [mark for _, mark in bar.marks] + [mark for symbol in bar.symbols for mark in symbol.marks]


def _run_together(bars: Sequence[WrittenBar]) -> bool:
    return len(bars) <= _LONGEST and bars[-1].number - bars[0].number == len(bars) - 1
