"""The paper's two tables, and this project's own melody and chord figures, as means over pieces in percent."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from score2lead.analysis import Analysis
from score2lead.arrays import evenly_spread
from score2lead.chords.recognise import recognise_chords
from score2lead.errors import InputError
from score2lead.evaluation import metrics
from score2lead.evaluation.cases import labelled_tune, require_split
from score2lead.evaluation.sheet_figures import WHOLE_TUNE
from score2lead.logits import skyline_scores
from score2lead.model.find import SKYLINE
from score2lead.model.runtime import Model
from score2lead.pipeline import Converter
from score2lead.reconstruct import Reconstructor, as_trained, beat_windows, paper_sheet
from score2lead.score import Array, Score
from score2lead.selection.budget import top_k
from score2lead.selection.melody import Selection
from score2lead.selection.rests import rests_at
from score2lead.tokens import Events, note_columns, to_steps, tokenize
from score2lead.training.augment import merged
from score2lead.training.corpus import Entry, open_corpora
from score2lead.training.piece import SHORT_REST, Piece
from score2lead.vocabulary import NO_CHORD_CLASS, is_named

type Figures = dict[str, float]
type Windows = Sequence[tuple[Array, Array]]  # tokens, and the mask of their lead sheet
COPY = "copy"  # the control that hands back the sheet's notes as the score


@dataclass(frozen=True)
class Conditions:
    k: float | None = None  # default: the budget that each model was trained with
    one_track: bool = False
    velocity: bool = True
    windows: int = 4  # reconstructed from each piece, spread evenly; 0 for none
    seed: int = 0
    device: str = "auto"


def pieces_to_measure(corpora: Sequence[Path], split: str) -> list[Entry]:
    require_split(split)
    if not (entries := open_corpora(corpora, split)):
        raise InputError(f"the corpora have no {split} pieces; choose another --split")
    return entries


def converter_for(model: str, conditions: Conditions) -> Converter:
    return as_trained(model, conditions.k, conditions.device)


def as_presented(piece: Piece, conditions: Conditions) -> Piece:
    if not conditions.velocity:
        notes = piece.score.notes.copy()
        notes["velocity"] = 80
        parts = tuple(part._replace(volume=100) for part in piece.score.parts)
        piece = replace(piece, score=replace(piece.score, notes=notes, parts=parts))
    return merged(piece) if conditions.one_track else piece


def evaluate(model: str, entries: Sequence[Entry], conditions: Conditions, advance: Callable[[], None]) -> Figures:
    return with_controls(model, entries, conditions, advance)[model]


def with_controls(
    model: str, entries: Sequence[Entry], conditions: Conditions, advance: Callable[[], None]
) -> dict[str, Figures]:
    """The model's row. One that has a decoder gets rows for its controls, which show what each network adds."""
    converter, reconstructor = converter_for(model, conditions), _reconstructor(model, conditions)
    rows: dict[str, list[Figures]] = defaultdict(list)
    for entry in entries:
        original = entry.load()
        score = as_presented(original, conditions).score
        chords = recognise_chords(score, converter.model.harmony(score))
        events = tokenize(score, chords)
        analysis = Analysis(score, chords, events)
        outputs = converter.selector.outputs([analysis])[0]
        kept = paper_sheet(converter, events, outputs)
        rows[model].append(_densities(events, kept) | _label_figures(original, analysis, outputs, converter))
        if reconstructor:
            spans = beat_windows(events, reconstructor.window)
            spans = [spans[at] for at in evenly_spread(len(spans), conditions.windows)]
            rows[model][-1] |= _rebuilt_figures(events, kept, spans, reconstructor.rebuild)
            rows[f"{model}, {COPY}"].append(_rebuilt_figures(events, kept, spans, _copied))
            if converter.model.folder:
                kept = top_k(
                    skyline_scores(events), events.group, converter.options.budget.slots(events.group, events.is_chord)
                )
                rows[f"{model}, {SKYLINE}"].append(_rebuilt_figures(events, kept, spans, reconstructor.rebuild))
        advance()
    return {
        name: {column: round(100 * value, 2) for column, value in _means(each).items()} | {"k": converter.options.k}
        for name, each in rows.items()
    }


