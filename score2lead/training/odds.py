"""Tables of how often each thing happens to a piece."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from numpy.random import Generator


def odds(chances: Mapping[str, float]) -> Callable[[str, Generator], bool]:
    """A function that draws whether the named event happens."""
    return lambda event, rng: rng.random() < chances[event]
