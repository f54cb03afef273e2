"""Putting syllables under their notes."""

from __future__ import annotations

import numpy as np

from score2lead.score import Array, Score
from score2lead.sheet import Syllable

_REACH_ENGRAVED, _REACH_PLAYED = 0.02, 0.6  # quarter notes


def syllables_of(score: Score, notes: Array) -> list[tuple[Syllable, ...]]:
    """For each of these notes, its syllable in every verse. Two that meet on one note are both kept."""
    found: list[dict[int, Syllable]] = [{} for _ in notes]
    onsets = notes["onset"]
    nearest = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, [lyric.onset for lyric in score.lyrics])
    reach = _REACH_ENGRAVED if score.engraved else _REACH_PLAYED
    for lyric, index in zip(score.lyrics, nearest.tolist()):
        if abs(onsets[index] - lyric.onset) > reach or (score.engraved and lyric.part != notes["part"][index]):
            continue
        earlier = found[index].get(lyric.line)
        if earlier and (score.engraved or len(earlier.text) > 60):
            continue
        text = earlier.text + ("" if earlier.continues else " ") + lyric.text if earlier else lyric.text
        found[index][lyric.line] = Syllable(text, lyric.continues, lyric.line)
    return [tuple(verses.values()) for verses in found]
