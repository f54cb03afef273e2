"""Giving freely played music its beats as a time axis."""

from dataclasses import dataclass, replace

import numpy as np

from score2lead.arrays import log_softmax, sigmoid
from score2lead.features.beats import FRAMES_A_SECOND
from score2lead.features.outputs import BEAT_COUNTS, BEAT_PERIODS, BeatLogits
from score2lead.meter.quantize import COMPOUND, SIMPLE, snapped
from score2lead.meter.tracker import track
from score2lead.score import Array, Clock, Meter, Score, bars_from_meters, distinct_order

_COMPOUND_FROM = 0.6  # the mean chance; swing is also in threes, and is written in simple time
_PERIOD_SMOOTHING = np.hanning(9)
_SLOW_BEAT_SECONDS, _BAR_SECONDS = 0.95, 1.2  # a slow ballad may swing, but nobody counts slower than the second
_SLACK = 0.06  # beats by which a played note may miss its place
_ON_THE_STEP = 0.08  # beats
_NEARLY_ALL, _MOST, _CLEARLY_MORE, _SOME = 0.95, 0.7, 0.25, 0.1  # shares of the notes


@dataclass(frozen=True)
class Tracked:
    score: Score  # with its beats as the time axis, and no bars yet
    compound: bool
    logits: BeatLogits

    @property
    def quarters_a_beat(self) -> float:
        return _quarters_a_beat(self.compound)


def _quarters_a_beat(compound: bool) -> float:
    return 1.5 if compound else 1.0


def follow_beats(score: Score, logits: BeatLogits, meter: Meter | None, bpm: float | None) -> Tracked:
    compound = meter.compound if meter else bool(sigmoid(logits.compound).mean() > _COMPOUND_FROM)
    quarters_a_beat = _quarters_a_beat(compound)
    period = FRAMES_A_SECOND * 60 * quarters_a_beat / bpm if bpm else BEAT_PERIODS[period_belief(logits).argmax()]
    count = max(round(meter.quarters / quarters_a_beat), 1) if meter else _beats_in_a_bar(logits)
    seconds = track(logits, period, min(count, max(BEAT_COUNTS))) / FRAMES_A_SECOND
    if not compound and not bpm:
        seconds = _at_the_written_level(seconds, score.clock.to_seconds(score.notes["onset"]))
    lead_in = np.ceil(seconds[0] / (seconds[1] - seconds[0])) + 1
    clock = Clock((lead_in + np.arange(len(seconds))) * quarters_a_beat, seconds)
    return Tracked(_quantized(score, clock, compound), compound, logits)


def period_belief(logits: BeatLogits) -> Array:
    """The chance of each of BEAT_PERIODS, or one close to it, over the whole piece."""
    return np.convolve(np.exp(log_softmax(logits.period)).mean(0), _PERIOD_SMOOTHING, "same")


def _beats_in_a_bar(logits: BeatLogits) -> int:
    if logits.count is None:
        return 1
    return BEAT_COUNTS[np.exp(log_softmax(logits.count)).mean(0).argmax()]


def _quantized(score: Score, clock: Clock, compound: bool) -> Score:
    moved = score.retimed(lambda times: clock.to_quarters(score.clock.to_seconds(times)), clock)
    notes, drums, quarters_a_beat = moved.notes, moved.drums, _quarters_a_beat(compound)
    beats = np.append(notes["onset"], drums["onset"]) / quarters_a_beat
    onsets = snapped(beats, _SLACK, COMPOUND if compound else SIMPLE) * quarters_a_beat
    notes["onset"], drums["onset"] = np.split(onsets, [len(notes)])
    moved = replace(moved, notes=notes[distinct_order(notes)], meter_declared=False)
    return replace(moved, bars=bars_from_meters([], moved.end))


def _at_the_written_level(beats: Array, onsets: Array) -> Array:
    """Corrects tracking at the wrong speed, which shows in where the notes fall between the beats."""
    counted = np.interp(onsets, beats, np.arange(len(beats)))

    def share_on(step: float, first: int = 0) -> float:
        return float(np.mean(np.abs((counted - first + step / 2) % step - step / 2) < _ON_THE_STEP))

    period = np.median(np.diff(beats))
    first = max((0, 1), key=lambda each: share_on(2 / 3, each))
    if share_on(2 / 3, first) > max(_MOST, share_on(1 / 4) + _CLEARLY_MORE):  # two beats across each bar of a waltz
        places = np.arange(first, len(beats) - 1, 2 / 3)
    elif period > _BAR_SECONDS and share_on(1 / 3) > share_on(1 / 4) + _CLEARLY_MORE:  # a waltz's bars
        places = np.arange(0, len(beats) - 1, 1 / 3)
    elif period > _SLOW_BEAT_SECONDS and share_on(1 / 2) > _NEARLY_ALL > share_on(1) + _SOME:
        places = np.arange(0, len(beats) - 1, 1 / 2)  # so slow a beat would have sixteenths
    elif share_on(2, even := max((0, 1), key=lambda each: share_on(2, each))) > _NEARLY_ALL:  # every other is empty
        places = np.arange(even, len(beats), 2)
    else:
        return beats
    return np.interp(places, np.arange(len(beats)), beats) if len(places) > 1 else beats
