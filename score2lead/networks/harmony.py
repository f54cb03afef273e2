"""The harmony network: chords, key signatures and downbeats. It is equivariant to transposition,
because the same weights read the music from the viewpoint of each of the twelve roots."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from score2lead.chords.outputs import OUTPUTS
from score2lead.features.harmony import CHROMA_CHANNELS, CONTEXT_CHANNELS
from score2lead.model.config import Shape
from score2lead.networks.layers import Recurrence, feed_forward

_SHARED_WIDTH = 8  # what each root tells the other eleven


def _from_each_root(x: Tensor) -> Tensor:
    """[B, N, 12, C] to [B, N, 12, 12 * C], with the root's own pitch class first."""
    doubled = torch.cat([x, x], 2).flatten(2)
    width = x.shape[3]
    return torch.stack([doubled[..., root * width : (root + 12) * width] for root in range(12)], 2)


class HarmonyBlock(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.recurrence = Recurrence(shape.width)
        self.tell = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, _SHARED_WIDTH))
        self.hear = nn.Linear(12 * _SHARED_WIDTH, shape.width)
        self.feed_forward = feed_forward(shape.width, shape.feed_forward, shape.dropout)

    def forward(self, x: Tensor) -> Tensor:
        _, frames, _, width = x.shape
        x = self.recurrence(x.transpose(1, 2).reshape(-1, frames, width)).reshape(-1, 12, frames, width).transpose(1, 2)
        x = x + self.hear(_from_each_root(self.tell(x)))
        return x + self.feed_forward(x)


class HarmonyNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.chroma = nn.Linear(12 * CHROMA_CHANNELS, shape.width)
        self.context = nn.Linear(CONTEXT_CHANNELS, shape.width)
        self.combine = feed_forward(shape.width, shape.feed_forward)
        self.blocks = nn.Sequential(*(HarmonyBlock(shape) for _ in range(shape.layers)))
        self.head = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, OUTPUTS))

    def example_inputs(self) -> dict[str, Tensor]:
        frames = self.shape.window
        return {
            "chroma": torch.ones(1, frames, 12, CHROMA_CHANNELS),
            "context": torch.ones(1, frames, CONTEXT_CHANNELS),
        }

    def forward(self, chroma: Tensor, context: Tensor) -> Tensor:
        """To [B, N, 12, OUTPUTS], laid out as in chords/outputs.py."""
        x = self.chroma(_from_each_root(chroma)) + self.context(context)[:, :, None]
        return self.head(self.blocks(x + self.combine(x)))
