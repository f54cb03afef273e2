"""What each note does in its own part, which tells a tune and a bass from the chords between them."""

import numpy as np

from score2lead.score import Array, Score, run_starts

_BASS_PROGRAMS = range(32, 40)
_HIGHEST_BASS = 50  # a part's mean pitch; a tenor tune lies above it
_OVERLAP = 0.15  # quarter notes by which legato notes overlap and still form one line


def part_means(score: Score, values: Array) -> Array:
    """For each note, the mean of `values` over its part."""
    part = score.notes["part"]
    return np.bincount(part, values)[part] / np.bincount(part)[part]


def is_alone(notes: Array) -> Array:
    """Whether a note ends before its part's next one begins, and began after the one before it."""
    order = np.argsort(notes["part"], kind="stable")
    onset, duration = notes["onset"][order], notes["duration"][order]
    overlaps = onset[:-1] + np.maximum(duration[:-1] - _OVERLAP, duration[:-1] / 2) > onset[1:]
    overlaps &= ~run_starts(notes["part"][order])[1:]
    alone = np.empty(len(notes), bool)
    alone[order] = ~np.append(overlaps, False) & ~np.append(False, overlaps)
    return alone


def in_bass_part(score: Score) -> Array:
    programs = np.array([part.program for part in score.parts])[score.notes["part"]]
    return np.isin(programs, _BASS_PROGRAMS) | (part_means(score, score.notes["pitch"]) < _HIGHEST_BASS)
