"""How likely the tempo and the bar lines are to be wrong, and what they would be instead."""

import numpy as np

from score2lead.arrays import sigmoid
from score2lead.features.beats import FRAMES_A_SECOND
from score2lead.features.outputs import BEAT_PERIODS
from score2lead.meter.bars import Barring
from score2lead.meter.beats import Tracked, period_belief
from score2lead.meter.downbeats import Accents
from score2lead.score import Array, Doubt, Score

_WORTH_TELLING = 0.3  # the least risk
_SAME_TEMPO = 1.3  # the ratio within which a period is only drift
_SAME_BARRING = 0.9  # the share of the bar lines
# Logistic fits on validation pieces. The first number is the bias, and the others weigh the evidence.
_TEMPO_FIT = (4.5, -7.7)
_BAR_LINE_FIT = (7.3, -9.7, 0.3, -6.4)


def tempo_doubts(score: Score, tracked: Tracked) -> tuple[Doubt, ...]:
    """Wrong means at another level, such as twice or half the speed."""
    frames_at_one_bpm = FRAMES_A_SECOND * 60 * tracked.quarters_a_beat
    ratios = BEAT_PERIODS * score.clock.typical_bpm(0, score.end) / frames_at_one_bpm
    is_chosen, belief = np.abs(np.log(ratios)) < np.log(_SAME_TEMPO), period_belief(tracked.logits)
    risk = _risk(_TEMPO_FIT, belief[is_chosen].sum() / belief.sum())
    runner_up = round(frames_at_one_bpm / BEAT_PERIODS[(belief * ~is_chosen).argmax()])
    return (Doubt(0.0, score.end, "tempo", risk, runner_up),) if risk >= _WORTH_TELLING else ()


def bar_line_doubts(
    score: Score, accents: Accents, chosen: Barring, others: list[Barring], is_declared: bool
) -> tuple[Doubt, ...]:
    """Wrong means that more than a tenth of the bar lines are. Times are those of `score`, before any move."""
    steps = np.arange(0.5, chosen.meter.quarters, 0.5)
    rivals = [*others, *(Barring(chosen.meter, chosen.downbeats + step) for step in steps)]
    rivals = [each for each in rivals if _shared(each.downbeats, chosen.downbeats) < _SAME_BARRING]
    if not rivals:
        return ()
    rival = max(rivals, key=lambda each: accents.fit_of(each.downbeats))
    risk = _risk(_BAR_LINE_FIT, accents.chance_at(chosen.downbeats), accents.chance_at(rival.downbeats), is_declared)
    pickup = (rival.downbeats[0] - np.round(score.notes["onset"][0] * 12) / 12) % rival.meter.quarters
    doubt = Doubt(0.0, score.end, "bar lines", risk, (rival.meter, round(float(pickup), 4)))
    return (doubt,) if risk >= _WORTH_TELLING else ()


def _shared(these: Array, those: Array) -> float:
    return len(np.intersect1d(these.round(1), those.round(1))) / max(len(these), len(those))


def _risk(fit: tuple[float, ...], *evidence: float) -> float:
    return round(float(sigmoid(np.dot(fit, (1, *evidence)))), 2)
