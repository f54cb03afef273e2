"""How well each estimate of the scorer's gradient foretells what swapping one onset's notes really does to the loss.

python benchmarks/swaps.py CORPUS RUN
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch

from score2lead.model.find import find_model
from score2lead.model.weights import load_network, stacked
from score2lead.networks.roll import Frames
from score2lead.networks.topk import drawn_top_k
from score2lead.shape import Shape
from score2lead.tokens import PITCH, TYPE, Kind
from score2lead.training.batches import Sampler
from score2lead.training.corpus import open_corpora
from score2lead.training.examples import event_windows
from score2lead.training.rebuilding import blame, roll_errors
from score2lead.training.settings import resolve

WINDOWS, SWAPS_A_WINDOW = 32, 16
SEMITONES_A_NAT = 4  # the sheets are drawn near skyline, where training starts

torch.manual_seed(0)
decoder = load_network(find_model(sys.argv[2]), "decoder")
shape = Shape(8, 1, decoder.shape.window, musical=False)
cutter = partial(event_windows, shape=shape, settings=resolve("decoder", labels=False, k=1))
sampler = Sampler(open_corpora([Path(sys.argv[1])], "validation"), cutter, {})
batch = stacked(sampler.draw(next(iter(sampler.shares)), WINDOWS, np.random.default_rng(0), 4))
tokens, frames = batch["tokens"], Frames.of(batch["tokens"])
scores = torch.where(tokens[..., TYPE] == Kind.CHORD, 1000, tokens[..., PITCH] / SEMITONES_A_NAT)
first, second = (drawn_top_k(scores, batch["group"], batch["slots"]).kept.float() for _ in range(2))

errors = roll_errors(decoder, frames, first.requires_grad_())[0]
slope = torch.autograd.grad(errors.sum(), first)[0]
with torch.no_grad():
    worsening = roll_errors(decoder, frames, second)[0] - errors
    estimates = {
        "straight through": frames.summed((slope * (second - first))[..., None])[..., 0],
        "two sheets, the whole window": worsening.sum(1, keepdim=True).expand_as(worsening),
        "two sheets, the onset's frame": worsening,
        "two sheets, while the changed notes last": blame(frames, first != second, worsening),
    }
    differs = frames.summed((first != second).float()[..., None])[..., 0] > 0
    onsets = torch.multinomial(differs.float(), SWAPS_A_WINDOW, replacement=True)
    swapped = (torch.where(frames.frame == onset[:, None], second, first) for onset in onsets.T)
    measured = torch.stack([(roll_errors(decoder, frames, keep)[0] - errors).sum(1) for keep in swapped], 1)
print(f"correlation with {measured.numel()} measured swaps")
for name, estimate in estimates.items():
    print(f"{np.corrcoef(estimate.gather(1, onsets).flatten(), measured.flatten())[0, 1]:5.2f}  {name}")
