"""Giving each word its own time, where a lyric event holds a whole line."""

import re
from collections.abc import Sequence

import numpy as np

from score2lead.read.midi_lyrics import Syllable
from score2lead.score import Array, run_starts

_VOWELS = re.compile("[aeiouyà-æè-ïò-öø-ýаеёиоуыэюя]+(?<![^aeioul]e(?![a-z]))", re.IGNORECASE)  # but no silent e
_LATENESS = 0.25  # quarter notes by which an event may follow its first note
_MOST_NOTES_A_SYLLABLE = 1.5  # the notes after that many are an interlude
_LOWEST_TUNE = 48  # a part that lies below this is the bass


def sung_times(syllables: Sequence[Syllable], times: Array, notes: Array, singers: Sequence[int]) -> Array:
    """`times` are those of the syllables' events. `singers` are the parts of the track that holds them."""
    firsts = np.flatnonzero(run_starts(np.array([each.event for each in syllables])))
    if len(firsts) == len(syllables):
        return times
    lengths = np.array([max(len(_VOWELS.findall(each.text)), 1) for each in syllables])
    edges = np.append(times[firsts] - _LATENESS, np.inf)
    parts = [notes[notes["part"] == part] for part in singers or np.unique(notes["part"])]
    counts = np.add.reduceat(lengths, firsts)
    tune = min(filter(len, parts), key=lambda part: _misfit(part, edges, counts), default=notes)
    onsets, spread = np.unique(tune["onset"]), times.copy()
    bounds = np.searchsorted(onsets, edges)
    for first, last, low, high, count in zip(firsts, [*firsts[1:], len(times)], bounds, bounds[1:], counts):
        if last - first > 1 and high > low:
            before = np.cumsum(lengths[first:last]) - lengths[first:last]
            room = high - low if high - low <= _MOST_NOTES_A_SYLLABLE * count else count
            spread[first:last] = onsets[low + before * room // count]
    return np.maximum.accumulate(spread)


def _misfit(part: Array, edges: Array, syllables: Array) -> float:
    """The singer is a single line with about one note for each syllable of each line."""
    onsets = np.unique(part["onset"])
    mismatch = np.abs(np.log((np.diff(np.searchsorted(onsets, edges)) + 1) / (syllables + 1)))
    return float(np.median(mismatch) + np.log(len(part) / len(onsets)) + (np.median(part["pitch"]) < _LOWEST_TUNE))
