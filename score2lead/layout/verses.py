"""Stacking the words of each pass under the written notes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from score2lead.chart import TICKS, Chart, Note, Syllable, Symbol, between
from score2lead.page import WrittenBar
from score2lead.route import Form

_NEAR = TICKS // 2  # a syllable that is sung this near a free written note needs no cue
_SAME_WORDS = 0.8  # of a pass's syllables
_LONGEST_MELISMA, _LONGEST_WITHIN_A_WORD = 12, 80  # notes; more of them without words are an instrument's
_LONGEST_HYPHEN = 8 * TICKS  # of rest within a word


class Sung(NamedTuple):
    """A syllable with its row set, at its offset in the bar, and the note that it was sung on."""

    offset: int
    syllable: Syllable
    note: Note


def stacked_words(chart: Chart, form: Form) -> list[list[Sung]]:
    """For each written bar. Passes with the same words share a row, a section at a time."""
    stacked: list[list[Sung]] = []
    for run in _runs(form):
        verses: dict[tuple[int, int], list[tuple[int, Sung]]] = defaultdict(list)
        for index, passes in enumerate(run):
            for turn, played in enumerate(passes):
                for each in _sung_in(chart, played):
                    verses[each.syllable.line, turn].append((index, each))
        bars: list[dict[tuple[int, int], Sung]] = [{} for _ in run]
        rows: list[set[tuple[int, str]]] = []
        for _, verse in sorted(verses.items()):
            for index, each in verse if form.as_written else _in_a_new_row(verse, rows):
                bars[index].setdefault((each.syllable.row, each.offset), each)
        stacked += [[bar[place] for place in sorted(bar)] for bar in bars]
    return stacked


def _in_a_new_row(verse: list[tuple[int, Sung]], rows: list[set[tuple[int, str]]]) -> list[tuple[int, Sung]]:
    """A pass with nearly the words of the first gets only those that differ, and one that adds none gets no row."""
    texts = [(index, each.syllable.letters) for index, each in verse]
    if any(row.issuperset(texts) for row in rows):
        return []
    is_variant = bool(rows) and sum(text in rows[0] for text in texts) >= _SAME_WORDS * len(texts)
    rows.append(set(texts))
    return [
        (index, each._replace(syllable=each.syllable._replace(row=len(rows))))
        for (index, each), text in zip(verse, texts)
        if not (is_variant and text in rows[0])
    ]


def _runs(form: Form) -> list[list[tuple[int, ...]]]:
    """The passes of each written bar, in runs that lie in one section and are played the same times."""
    starts = {section.start for section in form.sections}
    runs: list[list[tuple[int, ...]]] = []
    for slot in form.slots:
        if not runs or slot.passes[0] in starts or tuple(played + 1 for played in runs[-1][-1]) != slot.passes:
            runs.append([])
        runs[-1].append(slot.passes)
    return runs


def _sung_in(chart: Chart, played: int) -> list[Sung]:
    bar = chart.bars[played]
    notes = dict.fromkeys([*filter(None, [chart.note_at(bar.start)]), *chart.notes_by_bar[played]])
    found = (Sung(note.start + each.delay - bar.start, each, note) for note in notes for each in note.lyrics)
    return [each for each in found if 0 <= each.offset < bar.length]


def under_notes(words: Sequence[Sung], notes: Sequence[Note]) -> tuple[dict[int, tuple[Syllable, ...]], list[Sung]]:
    """The syllables at each offset of the written notes, and those that need a cue note."""
    pitches = {note.start: note.pitches[0].midi % 12 for note in notes if note.start >= 0}
    placed: dict[int, tuple[Syllable, ...]] = defaultdict(tuple)
    cued = []
    for _, own in groupby(words, lambda each: each.syllable.row):
        row, taken = list(own), -1
        for each, following in zip(row, [*(later.offset for later in row[1:]), 2**62]):
            free = [at for at in pitches if taken < at < following and abs(at - each.offset) <= _NEAR]
            same = [at for at in free if at == each.offset or pitches[at] == each.note.pitches[0].midi % 12]
            if each.syllable.delay and any(note.start < each.offset < note.end for note in notes):
                same = [each.offset]
            taken = min(same, key=lambda at: abs(at - each.offset), default=max(each.offset, taken))
            if same:
                placed[taken] += (each.syllable,)
            else:
                cued.append(each)
    return placed, cued


def with_hyphens_and_extenders(bars: Sequence[WrittenBar]) -> list[WrittenBar]:
    """A word's last syllable is drawn out under its further notes, and no hyphen leads to nothing."""
    line = [symbol for bar in bars for symbol in bar.symbols]
    # Each symbol's rows of words that a cue note sings while it lasts.
    cued = [
        {
            each.row
            for voice in bar.other_voices
            for cue in between(voice, symbol.offset, symbol.end)
            for each in cue.lyrics
        }
        for bar in bars
        for symbol in bar.symbols
    ]
    times_played = [len(bar.passes) for bar in bars for _ in bar.symbols]
    is_landing = [
        not (symbol.offset or bar.follows(before))
        for before, bar in zip([*bars[:1], *bars], bars)
        for symbol in bar.symbols
    ]

    def finished(syllable: Syllable, at: int) -> Syllable:
        notes, rest, is_held = 0, 0, True
        longest = _LONGEST_WITHIN_A_WORD if syllable.continues else _LONGEST_MELISMA
        for later in range(at + 1, len(line)):
            symbol = line[later]
            if syllable.row in cued[later - 1]:  # an extender or a hyphen would run through the cue's syllable
                return syllable.with_own_hyphen()
            if is_landing[later] and syllable.continues:  # the word ends where the reader turns back to
                return syllable.with_own_hyphen()
            if any(each.row == syllable.row for each in symbol.lyrics):
                return syllable._replace(extends=notes > 0 and not syllable.continues)
            is_row_over = times_played[later] != times_played[at] and syllable.row > 1
            if is_row_over or notes > longest or rest > _LONGEST_HYPHEN:
                break
            rest += symbol.length * (not symbol.pitches)
            is_held &= not (rest or is_landing[later])
            notes += _is_struck(symbol) and is_held
        return syllable._replace(continues=False, extends=0 < notes <= _LONGEST_MELISMA and syllable.row == 1)

    finish = iter(
        symbol._replace(lyrics=tuple(finished(each, at) for each in symbol.lyrics)) if symbol.lyrics else symbol
        for at, symbol in enumerate(line)
    )
    return [replace(bar, symbols=tuple(next(finish) for _ in bar.symbols)) for bar in bars]


def _is_struck(symbol: Symbol) -> bool:
    return bool(symbol.pitches) and not symbol.tied_from
