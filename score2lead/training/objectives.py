"""What each stage minimises. Every objective returns named figures, of which `loss` is the one to descend."""

from __future__ import annotations

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.networks.topk import relaxed_top_k
from score2lead.selection.scores import KEEP, LEAD, TUNE
from score2lead.tokens import TYPE, Kind
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED

Figures = dict[str, Tensor]
_TUNE_WEIGHT, _MASK_WEIGHT = 0.5, 0.2  # beside the leading line, which is what the sheet shows


def masked_mean(values: Tensor, known: Tensor) -> Tensor:
    return (values * known).sum() / known.sum().clamp_min(1)


def binary_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits.float(), wanted.clamp_min(0).float(), reduction="none")
    return masked_mean(losses, wanted != IGNORED)


def choice_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    total = functional.cross_entropy(logits.float().flatten(0, -2), wanted.flatten(), reduction="sum")
    return total / (wanted != IGNORED).sum().clamp_min(1)


def masked_f1(logits: Tensor, wanted: Tensor) -> Tensor:
    found, right = (logits > 0) & (wanted != IGNORED), wanted > 0.5
    return 2 * (found & right).sum() / (found.sum() + right.sum()).clamp_min(1)


class Objective(nn.Module):
    def __init__(self, networks: dict[str, nn.Module], reconstruction_weight: float = 1.0) -> None:
        super().__init__()
        self.networks, self.reconstruction_weight = nn.ModuleDict(networks), reconstruction_weight

    def scores(self, batch: Batch) -> Tensor:
        scorer = partial(self.networks["scorer"], features=batch.get("features"), place=batch.get("place"))
        if "scored" not in batch:
            return scorer(batch["tokens"])
        scored = batch["scored"][..., None]
        return torch.where(scored, scorer(batch["tokens"] * scored), batch["unscored"])

    def label_figures(self, lead: Tensor, tune: Tensor, batch: Batch) -> Figures:
        loss = binary_loss(lead, batch["wanted_lead"]) + _TUNE_WEIGHT * binary_loss(tune, batch["wanted_tune"])
        return {"labels": loss, "f1": masked_f1(lead, batch["wanted_lead"])}

    def reconstruction(self, keep: Tensor, batch: Batch) -> Tensor:
        """The sum of the six fields' cross-entropies, a token."""
        written = batch["written"][:, : int((batch["written"][..., TYPE] != Kind.PADDING).sum(1).max())]
        logits = self.networks["decoder"](batch["tokens"], keep, written[:, :-1])
        wanted = written[:, 1:].masked_fill(written[:, 1:, TYPE, None] == Kind.PADDING, IGNORED)
        return torch.stack([choice_loss(each, wanted[..., field]) for field, each in enumerate(logits)]).sum()


class EncoderWarmStart(Objective):
    """Score2Lead learns the skyline mask or, where there are labels, the melody."""

    def forward(self, batch: Batch) -> Figures:
        scores = self.scores(batch)
        figures = self.label_figures(scores[..., LEAD], scores[..., TUNE], batch)
        figures["mask"] = binary_loss(scores[..., KEEP], batch["wanted_keep"])
        return {"loss": figures["labels"] + _MASK_WEIGHT * figures["mask"]} | figures


class DecoderWarmStart(Objective):
    """Lead2Score learns to rebuild scores from their skyline sheets."""

    def forward(self, batch: Batch) -> Figures:
        return {"loss": self.reconstruction(batch["skyline"].float(), batch)}


class LeadAE(Objective):
    """Both networks, through the Gumbel top-k. A scorer that knows labels keeps learning from them."""

    def forward(self, batch: Batch) -> Figures:
        scores = self.scores(batch)
        keep = relaxed_top_k(scores[..., KEEP], batch["group"], batch["slots"], noise=self.training)
        rebuilt = self.reconstruction(keep, batch)
        figures = self.label_figures(scores[..., LEAD], scores[..., TUNE], batch)
        return {"loss": figures["labels"] + self.reconstruction_weight * rebuilt, "reconstruction": rebuilt} | figures
