"""A score with whatever labels its data set gives."""

import zlib
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from score2lead.pitches import pitch_class
from score2lead.score import CHORD, Array, Score, distinct_order, run_starts
from score2lead.selection.rests import rest_lengths
from score2lead.symbols import Chord
from score2lead.vocabulary import NO_CHORD_CLASS, class_of

UNKNOWN_CHORD = -1  # as a quality
SPLITS = ("train", "validation", "test")
SHORT_REST, LONG_REST = 4.0, 6.0  # quarter notes without the tune, from which another line may lead, and does


class Role(IntEnum):
    """A note's label. Where notes merge, the highest wins."""

    UNLABELLED = -1
    ACCOMPANIMENT = 0
    INTERLUDE = 1  # not the tune, but the tune rests and this may well lead
    LEAD = 2  # leads while the tune rests
    TUNE = 3


@dataclass(frozen=True)
class Piece:
    name: str
    kind: str  # the genre or source, by which training mixes pieces
    split: str
    score: Score
    roles: Array  # a Role for each note
    chords: Array = field(default_factory=lambda: np.zeros(0, CHORD))
    chords_labelled: bool = False  # otherwise `chords` is the recogniser's, and only feeds the tokens
    bars_labelled: bool = False
    keys_labelled: bool = False

    @property
    def melody_labelled(self) -> bool:
        return bool((self.roles == Role.TUNE).any())

    def with_notes(self, notes: Array, roles: Array) -> Piece:
        """The piece with other notes, put into Score order."""
        order = distinct_order(notes)
        by_place = np.lexsort((notes["part"], notes["pitch"], notes["onset"]))
        firsts = np.flatnonzero(run_starts(*(notes[name][by_place] for name in ("onset", "pitch", "part"))))
        merged_roles = np.maximum.reduceat(roles[by_place], firsts)
        return replace(self, score=replace(self.score, notes=notes[order]), roles=merged_roles.astype(np.int8))


def unlabelled(score: Score) -> Array:
    return np.full(len(score.notes), Role.UNLABELLED, np.int8)


def split_by_hash(name: str) -> str:
    """The paper's 80/10/10, which adding files does not disturb."""
    return {0: "test", 1: "validation"}.get(zlib.crc32(name.encode(errors="replace")) % 10, "train")


def roles_of(notes: Array, tune: Array, second_line: Array | None = None) -> Array:
    """Roles from the tune's notes and, where it is known, the line that leads in its long rests."""
    rest = rest_lengths(notes, tune)
    roles = np.where(rest >= SHORT_REST, Role.INTERLUDE, Role.ACCOMPANIMENT)
    if second_line is not None:
        roles[~second_line] = Role.ACCOMPANIMENT
        roles[second_line & (rest >= LONG_REST)] = Role.LEAD
    roles[tune] = Role.TUNE
    return roles.astype(np.int8)


def chord_table(rows: list[tuple[float, int, int, int]]) -> Array:
    """CHORD rows from time 0, with repeated chords joined."""
    table = np.array(sorted(({0.0: (0.0, 0, UNKNOWN_CHORD, 0)} | {row[0]: row for row in rows}).values()), CHORD)
    return table[run_starts(table["root"], table["quality"], table["bass"])]


def chord_row(start: float, chord: Chord | None) -> tuple[float, int, int, int]:
    if chord is None:
        return start, 0, NO_CHORD_CLASS, 0
    return start, pitch_class(chord.root), class_of(chord), pitch_class(chord.bass)
