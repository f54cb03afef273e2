"""The rhythm that a player meant: for each beat, the figure that fits its notes and that the piece is fond of."""

from typing import NamedTuple

import numpy as np

from score2lead.arrays import moving_sum
from score2lead.marks import SWING, SWING_16THS
from score2lead.score import Array
from score2lead.transcribe.manner import Manner, manner_of
from score2lead.transcribe.timeline import Timeline
from score2lead.values import can_divide


class _Division(NamedTuple):
    parts: int
    cost: float  # in nats, like all costs here
    per_gap: float = 0.0  # for each of its off-beats that has no note
    is_swung: bool = False
    as_quick_as: int = 0  # parts; so that a slip which is too quick for sixteenths does not become a triplet


class _Playing(NamedTuple):
    """For each note."""

    beats: Array
    spread: Array  # the timing error to expect, in beats
    finest: Array  # the most parts that its beat may have
    leisurely: Array  # the most that come at no further cost


class _Reading(NamedTuple):
    written: Array
    late: Array  # how far each note was played behind its written place
    swung: int  # notes


_SIMPLE = (
    _Division(1, 0.0),
    _Division(2, 0.5, is_swung=True),
    _Division(4, 2.5, is_swung=True),
    _Division(3, 2.8, 2.0, as_quick_as=4),
    _Division(6, 5.0, 1.5),
    _Division(8, 6.0, 0.7),
)
_EVEN_AMID_SWING = (_Division(2, 3.0), _Division(4, 4.0))
_COMPOUND = (_Division(1, 0.0), _Division(3, 0.5), _Division(6, 3.0), _Division(2, 3.5), _Division(12, 9.0, 0.3))
_SIXTEENTH_AMID_SWING = 1.0  # further cost
_COLLISION, _WORST_ERROR = 8.0, 20.0
_HABIT = 10  # beats; the costs above count for so many of the piece's own
_RAREST_HABIT = 2.5  # the most of a figure's cost that using it often makes up for, since slips also recur
_SLOTS = 24
# Parts of a beat that pass faster than this many seconds are ornaments. A cue is not read note by note.
_QUICKEST, _QUICKEST_BY_HAND, _FINEST_ALWAYS = 0.075, 0.11, 4
# Where under this share of a tune's notes are shorter than a sixth of a beat, they are ornaments at any tempo.
_FEW_TINY_NOTES, _TINY, _FINEST_PLAIN = 0.06, 0.16, 6
# By hand, parts quicker than so many seconds are seldom meant, and cost so much more for each halving.
_LEISURELY, _HASTE = 0.125, 6.0
# A player's lag is followed over so many notes either way. No note counts as later or earlier than so many beats.
_LAG_REACH, _MOST_LATE = 10, 0.15
_EXACT, _SPREAD_SEQUENCED, _LEAST_SPREAD, _SPREAD_TRACKED = 0.005, 0.013, 0.04, 0.07  # beats
_TRIPLET_ERROR = 0.11  # beats
_LEAST_TRIPLET_GAP = 0.6  # beats; between the two thirds of a slow triplet and the half of two off-beat sixteenths
_FEWEST_SWUNG, _LEAST_SWUNG_SHARE = 4, 0.025


def written_attacks(
    beats: Array, seconds_a_beat: Array, sung: Array, timeline: Timeline, tracked: bool
) -> tuple[Array, str]:
    """For sorted times in beats, the written ones, and the feel. `tracked` beats are themselves estimates."""
    written, feel = _attacks(beats, seconds_a_beat, sung, timeline, tracked, np.inf)
    gaps = np.diff(written)
    if 0 < np.sum((gaps > 0) & (gaps < _TINY)) < _FEW_TINY_NOTES * len(beats) and not timeline.compound.any():
        return _attacks(beats, seconds_a_beat, sung, timeline, tracked, _FINEST_PLAIN)
    return written, feel


def _attacks(
    beats: Array, seconds_a_beat: Array, sung: Array, timeline: Timeline, tracked: bool, most_parts: float
) -> tuple[Array, str]:
    index = np.minimum(beats + 0.1, len(timeline.compound) - 1).astype(int)
    compound, lengths = timeline.compound[index], np.diff(timeline.beat_starts)[index]
    is_exact = is_sequenced(beats) & (not tracked)
    written, feel = beats.copy(), ""
    for length, in_three in sorted(set(zip(lengths.tolist(), compound.tolist()))):
        own = (lengths == length) & (compound == in_three)
        manner = manner_of(beats[own], in_three)
        spread = np.where(
            is_exact[own], _SPREAD_SEQUENCED, max(manner.spread, _SPREAD_TRACKED if tracked else _LEAST_SPREAD)
        )
        quickest = np.where(sung[own], np.where(is_exact[own], _QUICKEST, _QUICKEST_BY_HAND), np.inf)
        finest = np.clip(seconds_a_beat[own] / quickest, _FINEST_ALWAYS * (1.5 if in_three else 1), most_parts)
        if not in_three:
            finest[is_exact[own] & (finest < 8) & _is_a_thirty_second(beats[own])] = _FINEST_ALWAYS
        leisurely = np.where(is_exact[own], np.inf, seconds_a_beat[own] / _LEISURELY)
        playing = _Playing(beats[own] - manner.lag * ~is_exact[own], spread, finest, leisurely)
        divisions = _COMPOUND if in_three else _SIMPLE + _EVEN_AMID_SWING * bool(manner.feel)
        usable = [each for each in divisions if can_divide(length, each.parts, in_three)]
        for attempt in (manner, manner._replace(feel="", long_share=0.5)):
            written[own], _, swung = _following_the_lag(playing, ~is_exact[own], usable, attempt)
            if not attempt.feel or swung >= max(_FEWEST_SWUNG, _LEAST_SWUNG_SHARE * len(beats)):
                feel = feel or attempt.feel
                break
    return np.maximum(written, 0), feel


