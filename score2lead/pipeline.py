"""The one module that chains the stages: read, meter, chords, tokens, score, select, notate."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from score2lead.analysis import Analysis, analyse
from score2lead.errors import InputError
from score2lead.model.runtime import Model
from score2lead.notate import notate
from score2lead.options import Options, listed
from score2lead.read import read_file, read_score
from score2lead.read.text import clean
from score2lead.score import Array, Score
from score2lead.selection.hints import find_parts
from score2lead.selection.melody import Selection
from score2lead.selector import Selector
from score2lead.sheet import LeadSheet, PartShare

Source = str | os.PathLike[str] | bytes


class Converter:
    """Loads a model once and converts any number of scores. The keyword options are the fields of `Options`."""

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, device: str = "auto", threads: int = 1, **options: Any
    ) -> None:
        self.options = Options(**options)
        self.model = Model(model, device, threads)
        self.selector = Selector(self.model)
        self.rests = self.selector.can_rest and not self.options.every_onset

    def convert(self, source: Source, title: str = "") -> LeadSheet:
        """From a path or a file's bytes. `title` serves where the file has none, and defaults to its name."""
        analysis = self.analyse(source, title)
        return self.notate(analysis, self.select([analysis])[0])

    def analyse(self, source: Source, title: str = "") -> Analysis:
        if isinstance(source, bytes):
            return self.analyse_score(read_score(source), title)
        try:
            return self.analyse_score(read_score(read_file(Path(source))), title or Path(source).stem)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error

    def analyse_score(self, score: Score, title: str = "") -> Analysis:
        options = self.options
        notes = score.notes[~np.isin(score.notes["part"], find_parts(score, listed(options.ignore_part)))]
        chosen_parts = find_parts(score, listed(options.melody_part))
        if not len(notes) or (chosen_parts and not np.isin(notes["part"], chosen_parts).any()):
            raise InputError("the chosen melody part has no notes" if len(notes) else "every part is ignored")
        score = replace(score, notes=notes, title=score.title or clean(title))
        return analyse(score, self.model, options.meter, options.tempo, options.pickup, options.given_key)

    def outputs(self, analyses: Sequence[Analysis]) -> list[Array]:
        return self.selector.outputs(analyses)

    def select(self, analyses: Sequence[Analysis]) -> list[Selection]:
        budget, wanted = self.options.budget, listed(self.options.melody_part)
        return [
            self.selector.select(each, outputs, budget, find_parts(each.score, wanted), self.rests)
            for each, outputs in zip(analyses, self.outputs(analyses))
        ]

    def notate(self, analysis: Analysis, selection: Selection) -> LeadSheet:
        score = analysis.score
        sheet = notate(score, selection.melody, selection.extras, selection.chords, selection.sung, self.options)
        facts = {
            "beats": f"tempo {sheet.bpm:.0f}",
            "bars": f"meter {sheet.bars[0].meter}",
            "key": f"key {score.keys[0][1].name}",
        }
        return replace(
            sheet,
            parts=_shares(score, sheet),
            inferred=tuple(facts[name] for name in analysis.inferred),
            confidence=selection.confidence if self.rests else None,
        )


def convert(source: Source, model: str | os.PathLike[str] | None = None, **options: Any) -> LeadSheet:
    """One score to one lead sheet. For many, keep a `Converter`."""
    return Converter(model, **options).convert(source)


def _shares(score: Score, sheet: LeadSheet) -> tuple[PartShare, ...]:
    carried = np.bincount([note.source_part for note in sheet.notes], minlength=len(score.parts)) / len(sheet.notes)
    shares = []
    for index, part in enumerate(score.parts):
        pitches = score.notes["pitch"][score.notes["part"] == index]
        extremes = (int(pitches.min()), int(pitches.max())) if len(pitches) else (0, 0)
        shares.append(PartShare(part.name, part.program, len(pitches), *extremes, float(carried[index])))
    return tuple(shares)
