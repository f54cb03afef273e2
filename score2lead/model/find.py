"""From what a user names to a model folder. Nothing here falls back to another model."""

import os
import re
from pathlib import Path

from score2lead.errors import ModelError
from score2lead.model.folder import BUNDLED, ModelFolder

DEFAULT, SKYLINE = "default", "skyline"
BUNDLED_NAMES = (DEFAULT, "unsupervised")
ENVIRONMENT_VARIABLE = "SCORE2LEAD_MODEL"
REPOSITORY = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\S+))?", re.ASCII)


def chosen_name(name: str | os.PathLike[str] | None) -> str:
    return os.fspath(name or os.environ.get(ENVIRONMENT_VARIABLE) or DEFAULT)


def portable_name(name: str) -> str:
    """The same model, for a process in another working folder."""
    path = Path(name).expanduser()
    return os.path.abspath(path) if name not in (*BUNDLED_NAMES, SKYLINE) and path.exists() else name


def find_model(name: str) -> ModelFolder:
    if name in BUNDLED_NAMES:
        return ModelFolder.open(name, (BUNDLED / name).joinpath)
    path = Path(name).expanduser()
    if path.exists():
        return ModelFolder.at(path)
    remote = REPOSITORY.fullmatch(name)
    # `runs/typo` is a mistyped path when `runs` is a folder here, and must not be sent to the Hub.
    if not remote or (path.parent.is_dir() and not remote["revision"]):
        raise ModelError(
            f"model {name}: no such folder; give one of {', '.join([*BUNDLED_NAMES, SKYLINE])}, "
            "a model folder, or OWNER/REPO@REV"
        )
    from score2lead.model.hub import open_repository

    return open_repository(remote["repository"], remote["revision"])
