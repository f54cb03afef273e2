"""Times Lead2Score's sampling with and without the key-value cache, at the default model's width.

python benchmarks/generation.py [TOKENS] [BATCH]
"""

import sys
import time
from dataclasses import replace

import torch

from score2lead.networks.generate import generate
from score2lead.networks.lead2score import Lead2Score
from score2lead.tokens import INSTRUMENT, TYPE, Kind
from score2lead.training.settings import resolve

length, batch = (*map(int, sys.argv[1:]), *(1024, 2)[len(sys.argv) - 1 :])
torch.set_num_threads(1)
decoder = Lead2Score(replace(resolve("decoder").shapes["decoder"], window=length)).eval()
tokens = torch.ones(batch, length, 6, dtype=torch.long)
keep = (torch.arange(length) % 3 == 0).float().expand(batch, -1)
prompts = torch.zeros(batch, 3, 6, dtype=torch.long)
prompts[..., TYPE], prompts[:, 1, INSTRUMENT] = torch.tensor([Kind.START, Kind.INSTRUMENT, Kind.START_OF_NOTES]), 1
seconds = {}
for cached in (True, False):
    began = time.process_time()
    generate(decoder, tokens, keep, prompts, torch.Generator(), cached, length)
    seconds[cached] = time.process_time() - began
print(f"{batch} x {length} tokens: {seconds[True]:.2f} s with the cache, {seconds[False]:.2f} s without")
print(f"speed-up {seconds[False] / seconds[True]:.1f}x")
