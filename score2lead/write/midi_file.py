"""Timed messages to the bytes of a MIDI file."""

from collections.abc import Iterable
from io import BytesIO

import mido

TICKS_A_QUARTER = 480
DRUM_CHANNEL = 9
MELODIC_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
type Timed = tuple[float, mido.Message | mido.MetaMessage]  # in quarter notes
_LONGEST_PERIOD = 2**24 - 1


def note_messages(start: float, end: float, pitch: int, channel: int, velocity: int = 80) -> list[Timed]:
    key = {"channel": channel, "note": min(max(pitch, 0), 127), "skip_checks": True}
    return [(start, mido.Message("note_on", velocity=velocity, **key)), (end, mido.Message("note_off", **key))]


def tempo_message(at: float, seconds_a_quarter: float) -> Timed:
    return at, mido.MetaMessage("set_tempo", tempo=min(max(round(1e6 * seconds_a_quarter), 1), _LONGEST_PERIOD))


def track_opening(name: str, channel: int, program: int) -> list[Timed]:
    return [
        (0, mido.MetaMessage("track_name", name=name)),
        (0, mido.Message("program_change", channel=channel, program=program)),
    ]


def to_bytes(tracks: Iterable[list[Timed]]) -> bytes:
    file = mido.MidiFile(ticks_per_beat=TICKS_A_QUARTER, charset="utf-8")
    for timed in tracks:
        track, now = file.add_track(), 0
        ticked = [(max(round(at * TICKS_A_QUARTER), 0), message) for at, message in timed]
        for tick, message in sorted(ticked, key=lambda event: (event[0], event[1].type == "note_on")):
            message.time, now = tick - now, tick
            track.append(message)
    data = BytesIO()
    file.save(file=data)
    return data.getvalue()
