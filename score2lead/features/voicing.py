"""How each note stands to the notes around it: above and below, before and after."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import held
from score2lead.score import Array, run_starts

_FAR = 24  # semitones; also stands for "no such note"


def interval_features(semitones: Array) -> list[Array]:
    size = np.abs(semitones)
    return [np.tanh(semitones / 7), np.minimum(size, _FAR) / 12, size == 0, (size > 0) & (size <= 2)]


def vertical_features(step: Array, end: Array, pitch: Array) -> list[Array]:
    """Rank and distances among all the notes that are struck with a note or sound under it."""
    onsets, group = np.unique(step, return_inverse=True)
    shape = (len(onsets), 128)
    sounding = held(group, np.maximum(np.searchsorted(onsets, end - 1), group + 1), pitch, shape) > 0
    copies = np.zeros(shape, np.int16)
    np.add.at(copies, (group, pitch), 1)
    struck = copies > 0
    features = []
    for roll in (struck, sounding):
        running = np.cumsum(roll, 1, dtype=np.int16)
        below = running[group, pitch] - 1
        above = running[group, -1] - below - 1
        top, bottom = 127 - roll[:, ::-1].argmax(1)[group], roll.argmax(1)[group]
        cells = np.flatnonzero(roll)
        place = np.searchsorted(cells, group * 128 + pitch)
        gap_up = np.where(above > 0, cells[np.minimum(place + 1, len(cells) - 1)] - cells[place], _FAR)
        gap_down = np.where(below > 0, cells[place] - cells[place - 1], _FAR)
        features += [above == 0, above == 1, below == 0, np.log1p(above), np.log1p(below)]
        features += [np.minimum(gap, 2 * _FAR) / 12 for gap in (top - pitch, pitch - bottom, gap_up, gap_down)]
    octaves = [struck[group, np.clip(pitch + shift, 0, 127)] for shift in (12, -12)]
    return [*features, *octaves, np.log(copies[group, pitch])]


class PartLines:
    """The notes of each part as a run of onsets, for looking along that part."""

    def __init__(self, step: Array, end: Array, pitch: Array, part: Array) -> None:
        self.step, self.end, self.pitch = step, end, pitch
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
        gaps = np.minimum(np.diff(self.times), 192)
        self.gap_before, self.gap_after = np.append(192, gaps)[self.onset], np.append(gaps, 192)[self.onset]
        self.top_step = np.diff(pitch[self.top], prepend=pitch[self.top[0]])[self.onset]

    def nearest(self, onset_of_each: Array, wanted_onset: Array) -> tuple[Array, Array]:
        """Among notes filed under `onset_of_each`, the nearest in pitch at each wanted onset, and whether any is."""
        cells = onset_of_each * 512 + self.pitch
        order = np.argsort(cells, kind="stable")
        cells, wanted = cells[order], wanted_onset * 512 + self.pitch
        upper = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
        lower = np.maximum(upper - 1, 0)
        place = np.where(np.abs(cells[upper] - wanted) <= np.abs(cells[lower] - wanted), upper, lower)
        return order[place], np.abs(cells[place] - wanted) < 128

    def features(self, loudness: Array) -> list[Array]:
        length = self.end - self.step
        ends_at = np.maximum(np.searchsorted(self.times, self.time + length - 1), self.onset + 1)
        rest_after = np.append(self.times, self.times[-1] + self.span)[ends_at] - self.time - length
        features = [
            self.above == 0,
            self.above == 1,
            self.sizes[self.onset] == 1,
            np.log(self.sizes[self.onset]),
            np.log(self.gap_before / 6),
            np.log(self.gap_after / 6),
            np.clip(np.log(length / self.gap_after), -2, 2),
            np.log1p(np.clip(rest_after, 0, 96)) / 2,
            np.log(ends_at - self.onset),
        ]
        # The previous and next onsets, then the notes that take over from this one and that it takes over from.
        for filed, wanted in (
            (self.onset, self.onset - 1),
            (self.onset, self.onset + 1),
            (self.onset, ends_at),
            (ends_at, self.onset),
        ):
            other, exists = self.nearest(filed, wanted)
            exists &= np.abs(self.time[other] - self.time) < 192
            features += interval_features(np.where(exists, self.pitch[other] - self.pitch, _FAR))
            features += [exists * (loudness[other] - loudness), exists * np.log(length[other] / length) / 2]
        for shift in (-1, 1):
            top = self.top[np.clip(self.onset + shift, 0, len(self.top) - 1)]
            features.append(np.tanh((self.pitch[top] - self.pitch) / 12))
        return features
