"""The shapes of the networks, as a model folder records them."""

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
    thinned: bool = False  # the scorer skips chords and the inner notes of each part
    # By name, in the order that the weights expect. Format 1 lists none, and means those of version 0.1.0.
    features: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    qualities: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("features", "outputs", "qualities"):  # JSON gives lists
            object.__setattr__(self, name, tuple(getattr(self, name)))
