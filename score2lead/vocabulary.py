"""The chord classes of corpora, tokens and networks. A class keeps its number for good."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from score2lead.pitches import pitch_class
from score2lead.symbols import Chord, parse_chord

_NAMES = ("C", "Cm", "Cdim", "C+", "C7", "Cmaj7", "Cm7", "Cdim7", "Cm7b5", "Csus2", "Csus4", "C6", "Cm6", "N.C.")
CLASSES = tuple(map(parse_chord, _NAMES))  # each on the root C; None is no chord
NO_CHORD_CLASS = CLASSES.index(None)
SEMITONES = [tuple(map(pitch_class, chord.tones)) if chord else () for chord in CLASSES]
CHORD_TONES = np.array([[step in tones for step in range(12)] for tones in SEMITONES])  # [class, semitones up]


def class_of(chord: Chord) -> int:
    """The nearest class for any chord."""
    plain = Chord(0, chord.quality, 0)
    return CLASSES.index(plain if plain in CLASSES else plain.simplified())


def match_pitch_classes(pitch_classes: Iterable[int], bass: int) -> tuple[int, int] | None:
    """The (root, class) that has exactly these tones, in root position where that is possible."""
    wanted = set(pitch_classes)
    for root in sorted(wanted, key=lambda tone: tone != bass):
        for index, steps in enumerate(SEMITONES):
            if {(root + step) % 12 for step in steps} == wanted:
                return root, index
    return None
