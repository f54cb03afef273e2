"""A window of tokens as a piano roll with one frame an onset. Shapes: B batch, N events, T frames, P keys."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from score2lead.tokens import BEAT, DURATION, DURATIONS, PITCH, POSITION, STEPS_A_BEAT, TYPE, Kind

LOWEST, KEYS = 21, 88  # the piano's, which hold the orchestra too
_AFTER_THE_END = 1 << 20  # a step for padding


@dataclass(frozen=True)
class Frames:
    """Every budget keeps an event at each onset, so the frames tell a decoder nothing that its sheet does not.

    A frame has two halves, so that a note can end before the next onset.
    """

    tokens: Tensor  # [B, N, 6]
    frame: Tensor  # [B, N] of each event
    step: Tensor  # [B, T] at which each frame begins, from the window's first beat
    halves: Tensor  # [B, T, 2] lengths in steps; 0 in padding

    @classmethod
    def of(cls, tokens: Tensor) -> Frames:
        present = tokens[..., TYPE] != Kind.PADDING
        onset = (tokens[..., BEAT] - tokens[:, :1, BEAT]) * STEPS_A_BEAT + tokens[..., POSITION] - 1
        frame = ((onset.diff(dim=1, prepend=onset[:, :1]) > 0) & present).cumsum(1)
        step = onset.new_full((len(tokens), int(frame.max()) + 2), _AFTER_THE_END)
        step.scatter_reduce_(1, frame, onset.masked_fill(~present, _AFTER_THE_END), "amin")
        step, following = step[:, :-1].contiguous(), step[:, 1:]
        length = torch.where(following < _AFTER_THE_END, following - step, STEPS_A_BEAT) * (step < _AFTER_THE_END)
        return cls(tokens, frame, step, torch.stack([length - length // 2, length // 2], -1))

    @property
    def present(self) -> Tensor:
        return self.halves[..., 0] > 0

    @property
    def key(self) -> Tensor:
        """[B, N]; meaningful where `is_playable`."""
        return (self.tokens[..., PITCH] - 1 - LOWEST).clamp(0, KEYS - 1)

    @property
    def is_playable(self) -> Tensor:
        return (self.tokens[..., TYPE] == Kind.NOTE) & (self.key == self.tokens[..., PITCH] - 1 - LOWEST)

    @property
    def starts(self) -> Tensor:
        """[B, 2 T] steps at which the halves begin."""
        return torch.stack([self.step, self.step + self.halves[..., 0]], -1).flatten(1)

    @property
    def ends(self) -> Tensor:
        """[B, N] steps at which the notes end."""
        lengths = torch.as_tensor(DURATIONS, device=self.tokens.device)
        return self.step.gather(1, self.frame) + lengths[(self.tokens[..., DURATION] - 1).clamp(0, len(lengths) - 1)]

    def roll(self, keep: Tensor) -> Tensor:
        """[B, T, 3, P]: where the notes that `keep` [B, N] marks sound in each half, and where they are struck."""
        (batch, frames), weight = self.step.shape, keep * self.is_playable
        middles = self.starts + self.halves.flatten(1) / 2
        after = torch.maximum(torch.searchsorted(middles, self.ends.float(), right=True), 2 * self.frame + 1)
        empty = weight.new_zeros(batch, (2 * frames + 1) * KEYS)
        attacks = empty.scatter_add(1, 2 * self.frame * KEYS + self.key, weight)
        edges = attacks.scatter_add(1, after * KEYS + self.key, -weight)
        sounding = edges.view(batch, -1, KEYS)[:, :-1].cumsum(1).view(batch, frames, 2, KEYS)
        return torch.cat([sounding, attacks.view(batch, -1, 1, KEYS)[:, :-1:2]], 2).clamp(max=1)

    def summed(self, values: Tensor) -> Tensor:
        """From [B, N, D] for events to [B, T, D] for frames."""
        totals = values.new_zeros(*self.step.shape, values.shape[2])
        return totals.scatter_add(1, self.frame[..., None].expand_as(values), values)

    def chords(self, keep: Tensor) -> Tensor:
        """[B, T, 6]: the last kept chord token, which holds until the next, or padding before the first."""
        is_chord = (self.tokens[..., TYPE] == Kind.CHORD) & (keep > 0.5)
        number = torch.arange(1, keep.shape[1] + 1, device=keep.device) * is_chord
        last = torch.zeros_like(self.step).scatter_reduce(1, self.frame, number, "amax").cummax(1).values
        return functional.pad(self.tokens, (0, 0, 1, 0)).gather(1, last[..., None].expand(-1, -1, 6))
