"""The reviser: a second, far smaller pass that corrects the scorer with the whole song in view."""

import torch
from torch import Tensor, nn

from score2lead.networks.layers import Recurrence, feed_forward
from score2lead.shape import Shape


class Reviser(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.features = nn.Linear(len(shape.features), shape.width)
        self.mixers = nn.ModuleList(feed_forward(shape.width, shape.feed_forward) for _ in range(shape.layers + 1))
        self.recurrences = nn.ModuleList(Recurrence(shape.width) for _ in range(shape.layers))
        self.norm, self.head = nn.LayerNorm(shape.width), nn.Linear(shape.width, 2)
        nn.init.zeros_(self.head.weight)  # it starts out agreeing with the scorer
        nn.init.zeros_(self.head.bias)

    def example_inputs(self) -> dict[str, Tensor]:
        size = 1, self.shape.window
        return {"features": torch.ones(*size, len(self.shape.features)), "logits": torch.ones(*size, 2)}

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        """[B, N, features] and the scorer's [B, N, 2] logits, to lead and to be the tune, to better ones."""
        x = self.features(features)
        x = x + self.mixers[0](x)
        for recurrence, mixer in zip(self.recurrences, self.mixers[1:]):
            x = recurrence(x)
            x = x + mixer(x)
        return logits + self.head(self.norm(x)).float()
