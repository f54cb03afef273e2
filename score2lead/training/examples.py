"""A piece to the windows of inputs and targets that each stage learns from."""

import numpy as np
from numpy.random import Generator

from score2lead.features.events import scored_events, scorer_inputs
from score2lead.logits import skyline_scores, unscored_outputs
from score2lead.score import Array, index_at, run_starts
from score2lead.selection.budget import Budget, top_k
from score2lead.shape import Shape
from score2lead.tokens import BEAT, MAX_BEAT, PROGRAMS, target_sequence, tokenize
from score2lead.training.augment import merged, transposed
from score2lead.training.layouts import presented
from score2lead.training.piece import UNKNOWN_CHORD, Piece, Role
from score2lead.training.settings import Settings
from score2lead.windows import Inputs, padded

IGNORED = -100
_ABOVE_EVERY_PITCH = 200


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


def melody_targets(role: Array) -> Inputs:
    return {
        "wanted_lead": np.where((role < 0) | (role == Role.INTERLUDE), IGNORED, role >= Role.LEAD).astype(np.float32),
        "wanted_tune": np.where(role < 0, IGNORED, role == Role.TUNE).astype(np.float32),
    }


def event_windows(piece: Piece, rng: Generator, shape: Shape, settings: Settings) -> list[Inputs]:
    labels, budget = settings.labels and piece.melody_labelled, Budget(settings.k)
    piece = presented(piece, rng) if labels else transposed(piece, int(rng.integers(-6, 7)))
    piece = merged(piece) if settings.one_track else piece
    chords = piece.chords[piece.chords["quality"] != UNKNOWN_CHORD]
    events = tokenize(piece.score, chords)
    is_chord = events.is_chord
    role = np.where(is_chord | (not labels), Role.UNLABELLED, piece.roles[np.where(is_chord, 0, events.row)])
    skyline, one_note = skyline_scores(events), Budget(1).slots(events.group, is_chord)
    columns = scorer_inputs(piece.score, chords, events, shape) | {
        "group": events.group,
        "slots": budget.slots(events.group, is_chord),
        "skyline": top_k(skyline, events.group, Budget(settings.skyline_k).slots(events.group, is_chord)),
        "wanted_keep": top_k(skyline + _ABOVE_EVERY_PITCH * (role >= Role.LEAD), events.group, one_note).astype(
            np.float32
        ),
        **melody_targets(role),
    }
    if shape.thinned:
        scored = scored_events(piece.score, events, shape)
        if settings.stage == "encoder":
            columns = {name: rows[scored] for name, rows in columns.items()}
        else:  # the decoder rebuilds every event, so the scorer's share of them is only marked
            columns |= {name: np.where(scored, rows, IGNORED) for name, rows in columns.items() if "wanted_" in name}
            columns |= {"scored": scored, "unscored": unscored_outputs(events)}
    windows = cut(columns, shape.window, rng, np.flatnonzero(run_starts(columns["tokens"][:, BEAT])))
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
