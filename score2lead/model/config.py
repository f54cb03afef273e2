"""The shapes of the networks, as a model folder records them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    width: int
    layers: int
    window: int  # events or frames seen at once
    heads: int = 4
    feed_forward: int = 0
    dropout: float = 0.0
    musical: bool = True  # musical features, rotary attention and recurrence; otherwise the paper's plain inputs
    labelled: bool = False  # the scorer has learned from melody labels, so it can decide to rest
