"""The many ways in which a sequenced tune differs from its lead sheet."""

import numpy as np
from numpy.random import Generator

from score2lead.score import Array, index_at, run_starts
from score2lead.training.band.compose import improvised
from score2lead.training.band.song import Song, around, line
from score2lead.training.odds import odds
from score2lead.training.piece import Role

_happens = odds({
    "drawn_out": 0.1, "spoken": 0.1, "pushed": 0.45, "chanted": 0.25, "legato": 0.5, "scoops": 0.15,
    "short_phrases": 0.25, "by_hand": 0.2, "tied": 0.6, "broadened": 0.3, "figured": 0.45, "ad_libbed": 0.3,
    "sits_out": 0.35,
})  # fmt: skip
_SIXTEENTH = 0.25  # quarter notes
_SCOOPED_SHARE = 0.25  # of the notes, for a singer who scoops
_SCOOPED_FROM = 0.7  # quarter notes; a shorter note has no time for one
_FEWEST_NOTES = 16  # that leaving phrases out may leave


def sung(song: Song, rng: Generator) -> Array:
    """The tune with pushed beats, chanted pitches, dropped phrases, scoops and another articulation."""
    tune = song.notes(Role.TUNE).copy()
    if _happens("drawn_out", rng):
        tune = _drawn_out(tune, rng.choice([1.5, 2, 2, 3]))
    elif _happens("spoken", rng):
        tune = _spoken(song, tune, rng)
    ends = tune["onset"] + tune["duration"]
    dice = [_dice(tune["onset"], rng) for _ in range(3)]
    room = np.diff(tune["onset"], prepend=0)
    if _happens("pushed", rng):
        pushed = (tune["onset"] % 1 == 0) & (room >= 0.5) & (dice[0] < rng.uniform(0.2, 0.7))
        tune["onset"] -= pushed * np.where(room >= 1, 0.5, 0.25)
    if _happens("chanted", rng):
        chanted = (dice[1] < rng.uniform(0.2, 0.7)) & (tune["duration"] < 1)
        tune["pitch"] = tune["pitch"][np.maximum.accumulate(np.arange(len(tune)) * ~chanted)]
    gaps = np.diff(tune["onset"], append=ends[-1])
    lengths = np.where(gaps <= 2, gaps, ends - tune["onset"]) if _happens("legato", rng) else ends - tune["onset"]
    lengths = np.minimum(lengths, gaps) * rng.choice([1.04, 1, 1, 1, 0.95, 0.95, 0.9, 0.8, 0.5])
    tune["duration"] = np.clip(lengths, 0.08, rng.choice([1, 2, 8, 8, 8, 8, 8]))
    if _happens("scoops", rng):
        scoops = tune[(dice[2] < _SCOOPED_SHARE) & (tune["duration"] > _SCOOPED_FROM)].copy()
        late = np.isin(tune["onset"], scoops["onset"])
        scoops["duration"], scoops["pitch"] = 0.25, song.scale[np.searchsorted(song.scale, scoops["pitch"]) - 1]
        tune["onset"] += 0.25 * late
        tune["duration"] -= 0.25 * late
        tune = np.sort(np.concatenate([tune, scoops]), order="onset")
    if _happens("short_phrases", rng):  # short phrases with room for answers
        period = song.bar * rng.choice([2, 4])
        kept = (tune["onset"] + 0.5) % period < period - rng.choice([2, 3, 4, period / 2, period * 0.6])
        tune = tune[kept] if kept.sum() >= _FEWEST_NOTES else tune
    if _happens("by_hand", rng):  # played in by hand, behind or ahead of the beat
        error = rng.normal(rng.normal(0, 0.02), rng.uniform(0.02, 0.06), len(tune))
        tune["onset"] = np.sort(np.abs(tune["onset"] + error))
    return around(tune, np.clip(rng.normal(68, 7.5), 52, 86))


