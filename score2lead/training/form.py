"""Training the network that finds where phrases start, on the labels of Dsqvival/hierarchical-structure-analysis."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from score2lead.arrays import sticky_path
from score2lead.chart import TICKS, Chart
from score2lead.errors import InputError
from score2lead.form.features import bar_features
from score2lead.form.likeness import Passage
from score2lead.form.phrases import in_context
from score2lead.score import Array
from score2lead.training.datasets.pop909 import split_of

_SIXTEENTH, _LABELLED_BAR = TICKS // 4, 4 * TICKS
_LEAST_MATCH = 0.6  # of the labellers' melody notes; with fewer, their bars are not the chart's
_SHIFTS_TRIED, _FURTHEST_DRIFT, _NOTES_FOR_A_NEW_SHIFT = 40, 12 * TICKS, 6.0
_NEAR = 2.1 * TICKS  # their bar lines can be half a bar out
_WIDTH, _DROPOUT, _WEIGHT_DECAY, _RATE, _BATCH, _EPOCHS = 96, 0.25, 0.2, 3e-3, 256, 10

type Phrases = list[tuple[int, str]]  # the tick at which each starts, and its letter


class Example(NamedTuple):
    features: dict[str, Array]
    starts: Array  # for each bar, the share of the labellers who start a phrase there


def labelled_songs(songs: Path, labels: Path) -> list[tuple[str, Path, Path]]:
    """The split, the file and the folder of labels of each song that is not for testing."""
    folders = sorted(folder for folder in labels.glob("POP909/*") if folder.name.isdecimal())
    found = [(split_of(int(each.name)), songs / "POP909" / each.name / f"{each.name}.mid", each) for each in folders]
    return [(split, song, folder) for split, song, folder in found if split != "test" and song.is_file()]


def labelled_phrases(chart: Chart, folder: Path) -> list[Phrases]:
    """Each labeller's phrases on the chart's time axis."""
    try:
        rows = [tuple(map(int, line.split())) for line in (folder / "melody.txt").read_text().splitlines() if line]
        labels = [re.findall(r"([A-Za-z])(\d+)", path.read_text()) for path in sorted(folder.glob("human_label*.txt"))]
        onsets = accumulate((_SIXTEENTH * length for _, length in rows), initial=0)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} has no readable phrase labels") from error
    melody = [(at, pitch % 12) for at, (pitch, _) in zip(onsets, rows) if pitch]
    shifts = _shifts(melody, chart)
    starts = [list(accumulate((_LABELLED_BAR * int(bars) for _, bars in label), initial=0)) for label in labels]
    following = [np.searchsorted([at for at, _ in melody], times).clip(0, len(melody) - 1) for times in starts]
    return [
        [(at + int(shifts[note]), letter) for at, note, (letter, _) in zip(*each)]
        for each in zip(starts, following, labels)
    ]


def _shifts(melody: list[tuple[int, int]], chart: Chart) -> Array:
    """From each of the labellers' notes to the chart's. They evened out odd bars, so this changes now and then."""
    own = {(note.start, note.source_pitch % 12) for note in chart.notes if note.sung}
    votes = Counter(start - at for at, pitch in melody for start, sung in own if sung == pitch)
    shifts = np.array([shift for shift, _ in votes.most_common(_SHIFTS_TRIED)] or [0])
    fits = np.array([[(at + shift, pitch) in own for shift in shifts.tolist()] for at, pitch in melody] or [[False]])
    # A shift by whole sections also fits a passage that returns.
    is_near = np.abs(shifts - shifts[fits.sum(0).argmax()]) <= _FURTHEST_DRIFT
    path = sticky_path((fits & is_near).astype(float), np.full(len(fits), _NOTES_FOR_A_NEW_SHIFT))
    if fits[np.arange(len(fits)), path].mean() < _LEAST_MATCH:
        raise InputError("its phrase labels do not fit its melody")
    return shifts[path]


def example_of(chart: Chart, labels: list[Phrases]) -> Example:
    lines, starts = np.array([bar.start for bar in chart.bars]), np.zeros(len(chart.bars), np.float32)
    for at in (at for phrases in labels for at, _ in phrases[1:]):
        nearest = np.abs(lines - at).argmin()
        starts[nearest] += (abs(lines[nearest] - at) <= _NEAR) / len(labels)
    return Example(bar_features(Passage(chart, range(len(lines)))), starts.clip(0, 1))


def _tensors(examples: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
    inputs = np.vstack([in_context(np.column_stack(list(each.features.values()))) for each in examples])
    return torch.from_numpy(inputs), torch.from_numpy(np.concatenate([each.starts for each in examples]))[:, None]


def train_phrases(
    training: list[Example], validation: list[Example], seed: int, report: Callable[[str], None]
) -> bytes:
    """The weights, as an .npz file."""
    if not training or not validation:
        raise InputError("phrase labels were found for no training song, or for no validation song")
    torch.manual_seed(seed)
    (inputs, wanted), held_out = _tensors(training), _tensors(validation)
    hidden, output = nn.Linear(inputs.shape[1], _WIDTH), nn.Linear(_WIDTH, 1)
    network = nn.Sequential(nn.Dropout(_DROPOUT / 2), hidden, nn.ReLU(), nn.Dropout(_DROPOUT), output)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, _EPOCHS * -(-len(inputs) // _BATCH))
    for batch in _batches(len(inputs)):
        functional.binary_cross_entropy_with_logits(network(inputs[batch]), wanted[batch]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    with torch.no_grad():
        loss = functional.binary_cross_entropy_with_logits(network.eval()(held_out[0]), held_out[1])
    report(f"{len(training)} songs; loss {loss:.4f} on {len(validation)} others")
    weights = {"hidden": hidden.weight, "hidden_bias": hidden.bias, "output": output.weight, "output_bias": output.bias}
    file = BytesIO()
    arrays = {name: tensor.detach().numpy() for name, tensor in weights.items()}
    np.savez(file, allow_pickle=False, features=list(training[0].features), **arrays)
    return file.getvalue()


def _batches(count: int) -> Iterator[torch.Tensor]:
    for _ in range(_EPOCHS):
        yield from torch.randperm(count).split(_BATCH)
