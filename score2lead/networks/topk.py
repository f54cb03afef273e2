"""The differentiable top-k of Lead-AE, over all onsets of a batch at once."""

from __future__ import annotations

import torch
from torch import Tensor

_TINY = 1e-12


def group_log_softmax(logits: Tensor, group: Tensor) -> Tensor:
    """Log-softmax among the entries of each row that share a group; groups are below the row's length."""
    top = torch.full_like(logits, -torch.inf).scatter_reduce(1, group, logits.detach(), "amax")
    shifted = logits - top.gather(1, group)
    return shifted - torch.zeros_like(logits).scatter_add(1, group, shifted.exp()).gather(1, group).log()


def hard_top_k(scores: Tensor, group: Tensor, slots: Tensor) -> Tensor:
    by_score = scores.argsort(dim=1, descending=True, stable=True)
    order = by_score.gather(1, group.gather(1, by_score).argsort(dim=1, stable=True))
    sorted_group = group.gather(1, order)
    rank = torch.arange(scores.shape[1], device=scores.device) - torch.searchsorted(sorted_group, sorted_group)
    return torch.empty_like(rank).scatter(1, order, rank) < slots


def relaxed_top_k(scores: Tensor, group: Tensor, slots: Tensor, noise: bool = True) -> Tensor:
    """A 0/1 mask [B, N] with `slots` ones in each group, and the gradient of the iterated Gumbel-softmax."""
    logits = scores.float()
    if noise:
        logits = logits - torch.empty_like(logits).exponential_().clamp_min(_TINY).log()
    hard = hard_top_k(logits.detach(), group, slots)
    soft = torch.zeros_like(logits)
    for turn in range(int(slots.max())):
        share = group_log_softmax(logits, group).exp()
        soft = soft + share * (turn < slots)
        logits = logits + (1 - share).clamp_min(_TINY).log()
    return hard + (soft - soft.detach())