def is_sequenced(beats: Array) -> Array:
    """A sequenced tune often has passages that were played in, so this is judged a few notes at a time."""
    is_off = np.abs(beats * _SLOTS - np.round(beats * _SLOTS)) > _EXACT * _SLOTS
    return moving_sum(is_off, 4, 4) == 0


def _is_a_thirty_second(beats: Array) -> Array:
    """Where such a note is too quick to write, it must not pass for a sextuplet, which lies nearer than a sixteenth."""
    return np.abs(beats % 0.25 - 0.125) <= _EXACT


def _following_the_lag(playing: _Playing, by_hand: Array, divisions: list[_Division], manner: Manner) -> _Reading:
    """A player drags in one passage and pushes in another. A first reading shows by how much."""
    first = _best_figures(playing, divisions, manner)
    if not by_hand.any():
        return first
    lag = moving_sum(first.late.clip(-_MOST_LATE, _MOST_LATE), _LAG_REACH, _LAG_REACH) / (2 * _LAG_REACH + 1)
    steadied = np.maximum.accumulate(playing.beats - lag * by_hand)
    return _best_figures(playing._replace(beats=steadied), divisions, manner)


def _best_figures(playing: _Playing, divisions: list[_Division], manner: Manner) -> _Reading:
    beats, spread = playing.beats, playing.spread
    whole = np.floor(beats + np.minimum(2 * spread, 0.12))  # a note a little early belongs to the coming beat
    _, firsts, beat = np.unique(whole, return_index=True, return_inverse=True)
    places, lates, errors, figures, costs = (
        np.stack(each, 1)
        for each in zip(*(_as(division, beats - whole, whole, beat, spread, manner) for division in divisions))
    )
    errors += 1e3 * np.stack([np.bincount(beat, each.parts > playing.finest) for each in divisions], 1)
    haste = [each.as_quick_as or each.parts for each in divisions] / playing.leisurely[firsts, None]
    errors += _HASTE * np.log2(np.maximum(haste, 1))
    rows, chosen = np.arange(len(errors)), (errors + costs).argmin(1)
    numbers = np.unique(figures >> 1, return_inverse=True)[1].reshape(figures.shape)
    for _ in range(2):
        own = numbers[rows, chosen]
        elsewhere = np.bincount(own, minlength=numbers.max() + 1)[numbers] - (numbers == own[:, None])
        cheapest = np.full(numbers.max() + 1, np.inf)
        np.minimum.at(cheapest, numbers, costs)
        habit = np.log(_HABIT + elsewhere * np.exp(np.minimum(cheapest[numbers], _RAREST_HABIT)))
        chosen = (errors + costs - habit).argmin(1)
    place, late = (each[np.arange(len(beats)), chosen[beat]] for each in (places, lates))
    in_thirds = np.isin(whole, whole[_in_slow_triplets(beats, bool(manner.feel))])  # all of a beat, or it has twelfths
    place = np.where(in_thirds, np.round((beats - whole) * 3) / 3, place)
    is_off_beat = (place % 1 == 0.5) if manner.feel == SWING else (place % 0.5 == 0.25)
    is_swung = is_off_beat & np.array([each.is_swung for each in divisions])[chosen[beat]]
    return _Reading(whole + place, late, int(is_swung.sum()))


def _in_slow_triplets(beats: Array, is_swung: bool) -> Array:
    """The last two of three even notes across two beats. Beat by beat, they look like swing or like sixteenths."""
    padded = np.concatenate([[-np.inf], beats, [np.inf] * 2])
    before, second, third, after = (padded[at : at + len(beats)] - np.floor(beats) for at in range(4))
    is_alone = (before < _TRIPLET_ERROR) & (after > 2 - 2 * _TRIPLET_ERROR)
    even, pushed = (
        is_alone & (np.maximum(np.abs(second - one), np.abs(third - other)) < _TRIPLET_ERROR)
        for one, other in ((2 / 3, 4 / 3), (3 / 4, 3 / 2))
    )
    # In a tune that is fond of sixteenths in these places, they are slips.
    are_meant = is_swung or (even.sum() > pushed.sum() and np.mean(third[even] - second[even]) > _LEAST_TRIPLET_GAP)
    return moving_sum(even & are_meant, 1, 0) > 0


def _as(
    division: _Division, played: Array, whole: Array, beat: Array, spread: Array, manner: Manner
) -> tuple[Array, ...]:
    """Under one division: each note's place and lateness, and each beat's error, figure and cost."""
    grid = np.arange(division.parts + 1) / division.parts
    sounding = manner.played(grid) if division.is_swung else grid
    nearest = np.abs(played[:, None] - sounding).argmin(1)
    place, late = grid[nearest], played - sounding[nearest]
    errors = np.minimum(0.5 * (late / spread) ** 2, _WORST_ERROR)
    errors[:-1] += _COLLISION * (np.diff(whole + place) == 0)
    figure = np.zeros(beat[-1] + 1, np.int64)
    np.bitwise_or.at(figure, beat, (1 << np.round(place * _SLOTS).astype(np.int64)) * (place < 1))
    gaps = division.parts - 1 - np.bitwise_count(figure >> 1).astype(int)
    is_fussy = division.parts == 4 and manner.feel not in ("", SWING_16THS)
    return (
        place,
        late,
        np.bincount(beat, errors),
        figure,
        division.cost + division.per_gap * gaps + _SIXTEENTH_AMID_SWING * is_fussy,
    )
