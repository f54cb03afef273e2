"""A forgiving reader of Standard MIDI File chunks and events."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from score2lead import limits
from score2lead.errors import InputError

SYSEX = -1
_CHUNK = re.compile(b"MTrk|XFIH|XFKM")  # Yamaha's XF keeps its credits and lyrics in chunks of their own
_END_OF_TRACK = 0x2F
_END_OF_TRACK_BYTES, _BYTES_BETWEEN_CHECKS = 4, 4096
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}


class Control(IntEnum):
    """The controllers that matter to us, and after them the other things that a channel can be told."""

    BANK = 0
    DATA = 6
    VOLUME = 7
    PEDAL = 64
    NRPN_LOW, NRPN_HIGH, RPN_LOW, RPN_HIGH = 98, 99, 100, 101
    SOUND_OFF, RESET, NOTES_OFF = 120, 121, 123
    PROGRAM, BEND = 128, 129
    STANDARD, KIT, KEY_SHIFT, MASTER_SHIFT, BEND_RANGE = range(130, 135)  # told by system exclusive messages


_KEPT_CONTROLLERS = frozenset(control.value for control in Control if control < Control.PROGRAM)
_PROGRAM, _BEND = Control.PROGRAM.value, Control.BEND.value


@dataclass
class Track:
    keys: list[tuple[int, int, int, int]] = field(default_factory=list)  # tick, channel, pitch, velocity (0: release)
    controls: list[tuple[int, int, int, int]] = field(default_factory=list)  # tick, channel, Control, value
    metas: list[tuple[int, int, bytes]] = field(default_factory=list)  # tick, type or SYSEX, data
    last_tick: int = 0
    closed: bool = False

    @cached_property
    def channels(self) -> set[int]:
        """Those that the finished track plays on."""
        return {key[1] for key in self.keys if key[3]}

    @property
    def size(self) -> int:
        return len(self.keys) + len(self.controls) + len(self.metas)


def read_tracks(data: bytes) -> tuple[int, int, list[Track]]:
    """The file's type, its time division, and its tracks."""
    limits.require(len(data), limits.MIDI_BYTES, "bytes of MIDI")
    if len(data) < 14:
        raise InputError("the MIDI file is cut short inside its header")
    tracks: list[Track] = []
    events = 0
    # Searching for each chunk passes over vendor chunks, padding and wrong chunk lengths alike.
    chunk = _CHUNK.search(data, 14)
    while chunk:
        body = chunk.end() + 4
        stop = body + int.from_bytes(data[chunk.end() : body])
        track, used = _read_track(data, body, min(stop, len(data)), events)
        if stop > len(data) + _END_OF_TRACK_BYTES and not track.closed and chunk[0] == b"MTrk":
            raise InputError(f"the MIDI file is cut short inside track {len(tracks) + 1}")
        tracks.append(track)
        events += track.size
        limits.require(len(tracks), limits.PARTS, "tracks")
        chunk = _CHUNK.search(data, max(body, min(used, stop - _END_OF_TRACK_BYTES)))
    return int.from_bytes(data[8:10]), int.from_bytes(data[12:14]), tracks


def _quantity(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 4):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            break
    return value, index + 1


def _read_track(data: bytes, at: int, stop: int, earlier_events: int) -> tuple[Track, int]:
    track, tick, status = Track(), 0, 0
    checked = at
    try:
        while at < stop and not track.closed:
            delta, at = (data[at], at + 1) if data[at] < 0x80 else _quantity(data, at)
            tick += delta
            if at > checked:
                limits.require(earlier_events + track.size, limits.MIDI_EVENTS, "MIDI events")
                checked = at + _BYTES_BETWEEN_CHECKS
            first = data[at]
            if first >= 0xF0:
                at = _read_system_event(data, at, tick, track)
                continue
            if first >= 0x80:
                status, at = first, at + 1
            kind, channel = status >> 4, status & 15
            if kind in (8, 9):
                track.keys.append((tick, channel, data[at] & 0x7F, min(data[at + 1], 127) if kind == 9 else 0))
            elif kind == 11 and data[at] in _KEPT_CONTROLLERS:
                track.controls.append((tick, channel, data[at], min(data[at + 1], 127)))
            elif kind == 12:
                track.controls.append((tick, channel, _PROGRAM, data[at] & 0x7F))
            elif kind == 14:
                track.controls.append((tick, channel, _BEND, (data[at + 1] & 0x7F) << 7 | data[at] & 0x7F))
            at += 1 if kind in (12, 13) else 2
    except IndexError:
        pass  # the data ended inside an event; the caller judges whether music was lost
    track.last_tick = tick
    return track, at


def _read_system_event(data: bytes, at: int, tick: int, track: Track) -> int:
    first = data[at]
    if first not in (0xFF, 0xF0, 0xF7):
        return at + 1 + _SYSTEM_DATA_BYTES.get(first, 0)
    kind, at = (data[at + 1], at + 2) if first == 0xFF else (SYSEX, at + 1)
    length, at = _quantity(data, at)
    track.closed = kind == _END_OF_TRACK
    if length:
        track.metas.append((tick, kind, data[at : at + length]))
    return at + length