def _densities(events: Events, kept: Array) -> Figures:
    return {"note_density": kept[~events.is_chord].mean(), "chord_density": kept[events.is_chord].mean()}


def _label_figures(piece: Piece, analysis: Analysis, outputs: Array, converter: Converter) -> Figures:
    figures = {}
    if piece.melody_labelled:
        selection = converter.selector.select(analysis, outputs, converter.options.budget)
        figures = melody_figures(piece, analysis.score, selection)
    if piece.chords_labelled:
        named, found = is_named(piece.chords["quality"]), analysis.chords.copy()
        found["root"][found["quality"] == NO_CHORD_CLASS] = -1
        for name, fields in (("root", ("root",)), ("chord", ("root", "quality", "bass"))):
            figures[name] = metrics.chord_accuracy(piece.chords, found, analysis.score.end, fields, named)
    return figures


def _copied(windows: Windows) -> list[Array]:
    return [tokens[kept] for tokens, kept in windows]


def _rebuilt_figures(
    events: Events, kept: Array, spans: Sequence[slice], rebuild: Callable[[Windows], list[Array]]
) -> Figures:
    windows = [(events.tokens[span], kept[span]) for span in spans]
    pairs = zip(windows, rebuild(windows))
    return _densities(events, kept) | _means([reconstruction_figures(tokens, again) for (tokens, _), again in pairs])


def _reconstructor(model: str, conditions: Conditions) -> Reconstructor | None:
    loaded = Model(model, conditions.device)
    if not conditions.windows or not loaded.folder or "decoder" not in loaded.folder.shapes:
        return None
    return Reconstructor(loaded, conditions.seed)


def _means(rows: Sequence[Figures]) -> Figures:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: float(np.mean(values)) for name, values in columns.items()}


def reconstruction_figures(original: Array, rebuilt: Array) -> Figures:
    columns = [note_columns(tokens)[:3] for tokens in (original, rebuilt)]
    first, last = columns[0][0].min() // 12 * 12, (columns[0][0] + columns[0][1]).max()
    rolls = [
        metrics.piano_roll(np.maximum(step - first, 0), length, pitch, last - first) for step, length, pitch in columns
    ]
    classes = [metrics.fold_octaves(roll) for roll in rolls]
    figures = (
        metrics.mute(rolls[0], rolls[1]),
        metrics.mute(classes[0], classes[1]),
        metrics.jaccard(*rolls),
        metrics.jaccard(*classes),
    )
    return dict(zip(("mute", "pc_mute", "jaccard", "pc_jaccard"), figures))


def melody_figures(labelled: Piece, score: Score, selection: Selection) -> Figures:
    """Against the tune as it stood before any merging."""
    true = labelled_tune(labelled)
    tune = score.notes[selection.melody[selection.sung]]
    line, sheet = score.notes[selection.melody], score.notes[np.append(selection.melody, selection.extras[:, 1])]
    steps = int(to_steps(np.array(score.end))) + 1
    rolls = [
        metrics.piano_roll(to_steps(notes["onset"]), np.maximum(to_steps(notes["duration"]), 1), notes["pitch"], steps)
        for notes in (true, sheet)
    ]
    line = line[rests_at(line, true) < SHORT_REST]

    def cells(notes: Array, pitches: int) -> Array:
        return np.unique(to_steps(notes["onset"]) * 128 + notes["pitch"] % pitches)

    f1 = metrics.note_f1(cells(true, 12), cells(line, 12))
    figures = {
        "melody_mute": metrics.mute(rolls[0], rolls[1], True),
        "melody_pc_mute": metrics.mute(metrics.fold_octaves(rolls[0]), metrics.fold_octaves(rolls[1]), True),
        "melody_f1": f1,
        "strict_f1": metrics.note_f1(cells(true, 128), cells(tune, 128)),
        "whole": float(f1 >= WHOLE_TUNE),
    }
    if selection.confidence is None:
        return figures
    return figures | {"confidence": selection.confidence, "confidence_error": abs(selection.confidence - f1)}
