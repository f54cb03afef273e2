"""OpenScore Lieder, where the part with lyrics is the melody."""

from pathlib import Path

import numpy as np

from score2lead.errors import InputError
from score2lead.read import read_file, read_score
from score2lead.score import Array, Score
from score2lead.selection.rests import top_line
from score2lead.training.datasets.splits import catalogue_name, song_split
from score2lead.training.piece import Piece, roles_of, unlabelled

_FEWEST_SYLLABLES = 10


def load(path: Path) -> Piece:
    score = read_score(read_file(path))
    if not score.lyrics:
        raise InputError("has no lyrics to mark the voice")
    roles = voice_roles(score)
    return Piece(catalogue_name(path), "song", song_split(path), score, roles, bars_labelled=True, keys_labelled=True)


def voice_roles(score: Score) -> Array:
    """The highest sung note of each onset. Songs for several voices stay unlabelled, since any of them may lead."""
    singers = np.flatnonzero(np.bincount([lyric.part for lyric in score.lyrics], minlength=1) >= _FEWEST_SYLLABLES)
    if len(singers) != 1:
        return unlabelled(score)
    return roles_of(score.notes, top_line(score.notes, score.notes["part"] == singers[0]))
