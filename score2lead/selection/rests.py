"""Top lines, and the rests in them."""

import numpy as np

from score2lead.score import Array, run_starts
from score2lead.tokens import to_steps

_STEPS_A_QUARTER = 24  # notes of one step are struck together
_EARLY_ENTRY, _EARLY_RELEASE = 0.1, 0.01  # quarter notes by which a note may precede the tune's, or its end
_OVERLAP, _OVERHANG = 1.5, 0.1  # a note longer than this many gaps, and quarter notes, sounds under the next
_LEGATO, _STEP = 0.25, 2  # quarter notes by which the notes of one line may overlap; semitones
_STRAY_CLASHES = 0.05  # the share of notes that may overlap in a single line


def top_line(notes: Array, among: Array) -> Array:
    """Of the notes marked in `among`, the highest at each onset."""
    rows = np.flatnonzero(among)
    step = np.round(notes["onset"][rows] * _STEPS_A_QUARTER)
    order = np.lexsort((-notes["pitch"][rows], step))
    top = np.zeros(len(notes), bool)
    top[rows[order][run_starts(step[order])]] = True
    return top


def has_inner_voices(notes: Array, among: Array) -> bool:
    """Whether these notes often move under a held one, as in a pianist's right hand, so that their top is no line."""
    tops = notes[top_line(notes, among)]
    held, under = tops[:-1], tops[1:]
    outlasts = held["onset"] + held["duration"] - under["onset"] > np.maximum(under["duration"] / 2, _LEGATO)
    return bool(np.sum(outlasts & (held["pitch"] - under["pitch"] > _STEP)) > _STRAY_CLASHES * len(tops))


def rest_lengths(notes: Array, tune: Array) -> Array:
    """`rests_at`, for a tune that is marked among the notes."""
    return rests_at(notes, notes[tune])


def rests_at(notes: Array, tune: Array) -> Array:
    """For each note, the length of the tune's rest in which it starts; 0 while the tune sounds."""
    sung = np.sort(tune, order="onset")
    ends = np.append(-np.inf, np.maximum.accumulate(sung["onset"] + sung["duration"]))
    starts = np.append(sung["onset"], np.inf)
    gap = np.searchsorted(starts, notes["onset"] + _EARLY_ENTRY)
    return np.where(notes["onset"] >= ends[gap] - _EARLY_RELEASE, starts[gap] - ends[gap], 0)


def is_one_line(notes: Array) -> bool:
    """Whether the whole score is a single unaccompanied line."""
    gaps = np.diff(to_steps(notes["onset"])) / 12
    clashes = (gaps == 0) | (notes["duration"][:-1] > _OVERLAP * gaps + _OVERHANG)
    return bool(clashes.sum() <= _STRAY_CLASHES * len(notes))
