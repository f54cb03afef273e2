"""The paper's rule: how many events an onset may keep, and the deterministic top-k."""

from dataclasses import dataclass

import numpy as np

from score2lead.errors import OptionError
from score2lead.score import Array, run_starts


@dataclass(frozen=True)
class Budget:
    k: float = 1

    def __post_init__(self) -> None:
        if not (0 < self.k < 1 or (1 <= self.k <= 1000 and float(self.k).is_integer())):
            raise OptionError(
                f"--k must be a whole number from 1 to 1000 or a fraction between 0 and 1, not {self.k:g}"
            )

    def slots(self, group: Array, is_chord: Array) -> Array:
        """For each event, how many events its onset keeps. A chord adds one slot, which a note may take."""
        sizes = np.bincount(group)
        notes = self.k if self.k >= 1 else np.ceil(self.k * sizes - 1e-9)
        return np.minimum(sizes, notes + np.bincount(group, is_chord)).astype(np.int64)[group]


def ranks(scores: Array, group: Array) -> Array:
    """Each event's place in its onset, from 0 for the best. Ties go to the earlier event."""
    order = np.lexsort((-scores, group))
    index = np.arange(len(order))
    rank = np.empty_like(index)
    rank[order] = index - np.maximum.accumulate(index * run_starts(group[order]))
    return rank


def top_k(scores: Array, group: Array, slots: Array) -> Array:
    return ranks(scores, group) < slots
