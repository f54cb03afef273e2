"""`evaluate`."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from score2lead.cli import shared
from score2lead.cli.terminal import emit, progress, say, show_table
from score2lead.errors import InputError, OptionError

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
SHEET_COLUMNS = {
    "melody": "Melody", "whole": "Whole", "folded_melody": "Folded", "root": "Root", "tetrads": "Tetrads",
    "tetrads_inv": "With bass", "downbeats": "Downbeats", "signature": "Signature", "key": "Key",
    "section_starts": "Starts", "section_names": "Names", "written_bars": "Written",
}  # fmt: skip
_FOR_SHEETS = ("pieces", "jobs")
_FOR_NETWORKS = ("k", "one_track", "velocity", "windows", "study", "excerpts", "seed")


def evaluate(
    context: Context,
    corpora: Annotated[
        list[Path], Argument(metavar="CORPUS...", help="Prepared corpora; with --end-to-end, also data sets.")
    ],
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
    end_to_end: Annotated[
        bool, Option("--end-to-end", help="Convert whole files, and measure melody, chords, bars, key and form.")
    ] = False,
    pieces: Annotated[
        int | None, Option(min=1, metavar="N", help="With --end-to-end: at most so many of each data set.")
    ] = None,
    jobs: shared.Jobs = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """Measure models with the paper's metrics, and with melody and chord accuracy."""
    from score2lead.model.find import SKYLINE, chosen_name

    _refuse_unused(context, end_to_end)
    if end_to_end:
        _evaluate_sheets(corpora, models or [chosen_name(None)], split, pieces, jobs, device, as_json)
        return
    from score2lead.evaluation import evaluate as evaluation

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
        results: dict[str, dict[str, float]] = {}
        for name in names:
            results |= evaluation.with_controls(name, entries, conditions, lambda: advance(next(done), ""))
    if as_json:
        emit(json.dumps({"split": split, "pieces": len(entries), "models": results}, indent=1).encode() + b"\n")
        return
    for title, columns in TABLES.items():
        measured = {name: each for name, each in results.items() if columns.keys() & each.keys()}
        if rows := [
            [name, f"{each['k']:g}", *(each.get(key, "-") for key in columns)] for name, each in measured.items()
        ]:
            show_table(f"{title}, {len(entries)} {split} pieces", ["Model", "k", *columns.values()], rows)


def _refuse_unused(context: Context, end_to_end: bool) -> None:
    for option in context.command.params:
        is_unused = option.name in (_FOR_NETWORKS if end_to_end else _FOR_SHEETS)
        if is_unused and context.params[str(option.name)] != option.default:
            raise OptionError(f"{option.opts[0]} {'cannot be combined with' if end_to_end else 'needs'} --end-to-end")


def _evaluate_sheets(
    sources: list[Path], models: list[str], split: str, most: int | None, jobs: int | None, device: str, as_json: bool
) -> None:
    from score2lead.evaluation.cases import find_songs
    from score2lead.evaluation.end_to_end import Result, measure_songs, summaries
    from score2lead.files import usable_cores

    songs = find_songs(sources, split, most)
    results: list[Result] = []
    skipped: dict[str, str] = {}
    with progress("converting", len(songs)) as advance:
        outcomes = measure_songs(songs, models, device, jobs or usable_cores())
        for done, (song, outcome) in enumerate(zip(songs, outcomes), 1):
            if isinstance(outcome, Exception):
                skipped[song.name] = str(outcome)
                say(f"skipped {song.name}: {outcome}")
            else:
                results += outcome
            advance(done, "")
    if not results:
        raise InputError(f"no labelled {split} pieces were found; choose other sources or another --split")
    means = summaries(results)
    if as_json:
        document = {"split": split, "means": means, "pieces": [each._asdict() for each in results], "skipped": skipped}
        emit(json.dumps(document, indent=1).encode() + b"\n")
        return
    columns = {"set": "Set", "model": "Model", "pieces": "Pieces"}
    columns |= {key: heading for key, heading in SHEET_COLUMNS.items() if any(key in row for row in means)}
    rows = [[row.get(key, "-") for key in columns] for row in means]
    show_table(f"Finished sheets of {split} pieces", list(columns.values()), rows)
