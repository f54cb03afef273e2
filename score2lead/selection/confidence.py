"""How much of the chosen line is right, by bar and by song, and which stretches are worth checking."""

import numpy as np

from score2lead.arrays import classes_of, group_maximum, logit, sigmoid
from score2lead.score import MISSING_TUNE, Array, Doubt, Score, index_at
from score2lead.selection.cases import Line
from score2lead.selection.rests import rest_lengths
from score2lead.tokens import to_steps

_TEMPERATURE = 1.35  # by which the logits are too sure on validation pieces
_INTERLUDE = 4.0  # quarter notes without the tune, in which no line is wrong
_A_REST = 1.0  # right notes that every bar starts with, so that an empty one is doubted only if a note is likely
_DOUBTFUL_BAR = 0.75
_FEWEST_ERRORS = 3.0  # expected wrong or missing notes in a stretch, for it to be worth a look
_GAP_BARS = 1  # good bars that a doubtful stretch runs through
# The scorer knows bands mostly from simulation. Real ones have about so many times the errors that it expects.
# They lie in the choice of a whole part, so no bar shows them.
_ERRORS_OF_A_BAND = 1.5
# Of the bars that are played. A tenth of real band tunes are as sparse, and so are the fills of a backing track.
_SPARSE_TUNE, _BACKING_TRACK_RISK = 0.4, 0.5


def assess(score: Score, melody: Array, line: Line) -> tuple[float, Array, tuple[Doubt, ...]]:
    """The expected F1 of the melody's notes by onset and pitch class, the same for each bar, and the doubts."""
    notes = score.notes
    bar = index_at(score.bars["start"], to_steps(notes["onset"]) / 12)
    right, wrong, missed = _expected_counts(notes, melody, line)
    hits, errors = (np.bincount(bar, each, len(score.bars)) for each in (2 * right, wrong + missed))
    by_bar = (hits + _A_REST) / (hits + errors + _A_REST)
    doubts = []
    for first, last in _runs(by_bar < _DOUBTFUL_BAR):
        bars, inside = slice(first, last + 1), (bar >= first) & (bar <= last)
        if errors[bars].sum() >= _FEWEST_ERRORS:
            start, end = score.bars["start"][first], score.bars["start"][last] + score.bars["length"][last]
            risk = errors[bars].sum() / (hits[bars] + errors[bars]).sum()
            runner_up = _runner_up(notes["part"][inside], wrong[inside], missed[inside])
            doubts.append(Doubt(float(start), float(end), "melody", float(risk), runner_up))
    if line.heard is not None and len(np.unique(bar[line.heard])) < _SPARSE_TUNE * len(np.unique(bar)):
        doubts.append(Doubt(0.0, score.end, MISSING_TUNE, _BACKING_TRACK_RISK))
    all_errors = errors.sum() * (_ERRORS_OF_A_BAND if len(score.drums) else 1)
    return float(hits.sum() / max(hits.sum() + all_errors, 1e-6)), by_bar, tuple(doubts)


def _expected_counts(notes: Array, melody: Array, line: Line) -> tuple[Array, Array, Array]:
    """For each note, its chance to be a right note of the melody, a wrong one, and a missing one."""
    onset = np.unique(to_steps(notes["onset"]), return_inverse=True)[1]
    sound = classes_of(onset, notes["pitch"] % 12)  # doublings are one sound
    lead, tune = (sigmoid(logit(chance) / _TEMPERATURE) for chance in line.chances)
    written = np.zeros(len(notes), bool)
    written[melody] = True
    judged = written & (rest_lengths(notes, written & line.sung) < _INTERLUDE)
    right = group_maximum(sound, lead)
    # The likeliest note stands for its sound, and an onset holds at most one note of the tune.
    is_best = tune == group_maximum(sound, tune)
    missed = tune * is_best / np.bincount(sound, is_best)[sound] * ~np.isin(sound, sound[melody])
    return right * judged, (1 - right) * judged, missed / np.maximum(np.bincount(onset, missed), 1)[onset]


def _runs(marked: Array) -> list[tuple[int, int]]:
    rows = np.flatnonzero(marked)
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > _GAP_BARS + 1) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs if len(run)]


def _runner_up(part: Array, wrong: Array, missed: Array) -> int | None:
    """The part that holds most of what may be missing; rests, where little is missing beside what may be wrong."""
    by_part = np.bincount(part, missed)
    return int(by_part.argmax()) if 4 * by_part.max() > wrong.sum() else None
