"""Beaming a bar's notes by the beat."""

from itertools import accumulate, groupby

from score2lead.chart import BEAT_SLASH, RHYTHM_SLASH, TICKS, Symbol, Voice, beat_ticks
from score2lead.score import Meter


def _flags(symbol: Symbol) -> int:
    has_stem = symbol.look == RHYTHM_SLASH or (symbol.pitches and symbol.look != BEAT_SLASH)
    return sum(symbol.value < TICKS >> halvings for halvings in range(5)) if has_stem else 0


def beams_of(symbols: Voice, meter: Meter, missing: int) -> list[list[str]]:
    """For each symbol, its beams from the outermost in, as MusicXML names them. A pickup is `missing` ticks short."""
    beat = max(beat_ticks(meter), TICKS * (not meter.compound))
    groups = [(symbol.offset + missing) // beat for symbol in symbols]
    if meter.quarters == 4 and not meter.compound:
        for half in (0, 1):  # four even eighths share a beam
            inside = [index for index, group in enumerate(groups) if group // 2 == half]
            if len(inside) == 4 and all(symbols[at].length == TICKS // 2 and symbols[at].pitches for at in inside):
                groups[inside[0] : inside[-1] + 1] = [2 * half] * 4
    # No beam runs into or out of a tuplet.
    tuplets = accumulate(bool(symbol.tuplet and symbol.tuplet.opens) for symbol in symbols)
    units = [(group, count if symbol.tuplet else 0) for group, count, symbol in zip(groups, tuplets, symbols)]
    beams: list[list[str]] = []
    for _, run in groupby(zip(units, map(_flags, symbols)), key=lambda pair: (pair[0], pair[1] > 0)):
        flags = [count for _, count in run]
        for index, count in enumerate(flags):
            before, after = flags[index - 1] if index else 0, flags[index + 1] if index + 1 < len(flags) else 0
            beams.append([_beam(before > level, after > level, index) for level in range(count * (len(flags) > 1))])
    return beams


def _beam(joins_before: bool, joins_after: bool, index: int) -> str:
    if joins_before or joins_after:
        return "continue" if joins_before and joins_after else "end" if joins_before else "begin"
    return "backward hook" if index else "forward hook"
