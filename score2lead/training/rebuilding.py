"""How badly a decoder rebuilds a score from a sheet, and which of the sheet's choices are to blame."""

import torch
from torch import Tensor
from torch.nn import functional

from score2lead.networks.lead2roll import Lead2Roll
from score2lead.networks.roll import Frames
from score2lead.tokens import STEPS_A_BEAT

_ATTACK_WEIGHT = 0.1  # beside whether a key sounds, which is all that the metrics see


def roll_errors(decoder: Lead2Roll, frames: Frames, keep: Tensor) -> tuple[Tensor, Tensor]:
    """Cross-entropies [B, T], which sum to a window's nats for each step of a sounding key; and the frames' states."""
    logits, state = decoder(frames, keep)
    present, wanted = frames.present, frames.roll(torch.ones_like(keep))
    sounding = (wanted[:, :, :2].sum(3) * frames.halves).sum((1, 2)).clamp_min(1)
    weights = (frames.halves / sounding[:, None, None])[present]
    losses = functional.binary_cross_entropy_with_logits(logits, wanted[present], reduction="none")
    attacks = losses[:, 2] * wanted[present][:, 0] * weights.sum(1, keepdim=True)
    errors = (losses[:, :2] * weights[..., None]).sum(1) + _ATTACK_WEIGHT * attacks
    return errors.new_zeros(present.shape).index_put((present,), errors.sum(1)), state


def blame(frames: Frames, changed: Tensor, worsening: Tensor) -> Tensor:
    """For each onset [B, T], the `worsening` of the frames through which its `changed` events [B, N] last.

    Two sheets differ at many onsets. Leaving out the errors elsewhere removes nearly all the noise of the others.
    """
    ends = torch.where(frames.is_playable, frames.ends, frames.step.gather(1, frames.frame) + STEPS_A_BEAT)
    last = frames.step.scatter_reduce(1, frames.frame, ends * changed, "amax")
    totals = functional.pad(worsening, (1, 0)).cumsum(1)
    return totals.gather(1, torch.searchsorted(frames.step, last)) - totals[:, :-1]
