"""Laying bars over a score, once their meter and downbeats are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from score2lead.score import EPSILON, Array, Clock, Meter, Score, bars_from_meters, run_starts

type Changes = list[tuple[float, Meter]]


@dataclass(frozen=True)
class Barring:
    meter: Meter
    downbeats: Array  # quarter notes
    nats: float = 0.0  # how well it fits what was heard


def shifted(score: Score, by: float) -> Score:
    return score.retimed(lambda times: (times + by).round(6), Clock(score.clock.quarters + by, score.clock.seconds))


def opening_meter(score: Score) -> Meter:
    return Meter(*score.bars[["beats", "unit"]][0].tolist())


def later_changes(score: Score) -> Changes:
    """Where the score's own bars change their meter, or start afresh after one that is cut short."""
    bars = score.bars
    is_odd = np.abs(bars["length"] - 4 * bars["beats"] / bars["unit"]) > EPSILON
    is_odd[0] = False  # a pickup
    changes = bars[run_starts(bars["beats"], bars["unit"]) | np.append(False, is_odd[:-1])][1:]
    return [(start, Meter(beats, unit)) for start, beats, unit in changes[["start", "beats", "unit"]].tolist()]


def barred(score: Score, barring: Barring, changes: Sequence[tuple[float, Meter]] = ()) -> Score:
    """The score moved so that a bar starts at time 0, with an odd bar wherever the bar lines slip."""
    length, downbeat = barring.meter.quarters, barring.downbeats[0]
    first = downbeat - length * max(np.ceil((downbeat - score.notes["onset"][0]) / length - EPSILON), 0)
    moved = shifted(score, -first)
    slips = _odd_bars((barring.downbeats - first).tolist(), barring.meter)
    later = [(at - first, meter) for at, meter in changes if at >= downbeat]
    return replace(moved, bars=bars_from_meters([(0.0, barring.meter), *slips, *later], moved.end))


def _odd_bars(downbeats: Sequence[float], meter: Meter) -> Changes:
    """A single spare beat joins the bar before it."""
    changes = []
    for start, end in zip(downbeats, downbeats[1:]):
        if spare := (end - start) % meter.quarters:
            length = spare + meter.quarters * (spare <= 1 and end - start > meter.quarters)
            odd = Meter(int(length), 4) if length % 1 == 0 and meter.unit <= 4 else Meter(round(2 * length), 8)
            changes += [(end - length, odd), (end, meter)] if odd.beats else []
    return changes
