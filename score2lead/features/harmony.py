"""Eighth-note frames of chroma for the harmony network."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from score2lead.arrays import held, moving_sum, tally
from score2lead.features import drums
from score2lead.features.lines import in_bass_part, is_alone, part_means
from score2lead.features.named import require_known
from score2lead.score import Array, Score, metrical_levels, run_starts
from score2lead.windows import Inputs

FRAMES_A_QUARTER = 2
_STEPS_A_FRAME = 2  # a frame holds its two sixteenths side by side
_STEPS_A_QUARTER = FRAMES_A_QUARTER * _STEPS_A_FRAME
_LOW, _HIGH = 53, 70  # where the middle register begins and ends
_BLOCK_NOTES = 3  # struck together, so many notes spell a chord
_PASSAGE_FRAMES = 96  # either way: about twelve bars, over which a key shows
_BAND_PARTS = 4
_LONGEST = 4  # quarter notes; longer notes weigh no more


def frame_times(score: Score) -> Array:
    return np.arange(max(int(np.ceil(score.end * FRAMES_A_QUARTER - 0.1)), 1)) / FRAMES_A_QUARTER


def sounding_tones(score: Score, among: Array | slice = slice(None)) -> Array:
    """[frames, pitch classes]: whether any of these notes sounds it."""
    steps = _STEPS_A_FRAME * len(frame_times(score))
    start, end = _spans(score.notes[among], steps)
    sounding = held(start, end, score.notes["pitch"][among] % 12, (steps, 12)) > 0
    return sounding.reshape(-1, _STEPS_A_FRAME, 12).max(1)


def _step_of(times: Array, steps: int) -> Array:
    return np.clip(np.round(times * _STEPS_A_QUARTER), 0, steps - 1).astype(int)


def _spans(notes: Array, steps: int) -> tuple[Array, Array]:
    start = _step_of(notes["onset"], steps)
    releases = np.round((notes["onset"] + notes["duration"]) * _STEPS_A_QUARTER).astype(int)
    return start, np.maximum(releases, start + 1)


class Roll:
    """A score's notes on a grid of sixteenths, with what several features need."""

    def __init__(self, score: Score, with_bars: bool = False) -> None:
        self.score, self.notes, self.with_bars, self.times = score, score.notes, with_bars, frame_times(score)
        self.steps = _STEPS_A_FRAME * len(self.times)
        (self.start, self.end), self.pitch = _spans(self.notes, self.steps), self.notes["pitch"].astype(int)
        self.keys_down = held(self.start, self.end, self.pitch, (self.steps, 128)) > 0
        self.sounds = self.keys_down.max(1)
        self.lowest, self.highest = self.keys_down.argmax(1), 127 - self.keys_down[:, ::-1].argmax(1)
        self.loudness = self.notes["velocity"] / self.notes["velocity"].mean()
        self.weight = np.minimum(self.notes["duration"], _LONGEST) ** 0.5
        self.in_bass = in_bass_part(score)
        self.levels = metrical_levels(score.bars, self.times)

    def sounding(self, weights: Array) -> Array:
        return np.log1p(np.maximum(held(self.start, self.end, self.pitch % 12, (self.steps, 12), weights), 0))

    def struck(self, weights: Array) -> Array:
        return np.log1p(tally(self.start, self.pitch % 12, (self.steps, 12), weights))

    def marked(self, pitches: Array) -> Array:
        return np.eye(12, dtype=np.float32)[pitches % 12] * self.sounds[:, None]

    def count(self, steps: Array, weights: Array | None = None) -> Array:
        return np.log1p(np.bincount(np.minimum(steps, self.steps - 1), weights, self.steps))

    def most(self, values: Array) -> Array:
        most = np.zeros(self.steps)
        np.maximum.at(most, self.start, values)
        return most

    def strokes(self) -> tuple[Array, Array]:
        """The notes ordered by part, onset and pitch, and where in that order a part strikes anew."""
        order = np.lexsort((self.pitch, self.start, self.notes["part"]))
        return order, run_starts(self.notes["part"][order], self.start[order])


def _in_block(roll: Roll) -> Array:
    order, firsts = roll.strokes()
    stroke, in_block = np.cumsum(firsts) - 1, np.empty(len(order), bool)
    in_block[order] = np.bincount(stroke)[stroke] >= _BLOCK_NOTES
    return in_block


def _beneath_another(roll: Roll) -> Array:
    """Struck under a higher note of the same part, and so hardly the tune."""
    order, firsts = roll.strokes()
    beneath = np.empty(len(order), bool)
    beneath[order] = np.append(~firsts[1:], False)
    return beneath


def _in_a_line(roll: Roll) -> Array:
    """How much a note's part is a single line above the bass, as a tune is."""
    return part_means(roll.score, is_alone(roll.notes)) ** 2 * ~roll.in_bass


def _moves_on_by_step(roll: Roll) -> Array:
    """A tone or semitone away, another note begins as this one ends: the mark of passing notes and suspensions."""
    begins = np.zeros((roll.steps + 1, 132), bool)
    begins[roll.start, roll.pitch + 2] = True
    return begins[np.minimum(roll.end, roll.steps)[:, None], roll.pitch[:, None] + [0, 1, 3, 4]].any(1)


def _hits(roll: Roll, group: str) -> Array:
    kit = roll.score.drums
    return roll.count(_step_of(kit["onset"][np.isin(kit["pitch"], drums.KEYS[group])], roll.steps)) > 0


