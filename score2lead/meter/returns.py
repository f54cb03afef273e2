"""Barring a passage alike each time that it is played. Only then can it be written once."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from score2lead.arrays import tally
from score2lead.features.harmony import FRAMES_A_QUARTER
from score2lead.meter.bars import Barring
from score2lead.meter.downbeats import Accents, ranked_barrings
from score2lead.score import Array, Score

_REACH = 8  # frames either way, over which two places are compared
_SAME_MUSIC, _VOTES_OF_A_COPY = 0.55, 5.0  # the likeness from which they share evidence, and what a full match counts
_LONGEST_NOTE = 2  # quarter notes; longer ones weigh no more
_MOST_FRAMES = 2000  # compared with each other, which keeps long pieces linear


def with_returns_alike(score: Score, accents: Accents, found: Barring, costs: Array) -> Barring:
    """Just where an odd bar belongs is hard to hear, so all the passes of a passage decide it together."""
    if np.allclose(np.diff(found.downbeats), found.meter.quarters):
        return found
    frames = len(accents.downbeat)
    stretches = np.array_split(np.arange(frames), -(-frames // _MOST_FRAMES))
    music = _surroundings(score.notes, frames)
    pooled = np.concatenate([_pooled(accents.downbeat[rows], music[rows]) for rows in stretches])
    return ranked_barrings(replace(accents, downbeat=pooled), [found.meter], costs)[0]


def _surroundings(notes: Array, frames: int) -> Array:
    """For each frame, the pitch classes that are struck around it, as a unit vector."""
    frame = np.minimum((notes["onset"] * FRAMES_A_QUARTER + 0.25).astype(int), frames - 1)
    struck = tally(frame, notes["pitch"] % 12, (frames, 12), np.minimum(notes["duration"], _LONGEST_NOTE) ** 0.5) ** 0.5
    padded = np.pad(struck - struck.mean(0), ((_REACH, _REACH), (0, 0)))
    around = sliding_window_view(padded, 2 * _REACH + 1, 0).reshape(frames, -1)
    return around / (np.linalg.norm(around, axis=1, keepdims=True) + 1e-6)


def _pooled(logits: Array, music: Array) -> Array:
    votes = np.maximum(music @ music.T - _SAME_MUSIC, 0) * (_VOTES_OF_A_COPY / (1 - _SAME_MUSIC))
    np.fill_diagonal(votes, 1)
    return votes @ logits / votes.sum(1)
