"""Running a network over a sequence of any length, a window at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from score2lead.score import Array

type Inputs = dict[str, Array]
type Network = Callable[[list[Inputs]], list[Array]]  # from the inputs of windows to their outputs


def padded(rows: Array, length: int, fill: float = 0) -> Array:
    whole = np.full((length, *rows.shape[1:]), fill, rows.dtype)
    whole[: len(rows)] = rows
    return whole


def _spans(count: int, length: int, overlap: int, longest: int | None) -> tuple[Array, int]:
    """The windows' starts, and their length."""
    most = longest or length
    windows = 1 - max(count - most, 0) // -(most - overlap)
    if longest and count > length:  # a short piece is followed by silence, as in training
        length = -((count + overlap * (windows - 1)) // -windows)
    return np.linspace(0, max(count - length, 0), windows).round().astype(int), length


def run_in_windows(
    network: Network, sequences: Sequence[Inputs], length: int, overlap: int, longest: int | None = None
) -> list[Array]:
    """Outputs for every row of each sequence. The windows of all sequences go to the network together.
    With `longest`, windows may have any length up to that, and take just what covers their sequence."""
    counts = [len(next(iter(inputs.values()))) for inputs in sequences]
    spans = [_spans(count, length, overlap, longest) for count in counts]
    windows = [
        {name: padded(rows[at : at + size], size) for name, rows in inputs.items()}
        for inputs, (starts, size) in zip(sequences, spans)
        for at in starts
    ]
    outputs = iter(network(windows))
    return [_faded([next(outputs) for _ in starts], starts, count) for (starts, _), count in zip(spans, counts)]


def _faded(outputs: list[Array], starts: Array, count: int) -> Array:
    """Overlaps are cross-faded, since a window knows least at its edges."""
    if len(outputs) == 1:
        return outputs[0][:count]
    length, *shape = outputs[0].shape
    fade, places = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1)), starts[:, None] + np.arange(length)
    shares = fade / np.bincount(places.ravel(), np.tile(fade, len(starts)))[places]
    total = np.zeros((max(count, length), *shape), np.float32)
    for at, output, share in zip(starts, outputs, shares.astype(np.float32)):
        total[at : at + length] += output * share.reshape(-1, *[1] * len(shape))
    return total[:count]
