"""Text from files, made safe for every output format."""

import re

from score2lead.errors import OptionError

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LONGEST = 200


def checked_encoding(name: str) -> str:
    try:
        b"\xff".decode(name, "replace")
    except (LookupError, ValueError) as error:
        raise OptionError(f"--encoding must be a name such as utf-8, cp1250 or shift_jis, not {name!r}") from error
    return name


def clean(text: str | None) -> str:
    """One line, with nothing that XML forbids or that a terminal would obey."""
    return " ".join(_UNPRINTABLE.sub(" ", text or "").split())[:_LONGEST]
