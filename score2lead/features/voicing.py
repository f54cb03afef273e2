"""How each note stands to the notes around it: above and below, before and after."""

import numpy as np

from score2lead.arrays import held
from score2lead.features import Features, prefixed
from score2lead.score import Array, run_starts

WHOLE_TONE, FIFTH, OCTAVE = 2, 7, 12
MIDDLE_C = 60
EIGHTH = 6  # steps; lengths are given as logarithms of their ratio to it
_FAR = 24  # semitones; also stands for "no such note"
_LONG_AGO = 192  # steps: four bars, past which a note is no neighbour
_LONGEST_REST = 96  # steps; longer rests look alike
_ONSET_STRIDE = 512  # so much wider than the pitches that the nearest cell of another onset is never near


def _interval_features(semitones: Array) -> Features:
    size = np.abs(semitones)
    return {
        "direction": np.tanh(semitones / FIFTH),
        "distance": np.minimum(size, _FAR) / OCTAVE,
        "is_unison": size == 0,
        "is_step": (size > 0) & (size <= WHOLE_TONE),
    }


def vertical_features(step: Array, end: Array, pitch: Array) -> Features:
    """Rank and distances among all the notes that are struck with a note or sound under it."""
    onsets, group = np.unique(step, return_inverse=True)
    shape = (len(onsets), 128)
    sounding = held(group, np.maximum(np.searchsorted(onsets, end - 1), group + 1), pitch, shape) > 0
    copies = np.zeros(shape, np.int16)
    np.add.at(copies, (group, pitch), 1)
    struck = copies > 0
    return {
        **prefixed("struck", _ranks_in(struck, group, pitch)),
        **prefixed("sounding", _ranks_in(sounding, group, pitch)),
        "has_octave_above": struck[group, np.minimum(pitch + OCTAVE, 127)],
        "has_octave_below": struck[group, np.maximum(pitch - OCTAVE, 0)],
        "unisons": np.log(copies[group, pitch]),
    }


def _ranks_in(roll: Array, group: Array, pitch: Array) -> Features:
    running = np.cumsum(roll, 1, dtype=np.int16)
    below = running[group, pitch] - 1
    above = running[group, -1] - below - 1
    cells = np.flatnonzero(roll)
    place = np.searchsorted(cells, group * 128 + pitch)
    gaps = {
        "to_top": 127 - roll[:, ::-1].argmax(1)[group] - pitch,
        "to_bottom": pitch - roll.argmax(1)[group],
        "gap_up": np.where(above > 0, cells[np.minimum(place + 1, len(cells) - 1)] - cells[place], _FAR),
        "gap_down": np.where(below > 0, cells[place] - cells[place - 1], _FAR),
    }
    return {
        "is_top": above == 0,
        "is_second": above == 1,
        "is_bottom": below == 0,
        "above": np.log1p(above),
        "below": np.log1p(below),
        **{name: np.minimum(gap, 2 * _FAR) / OCTAVE for name, gap in gaps.items()},
    }


class PartLines:
    """The notes of each part as a run of onsets, for looking along that part."""

    def __init__(self, step: Array, end: Array, pitch: Array, part: Array) -> None:
        self.step, self.end, self.pitch, self.part = step, end, pitch, part
        self.span = int(end.max()) + 1000  # spaces the parts apart on one time axis
        self.time = part * self.span + step
        order = np.lexsort((pitch, self.time))
        first = np.flatnonzero(run_starts(self.time[order]))
        self.times = self.time[order][first]
        self.onset = np.searchsorted(self.times, self.time)
        self.sizes = np.diff(first, append=len(order))
        self.top = order[first + self.sizes - 1]
        self.above = np.empty(len(order), int)
        self.above[order] = (first + self.sizes - 1)[self.onset[order]] - np.arange(len(order))
        gaps = np.minimum(np.diff(self.times), _LONG_AGO)
        self.gap_before = np.append(_LONG_AGO, gaps)[self.onset]
        self.gap_after = np.append(gaps, _LONG_AGO)[self.onset]
        self.top_step = np.diff(pitch[self.top], prepend=pitch[self.top[0]])[self.onset]

    def features(self, loudness: Array) -> Features:
        length = self.end - self.step
        ends_at = np.maximum(np.searchsorted(self.times, self.time + length - 1), self.onset + 1)
        rest_after = np.append(self.times, self.times[-1] + self.span)[ends_at] - self.time - length
        features = {
            "is_top": self.above == 0,
            "is_second": self.above == 1,
            "is_alone": self.sizes[self.onset] == 1,
            "chord_size": np.log(self.sizes[self.onset]),
            "gap_before": np.log(self.gap_before / EIGHTH),
            "gap_after": np.log(self.gap_after / EIGHTH),
            "legato": np.clip(np.log(length / self.gap_after), -2, 2),
            "rest_after": np.log1p(np.clip(rest_after, 0, _LONGEST_REST)) / 2,
            "onsets_held": np.log(ends_at - self.onset),
        }
        neighbours = {
            "previous": (self.onset, self.onset - 1),
            "next": (self.onset, self.onset + 1),
            "successor": (self.onset, ends_at),  # starts as this note ends
            "predecessor": (ends_at, self.onset),  # ends as this note starts
        }
        for name, (filed, wanted) in neighbours.items():
            features |= prefixed(name, self._beside(*self._nearest(filed, wanted), loudness))
        for name, shift in (("to_previous_top", -1), ("to_next_top", 1)):
            top = self.top[np.clip(self.onset + shift, 0, len(self.top) - 1)]
            features[name] = np.tanh((self.pitch[top] - self.pitch) / OCTAVE)
        return features

    def _nearest(self, onset_of_each: Array, wanted_onset: Array) -> tuple[Array, Array]:
        """Among notes filed under `onset_of_each`, the nearest in pitch at each wanted onset, and whether any is."""
        cells = onset_of_each * _ONSET_STRIDE + self.pitch
        order = np.argsort(cells, kind="stable")
        cells, wanted = cells[order], wanted_onset * _ONSET_STRIDE + self.pitch
        upper = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
        lower = np.maximum(upper - 1, 0)
        place = np.where(np.abs(cells[upper] - wanted) <= np.abs(cells[lower] - wanted), upper, lower)
        other = order[place]
        return other, (np.abs(cells[place] - wanted) < 128) & (np.abs(self.time[other] - self.time) < _LONG_AGO)

    def _beside(self, other: Array, exists: Array, loudness: Array) -> Features:
        length = self.end - self.step
        return _interval_features(np.where(exists, self.pitch[other] - self.pitch, _FAR)) | {
            "louder": exists * (loudness[other] - loudness),
            "longer": exists * np.log(length[other] / length) / 2,
        }
