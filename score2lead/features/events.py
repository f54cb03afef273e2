"""The inputs of Score2Lead: the paper's tokens, and the musical features that make a small network learn."""

from functools import cache

import numpy as np

from score2lead.arrays import moving_sum
from score2lead.features import Features, prefixed
from score2lead.features.named import require_known
from score2lead.features.parts import part_features
from score2lead.features.phrasing import phrasing_features
from score2lead.features.repetition import ostinato_features, recurrence_features
from score2lead.features.voicing import MIDDLE_C, OCTAVE, PartLines, vertical_features
from score2lead.logits import OUTPUTS
from score2lead.score import (
    CHORD,
    NOTE,
    Array,
    Part,
    Score,
    bars_from_meters,
    index_at,
    metrical_levels,
    nominal_lengths,
    place_in_bar,
    run_starts,
)
from score2lead.shape import Shape
from score2lead.tokens import STEPS_A_BEAT, Events, to_steps, tokenize
from score2lead.vocabulary import BASIC_CLASSES, CHORD_TONES, NAMES
from score2lead.windows import Inputs

TOKEN_QUALITIES = NAMES[:BASIC_CLASSES]
_FORMAT_1_FEATURES = 144  # version 0.1.0's, which still come first
_LEVELS = ("downbeat", "half_bar", "beat", "eighth", "sixteenth", "no_grid")
_EDGE_REACHES = (8, 32)  # quarter notes over which the start and end of the piece fade from view
_SLOWEST, _USUAL_BPM, _FASTEST = 30, 100, 300
_USUAL_PITCH = 66
_QUIETEST_VOLUME = 32  # a part that starts muted is faded in later
_LEAST_SPREAD = 3  # of velocity, so that nearly even playing is not blown up into accents
_NEARBY_ONSETS, _NEARBY_NOTES = 8, 12  # on each side
_KEYBOARD_PARTS, _KEYBOARD_DEPTH = 2, 4  # the top four notes of an onset hold 99.9% of one-track pop tunes
_OTHER_LENGTH = 1.4  # the ratio of lengths from which two notes of an onset are separate voices


def probe_score() -> Score:
    """One note, whose features tell the names of all."""
    return Score(np.ones(1, NOTE), (Part(), Part()), bars_from_meters([], 2))


@cache
def known_features() -> tuple[str, ...]:
    score, chords = probe_score(), np.zeros(0, CHORD)
    return tuple(_event_features(score, chords, tokenize(score, chords)))


def features_of(shape: Shape) -> tuple[str, ...]:
    """Fails for a model whose inputs or outputs this version would mistake."""
    require_known(shape.features, known_features(), "feature")
    for listed, known, what in (
        (shape.outputs, OUTPUTS, "output"),
        (shape.qualities, TOKEN_QUALITIES, "chord quality"),
    ):
        for place, name in enumerate(listed):
            require_known([name], known[place : place + 1], what)
    return shape.features or known_features()[:_FORMAT_1_FEATURES]


def scorer_inputs(score: Score, chords: Array, events: Events, shape: Shape) -> Inputs:
    """`tokens`, and for a musical network also `features` and each event's `place` in time, pitch and part."""
    names = features_of(shape)
    if not shape.musical:
        return {"tokens": events.tokens}
    is_note, features = ~events.is_chord, _event_features(score, chords, events)
    table = np.zeros((len(names), len(is_note)), np.float32)
    for row, name in zip(table, names):
        row[is_note if len(features[name]) < len(row) else ...] = features[name]
    notes = score.notes[events.row[is_note]]
    place = np.zeros((len(is_note), 3), np.float32)
    place[:, 0], place[:, 1] = events.step / STEPS_A_BEAT, MIDDLE_C
    place[is_note, 1], place[is_note, 2] = notes["pitch"], _dense_parts(notes) + 1
    return {"tokens": events.tokens, "features": table.T, "place": place}


def scored_events(score: Score, events: Events, shape: Shape) -> Array:
    """Which events the network sees. A thinned one skips chords and inner notes, and so sees twice as far in a band."""
    scored = np.full(len(events.step), not shape.thinned)
    if shape.thinned:
        is_note = ~events.is_chord
        lines = part_lines(score.notes[events.row[is_note]], events.step[is_note])
        length = lines.end - lines.step
        is_own_voice = np.abs(np.log(length / length[lines.top][lines.onset])) > np.log(_OTHER_LENGTH)
        depth = _KEYBOARD_DEPTH if lines.part.max() < _KEYBOARD_PARTS else 1 + is_own_voice
        scored[is_note] = lines.above < depth
    return scored


def part_lines(notes: Array, step: Array) -> PartLines:
    length = np.maximum(to_steps(notes["duration"]), 1)
    return PartLines(step, step + length, notes["pitch"].astype(np.int64), _dense_parts(notes))


def loudness_of(score: Score, notes: Array) -> Array:
    """In standard deviations of the piece."""
    level = _levels(score, notes)
    return (level - level.mean()) / (level.std() + _LEAST_SPREAD)


