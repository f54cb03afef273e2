"""Notation programs write every verse of a note at that note's time, and all of them again each time it is repeated."""

import re
from collections import defaultdict
from itertools import groupby

_FEWEST_STACKS, _MOST_VERSES = 4, 12
STACKED_SHARE = 0.3  # of the times that have several syllables, in a file that stacks its verses
_SHORTEST_VERSE = 12  # stacks; what repeats sooner is a line that every verse sings twice
_SHORTEST_SHARED_LINE = 4  # lone syllables amid stacks; fewer are those that the first verse has to spare
_VERSE_NUMBER = re.compile(r"^\d+\.")

type Timed = list[tuple[int, str]]
type _Stack = tuple[int, list[str]]


def verses_of(timed: Timed) -> list[Timed]:
    """The words as they are sung, and then each verse that the playing never reaches."""
    at_tick = defaultdict(list)
    for tick, text in timed:
        if _VERSE_NUMBER.sub("", text).strip():
            at_tick[tick].append(text)
    stacked = sum(len(texts) > 1 for texts in at_tick.values())
    if len(at_tick) < _FEWEST_STACKS or stacked < STACKED_SHARE * len(at_tick):
        return [timed]
    stacks = _one_verse_a_pass(list(at_tick.items()))
    depth = min(max(len(texts) for _, texts in stacks), _MOST_VERSES)
    return [[(tick, texts[line]) for tick, texts in stacks if len(texts) > line] for line in range(depth)]


def _one_verse_a_pass(stacks: list[_Stack]) -> list[_Stack]:
    """Each pass sings its next verse, and the verses left over stay under the last."""
    deep = [at for at, (_, texts) in enumerate(stacks) if len(texts) > 1]
    length = _period([tuple(stacks[at][1]) for at in deep])
    depth, sung = max(len(texts) for _, texts in stacks), list(stacks)
    for turn, first in enumerate(range(0, len(deep), length)):
        own, verse = deep[first : first + length], turn % depth
        spare = None if first + length >= len(deep) and turn < depth else verse + 1
        for is_lone, run in groupby(range(own[0], own[-1] + 1), lambda at: len(stacks[at][1]) == 1):
            rows = list(run)
            if is_lone and len(rows) >= _SHORTEST_SHARED_LINE:
                continue
            for at in rows:
                sung[at] = stacks[at][0], stacks[at][1][verse:spare]
    return sung


def _period(items: list[tuple[str, ...]]) -> int:
    """The length of the stretch that all of them repeat, or else their number."""
    numbers: dict[tuple[str, ...], int] = {}
    text = "".join(chr(numbers.setdefault(item, len(numbers)) % 0x110000) for item in items)
    length = text.find(text[: len(text) // 2], _SHORTEST_VERSE)
    return length if length > 0 and text.startswith(text[length:]) else len(text)
