"""The inputs of Score2Lead: the paper's tokens, and the musical features that make a small network learn."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import moving_sum
from score2lead.features.parts import part_features
from score2lead.features.repetition import ostinato_features, recurrence_features
from score2lead.features.voicing import PartLines, vertical_features
from score2lead.score import Array, Score, index_at, metrical_levels, nominal_lengths, place_in_bar, run_starts
from score2lead.tokens import STEPS_A_BEAT, Events, to_steps
from score2lead.vocabulary import CHORD_TONES
from score2lead.windows import Inputs

FEATURES = 144


def scorer_inputs(score: Score, chords: Array, events: Events, musical: bool = True) -> Inputs:
    """`tokens`, and for a musical network also `features` and each event's `place` in time, pitch and part."""
    if not musical:
        return {"tokens": events.tokens}
    is_note, time = ~events.is_chord, events.step / STEPS_A_BEAT
    notes = score.notes[events.row[is_note]]
    part = np.unique(notes["part"], return_inverse=True)[1]
    shared = _time_features(score, time)
    features = np.zeros((len(time), FEATURES), np.float32)
    features[:, : shared.shape[1]] = shared
    features[is_note, shared.shape[1] : -1] = _note_features(score, chords, notes, part, events.step[is_note])
    features[~is_note, -1] = run_starts(events.row[~is_note])
    place = np.column_stack([time, np.full(len(time), 60), np.zeros(len(time))]).astype(np.float32)
    place[is_note, 1], place[is_note, 2] = notes["pitch"], part + 1
    return {"tokens": events.tokens, "features": features, "place": place}


def _time_features(score: Score, time: Array) -> Array:
    bar, place = place_in_bar(score.bars, time)
    turn = 2 * np.pi * place / nominal_lengths(score.bars)[bar]
    first, last = score.notes["onset"][[0, -1]]
    tempo = np.log2(np.clip(score.clock.typical_bpm(first, last), 30, 300) / 100)
    columns = [np.sin(turn), np.cos(turn), score.bars["beats"][bar] % 3 == 0, np.full(len(time), tempo)]
    columns += [np.exp(-np.abs(distance) / reach) for distance in (time - first, last - time) for reach in (8, 32)]
    return np.column_stack([np.eye(6)[metrical_levels(score.bars, time)], *columns])


def _note_features(score: Score, chords: Array, notes: Array, part: Array, step: Array) -> Array:
    pitch, duration = notes["pitch"].astype(np.int64), notes["duration"]
    length = np.maximum(to_steps(duration), 1)
    time = step / STEPS_A_BEAT
    bar, place = place_in_bar(score.bars, time)
    group = np.cumsum(run_starts(step)) - 1
    volume = np.array([max(each.volume, 32) for each in score.parts])[notes["part"]]
    level = notes["velocity"] * volume / volume.mean()
    loudness = (level - level.mean()) / (level.std() + 3)

    lines = PartLines(step, step + length, pitch, part)
    vertical = vertical_features(step, step + length, pitch)
    ostinato = ostinato_features(lines.time, pitch, to_steps(nominal_lengths(score.bars))[bar])
    recurrence = recurrence_features(bar, to_steps(place), pitch, length, lines.above == 0)
    _, unison, copies = np.unique((group * 12 + pitch % 12) * 256 + np.minimum(length, 255), False, True, True)
    doubling = np.log(copies[unison])
    chord = chords[index_at(chords["start"], time)] if len(chords) else np.array([(0, 0, -1, 0)], chords.dtype)
    in_chord = CHORD_TONES[chord["quality"], (pitch - chord["root"]) % 12]
    skyline = np.maximum.reduceat(pitch, np.flatnonzero(run_starts(step)))
    loudest = np.maximum.reduceat(loudness, np.flatnonzero(run_starts(step)))
    late = np.abs(notes["onset"] * STEPS_A_BEAT - step)
    own = [
        (pitch - 66) / 12,
        (pitch - np.median(skyline)) / 12,
        (pitch - _local_mean(skyline, 8)[group]) / 12,
        np.log(np.clip(duration, 0.03, 16)) + 0.7,
        np.minimum(np.abs(duration * 4 - np.round(duration * 4)) * 4, 1),
        np.minimum(late * 8, 1),
        loudness,
        loudness - loudest[group],
        loudness - _local_mean(loudness, 12),
        np.full(len(step), level.std() < 1),
        6 * np.bincount(pitch % 12, minlength=12)[pitch % 12] / len(pitch),
        in_chord,
        pitch % 12 == chord["bass"],
        doubling,
        np.full(len(step), len(score.drums) > 0),
    ]
    is_top = vertical[9]
    parts = part_features(part, lines, loudness, [is_top, ostinato[0], ostinato[2], in_chord, doubling])
    return np.column_stack([np.array([*own, *vertical, *lines.features(loudness), *ostinato, *recurrence]).T, parts])


def _local_mean(values: Array, reach: int) -> Array:
    return moving_sum(values, reach, reach) / moving_sum(np.ones(len(values)), reach, reach)
