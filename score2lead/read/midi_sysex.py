"""What GS, XG and General MIDI 2 system exclusive messages tell the channels of a synthesizer."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from score2lead.read.midi_events import Control

ROLAND, _YAMAHA, _REAL_TIME, _NOT_REAL_TIME = 0x41, 0x43, 0x7F, 0x7E
CENTRE = 64  # the value that shifts by no semitones
_GS_CHANNEL_OF_BLOCK = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_GS_RESETS = ((0x40, 0, 0x7F), (0, 0, 0x7F))
_GS_OWN_PORT, _GS_OTHER_PORT = 0x40, 0x50
_GS_PART = {(1, 0x15): Control.KIT, (1, 0x16): Control.KEY_SHIFT, (2, 0x10): Control.BEND_RANGE}
_XG_PART = {0x07: Control.KIT, 0x08: Control.KEY_SHIFT, 0x23: Control.BEND_RANGE}
_LONGEST_MESSAGE = 128  # data bytes; an address counts no further


class Standard(IntEnum):
    GM = 0
    GS = 1
    XG = 2


class Setting(NamedTuple):
    control: Control
    value: int
    channel: tuple[int, int] | None = None  # port and channel; None for all of them


def settings_in(message: bytes, port: int) -> Iterator[Setting]:
    """`message` starts after its F0, and was sent to `port`."""
    maker, body = message[0], message[2:].removesuffix(b"\xf7")
    if maker == ROLAND and body[:2] == b"\x42\x12":
        for address, value in _writes(body[2:-1]):  # the last byte is a checksum
            yield from _gs(address, value, port)
    elif maker == _YAMAHA and body[:1] == b"\x4c":
        for address, value in _writes(body[1:]):
            yield from _xg(address, value, port)
    elif maker == _NOT_REAL_TIME and body == b"\x09\x03":
        yield Setting(Control.STANDARD, Standard.GM)
    elif maker == _REAL_TIME and body[:2] == b"\x04\x04" and len(body) == 4:
        yield Setting(Control.MASTER_SHIFT, body[3])


def _writes(data: bytes) -> Iterator[tuple[tuple[int, int, int], int]]:
    """Three bytes of address, then values for that address and those after it."""
    for offset, value in enumerate(data[3:_LONGEST_MESSAGE]):
        yield (data[0], data[1], data[2] + offset), value


def _gs(address: tuple[int, int, int], value: int, port: int) -> Iterator[Setting]:
    area, (page, block), parameter = address[0], divmod(address[1], 16), address[2]
    if address in _GS_RESETS:
        yield Setting(Control.STANDARD, Standard.GS)
    elif address == (_GS_OWN_PORT, 0, 0x05):
        yield Setting(Control.MASTER_SHIFT, value)
    elif area in (_GS_OWN_PORT, _GS_OTHER_PORT) and (page, parameter) in _GS_PART:
        yield Setting(_GS_PART[page, parameter], value, (port ^ (area == _GS_OTHER_PORT), _GS_CHANNEL_OF_BLOCK[block]))


def _xg(address: tuple[int, int, int], value: int, port: int) -> Iterator[Setting]:
    area, part, parameter = address
    if address == (0, 0, 0x7E):
        yield Setting(Control.STANDARD, Standard.XG)
    elif address == (0, 0, 0x06):
        yield Setting(Control.MASTER_SHIFT, value)
    elif area == 0x08 and parameter in _XG_PART:
        yield Setting(_XG_PART[parameter], value, (part // 16 or port, part % 16))
