"""A Score as a plain MIDI file, which says nothing that a sheet is judged on but the meter."""

import numpy as np
from mido import Message, MetaMessage

from score2lead.score import Array, Score, run_starts
from score2lead.write.midi_file import (
    DRUM_CHANNEL,
    MELODIC_CHANNELS,
    Timed,
    note_messages,
    tempo_message,
    to_bytes,
    track_opening,
)

_VOLUME = 7
_SHORTEST = 0.01  # quarter notes; a shorter note could end on the tick where it starts


def as_midi(score: Score) -> bytes:
    """A track for each part, with no names, words or key. An upbeat starts at tick 0, and odd bars are not marked."""
    periods = np.diff(score.clock.seconds) / np.diff(score.clock.quarters)
    conductor = [tempo_message(at, period) for at, period in zip([0.0, *score.clock.quarters[1:]], periods)]
    changes = score.bars[run_starts(score.bars["beats"], score.bars["unit"]) & score.meter_declared]
    for start, beats, unit in changes[["start", "beats", "unit"]].tolist():
        conductor.append((start, MetaMessage("time_signature", numerator=beats, denominator=unit)))
    tracks = [conductor]
    for index, part in enumerate(score.parts):
        port, place = divmod(index, len(MELODIC_CHANNELS))
        channel = MELODIC_CHANNELS[place]
        track: list[Timed] = [(0, MetaMessage("midi_port", port=port)), *track_opening("", channel, part.program)]
        track.append((0, Message("control_change", channel=channel, control=_VOLUME, value=part.volume)))
        tracks.append(track + _played(score.notes[score.notes["part"] == index], channel))
    return to_bytes([*tracks, _played(score.drums, DRUM_CHANNEL)])


def _played(notes: Array, channel: int) -> list[Timed]:
    rows = notes[["onset", "duration", "pitch", "velocity"]].tolist()
    return [
        message
        for onset, duration, pitch, velocity in rows
        for message in note_messages(onset, onset + max(duration, _SHORTEST), pitch, channel, velocity)
    ]
