"""`evaluate`."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from score2lead.cli import shared
from score2lead.cli.terminal import emit, progress, say, show_table
from score2lead.errors import OptionError

RECONSTRUCTION, MELODY = "Reconstruction (the paper's table 1)", "Melody (the paper's table 2)"
TABLES = {
    RECONSTRUCTION: {
        "note_density": "Note density",
        "chord_density": "Chord density",
        "mute": "MuTE",
        "pc_mute": "PC-MuTE",
        "jaccard": "Jaccard",
        "pc_jaccard": "PC-Jaccard",
    },
    MELODY: {"melody_mute": "MuTE", "melody_pc_mute": "PC-MuTE"},
    "Melody and chords": {"melody_f1": "Melody F1", "strict_f1": "Strict note F1", "root": "Root", "chord": "Chord"},
    "Trust in the melody": {"whole": "Whole tune", "confidence": "Confidence", "confidence_error": "Its error"},
}


def evaluate(
    corpora: Annotated[list[Path], Argument(metavar="CORPUS...", help="Prepared corpora.")],
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="M", help="May be repeated. Default: the default model and skyline."),
    ] = None,
    split: Annotated[str, Option(metavar="test|validation|train", help="The pieces to measure on.")] = "test",
    k: Annotated[float | None, Option("--k", help="Default: what each model was trained with.")] = None,
    one_track: Annotated[bool, Option("--one-track", help="Merge all parts into one piano track.")] = False,
    velocity: Annotated[bool, Option(help="Let the model see velocities.")] = True,
    windows: Annotated[int, Option(min=0, help="Windows of each piece to reconstruct.")] = 4,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    study: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write blind listening and reading material for two models instead.")
    ] = None,
    excerpts: Annotated[int, Option(min=1, help="Excerpts in a study.")] = 11,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """Measure models with the paper's metrics, and with melody and chord accuracy."""
    from score2lead.evaluation import evaluate as evaluation
    from score2lead.model.find import SKYLINE, chosen_name

    names = models or [chosen_name(None), SKYLINE]
    if study and len(names) != 2:
        raise OptionError("a study compares exactly two models")
    conditions = evaluation.Conditions(k, one_track, velocity, windows, seed, device)
    for name in names:
        evaluation.converter_for(name, conditions).model.verify()
    entries = evaluation.pieces_to_measure(corpora, split)
    if study:
        from score2lead.evaluation.study import study_files
        from score2lead.files import refuse_existing, write_atomically

        files = {study / name: data for name, data in study_files(names, entries, excerpts, conditions)}
        for path in () if force else files:
            refuse_existing(path)
        for path, data in files.items():
            write_atomically(path, data)
        say(f"wrote {study}; keep key.json from the participants")
        return
    with progress("evaluating", len(names) * len(entries)) as advance:
        done = count(1)
        results = {
            name: evaluation.evaluate(name, entries, conditions, lambda: advance(next(done), "")) for name in names
        }
    if as_json:
        emit(json.dumps({"split": split, "pieces": len(entries), "models": results}, indent=1).encode() + b"\n")
        return
    for title, columns in TABLES.items():
        if any(key in figures for figures in results.values() for key in columns):
            rows = [
                [name, f"{each['k']:g}", *(each.get(key, "-") for key in columns)] for name, each in results.items()
            ]
            show_table(f"{title}, {len(entries)} {split} pieces", ["Model", "k", *columns.values()], rows)
