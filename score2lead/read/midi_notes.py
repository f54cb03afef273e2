"""Key presses and releases to notes, and MIDI channels to parts."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from score2lead.read.midi_events import SYSEX, Track

_DRUM_CHANNEL = 9
_DRUM_BANKS = frozenset({120, 126, 127})
_GS_CHANNEL_OF_BLOCK = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_ALL_NOTES_OFF = (120, 123)
_PORT = 0x21

Press = tuple[int, int, int, int]  # start tick, end tick, pitch, velocity


@dataclass
class Voice:
    """What one track plays on one channel."""

    track: int
    presses: list[Press]
    program: int
    volume: int
    is_kit: bool


def voices_of(tracks: list[Track]) -> list[Voice]:
    ports = [next((data[0] for _, kind, data in track.metas if kind == _PORT), 0) for track in tracks]
    kits = _kit_channels(tracks)
    # Type 1 files often set a channel up on another track than the one that plays it.
    own: dict[tuple, list[tuple[int, int]]] = defaultdict(list)
    shared: dict[tuple, list[tuple[int, int]]] = defaultdict(list)
    for index, (port, track) in enumerate(zip(ports, tracks)):
        for tick, channel, setting, value in track.controls + [(t, c, "program", p) for t, c, p in track.programs]:
            own[index, channel, setting].append((tick, value))
            shared[port, channel, setting].append((tick, value))
    for changes in shared.values():
        changes.sort(key=lambda change: change[0])

    def setting_at(tick: int, index: int, channel: int, setting: int | str, default: int) -> int:
        changes = own[index, channel, setting] or shared[ports[index], channel, setting]
        return changes[max(bisect_right(changes, (tick, 128)) - 1, 0)][1] if changes else default

    is_gs = any(kind == SYSEX and data[:1] == b"\x41" for track in tracks for _, kind, data in track.metas)
    voices = []
    for index, track in enumerate(tracks):
        for channel, presses in sorted(_presses(track).items()):
            middle = presses[len(presses) // 2][0]
            bank = setting_at(middle, index, channel, 0, 0)
            is_kit = channel in kits or (bank in _DRUM_BANKS and not is_gs)  # GS keeps melodic sounds in those banks
            program = setting_at(presses[0][0], index, channel, "program", 0)
            voices.append(Voice(index, presses, program, setting_at(middle, index, channel, 7, 100), is_kit))
    return voices


def _kit_channels(tracks: list[Track]) -> set[int]:
    kits = {_DRUM_CHANNEL}
    for data in (data for track in tracks for _, kind, data in track.metas if kind == SYSEX and len(data) >= 8):
        if data[0] == 0x41 and data[2:5] == b"\x42\x12\x40" and data[5] >> 4 == 1 and data[6] == 0x15:
            (kits.add if data[7] else kits.discard)(_GS_CHANNEL_OF_BLOCK[data[5] & 15])
        elif data[0] == 0x43 and data[2:4] == b"\x4c\x08" and data[5] == 7 and data[6]:
            kits.add(data[4])
    return kits


def _presses(track: Track) -> dict[int, list[Press]]:
    attacks: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    releases: dict[tuple[int, int], list[int]] = defaultdict(list)
    for tick, channel, pitch, velocity in track.keys:
        if velocity:
            attacks[channel, pitch].append((tick, velocity))
        elif attacks[channel, pitch]:
            releases[channel, pitch].append(tick)
    silences: dict[int, list[int]] = defaultdict(list)
    for tick, channel, controller, _ in track.controls:
        if controller in _ALL_NOTES_OFF:
            silences[channel].append(tick)
    by_channel: dict[int, list[Press]] = defaultdict(list)
    for (channel, pitch), struck in attacks.items():
        ends = _ends([tick for tick, _ in struck], releases[channel, pitch], silences[channel], track.last_tick)
        for (start, velocity), end in zip(struck, ends):
            if end > start or channel == _DRUM_CHANNEL:
                by_channel[channel].append((start, end, pitch, velocity))
    return {channel: sorted(presses) for channel, presses in by_channel.items()}


def _ends(starts: list[int], releases: list[int], silences: list[int], last_tick: int) -> list[int]:
    """When each attack of one key ends."""
    if len(starts) == len(releases) and all(end >= start for start, end in zip(starts, releases)):
        return releases
    # Pairing in order would let one lost release shift all later notes, so look only up to the next attack.
    ends = []
    for start in starts:
        following = bisect_right(starts, start)
        limit = starts[following] if following < len(starts) else last_tick
        for candidates in (releases, silences):
            found = bisect_left(candidates, start + 1)
            limit = min(limit, candidates[found]) if found < len(candidates) else limit
        ends.append(limit)
    return ends
