"""Choosing the meter and the bar lines from how strongly each eighth note sounds like a downbeat."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from score2lead.arrays import log_softmax, sigmoid, sticky_path
from score2lead.features.beats import FRAMES_A_SECOND
from score2lead.features.harmony import FRAMES_A_QUARTER, frame_times
from score2lead.features.outputs import METERS, HarmonyLogits
from score2lead.meter.bars import Barring, shifted
from score2lead.meter.beats import Tracked
from score2lead.score import Array, Meter, Score, index_at

# Each meter's handicap, in nats for every four quarter notes.
HANDICAPS = {
    Meter(4, 4): 0.0, Meter(3, 4): 0.3, Meter(2, 4): 1.2, Meter(5, 4): 1.0, Meter(2, 2): 0.1, Meter(6, 4): 0.6,
    Meter(6, 8): 0.3, Meter(12, 8): 0.5, Meter(9, 8): 0.8, Meter(7, 8): 1.0,
}  # fmt: skip
_FRAMES_A_HANDICAP = 4 * FRAMES_A_QUARTER
_LEAST_HANDICAPS = 4  # so that a few bars need good evidence for a rare meter
_BEAT_WEIGHT = 0.3  # of a beat's logit, beside a downbeat's
_METER_WEIGHT = 0.3  # of the network's log chance of the meter, for every four quarter notes
_DOWNBEAT_BIAS = 1.0  # offsets the network's own knowledge that downbeats are rare
_SURPRISE = 4.0  # the most that one frame's logit counts
_PLAYING_WEIGHT = 0.6  # the beat network's share in the downbeats of played music
_PEAK_LOGIT_BIAS = 1.5  # that network's targets are narrow peaks, so its logits run low
_ODD_BAR_IN_SILENCE = 10.0  # nats
_UNHEARD = -1.0  # the logit of frames that the network did not get
_ROUGH_STRIDE, _FINALISTS = 8, 2  # frames between the odd bars of a quick search, and meters that get a full one
_LONGEST_UPBEAT = 4  # quarter notes
_TOGETHER = 0.1  # quarter notes


@dataclass(frozen=True)
class Accents:
    """Logits for each eighth note, and log chances of the meters for the whole piece."""

    downbeat: Array
    beat: Array
    meters: dict[Meter, float]

    @classmethod
    def of(cls, logits: HarmonyLogits) -> Accents:
        chances = () if logits.meter is None else np.log(np.exp(log_softmax(logits.meter)).mean(0) + 0.01).tolist()
        downbeat, beat = (each.clip(-_SURPRISE, _SURPRISE) for each in (logits.downbeat, logits.beat))
        return cls(downbeat, beat, dict(zip(METERS, chances)))

    def at(self, times: Array) -> Array:
        """The downbeat logits at those of the times that lie in the piece."""
        frames = np.round(times * FRAMES_A_QUARTER).astype(int)
        return self.downbeat[frames[(frames >= 0) & (frames < len(self.downbeat))]]

    def chance_at(self, times: Array) -> float:
        """The mean chance of a downbeat."""
        return float(sigmoid(self.at(times)).sum() / max(len(self.at(times)), 1))

    def fit_of(self, downbeats: Array) -> float:
        """In nats."""
        return float((self.at(downbeats) + _DOWNBEAT_BIAS).sum())


def format_1_accents(score: Score, harmony: Callable[[Score, bool], HarmonyLogits]) -> Accents:
    """From a run with the bars hidden. Such a network leans towards a downbeat at its first frame, so it starts
    where the accompaniment comes in, which is seldom an upbeat, and not at the file's arbitrary time 0."""
    onsets = score.notes["onset"]
    together = np.flatnonzero(onsets[2:] - onsets[:-2] < _TOGETHER)
    entry = onsets[together[0]] if len(together) and onsets[together[0]] - onsets[0] < _LONGEST_UPBEAT else onsets[0]
    frames = len(frame_times(score))
    skipped = min(round(entry * FRAMES_A_QUARTER), frames - 1)
    moved = shifted(replace(score, notes=score.notes[onsets >= entry]), -skipped / FRAMES_A_QUARTER)
    accents = Accents.of(harmony(replace(moved, drums=moved.drums[moved.drums["onset"] >= 0]), False))

    def placed(logits: Array) -> Array:
        return np.pad(logits, (skipped, frames), constant_values=_UNHEARD)[:frames]

    return Accents(placed(accents.downbeat), placed(accents.beat), {})


