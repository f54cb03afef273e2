"""Chord names that stand in a file as plain text."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from score2lead.errors import OptionError
from score2lead.pitches import pitch_class
from score2lead.score import Array, index_at
from score2lead.symbols import Chord, parse_chord

_FEWEST_NAMES, _FEWEST_CHORDS = 4, 3  # the second counts different ones, since "Do" and "Go" are also sung
_NAMED_SHARE = 0.75  # of the texts; the others may name sections
_ALSO_NOTE_NAMES = ("maj", "5", "maj6")  # C, C5 and C6, as a beginner's file shows them under the tune
_LEAST_FIT = 0.55  # the share of the notes that lie in their chord: a tune has 0.74, and any triad of its key 0.43
_EARLY = 0.15  # quarter notes by which a note may precede its chord
_NAME = re.compile(r"\s*(%?)\[?([A-GN][^\]\r\n]{0,23}?)\]?\s*")

type Changes = tuple[tuple[float, Chord | None], ...]


def names_among(texts: Sequence[str]) -> dict[int, Chord | None]:
    """By their place: those that a % marks, or all of them among texts that hold little else."""
    parsed = {index: each for index, each in enumerate(map(_parsed, texts)) if each}
    chords = {chord for _, chord in parsed.values() if chord}
    is_a_list = len(parsed) >= max(_NAMED_SHARE * len(texts), _FEWEST_NAMES) and len(chords) >= _FEWEST_CHORDS
    is_a_list &= any(chord.quality not in _ALSO_NOTE_NAMES for chord in chords)
    return {index: chord for index, (is_marked, chord) in parsed.items() if is_marked or is_a_list}


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[bool, Chord | None] | None:
    try:
        return (bool(found[1]), parse_chord(found[2].replace(" ", ""))) if (found := _NAME.fullmatch(text)) else None
    except OptionError:
        return None


def if_they_fit(changes: Changes, notes: Array) -> Changes:
    """No chords where the notes contradict them, as they do once a program has transposed the notes alone."""
    if len(changes) < _FEWEST_NAMES:
        return ()
    starts, tones = np.array([at for at, _ in changes]), np.array([_tones(chord) for _, chord in changes])
    own = tones[index_at(starts, notes["onset"] + _EARLY)]
    under = own.any(1) & (notes["onset"] + _EARLY >= starts[0])
    fits = np.take_along_axis(own[under], (notes["pitch"][under, None] + np.arange(12)) % 12, 1).sum(0)
    return changes if fits[0] == fits.max() > _LEAST_FIT * under.sum() else ()


@lru_cache(maxsize=1024)
def _tones(chord: Chord | None) -> Array:
    return np.isin(np.arange(12), [pitch_class(tone) for tone in (*chord.tones, chord.bass)] if chord else [])
