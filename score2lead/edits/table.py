"""TOML tables that people write by hand. A bad entry is reported with its line and with what is allowed."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from score2lead import limits
from score2lead.errors import InputError, Score2LeadError, naming
from score2lead.read import read_file


class Allowed(NamedTuple):
    types: tuple[type, ...]
    example: str


@dataclass(frozen=True)
class Table:
    values: Mapping[str, Any]
    name: str  # of its file
    lines: tuple[tuple[int, str], ...] = ()  # its own, each with its number

    @classmethod
    def load(cls, path: Path) -> Table:
        with naming(path):
            data = read_file(path)
        return cls.parse(data, path.name)

    @classmethod
    def parse(cls, data: bytes, name: str) -> Table:
        try:
            limits.require(len(data), limits.EDITS_BYTES, "bytes of edits or labels")
            text = data.decode("utf-8-sig")
            return cls(tomllib.loads(text), name, tuple(enumerate(text.split("\n"), 1)))
        except UnicodeDecodeError as error:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f'{name}: {error}; each line is like key = "text", in straight quotes') from error

    def tables(self, key: str) -> list[Table]:
        """Those under each [[key]]."""
        heads = [at for at, (_, line) in enumerate(self.lines) if re.match(rf"\s*\[\[\s*{key}\s*\]\]", line)]
        spans = [self.lines[start:end] for start, end in zip(heads, [*heads[1:], None])]
        entries = self.values.get(key, [])
        with self.reading(key):
            if not all(isinstance(entry, Mapping) for entry in entries):
                raise InputError(f"each entry starts with a line [[{key}]]")
        return [Table(entry, self.name, spans[at] if at < len(spans) else ()) for at, entry in enumerate(entries)]

    def check(self, allowed: Mapping[str, Allowed]) -> None:
        for key, value in self.values.items():
            with self.reading(key):
                if key not in allowed:
                    raise InputError(f"unknown key {key!r}; the keys here are {', '.join(allowed)}")
                if not isinstance(value, allowed[key].types) or (
                    isinstance(value, bool) and bool not in allowed[key].types
                ):
                    raise InputError(f"{key} must be like {allowed[key].example}")

    @contextmanager
    def reading(self, key: str) -> Iterator[None]:
        """Puts the place of the key before any fault that is found in its value."""
        try:
            yield
        except Score2LeadError as error:
            own = (number for number, line in self.lines if re.match(rf"\s*\[*\"?{re.escape(key)}\"?\s*[=\]]", line))
            line = next(own, self.lines[0][0] if self.lines else 0)
            message = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), str(error))
            raise InputError(f"{self.name}{f' line {line}' * bool(line)}: {message}") from error
