from collections import Counter

import numpy as np
import pytest
import torch

from score2lead.training.batches import Sampler, stream
from score2lead.training.corpus import open_corpora
from score2lead.training.settings import resolve


def numbered_windows(piece, rng):
    return [{"number": np.array(number)} for number in rng.integers(2**60, size=50)]


@pytest.fixture
def batches(corpus):
    def listed(step=0, **flags):
        settings = resolve("beats", **{"steps": 250, "batch": 2} | flags)
        sampler = Sampler(open_corpora([corpus]), numbered_windows, {})
        return [batch["number"].tolist() for batch in stream(sampler, settings, 0, step, torch.device("cpu"))]

    return listed


def test_workers_change_no_batch(batches):
    assert batches(workers=2) == batches()


@pytest.mark.parametrize("reuse", [1, 2])
@pytest.mark.parametrize("step", [1, 100, 217])
def test_a_stream_goes_on_from_any_step(batches, step, reuse):
    assert batches(step, reuse=reuse) == batches(reuse=reuse)[step:]


def test_reused_windows_come_again_in_other_batches(batches):
    shown = batches(steps=12, batch=400, reuse=3)
    assert set(Counter(np.ravel(shown)).values()) == {3}
    assert len({frozenset(batch) for batch in shown}) == 12
