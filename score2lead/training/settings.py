"""Training settings: a preset, then a TOML file, then flags. docs/training.md describes each."""

import json
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    with_config,
)

from score2lead.errors import OptionError
from score2lead.model.folder import NETWORK_NAMES
from score2lead.selection.budget import Budget
from score2lead.shape import Shape

STAGES = ("encoder", "decoder", "joint", "reviser", "harmony", "beats")
_HEAD_WIDTH_STEP = 8  # a head's rotary pairs are shared out in quarters


@with_config(ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Settings:
    stage: str
    shapes: dict[str, Shape]
    steps: PositiveInt = 2000
    batch: PositiveInt = 8
    accumulate: PositiveInt = 1
    reuse: PositiveInt = 1
    workers: NonNegativeInt = 0
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: PositiveFloat = 6e-3
    scorer_rate: NonNegativeFloat = 1.0
    exploration: NonNegativeFloat = 0.1
    weight_decay: NonNegativeFloat = 0.05
    warmup: NonNegativeInt = 50
    k: float = 0.1
    skyline_k: float = 1
    labels: bool = True
    one_track: bool = False
    reconstruction: NonNegativeFloat = 0.05
    mix: dict[str, NonNegativeFloat] = field(default_factory=dict)
    validate_every: PositiveInt = 500
    validation_windows: PositiveInt = 256
    patience: PositiveInt = 20
    seed: NonNegativeInt = 0
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    device: str = "auto"
    start_from: str = ""
    prune: bool = False

    def __post_init__(self) -> None:
        Budget(self.k)
        Budget(self.skyline_k)
        if self.prune and not self.start_from:
            raise OptionError("prune needs a model to start from; give --from")
        for name, shape in self.shapes.items():
            if name not in NETWORK_NAMES:
                raise OptionError(f"there is no network {name!r}; the shapes are {', '.join(NETWORK_NAMES)}")
            if min(shape.width, shape.layers, shape.window, shape.heads) < 1 or not 0 <= shape.dropout < 1:
                raise OptionError(f"the {name}'s sizes must be above 0, and its dropout below 1")
        for name in ("scorer", "decoder"):
            shape = self.shapes[name]
            if shape.feed_forward < 1 or shape.width % (_HEAD_WIDTH_STEP * shape.heads):
                raise OptionError(f"the {name} needs a feed_forward, and a width that divides by 8 times its heads")
        if self.shapes["decoder"].window < self.shapes["scorer"].window:
            raise OptionError("the decoder's window must be at least as long as the scorer's")


def _shapes(scorer: dict[str, Any], decoder: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        "scorer": scorer,
        "reviser": {"width": 48, "layers": 1, "window": 256, "feed_forward": 96},
        "decoder": decoder,
        "harmony": {"width": 64, "layers": 3, "window": 192, "feed_forward": 96},
        "beats": {"width": 40, "layers": 6, "window": 768, "feed_forward": 96},
    }


_DEFAULT = {"width": 128, "layers": 3, "window": 384, "feed_forward": 256, "heads": 2}
_SMALL = {"width": 64, "layers": 2, "window": 128, "feed_forward": 128, "heads": 2}
_PAPER = {"width": 512, "layers": 4, "window": 1024, "feed_forward": 2048, "heads": 8, "dropout": 0.2, "musical": False}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {"shapes": _shapes(_DEFAULT, _DEFAULT | {"layers": 2}), "joint": {"learning_rate": 1e-3}},
    "small": {
        "shapes": _shapes(_SMALL, _SMALL),
        "steps": 600,
        "validate_every": 200,
        "validation_windows": 64,
        "joint": {"learning_rate": 1e-3},
    },
    "paper": {
        "shapes": _shapes(_PAPER, _PAPER),
        "steps": 500_000,
        "optimizer": "adam",
        "learning_rate": 5e-4,
        "weight_decay": 0.0,
        "warmup": 5000,
        "labels": False,
    },
}


def resolve(stage: str, file: Path | None = None, **flags: Any) -> Settings:
    """The settings of one stage. Flags that are None are not set."""
    flags = {name: value for name, value in flags.items() if value is not None}
    written = _read(file) if file else {}
    preset = flags.pop("preset", written.pop("preset", "default"))
    if str(preset) not in PRESETS:
        raise OptionError(f"unknown preset {preset!r}; the presets are {', '.join(PRESETS)}")
    values: dict[str, Any] = {"stage": stage}
    for layer in (PRESETS[preset], written, flags):
        values = _overridden(values, {name: value for name, value in layer.items() if name not in STAGES})
        values = _overridden(values, layer.get(stage, {}))
    try:
        return TypeAdapter(Settings).validate_json(json.dumps(values, default=str))
    except ValidationError as error:
        fault = error.errors()[0]
        reason = "there is no such setting" if "unexpected" in fault["type"] else fault["msg"].lower()
        raise OptionError(f"{file or 'settings'}: {'.'.join(map(str, fault['loc']))}: {reason}") from error


def _overridden(values: dict[str, Any], layer: Any) -> dict[str, Any]:
    """Shapes change size by size, and every other setting as a whole."""
    try:
        shapes = values.get("shapes", {})
        changed = {name: shapes.get(name, {}) | shape for name, shape in layer.get("shapes", {}).items()}
    except (TypeError, AttributeError) as error:
        raise OptionError("each stage, `shapes` and each shape must be a table of settings") from error
    return values | layer | {"shapes": shapes | changed, "stage": values["stage"]}


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise OptionError(f"{file}: {getattr(error, 'strerror', None) or error}") from error
