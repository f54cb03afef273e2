"""Text from files, made safe for every output format."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LONGEST = 200


def clean(text: str | None) -> str:
    """One line, with nothing that XML forbids or that a terminal would obey."""
    return " ".join(_UNPRINTABLE.sub(" ", text or "").split())[:_LONGEST]