def _levels(score: Score, notes: Array) -> Array:
    volume = np.array([max(each.volume, _QUIETEST_VOLUME) for each in score.parts])[notes["part"]]
    return notes["velocity"] * volume / volume.mean()


def _dense_parts(notes: Array) -> Array:
    return np.unique(notes["part"], return_inverse=True)[1]


def _event_features(score: Score, chords: Array, events: Events) -> Features:
    """Each has a value for every event, or for every note."""
    is_note = ~events.is_chord
    notes = score.notes[events.row[is_note]]
    lines = part_lines(notes, events.step[is_note])
    is_new_chord = np.zeros(len(is_note), bool)
    is_new_chord[~is_note] = run_starts(events.row[~is_note])
    return {
        **_time_features(score, events.step / STEPS_A_BEAT),
        **_note_features(score, chords, notes, lines),
        "is_new_chord": is_new_chord,
        **phrasing_features(lines),
    }


def _time_features(score: Score, time: Array) -> Features:
    bar, place = place_in_bar(score.bars, time)
    turn = 2 * np.pi * place / nominal_lengths(score.bars)[bar]
    first, last = score.notes["onset"][[0, -1]]
    bpm, level = np.clip(score.clock.typical_bpm(first, last), _SLOWEST, _FASTEST), metrical_levels(score.bars, time)
    edges = {"start": np.abs(time - first), "end": np.abs(last - time)}
    return {
        **{f"on_{name}": level == index for index, name in enumerate(_LEVELS)},
        "bar_sine": np.sin(turn),
        "bar_cosine": np.cos(turn),
        "is_triple": score.bars["beats"][bar] % 3 == 0,
        "tempo": np.full(len(time), np.log2(bpm / _USUAL_BPM)),
        **{f"near_{edge}_{reach}": np.exp(-far / reach) for edge, far in edges.items() for reach in _EDGE_REACHES},
    }


def _note_features(score: Score, chords: Array, notes: Array, lines: PartLines) -> Features:
    bar, place = place_in_bar(score.bars, lines.step / STEPS_A_BEAT)
    own = _own_features(score, chords, notes, lines)
    features = {
        **own,
        **vertical_features(lines.step, lines.end, lines.pitch),
        **prefixed("line", lines.features(own["loudness"])),
        **ostinato_features(lines.time, lines.pitch, to_steps(nominal_lengths(score.bars))[bar]),
        **recurrence_features(bar, to_steps(place), lines.pitch, lines.end - lines.step, lines.above == 0),
    }
    averaged = ("sounding.is_top", "onset_a_bar_ago", "note_a_bar_ago", "in_chord", "doubling")
    return features | part_features(lines, own["loudness"], {name: features[name] for name in averaged})


def _own_features(score: Score, chords: Array, notes: Array, lines: PartLines) -> Features:
    step, pitch, duration, loudness = lines.step, lines.pitch, notes["duration"], loudness_of(score, notes)
    firsts, group = np.flatnonzero(run_starts(step)), np.cumsum(run_starts(step)) - 1
    skyline, loudest = np.maximum.reduceat(pitch, firsts), np.maximum.reduceat(loudness, firsts)
    sound = (group * OCTAVE + pitch % OCTAVE) * 256 + np.minimum(lines.end - step, 255)
    _, unison, copies = np.unique(sound, return_inverse=True, return_counts=True)
    table = chords if len(chords) else np.array([(0, 0, -1, 0)], CHORD)
    chord = table[index_at(table["start"], step / STEPS_A_BEAT)]
    return {
        "pitch": (pitch - _USUAL_PITCH) / OCTAVE,
        "above_skyline": (pitch - np.median(skyline)) / OCTAVE,
        "above_nearby_skyline": (pitch - _local_mean(skyline, _NEARBY_ONSETS)[group]) / OCTAVE,
        "duration": np.log(np.clip(duration, 0.03, 16)) + 0.7,
        "duration_off_grid": np.minimum(np.abs(duration * 4 - np.round(duration * 4)) * 4, 1),
        "onset_off_grid": np.minimum(np.abs(notes["onset"] * STEPS_A_BEAT - step) * 8, 1),
        "loudness": loudness,
        "below_loudest": loudness - loudest[group],
        "above_nearby_loudness": loudness - _local_mean(loudness, _NEARBY_NOTES),
        "has_one_velocity": np.full(len(step), _levels(score, notes).std() < 1),
        "pitch_class_share": 6 * np.bincount(pitch % OCTAVE, minlength=OCTAVE)[pitch % OCTAVE] / len(pitch),
        "in_chord": CHORD_TONES[chord["quality"], (pitch - chord["root"]) % OCTAVE] & (chord["quality"] >= 0),
        "is_chord_bass": pitch % OCTAVE == chord["bass"],
        "doubling": np.log(copies[unison]),
        "has_drums": np.full(len(step), len(score.drums) > 0),
    }


def _local_mean(values: Array, reach: int) -> Array:
    return moving_sum(values, reach, reach) / moving_sum(np.ones(len(values)), reach, reach)
