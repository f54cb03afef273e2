"""Layers that the networks share. Shapes: B batch, N length, D width, H heads."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.shape import Shape
from score2lead.tokens import BEAT, FIELD_SIZES, MAX_BEAT

type Rotation = tuple[Tensor, Tensor]  # cosines and sines, [B, 1, N, D / H]


class FieldEmbedding(nn.Module):
    """The sum of one embedding for each chosen token field."""

    def __init__(self, width: int, fields: tuple[int, ...] = tuple(range(6))) -> None:
        super().__init__()
        self.fields = fields
        self.tables = nn.ModuleList(nn.Embedding(FIELD_SIZES[field], width) for field in fields)
        for weight in self.parameters():
            nn.init.normal_(weight, std=0.2)

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.stack([table(tokens[..., field]) for field, table in zip(self.fields, self.tables)]).sum(0)


def rebased(tokens: Tensor) -> Tensor:
    """Beats counted from the window's first event."""
    beats = (tokens[..., BEAT] - tokens[:, :1, BEAT] + 1).clamp(0, MAX_BEAT)
    return torch.cat([tokens[..., :BEAT], beats[..., None], tokens[..., BEAT + 1 :]], -1)


def rotation(angles: Tensor) -> Rotation:
    """From [B, N, D / H / 2] angles."""
    cosines, sines = angles.cos()[:, None], angles.sin()[:, None]
    return torch.cat([cosines, cosines], -1), torch.cat([-sines, sines], -1)


def _rotated(x: Tensor, turn: Rotation | None) -> Tensor:
    if turn is None:
        return x
    first, second = x.chunk(2, -1)
    return x * turn[0].to(x.dtype) + torch.cat([second, first], -1) * turn[1].to(x.dtype)


class Attention(nn.Module):
    """Keys and values are projected apart from queries, so that a decoder can cache them."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, self.head_width = shape.heads, shape.width // shape.heads
        self.query, self.key, self.value, self.out = (nn.Linear(shape.width, shape.width, bias=False) for _ in range(4))

    def _split(self, x: Tensor) -> Tensor:
        return x.reshape(-1, x.shape[1], self.heads, self.head_width).transpose(1, 2)  # [B, H, N, D / H]

    def keys_and_values(self, x: Tensor, turn: Rotation | None) -> tuple[Tensor, Tensor]:
        return _rotated(self._split(self.key(x)), turn), self._split(self.value(x))

    def forward(
        self, x: Tensor, keys: Tensor, values: Tensor, turn: Rotation | None, mask: Tensor | None, causal: bool = False
    ) -> Tensor:
        queries = _rotated(self._split(self.query(x)), turn)
        return self.out(_attend(queries, keys, values, mask, causal).transpose(1, 2).flatten(2))


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, causal: bool) -> Tensor:
    if not (torch.jit.is_tracing() or (queries.is_cpu and queries.dtype == torch.bfloat16)):
        return functional.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
    # The fused CPU kernel gains nothing from bf16, while plain matrix products run twice as fast.
    # Exported, it also checks every weight for NaN, which takes a fifteenth of the scorer's time.
    logits = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    allowed = torch.ones(logits.shape[-2:], dtype=torch.bool).tril() if causal else mask
    if allowed is not None:
        logits += torch.where(allowed, 0, -torch.inf).to(logits.dtype)
    return logits.softmax(-1) @ values


def feed_forward(width: int, hidden: int, dropout: float = 0.0) -> nn.Sequential:
    layers = [nn.LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width), nn.Dropout(dropout)]
    return nn.Sequential(*layers)


class Recurrence(nn.Module):
    """A residual bidirectional LSTM."""

    def __init__(self, width: int, batch_first: bool = True) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=batch_first, bidirectional=True)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        # Whatever type is asked for, autocast runs cuDNN's LSTM in fp16, where small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            state = self.lstm(self.norm(x.float() if x.is_cuda else x))[0]
        return x + self.out(state)


class EncoderBlock(nn.Module):
    """A pre-norm transformer block."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm, self.attention, self.dropout = nn.LayerNorm(shape.width), Attention(shape), nn.Dropout(shape.dropout)
        self.feed_forward = feed_forward(shape.width, shape.feed_forward, shape.dropout)

    def forward(self, x: Tensor, turn: Rotation | None, mask: Tensor | None) -> Tensor:
        normed = self.norm(x)
        x = x + self.dropout(self.attention(normed, *self.attention.keys_and_values(normed, turn), turn, mask))
        return x + self.feed_forward(x)