def _on_level(roll: Roll, level: int) -> Array:
    return (roll.levels == level) * roll.with_bars


# Each is [sixteenths, 12].
_CHROMA: dict[str, Callable[[Roll], Array]] = {
    "low": lambda roll: roll.sounding(roll.pitch < _LOW),
    "middle": lambda roll: roll.sounding((roll.pitch >= _LOW) & (roll.pitch < _HIGH)),
    "high": lambda roll: roll.sounding(roll.pitch >= _HIGH),
    "in_block": lambda roll: roll.sounding(_in_block(roll)),
    "struck": lambda roll: roll.struck(roll.loudness),
    "struck_deep": lambda roll: roll.struck(np.clip((64 - roll.pitch) / 24, 0, 1.5) * roll.weight),
    "struck_lowest": lambda roll: roll.struck(roll.pitch == roll.lowest[roll.start]),
    "lowest": lambda roll: roll.marked(roll.lowest),
    "highest": lambda roll: roll.marked(roll.highest),
    "in_a_line": lambda roll: roll.sounding(_in_a_line(roll)),
    "in_bass_part": lambda roll: roll.sounding(roll.in_bass),
    "beneath_another": lambda roll: roll.sounding(_beneath_another(roll)),
    "struck_long": lambda roll: roll.struck(roll.weight),
    "struck_passing": lambda roll: roll.struck(_moves_on_by_step(roll)),
}
# Each pitch class's share of the music within so many frames.
_PROFILES = {"passage_profile": _PASSAGE_FRAMES, "piece_profile": 10**9}
_REGISTERS = ("low", "middle", "high")
# Each is [sixteenths].
_TEXTURE: dict[str, Callable[[Roll], Array]] = {
    **{group: partial(_hits, group=group) for group in drums.BASIC_GROUPS},
    "onsets": lambda roll: roll.count(roll.start),
    "longest": lambda roll: roll.most(np.log1p(roll.notes["duration"])),
    "bottom": lambda roll: roll.sounds * (roll.lowest - 48) / 12,
    "top": lambda roll: roll.sounds * (roll.highest - 72) / 12,
    "sounds": lambda roll: roll.sounds,
    "loudest": lambda roll: roll.most(roll.loudness**2),
    "releases": lambda roll: roll.count(roll.end),
    "bass_onsets": lambda roll: roll.count(roll.start, roll.in_bass),
    "longest_on_top": lambda roll: roll.most(roll.weight * (roll.pitch == roll.highest[roll.start])),
}
_LEVELS = ("on_downbeat", "on_half_bar", "on_beat", "on_eighth")
# Each is [frames], or one value for the piece.
_SETTING: dict[str, Callable[[Roll], Array | float]] = {
    **{name: partial(_on_level, level=level) for level, name in enumerate(_LEVELS)},
    "with_bars": lambda roll: roll.with_bars,
    "tempo": lambda roll: np.log2(np.clip(roll.score.clock.typical_bpm(0, roll.score.end), 30, 300) / 100),
    "is_band": lambda roll: len(np.unique(roll.notes["part"])) >= _BAND_PARTS,
    "has_drums": lambda roll: len(roll.score.drums) > 0,
}
BAR_FEATURES = (*_LEVELS, "with_bars")
FEATURES = (*_CHROMA, *_PROFILES, *_TEXTURE, *_SETTING)
_FORMAT_1_FEATURES = (*list(_CHROMA)[:9], *_PROFILES, *list(_TEXTURE)[:9], *list(_SETTING)[:8])


def _among(table: dict, features: Sequence[str]) -> list[str]:
    require_known(features, FEATURES, "feature")
    return [name for name in features or _FORMAT_1_FEATURES if name in table]


def channel_names(features: Sequence[str]) -> dict[str, list[str]]:
    """The feature in each channel of the two inputs."""
    return {
        "chroma": _STEPS_A_FRAME * _among(_CHROMA, features) + _among(_PROFILES, features),
        "context": _STEPS_A_FRAME * _among(_TEXTURE, features) + _among(_SETTING, features),
    }


def harmony_inputs(score: Score, with_bars: bool = True, features: Sequence[str] = ()) -> Inputs:
    """`chroma` [frames, 12, channels] moves with transposition; `context` [frames, channels] does not."""
    roll = Roll(score, with_bars)
    frames = len(roll.times)
    planes = {name: _CHROMA[name](roll) for name in dict.fromkeys([*_REGISTERS, *_among(_CHROMA, features)])}
    chroma = np.stack([planes[name] for name in _among(_CHROMA, features)], -1)
    chroma = chroma.reshape(frames, _STEPS_A_FRAME, 12, -1).transpose(0, 2, 1, 3).reshape(frames, 12, -1)
    presence = np.sum([planes[name][::_STEPS_A_FRAME] for name in _REGISTERS], 0)
    sums = [moving_sum(presence, _PROFILES[name], _PROFILES[name]) for name in _among(_PROFILES, features)]
    profiles = [6 * each[..., None] / (each.sum(1)[:, None, None] + 1) for each in sums]
    texture = np.column_stack([_TEXTURE[name](roll) for name in _among(_TEXTURE, features)]).reshape(frames, -1)
    setting = [np.broadcast_to(_SETTING[name](roll), frames) for name in _among(_SETTING, features)]
    return {
        "chroma": np.concatenate([chroma, *profiles], -1, dtype=np.float32),
        "context": np.column_stack([texture, *setting]).astype(np.float32),
    }
