"""Key signatures: the file's where they fit the notes, otherwise estimated, with real modulations."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import log_softmax, sticky_path
from score2lead.chords import outputs
from score2lead.features.harmony import frame_times
from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.score import Array, Score, index_at, run_starts
from score2lead.vocabulary import CHORD_TONES, NO_CHORD_CLASS

Keys = tuple[tuple[float, Key], ...]
_SCALES = np.array([[(tone - tonic) % 12 in (0, 2, 4, 5, 7, 9, 11) for tone in range(12)] for tonic in range(12)])
_MINOR_THIRD = CHORD_TONES[:, 3] & ~CHORD_TONES[:, 4]
_MODULATION_COST = 90.0  # nats over eighth-note frames: about six bars that are plainly in another key
_SURPRISE = 3.0  # the most that one frame can count against a key
_MISFIT = 0.17  # share of note time outside the declared scale, beyond that outside the estimated one
_TRUST, _TRUST_IN_C = 1.5, 0.2  # nats a frame; sequencers write C major when nobody chose a key


def find_keys(score: Score, heard: Array, chords: Array) -> tuple[Keys, bool]:
    """The keys from time 0, and whether they differ from what the file declares."""
    bar = index_at(score.bars["start"], frame_times(score))
    gains = np.maximum(log_softmax(heard[..., outputs.SIGNATURE]), -_SURPRISE)
    declared = {pitch_class(key.fifths): key.fifths for _, key in score.keys}
    is_deliberate = bool(declared) and (score.engraved or len(declared) > 1)
    if len(declared) == 1:
        gains[:, next(iter(declared))] += _TRUST_IN_C if 0 in declared else _TRUST
    by_bar = np.stack([np.bincount(bar, column, len(score.bars)) for column in gains.T], 1)
    tonics = sticky_path(by_bar, np.full(len(by_bar), _MODULATION_COST))
    changes = np.flatnonzero(run_starts(tonics))
    signatures = [
        (float(score.bars["start"][at]), declared.get(int(tonics[at]), spell_near(int(tonics[at]), -0.5)))
        for at in changes
    ]
    written = _at_bar_lines(score)
    if is_deliberate and _fit(score, written) > _fit(score, signatures) - _MISFIT:
        signatures = written
    ends = [at for at, _ in signatures[1:]] + [score.end]
    keys = tuple((at, Key(fifths, _is_minor(chords, fifths, at, end))) for (at, fifths), end in zip(signatures, ends))
    return keys, signatures != written


def _at_bar_lines(score: Score) -> list[tuple[float, int]]:
    starts = score.bars["start"]
    changes = {
        float(starts[np.abs(starts - at).argmin()] * bool(index)): key.fifths
        for index, (at, key) in enumerate(score.keys)
    }
    listed = list(changes.items())
    return [change for index, change in enumerate(listed) if not index or change[1] != listed[index - 1][1]]


def _fit(score: Score, signatures: list[tuple[float, int]]) -> float:
    starts, fifths = np.array(signatures).T
    tonics = fifths.astype(int)[index_at(starts, score.notes["onset"])] * 7 % 12
    return float(np.average(_SCALES[tonics, score.notes["pitch"] % 12], weights=np.minimum(score.notes["duration"], 2)))


def _is_minor(chords: Array, fifths: int, start: float, end: float) -> bool:
    """Whether the relative minor's chord outweighs the major tonic's, counting the last chord most."""
    lengths = np.diff(np.clip(np.append(chords["start"], end), start, end)) * (chords["quality"] != NO_CHORD_CLASS)
    if lengths.any():
        lengths[np.flatnonzero(lengths)[-1]] += 0.15 * lengths.sum()
    minor = _MINOR_THIRD[chords["quality"]]
    on_minor_tonic = lengths[minor & (chords["root"] == pitch_class(fifths + 3))].sum()
    return bool(on_minor_tonic > lengths[~minor & (chords["root"] == pitch_class(fifths))].sum())
