"""A smaller network that starts from a trained one, and so needs a fraction of the steps."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from score2lead.errors import OptionError
from score2lead.networks import NETWORKS
from score2lead.shape import Shape

_PRUNABLE = {"scorer": ("layers",), "harmony": ("layers", "width")}  # rotary attention is bound to its width
_LAYER = re.compile(r"^(blocks|recurrences)\.(\d+)")
_GATES, _DIRECTIONS = 4, 2  # of an LSTM


def pruned(name: str, network: Any, wanted: Shape) -> nn.Module:
    """Layers are taken evenly from the first to the last, and of each layer the first channels."""
    sizes = {size: getattr(wanted, size) for size in _PRUNABLE.get(name, ())}
    if not sizes or any(value > getattr(network.shape, size) for size, value in sizes.items()):
        raise OptionError("pruning takes layers from the scorer, or layers and width from the harmony network")
    smaller, weights = NETWORKS[name](replace(network.shape, **sizes)), network.state_dict()
    kept = np.linspace(0, network.shape.layers - 1, wanted.layers).round().astype(int)
    if name == "harmony":  # it gathers the roots' mean, their maximum and the context
        mean, maximum, *context = weights["gather.weight"].split(network.shape.width, 1)
        weights["gather.weight"] = torch.cat([mean[:, : wanted.width], maximum[:, : wanted.width], *context], 1)
    for key, weight in smaller.state_dict().items():
        source = _LAYER.sub(lambda layer: f"{layer[1]}.{kept[int(layer[2])]}", key)
        weight.copy_(_narrowed(key, weights[source], weight.shape))
    return smaller


def _narrowed(key: str, weight: Tensor, sizes: torch.Size) -> Tensor:
    """Where an axis holds several groups of channels, each gives up as many."""
    groups = _GATES if ".lstm." in key else 1, _DIRECTIONS if key.endswith("recurrence.out.weight") else 1
    for axis, (size, count) in enumerate(zip(sizes, groups)):
        weight = weight.unflatten(axis, (count, -1)).narrow(axis + 1, 0, size // count).flatten(axis, axis + 1)
    return weight
