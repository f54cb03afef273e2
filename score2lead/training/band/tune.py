"""The many ways in which a sequenced tune differs from its lead sheet."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from score2lead.score import Array
from score2lead.training.band.song import Song
from score2lead.training.piece import Role

_CHANCES = {
    "pushed": 0.45,
    "chanted": 0.35,
    "legato": 0.5,
    "scoops": 0.15,
    "scoop_on_a_note": 0.25,
    "short_phrases": 0.25,
    "by_hand": 0.2,
}
_SCOOPED_FROM = 0.7  # quarter notes; a shorter note has no time for one
_FEWEST_NOTES = 16  # that shortening the phrases may leave


def sung(song: Song, rng: Generator) -> Array:
    """The tune with pushed beats, chanted pitches, dropped phrases, scoops and another articulation."""
    tune = song.notes(Role.TUNE).copy()
    ends = tune["onset"] + tune["duration"]
    # Drawn by place in eight bars, so that a repeated passage is changed in the same way.
    dice = rng.random((3, 128))[:, (tune["onset"] * 4).astype(int) % 128]
    room = np.diff(tune["onset"], prepend=0)
    if rng.random() < _CHANCES["pushed"]:
        pushed = (tune["onset"] % 1 == 0) & (room >= 0.5) & (dice[0] < rng.uniform(0.2, 0.7))
        tune["onset"] -= pushed * np.where(room >= 1, 0.5, 0.25)
    if rng.random() < _CHANCES["chanted"]:
        chanted = (dice[1] < rng.uniform(0.2, 0.7)) & (tune["duration"] < 1)
        tune["pitch"] = tune["pitch"][np.maximum.accumulate(np.arange(len(tune)) * ~chanted)]
    gaps = np.diff(tune["onset"], append=ends[-1])
    style = rng.random()
    lengths = np.where(gaps <= 2, gaps, ends - tune["onset"]) if style < _CHANCES["legato"] else ends - tune["onset"]
    lengths = np.minimum(lengths, gaps) * rng.choice([1.04, 1, 1, 0.95, 0.9, 0.8, 0.6])
    tune["duration"] = np.clip(lengths, 0.08, rng.choice([1, 2, 8, 8, 8]))
    if rng.random() < _CHANCES["scoops"]:
        scoops = tune[(dice[2] < _CHANCES["scoop_on_a_note"]) & (tune["duration"] > _SCOOPED_FROM)].copy()
        late = np.isin(tune["onset"], scoops["onset"])
        scoops["duration"], scoops["pitch"] = 0.25, song.scale[np.searchsorted(song.scale, scoops["pitch"]) - 1]
        tune["onset"] += 0.25 * late
        tune["duration"] -= 0.25 * late
        tune = np.sort(np.concatenate([tune, scoops]), order="onset")
    if rng.random() < _CHANCES["short_phrases"]:  # short phrases with room for answers
        period = song.bar * rng.choice([2, 4])
        kept = (tune["onset"] + 0.5) % period < period - rng.choice([2, 3, 4])
        tune = tune[kept] if kept.sum() >= _FEWEST_NOTES else tune
    if rng.random() < _CHANCES["by_hand"]:  # played in by hand, behind or ahead of the beat
        error = rng.normal(rng.normal(0, 0.02), rng.uniform(0.02, 0.06), len(tune))
        tune["onset"] = np.sort(np.abs(tune["onset"] + error))
    centre = rng.normal(68, 7.5)
    tune["pitch"] += 12 * round((np.clip(centre, 50, 86) - tune["pitch"].mean()) / 12)
    return tune
