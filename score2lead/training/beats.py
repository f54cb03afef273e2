"""What the beat network learns from, and what it minimises."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from score2lead.features.beats import BEAT_PERIODS, FRAMES_A_SECOND, beat_inputs
from score2lead.model.config import Shape
from score2lead.score import Array, index_at
from score2lead.training.augment import augmented
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED, cut
from score2lead.training.objectives import Figures, Objective, binary_loss, masked_f1, masked_mean
from score2lead.training.perform import felt_beats, performed
from score2lead.training.piece import Piece
from score2lead.windows import Inputs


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


class Beats(Objective):
    def forward(self, batch: Batch) -> Figures:
        heard = self.networks["beats"](batch["frames"]).float()
        beat, division, compound = (
            binary_loss(heard[..., column], batch[f"wanted_{name}"])
            for column, name in enumerate(("beat", "division", "compound"))
        )
        classes = torch.arange(len(BEAT_PERIODS), device=heard.device)
        near = (-0.5 * (classes - batch["wanted_period"][..., None]) ** 2).softmax(-1)
        period = masked_mean(-(near * heard[..., 3:].log_softmax(-1)).sum(-1), batch["wanted_period"] != IGNORED)
        loss = 4 * beat + 2 * division + 0.2 * (compound + period)
        return {"loss": loss, "f1": masked_f1(heard[..., 0], batch["wanted_beat"])}
