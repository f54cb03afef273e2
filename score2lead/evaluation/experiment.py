"""The paper's experiment, with no labels: skyline against Lead-AE at k = 1 and k = 0.1, over several seeds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev

from score2lead.evaluation.evaluate import COPY, Conditions, Figures, evaluate, pieces_to_measure, with_controls
from score2lead.model.find import SKYLINE
from score2lead.model.folder import ModelFolder
from score2lead.training.settings import Settings

type Trainer = Callable[[list[Path], Path, Settings], None]
type Results = dict[str, list[Figures]]  # for each system, one row a seed
BUDGETS = {"k1": 1.0, "k0.1": 0.1}
_WINDOWS_A_PIECE = 24
_FINE_TUNING_SHARE = 4  # of the joint stage's steps


def train_systems(corpus: Path, folder: Path, stages: dict[str, Settings], seed: int, train: Trainer) -> None:
    """All go on from one warm start for the same steps, so a skyline decoder gets as much training as its rival."""
    settings = {name: replace(each, seed=seed, labels=False) for name, each in stages.items()}
    for stage in ("encoder", "decoder"):
        train([corpus], folder / "warm", settings[stage])
    # A new seed, or the second stage would begin by seeing the first one's batches again.
    joint = replace(settings["joint"], start_from=str(folder / "warm"), seed=seed + 1000)
    for name, k in BUDGETS.items():
        train([corpus], folder / f"{SKYLINE}-{name}", replace(joint, stage="decoder", skyline_k=k))
        train([corpus], folder / name, replace(joint, k=k))


def fine_tune(corpus: Path, folder: Path, joint: Settings, seed: int, train: Trainer) -> None:
    steps = max(joint.steps // _FINE_TUNING_SHARE, 1)
    for name, k in BUDGETS.items():
        settings = replace(
            joint, seed=seed, labels=False, one_track=True, k=k, steps=steps, start_from=str(folder / name)
        )
        train([corpus], folder / f"{name}-tuned", settings)


def reconstruction_results(corpus: Path, folders: Sequence[Path], split: str, joint: Settings) -> Results:
    """With the parts merged if they were in training."""
    entries = pieces_to_measure([corpus], split)
    conditions = Conditions(one_track=joint.one_track, windows=_WINDOWS_A_PIECE, device=joint.device)
    results: Results = defaultdict(list)
    for name in (system for budget in BUDGETS for system in (f"{SKYLINE}-{budget}", budget)):
        for run in (folder / name for folder in folders):
            loss = ModelFolder.at(run).config["networks"]["decoder"]["training"]["validation"]["loss"]
            rows = with_controls(str(run), entries, conditions, lambda: None)
            results[name].append(rows[str(run)] | {"validation_loss": loss})
            results[f"{name}, {COPY}"].append(rows[f"{run}, {COPY}"])
    return results


def melody_results(corpus: Path, folders: Sequence[Path], split: str, device: str) -> Results:
    entries, conditions = pieces_to_measure([corpus], split), Conditions(one_track=True, windows=0, device=device)
    results = {}
    for name, k in BUDGETS.items():
        results[f"{SKYLINE}-{name}"] = [evaluate(SKYLINE, entries, replace(conditions, k=k), lambda: None)]
        results[name] = [evaluate(str(each / f"{name}-tuned"), entries, conditions, lambda: None) for each in folders]
    return results


def mean_and_spread(rows: Sequence[Figures], column: str) -> str:
    values, digits = [row[column] for row in rows if column in row], 3 if column.endswith("loss") else 1
    if len(values) < 2:
        return f"{values[0]:.{digits}f}" if values else "-"
    return f"{fmean(values):.{digits}f} ± {stdev(values):.{digits}f}"
