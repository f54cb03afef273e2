"""Repeat signs, numbered endings and jumps to the order in which bars are played."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from score2lead import limits

_WORDS = {
    "dacapo": re.compile(r"(d\.\s?c\b|dc\b|da capo)"),
    "dalsegno": re.compile(r"(d\.\s?s\b|ds\b|dal segno)"),
    "fine": re.compile(r"fine\W*$"),
    "tocoda": re.compile(r"(to|al|alla) coda"),
    "coda": re.compile(r"coda\W*$"),
}
_JUMP_MARKS = ("dacapo", "dalsegno", "segno", "fine", "tocoda", "coda")


@dataclass
class Signs:
    """The navigation marks on one bar."""

    opens: bool = False
    plays: int = 0  # of the section that ends here; 0 without a repeat sign
    ending: frozenset[int] = frozenset()  # starts here
    ending_stops: bool = False
    marks: set[str] = field(default_factory=set)

    def read_barline(self, barline: Element) -> None:
        for item in barline:
            if item.tag == "repeat" and item.get("direction") == "forward":
                self.opens = True
            elif item.tag == "repeat":
                times = re.fullmatch(r"\d{1,9}", item.get("times", ""))
                self.plays = max(int(times[0]), 1) if times else 2
            elif item.tag == "ending" and item.get("type") == "start":
                self.ending = frozenset(map(int, re.findall(r"\d{1,3}", item.get("number") or item.text or "")))
            elif item.tag == "ending":
                self.ending_stops = True
            elif item.tag in ("segno", "coda"):
                self.marks.add(item.tag)

    def read_direction(self, item: Element) -> None:
        if item.tag == "sound":
            self.marks.update(mark for mark in _JUMP_MARKS if item.get(mark, "no") != "no")
        elif item.tag == "words":
            words = (item.text or "").strip().lower()
            self.marks.update(mark for mark, pattern in _WORDS.items() if pattern.match(words))
        else:
            self.marks.add(item.tag)


def ending_numbers(bars: list[Signs]) -> list[frozenset[int]]:
    """For each bar, the passes on which it is played; empty outside numbered endings."""
    numbers: list[frozenset[int]] = []
    current: frozenset[int] = frozenset()
    for bar in bars:
        current = bar.ending or (frozenset() if bar.opens else current)
        numbers.append(current)
        if bar.ending_stops or bar.plays:
            current = frozenset()
    return numbers


def playing_order(bars: list[Signs]) -> list[int]:
    """After a D.C. or D.S., repeats are not taken again and the last ending is played."""
    endings = ending_numbers(bars)
    last_pass = _last_passes(bars, endings)
    segno = next((index for index, bar in enumerate(bars) if "segno" in bar.marks), 0)
    codas = [index for index, bar in enumerate(bars) if "coda" in bar.marks]
    leaves = next((index for index, bar in enumerate(bars) if "tocoda" in bar.marks), codas[0] if codas else -1)
    order: list[int] = []
    index, start, turn, jumped_from, steps = 0, 0, 1, -1, 0
    while index < len(bars):
        steps += 1
        limits.require(max(len(order), steps / 16), limits.BARS, "bars with repeats unfolded")
        bar, ending, returning = bars[index], endings[index], index <= jumped_from
        if index != start and (bar.opens or (endings[index - 1] and not ending)):
            start, turn = index, 1
        if ending and (last_pass[index] if returning else turn) not in ending:
            index += 1
            continue
        order.append(index)
        if bar.plays and not returning and turn < (last_pass[index] if ending else bar.plays):
            index, turn = start, turn + 1
        elif returning and "fine" in bar.marks:
            break
        elif returning and index == leaves and codas and codas[-1] > jumped_from:
            index = start = codas[-1]
        elif index > jumped_from and bar.marks & {"dacapo", "dalsegno"}:
            jumped_from, index = index, min(segno, index) if "dalsegno" in bar.marks else 0
        else:
            index += 1
            if bar.plays and not ending:
                start, turn = index, 1
    return order


def _last_passes(bars: list[Signs], endings: list[frozenset[int]]) -> list[int]:
    """For each bar of a run of endings, the pass that leaves the run."""
    passes, first = [0] * len(endings), 0
    for index in range(len(endings) + 1):
        if index == len(endings) or not endings[index] or (bars[index].opens and index > first):
            # An ending that closes with a repeat sign implies one more pass, whether or not that has a bracket.
            last = max(
                (max(endings[at]) + bool(bars[at].plays) for at in range(first, index) if endings[at]), default=0
            )
            passes[first:index] = [last] * (index - first)
            first = index
    return passes
