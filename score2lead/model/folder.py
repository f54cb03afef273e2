"""A model is a folder: config.json, and for each network its safetensors weights and exported graph."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from score2lead.errors import ModelError
from score2lead.shape import Shape

FORMAT = 2  # since version 0.2.0, shapes list their features, outputs and chord qualities
CONFIG, CARD = "config.json", "README.md"
NETWORK_NAMES = ("scorer", "reviser", "decoder", "harmony", "beats")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the models inside the package; a checkout keeps them beside it.
BUNDLED = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class ModelFolder:
    name: str
    locate: Callable[[str], Path]  # a file's name to its place on disk, which may download it
    config: dict[str, Any]
    shapes: dict[str, Shape]

    @classmethod
    def open(cls, name: str, locate: Callable[[str], Path]) -> ModelFolder:
        try:
            config = json.loads(locate(CONFIG).read_bytes())
            if config["format"] > FORMAT:
                raise ModelError(f"model {name} has format {config['format']}, which needs a newer score2lead")
            shapes = {
                key: Shape(**config["networks"][key]["shape"]) for key in NETWORK_NAMES if key in config["networks"]
            }
            config["files"] = dict(config["files"])
        except OSError as error:
            raise ModelError(f"{name} is not a model folder: it has no readable {CONFIG}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise ModelError(f"model {name}: {CONFIG} is not a score2lead model's config") from error
        return cls(name, locate, config, shapes)

    @classmethod
    def at(cls, folder: Path) -> ModelFolder:
        return cls.open(str(folder), folder.joinpath)

    def shape(self, network: str) -> Shape:
        if network not in self.shapes:
            raise ModelError(f"model {self.name} has no {network} network")
        return self.shapes[network]

    def takes_any_length(self, network: str) -> bool:
        """Otherwise its graph takes whole windows only."""
        return bool(self.config["networks"][network].get("any_length"))

    def read(self, file: str) -> bytes:
        try:
            data = self.locate(file).read_bytes()
        except OSError as error:
            raise ModelError(f"model {self.name} is incomplete: {file} cannot be read") from error
        if digest(data) != self.config["files"].get(file):
            raise ModelError(f"model {self.name} is corrupt: {file} does not match its checksum")
        return data
