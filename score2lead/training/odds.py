"""Tables of how often each thing happens to a piece."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.random import Generator


def odds(chances: Mapping[str, float]) -> Callable[..., Any]:
    """A function that draws whether the named event happens: once, or to each of `count` things."""

    def happens(event: str, rng: Generator, count: int | None = None) -> Any:
        return rng.random(count) < chances[event]

    return happens
