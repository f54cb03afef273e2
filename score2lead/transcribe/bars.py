"""The chart's bars: where they begin and end, their markers, and what the band does in each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from score2lead.chart import TICKS, Bar, Change, Note, Texture, beat_ticks
from score2lead.pitches import Key
from score2lead.score import Array, Score, index_at
from score2lead.transcribe.timeline import Timeline

_CRASHES = (49, 52, 55, 57)
_EARLY = 0.15  # quarter notes by which a played downbeat may come too soon
_LEAST_PICKUP_GAP = 1 / 4  # of a bar; a shorter silence before the first note is written as a rest
_FINEST_PLAIN = TICKS // 16
_NOT_A_SECTION = re.compile(
    r"(loop\W*)?(start|end|begin|setup|init|count\W*(in|off)?|marker\W*\d*|sfint|sff\d)?", re.IGNORECASE
)
_BARS_A_SECTION = 3  # markers that come more often are chord names, words or a drummer's patterns
_CLICKS, _CLICK_LENGTH = range(2, 9), 0.55  # how many, and the longest share of their spacing that they sound


def without_count_in(score: Score) -> Score:
    """Without a part that only clicks evenly, on a pitch or two, before anyone else plays."""
    notes = score.notes
    is_first_part = notes["part"] == notes["part"][0]
    clicks, others = notes[is_first_part], notes[~is_first_part]
    if score.engraved or len(clicks) not in _CLICKS or len(others) <= len(clicks) or len(set(clicks["pitch"])) > 2:
        return score
    gaps = np.diff(np.append(clicks["onset"], others["onset"][0]))
    is_even = gaps.min() > 0 and gaps.max() < 2.1 * gaps.min()  # "one, two, one two three four"
    return replace(score, notes=others) if is_even and (clicks["duration"] <= _CLICK_LENGTH * gaps).all() else score


def chart_bars(
    score: Score, timeline: Timeline, key_at: Callable[[int], Key], notes: Sequence[Note], chords: Sequence[Change]
) -> list[Bar]:
    """From the first note or chord to the last, in the timeline's ticks."""
    starts = timeline.bar_starts
    begin = min([notes[0].start, *(at for at, _ in chords[:1])])
    finish = max([notes[-1].end - 1, *(at for at, chord in chords if chord)])
    if chords and chords[-1][1]:  # the band may play on under the last chord
        finish = max(finish, int(timeline.nearest_tick(score.notes["onset"][-1:], TICKS // 4)[0]))
    first, last = index_at(starts[:-1], [begin, finish]).tolist()
    markers, textures = _markers(score, timeline, last - first), _textures(score, timeline)
    bars = [
        Bar(start, end - start, timeline.meters[at], key_at(start), markers.get(at, ""), textures[at])
        for at, start, end in zip(range(first, last + 1), starts[first:].tolist(), starts[first + 1 :].tolist())
    ]
    return _with_pickup(bars, notes, begin, score.engraved) if len(bars) > 1 else bars


def _with_pickup(bars: list[Bar], notes: Sequence[Note], begin: int, engraved: bool) -> list[Bar]:
    """A first bar that starts late becomes a pickup, and goes if that would hold only rests."""
    opening, beat = bars[0], beat_ticks(bars[0].meter)
    late = begin - opening.start
    if not late or not (engraved or late >= _LEAST_PICKUP_GAP * opening.length):
        return bars
    if notes[0].start >= opening.end:
        return [bars[1]._replace(marker=bars[1].marker or opening.marker), *bars[2:]]
    late = notes[0].start - opening.start
    edges = [at - opening.start for note in notes[:12] for at in (note.start, note.end)]
    if any(at // beat == late // beat and at % _FINEST_PLAIN for at in edges):  # a tuplet needs its whole beat
        late -= late % beat
    return [opening._replace(start=opening.start + late, length=opening.length - late), *bars[1:]]


def _markers(score: Score, timeline: Timeline, bar_count: int) -> dict[int, str]:
    markers: dict[int, str] = {}
    ticks = timeline.nearest_tick(np.array([at for at, _ in score.markers]), TICKS // 2)
    for place, (_, text) in zip(index_at(timeline.bar_starts, ticks).tolist(), score.markers):
        if score.engraved or not (_NOT_A_SECTION.fullmatch(text) or text == score.title):
            markers.setdefault(place, text)
    are_cues = len(markers) > max(bar_count / _BARS_A_SECTION, 2)
    return {} if are_cues else markers


def _textures(score: Score, timeline: Timeline) -> list[Texture]:
    edges = timeline.to_quarters(timeline.bar_starts) - _EARLY

    def by_bar(rows: Array) -> list[Array]:
        return np.split(rows, np.searchsorted(rows["onset"], edges[1:-1]))

    return [
        Texture(
            frozenset(notes["part"].tolist()),
            len(notes),
            float(notes["velocity"].sum()) / max(len(notes), 1),
            min(notes["pitch"].tolist(), default=0),
            any(pitch in _CRASHES and onset < start + 2 * _EARLY for onset, _, pitch, *_ in hits[:6].tolist()),
        )
        for notes, hits, start in zip(by_bar(score.notes), by_bar(score.drums), edges.tolist())
    ]
