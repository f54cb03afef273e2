"""Repeat signs and numbered endings: the ways to fold a passage, and the best set of them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from score2lead.route import Navigation, Slot
from score2lead.score import Array

# Costs are in written bars: a sign must save the reader more than this to be worth following.
_REPEAT, _ENDINGS, _ENDING_BAR = 2.0, 0.5, 0.03  # the last is for the square of an ending's length
_A_PASS = 0.05  # so that eight bars of a vamp are four bars twice, and not two bars three times with two more
_LONGEST_ENDING = 16
_BY_ENDING_LENGTH = _ENDINGS + _ENDING_BAR * np.arange(_LONGEST_ENDING + 1) ** 2
_SHORTEST_REPEAT = 2  # bars; nobody counts one bar seven times
_MOST_PLAYS, _MOST_ENDINGS, _RETURNS_TRIED = 8, 3, 6
_OPENING = 4  # bars that must match for a place to count as a return


class Gains(NamedTuple):
    """[bars, bars]: the written bars that are saved, less the harm done, if two played bars share one."""

    inside: Array
    last: Array  # for the last bar before the passes part, where a difference is a pickup or a final note


class Fold(NamedTuple):
    starts: tuple[int, ...]  # of each pass
    body: int  # bars that every pass plays
    shares_ending: bool  # all passes but the last end alike
    gain: float

    @property
    def has_endings(self) -> bool:
        return self.starts[1] - self.starts[0] > self.body

    @property
    def end(self) -> int:
        return self.starts[-1] + self.body + self.has_endings


def folds_from(start: int, gains: Gains, cost: float) -> Iterator[Fold]:
    """`cost` is that of opening a repeat at this bar."""
    count = len(gains.inside)
    opening = np.zeros(count - start, gains.inside.dtype)
    for at in range(start, min(start + _OPENING, count)):
        opening[: count - at] += gains.inside[at, at:]
    periods = np.flatnonzero((opening > 1) & (gains.inside[start, start:] > -1))[1:].tolist()
    saved = {period: _saved(gains, start, start + period) for period in periods[: 4 * _RETURNS_TRIED]}
    tried = sorted(sorted(saved, key=lambda period: -saved[period].max())[:_RETURNS_TRIED])
    plans = {plan for passes in range(1, _MOST_ENDINGS) for plan in combinations(tried, passes)}
    for period in saved:
        multiples = tuple(takewhile(saved.__contains__, range(period, period * _MOST_PLAYS, period)))
        plans.update(multiples[: last + 1] for last in range(len(multiples)))
    for plan in sorted(plans):
        for fold in _folds_with(start, plan, saved, count):
            if (gain := fold.gain - cost - _REPEAT - _A_PASS * (len(plan) - 1)) > 0:
                yield fold._replace(gain=gain)


def _saved(gains: Gains, start: int, again: int) -> Array:
    """For each number of bars, what is saved by writing so many once."""
    inside, last = (table.diagonal(again - start)[start:] for table in gains)
    return np.concatenate([[0], inside.cumsum() - inside + last])


def _folds_with(start: int, plan: tuple[int, ...], saved: dict[int, Array], count: int) -> Iterator[Fold]:
    """`plan` has the distance from the first pass to each later one."""
    starts = (start, *(start + period for period in plan))
    lengths = [later - earlier for earlier, later in pairwise(starts)]
    is_even, room = len(set(lengths)) == 1, count - starts[-1]
    if is_even and _SHORTEST_REPEAT <= lengths[0] <= room:
        yield Fold(starts, lengths[0], False, float(sum(saved[period][lengths[0]] for period in plan)))
    shortest, longest = (
        max(max(lengths) - _LONGEST_ENDING, -(-max(lengths) // 2), _SHORTEST_REPEAT),
        min(*lengths, room) - 1,
    )
    if shortest > longest:
        return
    bodies = slice(shortest, longest + 1)
    costs = _BY_ENDING_LENGTH[max(lengths) - longest : max(lengths) - shortest + 1][::-1]
    if len(starts) <= _MOST_ENDINGS:
        totals = sum(saved[period][bodies] for period in plan) - len(plan) * costs
        yield Fold(starts, shortest + (best := int(totals.argmax())), False, totals.item(best))
    if is_even and len(plan) > 1:
        totals = sum(saved[period][lengths[0]] for period in plan[:-1]) + saved[plan[-1]][bodies] - costs
        yield Fold(starts, shortest + (best := int(totals.argmax())), True, totals.item(best))


class Foldings:
    """The best folds of every beginning and of every end of a passage."""

    def __init__(self, folds: Sequence[Fold], count: int) -> None:
        self.before, self.after = [0.0] * (count + 1), np.zeros(count + 1)
        self._ending: list[Fold | None] = [None] * (count + 1)
        self._starting: list[Fold | None] = [None] * (count + 1)
        by_end: list[list[Fold]] = [[] for _ in range(count + 1)]
        by_start: list[list[Fold]] = [[] for _ in range(count + 1)]
        for fold in folds:
            by_end[fold.end].append(fold)
            by_start[fold.starts[0]].append(fold)
        for end in range(1, count + 1):
            options = [(self.before[fold.starts[0]] + fold.gain, fold) for fold in by_end[end]]
            self.before[end], self._ending[end] = max([(self.before[end - 1], None), *options], key=_gain)
        for start in range(count - 1, -1, -1):
            options = [(self.after[fold.end] + fold.gain, fold) for fold in by_start[start]]
            self.after[start], self._starting[start] = max([(self.after[start + 1], None), *options], key=_gain)

    def slots_before(self, end: int) -> list[Slot]:
        pieces = []
        while end > 0:
            fold = self._ending[end]
            pieces.append(_slots(fold) if fold else [Slot((end - 1,))])
            end = fold.starts[0] if fold else end - 1
        return [slot for piece in reversed(pieces) for slot in piece]

    def slots_after(self, start: int) -> list[Slot]:
        slots: list[Slot] = []
        while start < len(self._starting) - 1:
            fold = self._starting[start]
            slots += _slots(fold) if fold else [Slot((start,))]
            start = fold.end if fold else start + 1
        return slots


def _gain(option: tuple[float, Fold | None]) -> float:
    return option[0]


def _slots(fold: Fold) -> list[Slot]:
    plays = len(fold.starts)
    slots = [Slot(tuple(start + bar for start in fold.starts)) for bar in range(fold.body)]
    slots[0] = with_signs(slots[0], opens=True)
    if not fold.has_endings:
        return [*slots[:-1], with_signs(slots[-1], plays=plays)]
    for turns in [range(plays - 1)] if fold.shares_ending else [range(turn, turn + 1) for turn in range(plays - 1)]:
        bars = range(fold.body, fold.starts[turns[0] + 1] - fold.starts[turns[0]])
        ending = [Slot(tuple(fold.starts[turn] + bar for turn in turns)) for bar in bars]
        ending[0] = with_signs(ending[0], ending=tuple(turn + 1 for turn in turns))
        slots += [*ending[:-1], with_signs(ending[-1], plays=len(turns) + 1, ending_stops=True)]
    return [*slots, Slot((fold.end - 1,), Navigation(ending=(plays,), ending_stops=True))]


def with_signs(slot: Slot, **signs: object) -> Slot:
    return slot._replace(navigation=slot.navigation._replace(**signs))  # type: ignore[arg-type]
