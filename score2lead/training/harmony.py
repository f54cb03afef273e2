"""What the harmony network learns from, and what it minimises."""

import numpy as np
import torch
from numpy.random import Generator

from score2lead.features.harmony import FRAMES_A_QUARTER, frame_times, harmony_inputs, sounding_tones
from score2lead.features.outputs import METERS, chord_classes, harmony_outputs
from score2lead.pitches import pitch_class
from score2lead.score import Array, Score, downbeats, index_at, metrical_levels, run_starts
from score2lead.shape import Shape
from score2lead.training.augment import moved
from score2lead.training.batches import Batch
from score2lead.training.examples import IGNORED, cut
from score2lead.training.objectives import Figures, Objective, binary_loss, choice_loss, masked_f1, masked_mean
from score2lead.training.odds import odds
from score2lead.training.piece import UNKNOWN_CHORD, Piece, Role
from score2lead.training.textures import varied
from score2lead.vocabulary import BASIC_CLASS, CHORD_TONES, NO_CHORD_CLASS, TRIAD_ALONE, WITHOUT_TENSIONS
from score2lead.windows import Inputs

_WEIGHTS = {"change": 1.0, "downbeat": 1.5, "beat": 0.5, "accompaniment": 0.5, "signature": 0.2, "meter": 0.1}
_happens = odds({"bars_shown": 0.65, "opening_silence": 0.4})
# Long pieces would crowd out the others, and pop songs for band would crowd out the richer chords of standards.
_MOST_WINDOWS, _MOST_WINDOWS_OF_A_BAND = 5, 2
_SILENCE = 4  # quarter notes put before the piece, of which a random part is kept
_MODULATION_WEIGHT, _NEAR_A_MODULATION = 0.04, 8  # and quarter notes either way
_LATE = 0.2  # quarter notes by which a labelled chord may lag its frame


def harmony_windows(piece: Piece, rng: Generator, shape: Shape) -> list[Inputs]:
    piece = varied(piece, rng)
    piece = moved(piece, 1, _SILENCE - downbeats(piece.score.bars)[0] % (1 / FRAMES_A_QUARTER))
    score, with_bars = piece.score, _happens("bars_shown", rng)
    accompaniment = sounding_tones(score, piece.roles < Role.LEAD)
    targets = _chord_targets(piece, accompaniment, chord_classes(shape)) | _meter_targets(score)
    targets |= _key_targets(score) | {"accompaniment": accompaniment}
    # Format 1 networks see the bars from the start, and would only copy them.
    has_bars = piece.bars_labelled and (bool(shape.outputs) or not with_bars)
    known = dict.fromkeys(("downbeat", "beat", "meter"), has_bars) | {"accompaniment": piece.melody_labelled}
    known |= dict.fromkeys(("signature", "modulation"), piece.keys_labelled)
    entry = round(score.notes["onset"][0] * FRAMES_A_QUARTER)
    columns = harmony_inputs(score, with_bars, shape.features)
    for name, rows in targets.items():
        columns[f"wanted_{name}"] = wanted = rows.astype(np.int64)
        wanted[: entry if known.get(name, True) else None] = IGNORED
    frames = _playing_order(piece, entry, len(accompaniment), rng)
    windows = cut({name: rows[frames] for name, rows in columns.items()}, shape.window, rng)
    most = _MOST_WINDOWS_OF_A_BAND if piece.kind == "band" else _MOST_WINDOWS
    return [windows[index] for index in rng.permutation(len(windows))[:most]]


def _playing_order(piece: Piece, entry: int, count: int, rng: Generator) -> Array:
    """Frames from the first note or a little before. A hymn has several verses, perhaps with breaths between."""
    silence = np.zeros(rng.integers(_SILENCE * FRAMES_A_QUARTER) * _happens("opening_silence", rng), int)
    verse = np.arange(min(entry, count - 1), count)
    if piece.kind != "hymn":
        return np.concatenate([silence, verse])
    breath = np.zeros(rng.choice([0, 0, 0, 2, 2, 4]), int)
    return np.concatenate([silence, verse, *[breath, verse] * int(rng.integers(3))])


