"""Measuring finished sheets: whole files through `Converter.convert`, as a user would send them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from score2lead.batch.workers import run_locally
from score2lead.evaluation.cases import Song
from score2lead.evaluation.sheet_figures import Figures, sheet_figures
from score2lead.pipeline import Converter

_TIMEOUT_SECONDS = 600


class Result(NamedTuple):
    set: str  # a data set in one layout
    model: str
    piece: str
    figures: Figures  # in percent


def measure_songs(
    songs: Sequence[Song], models: Sequence[str], device: str, jobs: int
) -> Iterator[list[Result] | Exception]:
    """For each song, its results in every layout and with every model, or why it has none."""
    for model in models:
        _converter(model, device).model.verify()
    on_cpu = all(_converter(model, device).model.device == "cpu" for model in models)
    work = (partial(_measure, song, models, device) for song in songs)
    return run_locally(work, jobs if on_cpu else 1, _TIMEOUT_SECONDS, fork=on_cpu)


def summaries(results: Sequence[Result]) -> list[dict[str, Any]]:
    """For each set and model, each figure's mean over the pieces that have labels for it, and how many those are."""
    groups: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    for result in results:
        groups[result.set, result.model].append(result.figures)
    rows = []
    for (name, model), pieces in groups.items():
        columns = {key: [each[key] for each in pieces if key in each] for figures in pieces for key in figures}
        means = {key: round(float(np.mean(values)), 1) for key, values in columns.items()}
        counts = {key: len(values) for key, values in columns.items()}
        rows.append({"set": name, "model": model, "pieces": len(pieces), **means, "labelled": counts})
    return rows


@cache
def _converter(model: str, device: str) -> Converter:
    return Converter(model, device=device)


def _measure(song: Song, models: Sequence[str], device: str) -> list[Result]:
    results = []
    for case in song.cases():
        for model in models:
            shares = sheet_figures(_converter(model, device).convert(case.data), case)
            percent = {name: round(100 * share, 2) for name, share in shares.items()}
            results.append(Result(f"{song.data_set}, {case.layout}", model, song.name, percent))
    return results
