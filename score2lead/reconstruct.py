"""Rebuilding a full score from the paper's lead sheet, to hear and measure what that sheet preserves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from score2lead.errors import ModelError, naming
from score2lead.logits import KEEP
from score2lead.model.find import SKYLINE, find_model
from score2lead.model.runtime import Model, resolve_device
from score2lead.model.weights import load_network
from score2lead.networks.fill import fill
from score2lead.networks.generate import generate
from score2lead.networks.lead2roll import Lead2Roll
from score2lead.pipeline import Converter, Source
from score2lead.read import read_file, read_score
from score2lead.score import Array, Clock, index_at, run_starts
from score2lead.selection.budget import top_k
from score2lead.tokens import BEAT, MAX_BEAT, STEPS_A_BEAT, TYPE, Events, Kind, note_columns, target_sequence
from score2lead.windows import padded
from score2lead.write.midi_file import MELODIC_CHANNELS, note_messages, tempo_message, to_bytes, track_opening

_WINDOWS_A_BATCH = 32


def as_trained(model: str, k: float | None, device: str) -> Converter:
    """With the model's own budget by default. A run with a decoder and no scorer is the paper's skyline system."""
    networks = {} if model == SKYLINE else find_model(model).config["networks"]
    network, setting = ("scorer", "k") if "scorer" in networks else ("decoder", "skyline_k")
    trained_k = networks.get(network, {}).get("training", {}).get("settings", {}).get(setting, 1)
    scorer = model if "scorer" in networks else SKYLINE
    return Converter(scorer, device=resolve_device(device), k=trained_k if k is None else k)


def paper_sheet(converter: Converter, events: Events, outputs: Array) -> Array:
    """The mask of the events that the paper's rule keeps."""
    return top_k(outputs[:, KEEP], events.group, converter.options.budget.slots(events.group, events.is_chord))


def reconstruct_score(source: Source, model: str, k: float | None, device: str, seed: int) -> bytes:
    converter, reconstructor = as_trained(model, k, device), Reconstructor(Model(model, device), seed)
    with naming("-" if isinstance(source, bytes) else source):
        analysis = converter.analyse(read_score(source if isinstance(source, bytes) else read_file(Path(source))))
    events = analysis.events
    kept = paper_sheet(converter, events, converter.selector.outputs([analysis])[0])
    windows = [(events.tokens[span], kept[span]) for span in beat_windows(events, reconstructor.window)]
    return tokens_to_midi(np.concatenate(reconstructor.rebuild(windows)), analysis.score.clock)


def beat_windows(events: Events, length: int) -> list[slice]:
    """Consecutive runs of whole beats that each fit the decoder. A beat too full to fit is cut short."""
    beats = events.tokens[:, BEAT]
    starts = np.append(np.flatnonzero(run_starts(beats)), len(beats))
    windows, at = [], 0
    while at < len(starts) - 1:
        limit = min(starts[at] + length, np.searchsorted(beats, beats[starts[at]] + MAX_BEAT))
        following = max(int(index_at(starts, limit)), at + 1)
        windows.append(slice(starts[at], min(starts[following], starts[at] + length)))
        at = following
    return [window for window in windows if (events.tokens[window, TYPE] == Kind.NOTE).any()]


class Reconstructor:
    def __init__(self, model: Model, seed: int = 0) -> None:
        if model.folder is None:
            raise ModelError(
                "skyline has no decoder; name a run of `pretrain-decoder`, which learns from skyline sheets"
            )
        self.device = model.device
        self.decoder: Any = load_network(model.folder, "decoder").to(self.device)
        self.window = model.folder.shape("decoder").window
        self.generator = torch.Generator(self.device).manual_seed(seed)

    def rebuild(self, windows: Sequence[tuple[Array, Array]]) -> list[Array]:
        """From each window's tokens and the mask of its lead sheet, note tokens with the piece's own beats."""
        rebuilt = []
        for first in range(0, len(windows), _WINDOWS_A_BATCH):
            batch = windows[first : first + _WINDOWS_A_BATCH]
            for (tokens, _), written in zip(batch, self._written(batch).cpu().numpy()):
                notes = written[written[:, TYPE] == Kind.NOTE]
                notes[:, BEAT] += tokens[0, BEAT] - 1
                rebuilt.append(notes[notes[:, BEAT] <= tokens[-1, BEAT]])
        return rebuilt

    def _written(self, windows: Sequence[tuple[Array, Array]]) -> torch.Tensor:
        tokens = self._stacked([tokens for tokens, _ in windows])
        keep = self._stacked([keep.astype(np.float32) for _, keep in windows])
        if isinstance(self.decoder, Lead2Roll):
            return fill(self.decoder, tokens, keep, self.generator)
        targets = [target_sequence(tokens) for tokens, _ in windows]
        prompts = self._stacked([target[target[:, TYPE] < Kind.NOTE] for target in targets])
        return generate(self.decoder, tokens, keep, prompts, self.generator)

    def _stacked(self, sequences: Sequence[Array]) -> torch.Tensor:
        longest = max(map(len, sequences))
        return torch.from_numpy(np.stack([padded(rows, longest) for rows in sequences])).to(self.device)


def tokens_to_midi(tokens: Array, clock: Clock) -> bytes:
    step, length, pitch, program = note_columns(tokens)
    periods = np.diff(clock.seconds) / np.diff(clock.quarters)
    tracks = [[tempo_message(at, period) for at, period in zip(clock.quarters, periods)]]
    for index, each in enumerate(np.unique(program).tolist()):
        channel, own = MELODIC_CHANNELS[index % len(MELODIC_CHANNELS)], program == each
        tracks.append(track_opening("", channel, each))
        for start, steps, key in zip(step[own].tolist(), length[own].tolist(), pitch[own].tolist()):
            tracks[-1] += note_messages(start / STEPS_A_BEAT, (start + steps) / STEPS_A_BEAT, key, channel)
    return to_bytes(tracks)
