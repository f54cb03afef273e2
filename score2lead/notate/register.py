"""Fitting the line to the staff, a phrase at a time."""

from __future__ import annotations

import numpy as np

from score2lead.score import Array, run_starts
from score2lead.sheet import TICKS

_EASY_RANGE = {"treble": (58, 81), "bass": (39, 61)}  # up to one ledger line
_SHIFTS = 12 * np.arange(-6, 7)
_LOWEST_TREBLE_TUNE = 50  # a man's voice is still written in the treble clef, an octave up
_WIDE_LEAP, _MOVED_NOTE = 12.0, 0.02
_CHANGE_AT_A_BREAK, _CHANGE_IN_A_PHRASE, _CHANGE_IN_A_RUN = 3.0, 8.0, 40.0


def best_clef(pitches: Array) -> str:
    return "treble" if np.median(pitches) >= _LOWEST_TREBLE_TUNE else "bass"


def octave_shifts(pitches: Array, starts: Array, ends: Array, parts: Array, clef: str, keeps_leaps: bool) -> Array:
    """Semitones to add to each note. The octave changes between phrases, or where the line itself jumps."""
    leaps, rests = np.diff(pitches, prepend=pitches[0]), starts - np.append(0, ends[:-1])
    is_break = run_starts(parts) | (rests >= 2 * TICKS)
    is_joint = (rests > 0) | (np.abs(leaps) > 9)
    firsts = np.flatnonzero(is_break | is_joint | (np.arange(len(pitches)) % 8 == 0))
    low, high = _EASY_RANGE[clef]
    placed = pitches[:, None] + _SHIFTS
    outside = np.maximum(low - placed, 0) + np.maximum(placed - high, 0)
    costs = np.add.reduceat(0.08 * outside**2 + 0.2 * outside + _MOVED_NOTE * np.abs(_SHIFTS) / 12, firsts)
    changes = _SHIFTS[:, None] - _SHIFTS  # [to, from]
    totals, choices = costs[0], []
    for first, cost in zip(firsts[1:].tolist(), costs[1:]):
        price = _CHANGE_AT_A_BREAK if is_break[first] else _CHANGE_IN_A_PHRASE if is_joint[first] else _CHANGE_IN_A_RUN
        if keeps_leaps and not is_break[first]:
            options = totals + _CHANGE_IN_A_RUN * (changes != 0)
        else:
            options = totals + price * (changes != 0) + _WIDE_LEAP * (np.abs(leaps[first] + changes) > 12)
        choices.append(options.argmin(1))
        totals = options.min(1) + cost
    path = [totals.argmin()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return np.repeat(_SHIFTS[path[::-1]], np.diff(firsts, append=len(pitches)))
