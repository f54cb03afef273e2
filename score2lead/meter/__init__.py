"""Putting a Score on a trustworthy grid of beats and bars. A MIDI header is only evidence."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from score2lead.errors import OptionError
from score2lead.features.harmony import FRAMES_A_QUARTER, frame_times
from score2lead.features.outputs import BeatLogits, HarmonyLogits
from score2lead.meter import header
from score2lead.meter.bars import Barring, barred, opening_meter, shifted
from score2lead.meter.beats import Tracked, follow_beats
from score2lead.meter.doubts import bar_line_doubts, tempo_doubts
from score2lead.meter.downbeats import (
    HANDICAPS,
    Accents,
    format_1_accents,
    odd_bar_costs,
    ranked_barrings,
    with_the_playing,
)
from score2lead.meter.grid import NEGLIGIBLE_OFFSET, grid_offset, has_default_tempo, is_in_triplets
from score2lead.meter.returns import with_returns_alike
from score2lead.score import EPSILON, Array, Clock, Doubt, Meter, Score
from score2lead.selection.rests import is_one_line
from score2lead.shape import Shape

# Nats that a bar of another length must gain. A tracker may slip a beat, and a sequencer cannot.
_ODD_BAR_COST, _ODD_BAR_COST_TRACKED = 30.0, 9.0
_UNCOUNTABLE_BPM = 400  # the fastest bebop stays under it, and a quarter of it is an easy pace
_DEFAULT_METER = Meter(4, 4)  # which sequencers write when nobody chose one
_FEWEST_TRACKED_NOTES = 6
_EXACT_OFFSET = 0.004  # quarter notes: a tick or two
_SAME_TEMPO = 0.04  # as a share
_DOTTED = 1.5
_PICKUP_STEPS = 12  # to a quarter note: the grid on which the first note is taken to lie


class Listener(Protocol):
    def shape_of(self, network: str) -> Shape: ...

    def harmony(self, score: Score, with_bars: bool = True) -> HarmonyLogits: ...

    def beats(self, score: Score) -> BeatLogits: ...


class Grid(NamedTuple):
    score: Score
    inferred: tuple[str, ...] = ()  # of "beats" and "bars"
    logits: HarmonyLogits | None = None  # for this score, where finding its bars has already produced them
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class _OnBeats:
    """A score whose quarter notes are the music's, and how they came to be."""

    score: Score
    has_own_bars: bool = False  # its declared bars still mean something
    is_sequenced: bool = False  # someone entered exact notes, and a tempo or an opening rest, and so saw the bar lines
    tracked: Tracked | None = None


def on_a_grid(
    score: Score, listener: Listener, meter: Meter | None = None, bpm: float | None = None, pickup: float | None = None
) -> Grid:
    """The score on its own beats and bars. The last three arguments are what the user has fixed."""
    if meter and meter.compound and meter.unit == 8 and not score.engraved and is_in_triplets(score):
        return _in_compound_time(score, listener, meter, bpm, pickup)
    beats = _on_its_beats(score, listener, meter, bpm)
    if beats.has_own_bars and (score.engraved or len(header.declared_meters(score)) > 1):
        grid = _with_deliberate_bars(score, pickup)
    else:
        grid = _with_heard_bars(beats, listener, meter, pickup)
    if beats.tracked is None:
        return grid
    doubts = () if bpm else tempo_doubts(grid.score, beats.tracked)
    return grid._replace(inferred=("beats", *grid.inferred), doubts=(*doubts, *grid.doubts))


