"""Section letters, for sheets whose source has no rehearsal marks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from string import ascii_uppercase

from score2lead.notate.folding import bar_identities
from score2lead.sheet import WrittenBar

_SHORTEST_SECTION, _USUAL_SECTION, _SHORTEST_SHEET = 4, 8, 12


def lettered(bars: Sequence[WrittenBar], entries: Collection[int]) -> list[WrittenBar]:
    """Sections start around repeats, where a passage returns, and at `entries`: where the tune comes in or leaves."""
    written = list(bars)
    if len(bars) < _SHORTEST_SHEET or any(bar.label for bar in bars):
        return written
    starts = [index for index, bar in enumerate(bars) if bar.opens_repeat]
    first_full = int(bars[0].bar.length < bars[1].bar.length)
    after_repeats = [index for index in range(1, len(bars)) if bars[index - 1].plays and not bars[index].ending]
    after_repeats += [index for index in range(1, len(bars)) if bars[index - 1].ending == 2]
    sung = [index for index, bar in enumerate(bars) if bar.bar.start in entries]
    identities = bar_identities(bars).tolist()
    openings = list(zip(identities, [*identities[1:], -1]))
    for wanted, room in (
        ([first_full, *sung, *after_repeats], _SHORTEST_SECTION),
        (_returns(bars, openings), _USUAL_SECTION),
    ):
        for index in wanted:
            if not bars[index].ending and all(abs(index - other) >= room for other in [*starts, len(bars)]):
                starts.append(index)
    letters: dict[tuple[int, int], int] = {}
    for index in sorted(starts) if len(starts) > 1 else ():
        lap, letter = divmod(letters.setdefault(openings[index], len(letters)), len(ascii_uppercase))
        written[index] = replace(bars[index], label=ascii_uppercase[letter] + (str(lap + 1) if lap else ""))
    return written


def _returns(bars: Sequence[WrittenBar], openings: list[tuple[int, int]]) -> list[int]:
    """Both places, wherever two bars of the tune come back after a while and the bars before them differ."""
    first_heard: dict[tuple[int, int], int] = {}
    found = []
    for index, opening in enumerate(openings):
        first = first_heard.setdefault(opening, index)
        is_new = first == 0 or openings[first - 1] != openings[index - 1]
        if index - first >= _USUAL_SECTION and is_new and bars[index].symbols[0].pitches:
            found += [first, index]
    return found
