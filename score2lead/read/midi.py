"""Standard MIDI files to a Score."""

import numpy as np

from score2lead import limits
from score2lead.errors import InputError
from score2lead.pitches import Key
from score2lead.read.chord_names import if_they_fit
from score2lead.read.midi_channels import Use
from score2lead.read.midi_chords import read_chord_names
from score2lead.read.midi_events import Track, read_tracks
from score2lead.read.midi_lyrics import read_syllables
from score2lead.read.midi_notes import PRESS, TimeAxis
from score2lead.read.midi_parts import Voice, voices_of
from score2lead.read.midi_text import Kind, Text, names_in, read_texts
from score2lead.read.midi_title import CREDIT, composer_of, part_names, title_of
from score2lead.read.midi_underlay import sung_times
from score2lead.read.text import clean
from score2lead.score import NOTE, UNSPELLED, Array, Clock, Lyric, Meter, Part, Score, bars_from_meters, distinct_order

_TEMPO, _METER, _KEY = 0x51, 0x58, 0x59
_STRAY_GAP, _STRAY_NOTES = 512, 4  # this few notes, this many quarters from all others, are debris
_LONGEST_NOTE = 256
_BAR_LINE_STEPS = 8  # to a quarter note; some programs write each time signature a tick late


def read_midi(data: bytes, encoding: str | None = None) -> Score:
    kind, division, tracks = read_tracks(data)
    quarters, clock = _time_axis(division, tracks)
    chords, texts = read_chord_names(tracks, read_texts(tracks, encoding))
    names = names_in(texts)
    title = title_of(tracks, texts, names)
    voices = voices_of(tracks, part_names(tracks, names, title), quarters)
    if kind == 2 and len({voice.track for voice in voices}) > 1:
        raise InputError("a type 2 MIDI file with several separate sequences; save each as its own file")
    pitched = [voice for voice in voices if voice.use == Use.PITCHED]
    if not pitched:
        raise InputError("no pitched notes: only drums or sound effects" if voices else "the file holds no notes")
    limits.require(len(pitched), limits.PARTS, "parts")
    notes = _without_strays(_notes(pitched, quarters))
    end = float((notes["onset"] + notes["duration"]).max())
    limits.require(end, limits.QUARTERS, "quarter notes")
    limits.require(end, limits.quarters_for(len(notes)), f"quarter notes for a file of {len(notes):,} notes")
    drums = _notes([voice for voice in voices if voice.use == Use.DRUMS], quarters)
    meters = [
        (round(float(quarters(tick)) * _BAR_LINE_STEPS) / _BAR_LINE_STEPS, _meter(data[0], 2 ** data[1]))
        for tick, data in _metas(tracks, _METER, 2)
        if 0 < data[0] <= 64 and data[1] <= 5
    ]
    keys = {
        float(quarters(tick)): Key(int.from_bytes(data[:1], signed=True), bool(data[1]))
        for tick, data in _metas(tracks, _KEY, 2)
        if abs(int.from_bytes(data[:1], signed=True)) <= 7 and data[1] <= 1
    }
    markers = sorted((each.tick, clean(each.text)) for each in texts if each.kind == Kind.MARKER)
    return Score(
        notes=notes,
        parts=tuple(Part(voice.name, voice.program, voice.volume) for voice in pitched),
        bars=bars_from_meters(meters, end),
        clock=clock,
        drums=drums[drums["onset"] < end],
        keys=tuple(keys.items()),
        chords=if_they_fit(tuple((float(quarters(tick)), chord) for tick, chord in chords), notes),
        lyrics=_lyrics(texts, pitched, notes, quarters),
        markers=tuple((float(quarters(tick)), text) for tick, text in markers if text and not CREDIT.search(text)),
        title=title,
        composer=composer_of(texts),
        meter_declared=bool(meters),
    )


def _lyrics(texts: list[Text], voices: list[Voice], notes: Array, quarters: TimeAxis) -> tuple[Lyric, ...]:
    track, verses = read_syllables(texts)
    singers = [index for index, voice in enumerate(voices) if voice.track == track]
    part = singers[0] if len(singers) == 1 else -1
    return tuple(
        Lyric(at, each.text, each.continues, part, each.line, each.opens)
        for verse in verses
        for each, at in zip(verse, sung_times(verse, quarters([each.tick for each in verse]), notes, singers).tolist())
    )


def _meter(beats: int, unit: int) -> Meter:
    """8/8 and 16/16 only set how fast a sequencer's metronome clicks."""
    return Meter(4, 4) if beats == unit > 4 else Meter(beats, unit)


def _metas(tracks: list[Track], wanted: int, size: int) -> list[tuple[int, bytes]]:
    found = [(tick, data) for track in tracks for tick, kind, data in track.metas if kind == wanted]
    return sorted((meta for meta in found if len(meta[1]) >= size), key=lambda meta: meta[0])


def _time_axis(division: int, tracks: list[Track]) -> tuple[TimeAxis, Clock]:
    """A function from ticks to quarter notes, and the clock."""
    periods = {tick: period for tick, data in _metas(tracks, _TEMPO, 3) if (period := int.from_bytes(data[:3]))}
    is_smpte = division >= 0x8000
    if (division & 0xFF if is_smpte else division) == 0:
        raise InputError("the MIDI header gives zero ticks a beat")
    if not is_smpte:
        clock = Clock.from_tempos((tick / division, 6e7 / period) for tick, period in periods.items())
        return lambda ticks: np.asarray(ticks) / division, clock
    frames = 256 - (division >> 8)
    ticks_a_second = (29.97 if frames == 29 else frames) * (division & 0xFF)
    starts, microseconds = np.array(sorted(({0: 500_000} | periods).items())).T
    seconds = np.append(starts, starts[-1] + ticks_a_second) / ticks_a_second
    clock = Clock(np.append(0, np.cumsum(np.diff(seconds) * 1e6 / microseconds)), seconds)
    return lambda ticks: clock.to_quarters(np.asarray(ticks) / ticks_a_second).round(6), clock


def _notes(voices: list[Voice], quarters: TimeAxis) -> Array:
    presses = np.concatenate([np.zeros(0, PRESS), *(voice.presses for voice in voices)])
    notes = np.zeros(len(presses), NOTE)
    notes["onset"] = quarters(presses["start"])
    notes["duration"] = np.clip(quarters(presses["end"]) - notes["onset"], 1e-3, _LONGEST_NOTE)
    notes["pitch"], notes["velocity"], notes["spelling"] = presses["pitch"], presses["velocity"], UNSPELLED
    notes["part"] = np.repeat(np.arange(len(voices)), [len(voice.presses) for voice in voices])
    return notes[distinct_order(notes)]


def _without_strays(notes: Array) -> Array:
    passage = np.cumsum(np.diff(notes["onset"], prepend=notes["onset"][0]) > _STRAY_GAP)
    sizes = np.bincount(passage)
    return notes[(sizes[passage] > _STRAY_NOTES) | (passage == sizes.argmax())]
