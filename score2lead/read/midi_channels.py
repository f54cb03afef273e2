"""The state of each MIDI channel over time, as a synthesizer would keep it."""

from collections import defaultdict
from enum import IntEnum
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from score2lead import limits
from score2lead.read.midi_events import SYSEX, Control, Track
from score2lead.read.midi_sysex import CENTRE, ROLAND, Standard, settings_in
from score2lead.score import Array

_DRUM_CHANNEL = 9
_GM2_KITS, _GM2_INSTRUMENTS, _XG_EFFECTS, _XG_EFFECT_KITS, _XG_KITS = 120, 121, 64, 126, 127  # banks
_FIRST_DRUM_PROGRAM, _FIRST_EFFECT_PROGRAM = 115, 119
_BEND_RANGE, _COARSE_TUNING, _NO_PARAMETER = (0, 0), (0, 2), (127, 127)  # registered parameters
_BEND_CENTRE, _DEFAULT_BEND_RANGE, _DEFAULT_VOLUME, _PEDAL_DOWN = 8192, 2, 100, 64
_WIDEST_SHIFT = 24  # semitones; the standards allow no more
_PORT, _SEQUENCER_DATA, _YAMAHA_PORT = 0x21, 0x7F, b"\x43\x00\x01"

type Change = tuple[int, int, int, int]  # tick, place in the file, Control, value


class Use(IntEnum):
    PITCHED = 0
    DRUMS = 1
    EFFECTS = 2


class Timeline:
    """A value that holds from each change until the next."""

    def __init__(self, first: float) -> None:
        self.changes = {-1: first}

    def __setitem__(self, tick: int, value: float) -> None:
        self.changes[tick] = value

    def arrays(self) -> tuple[Array, Array]:
        return np.array(list(self.changes)), np.array(list(self.changes.values()))

    def at(self, ticks: ArrayLike) -> Array:
        changed_at, values = self.arrays()
        return values[np.searchsorted(changed_at, ticks, "right") - 1]


class Channel:
    """Follows one channel's changes, given in order of time. `bend` and `shift` are in semitones."""

    def __init__(self, number: int, standard: Standard) -> None:
        self._number, self._standard = number, standard
        self._is_kit = number == _DRUM_CHANNEL
        self._program = self._bank = self._next_bank = 0
        self._parameter, self._wheel, self._bend_range = _NO_PARAMETER, 0.0, _DEFAULT_BEND_RANGE
        self._shifts: dict[int, int] = {}
        self.program, self.use, self.volume = Timeline(0), Timeline(self._use()), Timeline(_DEFAULT_VOLUME)
        self.bend, self.shift, self.pedal = Timeline(0.0), Timeline(0), Timeline(False)

    def follow(self, tick: int, control: int, value: int) -> None:
        match control:
            case Control.BEND:
                self._wheel = value / _BEND_CENTRE - 1
                self.bend[tick] = self._wheel * self._bend_range
            case Control.PEDAL:
                self.pedal[tick] = value >= _PEDAL_DOWN
            case Control.VOLUME:
                self.volume[tick] = value
            case Control.BANK:
                self._next_bank = value
            case Control.PROGRAM:
                self._program, self._bank = value, self._next_bank
                self.program[tick], self.use[tick] = value, self._use()
            case Control.KIT:
                self._is_kit, self._bank = bool(value), 0
                self.use[tick] = self._use()
            case Control.STANDARD:
                self._standard, self._is_kit, self._shifts = Standard(value), self._number == _DRUM_CHANNEL, {}
                self.use[tick], self.shift[tick] = self._use(), 0
            case Control.RPN_HIGH:
                self._parameter = (value, self._parameter[1])
            case Control.RPN_LOW:
                self._parameter = (self._parameter[0], value)
            case Control.NRPN_HIGH | Control.NRPN_LOW:
                self._parameter = _NO_PARAMETER
            case Control.DATA if self._parameter == _BEND_RANGE:
                self._set_bend_range(tick, value)
            case Control.BEND_RANGE:
                self._set_bend_range(tick, abs(value - CENTRE))
            case Control.DATA if self._parameter == _COARSE_TUNING:
                self._set_shift(tick, control, value - CENTRE)
            case Control.KEY_SHIFT | Control.MASTER_SHIFT:
                self._set_shift(tick, control, value - CENTRE)
            case Control.RESET:
                self._parameter, self._wheel = _NO_PARAMETER, 0.0
                self.bend[tick], self.pedal[tick] = 0.0, False

    def _set_bend_range(self, tick: int, semitones: int) -> None:
        self._bend_range = semitones
        self.bend[tick] = self._wheel * semitones

    def _set_shift(self, tick: int, control: int, semitones: int) -> None:
        if abs(semitones) <= _WIDEST_SHIFT:
            self._shifts[control] = semitones
            self.shift[tick] = sum(self._shifts.values())

    def _use(self) -> Use:
        # GS keeps instruments in the banks that XG uses for kits.
        bank = 0 if self._standard == Standard.GS and self._bank in (_XG_EFFECT_KITS, _XG_KITS) else self._bank
        if bank == _XG_EFFECT_KITS or (bank == _XG_EFFECTS and self._standard == Standard.XG):
            return Use.EFFECTS
        if bank in (_GM2_KITS, _XG_KITS) or (self._is_kit and bank != _GM2_INSTRUMENTS):
            return Use.DRUMS
        if self._program >= _FIRST_EFFECT_PROGRAM:
            return Use.EFFECTS
        return Use.DRUMS if self._program >= _FIRST_DRUM_PROGRAM else Use.PITCHED


