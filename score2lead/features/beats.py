"""Frames of clock time for the beat network, which is told nothing that the file declares."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from score2lead.arrays import held, moving_sum, tally
from score2lead.features import drums
from score2lead.features.lines import in_bass_part
from score2lead.features.named import require_known
from score2lead.score import Array, Score, run_starts
from score2lead.windows import Inputs

FRAMES_A_SECOND = 32
_LONGEST_SECONDS = 4  # longer notes weigh no more
_FLAT_VELOCITY = 4  # a spread of velocities below this is no accent
_TOGETHER = 2  # frames over which the notes of one chord arrive
_REMEMBERED_FRAMES = 3 * FRAMES_A_SECOND  # a tone that has been away this long is wholly new
_REGISTER_EDGES = (0, 43, 52, 60, 68, 77, 128)


class _Playing:
    """A score's notes in frames, with what several features need."""

    def __init__(self, score: Score) -> None:
        self.score, notes = score, score.notes
        self.onset = score.clock.to_seconds(notes["onset"]) * FRAMES_A_SECOND
        self.release = score.clock.to_seconds(notes["onset"] + notes["duration"]) * FRAMES_A_SECOND
        self.frames = int(self.release.max()) + FRAMES_A_SECOND
        self.start, self.pitch = np.round(self.onset).astype(int).clip(0), notes["pitch"].astype(int)
        end = np.maximum(np.round(self.release).astype(int), self.start + 1)
        self.seconds = np.minimum((self.release - self.onset) / FRAMES_A_SECOND, _LONGEST_SECONDS)
        self.accent = (notes["velocity"] - notes["velocity"].mean()) / (notes["velocity"].std() + _FLAT_VELOCITY)
        self.keys_down = held(self.start, end, self.pitch, (self.frames, 128)) > 0
        settled = self.keys_down[np.minimum(self.start + 1, end - 1)]
        self.is_lowest, self.is_highest = (
            self.pitch == settled.argmax(1),
            self.pitch == 127 - settled[:, ::-1].argmax(1),
        )
        self.depth = np.clip((60 - self.pitch) / 18, 0, 1.5)
        self.onsets = self.struck(1.0)
        self.chroma_totals = self.totals(np.sqrt(self.seconds) * (1 + self.depth))

    def pulses(self, frames: Array, weights: Array | float = 1.0) -> Array:
        """Each weight is shared by two frames, so that timing finer than a frame survives."""
        before, late = np.divmod(np.clip(frames, 0, self.frames - 2), 1)
        index = before.astype(int)
        early_share = np.bincount(index, weights * (1 - late), self.frames)
        return np.log1p(early_share + np.bincount(index + 1, weights * late, self.frames))

    def struck(self, weights: Array | float) -> Array:
        return self.pulses(self.onset, weights)

    def totals(self, weights: Array) -> Array:
        """The weight that each pitch class has gathered before each frame."""
        return np.cumsum(tally(self.start + 1, self.pitch % 12, (self.frames + 1, 12), weights), 0, dtype=np.float64)


def _novelty(playing: _Playing, reach: int, totals: Array | None = None) -> Array:
    """At onsets, how unlike the harmony of the `reach` frames before is the harmony from there on."""
    totals = playing.chroma_totals if totals is None else totals
    at = np.flatnonzero(playing.onsets)
    first, middle, last = (
        totals[np.clip(at + by, 0, playing.frames)] for by in (-reach, -_TOGETHER, reach - _TOGETHER)
    )
    before, after, novelty = middle - first, last - middle, np.zeros(playing.frames)
    novelty[at] = 1 - (before * after).sum(1) / (np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1e-3)
    return novelty * np.minimum(playing.onsets, 1)


def _bass_novelty(playing: _Playing, reach: int) -> Array:
    return _novelty(playing, reach, playing.totals(playing.depth * np.sqrt(playing.seconds)))


def _stands_out(playing: _Playing, values: Array, reach: int) -> Array:
    """Pulses at the notes whose value none exceeds within `reach` frames."""
    most = np.full(playing.frames + 2 * reach, -np.inf)
    np.maximum.at(most, playing.start + reach, values)
    around = np.lib.stride_tricks.sliding_window_view(most, 2 * reach + 1)[playing.start]
    return playing.struck(values >= around.max(1))


