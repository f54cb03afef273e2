"""The four ways to a tune: the user chose its parts, the file names them, it is all there is, or it must be found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from score2lead.arrays import logit, sigmoid
from score2lead.score import Array, Score, index_at
from score2lead.selection.hints import declared_melody_parts, has_a_syllable
from score2lead.selection.line import best_line
from score2lead.selection.rests import has_inner_voices, is_one_line, rest_lengths, top_line
from score2lead.tokens import to_steps

_HANDOVER, INTERLUDE = 3.0, 6.0  # quarter notes of rest before another singer, or an instrument, may lead
_BLEND = 0.5  # of the chance to lead, in the chance to be the tune
_STRETCH = 4  # quarter notes
_LEAST_COVERAGE = 0.5  # of the stretches in which anything plays
_LEAST_SUNG = 0.25  # of the line's notes
_FAVOURITE_BIASES = (1.5, 3, 5, 8)  # added to logits


class Chances(NamedTuple):
    """For each note of the Score."""

    lead: Array  # to be in the leading line, sung or played
    tune: Array  # to be in the main tune


class Line(NamedTuple):
    """Masks over the notes of the Score."""

    notes: Array
    sung: Array  # those of them that are the main tune
    chances: Chances  # certain, where the user or the file has said
    heard: Array | None = None  # those that are likely to be a tune at all; None where the user or the file has said


def notes_to_score(score: Score, chosen_parts: Sequence[int]) -> Array:
    """The notes whose chances `tune_of` reads. The scorer may skip the rest."""
    notes = score.notes
    declared = [] if chosen_parts else declared_melody_parts(score)
    if any(has_inner_voices(notes, notes["part"] == part) for part in chosen_parts or declared):
        return np.ones(len(notes), bool)
    if len(declared) == 1:
        return rest_lengths(notes, top_line(notes, notes["part"] == declared[0])) >= INTERLUDE
    return np.full(len(notes), bool(declared) or not (chosen_parts or is_one_line(notes)))


def tune_of(score: Score, chances: Chances, chosen_parts: Sequence[int]) -> Line:
    notes = score.notes
    if chosen_parts:
        return _given(_parts_in_turn(score, chances, chosen_parts))
    if declared := declared_melody_parts(score):
        return _declared(score, chances, declared)
    if is_one_line(notes):
        return _given(top_line(notes, np.ones(len(notes), bool)))
    line = _found(notes, chances)
    return line._replace(sung=line.sung | (line.notes & has_a_syllable(score)))


def _given(tune: Array) -> Line:
    return Line(tune, tune, Chances(tune.astype(float), tune.astype(float)))


def _declared(score: Score, chances: Chances, parts: Sequence[int]) -> Line:
    """The likeliest of the parts first, and in their long rests whatever leads."""
    notes = score.notes
    tune = _parts_in_turn(score, chances, sorted(parts, key=lambda part: -chances.tune[notes["part"] == part].mean()))
    interludes = _best(notes, chances.lead * (rest_lengths(notes, tune) >= INTERLUDE))
    return _given(tune)._replace(notes=tune | interludes)


def _found(notes: Array, chances: Chances) -> Line:
    leading = _best(notes, chances.lead)
    if not _covers_enough(notes, leading):
        return _favouring_one_part(notes, chances)
    # Fills lead only in the tune's long rests, and its breaths stay empty.
    tune = _best(notes, chances.tune + _BLEND * (chances.lead - chances.tune))
    line = np.where(rest_lengths(notes, tune & (chances.tune > 0.5)) >= INTERLUDE, leading, tune)
    return _sung_where_likely(line, chances)


def _favouring_one_part(notes: Array, chances: Chances) -> Line:
    """Every piece has a tune for a fair part of its length. Where the network finds too little, as it may in music
    unlike any it knows, the part that it likes best is given ever more weight."""
    liking = np.bincount(notes["part"], chances.lead) / np.sqrt(np.bincount(notes["part"]) + 1)
    favourite = notes["part"] == liking.argmax()
    for bias in _FAVOURITE_BIASES:
        line = _best(notes, sigmoid(logit(chances.lead) + bias * favourite))
        if _covers_enough(notes, line):
            break
    return _sung_where_likely(line if line.any() else top_line(notes, favourite), chances)


def _sung_where_likely(line: Array, chances: Chances) -> Line:
    """A piece is not all introduction. Where hardly a note is likely to be the tune, what leads is the tune."""
    sung = line & (chances.tune > 0.5)
    if sung.sum() < _LEAST_SUNG * line.sum():
        return Line(line, line, Chances(chances.lead, chances.lead), sung)
    return Line(line, sung, chances, sung)


def _covers_enough(notes: Array, line: Array) -> bool:
    stretch = notes["onset"] // _STRETCH
    return len(np.unique(stretch[line])) >= _LEAST_COVERAGE * len(np.unique(stretch))


def _best(notes: Array, chance: Array) -> Array:
    line = np.zeros(len(notes), bool)
    line[best_line(notes, to_steps(notes["onset"]), chance)] = True
    return line


def _parts_in_turn(score: Score, chances: Chances, parts: Sequence[int]) -> Array:
    """The first part's line, with each later part wherever those before it rest."""
    line = np.zeros(len(score.notes), bool)
    for part in parts:
        line |= _line_of(score, chances, part) & (rest_lengths(score.notes, line) >= _HANDOVER)
    return line


def _line_of(score: Score, chances: Chances, part: int) -> Array:
    """A part's top line. Of several voices the leading one is taken, in each bar in which the scorer hears one."""
    notes, is_own = score.notes, score.notes["part"] == part
    if not has_inner_voices(notes, is_own):
        return top_line(notes, is_own)
    leading, bar = _best(notes, chances.lead * is_own), index_at(score.bars["start"], to_steps(notes["onset"]) / 12)
    return np.where(np.isin(bar, bar[leading]), leading, top_line(notes, is_own))
