"""The chord classes of corpora, tokens and networks. A class keeps its number for good."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from score2lead.pitches import pitch_class
from score2lead.score import Array
from score2lead.symbols import QUALITIES, Chord, Tone, parse_chord

_BASIC = ("", "m", "dim", "+", "7", "maj7", "m7", "dim7", "m7b5", "sus2", "sus4", "6", "m6", "N.C.")
# Each later class, with the basic one that stands for it in tokens. New ones go at the end.
_WIDER = {
    "7sus4": "sus4", "add9": "", "9": "7", "m9": "m7", "maj9": "maj7", "13": "7", "7b9": "7", "7#9": "7",
    "7#5": "+", "7b5": "7", "m(maj7)": "m", "5": "", "madd9": "m", "69": "6", "9sus4": "sus4",
}  # fmt: skip
NAMES = (*_BASIC, *_WIDER)
BASIC_CLASSES = len(_BASIC)
NO_CHORD_CLASS = NAMES.index("N.C.")
CLASSES = tuple(None if name == "N.C." else parse_chord(f"C{name}") for name in NAMES)  # each on the root C
BASIC_CLASS = np.array([NAMES.index(_WIDER.get(name, name)) for name in NAMES])
SEMITONES = [tuple(map(pitch_class, chord.tones)) if chord else () for chord in CLASSES]
CHORD_TONES = np.array([[step in tones for step in range(12)] for tones in SEMITONES])  # [class, semitones up]


def _family(degrees: tuple[int, ...]) -> Array:
    """For each class, a number that it shares with the classes that agree with it in these degrees."""
    tones = [[str(tone) for tone in each if tone.value in degrees] for each in _DEGREES]
    return np.unique([" ".join(each) for each in tones], return_inverse=True)[1]


def _degrees_of(chord: Chord) -> list[Tone]:
    changed = {value: Tone(value, alter) for value, alter, _ in chord.degrees}
    return list(({tone.value: tone for tone in QUALITIES[chord.quality].tones} | changed).values())


_DEGREES = [_degrees_of(chord) if chord else [] for chord in CLASSES]
TRIAD, SEVENTH, TENSIONS = _family((1, 2, 3, 4, 5)), _family((6, 7)), _family((9, 11, 13))
WITHOUT_TENSIONS = ((TRIAD[:, None] == TRIAD) & (SEVENTH[:, None] == SEVENTH)).argmax(1)  # plain classes come first
TRIAD_ALONE = (TRIAD[:, None] == TRIAD).argmax(1)


def is_named(classes: Array) -> Array:
    """False for no chord, and for the negative numbers that mark an unknown one."""
    return (classes >= 0) & (classes != NO_CHORD_CLASS)


def class_of(chord: Chord) -> int:
    """The nearest class for any chord."""
    return _nearest_class(Chord(0, chord.quality, 0, chord.degrees))


@cache
def _nearest_class(chord: Chord) -> int:
    """The fullest class that adds no tone to the chord, lower degrees counting more; else its triad or seventh."""
    worth = {pitch_class(tone): 1 + 0.5**place for place, tone in enumerate(chord.tones)}
    within = [index for index, steps in enumerate(SEMITONES) if steps and set(steps) <= set(worth)]
    fullest = max(within, key=lambda index: sum(worth[step] for step in SEMITONES[index]), default=None)
    if fullest is None or len(SEMITONES[fullest]) < min(len(worth), 3):
        return CLASSES.index(chord.simplified())
    return fullest


def match_pitch_classes(pitch_classes: Iterable[int], bass: int) -> tuple[int, int] | None:
    """The (root, basic class) that has exactly these tones, in root position where that is possible."""
    wanted = set(pitch_classes)
    for root in sorted(wanted, key=lambda tone: tone != bass):
        for index, steps in enumerate(SEMITONES[:BASIC_CLASSES]):
            if {(root + step) % 12 for step in steps} == wanted:
                return root, index
    return None
