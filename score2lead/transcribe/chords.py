"""The chart's chords: the source's own symbols where they cover the music, and the recognised ones elsewhere."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from score2lead.chart import TICKS, Change, only_changes
from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.score import Array, Score, index_at
from score2lead.spelling import spell_chord
from score2lead.symbols import Chord
from score2lead.transcribe.timeline import Timeline
from score2lead.vocabulary import CLASSES

_STEP = TICKS // 4  # no player changes chord between sixteenths
# Bars that one symbol may hold. Where symbols stand all through a piece, a long gap is a pedal and no omission.
_LONGEST_HOLD, _LONGEST_HOLD_AMONG_MANY = 2, 8
_MANY = 0.4  # the share of bars with a symbol


def recognised(rows: Array, timeline: Timeline, key_at: Callable[[int], Key]) -> list[Change]:
    chords = [
        (chord := CLASSES[quality]) and replace(chord.moved(spell_near(root, 0)), bass=spell_near(bass, 0))
        for _, root, quality, bass in rows.tolist()
    ]
    return _spelled(timeline.nearest_tick(rows["start"], _STEP).tolist(), chords, key_at)


def _spelled(ticks: list[int], chords: list[Chord | None], key_at: Callable[[int], Key]) -> list[Change]:
    return [
        (at, chord and spell_chord(chord, key_at(at), following))
        for at, chord, following in zip(ticks, chords, [*chords[1:], None])
    ]


def chart_chords(
    score: Score, rows: Array, timeline: Timeline, key_at: Callable[[int], Key]
) -> tuple[tuple[Change, ...], bool]:
    """The changes, and whether most of them are the source's."""
    first_note = int(timeline.nearest_tick(score.notes["onset"][:1], _STEP)[0])
    found = only_changes([(max(at, first_note), chord) for at, chord in recognised(rows, timeline, key_at)])
    printed = _the_sources(score, timeline, key_at, first_note)
    gaps = _uncovered(printed, timeline.bar_starts, first_note)
    filled = [change for start, end, held in gaps for change in _after(held, found, start, end)]
    changes = only_changes([change for change in filled + printed if change[0] < timeline.bar_starts[-1]])
    return changes, len(printed) > len(filled)


def _the_sources(score: Score, timeline: Timeline, key_at: Callable[[int], Key], first_note: int) -> list[Change]:
    """A MIDI file's symbols may be timed by hand, and keyboards spell them alike in every key."""
    times, chords = np.array([at for at, _ in score.chords]), [chord for _, chord in score.chords]
    if score.engraved:
        return list(zip(timeline.nearest_tick(times, _STEP).tolist(), chords))
    return _spelled(np.maximum(timeline.nearest_tick(times, 2 * _STEP), first_note).tolist(), chords, key_at)


def _uncovered(printed: list[Change], bar_starts: Array, first_note: int) -> list[tuple[int, int, Change | None]]:
    """The start and end of each stretch that the symbols leave open, with the symbol before it."""
    end = int(bar_starts[-1])
    if not printed:
        return [(0, end, None)]
    bars = index_at(bar_starts, [at for at, _ in printed]).tolist()
    hold = _LONGEST_HOLD_AMONG_MANY if len(set(bars)) >= _MANY * len(bar_starts) else _LONGEST_HOLD
    is_late = bars[0] - index_at(bar_starts, first_note) > 1  # a pickup needs no chord
    gaps: list[tuple[int, int, Change | None]] = [(0, printed[0][0], None)] * bool(is_late)
    ends = [at for at, _ in printed[1:]] + [end]
    for change, bar, following, until in zip(printed, bars, [*bars[1:], len(bar_starts)], ends):
        if following - bar > hold and bar + 1 < len(bar_starts):
            gaps.append((int(bar_starts[bar + 1]), until, change))
    return gaps


def _after(held: Change | None, found: tuple[Change, ...], start: int, end: int) -> list[Change]:
    """The recognised changes of a stretch. The symbol before it holds until another root is heard."""
    sounding = [(start, chord) for at, chord in found if at <= start][-1:]
    changes = sounding + [change for change in found if start < change[0] < end]
    root = held and held[1] and pitch_class(held[1].root)
    while changes and changes[0][1] and pitch_class(changes[0][1].root) == root:
        changes.pop(0)
    return changes
