"""From the harmony network's outputs to chords that change where a player would change."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import log_softmax, sticky_path
from score2lead.chords import outputs
from score2lead.features.harmony import frame_times
from score2lead.score import CHORD, Array, Score, metrical_levels, run_starts
from score2lead.vocabulary import CLASSES, NO_CHORD_CLASS, SEMITONES

_FOREIGN_BASSES = {"maj": (2, 10, 11), "min": (2, 5, 10), "min7": (5,)}
_SHAPES = [
    (index, bass)
    for index, chord in enumerate(CLASSES[:NO_CHORD_CLASS])
    if chord
    for bass in (*SEMITONES[index], *_FOREIGN_BASSES.get(chord.quality, ()))
]
_QUALITY, _BASS = np.array(_SHAPES).T
# Costs are in nats. A change is cheapest on a downbeat, and dearest between beats.
_CHANGE_COST = np.array([0.1, 0.3, 0.6, 2.0, 4.0, 4.0])
_DOUBT_WEIGHT = 0.3
_SLASH_COST = 0.2


def recognise_chords(score: Score, heard: Array) -> Array:
    """CHORD rows from time 0, one for each change."""
    times, overall = frame_times(score), heard.mean(1)
    qualities = heard[..., outputs.QUALITY].reshape(len(heard), -1)
    joint = log_softmax(np.column_stack([qualities, overall[:, outputs.NO_CHORD]]))
    named = joint[:, :-1].reshape(len(heard), 12, -1)[..., _QUALITY]
    named += log_softmax(heard[..., outputs.BASS])[..., _BASS] - np.float32(_SLASH_COST) * (_BASS > 0)
    gains = np.column_stack([named.reshape(len(heard), -1), joint[:, -1]])
    doubt = np.logaddexp(0, -overall[:, outputs.CHANGE])
    path = sticky_path(gains, _CHANGE_COST[metrical_levels(score.bars, times)] + _DOUBT_WEIGHT * doubt)
    changes = run_starts(path)
    root, shape = np.divmod(path[changes], len(_SHAPES))
    chords = np.zeros(len(root), CHORD)
    chords["start"], chords["root"], chords["bass"] = times[changes], root % 12, (root + _BASS[shape]) % 12
    chords["quality"] = np.where(root == 12, NO_CHORD_CLASS, _QUALITY[shape])
    return chords
