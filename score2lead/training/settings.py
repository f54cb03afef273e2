"""Training settings: a preset, then a TOML file, then flags. docs/training.md describes each."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from score2lead.errors import OptionError
from score2lead.model.config import Shape
from score2lead.model.folder import NETWORK_NAMES
from score2lead.selection.budget import Budget

STAGES = ("encoder", "decoder", "joint", "harmony", "beats")
_CHOICES = {"optimizer": ("muon", "adam"), "precision": ("auto", "bf16", "fp32")}
_POSITIVE = ("steps", "batch", "accumulate", "learning_rate", "validate_every", "validation_windows", "patience")


@dataclass(frozen=True)
class Settings:
    stage: str
    shapes: dict[str, Shape]
    steps: int = 2000
    batch: int = 8
    accumulate: int = 1
    optimizer: str = "muon"
    learning_rate: float = 6e-3
    scorer_rate: float = 1.0
    weight_decay: float = 0.05
    warmup: int = 50
    k: float = 0.1
    labels: bool = True
    one_track: bool = False
    reconstruction: float = 0.05
    mix: dict[str, float] = field(default_factory=dict)
    validate_every: int = 500
    validation_windows: int = 256
    patience: int = 20
    seed: int = 0
    precision: str = "auto"
    device: str = "auto"
    start_from: str = ""


def _shapes(scorer: dict[str, Any], decoder: dict[str, Any]) -> dict[str, dict[str, Any]]:
    harmony = {"width": 64, "layers": 2, "window": 128, "feed_forward": 128}
    return {
        "scorer": scorer,
        "decoder": decoder,
        "harmony": harmony,
        "beats": {"width": 48, "layers": 12, "window": 768},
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
    if preset not in PRESETS:
        raise OptionError(f"unknown preset {preset!r}; the presets are {', '.join(PRESETS)}")
    values: dict[str, Any] = {}
    shapes: dict[str, dict[str, Any]] = {name: {} for name in NETWORK_NAMES}
    try:
        for layer in (PRESETS[preset], written, flags):
            values |= {name: value for name, value in layer.items() if name not in (*STAGES, "shapes")}
            values |= layer.get(stage, {})
            for name, shape in layer.get("shapes", {}).items():
                shapes[name] |= shape
        return _checked(Settings(stage, {name: Shape(**shape) for name, shape in shapes.items()}, **values))
    except (TypeError, KeyError, AttributeError) as error:
        raise OptionError(f"{file}: unknown or misplaced setting: {str(error).split()[-1]}") from error


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise OptionError(f"{file}: {getattr(error, 'strerror', None) or error}") from error


def _checked(settings: Settings) -> Settings:
    types = {"int": int, "float": (int, float), "bool": bool, "str": str, "tuple[str, ...]": tuple}
    holders: list[Any] = [settings, *settings.shapes.values()]
    for holder in holders:
        for each in fields(holder):
            if not isinstance(getattr(holder, each.name), types.get(str(each.type), dict)):  # type: ignore[arg-type]
                raise OptionError(f"the setting {each.name} must be of type {each.type}")
    for name, choices in _CHOICES.items():
        if getattr(settings, name) not in choices:
            raise OptionError(f"the setting {name} must be one of {', '.join(choices)}")
    for name in _POSITIVE:
        if getattr(settings, name) <= 0:
            raise OptionError(f"the setting {name} must be above 0")
    for name in ("scorer", "decoder"):
        shape = settings.shapes[name]
        if min(shape.heads, shape.layers, shape.feed_forward, shape.width) < 1 or shape.width % (8 * shape.heads):
            raise OptionError(f"the {name}'s sizes must be above 0, and its width a multiple of 8 times its heads")
    if settings.shapes["decoder"].window < settings.shapes["scorer"].window:
        raise OptionError("the decoder's window must be at least as long as the scorer's")
    Budget(settings.k)
    return settings
