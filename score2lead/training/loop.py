"""The one training loop that every stage runs."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer

from score2lead.errors import ModelError
from score2lead.model.weights import stacked
from score2lead.training import checkpoint
from score2lead.training.batches import Batch, Sampler, on_device, stream
from score2lead.training.hardware import Hardware
from score2lead.training.muon import Muon
from score2lead.training.objectives import Objective
from score2lead.training.settings import Settings

_CHECKPOINT_SECONDS = 60
_FALLING_SHARE = 0.7  # of the steps
_LONGEST_GRADIENT = 1.0
_VALIDATION_SEED, _VALIDATION_WINDOWS_A_PIECE = 0, 4


@dataclass(frozen=True)
class Report:
    stage: str
    step: int
    steps: int
    training: dict[str, float]
    validation: dict[str, float]  # empty except just after a validation
    tokens_a_second: float
    loading_share: float  # of the time spent in steps


def fit(
    objective: Objective,
    samplers: tuple[Sampler, Sampler],
    settings: Settings,
    hardware: Hardware,
    state: checkpoint.State,
    path: Path,
    keep_best: Callable[[int, dict[str, float]], None],
) -> Iterator[Report]:
    objective.to(hardware.device)
    optimizers = _optimizers(objective, settings, hardware)
    if state.step:
        checkpoint.restore(path, objective, optimizers)
    parallel = DistributedDataParallel(objective) if hardware.processes > 1 else None
    # A step averages one batch from each stream. Processes share the streams out, so their number changes nothing.
    stream_count = -(-settings.accumulate // hardware.processes) * hardware.processes
    mine = range(hardware.rank, stream_count, hardware.processes)
    streams = {index: stream(samplers[0], settings, index, state.step, hardware.device) for index in mine}
    held_out = _validation_batches(samplers[1], settings)
    tokens, loading, working, saved = 0, 0.0, 0.0, time.monotonic()

    while not state.finished:
        objective.train()
        began = time.monotonic()
        for index, batches in streams.items():
            loading -= time.monotonic()
            batch = next(batches)
            loading += time.monotonic()
            torch.manual_seed(int(np.random.SeedSequence([settings.seed, index, state.step]).generate_state(1)[0]))
            with parallel.no_sync() if parallel and index != mine[-1] else nullcontext():
                with hardware.autocast():
                    figures = (parallel or objective)(batch)
                (figures["loss"] / len(streams)).backward()
            tokens += next(iter(batch.values())).shape[:2].numel() * hardware.processes
        if not nn.utils.clip_grad_norm_(objective.parameters(), _LONGEST_GRADIENT).isfinite():
            raise ModelError(f"training diverged at step {state.step + 1}; lower the learning rate")
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate * group["share"] * _schedule(state.step, settings)
            optimizer.step()
            optimizer.zero_grad()
        state.step += 1
        working += time.monotonic() - began

        validation = {}
        if state.step % settings.validate_every == 0 or state.step >= settings.steps:
            validation = _validate(objective, held_out, samplers[1].shares, hardware)
            loss = hardware.agreed(validation["loss"])
            state.stale_validations = 0 if loss < state.best_loss else state.stale_validations + 1
            if loss < state.best_loss and hardware.rank == 0:
                keep_best(state.step, validation)
            state.best_loss = min(state.best_loss, loss)
            state.finished = state.step >= settings.steps or state.stale_validations >= settings.patience
        if hardware.rank == 0 and (validation or time.monotonic() - saved > _CHECKPOINT_SECONDS):
            checkpoint.save(path, state, objective, optimizers)
            saved = time.monotonic()
        training = {name: value.item() for name, value in figures.items()}
        yield Report(
            settings.stage, state.step, settings.steps, training, validation, tokens / working, loading / working
        )
    hardware.wait_for_all()


def _schedule(step: int, settings: Settings) -> float:
    """Linear warm-up, a plateau, and a linear fall to the end."""
    return min((step + 1) / max(settings.warmup, 1), 1.0, (1 - step / settings.steps) / _FALLING_SHARE)


def _optimizers(objective: Objective, settings: Settings, hardware: Hardware) -> list[Optimizer]:
    """Muon takes the hidden matrices, and AdamW the embeddings, heads, gains and biases."""
    hidden: dict[float, list[nn.Parameter]] = defaultdict(list)
    others: dict[float, list[nn.Parameter]] = defaultdict(list)
    for name, weight in objective.named_parameters():
        is_hidden = weight.ndim == 2 and not any(word in name for word in ("embedding", "positions", "head"))
        share = settings.scorer_rate if settings.stage == "joint" and name.startswith("networks.scorer") else 1.0
        (hidden if is_hidden and settings.optimizer == "muon" else others)[share].append(weight)

    def groups(by_share: dict[float, list[nn.Parameter]]) -> list[dict]:
        return [{"params": weights, "share": share} for share, weights in by_share.items()]

    if not hidden:
        return [torch.optim.AdamW(groups(others), weight_decay=settings.weight_decay)]
    muon = Muon(groups(hidden), settings.weight_decay, torch.bfloat16 if hardware.bf16 else torch.float32)
    return [muon, torch.optim.AdamW(groups(others), betas=(0.9, 0.98), weight_decay=0.0, foreach=True)]


def _validation_batches(sampler: Sampler, settings: Settings) -> dict[str, list[Batch]]:
    batches = {}
    for kind, share in sampler.shares.items():
        count, rng = int(np.ceil(share * settings.validation_windows)), np.random.default_rng(_VALIDATION_SEED)
        windows = sampler.draw(kind, count, rng, _VALIDATION_WINDOWS_A_PIECE)
        batches[kind] = [stacked(windows[at : at + settings.batch]) for at in range(0, count, settings.batch)]
    return batches


@torch.no_grad()
def _validate(
    objective: Objective, held_out: dict[str, list[Batch]], shares: dict[str, float], hardware: Hardware
) -> dict[str, float]:
    objective.eval()
    means: dict[str, float] = defaultdict(float)
    for kind, batches in held_out.items():
        with hardware.autocast():
            results: Sequence[dict] = [objective(on_device(batch, hardware.device)) for batch in batches]
        for name in results[0]:
            mean = float(np.mean([figures[name].item() for figures in results]))
            means[name] += shares[kind] * mean
            if len(held_out) > 1:
                means[f"{name}/{kind}"] = mean
    return dict(means)
