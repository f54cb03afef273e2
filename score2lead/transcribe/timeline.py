"""The sheet's bars and beats, and where each lies in the Score."""

from dataclasses import dataclass

import numpy as np

from score2lead.chart import bar_ticks, beat_ticks
from score2lead.score import Array, Meter, Score, extrapolate

_FEWEST_BARS_AFTER_A_PICKUP = 4
_LONGEST_BAR, _LONGEST_ODD_BAR = 24, 12  # quarter notes
_SHORTEST_BAR, _FULL_BAR = 0.1, 0.02  # quarter notes; less is left over from rounding, as a bar or as a bar's error
_WHOLE_BEATS = 0.05  # of a beat, by which an odd bar may miss its meter


@dataclass(frozen=True)
class Timeline:
    """Only full bars: a pickup is padded in front, and any other odd bar gets a meter of its own."""

    meters: list[Meter]
    bar_starts: Array  # ticks, with the end as the last entry
    beat_starts: Array  # likewise
    beat_times: Array  # the same beats, in the Score's quarter notes
    compound: Array  # for each beat

    @classmethod
    def of(cls, score: Score) -> Timeline:
        rows = [
            row
            for start, length, beats, unit, _ in score.bars.tolist()
            for row in _readable_bars(start, length, Meter(beats, unit))
        ]
        if _is_pickup(rows, score.engraved):
            full = rows[0][2] if rows[0][1] < rows[0][2].quarters else rows[1][2]
            rows[0] = (rows[0][1] - full.quarters, full.quarters, full)
        rows[-1] = (rows[-1][0], max(rows[-1][1], rows[-1][2].quarters), rows[-1][2])
        while rows[-1][0] < score.end:  # one spare bar, for notes that round up to the end
            rows.append((rows[-1][0] + rows[-1][1], rows[-1][2].quarters, rows[-1][2]))
        rows = [row for row in rows if row[1] > _SHORTEST_BAR]
        meters = [
            meter if abs(length - meter.quarters) < _FULL_BAR else _meter_for(length) for _, length, meter in rows
        ]
        counts = [bar_ticks(meter) // beat_ticks(meter) for meter in meters]
        times = [
            start + length * beat / count for (start, length, _), count in zip(rows, counts) for beat in range(count)
        ]
        return cls(
            meters,
            np.cumsum([0, *map(bar_ticks, meters)]),
            np.append(0, np.cumsum(np.repeat([beat_ticks(meter) for meter in meters], counts))),
            np.array([*times, rows[-1][0] + rows[-1][1]]),
            np.repeat([meter.compound for meter in meters], counts),
        )

    def to_beats(self, quarters: Array) -> Array:
        return np.interp(quarters, self.beat_times, np.arange(len(self.beat_times)))

    def to_ticks(self, beats: Array) -> Array:
        return np.interp(beats, np.arange(len(self.beat_starts)), self.beat_starts).round().astype(np.int64)

    def to_quarters(self, ticks: Array) -> Array:
        return extrapolate(ticks, self.beat_starts, self.beat_times)

    def nearest_tick(self, quarters: Array, step: int) -> Array:
        return (np.round(self.to_ticks(self.to_beats(quarters)) / step) * step).astype(np.int64)


def _readable_bars(start: float, length: float, meter: Meter) -> list[tuple[float, float, Meter]]:
    """A cadenza, or a piece without bar lines, is cut into ordinary bars."""
    meter = meter if meter.quarters <= _LONGEST_BAR else Meter(4, 4)
    if length <= max(meter.quarters, _LONGEST_ODD_BAR):
        return [(start, length, meter)]
    step = meter.quarters if meter.quarters >= 1 else 4.0
    return [(start + at, min(step, length - at), meter) for at in np.arange(0, length, step).tolist()]


def _is_pickup(rows: list[tuple[float, float, Meter]], engraved: bool) -> bool:
    """A short first bar. MIDI has no such thing, so programs write it as one bar in a shorter meter."""
    (_, length, meter), following = rows[0], [row[2] for row in rows[1 : 1 + _FEWEST_BARS_AFTER_A_PICKUP]]
    if len(rows) > 1 and length < meter.quarters - 0.02:
        return True
    is_steady = len(following) == _FEWEST_BARS_AFTER_A_PICKUP and len(set(following)) == 1
    return not engraved and is_steady and length < following[0].quarters


def _meter_for(length: float) -> Meter:
    unit = next((unit for unit in (4, 8, 16) if abs(length * unit / 4 - round(length * unit / 4)) < _WHOLE_BEATS), 32)
    return Meter(max(round(length * unit / 4), 1), unit)
