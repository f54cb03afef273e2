"""Choosing octaves. A singable tune keeps one throughout, and anything else is fitted a phrase at a time."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from score2lead.chart import TICKS
from score2lead.score import Array, Score, run_starts
from score2lead.selection.rests import top_line
from score2lead.staff import EASY_RANGE, OCTAVES, best_octave, octave_costs

_SINGABLE_RANGE = 21  # semitones; wider than this, a tune is probably played in several octaves
_STRAY_SHARE = 0.03  # of the notes at either end of the range, which may be wrong ones
_A_STEP = 2  # semitones by which those may pass the rest
_FARTHEST = 12  # semitones beyond the rest; a stray note that lies further out is brought in by octaves
_TOGETHER = 0.13  # quarter notes between two parts that double each other
_FEWEST_DOUBLED = 4
_OTHER_OCTAVE = 9  # semitones between the middles of two parts; a chorus may lie higher than its verse by less
_PHRASE_REST, _JOINT_LEAP, _LONGEST_RUN = 2 * TICKS, 9, 8
_RECOGNISED = 8  # notes by which a phrase is known again
_LONGEST_ECHO = 12 * TICKS  # what returns sooner belongs to the phrase, as a scale or an answer an octave away does
# Costs, in the units of staff.octave_costs.
_WIDE_LEAP, _UNLIKE_BEFORE = 12.0, 4.0
_CHANGE_AT_A_BREAK, _CHANGE_IN_A_PHRASE, _CHANGE_IN_A_RUN = 3.0, 8.0, 40.0


class Line(NamedTuple):
    rows: Array  # NOTE rows
    starts: Array  # ticks
    ends: Array

    def only(self, wanted: Array) -> Line:
        return Line(self.rows[wanted], self.starts[wanted], self.ends[wanted])

    @property
    def rests(self) -> Array:
        """Before each note."""
        return self.starts - np.append(0, self.ends[:-1])

    @property
    def breaks(self) -> Array:
        return run_starts(self.rows["part"]) | (self.rests >= _PHRASE_REST)


def staff_pitches(score: Score, line: Line, sung: Array, clef: str) -> Array:
    """Each note's pitch, moved by octaves."""
    pitches, parts = line.rows["pitch"].astype(int), line.rows["part"]
    readable: tuple[float, float] = EASY_RANGE[clef]
    if sung.any():
        placed = _tune(score, line.only(sung), clef)
        # What the tune's own player adds may be more of the tune, so it stays beside it wherever that can be read.
        main = np.bincount(parts[sung]).argmax()
        shift = np.quantile((placed - pitches[sung])[parts[sung] == main], 0.5, method="lower")
        pitches[parts == main] += shift
        pitches[sung] = placed
        readable = _range_with(placed, clef)
        if not score.engraved:
            pitches[sung] = _within(placed, readable[0] - _FARTHEST, readable[1] + _FARTHEST)
    if not sung.all():
        pitches[~sung] = _by_phrase(pitches[~sung], line.only(~sung), readable, score.engraved)
    return pitches


def _tune(score: Score, line: Line, clef: str) -> Array:
    pitches = _in_the_main_parts_octave(score, line.rows)
    if not score.engraved:
        pitches = _without_octave_slips(pitches, line)
    is_one_written_part = score.engraved and not run_starts(line.rows["part"])[1:].any()
    range_allowed = _SINGABLE_RANGE + 6 * is_one_written_part  # a trained singer's two octaves and more
    if np.ptp(np.quantile(pitches, [_STRAY_SHARE, 1 - _STRAY_SHARE])) <= range_allowed:
        return pitches + best_octave(pitches, clef)
    # The singable range that holds most notes keeps one octave, and the phrases beyond it are brought near.
    ordered = np.sort(pitches)
    ends = np.searchsorted(ordered, ordered + _SINGABLE_RANGE, "right")
    first = (ends - np.arange(len(ordered))).argmax()
    shift = best_octave(ordered[first : ends[first]], clef)
    readable = _range_with(ordered[first : ends[first]] + shift, clef)
    placed = _by_phrase(pitches + shift, line, readable, score.engraved)
    # Fitting again takes along the notes in which a return differs, so that no phrase is torn in two.
    wanted = _as_in_most_statements(placed, _first_statements(pitches, line.starts))
    return _short_phrases_alike(_by_phrase(pitches + shift, line, readable, score.engraved, wanted), line)


def _range_with(tune: Array, clef: str) -> tuple[float, float]:
    """The easy range, widened to where the tune has to go anyway."""
    lowest, highest = np.quantile(tune, [_STRAY_SHARE, 1 - _STRAY_SHARE])
    return min(EASY_RANGE[clef][0], lowest - _A_STEP), max(EASY_RANGE[clef][1], highest + _A_STEP)


def _within(pitches: Array, low: float, high: float) -> Array:
    up, down = (np.ceil(np.maximum(beyond, 0) / 12).astype(int) for beyond in (low - pitches, pitches - high))
    return pitches + 12 * (up - down)


