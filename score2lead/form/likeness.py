"""How alike each two bars are."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from score2lead.chart import Bar, Change, Chart, Note
from score2lead.pitches import pitch_class
from score2lead.score import Array

LONGEST_PASSAGE = 400  # bars compared with each other, which keeps long pieces linear
_PLACES_A_BAR = 4  # at which chords are compared


def shared(bars: Iterable[Iterable[Hashable]]) -> Array:
    """[bars, bars]: how many of their items each two have in common. Each bar's own count is on the diagonal."""
    columns: dict[Hashable, int] = {}
    held = [[columns.setdefault(item, len(columns)) for item in bar] for bar in bars]
    table = np.zeros((len(held), len(columns)), np.float32)
    table[np.repeat(np.arange(len(held)), [len(bar) for bar in held]), [item for bar in held for item in bar]] = 1
    return table @ table.T


def differences(common: Array) -> Array:
    return common.diagonal()[:, None] + common.diagonal() - 2 * common


def agreement(common: Array) -> Array:
    """The F1 of each two bars; 0 between empty ones."""
    return 2 * common / np.maximum(common.diagonal()[:, None] + common.diagonal(), 1)


def along(table: Array, bars: int) -> Array:
    """The mean of a [bars, bars] table over so many bars from each two on; before them, if negative."""
    count, reach = len(table), abs(bars)
    padded = np.pad(table, reach)
    firsts = range(reach, 2 * reach) if bars > 0 else range(reach)
    return np.mean([padded[at : at + count, at : at + count] for at in firsts], 0)


def equal(bars: Iterable[Hashable]) -> Array:
    known: dict[Hashable, int] = {}
    numbers = np.array([known.setdefault(bar, len(known)) for bar in bars])
    return numbers[:, None] == numbers


def attacks(bar: Bar, notes: Iterable[Note], tonic: int = 0) -> list[tuple[int, int]]:
    return [(note.start - bar.start, (note.pitches[0].midi - tonic) % 12) for note in notes]


def chord_samples(bar: Bar, chords: Sequence[Change], tonic: int = 0) -> list[Hashable]:
    """The root at each of some places in the bar, and again with its third, so that a new root counts double."""
    samples: list[Hashable] = []
    for place in range(_PLACES_A_BAR):
        chord = next(chord for at, chord in reversed(chords) if at * 2 * _PLACES_A_BAR <= bar.length * (2 * place + 1))
        root = chord and (pitch_class(chord.root) - tonic) % 12
        samples += [(place, root), (place, root, chord and chord.tones[1:2] == [chord.root - 3])]
    return samples


def _counted(cells: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """A bar's pitch classes wherever they fall, so that the same tune in another rhythm still matches."""
    return [(pitch, copy) for pitch, count in Counter(pitch for _, pitch in cells).items() for copy in range(count)]


@dataclass(frozen=True)
class Passage:
    """A run of a chart's bars, few enough to compare each with each. Pitches are taken relative to the key."""

    chart: Chart
    span: range

    def __len__(self) -> int:
        return len(self.span)

    @cached_property
    def bars(self) -> Sequence[Bar]:
        return self.chart.bars[self.span.start : self.span.stop]

    @cached_property
    def notes(self) -> Sequence[Sequence[Note]]:
        return self.chart.notes_by_bar[self.span.start : self.span.stop]

    @cached_property
    def sung(self) -> list[list[Note]]:
        return [[note for note in notes if note.sung] for notes in self.notes]

    @cached_property
    def chords(self) -> list[tuple[Change, ...]]:
        return [self.chart.chords_in(bar) for bar in self.bars]

    @cached_property
    def _tonics(self) -> list[int]:
        return [pitch_class(bar.key.fifths) for bar in self.bars]

    @cached_property
    def _sung_attacks(self) -> list[list[tuple[int, int]]]:
        return list(map(attacks, self.bars, self.sung, self._tonics))

    @cached_property
    def same_notes(self) -> Array:
        return shared(map(attacks, self.bars, self.notes, self._tonics))

    @cached_property
    def same_sung_notes(self) -> Array:
        return shared(self._sung_attacks)

    @cached_property
    def same_sung_pitches(self) -> Array:
        return shared(map(_counted, self._sung_attacks))

    @cached_property
    def chords_alike(self) -> Array:
        return agreement(shared(map(chord_samples, self.bars, self.chords, self._tonics)))

    @cached_property
    def tunes_alike(self) -> Array:
        """From 0 to 1: the same notes, or at least the same pitches or the same rhythm."""
        rhythms = shared([at for at, _ in cells] for cells in self._sung_attacks)
        return (
            0.5 * agreement(self.same_sung_notes) + 0.35 * agreement(self.same_sung_pitches) + 0.15 * agreement(rhythms)
        )

    @cached_property
    def alike(self) -> Array:
        """From 0 to 1. The tune says most where there is one, since many sections share their chords."""
        is_sung = self.same_sung_notes.diagonal() > 0
        tunes = np.where(is_sung[:, None] | is_sung, self.tunes_alike, 0.5 + 0.5 * agreement(self.same_notes))
        return 0.7 * tunes + 0.3 * self.chords_alike
