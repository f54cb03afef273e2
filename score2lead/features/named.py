"""Picking a network's features by the names that its model lists."""

from collections.abc import Collection, Iterable

from score2lead.errors import ModelError


def require_known(names: Iterable[str], known: Collection[str], what: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ModelError(f"the model has the {what} {unknown[0]!r}, which needs a newer score2lead")
