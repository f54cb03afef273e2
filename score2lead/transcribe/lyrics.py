"""Putting syllables under their notes."""

from bisect import bisect_right
from itertools import groupby

import numpy as np

from score2lead.chart import TICKS, Syllable
from score2lead.score import Array, Lyric, Score
from score2lead.transcribe.register import Line
from score2lead.transcribe.timeline import Timeline

# Quarter notes between a syllable and its note. Karaoke files light a word up a little before it is sung.
_REACH_ENGRAVED, _REACH_PLAYED = 0.02, 0.6
_MOST_ON_A_NOTE = 16  # characters; further syllables belong to notes that the melody lacks
_WORDED_SHARE = 0.35  # of the notes, that another part's words must fit to be the tune's; fewer are annotations

type Placed = tuple[list[tuple[Syllable, ...]], list[tuple[int, Syllable]]]


def syllables_of(score: Score, line: Line, timeline: Timeline) -> Placed:
    """The syllables of each note, and those that are sung where there is none, with their ticks."""
    times = np.array([lyric.onset for lyric in score.lyrics])
    ticks = timeline.nearest_tick(times, TICKS // 48).tolist()
    syllables = [Syllable(each.text, each.continues, each.line, each.opens) for each in score.lyrics]
    if score.engraved:
        own, anyones = (_as_engraved(score.lyrics, syllables, ticks, line, borrows) for borrows in (False, True))
        is_set_elsewhere = sum(map(bool, anyones)) > max(_WORDED_SHARE * len(own), 2 * sum(map(bool, own)))
        return (anyones if is_set_elsewhere else own), []
    found: list[dict[int, Syllable]] = [{} for _ in line.rows]  # by verse
    loose = []
    for _, rows in groupby(range(len(syllables)), lambda at: syllables[at].line):
        verse, unfinished = list(rows), -1
        for at, index in zip(verse, _notes_in_turn(times[verse], line.rows["onset"])):
            syllable = syllables[at]
            index = unfinished if index < 0 else index  # the end of a word that has no note of its own
            unfinished = index if syllable.continues else -1
            earlier = found[index].get(syllable.line)
            if index < 0 or (earlier and len(earlier.text) >= _MOST_ON_A_NOTE):
                loose.append((ticks[at], syllable))
            else:
                found[index][syllable.line] = _joined(earlier, syllable) if earlier else syllable
    return [tuple(each.values()) for each in found], loose


def _joined(earlier: Syllable, later: Syllable) -> Syllable:
    return earlier._replace(text=earlier.text + " " * (not earlier.continues) + later.text, continues=later.continues)


def _as_engraved(
    lyrics: tuple[Lyric, ...], syllables: list[Syllable], ticks: list[int], line: Line, borrows: bool
) -> list[tuple[Syllable, ...]]:
    """Another verse may put a syllable on a note that is tied over. `borrows` takes those of other parts too."""
    found: list[dict[tuple[int, int], Syllable]] = [{} for _ in line.rows]
    onsets = line.rows["onset"].tolist()
    for lyric, syllable, tick in zip(lyrics, syllables, ticks):
        index = bisect_right(onsets, lyric.onset + _REACH_ENGRAVED) - 1
        delay = 0 if lyric.onset - onsets[index] < _REACH_ENGRAVED else tick - int(line.starts[index])
        is_its_note = lyric.part == line.rows["part"][index] or (borrows and not delay)
        if index >= 0 and is_its_note and line.starts[index] + delay < line.ends[index]:
            found[index].setdefault((delay, lyric.line), syllable._replace(delay=delay))
    return [tuple(verses.values()) for verses in found]


def _notes_in_turn(times: Array, onsets: Array) -> list[int]:
    """For each syllable its nearest note, or the next one where that is taken; -1 where none is near."""
    nearest = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, times).tolist()
    chosen, taken = [], -1
    for time, index, following in zip(times.tolist(), nearest, [*nearest[1:], len(onsets)]):
        is_free_after = index <= taken < following - 1 and abs(onsets[taken + 1] - time) <= _REACH_PLAYED
        own = taken + 1 if is_free_after else max(index, taken)
        is_near = abs(onsets[own] - time) <= _REACH_PLAYED
        chosen.append(own if is_near else -1)
        taken = own if is_near else taken
    return chosen
