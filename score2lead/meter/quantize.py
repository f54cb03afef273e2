"""Choosing for each beat the division that fits its onsets and is simplest to read."""

import numpy as np

from score2lead.score import Array

# Divisions of a beat, with the cost of reading each, in units of squared timing error.
SIMPLE = {1: 0.0, 2: 0.3, 4: 1.0, 3: 0.8, 6: 2.5, 8: 3.0}
COMPOUND = {1: 0.0, 3: 0.3, 6: 1.2, 2: 0.8, 12: 3.0, 9: 4.0}
_COLLISION = 6.0  # for two notes that would fall together
_WORST_ERROR = 30  # so that one stray note does not decide its beat
_PLAIN = 3  # the first divisions of each table, which every piece may use freely


def snapped(
    beats: Array, slack: Array | float = 0.05, costs: dict[int, float] = SIMPLE, distinct: bool = False
) -> Array:
    """Times, counted in beats, moved onto the chosen division of their beat.

    `slack` is the timing error to expect. With `distinct`, sorted times that would fall together also cost.
    """
    whole = np.floor(beats + slack)  # an onset a little early belongs to the coming beat
    _, beat, counts = np.unique(whole, return_inverse=True, return_counts=True)
    places = [np.maximum(np.round(beats * division) / division, whole) for division in costs]
    totals = np.empty((len(counts), len(costs)))
    for column, (place, cost) in enumerate(zip(places, costs.values())):
        errors = np.minimum(((beats - place) / slack) ** 2 / 2, _WORST_ERROR)
        if distinct:
            errors[:-1] += _COLLISION * (place[1:] == place[:-1])
        else:
            errors /= np.sqrt(counts[beat])  # the notes of a chord are not independent evidence
        totals[:, column] = cost + np.bincount(beat, errors)
    # A division that the piece hardly uses is more likely to be a slip of the hand.
    rarity = -np.log((np.bincount(totals.argmin(1), minlength=len(costs)) + 1) / (len(counts) + 1))
    totals[:, _PLAIN:] += rarity[_PLAIN:]
    return np.choose(totals.argmin(1)[beat], places)
