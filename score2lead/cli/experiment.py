"""`experiment`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from score2lead.cli import shared
from score2lead.cli.evaluate import MELODY, RECONSTRUCTION, TABLES
from score2lead.cli.terminal import emit, show_table
from score2lead.cli.train import run_stage


def experiment(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="The corpus to train and measure on.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Holds every run. Finished runs are reused.")
    ],
    fine_tune: Annotated[
        Path | None, Option(metavar="CORPUS", help="Fine-tune on this corpus and print table 2, in place of table 1.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Training settings as TOML.")] = None,
    seeds: Annotated[int, Option(min=1, help="Times to repeat the experiment.")] = 3,
    split: Annotated[str, Option(metavar="test|validation", help="The pieces to measure on.")] = "test",
    as_json: Annotated[bool, Option("--json", help="Print every seed's figures as JSON.")] = False,
    device: shared.Device = "auto",
) -> None:
    """Train and measure skyline and Lead-AE at each budget with no labels, and print a table of means and spreads."""
    from score2lead.evaluation import experiment as paper
    from score2lead.evaluation.evaluate import pieces_to_measure
    from score2lead.training.settings import resolve

    pieces_to_measure([fine_tune or corpus], split)
    stages = {stage: resolve(stage, config, device=device) for stage in ("encoder", "decoder", "joint")}
    folders = [output / f"seed{seed}" for seed in range(seeds)]
    for seed, folder in enumerate(folders):
        paper.train_systems(corpus, folder, stages, seed, run_stage)
        if fine_tune:
            paper.fine_tune(fine_tune, folder, stages["joint"], seed, run_stage)
    if fine_tune:
        title, columns, results = MELODY, TABLES[MELODY], paper.melody_results(fine_tune, folders, split, device)
    else:
        title, columns = RECONSTRUCTION, TABLES[RECONSTRUCTION] | {"validation_loss": "Validation loss"}
        results = paper.reconstruction_results(corpus, folders, split, stages["joint"])
    if as_json:
        emit(json.dumps(results, indent=1).encode() + b"\n")
        return
    rows = [[name, *(paper.mean_and_spread(each, column) for column in columns)] for name, each in results.items()]
    show_table(f"{title}: mean ± standard deviation over {seeds} seeds", ["System", *columns.values()], rows)
