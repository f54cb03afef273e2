"""What the chord and beat networks say, and in which columns. A model lists its outputs by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from score2lead.features import beats, harmony
from score2lead.features.named import require_known
from score2lead.score import Array, Meter
from score2lead.shape import Shape
from score2lead.vocabulary import NAMES, NO_CHORD_CLASS

BEAT_PERIODS = beats.FRAMES_A_SECOND * np.geomspace(0.25, 2.0, 49)  # in frames
BEAT_COUNTS = (2, 3, 4, 5, 6)  # in a bar
METERS = tuple(
    Meter(*meter)
    for meter in ((4, 4), (3, 4), (2, 4), (5, 4), (6, 4), (2, 2), (3, 2), (3, 8), (6, 8), (7, 8), (9, 8), (12, 8))
)
_BEAT_WIDTHS = {
    "beat": 1, "division": 1, "compound": 1, "period": len(BEAT_PERIODS), "downbeat": 1, "count": len(BEAT_COUNTS),
}  # fmt: skip
_FORMAT_1_BEAT_OUTPUTS = ("beat", "division", "compound", "period")
_HARMONY_WIDTHS = {
    "quality": 0, "bass": 12, "signature": 1, "no_chord": 1, "change": 1, "accompaniment": 1,
    "downbeat": 1, "beat": 1, "meter": len(METERS),
}  # fmt: skip
_FORMAT_1_HARMONY_OUTPUTS = ("quality", "bass", "signature", "no_chord", "change", "downbeat", "beat")
METER_OUTPUTS = ("downbeat", "beat", "meter")
_SAME_FOR_ALL_ROOTS = ("no_chord", "change", *METER_OUTPUTS)
QUALITIES = tuple(name for name in NAMES if name != "N.C.")

# The fields of Shape for a network that is trained from the start.
NEWEST: dict[str, dict[str, Any]] = {
    "harmony": {"features": harmony.FEATURES, "outputs": tuple(_HARMONY_WIDTHS), "qualities": QUALITIES},
    "beats": {"features": beats.FEATURES, "outputs": tuple(_BEAT_WIDTHS)},
}


@dataclass(frozen=True)
class HarmonyLogits:
    """For each eighth note. A format 1 model lacks the last two."""

    classes: Array  # the class in vocabulary.py of each quality
    quality: Array  # [frames, roots, qualities]
    bass: Array  # [frames, roots, semitones above the root]
    signature: Array  # [frames, roots]: the root is the major tonic of the key signature
    no_chord: Array
    change: Array
    downbeat: Array
    beat: Array
    accompaniment: Array | None = None  # [frames, pitch classes]: something other than the tune sounds it
    meter: Array | None = None  # [frames, METERS]

    def rows(self, frames: Array) -> HarmonyLogits:
        by_frame = {name: rows[frames] for name, rows in vars(self).items() if name != "classes" and rows is not None}
        return HarmonyLogits(self.classes, **by_frame)


@dataclass(frozen=True)
class BeatLogits:
    """For each frame of clock time. A format 1 model lacks the last two."""

    beat: Array
    division: Array  # a half beat, or a third in compound time
    compound: Array
    period: Array  # [frames, BEAT_PERIODS]
    downbeat: Array | None = None
    count: Array | None = None  # [frames, BEAT_COUNTS]


def chord_classes(shape: Shape) -> Array:
    require_known(shape.qualities, QUALITIES, "chord quality")
    return np.array([NAMES.index(name) for name in shape.qualities or NAMES[:NO_CHORD_CLASS]])


def harmony_widths(shape: Shape) -> dict[str, int]:
    widths = _HARMONY_WIDTHS | {"quality": len(chord_classes(shape))}
    return _chosen(widths, shape.outputs or _FORMAT_1_HARMONY_OUTPUTS)


def beat_widths(shape: Shape) -> dict[str, int]:
    return _chosen(_BEAT_WIDTHS, shape.outputs or _FORMAT_1_BEAT_OUTPUTS)


def harmony_outputs(columns: Any, shape: Shape) -> dict[str, Any]:
    """From an array or tensor [..., roots, columns]."""
    named = _split(columns, harmony_widths(shape))
    is_wide = {name: rows.ndim == columns.ndim for name, rows in named.items()}
    return named | {name: named[name].mean(-1 - is_wide[name]) for name in _SAME_FOR_ALL_ROOTS if name in named}


def beat_outputs(columns: Any, shape: Shape) -> dict[str, Any]:
    return _split(columns, beat_widths(shape))


def _chosen(widths: Mapping[str, int], names: Sequence[str]) -> dict[str, int]:
    require_known(names, widths, "output")
    return {name: widths[name] for name in names}


def _split(columns: Any, widths: dict[str, int]) -> dict[str, Any]:
    ends = np.cumsum(list(widths.values())).tolist()
    places = {
        name: slice(end - width, end) if width > 1 else end - 1 for (name, width), end in zip(widths.items(), ends)
    }
    return {name: columns[..., place] for name, place in places.items()}
