"""The work that a worker does. It returns bytes and writes nothing, so killing it leaves nothing behind."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from score2lead.errors import Score2LeadError
from score2lead.options import Options
from score2lead.pipeline import Analysis, Converter
from score2lead.read import read_file
from score2lead.write.json import summary

Input = tuple[str, Path | bytes]  # a title to fall back on, and the file or its content


@dataclass(frozen=True)
class Request:
    model: str
    device: str
    options: Options
    to: str
    threads: int = 1


@dataclass(frozen=True)
class Outcome:
    data: bytes = b""
    fault: str = ""
    seconds: float = 0.0
    figures: dict[str, Any] = field(default_factory=dict)


def cause_of(error: BaseException) -> str:
    if isinstance(error, Score2LeadError):
        return str(error)
    return (
        "out of memory" if isinstance(error, MemoryError) else f"internal error: {type(error).__name__}: {error}"[:300]
    )


@lru_cache(maxsize=2)
def converter_for(request: Request) -> Converter:
    return Converter(request.model, device=request.device, threads=request.threads, **asdict(request.options))


def convert_group(request: Request, inputs: Sequence[Input]) -> list[Outcome]:
    """One outcome for each input. The group's windows go through the scorer together."""
    converter, began = converter_for(request), time.perf_counter()
    faults: dict[int, str] = {}
    analyses: dict[int, Analysis] = {}
    for index, (title, source) in enumerate(inputs):
        try:
            analyses[index] = converter.analyse(source if isinstance(source, bytes) else read_file(source), title)
        except Exception as error:
            faults[index] = cause_of(error)
    results = {}
    for (index, analysis), selection in zip(analyses.items(), converter.select(list(analyses.values()))):
        try:
            sheet = converter.notate(analysis, selection)
            results[index] = sheet.render(request.to), summary(sheet)
        except Exception as error:
            faults[index] = cause_of(error)
    seconds = (time.perf_counter() - began) / len(inputs)
    return [
        Outcome(results[index][0], "", seconds, results[index][1])
        if index in results
        else Outcome(b"", faults[index], seconds)
        for index in range(len(inputs))
    ]
