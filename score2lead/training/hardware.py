"""The device, precision and process group that a stage runs on."""

import atexit
import os
from dataclasses import dataclass

import torch
from torch import distributed

from score2lead.errors import OptionError
from score2lead.model.weights import pick_device


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool
    rank: int
    processes: int

    @classmethod
    def find(cls, device_name: str, precision: str) -> Hardware:
        """Joins the process group when `torchrun` started this process."""
        processes = int(os.environ.get("WORLD_SIZE", 1))
        device = shared_device(device_name, processes)
        if device.type == "cuda":
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(device)
        if processes > 1 and not distributed.is_initialized():
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
            atexit.register(distributed.destroy_process_group)
        bf16 = precision == "bf16" or (precision == "auto" and _has_bf16(device))
        return cls(device, bf16, distributed.get_rank() if processes > 1 else 0, processes)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def wait_for_all(self) -> None:
        if self.processes > 1:
            distributed.barrier()

    def agreed(self, value: float) -> float:
        """The first process's value, so that all processes stop at the same step."""
        shared = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(shared)
        return shared[0]


def shared_device(name: str, processes: int) -> torch.device:
    """A Mac has only the gloo backend, which cannot average gradients on MPS."""
    device = pick_device(name)
    if device.type != "mps" or processes == 1:
        return device
    if name == "mps":
        raise OptionError("several processes cannot train on mps; use one process, or --device cpu")
    return torch.device("cpu")


def _has_bf16(device: torch.device) -> bool:
    """Emulated bf16 is several times slower than fp32, so only native support counts."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