def _in_compound_time(score: Score, listener: Listener, meter: Meter, bpm: float | None, pickup: float | None) -> Grid:
    """The bars are found in the file's own time. Then each quarter note gets a dot, so its triplets become eighths."""
    grid = on_a_grid(score, listener, Meter(meter.beats // 3, 4), bpm and bpm / _DOTTED, pickup and pickup / _DOTTED)
    score, bars = _stretched(grid.score, _DOTTED), grid.score.bars.copy()
    for name, factor in (("start", _DOTTED), ("length", _DOTTED), ("beats", 3), ("unit", 2)):
        bars[name] *= factor
    return Grid(replace(score, bars=bars), grid.inferred)


def _stretched(score: Score, scale: float) -> Score:
    return score.retimed(lambda times: times * scale, Clock(score.clock.quarters * scale, score.clock.seconds))


def _on_its_beats(score: Score, listener: Listener, meter: Meter | None, bpm: float | None) -> _OnBeats:
    offset = 0.0 if score.engraved or len(score.notes) < _FEWEST_TRACKED_NOTES else grid_offset(score)
    if offset is None:
        tracked = follow_beats(score, listener.beats(score), meter, bpm)
        return _OnBeats(tracked.score, tracked=tracked)
    is_shifted, scale = abs(offset) >= NEGLIGIBLE_OFFSET, _change_of_note_values(score, bpm)
    aligned = shifted(score, 1 - offset) if is_shifted else score
    if scale != 1:
        return _OnBeats(_stretched(aligned, scale))
    declared = header.declared_meters(score)
    has_own_bars = not is_shifted and bool(declared) and (meter is None or declared == {meter})
    shows_care = not (has_default_tempo(score) and header.starts_at_once(score))
    return _OnBeats(aligned, has_own_bars, abs(offset) < _EXACT_OFFSET and shows_care)


def _change_of_note_values(score: Score, bpm: float | None) -> float:
    """Asking for twice or half a MIDI file's tempo means the same music in other notes. So does one past counting."""
    if score.engraved:
        return 1.0
    own = score.clock.typical_bpm(0, score.end)
    if not bpm:
        return 0.25 if own > _UNCOUNTABLE_BPM else 1.0
    return next((scale for scale in (0.25, 0.5, 2.0) if abs(bpm / own / scale - 1) < _SAME_TEMPO), 1.0)


def _with_deliberate_bars(score: Score, pickup: float | None) -> Grid:
    """Notation, or a MIDI file that troubles to change its meter."""
    if pickup is not None:
        return Grid(_with_own_bars_from(score, pickup))
    realigned = None if score.engraved else header.counted_back(score)
    return Grid(realigned, ("bars",)) if realigned else Grid(score)


def _with_own_bars_from(score: Score, pickup: float) -> Score:
    """A short opening bar in a meter of its own is the pickup, so the longest of the first two bars must hold it."""
    meter = max((Meter(*each) for each in score.bars[["beats", "unit"]][:2].tolist()), key=lambda each: each.quarters)
    return header.with_first_downbeat(score, _first_downbeat(score, pickup, meter))


def _first_downbeat(score: Score, pickup: float, meter: Meter) -> float:
    if pickup >= meter.quarters:
        raise OptionError(
            f"--pickup {pickup:g} is not shorter than a bar of {meter}; give --time-signature if that is wrong"
        )
    return round(score.notes["onset"][0] * _PICKUP_STEPS) / _PICKUP_STEPS + pickup


def _with_heard_bars(beats: _OnBeats, listener: Listener, meter: Meter | None, pickup: float | None) -> Grid:
    score = beats.score
    accents, logits = _listen(beats, listener)
    costs = odd_bar_costs(score, _ODD_BAR_COST_TRACKED if beats.tracked else _ODD_BAR_COST)
    barrings = ranked_barrings(accents, [meter] if meter else _possible_meters(beats, accents), costs)
    if not beats.tracked:  # a tracker's odd bars are mostly its slips, which do not return
        barrings[0] = with_returns_alike(score, accents, barrings[0], costs)
    chosen = _against_own_bars(beats, accents, barrings[0], costs) if beats.has_own_bars else barrings[0]
    if chosen is None and pickup is not None:
        return Grid(_with_own_bars_from(score, pickup))
    if chosen is None:
        own = Barring(opening_meter(score), score.bars["start"])
        return Grid(score, (), logits, bar_line_doubts(score, accents, own, barrings, is_declared=True))
    if pickup is not None:
        chosen = _starting_at(chosen, _first_downbeat(score, pickup, chosen.meter))
    result = barred(score, chosen)
    doubts = bar_line_doubts(score, accents, chosen, barrings, is_declared=False) if pickup is None else ()
    doubts = tuple(doubt._replace(end=result.end) for doubt in doubts)
    reusable = _moved_along(logits, score, result) if logits and not beats.has_own_bars else None
    return Grid(result, () if meter and pickup is not None else ("bars",), reusable, doubts)


def _listen(beats: _OnBeats, listener: Listener) -> tuple[Accents, HarmonyLogits | None]:
    if listener.shape_of("harmony").outputs:
        logits = listener.harmony(beats.score, beats.has_own_bars)
        accents = Accents.of(logits)
    else:
        logits, accents = None, format_1_accents(beats.score, listener.harmony)
    return with_the_playing(accents, beats.tracked) if beats.tracked else accents, logits


def _possible_meters(beats: _OnBeats, accents: Accents) -> list[Meter]:
    """Tracked beats are even, and divide either in two or in three."""
    if beats.has_own_bars and header.is_heard(beats.score, accents):
        return [opening_meter(beats.score)]
    if beats.tracked is None:
        return list(HANDICAPS)
    return [
        meter for meter in HANDICAPS if meter.compound == beats.tracked.compound and (meter.compound or meter.unit < 8)
    ]


def _against_own_bars(beats: _OnBeats, accents: Accents, found: Barring, costs: Array) -> Barring | None:
    """None where the file's own bars stand. Any meter but the default was chosen, so its phase is doubted first."""
    score, declared = beats.score, opening_meter(beats.score)
    counts_alike = (found.meter.beats % 3 == 0) == (declared.beats % 3 == 0)
    is_wrong = header.is_plainly_wrong(score, accents, found) and not (beats.is_sequenced and counts_alike)
    if is_wrong and not counts_alike and declared == _DEFAULT_METER:
        return found
    if beats.is_sequenced and not header.starts_at_once(score) and is_one_line(score.notes):
        return None  # a tune alone may lean on any beat, and someone placed its upbeat
    in_own_meter = found if found.meter == declared else ranked_barrings(accents, [declared], costs)[0]
    in_own_meter = header.with_the_shorter_upbeat(score, accents, in_own_meter)
    if header.is_out_of_step(score, accents, in_own_meter.downbeats):
        return in_own_meter
    return found if is_wrong else None


def _starting_at(found: Barring, first: float) -> Barring:
    """The found bar lines if one falls there, and otherwise even bars from there."""
    later = found.downbeats[found.downbeats > first - EPSILON]
    agrees = len(later) and abs((later[0] - first + EPSILON) % found.meter.quarters) < 2 * EPSILON
    return replace(found, downbeats=np.union1d([first], later if agrees else []))


def _moved_along(logits: HarmonyLogits, before: Score, after: Score) -> HarmonyLogits:
    """The same logits for a score that has only been shifted."""
    frames = np.round((frame_times(after) + before.notes["onset"][0] - after.notes["onset"][0]) * FRAMES_A_QUARTER)
    return logits.rows(frames.astype(int).clip(0, len(logits.change) - 1))
