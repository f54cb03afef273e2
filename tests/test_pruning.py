from dataclasses import replace

import pytest
import torch

from score2lead import OptionError
from score2lead.model.find import find_model
from score2lead.networks import NETWORKS
from score2lead.training.pruning import pruned
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage


def network(name, **sizes):
    torch.manual_seed(0)
    return NETWORKS[name](replace(find_model("default").shape(name), **sizes)).eval()


def test_the_first_and_last_layers_stay():
    full = network("scorer", layers=3)
    small = pruned("scorer", full, replace(full.shape, layers=2))
    for layers in ("blocks", "recurrences"):
        for kept, source in zip(getattr(small, layers), getattr(full, layers)[::2], strict=True):
            torch.testing.assert_close(kept.state_dict(), source.state_dict())


def test_each_gate_and_direction_keeps_its_own_channels():
    full = network("harmony", width=16)
    small = pruned("harmony", full, replace(full.shape, width=8))
    before, after = (each.blocks[0].recurrence for each in (full, small))
    assert torch.equal(after.lstm.weight_hh_l0[12:], before.lstm.weight_hh_l0[24:28, :4])
    assert torch.equal(after.out.weight[:, 4:], before.out.weight[:8, 8:12])
    assert torch.equal(small.gather.weight[:, 8:16], full.gather.weight[:, 16:24])
    assert torch.equal(small.gather.weight[:, 16:], full.gather.weight[:, 32:])


@pytest.mark.parametrize(("name", "sizes"), [("scorer", {"layers": 9}), ("harmony", {"width": 96}), ("beats", {})])
def test_what_cannot_be_pruned_is_refused(name, sizes):
    full = network(name)
    with pytest.raises(OptionError, match="pruning takes"):
        pruned(name, full, replace(full.shape, **sizes))


def test_a_run_takes_the_pruned_sizes(corpus, tmp_path):
    shapes = {"harmony": {"width": 16, "layers": 1}}
    settings = resolve("harmony", start_from="default", prune=True, shapes=shapes, steps=1, validation_windows=2)
    list(train_stage([corpus], tmp_path, settings))
    assert find_model(str(tmp_path)).shape("harmony") == replace(network("harmony").shape, width=16, layers=1)
