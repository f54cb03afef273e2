"""Simulated playing: a piece with known beats, given a drifting tempo and an unsteady hand."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.arrays import moving_sum
from score2lead.score import Array, Clock, Score, bars_from_meters, distinct_order, downbeats, nominal_lengths

_USUAL_BEAT_SECONDS = (0.36, 1.15)


def felt_beats(score: Score) -> tuple[Array, bool]:
    """The quarter-note time of each beat, and whether beats divide in three."""
    bars = score.bars
    compound = (bars["unit"] >= 8) & (bars["beats"] % 3 == 0)
    lengths = np.where(compound, 12 / bars["unit"], 1.0)
    counts = np.maximum(np.round(np.minimum(nominal_lengths(bars), np.append(99, bars["length"][1:])) / lengths), 1)
    beats = np.concatenate([at + np.arange(n) * step for at, n, step in zip(downbeats(bars), counts, lengths)])
    beats = np.unique(beats.round(4))
    return np.append(beats, beats[-1] + np.arange(1, 3) * lengths[-1]), bool(compound.mean() > 0.5)


def performed(score: Score, rng: Generator) -> tuple[Score, Clock]:
    """The score as a recording under a 120 bpm header, and the clock that leads back to its real beats."""
    beats, _ = felt_beats(score)
    period = np.median(np.diff(score.clock.to_seconds(beats))) * np.exp(rng.normal(0, 0.07))
    if not _USUAL_BEAT_SECONDS[0] < period < _USUAL_BEAT_SECONDS[1]:
        period = np.clip(period, *_USUAL_BEAT_SECONDS) * rng.uniform(0.9, 1.1)
    looseness = rng.choice([0.0, 0.4, 1.0, 1.0, 1.6])
    count = len(beats) - 1
    drift = sum(
        depth * rng.random() * moving_sum(rng.normal(size=count), reach, reach) / np.sqrt(2 * reach + 1)
        for reach, depth in ((0, 0.025), (2, 0.05), (8, 0.08), (40, 0.08))
    )
    seconds = rng.uniform(0, 2) + np.append(0, np.cumsum(period * np.exp(looseness * drift)))
    truth = Clock(beats, seconds)
    played = score.retimed(lambda times: 2 * truth.to_seconds(times), Clock.from_tempos())
    jitter = 2 * min(looseness, 1) * rng.uniform(0.004, 0.028)
    for rows in (played.notes, played.drums):
        _, together = np.unique(rows["onset"], return_inverse=True)
        error = rng.normal(0, jitter, len(rows)) + rng.normal(0, jitter * rng.random(), len(rows))[together]
        rows["onset"] = np.abs(rows["onset"] + error)
        rows["duration"] *= np.exp(rng.normal(0, 0.1 * looseness * rng.random(), len(rows)))
    notes = played.notes[distinct_order(played.notes)]
    return replace(played, notes=notes, bars=bars_from_meters([], played.end), keys=(), engraved=False), truth
