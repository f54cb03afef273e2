"""A song's words in the order that they are sung, as lines and stanzas with the page's chords among them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from score2lead.chart import TICKS, Change, Chart, Syllable, between, only_changes
from score2lead.form.sections import INTERLUDE, INTRO, SOLO
from score2lead.page import Page, WrittenBar
from score2lead.style import is_wide

_PUNCTUATION = ".,;:!?。、，"
_SHORTEST_LINE, _USUAL_LINE, _LONGEST_LINE = 12, 24, 64  # letters
_BREATH, _PAUSE, _LONG_PAUSE = TICKS, 2 * TICKS, 4 * TICKS  # from one syllable to the next
_ANTICIPATION, _LATE = TICKS // 2, TICKS // 4  # by which a syllable may come before and after its chord
_FEWEST_INSTRUMENTAL_BARS = 3
# A karaoke file starts a "verse" for each screen of two or three lines. So many, of fewer bars, are not the song's.
_FEWEST_SCREENS, _SHORTEST_VERSE = 8, 8
_A_VERSE = 0.5  # of the bars with words; a shorter repeat is a line of the tune, as in AAB
_LONGEST_VERSE = 40  # written bars; a longer song is no hymn or standard, so its letters part stanzas too

type Line = list[str | Change]


class Stanza(NamedTuple):
    name: str
    lines: list[Line]
    bars: Sequence[WrittenBar] = ()  # of an instrumental passage, which has no lines


class _Word(NamedTuple):
    at: int
    syllable: Syllable


def stanzas_of(page: Page) -> list[Stanza]:
    """Verses that the playing never reaches come last. Empty where there are no words."""
    chart = page.chart
    words = [_Word(note.start + each.delay, each) for note in chart.notes for each in note.lyrics]
    words = sorted([*words, *map(_Word._make, chart.loose_words)], key=lambda word: (word.syllable.line, word.at))
    played = [bar for _, bar in sorted(((at, bar) for bar in page.bars for at in bar.passes), key=itemgetter(0))]
    chords = only_changes(
        [
            (own.start + at, chord)
            for own, bar in zip(chart.bars, played)
            for at, chord in ((0, bar.opening_chord), *bar.chords)
        ]
    )
    stanzas: list[Stanza] = []
    for line, verse in groupby(words, lambda word: word.syllable.line):
        stanzas += _stanzas(page, played, chords, _lines(list(verse)), with_instrumentals=not line)
    counts, seen = Counter(stanza.name for stanza in stanzas), Counter[str]()
    for index, stanza in enumerate(stanzas):
        seen[stanza.name] += 1
        if stanza.name == "Verse":
            stanzas[index] = stanza._replace(name=f"Verse {seen['Verse']}" if counts["Verse"] > 1 else "")
    return stanzas


def _lines(words: Sequence[_Word]) -> list[list[_Word]]:
    """As the source breaks them, or else at a capital after a stop, or where the singer breathes."""
    has_breaks = any(word.syllable.opens for word in words[1:])
    lines, letters = [[words[0]]], len(words[0].syllable.text)
    for before, word in pairwise(words):
        gap, ends_clause = word.at - before.at, before.syllable.text[-1:] in _PUNCTUATION
        pauses = (
            (letters > _SHORTEST_LINE and (gap >= _LONG_PAUSE or (ends_clause and word.syllable.text[:1].isupper())))
            or (letters > _USUAL_LINE and (gap >= _PAUSE or (ends_clause and gap >= _BREATH)))
            or letters > _LONGEST_LINE
        )
        is_its_last_word = not ends_clause and word.syllable.text[-1:] in _PUNCTUATION and word.syllable.text.islower()
        if word.syllable.opens or (pauses and not (has_breaks or before.syllable.continues or is_its_last_word)):
            lines.append([])
            letters = 0
        lines[-1].append(word)
        letters += len(word.syllable.text) + 1
    return lines


def _stanzas(
    page: Page,
    played: Sequence[WrittenBar],
    chords: Sequence[Change],
    lines: list[list[_Word]],
    with_instrumentals: bool,
) -> list[Stanza]:
    chart = page.chart
    has_screens = _has_screens(chart, lines)
    is_a_name = bool if len(page.bars) > _LONGEST_VERSE else _is_a_name
    starts = _stanza_starts(played, is_a_name)
    stanzas: list[Stanza] = []
    stanza_at, reached, is_on_hold = None, 0, False
    for line, following in zip(lines, [*lines[1:], None]):
        first, last = chart.bar_at(line[0].at), chart.bar_at(line[-1].at)
        if with_instrumentals and first - reached >= _FEWEST_INSTRUMENTAL_BARS:
            stanzas.append(_instrumental(played[reached:first]))
        # A line belongs where most of it is sung, whatever its pickup, unless that is an instrumental section.
        start, later = (starts[bisect_right(starts, bar) - 1] for bar in (chart.bar_at(line[len(line) // 2].at), last))
        start = later if played[start].label in (INTRO, INTERLUDE, SOLO) else start
        is_new = start != stanza_at or (_opens_a_verse(line) and not has_screens) or not stanzas[-1].lines
        if is_new:
            stanzas.append(Stanza(played[start].label if is_a_name(played[start].label) else "Verse", []))
        opening = max(chart.bars[first].start, line[0].at - _LONG_PAUSE) if first >= reached else line[0].at
        upcoming = chart.bar_at(following[0].at) if following else len(played)
        is_on_hold = upcoming - last - 1 >= _FEWEST_INSTRUMENTAL_BARS
        closing = chart.bars[last].end if is_on_hold else _handover(chart, last, following)
        stanzas[-1].lines.append(_with_chords(line, chords, opening, closing, is_new))
        stanza_at, reached = start, last + 1
    if with_instrumentals and is_on_hold:
        stanzas.append(_instrumental(played[reached:]))
    return stanzas


def _opens_a_verse(line: Sequence[_Word]) -> bool:
    return line[0].syllable.opens == "verse"


def _has_screens(chart: Chart, lines: Sequence[Sequence[_Word]]) -> bool:
    """Whether the source's "verses" are too many and short to be the song's, or start inside a sentence."""
    has_capitals = any(map(str.isupper, lines[0][0].syllable.text))
    joints = [(one[-1].syllable, other[0].syllable) for one, other in pairwise(lines) if _opens_a_verse(other)]
    if any(last.text.endswith((",", ";", ":")) or (has_capitals and first.text.islower()) for last, first in joints):
        return True
    bars = [chart.bar_at(line[0].at) for line in lines if _opens_a_verse(line)]
    return len(bars) >= _FEWEST_SCREENS and median(b - a for a, b in pairwise(bars)) < _SHORTEST_VERSE


def _handover(chart: Chart, last: int, following: Sequence[_Word] | None) -> int:
    """The time from which chords belong to the line after the one that ends in the bar `last`."""
    if not following:
        return chart.end
    at = following[0].at
    return at if chart.bar_at(at) == last else max(chart.bars[chart.bar_at(at)].start, at - _LONG_PAUSE)


def _is_a_name(label: str) -> bool:
    return len(label.rstrip("0123456789'")) > 2


def _stanza_starts(played: Sequence[WrittenBar], is_a_name: Callable[[str], bool]) -> list[int]:
    """The played bars where a named section starts, or the music goes back for another verse."""
    starts, name = [0], played[0].label
    worded = {bar.number for bar in played if any(symbol.lyrics for symbol in bar.symbols)}

    def spans_a_verse(first: int, last: int) -> bool:
        return sum(first <= number <= last for number in worded) > _A_VERSE * len(worded)

    for at, (before, bar) in enumerate(pairwise(played), 1):
        is_new_name = bar.label not in ("", name) and (is_a_name(bar.label) or is_a_name(name))
        is_next_verse = bar.number <= before.number and (is_a_name(name) or spans_a_verse(bar.number, before.number))
        starts += [at] * (is_new_name or is_next_verse)
        name = bar.label or name
    return starts


def _instrumental(bars: Sequence[WrittenBar]) -> Stanza:
    return Stanza(next((bar.label for bar in bars[:-1] if _is_a_name(bar.label)), "Instrumental"), [], bars)


def _with_chords(words: Sequence[_Word], chords: Sequence[Change], start: int, end: int, opens_stanza: bool) -> Line:
    """Each chord of this time before the syllable that it falls on, or else between two."""
    own = list(between(chords, start, end))
    if opens_stanza and not (own and own[0][0] <= words[0].at + _ANTICIPATION):
        own[:0] = [(words[0].at, chord) for _, chord in between(chords, 0, start)[-1:] if chord]
    times = [word.at for word in words]
    placed: list[tuple[int, int, str | Change]] = []
    for at, chord in own:
        near = [index for index, time in enumerate(times) if at - _ANTICIPATION <= time <= at + _LATE]
        if near:
            placed.append((min(near, key=lambda index: abs(times[index] - at)), 1, (at, chord)))
        else:
            after = bisect_right(times, at)
            placed += [
                (after, 0, (at, chord)),
                (after, 0, " " * (not after or not words[after - 1].syllable.continues)),
            ]
    for index, (_, (text, continues, *_)) in enumerate(words):
        placed.append((index, 2, text + " " * (not continues and not is_wide(text[-1]))))
    return [item for *_, item in sorted(placed, key=lambda each: each[:2])]
