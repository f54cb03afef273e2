"""Sampling full scores from Lead2Score, a batch at a time."""

import math

import torch
from torch import Tensor

from score2lead.networks.lead2score import Cache, Lead2Score
from score2lead.tokens import BEAT, DURATION, FIELD_SIZES, FIRST_QUALITY, FIRST_ROOT, INSTRUMENT, PITCH, TYPE, Kind

_TOP_SHARE = 0.2


@torch.inference_mode()
def generate(
    decoder: Lead2Score,
    tokens: Tensor,
    keep: Tensor,
    prompts: Tensor,
    generator: torch.Generator,
    cached: bool = True,
    length: int | None = None,
) -> Tensor:
    """[B, length, 6] tokens for the lead sheets that `keep` marks in `tokens`.

    Each padded prompt is a start, the true instruments and a start of notes. With `length`, no sequence ends early.
    """
    memory, total = decoder.encode(tokens, keep), length or decoder.longest
    written = prompts.new_zeros(len(prompts), total, 6)
    written[:, : prompts.shape[1]] = prompts
    instruments = torch.zeros(len(prompts), FIELD_SIZES[INSTRUMENT], dtype=torch.bool, device=prompts.device)
    instruments.scatter_(1, prompts[..., INSTRUMENT], True)
    cache = Cache(total) if cached else None
    for at in range(1, total):
        logits = decoder.decode(written[:, at - 1 if cache else 0 : at], memory, cache)
        last = written[:, at - 1]
        sampled = _sample([each[:, -1] for each in logits], last, instruments, generator, may_end=length is None)
        has_ended = (last[:, TYPE] == Kind.END) | (last[:, TYPE] == Kind.PADDING)
        if has_ended.all():
            break
        is_free = (written[:, at, TYPE] == Kind.PADDING) & ~has_ended
        written[:, at] = torch.where(is_free[:, None], sampled, written[:, at])
    return written


def _sample(
    logits: list[Tensor], last: Tensor, instruments: Tensor, generator: torch.Generator, may_end: bool
) -> Tensor:
    """One token for each row, from the top fifth of each field. Types and beats never go back."""
    values = [torch.arange(size, device=last.device) for size in FIELD_SIZES]
    allowed = [each > 0 for each in values]
    allowed[TYPE] = (values[TYPE] == Kind.NOTE) | ((values[TYPE] == Kind.END) & may_end)
    allowed[BEAT] = allowed[BEAT] & (values[BEAT] >= last[:, BEAT, None])
    allowed[PITCH] &= values[PITCH] < FIRST_ROOT
    allowed[DURATION] &= values[DURATION] < FIRST_QUALITY
    allowed[INSTRUMENT] = allowed[INSTRUMENT] & instruments
    fields = []
    for each, permitted in zip(logits, allowed):
        best, choices = each.masked_fill(~permitted, -1e9).topk(math.ceil(_TOP_SHARE * each.shape[1]))
        fields.append(choices.gather(1, torch.multinomial(best.softmax(1), 1, generator=generator)))
    token = torch.cat(fields, 1)
    token[:, TYPE + 1 :] *= token[:, TYPE, None] == Kind.NOTE
    return token