def played(song: Song, rng: Generator) -> Array:
    """The tune for an instrument, which has no syllables to repeat a note for, and may run, leap and improvise."""
    tune = song.notes(Role.TUNE).copy()
    if _happens("tied", rng):
        joined = np.diff(tune["onset"], prepend=-np.inf) <= np.roll(tune["duration"], 1) + _SIXTEENTH
        tune = _held_on(tune, run_starts(tune["pitch"]) | ~joined | (_dice(tune["onset"], rng) < rng.uniform(0, 0.5)))
    if _happens("broadened", rng):
        tune = _broadened(tune, rng.choice([1, 2, 2]))
    elif _happens("figured", rng):
        tune = figured(song, tune, rng)
    if _happens("ad_libbed", rng):
        solo, is_free = improvised(song, rng), rng.random(song.SECTIONS) < rng.uniform(0.2, 0.6)
        is_free[0] = False  # the tune is stated first
        solo = solo[is_free[song.section_of(solo)] & (solo["onset"] > tune["onset"][0])]
        tune = np.concatenate([tune[~is_free[song.section_of(tune)]], around(solo, tune["pitch"].mean())])
        tune = tune[np.unique(tune["onset"], return_index=True)[1]]
    if _happens("sits_out", rng) and len(left := song.in_some_sections(tune, 0.65, rng)) >= _FEWEST_NOTES:
        tune = left
    gaps = np.diff(tune["onset"], append=np.inf)
    lengths = np.where(gaps <= rng.choice([0, 2, 4]), gaps, np.minimum(tune["duration"], gaps))
    tune["duration"] = np.maximum(lengths * rng.choice([1, 1, 1, 0.95, 0.9, 0.7, 0.4]), 0.08)
    return around(tune, np.clip(rng.normal(73, 7), 56, 90))


def _held_on(tune: Array, is_struck: Array) -> Array:
    """The struck notes, each lasting through those that follow it unstruck."""
    held = tune[is_struck]
    held["duration"] = np.maximum.reduceat(tune["onset"] + tune["duration"], np.flatnonzero(is_struck)) - held["onset"]
    return held


def _drawn_out(tune: Array, step: float) -> Array:
    """Few syllables, as in soul and gospel: the first note of every `step` quarter notes, where it was, and held."""
    slow = _held_on(tune, run_starts((tune["onset"] + 2 * _SIXTEENTH) // step))
    return slow if len(slow) >= _FEWEST_NOTES else tune


def _spoken(song: Song, tune: Array, rng: Generator) -> Array:
    """Rap, in some sections or in all: short notes on a pitch or three."""
    is_spoken = np.isin(tune["onset"], song.in_some_sections(tune, rng.choice([0.6, 1, 1]), rng)["onset"])
    heights = np.quantile(tune["pitch"], rng.uniform(0.1, 1, rng.integers(1, 3)))
    pitches = int(np.median(tune["pitch"])) + rng.integers(1, 4) * (tune["pitch"][:, None] > heights).sum(1)
    tune["pitch"][is_spoken] = pitches[is_spoken]
    tune["duration"][is_spoken] = np.minimum(tune["duration"][is_spoken], rng.choice([0.25, 0.5, 1]))
    return tune


def _broadened(tune: Array, step: float) -> Array:
    """A slow theme: the first note of every `step` quarter notes, held until the next."""
    slow = _held_on(tune, run_starts((tune["onset"] + _SIXTEENTH) // step))
    ends = slow["onset"] + slow["duration"]
    slow["onset"] = (slow["onset"] + _SIXTEENTH) // 1
    slow["duration"] = np.maximum(ends - slow["onset"], step)
    return slow


def figured(song: Song, tune: Array, rng: Generator) -> Array:
    """With some long notes broken into scales or arpeggios, as fiddlers and synthesizers play."""
    step = rng.choice([0.25, 0.5, 0.5])
    places = np.arange(tune["onset"][0] // 1 + 1, tune["onset"][-1], step)
    owner = index_at(tune["onset"], places)
    since, left = places - tune["onset"][owner], tune["onset"][owner + 1] - places
    is_broken = (_dice(tune["onset"], rng) < rng.uniform(0.3, 1)) & (np.diff(tune["onset"], append=0) <= song.bar)
    kept = is_broken[owner] & (since >= step) & (left >= step)
    places, owner, distance = places[kept], owner[kept], np.round(left[kept] / step).astype(int)
    target, direction = tune["pitch"][owner + 1], np.where(_dice(tune["onset"], rng)[owner] < 0.5, 1, -1)
    run = song.scale[np.searchsorted(song.scale, target) + direction * np.minimum(distance, 9 - distance % 8)]
    arpeggio = song.chord_tones(places, tune["pitch"][owner] - 6, (direction * distance) % 4)
    pitches = np.where(_dice(tune["onset"], rng)[owner] < rng.random(), run, arpeggio)
    return np.sort(np.concatenate([tune, line(places, step, pitches)]), order="onset")


def _dice(onsets: Array, rng: Generator) -> Array:
    """Drawn by place in eight bars, so that a repeated passage is changed in the same way."""
    return rng.random(128)[(onsets * 4).astype(int) % 128]
