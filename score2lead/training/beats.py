"""What the beat network learns from, and what it minimises."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from score2lead.features.beats import FRAMES_A_SECOND, beat_inputs
from score2lead.features.outputs import BEAT_COUNTS, BEAT_PERIODS, beat_outputs
from score2lead.score import Array, index_at
from score2lead.shape import Shape
from score2lead.training.augment import augmented, merged
from score2lead.training.band.combo import combo
from score2lead.training.band.compose import improvised
from score2lead.training.band.study import study
from score2lead.training.band.tune import sung
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED, cut
from score2lead.training.layouts import pedalled
from score2lead.training.meters import in_another_meter
from score2lead.training.objectives import Figures, Objective, binary_loss, choice_loss, masked_f1, masked_mean
from score2lead.training.odds import odds
from score2lead.training.perform import Performance, performed, pulse_of, with_touch
from score2lead.training.piece import Piece, Role
from score2lead.training.textures import with_fewer_players
from score2lead.windows import Inputs

_WEIGHTS = {"beat": 4.0, "downbeat": 6.0, "division": 1.5, "compound": 0.2, "period": 0.2, "count": 0.2}
_happens = odds({
    "study": 0.25, "combo": 0.9, "another_meter": 0.1, "for_piano": 0.75, "no_singer": 0.5, "pop_pianist": 0.3,
    "touch": 0.85, "pedalled": 0.2, "in_halves": 0.6, "any_tempo": 0.7, "improvised": 0.4, "fewer_players": 0.5,
    "no_drummer": 0.25,
})  # fmt: skip
_TEMPO_SPREAD, _CLASSICAL_TEMPO_SPREAD = 0.1, 0.22  # of the log of the tempo
_CHAMBER_PARTS = 6
_PULSE_SPREAD = 0.9  # frames
_RUNNING_NOTES_A_BEAT = 3.5  # from here on a piece is passagework
_RUNNING_NOTES_A_SECOND = (2.5, 14)  # from an adagio to a presto
# More from one playing would teach little. Passagework is rare in the data, and the hardest to follow.
_MOST_WINDOWS, _MOST_WINDOWS_OF_PASSAGEWORK = 4, 8


def simulated_playing(piece: Piece, rng: Generator) -> Performance:
    piece = _rescored(piece, rng)
    bpm, is_classical = piece.score.clock.typical_bpm(0, piece.score.end), piece.score.engraved
    piece = augmented(_for_piano(piece, rng) if is_classical and _happens("for_piano", rng) else piece, rng)
    if is_classical or (piece.kind != "band" and _happens("pop_pianist", rng)):
        piece = with_touch(piece, rng) if _happens("touch", rng) else piece
        piece = pedalled(piece) if _happens("pedalled", rng) else piece
    pulse = pulse_of(piece.score, in_halves=_happens("in_halves", rng))
    spread = _CLASSICAL_TEMPO_SPREAD if is_classical else _TEMPO_SPREAD
    period = 60 / bpm * np.median(np.diff(pulse.quarters)) * np.exp(rng.normal(0, spread))
    speed = _notes_a_beat(piece.score.notes["onset"], pulse.quarters)
    if is_classical and speed > _RUNNING_NOTES_A_BEAT and _happens("any_tempo", rng):
        period = speed / np.exp(rng.uniform(*np.log(_RUNNING_NOTES_A_SECOND)))
    return performed(piece.score, pulse, period, rng)


def _rescored(piece: Piece, rng: Generator) -> Piece:
    if piece.kind in ("sheet", "pop") and piece.bars_labelled and _happens("study", rng):
        return study(piece, rng)
    if piece.kind == "sheet" and _happens("combo", rng):
        piece = combo(piece, rng, improvised if _happens("improvised", rng) else sung)
    if piece.kind == "band" and _happens("fewer_players", rng):
        piece = with_fewer_players(piece, rng)
    if piece.kind == "band" and _happens("no_drummer", rng):
        piece = replace(piece, score=replace(piece.score, drums=piece.score.drums[:0]))
    return in_another_meter(piece, rng) if _happens("another_meter", rng) else piece


def _for_piano(piece: Piece, rng: Generator) -> Piece:
    """On one keyboard. A song may lose its singer, and an orchestra keeps its bass and a few other parts."""
    part, is_tune = piece.score.notes["part"], piece.roles == Role.TUNE
    kept = ~is_tune if piece.kind == "song" and _happens("no_singer", rng) else np.ones(len(part), bool)
    if len(piece.score.parts) > _CHAMBER_PARTS:
        kept = np.isin(part, [part.max(), *rng.choice(part, rng.integers(1, 4))]) | is_tune
    return merged(piece.with_notes(piece.score.notes[kept], piece.roles[kept]) if kept.any() else piece)


def _notes_a_beat(onsets: Array, beats: Array) -> float:
    """Counting a chord once."""
    gaps = np.diff(onsets)
    beat = float(np.median(np.diff(beats)))
    return beat / float(np.median(np.append(gaps[gaps > beat / 12], beat)))


def beat_windows(piece: Piece, rng: Generator, shape: Shape) -> list[Inputs]:
    playing = simulated_playing(piece, rng)
    columns, pulse = beat_inputs(playing.score, shape.features), playing.pulse
    frames, beats = np.arange(len(columns["frames"])), playing.seconds * FRAMES_A_SECOND
    beat, ignored = index_at(beats, frames), np.full(len(frames), IGNORED)
    periods = np.log(playing.periods * FRAMES_A_SECOND)
    counts = np.where(np.isin(pulse.counts, BEAT_COUNTS), np.searchsorted(BEAT_COUNTS, pulse.counts), IGNORED)
    targets = {
        "beat": _pulses(frames, beats),
        "division": _pulses(frames, playing.division_seconds * FRAMES_A_SECOND),
        "downbeat": _pulses(frames, beats[pulse.is_downbeat]) if piece.bars_labelled else ignored,
        "compound": np.full(len(frames), pulse.compound),
        "period": np.interp(periods, np.log(BEAT_PERIODS), np.arange(len(BEAT_PERIODS)))[beat],
        "count": counts[beat],
    }
    wanted = {f"wanted_{name}": rows.astype(np.float32) for name, rows in targets.items()}
    windows = cut(columns | wanted, shape.window, rng)
    onsets = playing.score.clock.to_seconds(playing.score.notes["onset"])
    is_running = _notes_a_beat(onsets, playing.seconds) > _RUNNING_NOTES_A_BEAT
    most = _MOST_WINDOWS_OF_PASSAGEWORK if is_running else _MOST_WINDOWS
    return [windows[index] for index in rng.permutation(len(windows))[:most]]


def _pulses(frames: Array, places: Array) -> Array:
    after = np.clip(np.searchsorted(places, frames), 1, len(places) - 1)
    distance = np.minimum(np.abs(places[after] - frames), np.abs(places[after - 1] - frames))
    return np.exp(-0.5 * (distance / _PULSE_SPREAD) ** 2)


class Beats(Objective):
    def forward(self, batch: Batch) -> Figures:
        network = self.networks["beats"]
        logits = beat_outputs(network(batch["frames"]).float(), network.shape)  # type: ignore[arg-type]
        losses = {"period": _period_loss, "count": lambda rows, wanted: choice_loss(rows, wanted.long())}
        terms = [
            _WEIGHTS[name] * losses.get(name, binary_loss)(rows, batch[f"wanted_{name}"])
            for name, rows in logits.items()
        ]
        figures = {"loss": torch.stack(terms).sum(), "f1": masked_f1(logits["beat"], batch["wanted_beat"])}
        if "downbeat" in logits:
            figures["downbeats"] = masked_f1(logits["downbeat"], batch["wanted_downbeat"])
        return figures


def _period_loss(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Neighbouring periods are nearly right."""
    near = (-0.5 * (torch.arange(len(BEAT_PERIODS), device=logits.device) - wanted[..., None]) ** 2).softmax(-1)
    return masked_mean(-(near * logits.log_softmax(-1)).sum(-1), wanted != IGNORED)