class Channels:
    """Routes a file's changes. A track's own win; where it has none of a kind, those of other tracks on its
    channel count, since files often set a channel up, or pedal it, on another track than the one that plays it."""

    def __init__(self, tracks: list[Track]) -> None:
        self._ports = [_port_of(track) for track in tracks]
        self._own: dict[tuple[int, int], dict[int, list[Change]]] = defaultdict(lambda: defaultdict(list))
        self._shared: dict[tuple[int, int], dict[int, list[Change]]] = defaultdict(lambda: defaultdict(list))
        self._exclusive: dict[tuple[int, int] | None, list[Change]] = defaultdict(list)
        self._standard, self._followed = Standard.GM, 0
        messages = [
            (port, tick, data)
            for port, track in zip(self._ports, tracks)
            for tick, kind, data in track.metas
            if kind == SYSEX and data
        ]
        place = 0
        for port, tick, data in messages:
            self._standard = Standard.GS if data[0] == ROLAND else self._standard  # until a reset says otherwise
            for setting in settings_in(data, port):
                self._exclusive[setting.channel].append((tick, place := place + 1, setting.control, setting.value))
        for index, (port, track) in enumerate(zip(self._ports, tracks)):
            for tick, channel, control, value in track.controls:
                change = (tick, place := place + 1, control, value)
                self._own[index, channel][control].append(change)
                self._shared[port, channel][control].append(change)

    def heard_by(self, track: int, number: int) -> Channel:
        address = (self._ports[track], number)
        changes = self._exclusive[None] + self._exclusive[address]
        for of_one_kind in (self._shared[address] | self._own[track, number]).values():
            changes += of_one_kind
        self._followed += len(changes)
        limits.require(self._followed, limits.MIDI_EVENTS, "MIDI events")
        channel = Channel(number, self._standard)
        for tick, _, control, value in sorted(changes, key=itemgetter(0, 1)):
            channel.follow(tick, control, value)
        return channel


def _port_of(track: Track) -> int:
    for _, kind, data in track.metas:
        if data and (kind == _PORT or (kind == _SEQUENCER_DATA and data[:-1] == _YAMAHA_PORT)):
            return data[-1]
    return 0
