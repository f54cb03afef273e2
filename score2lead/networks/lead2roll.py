"""Lead2Roll: a decoder that fills in the score's piano roll around its lead sheet, all at once.

It never sees the score, so all that it knows comes from the sheet. A transformer reads the frames. Each key is then
judged by the intervals between it and the sheet's notes nearby, which holds in every key and makes copying easy.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.features.named import require_known
from score2lead.networks.layers import EncoderBlock, FieldEmbedding, rotation
from score2lead.networks.lead2score import Lead2Score
from score2lead.networks.roll import KEYS, LOWEST, Frames
from score2lead.shape import Shape
from score2lead.tokens import (
    DURATION,
    FIELD_SIZES,
    FIRST_QUALITY,
    FIRST_ROOT,
    INSTRUMENT,
    PITCH,
    STEPS_A_BEAT,
)
from score2lead.vocabulary import BASIC_CLASSES, CHORD_TONES

OUTPUTS = ("early", "late", "struck")  # a key sounds in each half of the frame, and begins anew in it
_REACHES = (0.25, 0.25, 1.0, 1.0, 2.0, 8.0)  # in beats: how far each pool of the sheet's notes looks at first
_POOL_WIDTH = 16
_WRONG_SIDE = 2  # times as far as it is, and a beat more, seems a frame on the side that a pool does not face
_PLANES = len(OUTPUTS) + 2 + len(_REACHES)  # the sheet's notes, its chord's tones and root, and the pools
_FILTERS = 2  # over intervals, for each plane
_REGISTERS = 2  # planes that the transformer draws freely
_LONGEST_FRAME = 2 * STEPS_A_BEAT  # that has an embedding of its own
_SILENT = -3.0  # the logit of a key at first: about one in twenty sounds


def decoder_network(shape: Shape) -> nn.Module:
    """A decoder that lists no outputs writes tokens, as in the paper."""
    return Lead2Roll(shape) if shape.outputs else Lead2Score(shape)


class Lead2Roll(nn.Module):
    frequencies: Tensor
    intervals: Tensor
    chord_planes: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        for place, name in enumerate(shape.outputs):
            require_known([name], OUTPUTS[place : place + 1], "output")
        self.shape, width, cell = shape, shape.width, shape.width // 2
        # Leaving out the instrument field makes all kept notes one instrument.
        self.embedding = FieldEmbedding(width, (PITCH, DURATION))
        self.degree_embedding = nn.Embedding(12, width)
        self.length_embedding = nn.Embedding(_LONGEST_FRAME + 1, width)
        self.position_embedding = nn.Embedding(STEPS_A_BEAT, width)
        self.ensemble = nn.Linear(FIELD_SIZES[INSTRUMENT], width)
        self.neighbours = nn.Linear(3 * width, width)
        self.blocks = nn.ModuleList(EncoderBlock(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.pool = nn.Linear(width, 2 * len(_REACHES) * _POOL_WIDTH)
        self.log_reaches = nn.Parameter(torch.tensor(_REACHES).log())
        self.interval_embedding = nn.Parameter(0.03 * torch.randn(_PLANES * _FILTERS, 2 * KEYS - 1))
        self.octave_embedding = nn.Parameter(0.03 * torch.randn(_PLANES * _FILTERS, 12))
        self.register_head = nn.Linear(width, _REGISTERS * KEYS)
        self.cell = nn.Linear(_PLANES * (1 + _FILTERS) + _REGISTERS, cell, bias=False)
        self.context = nn.Linear(width, cell)
        self.head = nn.Linear(cell, len(OUTPUTS))
        self.player_embedding = nn.Embedding(KEYS, width)
        self.player_head = nn.Linear(width, FIELD_SIZES[INSTRUMENT])
        with torch.no_grad():
            for table in (self.degree_embedding, self.length_embedding, self.position_embedding):
                table.weight *= 0.2
            self.octave_embedding[::_FILTERS, 0] = 1  # scores double notes at the octave
            self.head.bias[:] = _SILENT
        periods = torch.logspace(-1, 6, width // shape.heads // 2, base=2)
        keys = torch.arange(KEYS)
        self.register_buffer("frequencies", 2 * math.pi / periods, persistent=False)
        self.register_buffer("intervals", keys - keys[:, None], persistent=False)
        self.register_buffer("chord_planes", _chord_planes(), persistent=False)

    def forward(self, frames: Frames, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [F, OUTPUTS, P] for the F frames that are present, and every frame's state [B, T, D]."""
        chords, sheet, present = frames.chords(keep), frames.roll(keep), frames.present
        state = self._read(frames, keep, chords)
        root, quality = (chords[..., PITCH] - FIRST_ROOT).clamp_min(0), chords[..., DURATION] - FIRST_QUALITY
        harmony = self.chord_planes[root[present], quality[present].clamp_min(-1)]
        pools = self._pooled(frames, state, sheet[:, :, 0])[present]
        planes = torch.cat([each.to(pools.dtype) for each in (sheet[present], harmony, pools)], 1).transpose(0, 1)
        filters = self.interval_embedding[:, self.intervals + KEYS - 1] + self.octave_embedding[:, self.intervals % 12]
        filtered = planes.repeat_interleave(_FILTERS, 0) @ filters  # [planes * filters, F, P]
        registers = self.register_head(state[present]).view(-1, _REGISTERS, KEYS).transpose(0, 1)
        cells = self.cell(torch.cat([planes, filtered, registers]).flatten(1).T).unflatten(0, (-1, KEYS))
        cells = (cells + self.context(state[present])[:, None]).relu_()
        return self.head(cells).transpose(1, 2).float(), state

    def players(self, frames: Frames, state: Tensor, frame: Tensor, key: Tensor) -> Tensor:
        """Logits [B, M, instruments] of who plays M notes. No metric counts them, so they shape nothing else."""
        at_frame = state.detach().gather(1, frame[..., None].expand(-1, -1, state.shape[2]))
        logits = self.player_head((at_frame + self.player_embedding(key)).relu()).float()
        return logits.masked_fill(_ensemble(frames)[:, None] == 0, -1e9)

    def _read(self, frames: Frames, keep: Tensor, chords: Tensor) -> Tensor:
        tokens, present = frames.tokens, frames.present
        degree = (tokens[..., PITCH] - 1 - (chords[..., PITCH] - FIRST_ROOT).gather(1, frames.frame)) % 12
        events = self.embedding(tokens) + self.degree_embedding(degree) * frames.is_playable[..., None]
        x = frames.summed(events * (keep * (tokens[..., PITCH] > 0))[..., None])
        x = x + self.length_embedding(frames.halves.sum(-1).clamp_max(_LONGEST_FRAME))
        x = (x + self.position_embedding(frames.step % STEPS_A_BEAT)) * present[..., None]
        around = functional.pad(x, (0, 0, 1, 1))
        x = x + self.neighbours(torch.cat([around[:, :-2], x, around[:, 2:]], -1))
        x = x + self.ensemble(_ensemble(frames))[:, None]
        turn = rotation((frames.step * present / STEPS_A_BEAT)[..., None] * self.frequencies)
        for block in self.blocks:
            x = block(x, turn, present[:, None, None])
        return self.norm(x)

    def _pooled(self, frames: Frames, state: Tensor, sheet: Tensor) -> Tensor:
        """[B, T, pools, P]: attention whose values are the sheet's own keys. Even pools look back, odd ones ahead."""
        queries, keys = self.pool(state).unflatten(2, (2, len(_REACHES), _POOL_WIDTH)).permute(2, 0, 3, 1, 4)
        ahead = (frames.step[:, None] - frames.step[..., None])[:, None] / STEPS_A_BEAT  # [B, 1, T, T]
        back = torch.where(ahead < 0, -ahead, _WRONG_SIDE * ahead + 1)
        distance = torch.cat([back, back.transpose(2, 3)], 1)
        rates = (-self.log_reaches).exp().view(-1, 2, 1, 1)
        nearness = (distance[:, None].to(queries.dtype) * -rates.to(queries.dtype)).flatten(1, 2)
        weights = (queries / _POOL_WIDTH**0.5 @ keys.transpose(2, 3) + nearness).softmax(-1)
        return (weights.flatten(1, 2) @ sheet).unflatten(1, (len(_REACHES), -1)).transpose(1, 2)


def _ensemble(frames: Frames) -> Tensor:
    """[B, instruments]: who plays in the window, which the paper's decoder is told too."""
    players = frames.tokens[..., INSTRUMENT]
    marks = torch.zeros(len(players), FIELD_SIZES[INSTRUMENT], device=players.device).scatter(1, players, 1.0)
    marks[:, 0] = 0
    return marks


def _chord_planes() -> Tensor:
    """[root, quality, 2, P]: the chord's tones and its root. A last quality stands for no chord token at all."""
    degrees = (torch.arange(KEYS) + LOWEST - torch.arange(12)[:, None]) % 12
    tones = functional.pad(torch.as_tensor(CHORD_TONES[:BASIC_CLASSES]).float(), (0, 0, 0, 1))[:, degrees]
    return torch.stack([tones, tones * (degrees == 0)], 2).transpose(0, 1)
