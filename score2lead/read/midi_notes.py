"""Key presses and releases to notes as they sound: bent, tuned, and held by the pedal."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from score2lead.read.midi_channels import Timeline
from score2lead.read.midi_events import Control, Track
from score2lead.score import Array

PRESS = np.dtype([("start", "i8"), ("end", "i8"), ("pitch", "i8"), ("velocity", "i8")])  # times in ticks
type TimeAxis = Callable[[ArrayLike], Array]  # from ticks to quarter notes

_ALL_NOTES_OFF = (Control.SOUND_OFF, Control.NOTES_OFF)
_IN_TUNE = 0.35  # semitones: room for vibrato on a bent note, while a slide stays that near no pitch for long
_WIDEST_FALL = 9  # semitones: a note further below is accompaniment, and does not carry on the line
_SHORTEST_REST = 0.45  # quarter notes: about an eighth; a shorter gap is articulation, and is never written


def presses_of(track: Track) -> dict[int, Array]:
    """For each channel, PRESS rows in order of time."""
    attacks: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    releases: dict[tuple[int, int], list[int]] = defaultdict(list)
    for tick, channel, pitch, velocity in track.keys:
        if velocity:
            attacks[channel, pitch].append((tick, velocity))
        elif (channel, pitch) in attacks:
            releases[channel, pitch].append(tick)
    silences: dict[int, list[int]] = defaultdict(list)
    for tick, channel, control, _ in track.controls:
        if control in _ALL_NOTES_OFF:
            silences[channel].append(tick)
    by_channel: dict[int, list[tuple[int, int, int, int]]] = defaultdict(list)
    for (channel, pitch), struck in attacks.items():
        ends = _ends([tick for tick, _ in struck], releases[channel, pitch], silences[channel], track.last_tick)
        by_channel[channel] += [(start, end, pitch, velocity) for (start, velocity), end in zip(struck, ends)]
    return {channel: np.array(sorted(by_channel[channel]), PRESS) for channel in sorted(by_channel)}


def _ends(starts: list[int], releases: list[int], silences: list[int], last_tick: int) -> list[int]:
    """When each attack of one key ends."""
    if len(starts) == len(releases) and all(end >= start for start, end in zip(starts, releases)):
        return releases
    # Pairing in order would let one lost release shift all later notes, so look only up to the next attack.
    ends = []
    for start in starts:
        following = bisect_right(starts, start)
        limit = starts[following] if following < len(starts) else last_tick
        for candidates in (releases, silences):
            found = bisect_left(candidates, start + 1)
            limit = min(limit, candidates[found]) if found < len(candidates) else limit
        ends.append(limit)
    return ends


def lasting_bends(presses: Array, bend: Timeline) -> Array:
    """For each press, the whole semitones by which it is bent for most of its length. Scoops and vibrato give 0."""
    ticks, semitones = bend.arrays()
    steps = np.where(np.abs(semitones - semitones.round()) <= _IN_TUNE, semitones.round(), 0).astype(int)
    ticks = np.append(ticks, max(ticks[-1], presses["end"].max()) + 1)
    bends = np.zeros(len(presses), int)
    for step in set(steps.tolist()) - {0}:
        so_far = np.append(0, np.cumsum(np.diff(ticks) * (steps == step)))
        bent_for = np.interp(presses["end"], ticks, so_far) - np.interp(presses["start"], ticks, so_far)
        bends[2 * bent_for > presses["end"] - presses["start"]] = step
    return bends


def pedalled_ends(presses: Array, pedal: Timeline, quarters: TimeAxis) -> Array:
    """The pedal holds the top note through what would be a rest: until it lifts, or the line goes on.

    Other notes keep the length of their keys, which is how a tune is told from the figures under it. Letting
    all of them ring lowered melody F1 on one-track pop piano from 0.96 to 0.82."""
    ticks, is_down = pedal.arrays()
    starts, ends, pitches = presses["start"], presses["end"], presses["pitch"]
    last = max(ticks[-1], ends.max())  # where a pedal that never lifts stops holding
    lifts = np.append(ticks[is_down == 0], last)
    held_until = np.where(pedal.at(ends - 1), lifts[np.searchsorted(lifts, ends)], ends)
    # Judging a note at its middle passes over rolled chords and legato overlaps.
    middles = (starts + ends) // 2
    for pitch in np.unique(pitches[held_until > ends]):
        own, higher = pitches == pitch, pitches > pitch
        covered_until = np.maximum.accumulate(np.append(0, ends[higher]))
        is_top = covered_until[np.searchsorted(starts[higher], middles[own], "right")] <= middles[own]
        line = starts[pitches >= pitch - _WIDEST_FALL]
        goes_on = np.append(line, last)[np.searchsorted(line, middles[own], "right")]
        held_until[own] = np.where(is_top, np.minimum(held_until[own], goes_on), ends[own])
    return np.where(quarters(held_until) - quarters(ends) >= _SHORTEST_REST, held_until, ends)
