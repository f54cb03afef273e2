"""What is won and lost when two played bars share a written one."""

from collections.abc import Hashable, Sequence

import numpy as np

from score2lead.chart import between
from score2lead.form.likeness import Passage, differences, equal
from score2lead.form.repeats import Gains
from score2lead.route import Section, Slot
from score2lead.score import Array

_NEVER = -1000.0
# Harm is in written bars. For the tune it is that of a usual bar's worth of notes that one pass has and one lacks.
_OTHER_RHYTHM, _OTHER_PITCHES, _OTHER_CHORDS = 0.3, 0.28, 0.8
_FILL = 0.1  # what a note outside the tune counts, beside one in it
_SOLO = 0.3  # a soloist needs only the chords
# Further harm for real differences, where the tunes, or the tunes and the chords, are less alike than _UNLIKE.
_OTHER_TUNE, _OTHER_MUSIC, _UNLIKE = 10.0, 1.5, 0.3
_FEWEST_OF_TWO_TUNES = 6  # notes in two bars together; fewer may be stray ones
_FEWEST_OF_A_PHRASE = 2  # notes in each of two bars that another pass leaves empty
# For a note of the tune that fills this share of a bar in which another pass is silent. Its attack alone counts little.
_HELD_OR_SILENT, _HELD_SHARE = 1.5, 0.75
_OTHER_CHANGES = 1.5  # further harm where two bars running have other roots
# In a passage's last bar, another note is a pickup or a final note. So many times the harm is added, and so much more.
_AT_THE_END, _OTHER_CLOSE = 4.0, 1.0


def _in_a_solo(passage: Passage, sections: Sequence[Section]) -> Array:
    is_solo = np.zeros(len(passage), bool)
    for section in sections:
        is_solo[section.start : section.end] = bool(section.soloist)
    return is_solo & [not notes for notes in passage.sung]


def fold_gains(passage: Passage, sections: Sequence[Section], care: float) -> Gains:
    """`care` multiplies the harm to the tune."""
    is_solo = _in_a_solo(passage, sections)
    tune = np.where(is_solo[:, None] | is_solo, _SOLO, care * _harm_to_the_tune(passage))
    sung = passage.same_sung_notes.diagonal()
    are_tunes = (sung[:, None] * sung > 0) & (sung[:, None] + sung >= _FEWEST_OF_TWO_TUNES)
    other_tune = are_tunes & (passage.tunes_alike < _UNLIKE)
    is_unsung = (sung[:, None] >= _FEWEST_OF_A_PHRASE) & (passage.same_notes.diagonal() == 0) & ~is_solo
    is_unsung &= np.roll(is_unsung, (1, 1), (0, 1))  # one empty bar may be the scorer's slip, and the vote mends it
    other_tune |= is_unsung | is_unsung.T
    other_music = np.maximum(passage.chords_alike, passage.tunes_alike) < _UNLIKE
    harm = tune + _OTHER_CHORDS * (1 - passage.chords_alike) + _OTHER_TUNE * other_tune + _OTHER_MUSIC * other_music
    harm += _HELD_OR_SILENT * _held_or_silent(passage, is_solo)
    other_roots = passage.chords_alike < _UNLIKE
    harm += _OTHER_CHANGES * (other_roots & np.roll(other_roots, (1, 1), (0, 1)))
    other_close = (passage.same_sung_pitches.diagonal()[:, None] != passage.same_sung_pitches) & ~is_solo[:, None]
    at_the_end = _AT_THE_END * tune + _OTHER_CLOSE * (other_close | other_close.T)
    # Bars that are first met as a solo stand under that name, where nobody would look for the tune.
    allowed = equal(_what_must_agree(passage)) & ~np.triu(is_solo[:, None] & (sung > 0))
    # A written bar shows the marks of its first pass, so a later pass must need no other.
    changes = {passage.chart.bar_at(at) for at, mark in passage.chart.marks if mark.bpm}
    is_marked = np.isin(passage.span, list(changes))
    allowed &= ~np.triu(~is_marked[:, None] & is_marked)
    return Gains(np.where(allowed, 1 - harm, _NEVER), np.where(allowed, 1 - harm - at_the_end, _NEVER))


def _held_or_silent(passage: Passage, is_solo: Array) -> Array:
    is_held, is_silent = np.zeros((2, len(passage)), bool)
    for at, (bar, notes) in enumerate(zip(passage.bars, passage.notes)):
        note = passage.chart.note_at(bar.start)
        is_held[at] = note is not None and note.sung and note.end >= bar.start + _HELD_SHARE * bar.length
        is_silent[at] = note is None and not notes
    pairs = is_held[:, None] & is_silent & ~is_solo
    return pairs | pairs.T


def _harm_to_the_tune(passage: Passage) -> Array:
    counts = passage.same_notes.diagonal()
    sung, every = differences(passage.same_sung_notes), differences(passage.same_notes)
    as_sung = _OTHER_RHYTHM * sung + _OTHER_PITCHES * differences(passage.same_sung_pitches) + _FILL * (every - sung)
    # An instrument that plays a sung passage note for note is the same music.
    notes = np.minimum(as_sung, (_OTHER_RHYTHM + _OTHER_PITCHES) * every)
    return notes / max(counts.sum() / max(np.count_nonzero(counts), 1), 1)


def share_lost(passage: Passage, sections: Sequence[Section], route: Sequence[Slot]) -> float:
    """Of the tune's notes, where each bar shows its most typical pass. A note that only moves counts half.
    A solo over the tune's bars loses nothing."""
    is_solo = _in_a_solo(passage, sections)
    voters = ([played for played in slot.passes if not is_solo[played]] for slot in route)
    tables = passage.same_sung_notes, passage.same_sung_pitches
    exact = differences(passage.same_notes)
    apart = np.minimum(sum(map(differences, tables)) / 2, exact)
    wrong = sum(apart[np.ix_(passes, passes)].sum(1).min() for passes in voters if len(passes) > 1)
    return float(wrong / max(2 * passage.same_sung_notes.trace(), 1))


def _what_must_agree(passage: Passage) -> Sequence[Hashable]:
    chart, bars = passage.chart, []
    tempos = [(at, mark.bpm) for at, mark in chart.marks if mark.bpm]
    for bar, notes, chords in zip(passage.bars, passage.notes, passage.chords):
        tempo = [round(bpm) for _, bpm in between(tempos, 0, bar.end)[-1:]]
        fixed: list[Hashable] = [bar.length, bar.meter, bar.key.fifths, bar.edits, *tempo]
        if chart.notated:
            sounding = [held] if (held := chart.note_at(bar.start)) and held.start < bar.start else []
            fixed += [
                (max(note.start - bar.start, -1), min(note.end - bar.start, bar.length + 1), note.pitches)
                for note in (*sounding, *notes)
            ]
        bars.append((*fixed, chords if chart.chords_notated else None))
    return bars
