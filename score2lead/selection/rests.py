"""Top lines, and the rests in them."""

from __future__ import annotations

import numpy as np

from score2lead.score import Array, run_starts
from score2lead.tokens import to_steps


def top_line(notes: Array, among: Array) -> Array:
    """Of the notes marked in `among`, the highest at each onset."""
    rows = np.flatnonzero(among)
    step = np.round(notes["onset"][rows] * 24)
    order = np.lexsort((-notes["pitch"][rows], step))
    top = np.zeros(len(notes), bool)
    top[rows[order][run_starts(step[order])]] = True
    return top


def rest_lengths(notes: Array, tune: Array) -> Array:
    """For each note, the length of the tune's rest in which it starts; 0 while the tune sounds."""
    sung = np.sort(notes[tune], order="onset")
    ends = np.append(-np.inf, np.maximum.accumulate(sung["onset"] + sung["duration"]))
    starts = np.append(sung["onset"], np.inf)
    gap = np.searchsorted(starts, notes["onset"] + 0.1)
    return np.where(notes["onset"] >= ends[gap] - 0.01, starts[gap] - ends[gap], 0)


def is_one_line(notes: Array) -> bool:
    """Whether the whole score is a single unaccompanied line."""
    gaps = np.diff(to_steps(notes["onset"])) / 12
    clashes = (gaps == 0) | (notes["duration"][:-1] > 1.5 * gaps + 0.1)
    return bool(clashes.sum() <= 0.05 * len(notes))
