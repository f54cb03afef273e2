"""Simulated playing: a piece with known beats, given a player's touch and timing.

The ranges of the random draws are meant to span real players, from the strictest to the freest."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from score2lead.arrays import moving_sum
from score2lead.score import (
    EPSILON,
    Array,
    Clock,
    Score,
    bars_from_meters,
    distinct_order,
    downbeats,
    index_at,
    metrical_levels,
    nominal_lengths,
    run_starts,
)
from score2lead.training.odds import odds
from score2lead.training.piece import Piece

_FASTEST_BEAT, _SLOWEST_BEAT = 0.24, 1.7  # seconds
_LOOSENESS = (0.0, 0.3, 0.6, 1.0, 1.0, 1.5)  # from a sequencer to a Romantic pianist
_DRUMMERS_LOOSENESS = 0.6  # a band keeps better time
# Each kind of drift: the beats either way that it spans, and its greatest depth as a share of the tempo.
_DRIFTS = ((0, 0.05), (1, 0.05), (3, 0.06), (8, 0.08), (40, 0.08))
_HEADER_QUARTERS_A_SECOND = 2
_METRICAL_ACCENTS = np.array([1.0, 0.7, 0.5, 0.0, -0.3, -0.3])  # by metrical level
_JUST_BEFORE = 0.02  # beats: where a pause goes, ahead of the beat that ends it
_happens = odds({"pauses_in_strict_time": 0.3, "breath": 0.5, "swing": 0.2})
_MIDDLE_C = 60  # a top note below it is no tune
_LONG_WAIT, _SHORT_WAIT = 1.9, 0.9  # beats without an onset: two, and one, with room for rounding
_ON_THE_BEAT, _AT_A_PLACE = 0.15, 0.06  # beats
_MOST_SIXTEENTHS = 0.03  # the share of the notes with which eighths can still swing


@dataclass(frozen=True)
class Pulse:
    """The beats that a listener would tap."""

    quarters: Array
    is_downbeat: Array
    counts: Array  # the beats in each beat's bar
    compound: bool


@dataclass(frozen=True)
class Performance:
    score: Score  # as recorded, under a 120 bpm header
    pulse: Pulse
    seconds: Array  # of each beat
    periods: Array  # each beat's length in seconds, without any pause
    division_seconds: Array  # of the beats and their halves, or thirds in compound time


def pulse_of(score: Score, in_halves: bool = False) -> Pulse:
    """`in_halves` counts 2/2 and 3/2 in half notes, and otherwise in quarters."""
    bars = score.bars
    compound = (bars["unit"] >= 8) & (bars["beats"] % 3 == 0) & (bars["beats"] > 3)
    in_units = (bars["beats"] == 3) & (bars["unit"] >= 8) | in_halves & (bars["unit"] <= 2)
    steps = np.select([compound, in_units], [12 / bars["unit"], 4 / bars["unit"]], 1.0)
    lengths = np.append(max(nominal_lengths(bars)[0], bars["length"][0]), bars["length"][1:])
    counts = np.maximum(np.round(lengths / steps), 1).astype(int)
    bar = np.repeat(np.arange(len(bars)), counts)
    place = np.arange(len(bar)) - (np.cumsum(counts) - counts)[bar]
    quarters = downbeats(bars)[bar] + place * (lengths / counts)[bar]
    quarters = np.append(quarters, quarters[-1] + steps[-1] * np.arange(1, 3))
    is_downbeat, counted = np.append(place == 0, [True, False]), np.append(counts[bar], [counts[-1]] * 2)
    return Pulse(quarters, is_downbeat, counted, bool(compound.mean() > 0.5))


def with_touch(piece: Piece, rng: Generator) -> Piece:
    """Dynamics and articulation for notes that have none. Accents are faint, as those of real players are."""
    score, notes = piece.score, piece.score.notes.copy()
    beat = notes["onset"].astype(int).clip(0)
    velocity = rng.normal(65, 8) + rng.uniform(2, 14) * _wander(beat[-1] + 1, 6, rng)[beat]
    velocity += rng.uniform(0, 7) * _METRICAL_ACCENTS[metrical_levels(score.bars, notes["onset"])]
    velocity += rng.uniform(0, 0.5) * (notes["pitch"] - 62) + rng.uniform(0, 5) * np.log2(notes["duration"]).clip(-2, 1)
    is_top = np.append(run_starts(notes["onset"])[1:], True) & (notes["pitch"] > _MIDDLE_C)
    velocity += rng.uniform(0, 10) * is_top + rng.normal(0, rng.uniform(3, 8), len(notes))
    notes["velocity"] = velocity.clip(10, 127)
    detachment = rng.uniform(0, 0.7) * (0.6 + _wander(beat[-1] + 1, 4, rng)[beat]).clip(-0.3, 2)
    notes["duration"] *= np.exp(rng.normal(0, 0.15, len(notes)) - detachment / (1 + notes["duration"]))
    return replace(piece, score=replace(score, notes=notes))


def performed(score: Score, pulse: Pulse, period: float, rng: Generator) -> Performance:
    """Played at about `period` seconds a beat."""
    looseness = rng.choice(_LOOSENESS) * (_DRUMMERS_LOOSENESS if len(score.drums) else 1)
    if not _FASTEST_BEAT < period < _SLOWEST_BEAT:
        period = np.clip(period, _FASTEST_BEAT * rng.uniform(1, 1.5), _SLOWEST_BEAT * rng.uniform(0.7, 1))
    counting = Clock(pulse.quarters, np.arange(len(pulse.quarters), dtype=float))
    in_beats = score.retimed(counting.to_seconds, score.clock)
    pauses = _pauses(in_beats, len(pulse.quarters), looseness, rng)
    periods = period * np.exp(looseness * _drift(pulse, rng) + _ritardandos(pulse, pauses > 0, looseness, rng))
    timing = _timing(periods, pauses * period, _swing(in_beats, pulse, rng), looseness, rng)
    in_beats = _with_breaths(in_beats, np.flatnonzero(pauses), rng)
    played = in_beats.retimed(lambda beats: _HEADER_QUARTERS_A_SECOND * timing.to_seconds(beats), Clock.from_tempos())
    played = _unsteady(_with_rolled_chords(played, looseness, rng), looseness, rng)
    played = replace(played, bars=bars_from_meters([], played.end), keys=(), engraved=False)
    parts = 3 if pulse.compound else 2
    divisions = timing.to_seconds(np.arange(parts * (len(periods) - 1) + 1) / parts)
    return Performance(played, pulse, divisions[::parts], periods, divisions)


def _wander(count: int, reach: int, rng: Generator) -> Array:
    """Noise of unit spread that changes over about `reach` steps."""
    return moving_sum(rng.normal(size=count), reach, reach) / np.sqrt(2 * reach + 1)


def _drift(pulse: Pulse, rng: Generator) -> Array:
    """The log of each beat's stretch: wandering, and a habit of leaning on the same beats of every bar."""
    count = len(pulse.quarters)
    habit = rng.normal(0, 0.025) * pulse.is_downbeat + rng.normal(0.01, 0.025) * np.roll(pulse.is_downbeat, -1)
    return habit + sum(depth * rng.random() * _wander(count, reach, rng) for reach, depth in _DRIFTS)


