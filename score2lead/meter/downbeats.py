"""Choosing the meter and the bar lines from how strongly each eighth note sounds like a downbeat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from score2lead.arrays import sigmoid, sticky_path
from score2lead.chords import outputs
from score2lead.features.harmony import FRAMES_A_QUARTER, frame_times
from score2lead.score import Array, Clock, Meter, Score, bars_from_meters, metrical_levels

# Each meter's handicap, in nats for every four quarter notes.
SIMPLE_METERS = {Meter(4, 4): 0.0, Meter(3, 4): 0.3, Meter(2, 4): 0.8, Meter(5, 4): 1.0}
COMPOUND_METERS = {Meter(6, 8): 0.3, Meter(12, 8): 0.5, Meter(9, 8): 0.8}
_BEAT_WEIGHT = 0.3
_SURPRISE, _UNHEARD = 4.0, -1.0  # logits
_LONGEST_UPBEAT = 4  # quarter notes
_OVERRULING_NATS = 20.0


@dataclass(frozen=True)
class Barring:
    meter: Meter
    downbeats: Array  # quarter notes


def hear_downbeats(score: Score, harmony: Callable[[Score, bool], Array]) -> Array:
    """The network's outputs with the bars hidden. It leans towards a downbeat at its first frame, so it starts
    where the accompaniment comes in, which is seldom an upbeat, and not at the file's arbitrary time 0."""
    onsets = score.notes["onset"]
    together = np.flatnonzero(onsets[2:] - onsets[:-2] < 0.1)
    entry = onsets[together[0]] if len(together) and onsets[together[0]] - onsets[0] < _LONGEST_UPBEAT else onsets[0]
    frames = len(frame_times(score))
    skipped = min(round(entry * FRAMES_A_QUARTER), frames - 1)
    moved = shifted(replace(score, notes=score.notes[onsets >= entry]), -skipped / FRAMES_A_QUARTER)
    heard = harmony(replace(moved, drums=moved.drums[moved.drums["onset"] >= 0]), False)[: frames - skipped]
    return np.pad(heard, ((skipped, frames - skipped - len(heard)), (0, 0), (0, 0)), constant_values=_UNHEARD)


def _evidence(heard: Array) -> tuple[Array, Array]:
    overall = heard.mean(1).clip(-_SURPRISE, _SURPRISE)
    return overall[:, outputs.DOWNBEAT], overall[:, outputs.BEAT]


def best_barring(heard: Array, meters: dict[Meter, float], odd_bar_cost: float) -> Barring:
    downbeat, beat = _evidence(heard)
    frames, options = np.arange(len(heard)), []
    for meter, handicap in meters.items():
        length = meter.quarters * FRAMES_A_QUARTER
        place = (frames[:, None] - np.arange(np.ceil(length))) % length  # in the bar, for each phase of the bar lines
        on_beat = place % (3 if meter.compound else 2) == 0
        gains = (place == 0) * (downbeat[:, None] + 1) + _BEAT_WEIGHT * on_beat * beat[:, None]
        phase = sticky_path(gains, np.full(len(frames), odd_bar_cost))
        total = gains[frames, phase].sum() - odd_bar_cost * np.count_nonzero(np.diff(phase))
        starts = np.flatnonzero(place[frames, phase] == 0) / FRAMES_A_QUARTER
        options.append(
            (total - handicap * (len(frames) / 8 + 4), Barring(meter, starts if len(starts) else np.zeros(1)))
        )
    return max(options, key=lambda option: option[0])[1]


def confirms_header(score: Score, heard: Array) -> bool:
    times = frame_times(score)
    chances = sigmoid(_evidence(heard)[0]) * (times >= score.notes["onset"][0])
    declared = metrical_levels(score.bars, times) == 0
    return bool(chances[declared].sum() > 0.5 * chances.sum())


def contradicts_header(score: Score, heard: Array, barring: Barring) -> bool:
    """Only when the declared bar lines are plainly not heard and others plainly are."""
    downbeat, _ = _evidence(heard)
    declared = downbeat[metrical_levels(score.bars, frame_times(score)) == 0]
    found = downbeat[(barring.downbeats * FRAMES_A_QUARTER).astype(int)]
    if not len(declared):
        return False
    is_clear = sigmoid(found).mean() > 0.6 and sigmoid(declared).mean() < 0.45 * sigmoid(found).mean()
    return bool(is_clear and found.sum() - declared.sum() > _OVERRULING_NATS)


def shifted(score: Score, by: float) -> Score:
    return score.retimed(lambda times: (times + by).round(6), Clock(score.clock.quarters + by, score.clock.seconds))


def barred(score: Score, barring: Barring) -> Score:
    """The score moved so that a bar starts at time 0, with an odd bar wherever the bar lines slip."""
    length = barring.meter.quarters
    first = barring.downbeats[0] - length * max(np.ceil((barring.downbeats[0] - score.notes["onset"][0]) / length), 0)
    score = shifted(score, -first)
    changes = [(0.0, barring.meter), *_odd_bars((barring.downbeats - first).tolist(), barring.meter)]
    return replace(score, bars=bars_from_meters(changes, score.end))


def _odd_bars(downbeats: Sequence[float], meter: Meter) -> list[tuple[float, Meter]]:
    changes = []
    for start, end in zip(downbeats, downbeats[1:]):
        if spare := (end - start) % meter.quarters:
            spare += meter.quarters if spare <= 1 and end - start > meter.quarters else 0
            odd = Meter(int(spare), 4) if spare % 1 == 0 and meter.unit <= 4 else Meter(round(2 * spare), 8)
            changes += [(end - spare, odd), (end, meter)] if odd.beats else []
    return changes
