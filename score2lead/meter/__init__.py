"""Putting a Score on a trustworthy grid of beats and bars. A MIDI header is only evidence."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np

from score2lead.meter.beats import follow_beats
from score2lead.meter.downbeats import (
    COMPOUND_METERS,
    SIMPLE_METERS,
    Barring,
    barred,
    best_barring,
    confirms_header,
    contradicts_header,
    hear_downbeats,
    shifted,
)
from score2lead.meter.grid import NEGLIGIBLE_OFFSET, grid_offset, has_default_tempo
from score2lead.score import Array, Clock, Meter, Score

# Nats that a bar of another length must gain. A tracker may slip a beat, and a sequencer cannot.
_ODD_BAR_COST, _ODD_BAR_COST_TRACKED = 30.0, 18.0
_FEWEST_TRACKED_NOTES, _OPENING_QUARTERS = 6, 96


class Listener(Protocol):
    def harmony(self, score: Score, with_bars: bool = True) -> Array: ...

    def beats(self, score: Score) -> Array: ...


def on_a_grid(
    score: Score, listener: Listener, meter: Meter | None = None, bpm: float | None = None, pickup: float | None = None
) -> tuple[Score, list[str]]:
    """The score on its own beats and bars, and which of "beats" and "bars" had to be inferred."""
    offset = 0.0 if score.engraved or len(score.notes) < _FEWEST_TRACKED_NOTES else grid_offset(score)
    # Someone who set a tempo and entered notes exactly on the beat was looking at the bar lines.
    is_sequenced = offset is not None and abs(offset) < 0.004 and not has_default_tempo(score)
    offset = 0.0 if offset and abs(offset) < NEGLIGIBLE_OFFSET else offset
    declared = _declared_meters(score)
    meters, inferred = SIMPLE_METERS | COMPOUND_METERS, []
    if offset is None:
        score, compound = follow_beats(score, listener.beats(score), meter, bpm)
        meters, inferred = COMPOUND_METERS if compound else SIMPLE_METERS, ["beats"]
    elif offset:
        score = shifted(score, 1 - offset)
    if offset is not None and bpm and (scale := _change_of_note_values(score, bpm)) != 1:
        score = score.retimed(lambda times: times * scale, Clock(score.clock.quarters * scale, score.clock.seconds))
        offset = None
    believable = offset == 0 and bool(declared) and (meter is None or declared == {meter})
    if pickup is None and believable and (score.engraved or meter or len(declared) > 1 or _opens_well(score, listener)):
        return score, inferred

    heard = hear_downbeats(score, listener.harmony)
    cost = _ODD_BAR_COST_TRACKED if inferred else _ODD_BAR_COST
    barring = best_barring(heard, {meter: 0.0} if meter else meters, cost)
    same_count = all((barring.meter.beats % 3 == 0) == (each.beats % 3 == 0) for each in declared)
    keeps_header = believable and ((is_sequenced and same_count) or not contradicts_header(score, heard, barring))
    if pickup is not None:
        first_downbeat = np.round(score.notes["onset"][:1] * 12) / 12 + pickup
        barring = Barring(
            Meter(*score.bars[["beats", "unit"]][0].tolist()) if keeps_header else barring.meter, first_downbeat
        )
    elif keeps_header:
        return score, inferred
    return barred(score, barring), [*inferred, "bars"] if pickup is None or not meter else inferred


def _opens_well(score: Score, listener: Listener) -> bool:
    """Whether the opening plainly has its downbeats on the declared bar lines, which saves hearing the rest."""
    opening = score.notes[score.notes["onset"] < score.notes["onset"][0] + _OPENING_QUARTERS]
    if len(opening) == len(score.notes):
        return False
    score = replace(score, notes=opening, drums=score.drums[score.drums["onset"] < opening["onset"][-1]])
    return confirms_header(score, hear_downbeats(score, listener.harmony))


def _declared_meters(score: Score) -> set[Meter]:
    """Empty where the file has no meter, or mostly the one-beat placeholder."""
    if not score.meter_declared or (np.mean(score.bars["beats"] == 1) > 0.5 and not score.engraved):
        return set()
    return {Meter(*meter) for meter in score.bars[["beats", "unit"]].tolist()}


def _change_of_note_values(score: Score, bpm: float) -> float:
    """Asking for twice or half the file's tempo means the same music in longer or shorter notes."""
    ratio = bpm / score.clock.typical_bpm(0, score.end)
    return next((scale for scale in (0.5, 2.0) if abs(ratio / scale - 1) < 0.04 and not score.engraved), 1.0)
