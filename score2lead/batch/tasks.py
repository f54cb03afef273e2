"""The work that a worker does. It returns bytes and writes nothing, so killing it leaves nothing behind."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from score2lead.edits.entries import Edits
from score2lead.edits.table import Table
from score2lead.errors import InputError, ModelError, Score2LeadError
from score2lead.model.folder import digest
from score2lead.model.runtime import Model
from score2lead.options import Options
from score2lead.page import Page
from score2lead.pipeline import Converter
from score2lead.read import read_file
from score2lead.song import Song, sheet_of
from score2lead.write import writer
from score2lead.write.json import summary


class Input(NamedTuple):
    title: str  # to fall back on
    score: Path | bytes  # the file, or its content
    edits: Path | bytes | None = None
    edits_name: str = ""

    def loaded(self) -> tuple[bytes, bytes | None]:
        score = read_file(self.score) if isinstance(self.score, Path) else self.score
        try:
            return score, read_file(self.edits) if isinstance(self.edits, Path) else self.edits
        except InputError as error:
            raise InputError(f"its edits file {error}") from error


@dataclass(frozen=True)
class Request:
    model: str
    device: str
    options: Options
    to: str
    threads: int = 1
    fingerprint: str = ""  # of the model that the caller sees under that name
    for_a_book: bool = False

    @property
    def render(self) -> Callable[[Page], bytes]:
        return import_module("score2lead.write.song_pages").render if self.for_a_book else writer(self.to).render


@dataclass(frozen=True)
class Outcome:
    data: bytes = b""
    fault: str = ""
    seconds: float = 0.0
    figures: dict[str, Any] = field(default_factory=dict)
    input_digest: str = ""  # of the very bytes that were converted
    edits_digest: str = ""
    was_done: bool = False  # by an earlier run

    @property
    def status(self) -> str:
        return "failed" if self.fault else "skipped" if self.was_done else "converted"


def cause_of(error: BaseException) -> str:
    if isinstance(error, Score2LeadError):
        return str(error)
    return (
        "out of memory" if isinstance(error, MemoryError) else f"internal error: {type(error).__name__}: {error}"[:300]
    )


def fingerprint_of(model: Model) -> str:
    """Changes with the weights or shape of any network that a conversion runs, and with nothing else."""
    networks = {}
    for network in ("scorer", "reviser", "harmony", "beats") if model.folder else ("harmony", "beats"):
        config = model.source_of(network).config
        networks[network] = (
            config["files"].get(f"{network}.safetensors"),
            config["networks"].get(network, {}).get("shape"),
        )
    return digest(json.dumps(networks, sort_keys=True).encode())


@lru_cache(maxsize=2)
def _loaded(model: str, device: str, threads: int, options: Options) -> Converter:
    return Converter(model, device=device, threads=threads, **vars(options))


def converter_for(request: Request) -> Converter:
    """Loaded once in each process, and again in a worker that has outlived the model under that name."""
    for _ in range(2):
        converter = _loaded(request.model, request.device, request.threads, request.options)
        if request.fingerprint in ("", fingerprint_of(converter.model)):
            return converter
        _loaded.cache_clear()
    raise ModelError(f"model {request.model} is not the same on this worker as where the batch began")


def convert_group(request: Request, inputs: Sequence[Input]) -> list[Outcome]:
    """One outcome for each input. The group's windows go through the scorer together."""
    converter, began = converter_for(request), time.perf_counter()
    outcomes: dict[int, Outcome] = {}
    songs: dict[int, Song] = {}
    for index, each in enumerate(inputs):
        try:
            score, edits = each.loaded()
            outcomes[index] = Outcome(input_digest=digest(score), edits_digest="" if edits is None else digest(edits))
            corrections = None if edits is None else Edits.from_table(Table.parse(edits, each.edits_name))
            songs[index] = converter.open(score, each.title, corrections)
        except Exception as error:
            outcomes[index] = Outcome(fault=cause_of(error))
    for (index, song), selection in zip(songs.items(), converter.select(list(songs.values()))):
        try:
            page = sheet_of(song, selection).page
            outcomes[index] = replace(outcomes[index], data=request.render(page), figures=summary(page.chart))
        except Exception as error:
            outcomes[index] = Outcome(fault=cause_of(error))
    seconds = (time.perf_counter() - began) / len(inputs)
    return [replace(outcome, seconds=seconds) for outcome in outcomes.values()]
