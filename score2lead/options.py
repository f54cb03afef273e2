"""Everything that a user can ask of one conversion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from score2lead.errors import OptionError
from score2lead.pitches import Key
from score2lead.read.text import checked_encoding
from score2lead.score import Meter
from score2lead.selection.budget import Budget
from score2lead.style import INSTRUMENTS, LARGEST_STAFF, PAPERS, SMALLEST_STAFF, Style

_LONGEST_BAR = 24  # quarter notes
_HIGHEST_CAPO, _MOST_OCTAVES, _MOST_SEMITONES = 11, 3, 24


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
    octave: int = 0
    capo: int | str = 0
    chords_only: bool = False
    numbers: bool = False
    paper: str = "a4"
    staff_size: float | None = None
    title: str | None = None
    composer: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        _ = self.budget, self.meter, self.given_key, self.style
        if self.every_onset and listed(self.melody_part):
            raise OptionError("--melody-part cannot be combined with --every-onset")
        if self.tempo is not None and not 20 <= self.tempo <= 400:
            raise OptionError(f"--tempo must be from 20 to 400 quarter notes a minute, not {self.tempo:g}")
        if self.pickup is not None and not 0 <= self.pickup < (self.meter.quarters if self.meter else 12):
            raise OptionError(f"--pickup must be 0 or more quarter notes and less than a bar, not {self.pickup:g}")
        if self.encoding is not None:
            checked_encoding(self.encoding)

    @property
    def budget(self) -> Budget:
        return Budget(self.k)

    @property
    def meter(self) -> Meter | None:
        return None if self.time_signature is None else parse_meter(self.time_signature)

    @property
    def given_key(self) -> Key | None:
        return None if self.key is None else Key.parse(self.key)

    @property
    def style(self) -> Style:
        instrument = re.sub(r"[ -]?(flat|♭)", "b", self.instrument.lower())
        if instrument not in INSTRUMENTS:
            raise OptionError(f"--instrument must be C, Bb, Eb, F or bass, not {self.instrument!r}")
        if self.chords not in ("full", "simple"):
            raise OptionError(f"--chords must be full or simple, not {self.chords!r}")
        if self.paper.lower() not in PAPERS:
            raise OptionError(f"--paper must be {' or '.join(PAPERS)}, not {self.paper!r}")
        if self.staff_size is not None and not SMALLEST_STAFF <= self.staff_size <= LARGEST_STAFF:
            raise OptionError(
                f"--staff-size must be from {SMALLEST_STAFF:g} to {LARGEST_STAFF:g} mm, not {self.staff_size:g}"
            )
        style = Style(
            transpose=_transposition(str(self.transpose)),
            instrument=INSTRUMENTS[instrument],
            capo=_capo(str(self.capo)),
            octave=checked_octave(self.octave),
            simple_chords=self.chords == "simple",
            chords_only=self.chords_only,
            numbers=self.numbers,
            paper=PAPERS[self.paper.lower()],
            staff_size=self.staff_size,
        )
        # A song's capo is for its guitarist, and the same folder is also printed for horns and bass.
        return style if instrument == "c" else replace(style, capo=0)


def parse_meter(text: str) -> Meter:
    found = re.fullmatch(r"\s*([1-9]\d?)/(2|4|8|16)\s*", text)
    if not found:
        raise OptionError(f"--time-signature must look like 4/4, 3/2 or 6/8, not {text!r}")
    meter = Meter(int(found[1]), int(found[2]))
    if meter.quarters > _LONGEST_BAR:
        raise OptionError(f"--time-signature must have at most {_LONGEST_BAR} quarter notes in a bar, not {meter}")
    return meter


def checked_octave(octave: int) -> int:
    if octave not in range(-_MOST_OCTAVES, _MOST_OCTAVES + 1):
        raise OptionError(f"--octave must be a whole number from -{_MOST_OCTAVES} to {_MOST_OCTAVES}, not {octave}")
    return int(octave)


def _transposition(text: str) -> int | Key:
    if not re.fullmatch(r"[+-]?\d{1,4}", text.strip()):
        return Key.parse(text)
    if abs(int(text)) > _MOST_SEMITONES:
        raise OptionError(f"--transpose must be within {_MOST_SEMITONES} semitones, not {text}")
    return int(text)


def _capo(text: str) -> int | None:
    if text != "auto" and text not in map(str, range(_HIGHEST_CAPO + 1)):
        raise OptionError(f"--capo must be a fret from 0 to {_HIGHEST_CAPO}, or auto, not {text!r}")
    return None if text == "auto" else int(text)


def listed(parts: str | int | Sequence[str | int]) -> list[str]:
    return [str(parts)] if isinstance(parts, str | int) else [str(part) for part in parts]
