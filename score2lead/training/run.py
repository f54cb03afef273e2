"""A run's folder: whose it is, which stages it holds, and what each was built on."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from score2lead.errors import ModelError, OutputError
from score2lead.files import writing_to
from score2lead.model.folder import CONFIG, ModelFolder
from score2lead.model.weights import load_network, save_network
from score2lead.training import checkpoint
from score2lead.training.settings import STAGES

_MARK = ".score2lead-run"
_BUILT_ON = {"joint": ("encoder", "decoder"), "reviser": ("encoder", "joint")}


def claim_folder(run: Path) -> Path:
    """Training replaces weights, so it refuses a folder that holds anything but a run."""
    with writing_to(run):
        if run.exists() and (run.is_file() or any(run.iterdir())) and not _is_run(run):
            raise OutputError(f"{run} already exists and is not a training run; choose another folder")
        run.mkdir(parents=True, exist_ok=True)
        (run / _MARK).touch()
    return run


def settings_path(run: Path, stage: str) -> Path:
    return run / "settings" / f"{stage}.json"


def _is_run(folder: Path) -> bool:
    return (folder / _MARK).exists() or any(_records_stage(settings_path(folder, stage)) for stage in STAGES)


def _records_stage(path: Path) -> bool:
    """Version 0.1.0 left no mark, so its runs are known by their settings."""
    try:
        return {"stage", "shapes", "corpora"} <= json.loads(path.read_bytes()).keys()
    except OSError, ValueError, AttributeError:
        return False


def model_of(run: Path) -> ModelFolder | None:
    return ModelFolder.at(run) if (run / CONFIG).exists() else None


def best_of(run: Path, stage: str) -> dict[str, Any] | None:
    """The training record of the run's weights, where this stage made them."""
    model = model_of(run)
    records = [network.get("training", {}) for network in model.config["networks"].values()] if model else []
    return next((record for record in records if record.get("settings", {}).get("stage") == stage), None)


def later_stage(run: Path, stage: str) -> str | None:
    """A stage that has begun in this run, and stands on the weights of `stage`."""
    later = [name for name, earlier in _BUILT_ON.items() if stage in earlier]
    return next((name for name in later if checkpoint.path_of(run, name).exists() or best_of(run, name)), None)


def restore_graphs(run: Path, networks: Sequence[str]) -> None:
    """Exports again any graph that is lost or damaged. Lost weights cannot be made up for, and are an error."""
    for name in networks:
        model = ModelFolder.at(run)
        network, graph = load_network(model, name), f"{name}.onnx"
        try:
            if graph in model.config["files"]:
                model.read(graph)
        except ModelError:
            save_network(run, name, network, model.config["networks"][name]["training"])
