"""Turn a full score into a lead sheet: one staff of melody with chord symbols."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from score2lead.errors import InputError, ModelError, OptionError, OutputError, Score2LeadError

if TYPE_CHECKING:
    from score2lead.pipeline import Converter, convert
    from score2lead.sheet import LeadSheet, write_book

__all__ = [
    "Converter",
    "InputError",
    "LeadSheet",
    "ModelError",
    "OptionError",
    "OutputError",
    "Score2LeadError",
    "convert",
    "write_book",
]
_LAZY = {"Converter": "pipeline", "convert": "pipeline", "LeadSheet": "sheet", "write_book": "sheet"}


def __getattr__(name: str) -> Any:
    """These load NumPy, which the command line's --help can do without."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
