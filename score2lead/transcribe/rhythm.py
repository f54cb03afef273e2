"""From a line's times in the score to written ones."""

from dataclasses import dataclass

import numpy as np

from score2lead.chart import TICKS
from score2lead.meter.quantize import COMPOUND, SIMPLE, snapped
from score2lead.score import Array, Score, run_starts
from score2lead.transcribe.attacks import is_sequenced, written_attacks
from score2lead.transcribe.ornaments import unrolled, without_scoops, without_shakes
from score2lead.transcribe.releases import written_ends
from score2lead.transcribe.timeline import Timeline
from score2lead.values import can_divide

# Further divisions that notation may have, with their costs as in meter/quantize.py.
_AS_ENGRAVED, _AS_ENGRAVED_COMPOUND = {12: 5.0, 16: 5.0, 5: 5.0, 7: 6.0, 10: 6.0}, {4: 4.0, 24: 5.0, 18: 6.0}
_ROUNDING = 0.004  # quarter notes that coarse divisions may be out
_SAME_TIME = 0.01  # beats


@dataclass(frozen=True)
class Rhythm:
    kept: Array  # indices of the notes that are written
    starts: Array  # ticks
    ends: Array
    feel: str = ""


def written_rhythm(score: Score, notes: Array, sung: Array, timeline: Timeline, tracked: bool) -> Rhythm:
    """`tracked` says that the score's beats were found by listening."""
    return _as_engraved(notes, timeline) if score.engraved else _as_meant(score, notes, sung, timeline, tracked)


def _one_at_a_time(starts: Array, ranks: Array) -> Array:
    """Of notes that fall together, the one of the highest rank."""
    order = np.lexsort((-ranks, starts.round(6)))
    return order[run_starts(starts[order].round(6))]


def _as_engraved(notes: Array, timeline: Timeline) -> Rhythm:
    onsets, releases = timeline.to_beats(notes["onset"]), timeline.to_beats(notes["onset"] + notes["duration"])
    before_rest = releases < np.append(onsets[1:], np.inf) - _SAME_TIME
    times, place = np.unique(np.append(onsets, releases[before_rest]).round(5), return_inverse=True)
    stops = np.full(len(notes), np.inf)
    onsets, stops[before_rest] = np.split(_on_note_values(times, timeline)[place], [len(notes)])
    kept = _one_at_a_time(onsets, notes["pitch"])
    starts, following = onsets[kept], np.append(onsets[kept][1:], np.inf)
    ends = np.minimum(np.append(stops[kept][:-1], stops[-1]), following)
    ends = np.where(ends > starts + _SAME_TIME, ends, np.minimum(np.floor(starts + 1e-6) + 1, following))
    return Rhythm(kept, timeline.to_ticks(starts), timeline.to_ticks(ends))


def _on_note_values(beats: Array, timeline: Timeline) -> Array:
    index = np.minimum(beats + _SAME_TIME, len(timeline.compound) - 1).astype(int)
    lengths, placed = np.diff(timeline.beat_starts)[index], beats.copy()
    for length in np.unique(lengths).tolist():
        among = lengths == length
        compound = bool(timeline.compound[index[among][0]])
        divisions = COMPOUND | _AS_ENGRAVED_COMPOUND if compound else SIMPLE | _AS_ENGRAVED
        costs = {parts: cost for parts, cost in divisions.items() if can_divide(length, parts, compound)}
        placed[among] = snapped(beats[among], _ROUNDING * TICKS / length, costs, distinct=True)
    return placed


def _as_meant(score: Score, notes: Array, sung: Array, timeline: Timeline, tracked: bool) -> Rhythm:
    line = notes.copy()
    line["onset"] = unrolled(notes)
    line["duration"] += notes["onset"] - line["onset"]
    rows = _one_at_a_time(line["onset"], line["pitch"])
    is_main, line = without_shakes(line[rows], score.clock.to_seconds(line["onset"][rows]))
    is_real, times = without_scoops(line, score.clock.to_seconds(line["onset"]))
    rows, line, beats = rows[is_main][is_real], line[is_real], timeline.to_beats(times)
    beat_seconds = np.diff(score.clock.to_seconds(timeline.beat_times))
    own_beat = beat_seconds[np.minimum(beats.astype(int), len(beat_seconds) - 1)]
    starts, feel = written_attacks(beats, own_beat, sung[rows], timeline, tracked)
    starts = np.minimum(starts, len(beat_seconds) - 1)
    # Of a run that is too quick to write, the note nearest to each written time stays, unless another is far longer.
    kept = _one_at_a_time(starts, np.log(line["duration"]) / 8 - np.abs(beats - starts))
    releases = timeline.to_beats((line["onset"] + line["duration"])[kept])
    ends = written_ends(starts[kept], releases, ~is_sequenced(beats)[kept], timeline)
    return Rhythm(rows[kept], timeline.to_ticks(starts[kept]), timeline.to_ticks(ends), feel)
