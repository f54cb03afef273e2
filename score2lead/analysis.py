"""The stages that need no melody: meter, chords, keys and tokens."""

from dataclasses import dataclass

from score2lead.chords.doubts import chord_doubts
from score2lead.chords.keys import find_keys, in_keys
from score2lead.chords.recognise import ChordChances, decoded_chords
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
    grid = on_a_grid(score, model, meter, bpm, pickup)
    logits = grid.logits or model.harmony(grid.score)
    chances = ChordChances(logits)
    chords = decoded_chords(grid.score, logits, chances)
    keys, is_estimated = (((0.0, key),), False) if key else find_keys(grid.score, logits, chords)
    keyed = in_keys(grid.score, keys)
    inferred = (*grid.inferred, "key") if is_estimated else grid.inferred
    doubts = (*grid.doubts, *chord_doubts(keyed, chords, chances))
    return Analysis(keyed, chords, tokenize(keyed, chords), inferred, doubts)
