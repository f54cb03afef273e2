"""A stage's whole state in one safetensors file, written atomically."""

import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn
from torch.optim import Optimizer

from score2lead.errors import ModelError
from score2lead.files import write_atomically

FORMAT = 1


@dataclass
class State:
    settings: dict[str, Any] = field(default_factory=dict)
    step: int = 0
    best_loss: float = math.inf
    stale_validations: int = 0
    finished: bool = False


def path_of(run: Path, stage: str) -> Path:
    return run / "checkpoints" / f"{stage}.safetensors"


def save(path: Path, state: State, module: nn.Module, optimizers: Sequence[Optimizer]) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in module.state_dict().items()}
    for index, optimizer in enumerate(optimizers):
        for parameter, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{parameter}/{name}": tensor for name, tensor in moments.items()}
    copies = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
    metadata = {"state": json.dumps({"format": FORMAT} | asdict(state)), "crc32": _checksum(copies)}
    write_atomically(path, safetensors.torch.save(copies, metadata))


def _checksum(tensors: dict[str, Tensor]) -> str:
    return str(reduce(lambda crc, name: zlib.crc32(tensors[name].numpy().tobytes(), crc), sorted(tensors), 0))


def _is_intact(tensors: dict[str, Tensor], checksum: str | None) -> bool:
    """Version 0.1.0 kept no checksum, but none of its trained matrices is all zeros."""
    if checksum is None:
        return all(each.any() for name, each in tensors.items() if name.startswith("weights/") and each.ndim > 1)
    return checksum == _checksum(tensors)


def read_state(path: Path) -> State | None:
    if not path.exists():
        return None
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata()
        stored = json.loads(metadata["state"])
        if stored.pop("format") > FORMAT:
            raise ModelError(f"the checkpoint {path} needs a newer score2lead")
        if not _is_intact(safetensors.torch.load_file(path), metadata.get("crc32")):
            raise ValueError("its tensors are not those that were saved")
        return State(**stored)
    except (safetensors.SafetensorError, OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(
            f"the checkpoint {path} is damaged; remove it to train on from the best weights so far"
        ) from error


def restore(path: Path, module: nn.Module, optimizers: Sequence[Optimizer]) -> None:
    weights, moments = {}, [{} for _ in optimizers]  # type: dict[str, Any], list[dict[int, dict[str, Any]]]
    for key, tensor in safetensors.torch.load(path.read_bytes()).items():
        owner, *names = key.split("/")
        if owner == "weights":
            weights[names[0]] = tensor
        else:
            moments[int(owner)].setdefault(int(names[0]), {})[names[1]] = tensor
    module.load_state_dict(weights)
    for optimizer, state in zip(optimizers, moments):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