def _ritardandos(pulse: Pulse, is_paused: Array, looseness: float, rng: Generator) -> Array:
    """The log of each beat's stretch, growing towards phrase ends, pauses and the close, and then a tempo."""
    count, bar_lines = len(pulse.quarters), np.flatnonzero(pulse.is_downbeat)
    phrase_ends = bar_lines[rng.random(len(bar_lines)) < rng.uniform(0, 0.25)] + rng.integers(-1, 2)
    stretch = np.zeros(count)
    for end in [*phrase_ends.clip(0, count), *np.flatnonzero(is_paused), count - 2]:
        beats = np.arange(max(end - rng.integers(1, 9), 0), end)
        depth = min(rng.exponential(0.2 * looseness), 0.7)
        stretch[beats] = np.maximum(stretch[beats], depth * np.linspace(0, 1, len(beats) + 1)[1:] ** 2)
    return stretch


def _pauses(in_beats: Score, count: int, looseness: float, rng: Generator) -> Array:
    """The extra time, in beats, before each beat. Fermatas and breaths lie where all the players wait."""
    onsets = np.unique(np.append(in_beats.notes["onset"], in_beats.drums["onset"]).round(1))
    beats, waits = np.round(onsets[1:]).astype(int), np.diff(onsets)
    eagerness = rng.choice([0, 0.05, 0.15, 0.3]) * (looseness > 0 or _happens("pauses_in_strict_time", rng))
    chances = eagerness * np.select([waits > _LONG_WAIT, waits > _SHORT_WAIT], [1, 0.06], 0.004)
    chosen = beats[(np.abs(onsets[1:] - beats) < _ON_THE_BEAT) & (rng.random(len(beats)) < chances)]
    pauses = np.zeros(count)
    pauses[chosen.clip(1, count - 1)] = np.minimum(0.3 + rng.exponential(0.9, len(chosen)), 4)
    return pauses