def _chord_targets(piece: Piece, accompaniment: Array, classes: Array) -> Inputs:
    """`chord` counts through the roots and the network's qualities, with no chord last."""
    times = frame_times(piece.score)
    if not piece.chords_labelled:
        return dict.fromkeys(("chord", "bass", "change"), np.full(len(times), IGNORED))
    row = index_at(piece.chords["start"], times + _LATE)
    chords = piece.chords[row]
    root, known, silent = (
        chords["root"].astype(int),
        chords["quality"] != UNKNOWN_CHORD,
        chords["quality"] == NO_CHORD_CLASS,
    )
    quality = as_played(piece.chords, row, accompaniment, sounding_tones(piece.score))[row]
    quality = np.where(np.isin(quality, classes), quality, BASIC_CLASS[quality])
    chord = np.where(silent, 12 * len(classes), root * len(classes) + (quality[:, None] == classes).argmax(1))
    return {
        "chord": np.where(known, chord, IGNORED),
        "bass": np.where(known & ~silent, (chords["bass"] - root) % 12, IGNORED),
        "change": np.where(known, run_starts(chord, chords["bass"]), IGNORED),
    }


def as_played(chords: Array, row: Array, accompaniment: Array, anything: Array) -> Array:
    """Each chord's class, without tensions that its accompaniment lacks, or a seventh or sixth that nobody plays."""
    classes = chords["quality"]
    for sounding, plainer in ((accompaniment, WITHOUT_TENSIONS), (anything, TRIAD_ALONE)):
        sounded = np.zeros((len(chords), 12), bool)
        np.logical_or.at(sounded, row, sounding)
        above_root = np.take_along_axis(sounded, (chords["root"][:, None] + np.arange(12)) % 12, 1)
        is_missing = (CHORD_TONES[classes] & ~CHORD_TONES[plainer[classes]] & ~above_root).any(1)
        classes = np.where(is_missing, plainer[classes], classes)
    return classes


def _meter_targets(score: Score) -> Inputs:
    times = frame_times(score)
    levels = metrical_levels(score.bars, times)
    meters = [METERS.index(meter) if meter in METERS else IGNORED for meter in score.bars[["beats", "unit"]].tolist()]
    return {
        "downbeat": levels == 0,
        "beat": levels <= 2,
        "meter": np.array(meters)[index_at(score.bars["start"], times)],
    }


def _key_targets(score: Score) -> Inputs:
    """`modulation` repeats the signature near its changes, which are too rare to count otherwise."""
    starts = np.array([at for at, _ in score.keys] or [0.0])
    tonics = np.array([pitch_class(key.fifths) for _, key in score.keys] or [IGNORED])
    times = frame_times(score)
    signature, changes = tonics[index_at(starts, times)], starts[run_starts(tonics)][1:]
    is_near = (np.abs(times[:, None] - changes) < _NEAR_A_MODULATION).any(1)
    return {"signature": signature, "modulation": np.where(is_near, signature, IGNORED)}


class Harmony(Objective):
    def forward(self, batch: Batch) -> Figures:
        network = self.networks["harmony"]
        logits = harmony_outputs(network(batch["chroma"], batch["context"]).float(), network.shape)  # type: ignore[arg-type]
        wanted, wanted_bass = batch["wanted_chord"], batch["wanted_bass"]
        chords = torch.cat([logits["quality"].flatten(2), logits["no_chord"][..., None]], -1)
        root = (wanted // logits["quality"].shape[-1]).clamp(0, 11)
        bass = torch.take_along_dim(logits["bass"], root[..., None, None], 2)[:, :, 0]
        loss = choice_loss(chords, wanted) + choice_loss(bass, wanted_bass)
        loss = loss + _MODULATION_WEIGHT * choice_loss(logits["signature"], batch["wanted_modulation"])
        for name in (name for name in _WEIGHTS if name in logits):
            measure = choice_loss if name in ("signature", "meter") else binary_loss
            loss = loss + _WEIGHTS[name] * measure(logits[name], batch[f"wanted_{name}"])
        right = masked_mean((chords.argmax(-1) == wanted) & (bass.argmax(-1) == wanted_bass), wanted_bass != IGNORED)
        return {"loss": loss, "chords": right, "downbeats": masked_f1(logits["downbeat"], batch["wanted_downbeat"])}
