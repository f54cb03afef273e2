"""Section letters, for sheets whose source has no rehearsal marks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from string import ascii_uppercase

from score2lead.notate.folding import bar_identities
from score2lead.sheet import WrittenBar

_SHORTEST_SECTION, _SHORTEST_SHEET = 4, 12


def lettered(bars: Sequence[WrittenBar], entries: Collection[int]) -> list[WrittenBar]:
    """Sections start around repeats and at `entries`, the ticks of bars where the tune comes in or leaves off."""
    written = list(bars)
    if len(bars) < _SHORTEST_SHEET or any(bar.label for bar in bars):
        return written
    starts = [index for index, bar in enumerate(bars) if bar.opens_repeat]
    first_full = int(bars[0].bar.length < bars[1].bar.length)
    after_repeats = [index for index in range(1, len(bars)) if bars[index - 1].plays and not bars[index].ending]
    after_repeats += [index for index in range(1, len(bars)) if bars[index - 1].ending == 2]
    sung = [index for index, bar in enumerate(bars) if bar.bar.start in entries and not bar.ending]
    for index in [first_full, *sung, *after_repeats]:
        if all(abs(index - other) >= _SHORTEST_SECTION for other in [*starts, len(bars)]):
            starts.append(index)
    identities, letters = bar_identities(bars), {}  # type: ignore[var-annotated]
    for index in sorted(starts) if len(starts) > 1 else ():
        lap, letter = divmod(
            letters.setdefault(tuple(identities[index : index + 3]), len(letters)), len(ascii_uppercase)
        )
        written[index] = replace(bars[index], label=ascii_uppercase[letter] + (str(lap + 1) if lap else ""))
    return written
