"""How far a file's own bars are believed, and what it takes to overrule them."""

from dataclasses import replace

import numpy as np

from score2lead.meter.bars import Barring, barred, later_changes, opening_meter
from score2lead.meter.downbeats import Accents
from score2lead.score import EPSILON, Array, Meter, Score, downbeats

_CLEAR_CHANCE = 0.6  # the mean chance of a downbeat at bar lines that are plainly heard
_UNHEARD_SHARE = 0.45  # of that chance, at bar lines that plainly are not
_OVERRULING_NATS = 20.0
_UPBEAT_SHARE = 0.3  # the same where the music starts at time 0, since a hidden upbeat is a common fault
_DISPLACED_SHARE = 0.04  # the same for any other bar lines that are out of step, as composers write them too
_SHORTER_UPBEAT_SHARE = 0.15  # of the longer one's chance; in hymns it is over ten times as common
_DISPUTED_SHARE = 0.25  # of the bar lines; fewer may be a passage that plays against the bar
_ALL_THROUGH = 0.9  # of the bar lines, for a drummer's half bars to count against the file's
_AT_TIME_0 = 0.1  # quarter notes


def declared_meters(score: Score) -> set[Meter]:
    """Empty where the file has no meter, or mostly the one-beat placeholder."""
    if not score.meter_declared or (np.mean(score.bars["beats"] == 1) > 0.5 and not score.engraved):
        return set()
    return {Meter(*meter) for meter in score.bars[["beats", "unit"]].tolist()}


def starts_at_once(score: Score) -> bool:
    """Without a rest or a short first bar, with which someone who minded the bar lines would place an upbeat."""
    first = min(score.notes["onset"][0], score.drums["onset"].min(initial=np.inf))
    return bool(first < _AT_TIME_0 and downbeats(score.bars)[0] > -EPSILON)


def is_heard(score: Score, accents: Accents) -> bool:
    """So well that no other meter could overrule the file's, and none need be tried."""
    return accents.chance_at(downbeats(score.bars)) >= _UNHEARD_SHARE


def is_plainly_wrong(score: Score, accents: Accents, found: Barring) -> bool:
    """Only when the declared bar lines are plainly not heard and others plainly are."""
    declared, chance = downbeats(score.bars), accents.chance_at(found.downbeats)
    is_unheard = chance > _CLEAR_CHANCE and accents.chance_at(declared) < _UNHEARD_SHARE * chance
    return is_unheard and accents.fit_of(found.downbeats) - accents.fit_of(declared) > _OVERRULING_NATS


def is_out_of_step(score: Score, accents: Accents, found: Array) -> bool:
    """Whether the meter is right, but nobody minded the bar lines: the music starts at any time, even on an upbeat,
    and verses follow each other after any breath. It is judged where `found` differs from the declared bars."""
    declared, length = downbeats(score.bars).round(1), opening_meter(score).quarters
    theirs, ours = np.setdiff1d(declared, found.round(1)), np.setdiff1d(found.round(1), declared)
    opens_on_an_upbeat, at_once = (found[0] - declared[0]) % (length / 2) > 0, starts_at_once(score)
    is_displaced = len(score.drums) and len(ours) >= _ALL_THROUGH * len(found)
    if not (at_once or opens_on_an_upbeat or is_displaced) or len(ours) < max(_DISPUTED_SHARE * len(found), 1):
        return False
    share = _UPBEAT_SHARE if opens_on_an_upbeat and at_once else _DISPLACED_SHARE
    is_weaker = accents.chance_at(theirs) < share * accents.chance_at(ours)
    return is_weaker and accents.fit_of(ours) - accents.fit_of(theirs) > _OVERRULING_NATS


def with_the_shorter_upbeat(score: Score, accents: Accents, found: Barring) -> Barring:
    """Where both halves of the bar may be the first, an upbeat of one beat is far commoner than one of three."""
    half = found.meter.quarters / 2
    other = replace(found, downbeats=found.downbeats - half)
    if found.meter.beats % 2 or not starts_at_once(score) or not half < found.downbeats[0] < 2 * half:
        return found
    is_heard = accents.chance_at(other.downbeats) > _SHORTER_UPBEAT_SHARE * accents.chance_at(found.downbeats)
    return other if is_heard else found


def counted_back(score: Score) -> Score | None:
    """With the opening bars counted back from the first change of meter, where that falls inside a bar."""
    changes, meter = later_changes(score), opening_meter(score)
    upbeat = changes[0][0] % meter.quarters if changes else 0
    if not starts_at_once(score) or min(upbeat, meter.quarters - upbeat) < _AT_TIME_0:
        return None
    return barred(score, Barring(meter, np.array([upbeat])), changes)


def with_first_downbeat(score: Score, at: float) -> Score:
    """The file's own bars if one starts there. Otherwise they are counted from there up to its first change."""
    if np.abs(downbeats(score.bars) - at).min() < _AT_TIME_0:
        return score
    return barred(score, Barring(opening_meter(score), np.array([at])), later_changes(score))
