"""Sections that return in a new key. The band needs their chords again, but the tune stands on the page already."""

from typing import NamedTuple

import numpy as np

from score2lead.chart import Chart
from score2lead.form.likeness import Passage, agreement
from score2lead.pitches import pitch_class
from score2lead.route import Form, Section

_SAME_TUNE, _SAME_BAR = 0.8, 0.6  # F1 of the notes, over the whole reprise and in its last bar
_FEWEST_BARS = 4
_MOST_BARS = 400  # of a song; in a longer piece nobody finds the earlier tune
_STEP_NAMES = {1: "a semitone", 2: "a tone"}


class Reprise(NamedTuple):
    bars: range  # as played
    semitones: int

    @property
    def remark(self) -> str:
        size = abs(self.semitones)
        return f"Tune as before, {'up' if self.semitones > 0 else 'down'} {_STEP_NAMES.get(size, f'{size} semitones')}"


def reprises(chart: Chart, form: Form) -> list[Reprise]:
    """Only on a folded chart, and never from notation, which loses no note."""
    if chart.notated or form.as_written or not len(form.slots) < len(chart.bars) <= _MOST_BARS:
        return []
    found, written = [], list[Section]()
    for section in form.sections:
        fits = [_reprise(chart, first, section) for first in written if first.name == section.name]
        best = max(fits, key=lambda each: len(each.bars), default=None)
        if best and len(best.bars) >= _FEWEST_BARS:
            found.append(best)
        else:
            written.append(section)
    # One that opens in bars shared with other music has no place for its remark.
    recalled = {played for each in found for played in each.bars}
    shared = {played for slot in form.slots if not recalled.issuperset(slot.passes) for played in slot.passes}
    return [each for each in found if each.bars.start not in shared]


def _reprise(chart: Chart, first: Section, again: Section) -> Reprise:
    """From the section's start, for as long as its tune and words are those of the first."""
    old, new = (pitch_class(chart.bars[each.start].key.fifths) for each in (first, again))
    count = min(first.end - first.start, again.end - again.start)
    if old == new:
        return Reprise(range(0), 0)
    passage = Passage(chart, range(first.start, again.start + count))
    before, after = np.arange(count), np.arange(count) + again.start - first.start
    common, sizes = passage.same_sung_notes[before, after], passage.same_sung_notes.diagonal()
    is_alike = 2 * np.cumsum(common) >= _SAME_TUNE * np.cumsum(sizes[before] + sizes[after])
    known = {word for bar in range(count) for word in _words(passage, bar)}
    is_known = np.logical_and.accumulate(
        [known >= _words(passage, bar) and not passage.bars[bar].edits for bar in after.tolist()]
    )
    ends = np.flatnonzero(is_alike & is_known & (agreement(passage.same_sung_notes)[before, after] >= _SAME_BAR))
    return Reprise(range(again.start, again.start + ends.max(initial=-1) + 1), (new - old + 5) % 12 - 5)


def _words(passage: Passage, bar: int) -> set[str]:
    return {each.letters for note in passage.notes[bar] for each in note.lyrics}