def _in_the_main_parts_octave(score: Score, rows: Array) -> Array:
    """Another part that takes the tune over, or doubles it, is written where the main part would have it."""
    pitches, main = rows["pitch"].astype(int), np.bincount(rows["part"]).argmax()
    lead = score.notes[top_line(score.notes, score.notes["part"] == main)]
    nearest = lead[np.searchsorted((lead["onset"][1:] + lead["onset"][:-1]) / 2, rows["onset"])]
    apart = nearest["pitch"] - pitches
    doubles = (np.abs(nearest["onset"] - rows["onset"]) <= _TOGETHER) & (apart % 12 == 0)
    middle = np.median(pitches[rows["part"] == main])
    for part in set(rows["part"].tolist()) - {main}:
        own = rows["part"] == part
        distance = middle - np.median(pitches[own])
        if (own & doubles).sum() >= _FEWEST_DOUBLED:
            distance = np.median(apart[own & doubles])
        pitches[own] += 12 * round(distance / 12) * (abs(distance) >= _OTHER_OCTAVE)
    return pitches


def _without_octave_slips(pitches: Array, line: Line) -> Array:
    """A single note that leaps more than an octave, out and back again, was taken from a doubling."""
    steps = np.diff(pitches)
    is_slip = (np.minimum(np.abs(steps[:-1]), np.abs(steps[1:])) > 12) & (steps[:-1] * steps[1:] < 0)
    is_slip &= ~np.append(False, is_slip[:-1]) & ~line.breaks[1:-1]
    return pitches - np.pad(12 * np.round(steps[:-1] / 12).astype(int) * is_slip, 1)[: len(pitches)]


def _by_phrase(
    pitches: Array, line: Line, easy_range: tuple[float, float], keeps_leaps: bool, wanted: Array | float = np.nan
) -> Array:
    """The octave changes between phrases, or where the line itself jumps. `wanted` is NaN for notes that are free."""
    leaps, is_break = np.diff(pitches, prepend=pitches[0]), line.breaks
    is_joint = (line.rests > 0) | (np.abs(leaps) > _JOINT_LEAP)
    firsts = np.flatnonzero(is_break | is_joint | (np.arange(len(pitches)) % _LONGEST_RUN == 0))
    is_unlike = np.abs((wanted - pitches)[:, None] - OCTAVES) > 0
    costs = np.add.reduceat(octave_costs(pitches, *easy_range) + _UNLIKE_BEFORE * is_unlike, firsts)
    changes = OCTAVES[:, None] - OCTAVES  # [to, from]
    totals, choices = costs[0], []
    for first, cost in zip(firsts[1:].tolist(), costs[1:]):
        price = _CHANGE_AT_A_BREAK if is_break[first] else _CHANGE_IN_A_PHRASE if is_joint[first] else _CHANGE_IN_A_RUN
        if keeps_leaps and not is_break[first]:
            options = totals + _CHANGE_IN_A_RUN * (changes != 0)
        else:
            options = totals + price * (changes != 0) + _WIDE_LEAP * (np.abs(leaps[first] + changes) > 12)
        choices.append(options.argmin(1))
        totals = options.min(1) + cost
    path = [totals.argmin()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return pitches + np.repeat(OCTAVES[path[::-1]], np.diff(firsts, append=len(pitches)))


def _as_in_most_statements(placed: Array, firsts: Array) -> Array:
    """For each note that returns, the pitch that it has most often, or else first; NaN for the others."""
    votes = Counter(zip(firsts.tolist(), placed.tolist()))
    usual = {first: pitch for (first, pitch), _ in reversed(votes.most_common())}
    return np.where(np.bincount(firsts)[firsts] > 1, [usual[first] for first in firsts.tolist()], np.nan)


def _first_statements(pitches: Array, starts: Array) -> Array:
    """For each note of a phrase that comes back, in whatever octave, the note that it first was; else itself."""
    steps = list(zip((pitches % 12).tolist(), np.diff(pitches).tolist(), np.diff(starts).tolist()))
    openings = [tuple(steps[at : at + _RECOGNISED - 1]) for at in range(len(pitches) - _RECOGNISED + 1)]
    firsts, earlier, seen = np.arange(len(pitches)), -1, dict[tuple, int]()
    for at, opening in enumerate(openings):
        seen.setdefault(opening, at)
        earlier = earlier + 1 if earlier + 1 < at and openings[earlier + 1] == opening else seen[opening]
        if starts[at] - starts[earlier] >= _LONGEST_ECHO:
            firsts[at : at + _RECOGNISED] = firsts[earlier : earlier + _RECOGNISED]
    return firsts


def _short_phrases_alike(pitches: Array, line: Line) -> Array:
    """What comes back whole between two rests, however short, stands in the octave in which it first stood."""
    first_seen: dict[bytes, Array] = {}
    phrases = np.split(pitches, np.flatnonzero(line.breaks)[1:])
    return np.concatenate([first_seen.setdefault((phrase % 12).tobytes(), phrase) for phrase in phrases])
