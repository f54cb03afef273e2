"""Score2Lead: numbers for every event of a window."""

import math

import torch
from torch import Tensor, nn

from score2lead.features.events import features_of
from score2lead.logits import OUTPUTS
from score2lead.networks.layers import EncoderBlock, FieldEmbedding, Recurrence, feed_forward, rebased, rotation
from score2lead.shape import Shape
from score2lead.tokens import DURATION, INSTRUMENT, TYPE, Kind

_AFTER_EVERY_PART = 1024


class Score2Lead(nn.Module):
    frequencies: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.blocks = nn.ModuleList(EncoderBlock(shape) for _ in range(shape.layers))
        self.head = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, len(OUTPUTS)))
        if shape.musical:
            self.embedding = FieldEmbedding(shape.width, (TYPE, DURATION, INSTRUMENT))
            self.features = nn.Linear(len(features_of(shape)), shape.width)
            self.combine = feed_forward(shape.width, shape.feed_forward)
            self.recurrences = nn.ModuleList(Recurrence(shape.width) for _ in range(shape.layers))
            self.register_buffer("frequencies", _frequencies(shape.width // shape.heads // 2), persistent=False)
        else:
            self.embedding = FieldEmbedding(shape.width)
            self.positions = nn.Parameter(0.2 * torch.randn(shape.window, shape.width))

    def example_inputs(self) -> dict[str, Tensor]:
        size = 1, self.shape.window
        inputs = {"tokens": torch.ones(*size, 6, dtype=torch.long)}
        musical = {"features": torch.ones(*size, len(features_of(self.shape))), "place": torch.ones(*size, 3)}
        return inputs | musical if self.shape.musical else inputs

    def forward(self, tokens: Tensor, features: Tensor | None = None, place: Tensor | None = None) -> Tensor:
        """[B, N, 6] tokens, [B, N, features] and [B, N, 3] to [B, N, outputs]."""
        present = tokens[..., TYPE] != int(Kind.PADDING)
        if features is None or place is None:
            x = self.embedding(rebased(tokens)) + self.positions[: tokens.shape[1]]
            for block in self.blocks:
                x = block(x, None, present[:, None, None])
            return self.head(x)
        # Events are taken part by part, so that the recurrence follows one player at a time.
        # Attention does not mind, since it knows places only by rotation.
        length = tokens.shape[1]
        part = torch.where(present, place[..., 2], _AFTER_EVERY_PART).long()
        order = (part * length + torch.arange(length).to(tokens)).argsort(1)
        mask = present.gather(1, order)[:, None, None]
        x = _taken(self.embedding(tokens) + self.features(features), order)
        x = x + self.combine(x)
        turn = rotation((_taken(place - place[:, :1], order)[..., None] * self.frequencies).sum(-2))
        for recurrence, block in zip(self.recurrences, self.blocks):
            x = block(recurrence(x), turn, mask)
        return _taken(self.head(x), order.argsort(1))


def _taken(x: Tensor, order: Tensor) -> Tensor:
    return x.gather(1, order[..., None].expand(-1, -1, x.shape[2]))


def _frequencies(pairs: int) -> Tensor:
    """[3, pairs]: half of the rotary pairs turn with time, a quarter with pitch, and a quarter with the part."""
    quarter = pairs // 4
    periods = (
        torch.logspace(0, 7, pairs - 2 * quarter, base=2),
        12 * torch.logspace(-1, 3, quarter, base=2).flip(0),
        torch.linspace(2.3, 7.1, quarter),
    )
    return torch.block_diag(*(2 * math.pi / period[None] for period in periods))
