"""Pure metric functions on arrays. Two empty inputs agree perfectly."""

import numpy as np

from score2lead.arrays import held
from score2lead.score import Array, index_at


def piano_roll(step: Array, length: Array, pitch: Array, steps: int) -> Array:
    return held(step, step + length, pitch, (steps, 128)) > 0


def fold_octaves(roll: Array) -> Array:
    return np.pad(roll, ((0, 0), (0, 4))).reshape(len(roll), 11, 12).max(1)


def mute(reference: Array, estimate: Array, where_reference_sounds: bool = False) -> float:
    """The F1 of each step's pitches, averaged over the steps where either roll, or only the reference, sounds."""
    sizes = reference.sum(1) + estimate.sum(1)
    counted = reference.any(1) if where_reference_sounds else sizes > 0
    return float(np.mean(2 * (reference & estimate).sum(1)[counted] / sizes[counted])) if counted.any() else 1.0


def jaccard(reference: Array, estimate: Array) -> float:
    union = (reference | estimate).sum()
    return float((reference & estimate).sum() / union) if union else 1.0


def note_f1(reference: Array, estimate: Array) -> float:
    """Of notes given as distinct whole numbers, such as onset step * 128 + pitch."""
    size = len(reference) + len(estimate)
    return 2 * len(np.intersect1d(reference, estimate)) / size if size else 1.0


def chord_accuracy(reference: Array, estimate: Array, end: float, fields: tuple[str, ...], counted: Array) -> float:
    """The share of time in which these fields of two CHORD tables agree, over the `counted` reference rows."""
    edges = np.unique(np.concatenate([reference["start"], estimate["start"], [end]]).clip(0, end))
    wanted, found = index_at(reference["start"], edges[:-1]), index_at(estimate["start"], edges[:-1])
    agree = np.all([reference[field][wanted] == estimate[field][found] for field in fields], 0)
    weights = np.diff(edges) * counted[wanted]
    return float(np.average(agree, weights=weights)) if weights.any() else 1.0
