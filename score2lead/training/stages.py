"""Setting a stage up: its networks, data and objective, and its place in a run's folder."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from score2lead.errors import InputError, OptionError, OutputError
from score2lead.features.events import known_features
from score2lead.files import write_atomically, writing_to
from score2lead.model.config import Shape
from score2lead.model.find import find_model
from score2lead.model.folder import CONFIG, ModelFolder
from score2lead.model.weights import load_network, save_network
from score2lead.networks import NETWORKS
from score2lead.selection.scores import OUTPUTS
from score2lead.training import beats, checkpoint, examples, harmony, objectives
from score2lead.training.batches import Cutter, Sampler
from score2lead.training.card import write_card
from score2lead.training.corpus import Entry, open_corpora
from score2lead.training.hardware import Hardware
from score2lead.training.loop import Report, fit
from score2lead.training.settings import Settings

_STAGES: dict[str, tuple[type[objectives.Objective], tuple[str, ...]]] = {
    "encoder": (objectives.EncoderWarmStart, ("scorer",)),
    "decoder": (objectives.DecoderWarmStart, ("decoder",)),
    "joint": (objectives.LeadAE, ("scorer", "decoder")),
    "harmony": (harmony.Harmony, ("harmony",)),
    "beats": (beats.Beats, ("beats",)),
}
_FREE_TO_CHANGE = {"steps", "device", "precision", "patience", "shapes"}  # when resuming
_LOG_EVERY = 10


def missing_warm_starts(run: Path, start_from: str) -> list[str]:
    """The stages that must come before joint training. A model to start from stands in for those that it has."""
    inherited = find_model(start_from).shapes if start_from else {}
    states = {stage: checkpoint.read_state(checkpoint.path_of(run, stage)) for stage in ("encoder", "decoder")}
    return [
        stage
        for stage, state in states.items()
        if (not state.finished if state else _STAGES[stage][1][0] not in inherited)
    ]


def claim_folder(run: Path) -> Path:
    """Training replaces weights, so it refuses a folder that holds anything but a run."""
    checkpoints = checkpoint.path_of(run, "any").parent
    with writing_to(run):
        if run.exists() and (run.is_file() or any(run.iterdir())) and not checkpoints.is_dir():
            raise OutputError(f"{run} already exists and is not a training run; choose another folder")
        checkpoints.mkdir(parents=True, exist_ok=True)
    return run


def train_stage(corpora: Sequence[Path], run: Path, settings: Settings) -> Iterator[Report]:
    """Trains one stage into `run`, going on from its checkpoint if there is one. Yields a report after each step."""
    hardware = Hardware.find(settings.device, settings.precision)
    path = checkpoint.path_of(run, settings.stage)
    record = json.loads(json.dumps(asdict(settings) | {"corpora": [folder.resolve().name for folder in corpora]}))
    state = _state(path, record, settings)
    if state.finished:
        return
    training, validation = _entries(corpora, settings.stage)
    torch.manual_seed(settings.seed)
    networks = _networks(run, settings, state)
    labelled = settings.labels and any(entry.has("melody") for entry in training)
    scorer: Any = networks.get("scorer")
    if scorer:
        scorer.shape = replace(scorer.shape, labelled=labelled)
    state.settings["shapes"] = {name: asdict(network.shape) for name, network in networks.items()}  # type: ignore[call-overload]
    objective = _STAGES[settings.stage][0](networks, settings.reconstruction if labelled else 1.0)
    cutter = _cutter(settings, networks)
    samplers = Sampler(training, cutter, settings.mix), Sampler(validation, cutter, settings.mix)

    def keep_best(step: int, figures: dict[str, float]) -> None:
        # Paths stay out of the model, which may be published.
        public = {name: value for name, value in record.items() if name != "shapes"}
        public["start_from"] = Path(settings.start_from).name
        for name, network in networks.items():
            save_network(run, name, network, {"settings": public, "step": step, "validation": figures})
        write_card(run)

    claim_folder(run)
    hardware.wait_for_all()
    reports = fit(objective, samplers, settings, hardware, state, path, keep_best)
    if hardware.rank:
        for _ in reports:
            pass
        return
    write_atomically(run / "settings" / f"{settings.stage}.json", json.dumps(state.settings, indent=1).encode())
    with SummaryWriter(str(run / "tensorboard" / settings.stage), purge_step=state.step + 1) as board:
        for report in reports:
            curves = {f"validation/{name}": value for name, value in report.validation.items()}
            if report.step % _LOG_EVERY == 0:
                curves |= {f"training/{name}": value for name, value in report.training.items()}
                curves |= {"speed/tokens_a_second": report.tokens_a_second, "speed/loading_share": report.loading_share}
            for name, value in curves.items():
                board.add_scalar(name, value, report.step)
            yield report


def _state(path: Path, record: dict[str, Any], settings: Settings) -> checkpoint.State:
    state = checkpoint.read_state(path) or checkpoint.State(record)
    for name, before in state.settings.items():
        if name not in _FREE_TO_CHANGE and record.get(name) != before:
            raise OptionError(
                f"{path.parents[1]} was started with {name} = {before}; keep that, or use --from with a new folder"
            )
    state.settings = record | {"shapes": state.settings["shapes"]}
    state.finished = state.step >= settings.steps or state.stale_validations >= settings.patience
    return state


def _entries(corpora: Sequence[Path], stage: str) -> tuple[list[Entry], list[Entry]]:
    needed = {"harmony": ("chords", "bars"), "beats": ("bars", "chords")}.get(stage, ())
    training, validation = (
        [entry for entry in open_corpora(corpora, split) if not needed or any(map(entry.has, needed))]
        for split in ("train", "validation")
    )
    if not training:
        raise InputError("the corpora have no training pieces" + (f" with labelled {needed[0]}" if needed else ""))
    if not validation:  # a small corpus may have none, so hold some out
        validation, training = training[::10], [e for index, e in enumerate(training) if index % 10] or training
    return training, validation


def _networks(run: Path, settings: Settings, state: checkpoint.State) -> dict[str, nn.Module]:
    """Each network from the run itself, else from the model to start from, else new."""
    names = _STAGES[settings.stage][1]
    if state.step:  # the checkpoint will fill these in
        return {name: NETWORKS[name](Shape(**state.settings["shapes"][name])) for name in names}
    sources = [ModelFolder.at(run)] if (run / CONFIG).exists() else []
    sources += [find_model(settings.start_from)] if settings.start_from else []
    networks = {}
    for name in names:
        source = next((folder for folder in sources if name in folder.shapes), None)
        networks[name] = (
            load_network(source, name) if source else NETWORKS[name](_described(name, settings.shapes[name]))
        )
    return networks


def _described(network: str, shape: Shape) -> Shape:
    """A new scorer takes every feature that this version has, and lists them."""
    if network != "scorer":
        return shape
    return replace(shape, features=shape.features or known_features() * shape.musical, outputs=OUTPUTS)


def _cutter(settings: Settings, networks: dict[str, Any]) -> Cutter:
    shape = next(iter(networks.values())).shape
    if settings.stage in ("harmony", "beats"):
        return partial(harmony.harmony_windows if settings.stage == "harmony" else beats.beat_windows, shape=shape)
    if "decoder" in networks:
        window = min(shape.window, networks["decoder"].shape.window)
        shape = replace(shape, window=window, musical=shape.musical and "scorer" in networks)
    return partial(examples.event_windows, shape=shape, settings=settings)
