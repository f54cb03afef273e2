"""The columnar score that every stage shares. Times are in quarter notes unless a name says seconds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from score2lead import limits
from score2lead.marks import Mark
from score2lead.pitches import Key
from score2lead.symbols import Chord

type Array = NDArray[Any]

UNSPELLED = -128
NOTE = np.dtype(
    [("onset", "f8"), ("duration", "f8"), ("pitch", "i2"), ("velocity", "i2"), ("part", "i2"), ("spelling", "i2")]
)
# `length` is short of beats/unit only in a pickup or an irregular bar. `number` is the source's bar number.
BAR = np.dtype([("start", "f8"), ("length", "f8"), ("beats", "i2"), ("unit", "i2"), ("number", "i4")])
# One chord a row, lasting until the next row. Root and bass are pitch classes; quality is a class in vocabulary.py.
CHORD = np.dtype([("start", "f8"), ("root", "i1"), ("quality", "i1"), ("bass", "i1")])
EPSILON = 1e-4
DEFAULT_BPM = 120.0
_OPENING_QUARTERS = 32  # over which the marked tempo is taken
_ON_A_STEP = 0.04  # quarter notes; under half the gap between a sixteenth and a triplet


class Part(NamedTuple):
    name: str = ""
    program: int = 0  # General MIDI, from 0
    volume: int = 100


class Lyric(NamedTuple):
    onset: float
    text: str
    continues: bool = False  # the word goes on in the next syllable
    part: int = -1  # -1 where the file does not say who sings
    line: int = 0  # above 0 for verses that the written form never reaches
    opens: str = ""  # "line" or "verse", where the file starts one with this syllable


MISSING_TUNE = "missing tune"


class Doubt(NamedTuple):
    """A stretch that a stage may have heard wrongly."""

    start: float
    end: float
    what: str  # melody, missing tune, chords, bar lines or tempo
    risk: float  # the estimated chance that it is wrong
    # The next best reading. Melody: a part's index, or None for rests. Chords: CHORD rows for the stretch.
    # Bar lines: a Meter, and the pickup that `--pickup` would take. Tempo: quarter notes a minute.
    runner_up: Any = None


class Meter(NamedTuple):
    beats: int
    unit: int

    @property
    def quarters(self) -> float:
        return 4 * self.beats / self.unit

    @property
    def compound(self) -> bool:
        return self.unit >= 8 and self.beats % 3 == 0

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


@dataclass(frozen=True)
class Clock:
    """A piecewise linear map between quarter notes and seconds, continued past both ends."""

    quarters: Array
    seconds: Array

    @classmethod
    def from_tempos(cls, tempos: Iterable[tuple[float, float]] = ()) -> Clock:
        """From (quarter, bpm) pairs; the last one at a time wins."""
        starts, bpms = np.array(sorted(({0.0: DEFAULT_BPM} | dict(tempos)).items())).T
        quarters = np.append(starts, starts[-1] + 1)
        return cls(quarters, np.append(0, np.cumsum(np.diff(quarters) * 60 / bpms)))

    def to_seconds(self, quarters: ArrayLike) -> Array:
        return extrapolate(quarters, self.quarters, self.seconds)

    def to_quarters(self, seconds: ArrayLike) -> Array:
        return extrapolate(seconds, self.seconds, self.quarters)

    def opening_bpm(self, start: float, end: float) -> float:
        """The tempo to mark, for music that lasts from `start` to `end`."""
        return self.typical_bpm(start, min(end, start + _OPENING_QUARTERS))

    def typical_bpm(self, start: float, end: float) -> float:
        quarters = np.arange(start, max(end, start + 1) + 1)
        return float(60 / np.median(np.diff(self.to_seconds(quarters))))


def extrapolate(x: ArrayLike, xs: Array, ys: Array) -> Array:
    at = np.asarray(x, float)
    span = np.clip(np.searchsorted(xs, at, "right") - 1, 0, len(xs) - 2)
    return ys[span] + (at - xs[span]) * (ys[span + 1] - ys[span]) / (xs[span + 1] - xs[span])


@dataclass(frozen=True)
class Score:
    notes: Array  # NOTE rows at sounding pitch, sorted by onset, pitch and part
    parts: tuple[Part, ...]
    bars: Array  # BAR rows, gapless from time 0
    clock: Clock = field(default_factory=Clock.from_tempos)
    drums: Array = field(default_factory=lambda: np.zeros(0, NOTE))
    keys: tuple[tuple[float, Key], ...] = ()
    chords: tuple[tuple[float, Chord | None], ...] = ()  # symbols that the source prints
    lyrics: tuple[Lyric, ...] = ()
    markers: tuple[tuple[float, str], ...] = ()
    marks: tuple[tuple[float, int, Mark], ...] = ()  # with the part that each stands in
    feel: str = ""  # a swing that the source declares
    title: str = ""
    composer: str = ""
    engraved: bool = False  # read from notation, so its bars and rhythms are meant as written
    meter_declared: bool = True

    @property
    def end(self) -> float:
        return float((self.notes["onset"] + self.notes["duration"]).max())

    def retimed(self, move: Callable[[Array], Array], clock: Clock) -> Score:
        """The same music on another time axis. Bars are left to the caller."""

        def notes(rows: Array) -> Array:
            moved = rows.copy()
            moved["onset"] = move(rows["onset"])
            moved["duration"] = np.maximum(move(rows["onset"] + rows["duration"]) - moved["onset"], EPSILON)
            return moved

        def times(items: Sequence[tuple]) -> list[float]:
            return move(np.array([item[0] for item in items])).tolist()

        return replace(
            self,
            notes=notes(self.notes),
            drums=notes(self.drums),
            clock=clock,
            keys=tuple((at, key) for at, (_, key) in zip(times(self.keys), self.keys)),
            chords=tuple((at, chord) for at, (_, chord) in zip(times(self.chords), self.chords)),
            markers=tuple((at, text) for at, (_, text) in zip(times(self.markers), self.markers)),
            marks=tuple((at, part, mark) for at, (_, part, mark) in zip(times(self.marks), self.marks)),
            lyrics=tuple(lyric._replace(onset=at) for at, lyric in zip(times(self.lyrics), self.lyrics)),
        )


def distinct_order(notes: Array) -> Array:
    """Row numbers in Score order. Of notes that a part strikes twice at once, the longest stays."""
    order = np.lexsort((-notes["velocity"], -notes["duration"], notes["part"], notes["pitch"], notes["onset"]))
    return order[run_starts(*(notes[name][order] for name in ("onset", "pitch", "part")))]


def run_spans(*columns: Array) -> list[slice]:
    """The runs of rows that agree in every column."""
    edges = np.append(np.flatnonzero(run_starts(*columns)), len(columns[0]))
    return list(map(slice, edges, edges[1:]))


def run_starts(*columns: Array) -> Array:
    """True for each row that differs from the one before it in any column."""
    starts = np.arange(len(columns[0])) == 0
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def index_at(starts: Array, times: ArrayLike) -> Array:
    """For each time, the last of the sorted `starts` that is not after it (or the first)."""
    return np.maximum(np.searchsorted(starts, np.asarray(times) + EPSILON) - 1, 0)


def bars_from_meters(changes: Iterable[tuple[float, Meter]], end: float) -> Array:
    """Bars up to `end`. A change inside a bar cuts that bar short."""
    ordered = sorted(({0.0: Meter(4, 4)} | {at: meter for at, meter in changes if at < end}).items())
    rows: list[tuple[float, float, int, int, int]] = []
    for (start, meter), stop in zip(ordered, [at for at, _ in ordered[1:]] + [np.inf]):
        count = int(np.ceil((min(stop, end) - start) / meter.quarters - EPSILON))
        limits.require(len(rows) + count, limits.QUARTERS, "bars")
        for at in start + meter.quarters * np.arange(max(count, not rows)):
            rows.append((at, min(meter.quarters, stop - at), *meter, len(rows) + 1))
    return np.array(rows, BAR)


def nominal_lengths(bars: Array) -> Array:
    return 4 * bars["beats"] / bars["unit"]


def downbeats(bars: Array) -> Array:
    """Where each bar's first beat falls: before time 0 for a pickup."""
    starts = bars["start"].copy()
    starts[0] -= max(nominal_lengths(bars)[0] - bars["length"][0], 0)
    return starts


def place_in_bar(bars: Array, times: Array) -> tuple[Array, Array]:
    """Each time's bar, and its distance from that bar's first beat."""
    bar = index_at(bars["start"], times)
    return bar, np.maximum(times - downbeats(bars)[bar], 0)


def beat_lengths(bars: Array) -> Array:
    """The felt beat of each bar: a dotted value in compound meters, otherwise at most a quarter."""
    compound = (bars["unit"] >= 8) & (bars["beats"] % 3 == 0)
    return np.where(compound, 12 / bars["unit"], np.minimum(4 / bars["unit"], 1))


def metrical_levels(bars: Array, times: Array) -> Array:
    """0 on a downbeat, 1 in the middle of an even bar, 2 on a beat, 3 on an eighth, 4 on a sixteenth, else 5."""
    bar, place = place_in_bar(bars, times)
    length, beat = nominal_lengths(bars)[bar], beat_lengths(bars)[bar]

    def on(step: ArrayLike) -> Array:
        return np.abs(place - np.round(place / step) * step) < _ON_A_STEP

    tests = [on(length), on(length / 2) & on(beat), on(beat), on(0.5), on(0.25)]
    return np.select(tests, range(5), 5)
