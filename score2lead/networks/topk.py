"""The differentiable top-k of Lead-AE, over all onsets of a batch at once."""

from typing import NamedTuple

import torch
from torch import Tensor

_TINY = 1e-12
_DRAWN = -1e9  # finite, so that a group with nothing left has no NaN


def group_log_softmax(logits: Tensor, group: Tensor) -> Tensor:
    """Log-softmax among the entries of each row that share a group; groups are below the row's length."""
    top = torch.full_like(logits, -torch.inf).scatter_reduce(1, group, logits.detach(), "amax")
    shifted = logits - top.gather(1, group)
    return shifted - torch.zeros_like(logits).scatter_add(1, group, shifted.exp()).gather(1, group).log()


def _ranks(scores: Tensor, group: Tensor) -> Tensor:
    by_score = scores.argsort(dim=1, descending=True, stable=True)
    order = by_score.gather(1, group.gather(1, by_score).argsort(dim=1, stable=True))
    sorted_group = group.gather(1, order)
    rank = torch.arange(scores.shape[1], device=scores.device) - torch.searchsorted(sorted_group, sorted_group)
    return torch.empty_like(rank).scatter(1, order, rank)


def hard_top_k(scores: Tensor, group: Tensor, slots: Tensor) -> Tensor:
    return _ranks(scores, group) < slots


def _with_gumbel_noise(logits: Tensor) -> Tensor:
    return logits - torch.empty_like(logits).exponential_().clamp_min(_TINY).log()


class Draw(NamedTuple):
    """Each is [B, N]."""

    kept: Tensor
    log_chance: Tensor  # of each kept event, at its turn
    entropy: Tensor  # each event's share in that of all turns


def drawn_top_k(scores: Tensor, group: Tensor, slots: Tensor) -> Draw:
    """The Gumbel top-k, seen as drawing without replacement."""
    logits = scores.float()
    rank = _ranks(_with_gumbel_noise(logits.detach()), group)
    log_chance = entropy = torch.zeros_like(logits)
    for turn in range(int(slots.max())):
        remaining = group_log_softmax(logits.masked_fill(rank < turn, _DRAWN), group) * (turn < slots)
        log_chance = torch.where(rank == turn, remaining, log_chance)
        entropy = entropy - remaining.exp() * remaining
    return Draw(rank < slots, log_chance, entropy)


def relaxed_top_k(scores: Tensor, group: Tensor, slots: Tensor, noise: bool = True) -> Tensor:
    """A 0/1 mask [B, N] with `slots` ones in each group, and the gradient of the iterated Gumbel-softmax."""
    logits = _with_gumbel_noise(scores.float()) if noise else scores.float()
    hard = hard_top_k(logits.detach(), group, slots)
    soft = torch.zeros_like(logits)
    for turn in range(int(slots.max())):
        share = group_log_softmax(logits, group).exp()
        soft = soft + share * (turn < slots)
        logits = logits + (1 - share).clamp_min(_TINY).log()
    return hard + (soft - soft.detach())
