"""A piece to the windows of inputs and targets that each stage learns from."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.features.beats import BEAT_PERIODS, FRAMES_A_SECOND, beat_inputs
from score2lead.features.events import scorer_inputs
from score2lead.features.harmony import frame_times, harmony_inputs
from score2lead.model.config import Shape
from score2lead.score import Array, index_at, metrical_levels, run_starts
from score2lead.selection.budget import Budget, top_k
from score2lead.selection.scores import skyline_scores
from score2lead.symbols import pitch_class
from score2lead.tokens import BEAT, MAX_BEAT, PROGRAMS, target_sequence, tokenize
from score2lead.training.augment import augmented, merged, moved, transposed, varied_tune
from score2lead.training.perform import felt_beats, performed
from score2lead.training.piece import UNKNOWN_CHORD, Piece, Role
from score2lead.training.settings import Settings
from score2lead.windows import Inputs, padded

IGNORED = -100


def cut(columns: Inputs, length: int, rng: Generator, starts: Array | None = None) -> list[Inputs]:
    """Windows that cover the piece about once, each beginning at one of `starts`."""
    count = len(next(iter(columns.values())))
    wanted = np.arange(-rng.integers(length // 2), count - length // 2, length).clip(0, max(count - length + 32, 0))
    wanted = wanted if len(wanted) else np.zeros(1, int)
    firsts = wanted if starts is None else starts[index_at(starts, wanted)]
    fills = {name: IGNORED * name.startswith("wanted_") for name in columns}
    return [
        {name: padded(rows[at : at + length], length, fills[name]) for name, rows in columns.items()} for at in firsts
    ]


def event_windows(piece: Piece, rng: Generator, shape: Shape, settings: Settings) -> list[Inputs]:
    labels, budget = settings.labels and piece.melody_labelled, Budget(settings.k)
    piece = augmented(varied_tune(piece, rng), rng) if labels else transposed(piece, int(rng.integers(-6, 7)))
    piece = merged(piece) if settings.one_track else piece
    chords = piece.chords[piece.chords["quality"] != UNKNOWN_CHORD]
    events = tokenize(piece.score, chords)
    is_chord = events.is_chord
    role = np.where(is_chord | (not labels), Role.UNLABELLED, piece.roles[np.where(is_chord, 0, events.row)])
    skyline, one_note = skyline_scores(events), Budget(1).slots(events.group, is_chord)
    columns = scorer_inputs(piece.score, chords, events, shape.musical) | {
        "group": events.group,
        "slots": budget.slots(events.group, is_chord),
        "skyline": top_k(skyline, events.group, one_note),
        "wanted_keep": top_k(skyline + 200 * (role >= Role.LEAD), events.group, one_note).astype(np.float32),
        "wanted_lead": np.where((role < 0) | (role == Role.INTERLUDE), IGNORED, role >= Role.LEAD).astype(np.float32),
        "wanted_tune": np.where(role < 0, IGNORED, role == Role.TUNE).astype(np.float32),
    }
    windows = cut(columns, shape.window, rng, np.flatnonzero(run_starts(events.tokens[:, BEAT])))
    for window in windows:
        tokens = window["tokens"]
        present = tokens[:, BEAT] > 0
        if settings.stage != "encoder":
            present &= tokens[:, BEAT] - tokens[0, BEAT] < MAX_BEAT
            for name, rows in window.items():
                rows[~present] = IGNORED * name.startswith("wanted_")
            window["written"] = padded(target_sequence(tokens), shape.window + len(PROGRAMS) + 3)
        window["group"] = np.where(present, window["group"] - window["group"][0], shape.window - 1)
    return windows


def harmony_windows(piece: Piece, rng: Generator, shape: Shape) -> list[Inputs]:
    piece = augmented(piece, rng)
    if piece.score.engraved and rng.random() < 0.3:
        piece = moved(piece, 0.5 if rng.random() < 0.3 else 2.0)  # the same music in other note values
    score, with_bars = piece.score, rng.random() < (0.5 if piece.bars_labelled else 0.9)
    times = frame_times(score)
    nothing = np.full(len(times), IGNORED)
    chords = piece.chords[index_at(piece.chords["start"], times + 0.2)] if piece.chords_labelled else None
    targets = dict.fromkeys(("root", "quality", "bass", "change", "signature", "downbeat", "beat"), nothing)
    if chords is not None:
        known = chords["quality"] != UNKNOWN_CHORD
        changes = run_starts(chords["root"], chords["quality"], chords["bass"])
        values = {"root": chords["root"], "quality": chords["quality"], "bass": (chords["bass"] - chords["root"]) % 12}
        targets |= {name: np.where(known, value, nothing) for name, value in (values | {"change": changes}).items()}
    if piece.keys_labelled and score.keys:
        tonics = np.array([pitch_class(key.fifths) for _, key in score.keys])
        targets["signature"] = tonics[index_at(np.array([at for at, _ in score.keys]), times)]
    if piece.bars_labelled and not with_bars:
        levels = metrical_levels(score.bars, times)
        targets |= {"downbeat": levels == 0, "beat": levels <= 2}
    wanted = {f"wanted_{name}": rows.astype(np.int64) for name, rows in targets.items()}
    return cut(harmony_inputs(score, with_bars) | wanted, shape.window, rng)


def beat_windows(piece: Piece, rng: Generator, shape: Shape) -> list[Inputs]:
    score = replace(augmented(piece, rng).score, clock=piece.score.clock)
    played, clock = performed(score, rng)
    columns = beat_inputs(played)
    frames, beats = np.arange(len(columns["frames"])), clock.seconds * FRAMES_A_SECOND
    compound = felt_beats(score)[1]
    parts = 3 if compound else 2
    between = np.interp(np.arange(parts * (len(beats) - 1) + 1) / parts, np.arange(len(beats)), beats)
    period = np.diff(beats)[index_at(beats[:-1], frames)]
    classes = np.interp(np.log(period), np.log(BEAT_PERIODS), np.arange(len(BEAT_PERIODS)))
    targets = {
        "wanted_beat": _pulses(frames, beats),
        "wanted_division": _pulses(frames, between),
        "wanted_compound": np.full(len(frames), compound),
        "wanted_period": classes,
    }
    return cut(columns | {name: rows.astype(np.float32) for name, rows in targets.items()}, shape.window, rng)


def _pulses(frames: Array, places: Array) -> Array:
    after = np.clip(np.searchsorted(places, frames), 1, len(places) - 1)
    distance = np.minimum(np.abs(places[after] - frames), np.abs(places[after - 1] - frames))
    return np.exp(-0.5 * (distance / 0.9) ** 2)
