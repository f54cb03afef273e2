"""Key presses and releases to notes, and MIDI channels to parts."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum

from score2lead.read.midi_events import SYSEX, Track

_DRUM_CHANNEL = 9
_DRUM_BANKS, _MELODY_BANK = frozenset({120, 126, 127}), 121
_GS_CHANNEL_OF_BLOCK = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_ALL_NOTES_OFF = (120, 123)
_PORT = 0x21
_FIRST_UNPITCHED_PROGRAMS = (115, 119)  # of drums, and of sound effects

Press = tuple[int, int, int, int]  # start tick, end tick, pitch, velocity


class Use(IntEnum):
    PITCHED = 0
    DRUMS = 1
    EFFECTS = 2


@dataclass
class Voice:
    """What one track plays on one channel."""

    track: int
    presses: list[Press]
    program: int
    volume: int
    use: Use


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

    def changes_of(index: int, channel: int, setting: int | str) -> list[tuple[int, int]]:
        return own[index, channel, setting] or shared[ports[index], channel, setting]

    def setting_at(tick: int, index: int, channel: int, setting: int | str, default: int) -> int:
        changes = changes_of(index, channel, setting)
        return changes[max(bisect_right(changes, (tick, 128)) - 1, 0)][1] if changes else default

    is_gs = any(kind == SYSEX and data[:1] == b"\x41" for track in tracks for _, kind, data in track.metas)
    voices = []
    for index, track in enumerate(tracks):
        for channel, presses in sorted(_presses(track).items()):
            # A channel may turn from a sound effect or a kit into an instrument, so each note is judged when it starts.
            uses: dict[Use, list[tuple[Press, int]]] = defaultdict(list)
            ticks = [tick for setting in ("program", 0) for tick, _ in changes_of(index, channel, setting)]
            edges = sorted({0, len(presses), *(bisect_left(presses, (tick,)) for tick in ticks)})
            for first, last in zip(edges, edges[1:]):
                program, bank = (setting_at(presses[first][0], index, channel, each, 0) for each in ("program", 0))
                # GS keeps melodic sounds in the banks that others use for kits.
                is_kit = (channel in kits and bank != _MELODY_BANK) or (bank in _DRUM_BANKS and not is_gs)
                use = Use.DRUMS if is_kit else Use(bisect_right(_FIRST_UNPITCHED_PROGRAMS, program))
                uses[use] += [(press, program) for press in presses[first:last]]
            for use, played in uses.items():
                program = Counter(program for _, program in played).most_common(1)[0][0]
                volume = setting_at(played[len(played) // 2][0][0], index, channel, 7, 100)
                voices.append(Voice(index, [press for press, _ in played], program, volume, use))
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
