"""From played times to written ones: swing straightened, rolls and small gaps absorbed, each beat divided simply."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from score2lead.arrays import moving_sum
from score2lead.meter.quantize import COMPOUND, SIMPLE, snapped
from score2lead.notate.timeline import Timeline
from score2lead.notate.values import can_divide
from score2lead.score import Array, run_starts
from score2lead.sheet import TICKS

_AS_ENGRAVED = {12: 5.0, 16: 5.0, 5: 5.0, 7: 6.0, 10: 6.0}
_AS_ENGRAVED_COMPOUND = {4: 4.0, 24: 5.0, 18: 6.0}
_SLACK_ENGRAVED, _SLACK_SEQUENCED, _SLACK_PLAYED = 0.004, 0.022, 0.055  # quarter notes
_FREEDOM = 0.3  # the share of its length by which a played note may be lengthened or shortened
_ROLL = 0.11  # quarter notes between the notes of a rolled chord


@dataclass(frozen=True)
class Rhythm:
    kept: Array  # indices of the notes that are written; of notes that fall together, the highest
    starts: Array  # ticks
    ends: Array
    feel: str


def written_rhythm(notes: Array, timeline: Timeline, engraved: bool) -> Rhythm:
    onsets = notes["onset"] if engraved else _unrolled(notes)
    starts, releases = timeline.to_beats(onsets), timeline.to_beats(notes["onset"] + notes["duration"])
    feel = ""
    if engraved:
        before_rest = releases < np.append(starts[1:], np.inf) - 0.01
        times, place = np.unique(np.append(starts, releases[before_rest]).round(5), return_inverse=True)
        releases[~before_rest] = np.inf
        starts, releases[before_rest] = np.split(
            _snapped(times, timeline, _SLACK_ENGRAVED, engraved)[place], [len(starts)]
        )
    else:
        starts, feel = _straightened(starts, timeline)
        times, place = np.unique(starts, return_inverse=True)
        # A sequenced tune often has passages that were played in, so exactness is judged a few notes at a time.
        is_inexact = np.abs(times * 24 - np.round(times * 24)) > 0.12
        slack = np.where(moving_sum(is_inexact, 4, 4) > 0, _SLACK_PLAYED, _SLACK_SEQUENCED)
        starts = _snapped(times, timeline, slack, engraved)[place]
    order = np.lexsort((-notes["pitch"], starts.round(6)))
    kept = order[run_starts(starts[order].round(6))]
    starts, releases = starts[kept], np.append(releases[kept][:-1], releases[-1])
    following = np.append(starts[1:], np.inf)
    ends = np.minimum(releases, following) if engraved else _absorbing_gaps(starts, releases, following, timeline)
    ends = np.where(ends > starts + 0.01, ends, np.minimum(np.floor(starts + 1e-6) + 1, following))
    return Rhythm(kept, timeline.to_ticks(starts), timeline.to_ticks(ends), feel)


def _unrolled(notes: Array) -> Array:
    """Notes struck in quick succession and held together all start with the first."""
    gaps = np.diff(notes["onset"])
    rolled = np.append(False, (gaps < _ROLL) & (notes["duration"][:-1] > 2.5 * gaps + 0.05))
    return notes["onset"][np.maximum.accumulate(np.arange(len(notes)) * ~rolled)]


def _snapped(beats: Array, timeline: Timeline, slack: Array | float, engraved: bool) -> Array:
    index = np.minimum(beats + 0.05, len(timeline.compound) - 1).astype(int)
    lengths, placed = np.diff(timeline.beat_starts)[index], beats.copy()
    in_beats = np.minimum(slack * TICKS / lengths, 0.1)
    for length in np.unique(lengths).tolist():
        among = lengths == length
        compound = bool(timeline.compound[index[among][0]])
        plain, extra = (COMPOUND, _AS_ENGRAVED_COMPOUND) if compound else (SIMPLE, _AS_ENGRAVED)
        costs = {
            parts: cost
            for parts, cost in (plain | extra if engraved else plain).items()
            if can_divide(length, parts, compound)
        }
        placed[among] = snapped(beats[among], in_beats[among], costs, distinct=True)
    return placed


def _straightened(beats: Array, timeline: Timeline) -> tuple[Array, str]:
    """Swing is long-short pairs with hardly any even ones. Full triplets keep their three notes."""
    if timeline.compound.mean() > 0.5:
        return beats, ""
    for pairs, feel in ((1, "Swing"), (2, "Swing 16ths")):
        pair, place = np.divmod(beats * pairs + 0.1, 1)
        place -= 0.1
        in_triplet = np.isin(pair, pair[(place > 0.2) & (place < 0.42)])
        late, even = (place > 0.58) & (place < 0.72) & ~in_triplet, np.abs(place - 0.5) < 0.06
        dotted_or_faster = (np.abs(place - 0.75) < 0.03) | (np.abs(place - 0.25) < 0.04)
        if late.sum() >= max(6, 0.12 * len(beats), 2.5 * (even.sum() + dotted_or_faster.sum()), 0.6 * in_triplet.sum()):
            off_beat = (place > 0.44) & (place < 0.8) & ~in_triplet
            alone = np.bincount(pair.astype(int), off_beat)[pair.astype(int)] == 1
            return np.where(off_beat & alone, (pair + 0.5) / pairs, beats), feel
    return beats, ""


def _absorbing_gaps(starts: Array, releases: Array, following: Array, timeline: Timeline) -> Array:
    """A note lasts to the end of a beat or to the next note, so that detached playing prints no small rests."""
    first_beat_end = np.floor(starts + 1e-6) + 1
    ends = np.maximum(np.ceil(releases - 0.3), first_beat_end)
    # The longer a note, the less its exact release means, so it ends on a strong beat if one is near.
    bar_lines = np.searchsorted(timeline.beat_starts, timeline.bar_starts)
    middles = (bar_lines[:-1] + bar_lines[1:])[np.diff(bar_lines) % 4 == 0] // 2
    for strong in (np.union1d(middles, bar_lines), bar_lines):
        nearest = strong[np.searchsorted((strong[1:] + strong[:-1]) / 2, releases)]
        is_near = np.abs(nearest - releases) <= np.minimum(0.55 + _FREEDOM * (releases - starts), 1.5)
        ends = np.where(is_near & (nearest >= first_beat_end), nearest, ends)
    rest = following - ends
    is_detached = (rest < 0.8) & (following - starts <= 2.01)
    return np.where((rest < 0.3) | is_detached | (following - releases < 0.2), following, ends)
