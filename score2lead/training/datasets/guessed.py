"""A model's own melodies as labels, so that a scorer can meet real arrangements that nobody has labelled."""

from pathlib import Path

import numpy as np

from score2lead.analysis import Analysis
from score2lead.arrays import classes_of
from score2lead.errors import InputError
from score2lead.score import Array, Score, index_at
from score2lead.selection.melody import Selection
from score2lead.tokens import to_steps
from score2lead.training.datasets.edited import shared_converter
from score2lead.training.piece import Piece, Role, roles_of

_SURE_BAR = 0.6  # the confidence from which a bar is labelled
_FEWEST_NOTES = 40  # of the tune, in such bars
_LOWEST_TUNE = 55  # its middle pitch; a lower line is a riff that was taken for want of a tune


def load(path: Path, model: str) -> Piece:
    """Always for training, since nothing can be measured against a guess."""
    converter = shared_converter(model)
    song = converter.open(path)
    (selection,) = converter.select([song])
    if not isinstance(song.music, Analysis) or not selection or selection.bar_confidence is None:
        raise InputError("only a score's melody can be guessed, and only by a model that knows melody labels")
    score = song.music.score
    roles = guessed_roles(score, selection, selection.bar_confidence)
    tune = score.notes["pitch"][selection.melody[selection.sung]]
    if np.sum(roles == Role.TUNE) < _FEWEST_NOTES or np.median(tune) < _LOWEST_TUNE:
        raise InputError("the model hears no sure tune")
    return Piece(path.name, "guessed", "train", score, roles, song.music.chords)


def guessed_roles(score: Score, selection: Selection, bar_confidence: Array) -> Array:
    """Doubtful bars stay unlabelled, and so do the line's doublings, any of which may be the real one."""
    notes, rows = score.notes, np.arange(len(score.notes))
    line, tune = np.isin(rows, selection.melody), np.isin(rows, selection.melody[selection.sung])
    roles = roles_of(notes, tune)
    roles[line & ~tune] = Role.LEAD
    sound = classes_of(to_steps(notes["onset"]), notes["pitch"] % 12)
    roles[~line & np.isin(sound, sound[line])] = Role.UNLABELLED
    roles[bar_confidence[index_at(score.bars["start"], notes["onset"])] < _SURE_BAR] = Role.UNLABELLED
    return roles
