"""The one module that chains the stages: read, meter, chords, score, select, transcribe and edit."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from score2lead.analysis import Analysis, analyse
from score2lead.edits.entries import Edits, EditsSource
from score2lead.errors import InputError, naming
from score2lead.model.runtime import Model, converting_device
from score2lead.options import Options, listed
from score2lead.read import read_file, read_score
from score2lead.read.song import read_song
from score2lead.score import Score
from score2lead.selection.budget import Budget
from score2lead.selection.hints import find_parts
from score2lead.selection.melody import Selection
from score2lead.selector import Selector
from score2lead.sheet import LeadSheet
from score2lead.song import Song, sheet_of, titled
from score2lead.transcribe.bars import without_count_in

type Source = str | os.PathLike[str] | bytes


class Converter:
    """Loads a model once and converts any number of scores. The keyword options are the fields of `Options`."""

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, device: str = "auto", threads: int = 1, **options: Any
    ) -> None:
        self.options = Options(**options)
        self.model = Model(model, converting_device(device), threads)
        self.selector = Selector(self.model)

    def convert(self, source: Source, title: str = "", edits: EditsSource | None = None) -> LeadSheet:
        """From a path or a file's bytes. `title` serves where the file has none, and defaults to its name.

        `edits` is an edits file or a mapping with its keys, and defaults to the file beside the source.
        """
        song = self.open(source, title, None if edits is None else Edits.of(edits))
        return sheet_of(song, self.select([song])[0])

    def open(self, source: Source, title: str = "", edits: Edits | None = None) -> Song:
        if isinstance(source, bytes):
            return self._song(source, title, edits)
        with naming(source):
            return self._song(read_file(Path(source)), title or Path(source).stem, edits or Edits.beside(Path(source)))

    def _song(self, data: bytes, name: str, edits: Edits | None) -> Song:
        options = edits.options(self.options) if edits else self.options
        keeps_bars = options.meter is None and options.pickup is None
        music = (read_song if keeps_bars else read_score)(data, options.encoding)
        analysed = self.analyse(titled(music, name), options) if isinstance(music, Score) else music
        return Song(analysed, options, edits.bars if edits else (), name)

    def analyse(self, score: Score, options: Options | None = None) -> Analysis:
        options = options or self.options
        notes = score.notes[~np.isin(score.notes["part"], find_parts(score, listed(options.ignore_part)))]
        chosen_parts = find_parts(score, listed(options.melody_part))
        if not len(notes) or (chosen_parts and not np.isin(notes["part"], chosen_parts).any()):
            raise InputError("the chosen melody part has no notes" if len(notes) else "every part is ignored")
        score = replace(score, notes=notes)
        score = score if notes["part"][0] in chosen_parts else without_count_in(score)
        return analyse(score, self.model, options.meter, options.tempo, options.pickup, options.given_key)

    def select(self, songs: Sequence[Song]) -> list[Selection | None]:
        """None for a lead sheet, for which no network is loaded."""
        selections: list[Selection | None] = [None] * len(songs)
        groups: dict[tuple[Budget, bool], list[tuple[int, Analysis, list[int]]]] = {}
        for index, song in enumerate(songs):
            if isinstance(song.music, Analysis):
                parts = find_parts(song.music.score, listed(song.options.melody_part))
                groups.setdefault((song.options.budget, not song.options.every_onset), []).append(
                    (index, song.music, parts)
                )
        for (budget, rests), group in groups.items():
            indices, analyses, chosen_parts = zip(*group)
            for index, each in zip(indices, self.selector.selections(analyses, budget, chosen_parts, rests)):
                selections[index] = each if self.selector.can_rest else each.unassessed()
        return selections


def convert(
    source: Source, model: str | os.PathLike[str] | None = None, *, edits: EditsSource | None = None, **options: Any
) -> LeadSheet:
    """One score to one lead sheet. For many, keep a `Converter`."""
    return Converter(model, **options).convert(source, edits=edits)
