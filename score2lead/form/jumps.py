"""The one D.S. or D.C. that saves most. A route with more of them is hard to sight-read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from score2lead.form.repeats import Foldings, Gains, with_signs
from score2lead.route import Jump, Slot, ending_numbers
from score2lead.score import EPSILON, Array

# In written bars, as in repeats.py.
_JUMP, _CODA_IN_A_PHRASE, _WITH_REPEATS, _ON_A_REPEAT_SIGN = 4.0, 2.2, 1.0, 1.0
# A song that is so short with repeat signs alone is spared a jump that takes them again, and a coda.
_ONE_PAGE = 44
_TWO_PAGES, _FOR_EACH_FURTHER_BAR = 130, 0.25  # beyond an open spread, a jump costs page turns too


class _Return(NamedTuple):
    gain: float
    leaves_at: int  # the played bar that is the first after the jump
    path: list[int]  # the written bars that are played again
    with_repeats: bool


class _Path(NamedTuple):
    """A way through some written bars."""

    slots: list[int]
    may_enter: Array
    may_leave: Array
    with_repeats: bool


def best_route(foldings: Foldings, gains: Gains, start_costs: dict[int, float]) -> list[Slot]:
    """`start_costs` has the bars at which a jump may land, with what each costs."""
    without = foldings.after[0] + _FOR_EACH_FURTHER_BAR * max(_written_bars(foldings) - _TWO_PAGES, 0)
    best, most = _Return(without, 0, [], False), _most_gained(foldings, gains)
    landings = np.array([start_costs.get(at, np.inf) for at in range(len(gains.inside))])
    after = foldings.after - _CODA_IN_A_PHRASE * np.append(landings != 0, False)
    if _fits_a_page(foldings):
        after[:-1] = -np.inf  # nothing may follow the return
    for at in sorted(start_costs, key=lambda at: start_costs[at] - most[at]):
        if most[at] - start_costs[at] < best.gain:
            break
        best = max([best, *_returns(foldings, gains, landings, after, at)])
    if best.gain <= without:
        return foldings.slots_after(0)
    coda = foldings.slots_after(best.leaves_at + len(best.path))
    return _with_jump(foldings.slots_before(best.leaves_at), best, coda)


def _written_bars(foldings: Foldings) -> float:
    """About, with repeat signs alone."""
    return len(foldings.after) - 1 - foldings.after[0]


def _fits_a_page(foldings: Foldings) -> bool:
    return _written_bars(foldings) <= _ONE_PAGE


def _most_gained(foldings: Foldings, gains: Gains) -> Array:
    """For each bar, a bound on the gain of a jump just before it: every later bar finds its best match."""
    matches = np.append(0, np.cumsum(np.triu(gains.inside, 1).max(0), dtype=float))
    ahead = np.maximum.accumulate((matches + foldings.after)[::-1])[::-1] - matches
    return foldings.before + ahead - _JUMP + EPSILON


def _returns(foldings: Foldings, gains: Gains, landings: Array, after: Array, at: int) -> Iterator[_Return]:
    """The best on each path. `landings` has what a jump to each bar costs, and `after` what a coda from it gains."""
    count = len(gains.inside)
    if count - at < _JUMP or not (np.minimum(gains.inside[:at, at][:-1], gains.inside[1:at, at + 1]) > -1).any():
        return
    slots = foldings.slots_before(at)
    cost = _JUMP + landings[at] + _ON_A_REPEAT_SIGN * bool(slots[-1].navigation.plays)
    for path in _paths(slots, may_repeat=not _fits_a_page(foldings)):
        played = np.array([slots[index].passes[0] for index in path.slots])
        # The bar with the jump is never reached again, since its reader would not know to go on.
        lengths = np.minimum(np.arange(len(played))[::-1], count - at)
        is_open = path.may_enter & (gains.inside[played, at] > -1) & (landings[played] < np.inf) & (lengths >= _JUMP)
        entries = np.flatnonzero(is_open)[::-1]  # of equal ones, the nearest
        if not len(entries):
            continue
        steps = np.arange(lengths[entries[-1]])
        places = np.minimum(entries[:, None] + steps, len(played) - 1)  # [entries, steps]
        cells = played[places], at + steps
        inside = gains.inside[cells]
        saved = inside.cumsum(1) - inside + gains.last[cells] + after[at + steps + 1]
        saved[~path.may_leave[places] | (steps >= lengths[entries, None])] = -np.inf
        totals = foldings.before[at] + saved.max(1) - cost - landings[played[entries]]
        best = totals.argmax()
        taken = path.slots[entries[best] : entries[best] + saved[best].argmax() + 1]
        yield _Return(totals[best] - _WITH_REPEATS * path.with_repeats, at, taken, path.with_repeats)


def _paths(slots: Sequence[Slot], may_repeat: bool) -> Iterator[_Path]:
    """Straight through with the last endings, and with every repeat."""
    signs = [slot.navigation for slot in slots]
    endings = ending_numbers(signs)
    straight = [
        index for index, each in enumerate(signs) if not endings[index] or (each.ending_stops and not each.plays)
    ]
    yield _Path(straight, np.array([not endings[index] for index in straight]), np.ones(len(straight), bool), False)
    if may_repeat and any(each.plays for each in signs):
        order = sorted((played, index) for index, slot in enumerate(slots) for played in slot.passes)
        is_once = np.array([len(slots[index].passes) == 1 and index in straight for _, index in order])
        opens = np.array([signs[index].opens and played == slots[index].passes[0] for played, index in order])
        outside = is_once & [not endings[index] for _, index in order]
        yield _Path([index for _, index in order], outside | opens, is_once, True)


def _with_jump(slots: list[Slot], back: _Return, coda: list[Slot]) -> list[Slot]:
    first, last = back.path[0], back.path[-1]
    for played, index in enumerate(back.path, back.leaves_at):
        slots[index] = slots[index]._replace(passes=(*slots[index].passes, played))
    repeats = [index for index in range(first, last + 1) if slots[index].navigation.plays]
    for index in repeats if back.with_repeats else ():
        slots[index] = with_signs(slots[index], after_jump=True)
    goal = "al Coda" if coda else "al Fine"
    jumps = [(last, Jump("tocoda", "coda", "To Coda") if coda else Jump("fine", "", "Fine"))]
    if first:
        jumps += [(first, Jump("segno", "segno")), (len(slots) - 1, Jump("dalsegno", "segno", f"D.S. {goal}"))]
    else:
        jumps.append((len(slots) - 1, Jump("dacapo", "", f"D.C. {goal}")))
    jumps += [(len(slots), Jump("coda", "coda"))] * bool(coda)
    slots += coda
    for index, jump in jumps:
        slots[index] = with_signs(slots[index], jumps=(*slots[index].navigation.jumps, jump))
    return slots