def _absence(playing: _Playing, tones: Array, ahead: bool = False) -> Array:
    """From 0 to 1, how long each note's tone has not been struck, or will not be."""
    order = np.lexsort((-playing.onset if ahead else playing.onset, tones))
    gaps = np.where(run_starts(tones[order]), np.inf, np.abs(np.diff(playing.onset[order], prepend=0)))
    absence = np.empty(len(order))
    absence[order] = np.minimum(gaps / _REMEMBERED_FRAMES, 1)
    return absence


def _local_accent(playing: _Playing) -> Array:
    """Against the second around each note, so that a loud passage is not one long accent."""
    sums = np.column_stack([np.bincount(playing.start, weights, playing.frames) for weights in (playing.accent, None)])
    total, count = moving_sum(sums, FRAMES_A_SECOND // 2, FRAMES_A_SECOND // 2)[playing.start].T
    return playing.struck(2 * np.maximum(playing.accent - total / count, 0))


def _in_register(playing: _Playing, index: int) -> Array:
    return playing.struck((playing.pitch >= _REGISTER_EDGES[index]) & (playing.pitch < _REGISTER_EDGES[index + 1]))


def _hits(playing: _Playing, group: str) -> Array:
    kit = playing.score.drums
    onsets = kit["onset"][np.isin(kit["pitch"], drums.KEYS[group])]
    return playing.pulses(playing.score.clock.to_seconds(onsets) * FRAMES_A_SECOND)


def _drum_accents(playing: _Playing) -> Array:
    kit = playing.score.drums
    return playing.pulses(playing.score.clock.to_seconds(kit["onset"]) * FRAMES_A_SECOND, (kit["velocity"] / 90) ** 3)


type _Feature = Callable[[_Playing], Array]
_FORMAT_1: dict[str, _Feature] = {
    "onsets": lambda playing: playing.onsets,
    "long": lambda playing: playing.struck(playing.seconds),
    "deep": lambda playing: playing.struck(playing.depth),
    "deep_and_long": lambda playing: playing.struck(playing.depth * playing.seconds),
    "lowest": lambda playing: playing.struck(playing.is_lowest),
    "highest": lambda playing: playing.struck(playing.is_highest),
    "highest_and_long": lambda playing: playing.struck(playing.is_highest * playing.seconds),
    "loud": lambda playing: playing.struck(np.maximum(playing.accent, 0)),
    "soft": lambda playing: playing.struck(np.maximum(-playing.accent, 0)),
    "releases": lambda playing: playing.pulses(playing.release),
    "sounding": lambda playing: np.log1p(playing.keys_down.sum(1)) / 2,
    **{f"novelty_{reach}": partial(_novelty, reach=reach) for reach in (12, 32, 64)},
    **{group: partial(_hits, group=group) for group in drums.BASIC_GROUPS},
}
_FEATURES: dict[str, _Feature] = {
    **_FORMAT_1,
    **{group: partial(_hits, group=group) for group in drums.KEYS},
    "drum_accents": _drum_accents,
    **{f"novelty_{reach}": partial(_novelty, reach=reach) for reach in (20, 46, 100)},
    **{f"bass_novelty_{reach}": partial(_bass_novelty, reach=reach) for reach in (24, 56)},
    "bass_part": lambda playing: playing.struck(in_bass_part(playing.score)),
    "valley_6": lambda playing: _stands_out(playing, -playing.pitch, 6),
    "valley_14": lambda playing: _stands_out(playing, -playing.pitch, 14),
    "valley_32": lambda playing: _stands_out(playing, -playing.pitch, 32),
    "peak_6": lambda playing: _stands_out(playing, playing.pitch, 6),
    "peak_18": lambda playing: _stands_out(playing, playing.pitch, 18),
    "local_accent": _local_accent,
    "new_pitch": lambda playing: playing.struck(_absence(playing, playing.pitch)),
    "new_deep_pitch": lambda playing: playing.struck(_absence(playing, playing.pitch) * playing.depth),
    "new_pitch_class": lambda playing: playing.struck(_absence(playing, playing.pitch % 12)),
    "leaving_pitch_class": lambda playing: playing.struck(_absence(playing, playing.pitch % 12, ahead=True)),
    **{f"register_{index}": partial(_in_register, index=index) for index in range(len(_REGISTER_EDGES) - 1)},
}
FEATURES = tuple(_FEATURES)


def feature_names(features: Sequence[str]) -> Sequence[str]:
    require_known(features, FEATURES, "feature")
    return features or tuple(_FORMAT_1)


def beat_inputs(score: Score, features: Sequence[str] = ()) -> Inputs:
    playing = _Playing(score)
    return {"frames": np.stack([_FEATURES[name](playing) for name in feature_names(features)], -1, dtype=np.float32)}
