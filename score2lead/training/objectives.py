"""What each stage minimises. Every objective returns named figures, of which `loss` is the one to descend."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.logits import KEEP, LEAD, TUNE
from score2lead.networks.lead2roll import Lead2Roll
from score2lead.networks.roll import Frames
from score2lead.networks.topk import drawn_top_k, hard_top_k, relaxed_top_k
from score2lead.tokens import INSTRUMENT, TYPE, Kind
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED
from score2lead.training.rebuilding import blame, roll_errors

type Figures = dict[str, Tensor]
_TUNE_WEIGHT, _MASK_WEIGHT = 0.5, 0.2  # beside the leading line, which is what the sheet shows
_PLAYER_WEIGHT = 0.01  # its head stands apart, so this only keeps it from deciding which validation is best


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


def player_loss(decoder: Lead2Roll, frames: Frames, state: Tensor) -> Tensor:
    wanted = frames.tokens[..., INSTRUMENT].masked_fill(~frames.is_playable, IGNORED)
    return choice_loss(decoder.players(frames, state, frames.frame, frames.key), wanted)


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

    def warm_start_figures(self, scores: Tensor, batch: Batch) -> Figures:
        figures = self.label_figures(scores[..., LEAD], scores[..., TUNE], batch)
        figures["mask"] = binary_loss(scores[..., KEEP], batch["wanted_keep"])
        return {"loss": figures["labels"] + _MASK_WEIGHT * figures["mask"]} | figures

    def reconstruction(self, keep: Tensor, batch: Batch) -> Tensor:
        """The sum of the six fields' cross-entropies, a token."""
        written = batch["written"][:, : int((batch["written"][..., TYPE] != Kind.PADDING).sum(1).max())]
        logits = self.networks["decoder"](batch["tokens"], keep, written[:, :-1])
        wanted = written[:, 1:].masked_fill(written[:, 1:, TYPE, None] == Kind.PADDING, IGNORED)
        return torch.stack([choice_loss(each, wanted[..., field]) for field, each in enumerate(logits)]).sum()


class EncoderWarmStart(Objective):
    """Score2Lead learns the skyline mask or, where there are labels, the melody."""

    def forward(self, batch: Batch) -> Figures:
        return self.warm_start_figures(self.scores(batch), batch)


class DecoderWarmStart(Objective):
    """Lead2Score learns to rebuild scores from their skyline sheets."""

    def forward(self, batch: Batch) -> Figures:
        keep, decoder = batch["skyline"].float(), self.networks["decoder"]
        if not isinstance(decoder, Lead2Roll):
            return {"loss": self.reconstruction(keep, batch)}
        frames = Frames.of(batch["tokens"])
        errors, state = roll_errors(decoder, frames, keep)
        rebuilt = errors.sum() / len(errors)
        return {"loss": rebuilt + _PLAYER_WEIGHT * player_loss(decoder, frames, state), "reconstruction": rebuilt}


class LeadAE(Objective):
    """Both networks, through the Gumbel top-k. A scorer that knows labels keeps learning from them."""

    def forward(self, batch: Batch) -> Figures:
        scores = self.scores(batch)
        keep = relaxed_top_k(scores[..., KEEP], batch["group"], batch["slots"], noise=self.training)
        rebuilt = self.reconstruction(keep, batch)
        figures = self.label_figures(scores[..., LEAD], scores[..., TUNE], batch)
        return {"loss": figures["labels"] + self.reconstruction_weight * rebuilt, "reconstruction": rebuilt} | figures


class ComparedSheets(Objective):
    """Both networks, where the decoder fills in a roll. The scorer learns from which of two drawn sheets did better.

    This is REINFORCE with each sheet as the other's baseline, and with the blame shared out onset by onset.
    A reward for each onset's entropy keeps the draws varied: a decoder that sees one voice alone can use no other.
    A scorer that knows labels keeps its warm start's loss, or reconstruction would draw it away from the melody.
    """

    def __init__(self, networks: dict[str, nn.Module], reconstruction_weight: float, exploration: float) -> None:
        super().__init__(networks, reconstruction_weight)
        self.exploration = exploration

    def forward(self, batch: Batch) -> Figures:
        scores, frames = self.scores(batch), Frames.of(batch["tokens"])
        decoder: Any = self.networks["decoder"]
        errors_of = partial(roll_errors, decoder, frames)
        ranking, slots, figures = scores[..., KEEP].float(), batch["slots"], {}
        loss = ranking.new_zeros(())
        if self.networks["scorer"].shape.labelled:  # type: ignore[union-attr]
            figures = self.warm_start_figures(scores, batch)
            loss = figures.pop("loss")
        if self.training:
            first, second = (drawn_top_k(ranking, batch["group"], slots) for _ in range(2))
            errors, state = errors_of(first.kept.float())
            with torch.no_grad():
                worse = blame(frames, first.kept != second.kept, errors - errors_of(second.kept.float())[0])
            risk = (worse.gather(1, frames.frame) * (first.log_chance - second.log_chance)).sum() / (2 * len(errors))
            push = risk - self.exploration * first.entropy.sum() / frames.present.sum()
            loss = loss + self.reconstruction_weight * (push - push.detach())  # only its gradient means anything
        else:
            errors, state = errors_of(hard_top_k(ranking, batch["group"], slots).float())
        rebuilt = errors.sum() / len(errors)
        loss = loss + self.reconstruction_weight * (rebuilt + _PLAYER_WEIGHT * player_loss(decoder, frames, state))
        return {"loss": loss, "reconstruction": rebuilt} | figures
