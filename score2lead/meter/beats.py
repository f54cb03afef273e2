"""Tracking the beats of freely played music through tempo drift."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from score2lead.arrays import log_softmax, sigmoid
from score2lead.features.beats import BEAT_PERIODS, FRAMES_A_SECOND
from score2lead.meter.quantize import COMPOUND, SIMPLE, snapped
from score2lead.score import Array, Clock, Meter, Score, bars_from_meters, distinct_order

_BEAT, _DIVISION, _COMPOUND, _PERIODS = 0, 1, 2, slice(3, None)
_FINE = 2  # beats are placed on half frames
_TEMPO_RANGE = 1.45  # either way from the piece's usual tempo
_STEADINESS = 100.0
_SLOW_BEAT_SECONDS = 0.95
_SLACK = 0.06  # beats


def follow_beats(score: Score, heard: Array, meter: Meter | None, bpm: float | None) -> tuple[Score, bool]:
    """The score with its tracked beats as the time axis, and whether they divide in three."""
    compound = meter.compound if meter else bool(sigmoid(heard[:, _COMPOUND]).mean() > 0.6)
    quarters_a_beat = 1.5 if compound else 1.0
    belief = np.exp(log_softmax(heard[:, _PERIODS])).mean(0)
    period = BEAT_PERIODS[np.convolve(belief, np.hanning(9), "same").argmax()]
    period = FRAMES_A_SECOND * 60 * quarters_a_beat / bpm if bpm else period
    seconds = _track(heard, period * _FINE) / (_FINE * FRAMES_A_SECOND)
    seconds = (
        seconds if compound or bpm else _at_the_written_level(seconds, score.clock.to_seconds(score.notes["onset"]))
    )
    lead_in = np.ceil(seconds[0] / (seconds[1] - seconds[0])) + 1
    clock = Clock((lead_in + np.arange(len(seconds))) * quarters_a_beat, seconds)
    moved = score.retimed(lambda times: clock.to_quarters(score.clock.to_seconds(times)), clock)
    notes, drums = moved.notes, moved.drums
    beats = np.append(notes["onset"], drums["onset"]) / quarters_a_beat
    onsets = snapped(beats, _SLACK, COMPOUND if compound else SIMPLE) * quarters_a_beat
    notes["onset"], drums["onset"] = np.split(onsets, [len(notes)])
    moved = replace(moved, notes=notes[distinct_order(notes)], meter_declared=False)
    return replace(moved, bars=bars_from_meters([], moved.end)), compound


def _at_the_written_level(beats: Array, onsets: Array) -> Array:
    """Corrects tracking at the wrong speed, which shows in where the notes fall between the beats."""
    counted = np.interp(onsets, beats, np.arange(len(beats)))

    def share_on(step: float, first: int = 0) -> float:
        return float(np.mean(np.abs((counted - first + step / 2) % step - step / 2) < 0.08))

    first = max((0, 1), key=lambda each: share_on(2 / 3, each))
    if share_on(2 / 3, first) > max(0.7, share_on(1 / 4) + 0.25):  # two beats across each bar of a waltz
        places = np.arange(first, len(beats) - 1, 2 / 3)
    elif np.median(np.diff(beats)) > _SLOW_BEAT_SECONDS and share_on(1 / 2) > 0.95 > share_on(1) + 0.1:
        places = np.arange(0, len(beats) - 1, 1 / 2)  # so slow a beat would have sixteenths
    elif share_on(2, even := max((0, 1), key=lambda each: share_on(2, each))) > 0.95:  # every other beat is empty
        places = np.arange(even, len(beats), 2)
    else:
        return beats
    return np.interp(places, np.arange(len(beats)), beats) if len(places) > 1 else beats


def _track(heard: Array, period: float) -> Array:
    """The best run of beats, by dynamic programming over each beat's time and the gap before it."""
    gaps = np.arange(max(int(period / _TEMPO_RANGE), 2), int(period * _TEMPO_RANGE) + 2)
    longest = int(gaps[-1])
    fine = np.arange(max(_FINE * len(heard), 3 * longest)) / _FINE
    beat, division = (np.interp(fine, np.arange(len(heard)), sigmoid(heard[:, at])) for at in (_BEAT, _DIVISION))
    # Divisions count a little, so that the track holds where the network hears the beat at half the speed.
    gain = np.log(beat + 0.1 * division + 0.02)
    gain -= np.quantile(gain, 0.85)
    change = (_STEADINESS * np.log(gaps[:, None] / gaps) ** 2).astype(np.float32)
    drift = 2 * np.log(gaps / period) ** 2
    best = np.zeros((longest + len(fine), len(gaps)), np.float32)
    came_from = np.zeros((len(fine), len(gaps)), np.int16)
    for first in range(0, len(fine), gaps[0]):  # no beat depends on another within the shortest gap
        times = np.arange(first, min(first + gaps[0], len(fine)))
        options = best[longest + times[:, None] - gaps] - change
        came_from[times] = options.argmax(2)
        best[longest + times] = options.max(2) + gain[times, None] - drift
    late, choice = np.unravel_index(best[-longest:].argmax(), (longest, len(gaps)))
    time, beats = len(fine) - longest + int(late), []
    while time >= 0:
        beats.append(time)
        time, choice = time - gaps[choice], came_from[time, choice]
    return np.array(beats[::-1], float)