def _with_breaths(in_beats: Score, paused: Array, rng: Generator) -> Score:
    """Notes that end at a pause sound through it under a fermata, and stop short of it for a breath."""
    notes = in_beats.notes.copy()
    ends = notes["onset"] + notes["duration"]
    breathing = np.isin(np.round(ends), paused[_happens("breath", rng, len(paused))])
    ends[breathing] = np.minimum(ends, np.round(ends) - _JUST_BEFORE * rng.uniform(0.5, 1.5))[breathing]
    notes["duration"] = np.maximum(ends - notes["onset"], EPSILON)
    return replace(in_beats, notes=notes)


def _swing(in_beats: Score, pulse: Pulse, rng: Generator) -> tuple[float, float]:
    """A place in the beat, and where it is played. Even eighths may swing, and written swing may flatten."""
    places = in_beats.notes["onset"] % 1

    def share_at(place: float) -> float:
        return float(np.mean(np.abs(places - place) < _AT_A_PLACE))

    if not pulse.compound and share_at(2 / 3) > 3 * share_at(1 / 3) + share_at(1 / 2):
        return 2 / 3, rng.uniform(0.57, 0.72)
    can_swing = not pulse.compound and not in_beats.engraved and share_at(1 / 4) < _MOST_SIXTEENTHS
    return 1 / 2, rng.uniform(0.56, 0.7) if can_swing and _happens("swing", rng) else 1 / 2


def _timing(periods: Array, pauses: Array, swing: tuple[float, float], looseness: float, rng: Generator) -> Clock:
    """From beats to seconds."""
    count, (written, played) = len(periods), swing
    starts = rng.uniform(0.1, 2) + np.cumsum(np.append(0, periods[:-1]) + pauses)
    uneven = (played + rng.normal(0, 0.03 * looseness * rng.random(), count)).clip(0.3, 0.8)
    shares = np.column_stack([np.zeros(count), uneven, np.full(count, 1 - _JUST_BEFORE)])
    beats = np.arange(count)[:, None] + [0, written, 1 - _JUST_BEFORE]
    return Clock(beats.ravel() - 1e-3, (starts[:, None] + shares * periods[:, None]).ravel())


def _with_rolled_chords(played: Score, looseness: float, rng: Generator) -> Score:
    """Some chords are spread from the bass up, mostly ahead of the beat."""
    notes = played.notes.copy()
    firsts = run_starts(notes["onset"].round(2))
    chord = np.cumsum(firsts) - 1
    sizes, place = np.bincount(chord), np.arange(len(notes)) - np.flatnonzero(firsts)[chord]
    is_rolled = (sizes >= 3) & (rng.random(len(sizes)) < looseness * rng.choice([0, 0.03, 0.2]))
    spread = _HEADER_QUARTERS_A_SECOND * rng.uniform(0.04, 0.2, len(sizes)) * is_rolled
    notes["onset"] += spread[chord] * (place / sizes[chord] - rng.uniform(0.2, 0.9))
    return replace(played, notes=notes)


def _unsteady(played: Score, looseness: float, rng: Generator) -> Score:
    """Each note, and each chord as a whole, misses its time a little."""
    jitter = _HEADER_QUARTERS_A_SECOND * min(2 * looseness, 1) * rng.uniform(0.004, 0.022)
    notes, drums = played.notes.copy(), played.drums.copy()
    for rows in (notes, drums):
        together = index_at(np.unique(rows["onset"]), rows["onset"])
        error = rng.normal(0, jitter, len(rows)) + rng.normal(0, jitter * rng.random(), len(rows))[together]
        rows["onset"] = np.abs(rows["onset"] + error)
        rows["duration"] *= np.exp(rng.normal(0, 0.1 * looseness * rng.random(), len(rows)))
    return replace(played, notes=notes[distinct_order(notes)], drums=drums)
