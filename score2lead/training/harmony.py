"""What the harmony network learns from, and what it minimises."""

from __future__ import annotations

import numpy as np
import torch
from numpy.random import Generator

from score2lead.chords import outputs
from score2lead.features.harmony import frame_times, harmony_inputs
from score2lead.model.config import Shape
from score2lead.pitches import pitch_class
from score2lead.score import index_at, metrical_levels, run_starts
from score2lead.training.augment import augmented, moved
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED, cut
from score2lead.training.objectives import Figures, Objective, binary_loss, choice_loss, masked_f1, masked_mean
from score2lead.training.piece import UNKNOWN_CHORD, Piece
from score2lead.vocabulary import BASIC_CLASS, NO_CHORD_CLASS
from score2lead.windows import Inputs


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
        basic = BASIC_CLASS[chords["quality"]]
        changes = run_starts(chords["root"], chords["quality"], chords["bass"])
        values = {"root": chords["root"], "quality": basic, "bass": (chords["bass"] - chords["root"]) % 12}
        targets |= {name: np.where(known, value, nothing) for name, value in (values | {"change": changes}).items()}
    if piece.keys_labelled and score.keys:
        tonics = np.array([pitch_class(key.fifths) for _, key in score.keys])
        targets["signature"] = tonics[index_at(np.array([at for at, _ in score.keys]), times)]
    if piece.bars_labelled and not with_bars:
        levels = metrical_levels(score.bars, times)
        targets |= {"downbeat": levels == 0, "beat": levels <= 2}
    wanted = {f"wanted_{name}": rows.astype(np.int64) for name, rows in targets.items()}
    return cut(harmony_inputs(score, with_bars) | wanted, shape.window, rng)


class Harmony(Objective):
    def forward(self, batch: Batch) -> Figures:
        heard = self.networks["harmony"](batch["chroma"], batch["context"]).float()  # [B, N, 12, OUTPUTS]
        root, quality, overall = batch["wanted_root"], batch["wanted_quality"], heard.mean(2)
        silent, known = quality == NO_CHORD_CLASS, quality != IGNORED
        logits = torch.cat([heard[..., outputs.QUALITY].flatten(2), overall[..., outputs.NO_CHORD, None]], -1)
        wanted = torch.where(silent, 12 * NO_CHORD_CLASS, root * NO_CHORD_CLASS + quality).masked_fill(~known, IGNORED)
        at_root = torch.take_along_dim(heard[..., outputs.BASS], root.clamp_min(0)[..., None, None], 2)[:, :, 0]
        chord = choice_loss(logits, wanted) + choice_loss(at_root, batch["wanted_bass"].masked_fill(silent, IGNORED))
        meter = sum(
            binary_loss(overall[..., column], batch[f"wanted_{name}"])
            for column, name in ((outputs.CHANGE, "change"), (outputs.DOWNBEAT, "downbeat"), (outputs.BEAT, "beat"))
        )
        key = choice_loss(heard[..., outputs.SIGNATURE], batch["wanted_signature"])
        right = masked_mean(
            (logits.argmax(-1) == wanted) & (at_root.argmax(-1) == batch["wanted_bass"]), known & ~silent
        )
        downbeats = masked_f1(overall[..., outputs.DOWNBEAT], batch["wanted_downbeat"])
        return {"loss": chord + meter + 0.2 * key, "chords": right, "downbeats": downbeats}
