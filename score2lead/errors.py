"""The errors that score2lead raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class Score2LeadError(Exception):
    """Base of every expected failure."""


class InputError(Score2LeadError):
    """A score or corpus cannot be used."""


class OutputError(Score2LeadError):
    """A result cannot be written."""


class ModelError(Score2LeadError):
    """A model cannot be found, loaded or published."""


class OptionError(Score2LeadError, ValueError):
    """The call itself is wrong."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """An InputError raised inside begins with its source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
