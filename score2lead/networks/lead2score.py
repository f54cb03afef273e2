"""Lead2Score: an encoder-decoder that writes the full score again from its lead sheet."""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from score2lead.networks.layers import Attention, EncoderBlock, FieldEmbedding, Rotation, rebased, rotation
from score2lead.shape import Shape
from score2lead.tokens import BEAT, FIELD_SIZES, INSTRUMENT, POSITION, PROGRAMS, STEPS_A_BEAT

_LONGEST_PREAMBLE = len(PROGRAMS) + 3


@dataclass
class Memory:
    """The encoded lead sheet, as each decoder block's keys and values."""

    blocks: list[tuple[Tensor, Tensor]]
    mask: Tensor


@dataclass
class Cache:
    """Keys and values of the tokens decoded so far."""

    capacity: int
    length: int = 0
    blocks: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    def extended(self, block: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if block not in self.blocks:
            size = (*keys.shape[:2], self.capacity, keys.shape[3])
            self.blocks[block] = keys.new_empty(size), values.new_empty(size)
        all_keys, all_values = self.blocks[block]
        end = self.length + keys.shape[2]
        all_keys[:, :, self.length : end], all_values[:, :, self.length : end] = keys, values
        return all_keys[:, :, :end], all_values[:, :, :end]


class DecoderBlock(EncoderBlock):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.cross_norm, self.cross = nn.LayerNorm(shape.width), Attention(shape)

    def decode(self, x: Tensor, turn: Rotation | None, memory: Memory, index: int, cache: Cache | None) -> Tensor:
        normed = self.norm(x)
        keys, values = self.attention.keys_and_values(normed, turn)
        if cache:
            keys, values = cache.extended(index, keys, values)
        x = x + self.dropout(self.attention(normed, keys, values, turn, None, causal=x.shape[1] > 1))
        x = x + self.dropout(self.cross(self.cross_norm(x), *memory.blocks[index], turn, memory.mask))
        return x + self.feed_forward(x)


class Lead2Score(nn.Module):
    frequencies: Tensor
    distances: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.longest = shape, shape.window + _LONGEST_PREAMBLE
        # Leaving out the instrument field makes all kept notes one instrument.
        self.lead_embedding = FieldEmbedding(shape.width, tuple(range(INSTRUMENT)))
        self.score_embedding = FieldEmbedding(shape.width)
        self.lead_positions = nn.Parameter(0.02 * torch.randn(shape.window, shape.width))
        self.score_positions = nn.Parameter(0.02 * torch.randn(self.longest, shape.width))
        self.encoder = nn.ModuleList(EncoderBlock(shape) for _ in range(shape.layers))
        self.decoder = nn.ModuleList(DecoderBlock(shape) for _ in range(shape.layers))
        self.lead_norm, self.score_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.head = nn.Linear(shape.width, sum(FIELD_SIZES))
        periods = torch.logspace(-1, 8, shape.width // shape.heads // 2, base=2)
        self.register_buffer("frequencies", 2 * math.pi / periods, persistent=False)
        beats = torch.arange(FIELD_SIZES[BEAT])
        self.register_buffer("distances", (beats - beats[:, None]) % len(beats), persistent=False)

    def _turn(self, tokens: Tensor) -> Rotation | None:
        """Rotation by musical time lets the decoder find its place in the lead sheet without learning to count."""
        if not self.shape.musical:
            return None
        return rotation((tokens[..., BEAT] + tokens[..., POSITION] / STEPS_A_BEAT)[..., None] * self.frequencies)

    def encode(self, tokens: Tensor, keep: Tensor) -> Memory:
        """`keep` [B, N] is 0 or 1. It multiplies the embeddings, which is how gradients reach Score2Lead."""
        kept = keep.detach() > 0.5
        order = (~kept).byte().argsort(dim=1, stable=True)[:, : max(int(kept.sum(1).max()), 1)]
        lead = rebased(tokens).gather(1, order[..., None].expand(-1, -1, 6))
        mask = kept.gather(1, order)
        mask[:, 0] = True  # attention needs one key, even for an empty sheet
        x = self.lead_embedding(lead) * keep.gather(1, order)[..., None] + self.lead_positions[: order.shape[1]]
        turn = self._turn(lead)
        for block in self.encoder:
            x = block(x, turn, mask[:, None, None])
        x = self.lead_norm(x)
        crosses = [block.cross for block in self.decoder.children() if isinstance(block, DecoderBlock)]
        return Memory([cross.keys_and_values(x, turn) for cross in crosses], mask[:, None, None])

    def decode(self, written: Tensor, memory: Memory, cache: Cache | None = None) -> tuple[Tensor, ...]:
        """Logits of each field of the next token. With a cache, pass only the tokens that it lacks."""
        offset = cache.length if cache else 0
        x = self.score_embedding(written) + self.score_positions[offset : offset + written.shape[1]]
        turn = self._turn(written)
        for index, block in enumerate(self.decoder):
            assert isinstance(block, DecoderBlock)
            x = block.decode(x, turn, memory, index, cache)
        if cache:
            cache.length += written.shape[1]
        logits = list(self.head(self.score_norm(x)).float().split(FIELD_SIZES, -1))
        if self.shape.musical:
            # The beat is predicted as a distance from the last token's, which is far quicker to learn.
            logits[BEAT] = logits[BEAT].gather(-1, self.distances[written[..., BEAT]])
        return tuple(logits)

    def forward(self, tokens: Tensor, keep: Tensor, written: Tensor) -> tuple[Tensor, ...]:
        return self.decode(written, self.encode(tokens, keep))
