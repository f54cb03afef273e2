"""The paper's token representation: notes and one chord a beat, as rows of six fields."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from score2lead.score import Array, Score, index_at, run_starts
from score2lead.vocabulary import BASIC_CLASS, BASIC_CLASSES

STEPS_A_BEAT = 12
MAX_BEAT = 256
DURATIONS = np.array(
    [*range(1, 13), 15, 16, 18, 20, 21, 24, 30, 36, 40, 42, 48, 60, 72, 84, 96, 120, 144, 168, 192, 384]
)
# The first General MIDI program of each of the 64 instrument classes.
PROGRAMS = np.array([
    0, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 19, 20, 21, 22, 23, 24, 25, 26, 29, 32, 33, 36, 38, 40, 41, 42, 43,
    44, 46, 47, 48, 50, 52, 55, 56, 57, 58, 59, 60, 61, 62, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 79, 80,
    88, 96, 104, 105, 109, 112,
])  # fmt: skip

TYPE, BEAT, POSITION, PITCH, DURATION, INSTRUMENT = range(6)


class Kind(IntEnum):
    PADDING = 0
    START = 1
    INSTRUMENT = 2
    START_OF_NOTES = 3
    NOTE = 4
    CHORD = 5
    END = 6


# Every field keeps 0 for "not set". A chord's root stands in the pitch field and its basic class in the duration
# field, both after the values that notes use.
FIRST_ROOT, FIRST_QUALITY = 129, len(DURATIONS) + 1
FIELD_SIZES = (
    len(Kind),
    MAX_BEAT + 1,
    STEPS_A_BEAT + 1,
    FIRST_ROOT + 12,
    FIRST_QUALITY + BASIC_CLASSES,
    len(PROGRAMS) + 1,
)


@dataclass(frozen=True)
class Events:
    tokens: Array  # [events, 6]; beats count from the start of the piece, and networks rebase them
    step: Array  # onset in twelfths of a quarter note
    group: Array  # index of the event's onset
    row: Array  # the note's row in the Score, or the chord's row in the chord table

    @property
    def is_chord(self) -> Array:
        return self.tokens[:, TYPE] == Kind.CHORD


def to_steps(quarters: Array) -> Array:
    return np.round(quarters * STEPS_A_BEAT).astype(np.int64)


def tokenize(score: Score, chords: Array) -> Events:
    notes = score.notes
    beats = np.arange(int(np.ceil(score.end - 0.05)) if len(chords) else 0)
    chord_rows = index_at(chords["start"], beats)
    step = np.concatenate([beats * STEPS_A_BEAT, np.maximum(to_steps(notes["onset"]), 0)])
    tokens = np.zeros((len(step), 6), np.int64)
    tokens[:, BEAT], tokens[:, POSITION] = step // STEPS_A_BEAT + 1, step % STEPS_A_BEAT + 1
    of_chords, of_notes = tokens[: len(beats)], tokens[len(beats) :]
    of_chords[:, TYPE], of_notes[:, TYPE] = Kind.CHORD, Kind.NOTE
    of_chords[:, PITCH] = FIRST_ROOT + chords["root"][chord_rows].astype(int)
    of_chords[:, DURATION] = FIRST_QUALITY + BASIC_CLASS[chords["quality"][chord_rows]]
    of_notes[:, PITCH] = notes["pitch"] + 1
    of_notes[:, DURATION] = np.searchsorted((DURATIONS[1:] + DURATIONS[:-1]) / 2, notes["duration"] * STEPS_A_BEAT) + 1
    classes = np.searchsorted(PROGRAMS, [part.program for part in score.parts], "right")
    of_notes[:, INSTRUMENT] = classes[notes["part"]]
    order = np.lexsort((tokens[:, INSTRUMENT], tokens[:, DURATION], tokens[:, PITCH], -tokens[:, TYPE], step))
    row = np.concatenate([chord_rows, np.arange(len(notes))])
    return Events(tokens[order], step[order], np.cumsum(run_starts(step[order])) - 1, row[order])


def target_sequence(tokens: Array) -> Array:
    """What Lead2Score writes for these events: start, instruments, start of notes, the notes alone, end."""
    notes = tokens[tokens[:, TYPE] == Kind.NOTE].copy()
    if len(notes):
        notes[:, BEAT] = np.minimum(notes[:, BEAT] - tokens[0, BEAT] + 1, MAX_BEAT)
    instruments = np.unique(notes[:, INSTRUMENT])
    head = np.zeros((len(instruments) + 2, 6), np.int64)
    head[:, TYPE] = [Kind.START, *[Kind.INSTRUMENT] * len(instruments), Kind.START_OF_NOTES]
    head[1:-1, INSTRUMENT] = instruments
    return np.concatenate([head, notes, [[Kind.END, 0, 0, 0, 0, 0]]])


def note_columns(tokens: Array) -> tuple[Array, Array, Array, Array]:
    """Onset step, length in steps, pitch and program of the note tokens."""
    notes = tokens[tokens[:, TYPE] == Kind.NOTE]
    step = (notes[:, BEAT] - 1) * STEPS_A_BEAT + notes[:, POSITION] - 1
    return step, DURATIONS[notes[:, DURATION] - 1], notes[:, PITCH] - 1, PROGRAMS[notes[:, INSTRUMENT] - 1]
