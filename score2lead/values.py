"""Splitting the notes and rests of a bar into printed values, so that the beat shows."""

from collections.abc import Sequence
from itertools import groupby
from math import gcd
from typing import NamedTuple

from score2lead.chart import TICKS, Symbol, Tuplet, bar_ticks, beat_ticks
from score2lead.score import Meter

_PLAIN = [TICKS * 8 >> halvings for halvings in range(9)]
_VALUES = sorted(_PLAIN + [value * 3 // 2 for value in _PLAIN[1:-1]], reverse=True)
_SEXTUPLET = 6
_TYPES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
# Each length that one symbol can show, with its MusicXML type and its dots.
SHAPES = {
    2 * value - (value >> dots): (name, dots)
    for value, name in zip(_PLAIN, _TYPES)
    for dots in range(3)
    if value % 2**dots == 0
}


class _Group(NamedTuple):
    """The span of one tuplet."""

    start: int
    end: int
    actual: int
    normal: int


def split_bar(spans: Sequence[Symbol], meter: Meter) -> list[Symbol]:
    """`spans` are the bar's notes and rests at any length, placed from the downbeat."""
    if len(spans) == 1 and not spans[0].pitches and spans[0].length == bar_ticks(meter):
        return list(spans)
    groups = _tuplet_groups([span.offset for span in spans], meter)
    symbols = []
    for span in spans:
        at, end = span.offset, span.offset + span.length
        while at < end:
            group = next((group for group in groups if group.start <= at < group.end), None)
            if group:
                room = (min(end, group.end) - at) * group.actual // group.normal
                unit = (group.end - group.start) // group.normal
                length = (
                    next(value for value in _VALUES if value <= room and value % unit == 0)
                    * group.normal
                    // group.actual
                )
                tuplet = Tuplet(group.actual, group.normal, at == group.start, at + length == group.end)
            else:
                stop = min([end, *(group.start for group in groups if group.start > at)])
                length, tuplet = _longest_value(at, stop, meter, is_rest=not span.pitches), None
            is_first, sounds = at == span.offset, bool(span.pitches)
            ties = sounds and (span.tied_from or not is_first), sounds and (span.tied_to or at + length < end)
            symbols.append(Symbol(at, length, span.pitches, *ties, tuplet, span.lyrics if is_first else (), span.look))
            at += length
    return symbols


def can_divide(beat: int, parts: int, compound: bool) -> bool:
    """Whether there is a note value short enough to write the parts of this beat."""
    return beat % parts == 0 and (beat // parts in _VALUES or beat / _in_the_time_of(parts, compound) in _PLAIN)


def _in_the_time_of(parts: int, compound: bool) -> int:
    normal = 3 if compound else 1
    while 2 * normal < parts:
        normal *= 2
    return normal


def _tuplet_groups(edges: Sequence[int], meter: Meter) -> list[_Group]:
    beat = beat_ticks(meter)
    groups: list[_Group] = []
    for index, own in groupby(edges, lambda edge: edge // beat):
        start, pair = index * beat, (index - 1) * beat
        groups += _groups_within(start, start + beat, list(own), meter.compound)
        if index % 2 and not meter.compound and groups[-2:] == [(pair, start, 3, 2), (start, start + beat, 3, 2)]:
            is_slow = all((edge - pair) * 3 % (2 * beat) == 0 for edge in edges if pair < edge < start + beat)
            groups[-2:] = [_Group(pair, start + beat, 3, 2)] if is_slow else groups[-2:]
    return groups


def _groups_within(start: int, end: int, edges: Sequence[int], compound: bool) -> list[_Group]:
    """One tuplet, or shorter ones where it would be too fine to count or would take in plain notes."""
    step = gcd(end - start, *(edge - start for edge in edges if start < edge < end))
    if step in _VALUES:
        return []
    actual, parts = (end - start) // step, 3 if compound else 2
    whole = [_Group(start, end, actual, _in_the_time_of(actual, compound))]
    if actual % parts or actual < _SEXTUPLET:
        return whole
    size = (end - start) // parts
    shorter = [group for at in range(start, end, size) for group in _groups_within(at, at + size, edges, False)]
    return shorter if actual > _SEXTUPLET or (len(shorter) < parts and start + size in edges) else whole


def _longest_value(at: int, stop: int, meter: Meter, is_rest: bool) -> int:
    return next(
        (value for value in _VALUES if at + value <= stop and _shows_the_beat(at, value, meter, is_rest)), stop - at
    )


def _shows_the_beat(at: int, value: int, meter: Meter, is_rest: bool) -> bool:
    beat, bar, end = beat_ticks(meter), bar_ticks(meter), at + value
    if at // beat == (end - 1) // beat:
        return (
            not is_rest
            or at % beat == 0
            or (value in _PLAIN and at % value == 0)
            or (meter.compound and end % beat == 0)
        )
    on_beats = at % beat == 0 and end % beat == 0
    if is_rest:
        opens_half = (bar // beat) % 2 == 0 and at % (2 * beat) == 0
        return opens_half and (
            (on_beats and value // beat in (2, 4) and bar % value == 0) or (not meter.compound and value == 1.5 * beat)
        )
    if meter.compound or on_beats:
        return on_beats
    hides_the_middle = (bar // beat) % 2 == 0 and bar > 2 * beat and at < bar // 2 < end
    looks_compound = bar == 3 * beat and at == value == bar // 2
    return (
        at % (beat // 2) == 0
        and value <= 1.5 * beat
        and end % (beat // 2) == 0
        and not hides_the_middle
        and not looks_compound
    )
