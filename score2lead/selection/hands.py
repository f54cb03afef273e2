"""A keyboard that was split into two tracks at one key. A tune crosses such a split freely."""

from dataclasses import replace

import numpy as np

from score2lead.score import Score
from score2lead.selection.hints import declared_melody_parts

_WIDEST_GAP = 2  # semitones between the tracks, which is a step of the scale


def with_hands_joined(score: Score) -> Score:
    """Both tracks as the upper one's part, with every row in its place. The split says nothing that pitch does not."""
    notes = score.notes
    lower, upper = notes["part"][[notes["pitch"].argmin(), notes["pitch"].argmax()]]
    is_upper = notes["part"] == upper
    if len(np.unique(notes["part"])) != 2 or lower == upper or score.parts[lower].program != score.parts[upper].program:
        return score
    if not 0 < notes["pitch"][is_upper].min() - notes["pitch"][~is_upper].max() <= _WIDEST_GAP:
        return score
    if declared_melody_parts(score):
        return score
    joined = notes.copy()
    joined["part"] = upper
    return replace(score, notes=joined)
