"""Eighth-note frames of chroma for the harmony network."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import held, moving_sum, tally
from score2lead.features import drums
from score2lead.score import Array, Score, metrical_levels, run_starts
from score2lead.windows import Inputs

FRAMES_A_QUARTER = 2
CHROMA_CHANNELS = 20
CONTEXT_CHANNELS = 26
_LOW, _HIGH = 53, 70


def frame_times(score: Score) -> Array:
    return np.arange(max(int(np.ceil(score.end * FRAMES_A_QUARTER - 0.1)), 1)) / FRAMES_A_QUARTER


def harmony_inputs(score: Score, with_bars: bool = True) -> Inputs:
    """`chroma` [frames, 12, channels] moves with transposition; `context` [frames, channels] does not."""
    notes, times = score.notes, frame_times(score)
    steps = 2 * len(times)  # sixteenths
    start = np.clip(np.round(notes["onset"] * 4), 0, steps - 1).astype(int)
    end = np.maximum(np.round((notes["onset"] + notes["duration"]) * 4).astype(int), start + 1)
    pitch = notes["pitch"].astype(int)
    loudness = notes["velocity"] / notes["velocity"].mean()

    def sounding(weights: Array) -> Array:
        return np.log1p(np.maximum(held(start, end, pitch % 12, (steps, 12), weights), 0))

    def struck(weights: Array) -> Array:
        return np.log1p(tally(start, pitch % 12, (steps, 12), weights))

    roll = held(start, end, pitch, (steps, 128)) > 0
    heard = roll.max(1)
    lowest, highest = roll.argmax(1), 127 - roll[:, ::-1].argmax(1)
    depth = np.clip((64 - pitch) / 24, 0, 1.5)
    one_hot = np.eye(12, dtype=np.float32)
    channels = [
        sounding(pitch < _LOW),
        sounding((pitch >= _LOW) & (pitch < _HIGH)),
        sounding(pitch >= _HIGH),
        sounding(_in_block(notes, start)),
        struck(loudness),
        struck(depth * np.minimum(notes["duration"], 4) ** 0.5),
        struck(pitch == lowest[start]),
        one_hot[lowest % 12] * heard[:, None],
        one_hot[highest % 12] * heard[:, None],
    ]
    chroma = np.stack(channels, -1).reshape(-1, 2, 12, len(channels)).transpose(0, 2, 1, 3).reshape(len(times), 12, -1)
    presence = chroma[..., :3].sum(-1)
    profiles = [moving_sum(presence, reach, reach) for reach in (96, len(times))]
    profile = np.stack([6 * sums / (sums.sum(1, keepdims=True) + 1) for sums in profiles], -1)

    hits = np.clip(np.round(score.drums["onset"] * 4), 0, steps - 1).astype(int)
    kit = tally(hits, drums.GROUP_OF_KEY[score.drums["pitch"]], (steps, drums.GROUPS)) > 0
    longest = np.zeros(steps)
    np.maximum.at(longest, start, np.log1p(notes["duration"]))
    counts = np.log1p(np.bincount(start, minlength=steps))
    texture = np.column_stack([kit, counts, longest, heard * (lowest - 48) / 12, heard * (highest - 72) / 12, heard])
    levels = np.eye(6)[metrical_levels(score.bars, times), :4] * with_bars
    tempo = np.log2(np.clip(score.clock.typical_bpm(0, score.end), 30, 300) / 100)
    whole = [with_bars, tempo, len(np.unique(notes["part"])) > 3, len(score.drums) > 0]
    context = np.column_stack([texture.reshape(len(times), -1), levels, np.tile(whole, (len(times), 1))])
    return {"chroma": np.concatenate([chroma, profile], -1, dtype=np.float32), "context": context.astype(np.float32)}


def _in_block(notes: Array, start: Array) -> Array:
    """Whether a note's part strikes three or more notes with it: such notes spell the chord."""
    order = np.lexsort((start, notes["part"]))
    group = np.cumsum(run_starts(notes["part"][order], start[order])) - 1
    in_block = np.empty(len(notes), bool)
    in_block[order] = np.bincount(group)[group] >= 3
    return in_block
