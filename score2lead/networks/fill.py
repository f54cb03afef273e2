"""From Lead2Roll's chances to the notes of a full score."""

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from score2lead.networks.lead2roll import Lead2Roll
from score2lead.networks.roll import LOWEST, Frames
from score2lead.tokens import DURATIONS, STEPS_A_BEAT, Kind

# A key raises the expected Jaccard index J once its chance passes J / (1 + J), and J is near a half.
_SOUNDS = 1 / 3


@torch.inference_mode()
def fill(decoder: Lead2Roll, tokens: Tensor, keep: Tensor, generator: torch.Generator) -> Tensor:
    """[B, notes, 6] padded tokens for the lead sheets that `keep` marks. Only their instruments are drawn by chance."""
    frames = Frames.of(tokens)
    logits, state = decoder(frames, keep)
    chances = frames.roll(keep)  # the sheet's own notes are certain
    chances[frames.present] = torch.maximum(chances[frames.present], logits.sigmoid())
    windows = zip(chances, frames.starts, frames.halves)
    notes = pad_sequence([_notes(*window) for window in windows], batch_first=True)
    frame, step, key, length = notes.unbind(2)
    players = decoder.players(frames, state, frame, key).softmax(2)
    instrument = torch.multinomial(players.flatten(0, 1), 1, generator=generator).view_as(key)
    durations = torch.as_tensor(DURATIONS, device=tokens.device)
    duration = torch.bucketize(length.contiguous(), (durations[1:] + durations[:-1]) / 2)
    fields = step // STEPS_A_BEAT + 1, step % STEPS_A_BEAT + 1, key + LOWEST + 1, duration + 1, instrument
    return torch.stack([torch.full_like(key, Kind.NOTE), *fields], 2) * (length > 0)[..., None]


def _notes(chances: Tensor, starts: Tensor, halves: Tensor) -> Tensor:
    """Rows of frame, step, key and length, in time order. A note begins only at an onset."""
    early = (chances[:, 0] > _SOUNDS) & (halves[:, :1] > 0)
    late = early & ((chances[:, 1] > _SOUNDS) | (halves[:, 1:] == 0))
    held = early & functional.pad(late, (0, 0, 1, -1)) & (chances[:, 2] < 0.5)
    key, frame = (early & ~held).T.nonzero().T
    last = (early & ~functional.pad(held, (0, 0, -1, 1))).T.nonzero()[:, 1]  # key by key, so they pair with the firsts
    step = starts[2 * frame]
    end = starts[2 * last + 1] + halves[last, 1] * late[last, key]
    return torch.stack([frame, step, key, end - step], 1)[frame.argsort(stable=True)]
