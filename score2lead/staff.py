"""What fits on a staff."""

import numpy as np

from score2lead.score import Array

EASY_RANGE = {"treble": (58, 81), "bass": (39, 61)}  # up to one ledger line
OCTAVES = 12 * np.arange(-6, 7)
_LOWEST_TREBLE_TUNE = 50  # a man's voice is still written in the treble clef, an octave up
# For each note: ledger lines are harder to read the more there are, and its own octave wins a tie.
_OUTSIDE, _OUTSIDE_SQUARED, _MOVED = 0.2, 0.08, 0.02


def best_clef(pitches: Array) -> str:
    return "treble" if not len(pitches) or np.median(pitches) >= _LOWEST_TREBLE_TUNE else "bass"


def octave_costs(pitches: Array, low: float, high: float) -> Array:
    """[notes, OCTAVES]: how badly each note would fit between `low` and `high`."""
    placed = pitches[:, None] + OCTAVES
    outside = np.maximum(low - placed, 0) + np.maximum(placed - high, 0)
    return _OUTSIDE_SQUARED * outside**2 + _OUTSIDE * outside + _MOVED * np.abs(OCTAVES) / 12


def best_octave(pitches: Array, clef: str) -> int:
    """The one shift, in semitones, with which all these notes fit the staff best."""
    return int(OCTAVES[octave_costs(pitches, *EASY_RANGE[clef]).sum(0).argmin()]) if len(pitches) else 0
