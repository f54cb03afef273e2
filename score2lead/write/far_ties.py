"""A tie into a later ending or a coda, which verovio would draw through all the bars in between."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lxml.etree import _Element as Element

from score2lead.page import WrittenBar
from score2lead.write.xml import SVG, add

_LENGTH, _OFF_THE_HEAD, _BULGE, _THICKNESS = 1.6, 0.55, 0.7, 0.35  # staff spaces


def tied_from_afar(bars: Sequence[WrittenBar]) -> list[bool]:
    return [
        any(symbol.tied_from and symbol.pitches for symbol in bar.symbols[:1])
        and bool((bar.navigation.ending and before.navigation.plays) or bar.navigation.jump("coda"))
        for before, bar in zip([bars[0], *bars], bars)
    ]


def untied(bar: WrittenBar) -> WrittenBar:
    return replace(bar, symbols=(bar.symbols[0]._replace(tied_from=False), *bar.symbols[1:]))


def add_end_of_a_tie(measure: Element, space: float) -> None:
    """A short arc up to the bar's first note, on the side away from its stem."""
    lines = measure.findall(f"{SVG}g[@class='staff']/{SVG}path")
    middle = int(re.findall(r"-?\d+", lines[2].get("d", ""))[1])
    head = measure.findall(f".//{SVG}g[@class='notehead']/{SVG}use")[0]
    x, y = map(int, re.findall(r"-?\d+", head.get("transform", ""))[:2])
    length, side = _LENGTH * space, space if y > middle else -space
    out, back = f"{-length / 2} {_BULGE * side} {-length} 0", f"{length / 2} {(_BULGE - _THICKNESS) * side} {length} 0"
    group = add(measure, f"{SVG}g", **{"class": "tie"})
    add(group, f"{SVG}path", d=f"M{x + space / 4} {y + _OFF_THE_HEAD * side} q{out} q{back}")