def with_the_playing(accents: Accents, tracked: Tracked) -> Accents:
    """Adds the downbeats that the beat network heard in the timing and touch."""
    if tracked.logits.downbeat is None:
        return accents
    frames = tracked.score.clock.to_seconds(frame_times(tracked.score)) * FRAMES_A_SECOND
    nearby = (frames[:, None].round().astype(int) + np.arange(-1, 2)).clip(0, len(tracked.logits.downbeat) - 1)
    played = (tracked.logits.downbeat[nearby].max(1) + _PEAK_LOGIT_BIAS).clip(-_SURPRISE, _SURPRISE)
    return replace(accents, downbeat=(1 - _PLAYING_WEIGHT) * accents.downbeat + _PLAYING_WEIGHT * played)


def odd_bar_costs(score: Score, usual: float) -> Array:
    """For each frame. Music may start afresh after a silence, as a verse does after a breath."""
    notes, times = score.notes, frame_times(score)
    sounds_until = np.maximum.accumulate(notes["onset"] + notes["duration"])[
        index_at(notes["onset"], times + _TOGETHER)
    ]
    return np.where(sounds_until < times + _TOGETHER, min(usual, _ODD_BAR_IN_SILENCE), usual)


def ranked_barrings(accents: Accents, meters: Collection[Meter], odd_bar_cost: Array | float) -> list[Barring]:
    """The best bar lines in each meter, best first. Those of the unlikely meters are rough."""
    costs = np.broadcast_to(odd_bar_cost, len(accents.downbeat))

    def ranked(among: Iterable[Meter], stride: int) -> list[Barring]:
        return sorted((_best_barring(accents, meter, costs, stride) for meter in among), key=lambda each: -each.nats)

    if len(meters) <= _FINALISTS:
        return ranked(meters, 1)
    rough = ranked(meters, _ROUGH_STRIDE)
    return ranked((each.meter for each in rough[:_FINALISTS]), 1) + rough[_FINALISTS:]


def _best_barring(accents: Accents, meter: Meter, costs: Array, stride: int) -> Barring:
    """The phase may change at every `stride`-th frame."""
    frames, length = np.arange(len(accents.downbeat)), meter.quarters * FRAMES_A_QUARTER
    place = (frames[:, None] - np.arange(np.ceil(length))) % length  # in the bar, for each phase of the bar lines
    on_beat = place % (3 if meter.compound else 2) == 0
    gains = (place == 0) * (accents.downbeat[:, None] + _DOWNBEAT_BIAS) + _BEAT_WEIGHT * on_beat * accents.beat[:, None]
    firsts = frames[::stride]
    costs = np.minimum.reduceat(costs, firsts)
    phase = sticky_path(np.add.reduceat(gains, firsts), costs)[frames // stride]
    handicap = HANDICAPS.get(meter, 0.0) - _METER_WEIGHT * accents.meters.get(meter, 0.0)
    nats = gains[frames, phase].sum() - costs[1:] @ (np.diff(phase[firsts]) != 0)
    nats -= handicap * (len(frames) / _FRAMES_A_HANDICAP + _LEAST_HANDICAPS)
    starts = np.flatnonzero(place[frames, phase] == 0) / FRAMES_A_QUARTER
    return Barring(meter, starts if len(starts) else np.zeros(1), float(nats))
