"""Frames of clock time for the beat network, which is told nothing that the file declares."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import held, moving_sum, tally
from score2lead.features import drums
from score2lead.score import Array, Score
from score2lead.windows import Inputs

FRAMES_A_SECOND = 32
CHANNELS = 18
BEAT_PERIODS = FRAMES_A_SECOND * np.geomspace(0.25, 2.0, 49)  # in frames: the classes of the tempo output


def beat_inputs(score: Score) -> Inputs:
    notes = score.notes
    onset = score.clock.to_seconds(notes["onset"]) * FRAMES_A_SECOND
    release = score.clock.to_seconds(notes["onset"] + notes["duration"]) * FRAMES_A_SECOND
    count = int(release.max()) + FRAMES_A_SECOND
    start, pitch = np.round(onset).astype(int).clip(0), notes["pitch"].astype(int)
    end = np.maximum(np.round(release).astype(int), start + 1)
    seconds = np.minimum((release - onset) / FRAMES_A_SECOND, 4)
    accent = (notes["velocity"] - notes["velocity"].mean()) / (notes["velocity"].std() + 4)

    def pulses(frames: Array, weights: Array | float = 1.0) -> Array:
        """Each weight is shared by two frames, so that timing finer than a frame survives."""
        before, late = np.divmod(np.clip(frames, 0, count - 2), 1)
        index = before.astype(int)
        return np.bincount(index, weights * (1 - late), count) + np.bincount(index + 1, weights * late, count)

    roll = held(start, end, pitch, (count, 128)) > 0
    settled = np.minimum(start + 1, end - 1)
    is_lowest, is_highest = pitch == roll.argmax(1)[settled], pitch == 127 - roll[:, ::-1].argmax(1)[settled]
    depth = np.clip((60 - pitch) / 18, 0, 1.5)
    weights = [1.0, seconds, depth, depth * seconds, is_lowest, is_highest, is_highest * seconds]
    weights += [np.maximum(accent, 0), np.maximum(-accent, 0)]
    channels = [np.log1p(pulses(onset, weight)) for weight in weights]
    channels += [np.log1p(pulses(release)), np.log1p(roll.sum(1)) / 2]
    chroma = tally(start, pitch % 12, (count, 12), np.sqrt(seconds) * (1 + depth))
    channels += [_novelty(chroma, reach) * np.minimum(channels[0], 1) for reach in (12, 32, 64)]
    hits = score.clock.to_seconds(score.drums["onset"]) * FRAMES_A_SECOND
    group = drums.GROUP_OF_KEY[score.drums["pitch"]]
    channels += [np.log1p(pulses(hits[group == index])) for index in range(drums.GROUPS)]
    return {"frames": np.stack(channels, -1).astype(np.float32)}


def _novelty(chroma: Array, reach: int) -> Array:
    """How unlike the harmony before each frame is the harmony from it on."""
    before, after = moving_sum(chroma, reach, -3), moving_sum(chroma, 2, reach - 3)
    norms = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return 1 - (before * after).sum(1) / (norms + 1e-3)
