"""Beaming a bar's notes by the beat."""

from __future__ import annotations

from itertools import groupby

from score2lead.notate.timeline import bar_ticks, beat_ticks
from score2lead.sheet import TICKS, Symbol, WrittenBar

Beam = tuple[str, str | None]  # music21's type and direction


def _flags(symbol: Symbol) -> int:
    return sum(symbol.value < TICKS >> halvings for halvings in range(5)) if symbol.pitches else 0


def beams_of(written: WrittenBar) -> list[list[Beam]]:
    """For each symbol, its beams from the outermost in."""
    meter, symbols = written.bar.meter, written.symbols
    beat, pickup = max(beat_ticks(meter), TICKS * (not meter.compound)), bar_ticks(meter) - written.bar.length
    groups = [(symbol.offset + pickup) // beat for symbol in symbols]
    if meter.quarters == 4 and not meter.compound:
        for half in (0, 1):  # four even eighths share a beam
            inside = [index for index, group in enumerate(groups) if group // 2 == half]
            if len(inside) == 4 and all(symbols[at].length == TICKS // 2 and symbols[at].pitches for at in inside):
                groups[inside[0] : inside[-1] + 1] = [2 * half] * 4
    beams: list[list[Beam]] = []
    for _, run in groupby(zip(groups, map(_flags, symbols)), key=lambda pair: (pair[0], pair[1] > 0)):
        flags = [count for _, count in run]
        for index, count in enumerate(flags):
            before, after = flags[index - 1] if index else 0, flags[index + 1] if index + 1 < len(flags) else 0
            beams.append([_beam(before > level, after > level, index) for level in range(count * (len(flags) > 1))])
    return beams


def _beam(joins_before: bool, joins_after: bool, index: int) -> Beam:
    if joins_before or joins_after:
        return "continue" if joins_before and joins_after else "stop" if joins_before else "start", None
    return "partial", "left" if index else "right"
