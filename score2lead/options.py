"""Everything that a user can ask of one conversion."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from score2lead.errors import OptionError
from score2lead.pitches import Key
from score2lead.score import Meter
from score2lead.selection.budget import Budget


class Instrument(NamedTuple):
    label: str
    semitones: int  # from sounding up to written pitch
    clef: str | None


INSTRUMENTS = {
    "c": Instrument("", 0, None),
    "bb": Instrument("B♭ instruments", 2, "treble"),
    "eb": Instrument("E♭ instruments", 9, "treble"),
    "f": Instrument("F instruments", 7, "treble"),
    "bass": Instrument("", 0, "bass"),
}


@dataclass(frozen=True)
class Options:
    """The options of `score2lead convert`, under the same names. docs/converting.md describes each."""

    k: float = 1
    every_onset: bool = False
    melody_part: str | int | Sequence[str | int] = ()
    ignore_part: str | int | Sequence[str | int] = ()
    chords: str = "full"
    time_signature: str | None = None
    tempo: float | None = None
    pickup: float | None = None
    key: str | None = None
    transpose: int | str = 0
    instrument: str = "C"
    repeats: bool = True

    def __post_init__(self) -> None:
        _ = self.budget, self.meter, self.given_key, self.transposition, self.player
        if self.every_onset and listed(self.melody_part):
            raise OptionError("--melody-part cannot be combined with --every-onset")
        if self.chords not in ("full", "simple"):
            raise OptionError(f"--chords must be full or simple, not {self.chords!r}")
        if self.tempo is not None and not 20 <= self.tempo <= 400:
            raise OptionError(f"--tempo must be from 20 to 400 quarter notes a minute, not {self.tempo:g}")
        if self.pickup is not None and not 0 <= self.pickup < (self.meter.quarters if self.meter else 12):
            raise OptionError(f"--pickup must be 0 or more quarter notes and less than a bar, not {self.pickup:g}")

    @property
    def budget(self) -> Budget:
        return Budget(self.k)

    @property
    def meter(self) -> Meter | None:
        if self.time_signature is None:
            return None
        found = re.fullmatch(r"\s*([1-9]\d?)/(2|4|8|16)\s*", self.time_signature)
        if not found:
            raise OptionError(f"--time-signature must look like 4/4, 3/2 or 6/8, not {self.time_signature!r}")
        return Meter(int(found[1]), int(found[2]))

    @property
    def given_key(self) -> Key | None:
        return None if self.key is None else Key.parse(self.key)

    @property
    def transposition(self) -> int | Key:
        if not re.fullmatch(r"[+-]?\d{1,4}", str(self.transpose).strip()):
            return Key.parse(str(self.transpose))
        if abs(int(self.transpose)) > 24:
            raise OptionError(f"--transpose must be within 24 semitones, not {self.transpose}")
        return int(self.transpose)

    @property
    def player(self) -> Instrument:
        name = re.sub(r"[ -]?(flat|♭)", "b", self.instrument.lower())
        if name not in INSTRUMENTS:
            raise OptionError(f"--instrument must be C, Bb, Eb, F or bass, not {self.instrument!r}")
        return INSTRUMENTS[name]


def listed(parts: str | int | Sequence[str | int]) -> list[str]:
    return [str(parts)] if isinstance(parts, str | int) else [str(part) for part in parts]
