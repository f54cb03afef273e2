"""The few stretches where the chords are likeliest to be wrong, with the next best chords for each."""

import numpy as np

from score2lead.arrays import sigmoid
from score2lead.chords.recognise import ChordChances
from score2lead.features.harmony import FRAMES_A_QUARTER
from score2lead.score import Array, Doubt, Score, run_starts
from score2lead.vocabulary import is_named

_ROOT_FIT = (6.5, -10.5)  # a logistic fit on validation pieces: its bias, and the weight of the root's mean chance
_WORTH_TELLING = 0.4  # the least risk
_SHORTEST = 2.0  # quarter notes; a passing chord is not worth a look
_MOST_DOUBTS = 3


def chord_doubts(score: Score, chords: Array, chances: ChordChances) -> tuple[Doubt, ...]:
    """Wrong means on another root, which is what a band would hear. Neighbouring doubtful chords make one doubt."""
    firsts = np.round(chords["start"] * FRAMES_A_QUARTER).astype(int)
    lengths = np.diff(firsts, append=len(chances.of_plain))
    means = np.add.reduceat(np.exp(chances.of_plain), firsts) / lengths[:, None, None]  # [chords, roots, classes]
    own = np.arange(len(chords)), chords["root"]
    risks = sigmoid(_ROOT_FIT[0] + _ROOT_FIT[1] * means[own].sum(1)) * is_named(chords["quality"])
    means[own] = 0
    runners_up = chords.copy()
    runners_up["root"], place = np.divmod(means.reshape(len(chords), -1).argmax(1), means.shape[2])
    runners_up["bass"], runners_up["quality"] = runners_up["root"], chances.plain[place]
    edges, ends = np.flatnonzero(run_starts(risks >= _WORTH_TELLING)), np.append(chords["start"][1:], score.end)
    doubts = [
        Doubt(
            float(chords["start"][at]),
            float(ends[to - 1]),
            "chords",
            round(float(risks[at:to].mean()), 2),
            runners_up[at:to],
        )
        for at, to in zip(edges, [*edges[1:], len(chords)])
        if risks[at] >= _WORTH_TELLING and ends[to - 1] - chords["start"][at] >= _SHORTEST
    ]
    worst = sorted(doubts, key=lambda doubt: -doubt.risk * (doubt.end - doubt.start))[:_MOST_DOUBTS]
    return tuple(sorted(worst, key=lambda doubt: doubt.start))
