"""The beat network: dilated convolutions over frames of clock time."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.features.beats import BEAT_PERIODS, CHANNELS
from score2lead.model.config import Shape

_DILATIONS = (1, 2, 4, 8, 16, 32, 64)


class DilatedBlock(nn.Module):
    """A gated convolution of width three, written as a matrix product, which CPUs run faster."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm, self.mix, self.out = nn.LayerNorm(width), nn.Linear(3 * width, 2 * width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        wide = functional.pad(normed, (0, 0, self.dilation, self.dilation))
        around = torch.cat([wide[:, : -2 * self.dilation], normed, wide[:, 2 * self.dilation :]], -1)
        value, gate = self.mix(around).chunk(2, -1)
        return x + self.out(value * gate.sigmoid())


class BeatNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.frames = nn.Linear(CHANNELS, shape.width)
        dilations = [_DILATIONS[layer % len(_DILATIONS)] for layer in range(shape.layers)]
        self.blocks = nn.Sequential(*(DilatedBlock(shape.width, dilation) for dilation in dilations))
        self.head = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, 3 + len(BEAT_PERIODS)))

    def example_inputs(self) -> dict[str, Tensor]:
        return {"frames": torch.ones(1, self.shape.window, CHANNELS)}

    def forward(self, frames: Tensor) -> Tensor:
        """To logits for a beat, a half beat, compound time, and each beat period."""
        return self.head(self.blocks(self.frames(frames)))
