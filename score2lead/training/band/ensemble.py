"""The players of one arrangement: their instruments, their places in the mix, and what they have played."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from score2lead.score import Array, Part
from score2lead.training.piece import Role

# General MIDI programs, from 0. Any part may also get any other, so that a program is only ever a hint.
LEADS = [0, 4, 11, 16, 18, 21, 22, 24, 26, 27, 29, 40, 52, 53, 53, 54, 56, 57, 60, 64, 65, 65, 66, 66, 68, 71, 72, 73]
LEADS += [73, 73, 74, 75, 78, 79, 80, 81, 82, 85, 87]
PADS = [16, 18, 48, 48, 49, 50, 51, 52, 53, 54, 88, 89, 90, 91, 94, 95]
CHORDS = [0, 0, 1, 2, 4, 5, 7, 16, 17, 18, 24, 25, 25, 26, 27, 27, 29, 30, 48, 61, 62, 90]
RIFFS = [0, 4, 5, 7, 8, 9, 10, 11, 12, 24, 25, 27, 27, 28, 28, 29, 30, 45, 46, 61, 62, 80, 81, 84, 98, 99, 100]
LINES = [40, 42, 48, 48, 48, 49, 50, 52, 53, 60, 61, *LEADS[::3]]
SOLOS = [0, 16, 18, 22, 25, 26, 27, 29, 29, 30, 30, 40, 56, 65, 66, 73, 81, 105]
BASSES = [32, 33, 33, 34, 35, 36, 38, 39]
_PITCHED_PROGRAMS = 112
_ANY_PROGRAM = 0.25
_STAYS_ABOVE = 0.15  # the chance of a part to keep its octave where the others make room
_ROOM = 2  # semitones from the top of an accompanying part up to the middle of the tune
_LOWEST_MOVED = 58  # the top of a part that can still go down an octave


@dataclass
class Band:
    rng: Generator
    looseness: float
    off_beat: float  # where the second eighth of a beat falls
    ceiling: float = np.inf  # the pitch under which accompanying parts make room for the tune
    parts: list[Part] = field(default_factory=list)
    velocities: list[float] = field(default_factory=list)
    notes: list[Array] = field(default_factory=list)
    roles: list[Array] = field(default_factory=list)

    def seat(self, programs: list[int], level: float = 0) -> int:
        """One more part. `level` is how far it tends to stand out in the mix."""
        rng = self.rng
        is_odd = rng.random() < _ANY_PROGRAM ** (2 if programs is BASSES else 1)
        program = rng.integers(_PITCHED_PROGRAMS) if is_odd else rng.choice(programs)
        self.parts.append(Part("", int(program), int(np.clip(rng.normal(92 + 12 * level, 14), 30, 127))))
        self.velocities.append(rng.normal(78 + 14 * level, 13))
        return len(self.parts) - 1

    def seat_beside(self, part: int) -> int:
        """One more part, set up exactly as that one is."""
        self.parts.append(self.parts[part])
        self.velocities.append(self.velocities[part])
        return len(self.parts) - 1

    def play(self, part: int, notes: Array, roles: Array | Role = Role.ACCOMPANIMENT, swing: bool = True) -> None:
        """With new dynamics and timing, so that neither gives the source of the notes away."""
        if not len(notes):
            return
        rng, notes = self.rng, self.swung(notes) if swing else notes.copy()
        shape = (notes["velocity"] - notes["velocity"].mean()) * rng.choice([0, 0.5, 1])
        accents = rng.normal(0, rng.choice([0, 0, 3, 7, 12]), len(notes))
        notes["velocity"] = np.clip(self.velocities[part] + shape + accents, 15, 127)
        if rng.random() < self.looseness:
            notes["onset"] = np.abs(notes["onset"] + rng.normal(0, rng.uniform(0.005, 0.04), len(notes)))
            notes["duration"] *= rng.normal(0.97, 0.1, len(notes)).clip(0.5, 1.3)
        notes["duration"] *= rng.choice([1, 1, 0.98, 0.92])
        notes["part"] = part
        self.notes.append(notes)
        self.roles.append(np.broadcast_to(roles, len(notes)).astype(np.int8))

    def add(
        self, notes: Array, programs: list[int], roles: Array | Role = Role.ACCOMPANIMENT, level: float = 0
    ) -> None:
        if len(notes):
            self.play(self.seat(programs, level), notes, roles)

    def beneath_the_tune(self, notes: Array) -> Array:
        """Lowered by octaves, in a band that makes room."""
        if not len(notes) or self.rng.random() < _STAYS_ABOVE:
            return notes
        lowered, top = notes.copy(), np.quantile(notes["pitch"], 0.8)
        while top > max(self.ceiling - _ROOM, _LOWEST_MOVED):
            lowered["pitch"] -= 12
            top -= 12
        return lowered

    def swung(self, notes: Array) -> Array:
        swung = notes.copy()
        starts, ends = (
            times // 1 + np.interp(times % 1, [0, 0.5, 1], [0, self.off_beat, 1])
            for times in (notes["onset"], notes["onset"] + notes["duration"])
        )
        swung["onset"], swung["duration"] = starts, ends - starts
        return swung
