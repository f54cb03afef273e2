"""Where labels give the melody, reconstruction chooses only the further notes that `--k` prints beneath it."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import group_maximum
from score2lead.score import Array
from score2lead.tokens import DURATION, PITCH, Events
from score2lead.windows import Inputs


def further_columns(events: Events, given: Array, leads: Array, slots: Array) -> Inputs:
    """`given` marks the chords and one note an onset. Further notes may join those of them that `leads` marks.

    The decoder gets them as the page shows them: within an octave of the melody, and as long as it.
    """
    tokens, group = events.tokens, events.group
    melody = given & leads & ~events.is_chord
    pitch, duration = (group_maximum(group, tokens[:, field] * melody).astype(np.int64) for field in (PITCH, DURATION))
    further = ~events.is_chord & (tokens[:, PITCH] < pitch)
    printed = tokens.copy()
    printed[further, PITCH] = (pitch - (pitch - tokens[:, PITCH]) % 12)[further]
    printed[further, DURATION] = duration[further]
    available = np.bincount(group, given | further).astype(np.int64)[group]
    return {"given": given, "further": further, "printed": printed, "printed_slots": np.minimum(slots, available)}
