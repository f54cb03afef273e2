"""The best run of beats through the beat network's outputs, with each beat's place in its bar."""

import numpy as np

from score2lead.arrays import sigmoid
from score2lead.features.outputs import BeatLogits
from score2lead.score import Array

_STEPS_A_BEAT = 24  # time is searched in these shares of the usual beat, so cost follows the number of beats
_FASTER, _SLOWER = 1.5, 1.75  # how far a beat may stray from the usual one
_GAPS = np.arange(int(_STEPS_A_BEAT / _FASTER), int(_STEPS_A_BEAT * _SLOWER) + 1)
# Costs are in nats, and tempo changes in the log of the ratio of two beats.
_STEADINESS = 100.0  # for the square of a change
_A_TEMPO = 3.0  # for going straight back to the usual beat after a ritardando
_DRIFT = 2.0  # for the square of the distance from the usual beat
_PAUSE = 5.0  # for a fermata or breath, after which the count goes on
_PASSED_BEAT = 1.0  # for each step of a pause, times the chance of a beat there
_SLIP = 8.0  # for a bar of another length
_DIVISION_SHARE = 0.1  # divisions count a little, so the track holds where the network hears half the speed
_ANY_BEAT_SHARE = 0.2  # a beat counts this much even in the wrong place in the bar
_FLOOR = 0.02  # the chance of a beat where the network hears none
_NEUTRAL_QUANTILE = 0.85  # of the gains: a beat this good neither helps nor harms
_PEAK_REACH, _CLEAR_PEAK = 1.5, 0.25  # frames, and the chance from which a beat moves onto the network's peak


def track(logits: BeatLogits, period: float, count: int) -> Array:
    """The frame of each beat, at about `period` frames a beat and `count` beats a bar."""
    step = period / _STEPS_A_BEAT
    frames = np.arange(max(len(logits.beat) / step, 3 * _GAPS[-1])) * step
    beat = _at(frames, sigmoid(logits.beat))
    steps = _best_path(_place_gains(logits, frames, count), _PASSED_BEAT * beat)
    return _on_peaks(steps * step, sigmoid(logits.beat), min(_PEAK_REACH, period / 6))


def _at(frames: Array, values: Array) -> Array:
    return np.interp(frames, np.arange(len(values)), values)


def _place_gains(logits: BeatLogits, frames: Array, count: int) -> Array:
    """[steps, places in the bar]."""
    beat = _at(frames, sigmoid(logits.beat))
    rest = _DIVISION_SHARE * _at(frames, sigmoid(logits.division)) + _FLOOR
    neutral = np.quantile(np.log(beat + rest), _NEUTRAL_QUANTILE)
    if logits.downbeat is None:
        return np.log(beat + rest)[:, None] - neutral
    downbeat = np.minimum(_at(frames, sigmoid(logits.downbeat)), beat)
    own = np.column_stack([downbeat, *[beat - downbeat] * (count - 1)])
    return np.log((1 - _ANY_BEAT_SHARE) * own + (_ANY_BEAT_SHARE * beat + rest)[:, None]) - neutral


def _change_costs() -> Array:
    """[gap, next gap]."""
    a_tempo = _A_TEMPO + _STEADINESS * np.log(_GAPS / _STEPS_A_BEAT) ** 2 / 4
    gradual = _STEADINESS * np.log(_GAPS[:, None] / _GAPS) ** 2
    return np.where(_GAPS[:, None] > _GAPS, np.minimum(gradual, a_tempo), gradual).astype(np.float32)


def _best_path(place_gains: Array, waiting_costs: Array) -> Array:
    """Dynamic programming over each beat's step, the gap before it, and its place in the bar."""
    (steps, count), longest = place_gains.shape, int(_GAPS[-1])
    changes = _change_costs()
    drifts = (_DRIFT * np.log(_GAPS / _STEPS_A_BEAT) ** 2).astype(np.float32)
    gains = place_gains.T[:, :, None].astype(np.float32)
    waited = np.cumsum(np.append(np.zeros(longest), waiting_costs)).astype(np.float32)[:, None]
    # Both are [place, step, gap]. `arrived` is the best total with a beat at that step. `ready` is the best from
    # which that gap may start there and lead to that place, whether from a beat or from the end of a pause.
    arrived, ready = (np.zeros((count, longest + steps, len(_GAPS)), np.float32) for _ in range(2))
    resting, earlier = np.full((count, 1, len(_GAPS)), -np.inf, np.float32), np.arange(count) - 1
    origins = (np.arange(_GAPS[0])[:, None] + longest - _GAPS) * len(_GAPS) + np.arange(len(_GAPS))
    for first in range(0, steps, _GAPS[0]):  # no beat depends on another within the shortest gap
        size = min(int(_GAPS[0]), steps - first)
        now = slice(longest + first, longest + first + size)
        totals = ready.reshape(count, -1).take(origins[:size] + first * len(_GAPS), 1)
        arrived[:, now] = totals = totals - drifts + gains[:, first : first + size]
        resting = np.maximum(np.maximum.accumulate(totals + waited[now], 1), resting[:, -1:])
        leaving = np.maximum(totals, resting - (waited[now] + _PAUSE))
        leaving = np.maximum(leaving[earlier], leaving.max(0) - _SLIP)
        by_gap = np.ascontiguousarray(leaving.reshape(-1, len(_GAPS)).T)[:, None]
        ready[:, now] = (by_gap - changes[:, :, None]).max(0).T.reshape(count, size, -1)
    return _traced_back(arrived.transpose(1, 2, 0), waited[:, None], changes) - longest


def _traced_back(arrived: Array, waited: Array, changes: Array) -> Array:
    longest, count = int(_GAPS[-1]), arrived.shape[2]
    late, gap, place = np.unravel_index(arrived[-longest:].argmax(), arrived[-longest:].shape)
    now, beats = len(arrived) - longest + int(late), []
    rested = np.maximum.accumulate(arrived[longest:] + waited[longest:])
    while True:
        beats.append(now)
        now -= int(_GAPS[gap])
        if now < longest:
            return np.array(beats[::-1], float)
        costs = changes[:, gap, None] + _SLIP * ((np.arange(count) + 1) % count != place)
        options = np.stack([arrived[now], rested[now - longest] - waited[now] - _PAUSE]) - costs
        paused, gap, place = np.unravel_index(options.argmax(), options.shape)
        if paused:
            now = longest + int(np.searchsorted(rested[:, gap, place], rested[now - longest, gap, place]))


def _on_peaks(beats: Array, chances: Array, reach: float) -> Array:
    """Each beat moved to the centre of the network's peak there, which is finer than the search."""
    around = beats[:, None] + np.linspace(-reach, reach, 7)
    weights = _at(around, chances) ** 3 + 1e-9
    return np.where(weights.max(1) > _CLEAR_PEAK**3, np.average(around, 1, weights), beats)
