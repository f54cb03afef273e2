"""Array routines that several stages share."""

import numpy as np

from score2lead.score import Array


def log_softmax(logits: Array, axis: int = -1) -> Array:
    shifted = logits - logits.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(chances: Array) -> Array:
    return np.log(chances + 1e-6) - np.log(1 - chances + 1e-6)


def group_maximum(group: Array, values: Array) -> Array:
    """For each row, the highest value in its group. Groups are numbers from 0."""
    best = np.full(group.max() + 1, -np.inf)
    np.maximum.at(best, group, values)
    return best[group]


def classes_of(first: Array, second: Array) -> Array:
    """Numbers from 0 that are equal where both of these whole numbers are."""
    return np.unique(first.astype(np.int64) * 2**32 + second.astype(np.int64), return_inverse=True)[1]


def tally(rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None) -> Array:
    """A table with each weight added at its (row, column)."""
    cells = rows.astype(np.int64) * shape[1] + columns
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(np.float32)


def held(starts: Array, ends: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None) -> Array:
    """A piano roll: each weight added to its column from its start row up to its end row."""
    edges = np.zeros((shape[0] + 1, shape[1]), np.int16 if weights is None else np.float32)
    amount = np.ones(len(starts), edges.dtype) if weights is None else weights.astype(edges.dtype)
    np.add.at(edges, (np.minimum(starts, shape[0]), columns), amount)
    np.subtract.at(edges, (np.minimum(ends, shape[0]), columns), amount)
    return np.cumsum(edges[:-1], 0, dtype=edges.dtype)


def moving_sum(rows: Array, before: int, after: int) -> Array:
    """For each row, the sum of itself, `before` earlier rows and `after` later ones."""
    totals = np.concatenate([np.zeros_like(rows[:1]), np.cumsum(rows, 0, dtype=np.float64)])
    index = np.arange(len(rows))
    return totals[np.clip(index + after + 1, 0, len(rows))] - totals[np.clip(index - before, 0, len(rows))]


def sticky_path(gains: Array, switch_costs: Array) -> Array:
    """The best state for each step of [steps, states] gains, where changing state at a step has a cost."""
    best = np.zeros(gains.shape[1])
    stays, leaders, floor = np.empty(gains.shape, bool), [], np.zeros(())
    for gain, cost, staying in zip(gains, switch_costs.tolist(), stays):
        leaders.append(leader := best.argmax())
        floor[()] = best.item(leader) - cost  # as an array, which numpy need not convert twice
        np.greater_equal(best, floor, out=staying)
        np.maximum(best, floor, out=best)
        best += gain
    path, state = [], best.argmax()
    for step in range(len(gains) - 1, -1, -1):
        path.append(state)
        state = state if stays[step, state] else leaders[step]
    return np.array(path[::-1], int)


def evenly_spread(count: int, most: int) -> Array:
    """Up to `most` indices below `count`, from the first to the last."""
    return np.unique(np.linspace(0, count - 1, min(most, count)).round().astype(int))
