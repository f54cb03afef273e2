"""Moving torch networks into and out of model folders."""

import copy
import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import nn

from score2lead.errors import ModelError, OptionError
from score2lead.files import write_atomically
from score2lead.model.folder import CONFIG, FORMAT, ModelFolder, digest
from score2lead.networks import NETWORKS
from score2lead.score import Array
from score2lead.windows import Inputs, Network

_WINDOWS_A_BATCH = 128


def pick_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(device for device, present in available.items() if present)
    if not available.get(name):
        raise OptionError(f"--device {name} is not available here; use --device cpu")
    return torch.device(name)


def load_network(folder: ModelFolder, name: str) -> nn.Module:
    network = NETWORKS[name](folder.shape(name))
    try:
        network.load_state_dict(safetensors.torch.load(folder.read(f"{name}.safetensors")))
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"model {folder.name}: {name}.safetensors does not fit the shape in {CONFIG}") from error
    return network.eval()


def batched_network(folder: ModelFolder, name: str, device: str) -> Network:
    """The torch network, run on many windows at once."""
    network = load_network(folder, name).to(device)

    @torch.inference_mode()
    def run(windows: list[Inputs]) -> list[Array]:
        outputs: list[Array] = []
        for batch in _batches(windows):
            # TF32 would make a GPU choose other notes than a CPU.
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                outputs += list(network(**{key: rows.to(device) for key, rows in batch.items()}).cpu().numpy())
        return outputs

    return run


def _batches(windows: list[Inputs]) -> Iterator[dict[str, torch.Tensor]]:
    for _, run in groupby(windows, lambda window: len(next(iter(window.values())))):
        alike = list(run)
        yield from (stacked(alike[at : at + _WINDOWS_A_BATCH]) for at in range(0, len(alike), _WINDOWS_A_BATCH))


def stacked(windows: Sequence[Inputs]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(np.stack([window[name] for window in windows])) for name in windows[0]}


def save_network(folder: Path, name: str, network: Any, record: dict[str, Any]) -> None:
    """Adds or replaces one network. `record` says how it was trained."""
    network = copy.deepcopy(network).cpu().eval()
    files = {f"{name}.safetensors": safetensors.torch.save(network.state_dict())}
    if hasattr(network, "example_inputs"):
        files[f"{name}.onnx"] = exported_graph(network)
    for file, data in files.items():
        write_atomically(folder / file, data)
    config = ModelFolder.at(folder).config if (folder / CONFIG).exists() else {"networks": {}, "files": {}}
    config["networks"][name] = {"shape": asdict(network.shape), "training": record, "any_length": True}
    config["files"] |= {file: digest(data) for file, data in files.items()}
    write_atomically(folder / CONFIG, json.dumps(config | {"format": FORMAT}, indent=1, sort_keys=True).encode())


def exported_graph(network: Any) -> bytes:
    """ONNX for one window of any length. The tracing exporter is the one that keeps an LSTM as one operator."""
    inputs = network.example_inputs()
    graph: Any = BytesIO()
    names: Any = {"input_names": list(inputs), "output_names": ["outputs"]}
    axes = {name: {1: "rows"} for name in (*inputs, "outputs")}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, tuple(inputs.values()), graph, **names, dynamic_axes=axes, dynamo=False)
    return graph.getvalue()
