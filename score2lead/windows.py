"""Running a fixed-length network over a sequence of any length."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from score2lead.score import Array

Inputs = dict[str, Array]
Network = Callable[[list[Inputs]], list[Array]]  # from the inputs of windows to their outputs


def padded(rows: Array, length: int, fill: float = 0) -> Array:
    whole = np.full((length, *rows.shape[1:]), fill, rows.dtype)
    whole[: len(rows)] = rows
    return whole


def window_starts(count: int, length: int, overlap: int) -> Array:
    spare = max(count - length, 0)
    return np.linspace(0, spare, 1 - spare // -(length - overlap)).round().astype(int)


def run_in_windows(network: Network, sequences: Sequence[Inputs], length: int, overlap: int) -> list[Array]:
    """Outputs for every row of each sequence. The windows of all sequences go to the network together."""
    counts = [len(next(iter(inputs.values()))) for inputs in sequences]
    starts = [window_starts(count, length, overlap) for count in counts]
    places = [(inputs, at) for inputs, firsts in zip(sequences, starts) for at in firsts]
    windows = [{name: padded(rows[at : at + length], length) for name, rows in inputs.items()} for inputs, at in places]
    outputs = iter(network(windows))
    return [_faded([next(outputs) for _ in firsts], firsts, count) for firsts, count in zip(starts, counts)]


def _faded(outputs: list[Array], starts: Array, count: int) -> Array:
    """Overlaps are cross-faded, since a window knows least at its edges."""
    length, *shape = outputs[0].shape
    fade = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1)).reshape(-1, *[1] * len(shape))
    total = np.zeros((max(count, length), *shape), np.float32)
    weight = np.zeros((len(total), *fade.shape[1:]), np.float32)
    for at, output in zip(starts, outputs):
        total[at : at + length] += output * fade.astype(np.float32)
        weight[at : at + length] += fade
    return (total / weight)[:count]
