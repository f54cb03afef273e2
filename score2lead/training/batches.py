"""Batches as a pure function of the seed and step, which is what makes resuming exact."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from score2lead.model.weights import stacked
from score2lead.training.corpus import Entry
from score2lead.training.piece import Piece
from score2lead.training.settings import Settings
from score2lead.windows import Inputs

type Batch = dict[str, torch.Tensor]
type Cutter = Callable[[Piece, Generator], list[Inputs]]
_MOST_STEPS_A_ROUND, _MOST_WINDOWS_A_ROUND = 100, 1600  # so many of the scorer's windows take half a gigabyte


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


class _Rounds(Dataset):
    """Whole pieces are prepared a round of batches at a time, since features span the piece."""

    def __init__(self, sampler: Sampler, size: int, seed: tuple[int, int]) -> None:
        self.sampler, self.size, self.seed = sampler, size, seed

    def __getitem__(self, index: int) -> Batch:
        rng, shares = np.random.default_rng([*self.seed, index]), self.sampler.shares.items()
        drawn = [w for kind, share in shares for w in self.sampler.draw(kind, int(np.ceil(share * self.size)), rng)]
        return stacked([drawn[row] for row in rng.permutation(len(drawn))[: self.size]])


def stream(sampler: Sampler, settings: Settings, index: int, step: int, device: torch.device) -> Iterator[Batch]:
    """One sequence of batches, from `step` on. Workers prepare rounds ahead, and change none of them."""
    fresh = max(min(_MOST_STEPS_A_ROUND, _MOST_WINDOWS_A_ROUND // settings.batch, settings.steps), 1)
    size, length = fresh * settings.batch, fresh * settings.reuse
    numbers = range(step // length, -(-settings.steps // length))
    rounds = DataLoader(
        _Rounds(sampler, size, (settings.seed, index)),
        batch_size=None,
        sampler=numbers,
        num_workers=settings.workers,
        prefetch_factor=1 if settings.workers else None,
    )

    def batches(number: int, windows: Batch) -> Iterator[Batch]:
        rng = np.random.default_rng([settings.seed, index, number])
        order = np.concatenate([np.arange(size), *(rng.permutation(size) for _ in range(settings.reuse - 1))])
        windows = on_device(windows, device)
        for rows in torch.from_numpy(order).to(device).split(settings.batch)[max(step - number * length, 0) :]:
            yield {name: tensor[rows] for name, tensor in windows.items()}

    return chain.from_iterable(map(batches, numbers, rounds))


def on_device(batch: Batch, device: torch.device) -> Batch:
    return {name: tensor.to(device) for name, tensor in batch.items()}
