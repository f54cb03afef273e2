"""Batches as a pure function of the seed and step, which is what makes resuming exact."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator

from score2lead.model.weights import stacked
from score2lead.training.corpus import Entry
from score2lead.training.piece import Piece
from score2lead.windows import Inputs

Batch = dict[str, torch.Tensor]
Cutter = Callable[[Piece, Generator], list[Inputs]]
_STEPS_A_ROUND = 100


class Sampler:
    """Draws windows from pieces, giving each kind of piece its share."""

    def __init__(self, entries: Sequence[Entry], cutter: Cutter, mix: dict[str, float]) -> None:
        self.cutter = cutter
        self.by_kind: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self.by_kind[entry.kind].append(entry)
        if not any(mix.get(kind) for kind in self.by_kind):
            mix = {kind: len(pieces) ** 0.5 for kind, pieces in self.by_kind.items()}
        total = sum(mix.get(kind, 0) for kind in self.by_kind)
        self.shares = {kind: mix[kind] / total for kind in sorted(self.by_kind) if mix.get(kind)}

    def draw(self, kind: str, count: int, rng: Generator, most_a_piece: int | None = None) -> list[Inputs]:
        windows: list[Inputs] = []
        while len(windows) < count:
            cut = self.cutter(self.by_kind[kind][rng.integers(len(self.by_kind[kind]))].load(), rng)
            windows += [cut[index] for index in rng.permutation(len(cut))[:most_a_piece]]
        return windows[:count]


class Stream:
    """One sequence of batches. Whole pieces are prepared a round at a time, since features span the piece."""

    def __init__(self, sampler: Sampler, batch: int, steps: int, seed: int, index: int) -> None:
        self.sampler, self.batch, self.seed = sampler, batch, (seed, index)
        self.round_steps = min(_STEPS_A_ROUND, steps)
        self.round = -1
        self.windows: list[Inputs] = []

    def at(self, step: int) -> Batch:
        wanted, place = divmod(step, self.round_steps)
        if wanted != self.round:
            rng, size = np.random.default_rng([*self.seed, wanted]), self.batch * self.round_steps
            shares = self.sampler.shares.items()
            drawn = [w for kind, share in shares for w in self.sampler.draw(kind, int(np.ceil(share * size)), rng)]
            self.round, self.windows = wanted, [drawn[index] for index in rng.permutation(len(drawn))]
        return stacked(self.windows[place * self.batch : (place + 1) * self.batch])
