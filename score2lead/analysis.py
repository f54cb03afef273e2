"""The stages that need no melody: meter, chords, keys and tokens."""

from __future__ import annotations

from dataclasses import dataclass, replace

from score2lead.chords.keys import find_keys
from score2lead.chords.recognise import recognise_chords
from score2lead.meter import on_a_grid
from score2lead.model.runtime import Model
from score2lead.pitches import Key
from score2lead.score import Array, Doubt, Meter, Score
from score2lead.tokens import Events, tokenize


@dataclass(frozen=True)
class Analysis:
    """A score on its grid, with everything that the scorer needs."""

    score: Score
    chords: Array
    events: Events
    inferred: tuple[str, ...] = ()  # of "beats", "bars" and "key"
    doubts: tuple[Doubt, ...] = ()


def analyse(
    score: Score,
    model: Model,
    meter: Meter | None = None,
    bpm: float | None = None,
    pickup: float | None = None,
    key: Key | None = None,
) -> Analysis:
    score, inferred = on_a_grid(score, model, meter, bpm, pickup)
    logits = model.harmony(score)
    chords = recognise_chords(score, logits)
    keys, estimated = (((0.0, key),), False) if key else find_keys(score, logits, chords)
    score = replace(score, keys=keys)
    return Analysis(score, chords, tokenize(score, chords), (*inferred, *["key"] * estimated))
