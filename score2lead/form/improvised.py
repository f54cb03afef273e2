"""Improvised choruses. The player of a jazz tune also takes solos, which the scorer hears as more of the tune."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from score2lead.chart import Chart
from score2lead.form.likeness import LONGEST_PASSAGE, Passage, along
from score2lead.form.sections import soloist
from score2lead.marks import SWING
from score2lead.score import run_starts

_PHRASE = 4  # bars that are compared at a time
_SAME_TUNE, _SAME_CHANGES = 0.6, 0.65  # likeness
_SHORTEST_SOLO = 16  # bars with notes; a bridge may also come only once


def with_improvised_solos(chart: Chart) -> Chart:
    """Only in swing without words: elsewhere a new line over old chords may be a further verse, or a rap."""
    has_words = chart.loose_words or any(note.lyrics for note in chart.notes)
    if chart.feel != SWING or has_words or len(chart.bars) > LONGEST_PASSAGE:
        return chart
    whole = range(len(chart.bars))
    for bars in _blown_choruses(Passage(chart, whole)):
        notes = (note._replace(sung=note.sung and chart.bar_at(note.start) not in bars) for note in chart.notes)
        blown = replace(chart, notes=tuple(notes))
        chart = blown if soloist(Passage(blown, whole), bars) else chart
    return chart


def _blown_choruses(passage: Passage) -> Iterator[range]:
    """Bars between two statements of the head that keep to its changes, with a line that never comes back."""
    bars = np.arange(len(passage))
    returns = (along(passage.tunes_alike, _PHRASE) >= _SAME_TUNE) & (np.abs(bars[:, None] - bars) >= _PHRASE)
    in_a_return = returns | (along(returns, 1 - _PHRASE) > 0)
    is_head = (in_a_return & (passage.tunes_alike >= _SAME_TUNE)).any(1)
    on_the_changes = along(passage.chords_alike, _PHRASE)[:, returns.any(1)].max(1, initial=0)
    for run in np.split(bars, np.flatnonzero(run_starts(is_head))[1:]):
        is_framed = not is_head[run[0]] and returns[: run[0], run[-1] + 1 :].any()
        is_long = sum(bool(passage.sung[bar]) for bar in run) >= _SHORTEST_SOLO
        if is_framed and is_long and on_the_changes[run].mean() >= _SAME_CHANGES:
            yield range(run[0], run[-1] + 1)
