"""Phrase labels that lead sheets give away: a tune of 16, 24 or 32 bars has a section every eight."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from score2lead.chart import TICKS, Chart, Note, Texture, only_changes
from score2lead.errors import InputError
from score2lead.pipeline import Converter
from score2lead.score import Clock
from score2lead.training.datasets.splits import stem_split
from score2lead.training.form import Example, example_of

_SECTION, _SHORTEST_TUNE = 8, 16  # bars
_PERFORMANCES = 4  # of each sheet, which makes them about as many as the labelled songs
_INTRODUCTIONS = (0, 2, 4, 4, 5, 8, 9)  # bars


def sheet_examples(folder: Path, converter: Converter, seed: int) -> list[Example]:
    """From the lead sheets that are for training."""
    paths = [path for path in sorted(folder.rglob("*.mxl")) if stem_split(path) == "train"]
    rng, examples = np.random.default_rng(seed), []
    for sheet in (converter.convert(path).chart for path in paths):
        if (first := first_full_bar(sheet)) is not None:
            examples += [_performance(sheet, first, rng) for _ in range(_PERFORMANCES)]
    if not examples:
        raise InputError(f"{folder} has no .mxl lead sheets in even sections")
    return examples


def first_full_bar(sheet: Chart) -> int | None:
    """The bar after any pickup, or None where the tune is not in even sections."""
    if not sheet.notes or len({bar.length for bar in sheet.bars[1:]}) > 1 or len(sheet.bars) < _SHORTEST_TUNE:
        return None
    first = len(sheet.bars) % _SECTION
    is_short, is_late = sheet.bars[0].is_short, sheet.notes[0].start > 0
    return first if (first == 1 and (is_short or is_late)) or (first == 0 and not is_short) else None


def _performance(sheet: Chart, first: int, rng: Generator) -> Example:
    """A few choruses, after an introduction that is made of the tune's last bars."""
    model, head = sheet.bars[first], sheet.end - sheet.bars[first].start
    opening, choruses = model.length * max(int(rng.choice(_INTRODUCTIONS)), first), int(rng.choice([1, 2, 2, 3]))
    shifts = [opening - model.start + head * chorus for chorus in range(-1, choruses)]
    notes: list[Note] = []
    for chorus, shift in list(enumerate(shifts, -1))[rng.integers(2) :]:
        own = [note._replace(start=note.start + shift, sung=chorus >= 0) for note in sheet.notes]
        notes = [note for note in notes if note.start < own[0].start] + [note for note in own if note.start >= 0]
    end = opening + head * choruses
    # The band's playing says little about these sections, and the network must not tell them from songs by its absence.
    bars = [
        model._replace(start=start, texture=Texture(frozenset(), *rng.integers(20, 60, 3).tolist()))
        for start in range(0, end, model.length)
    ]
    chords = only_changes([(max(at + shift, 0), chord) for shift in shifts for at, chord in sheet.chords])
    clock = Clock.from_tempos([(0, rng.uniform(70, 180) * model.length / (4 * TICKS))])
    played = replace(sheet, notes=tuple(notes), chords=chords, bars=tuple(bars), clock=clock, marks=())
    starts = sorted({0, *range(opening, end, _SECTION * model.length)})
    return example_of(played, [[(at, "") for at in starts]])
