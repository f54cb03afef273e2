"""Setting a stage up: its networks, data and objective, and its place in a run's folder."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from score2lead.errors import InputError, OptionError
from score2lead.features.context import known_context_features
from score2lead.features.events import TOKEN_QUALITIES, known_features
from score2lead.features.outputs import NEWEST
from score2lead.files import write_atomically
from score2lead.logits import OUTPUTS
from score2lead.model.find import find_model
from score2lead.model.runtime import Model
from score2lead.model.weights import load_network, save_network
from score2lead.networks import NETWORKS, lead2roll
from score2lead.selector import Selector
from score2lead.shape import Shape
from score2lead.training import beats, checkpoint, examples, harmony, objectives, reviser
from score2lead.training.batches import Cutter, Sampler
from score2lead.training.card import write_card
from score2lead.training.corpus import Entry, fingerprint, open_corpora
from score2lead.training.hardware import Hardware
from score2lead.training.loop import Report, fit
from score2lead.training.pruning import pruned
from score2lead.training.run import best_of, claim_folder, later_stage, model_of, restore_graphs, settings_path
from score2lead.training.settings import Settings

_STAGES: dict[str, tuple[type[objectives.Objective], tuple[str, ...]]] = {
    "encoder": (objectives.EncoderWarmStart, ("scorer",)),
    "decoder": (objectives.DecoderWarmStart, ("decoder",)),
    "joint": (objectives.LeadAE, ("scorer", "decoder")),
    "reviser": (reviser.Revision, ("reviser",)),
    "harmony": (harmony.Harmony, ("harmony",)),
    "beats": (beats.Beats, ("beats",)),
}
_NEEDED_LABELS = {"reviser": ("melody",), "harmony": ("chords", "bars"), "beats": ("bars", "chords")}  # any of these
_SIZES = ("width", "layers", "window", "heads", "feed_forward", "dropout", "musical", "thinned")
_CHANGES = {"fingerprints": "other corpora of the same names", "built_on": "another scorer"}
_HELD_OUT_EVERY = 10
_FREE_TO_CHANGE = {"steps", "device", "precision", "patience", "workers", "shapes"}  # when resuming
_LOG_EVERY = 10


def missing_warm_starts(run: Path, start_from: str) -> list[str]:
    """The stages that must come before joint training. A model to start from stands in for those that it has."""
    if later_stage(run, "decoder"):
        return []
    inherited = find_model(start_from).shapes if start_from else {}
    states = {stage: checkpoint.read_state(checkpoint.path_of(run, stage)) for stage in ("encoder", "decoder")}
    return [
        stage
        for stage, state in states.items()
        if (not state.finished if state else _STAGES[stage][1][0] not in inherited)
    ]


def train_stage(corpora: Sequence[Path], run: Path, settings: Settings) -> Iterator[Report]:
    """Trains one stage into `run`, going on from its checkpoint if there is one. Yields a report after each step."""
    hardware = Hardware.find(settings.device, settings.precision)
    path = checkpoint.path_of(run, settings.stage)
    training, validation = _entries(corpora, settings.stage)
    record = _record(corpora, run, settings)
    state = _state(run, record, settings)
    if hardware.rank == 0 and best_of(run, settings.stage):
        restore_graphs(run, _STAGES[settings.stage][1])
    if state.finished:
        return
    if later := later_stage(run, settings.stage):
        raise OptionError(f"{run}: its {later} stage was built on this one; use --from {run} with a new folder")
    torch.manual_seed(settings.seed)
    networks = _networks(run, settings, state)
    labelled = settings.labels and any(entry.has("melody") for entry in training)
    scorer: Any = networks.get("scorer")
    if scorer:
        scorer.shape = replace(scorer.shape, labelled=labelled)
    state.settings["shapes"] = {name: asdict(network.shape) for name, network in networks.items()}  # type: ignore[call-overload]
    objective = _objective(networks, settings, labelled)
    cutter = _cutter(run, settings, networks)
    samplers = Sampler(training, cutter, settings.mix), Sampler(validation, cutter, settings.mix)

    def keep_best(step: int, figures: dict[str, float]) -> None:
        # Paths stay out of the model, which may be published.
        public = {name: value for name, value in record.items() if name not in ("shapes", "sizes")}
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
    write_atomically(settings_path(run, settings.stage), json.dumps(state.settings, indent=1).encode())
    with SummaryWriter(str(run / "tensorboard" / settings.stage), purge_step=state.step + 1) as board:
        for report in reports:
            curves = {f"validation/{name}": value for name, value in report.validation.items()}
            if report.step % _LOG_EVERY == 0:
                curves |= {f"training/{name}": value for name, value in report.training.items()}
                curves |= {"speed/tokens_a_second": report.tokens_a_second, "speed/loading_share": report.loading_share}
            for name, value in curves.items():
                board.add_scalar(name, value, report.step)
            yield report


def _record(corpora: Sequence[Path], run: Path, settings: Settings) -> dict[str, Any]:
    """All that decides the course of a stage, as JSON holds it."""
    record = asdict(settings)
    record["corpora"], record["fingerprints"] = [each.resolve().name for each in corpora], [*map(fingerprint, corpora)]
    shapes = {name: record["shapes"][name] for name in _STAGES[settings.stage][1]}
    record["sizes"] = {name: {size: shape[size] for size in _SIZES} for name, shape in shapes.items()}
    if settings.stage == "reviser":
        model = model_of(run)
        if not model or "scorer" not in model.shapes or not model.shape("scorer").labelled:
            raise OptionError(f"{run} has no scorer that knows melody labels; run `pretrain-encoder` or `train` first")
        record["built_on"] = model.config["files"]["scorer.safetensors"]
    return json.loads(json.dumps(record))


def _state(run: Path, record: dict[str, Any], settings: Settings) -> checkpoint.State:
    state = checkpoint.read_state(checkpoint.path_of(run, settings.stage))
    if state is None and (best := best_of(run, settings.stage)):
        # The checkpoint is gone, so the stage starts over from the best weights, which only better ones replace.
        state = checkpoint.State(best["settings"] | {"shapes": {}}, best_loss=best["validation"]["loss"])
        state.settings["start_from"] = settings.start_from  # the model's record holds no paths
    state = state or checkpoint.State(record)
    for name, before in state.settings.items():
        if name not in _FREE_TO_CHANGE and record.get(name) != before:
            setting = _CHANGES.get(name, f"{name} = {before}")
            raise OptionError(f"{run} was started with {setting}; keep that, or use --from with a new folder")
    state.settings = record | {"shapes": state.settings["shapes"]}
    state.finished = state.step >= settings.steps or state.stale_validations >= settings.patience
    return state


def _entries(corpora: Sequence[Path], stage: str) -> tuple[list[Entry], list[Entry]]:
    needed = _NEEDED_LABELS.get(stage, ())
    training, validation = (
        [entry for entry in open_corpora(corpora, split) if not needed or any(map(entry.has, needed))]
        for split in ("train", "validation")
    )
    if not training:
        raise InputError("the corpora have no training pieces" + (f" with labelled {needed[0]}" if needed else ""))
    if not validation:  # a small corpus may have none, so hold some out
        validation = training[::_HELD_OUT_EVERY]
        training = [entry for index, entry in enumerate(training) if index % _HELD_OUT_EVERY] or training
    return training, validation


def _networks(run: Path, settings: Settings, state: checkpoint.State) -> dict[str, nn.Module]:
    """Each network from the run itself, else from the model to start from, else new."""
    names = _STAGES[settings.stage][1]
    if state.step:  # the checkpoint will fill these in
        return {name: NETWORKS[name](Shape(**state.settings["shapes"][name])) for name in names}
    sources = [model_of(run), find_model(settings.start_from) if settings.start_from else None]
    networks = {}
    for name in names:
        source = next((folder for folder in sources if folder and name in folder.shapes), None)
        networks[name] = load_network(source, name) if source else NETWORKS[name](_listed(name, settings.shapes[name]))
        if source and settings.prune:
            networks[name] = pruned(name, networks[name], settings.shapes[name])
    return networks


def _objective(networks: dict[str, nn.Module], settings: Settings, labelled: bool) -> objectives.Objective:
    weight = settings.reconstruction if labelled else 1.0
    if settings.stage == "joint" and isinstance(networks["decoder"], lead2roll.Lead2Roll):
        return objectives.ComparedSheets(networks, weight, settings.exploration)
    return _STAGES[settings.stage][0](networks, weight)


def _listed(network: str, shape: Shape) -> Shape:
    """A new network takes every feature that this version has, and lists them."""
    lists: dict[str, dict[str, Any]] = {
        "scorer": {"features": known_features() * shape.musical, "outputs": OUTPUTS, "qualities": TOKEN_QUALITIES},
        "reviser": {"features": known_context_features(), "outputs": OUTPUTS[1:]},
        "decoder": {"outputs": lead2roll.OUTPUTS * shape.musical, "qualities": TOKEN_QUALITIES},
    }
    return replace(shape, **(lists | NEWEST).get(network, {}))


def _cutter(run: Path, settings: Settings, networks: dict[str, Any]) -> Cutter:
    shape = next(iter(networks.values())).shape
    if settings.stage in ("harmony", "beats"):
        return partial(harmony.harmony_windows if settings.stage == "harmony" else beats.beat_windows, shape=shape)
    if settings.stage == "reviser":
        scorer = Model(run.resolve(), "cpu" if settings.workers else settings.device)  # a forked worker has no GPU
        return partial(reviser.reviser_windows, shape=shape, selector=Selector(scorer))
    if settings.stage == "decoder":
        shape = replace(shape, musical=False, outputs=())  # it needs none of a scorer's inputs
    elif settings.stage == "joint":
        shape = replace(shape, window=min(shape.window, networks["decoder"].shape.window))
    return partial(examples.event_windows, shape=shape, settings=settings)
