"""Where played notes end on paper: near their release, at the place that takes fewest ties and rests."""

import math
from bisect import bisect_right
from functools import lru_cache

import numpy as np

from score2lead.chart import Symbol, bar_ticks
from score2lead.pitches import Pitch
from score2lead.score import Array, Meter
from score2lead.transcribe.timeline import Timeline
from score2lead.values import split_bar

_LEGATO = 0.3  # beats; a shorter gap is never a rest
# How many beats too long or too short a note may be written for the price of one more symbol. Players let go early,
# and the longer a note, the less its exact release means.
_LONGER, _SHORTER, _FOR_EACH_BEAT = 0.85, 0.6, 0.12
_LONGER_BY_HAND = 1.3  # a hand leaves the key long before a rest is meant
_SHORT_REST = 0.5  # further symbols that a rest of less than a beat counts as
_ANY_PITCH = (Pitch(72, 0),)


def written_ends(starts: Array, releases: Array, by_hand: Array, timeline: Timeline) -> Array:
    """From beats to beats."""
    following = np.append(starts[1:], np.inf)
    ends = following.copy()
    counter = _SymbolCounter(timeline)
    for index in np.flatnonzero(following - releases >= _LEGATO).tolist():
        start, release, limit = float(starts[index]), float(releases[index]), float(following[index])
        first = math.floor(start + 1e-6) + 1
        beats = [
            end for end in range(max(first, math.floor(release) - 1), max(math.ceil(release), first) + 3) if end < limit
        ]
        freedom = 1 + _FOR_EACH_BEAT * (release - start)
        longer = _LONGER_BY_HAND if by_hand[index] else _LONGER
        horizon = min(limit, max(beats, default=limit))
        costs = {
            end: ((end - release) / (freedom * (longer if end > release else _SHORTER))) ** 2
            + counter.symbols(start, end, horizon)
            + _SHORT_REST * (0 < limit - end < 1)
            for end in [*beats, *[limit] * (limit <= max(release, first) + 3)]
        }
        ends[index] = min(costs, key=costs.__getitem__)
    return ends


class _SymbolCounter:
    def __init__(self, timeline: Timeline) -> None:
        self.meters, self.bars, self.beats = (
            timeline.meters,
            timeline.bar_starts.tolist(),
            timeline.beat_starts.tolist(),
        )

    def symbols(self, start: float, end: float, horizon: float) -> int:
        """Of a note and of the rests after it, which go on to the end of a bar unless a note comes at `horizon`."""
        first, last, stop = map(self._tick, (start, end, horizon))
        if horizon % 1 == 0:
            stop = self.bars[min(bisect_right(self.bars, stop - 1), len(self.bars) - 1)]
        return self._count(first, last, False) + self._count(last, stop, True)

    def _tick(self, beat: float) -> int:
        whole = min(int(beat), len(self.beats) - 2)
        return round(self.beats[whole] + min(beat - whole, 1) * (self.beats[whole + 1] - self.beats[whole]))

    def _count(self, start: int, end: int, is_rest: bool) -> int:
        count, bar = 0, bisect_right(self.bars, start) - 1
        while start < end:
            stop = min(end, self.bars[bar + 1])
            count += _symbols_in_a_bar(start - self.bars[bar], stop - start, self.meters[bar], is_rest)
            start, bar = stop, bar + 1
        return count


@lru_cache(maxsize=4096)
def _symbols_in_a_bar(offset: int, length: int, meter: Meter, is_rest: bool) -> int:
    own, after = Symbol(offset, length, () if is_rest else _ANY_PITCH), bar_ticks(meter) - offset - length
    spans = [own, *[Symbol(own.end, after)] * bool(after)]
    return sum(symbol.offset < own.end for symbol in split_bar(spans, meter))
