"""MIDI at sounding pitch: a melody track and a chord track, in time with the source."""

from collections.abc import Callable

import numpy as np
from mido import MetaMessage

from score2lead.chart import SWUNG_PAIR, TICKS, bar_ticks
from score2lead.page import Page, Part
from score2lead.pitches import Key, pitch_class, pitch_name, spell_near
from score2lead.score import run_starts
from score2lead.symbols import Chord, chord_name
from score2lead.write import SIGNATURE
from score2lead.write.midi_file import Timed, note_messages, tempo_message, to_bytes, track_opening

_LOWEST_BASS, _LOWEST_VOICE, _C3 = 36, 52, 48
_NO_SILENCE = 0.002  # seconds: a tick or two


def close_voicing(chord: Chord) -> list[int]:
    """The bass, under the chord's tones packed into one octave, so that voices hardly move between chords."""
    tones = {_LOWEST_VOICE + (pitch_class(tone) - _LOWEST_VOICE) % 12 for tone in chord.tones}
    return [_LOWEST_BASS + pitch_class(chord.bass), *sorted(tones)]


def root_position(chord: Chord) -> list[int]:
    """From C3 up, as in the paper's listening study."""
    return [_C3 + pitch_class(chord.root) + pitch_class(tone - chord.root) for tone in chord.tones]


def render(page: Page, voicing: Callable[[Chord], list[int]] = close_voicing) -> bytes:
    chart, written_above = page.chart, page.part.written_above
    conductor, lead_in = _conductor(page.part)
    melody, chords = track_opening("Melody", 0, 0), track_opening("Chords", 1, 0)
    downbeat = chart.bars[0].length - bar_ticks(chart.bars[0].meter)

    def played(tick: int) -> float:
        pair = SWUNG_PAIR.get(chart.feel)
        return lead_in + (tick + (pair / 6 if pair and (tick - downbeat) % pair == pair // 2 else 0)) / TICKS

    for note in chart.notes:
        for pitch in note.pitches:
            melody += note_messages(
                played(note.start), played(note.start + note.length), pitch.midi - written_above, 0, 96
            )
        for syllable in (each for each in note.lyrics if not each.line):
            melody.append(
                (played(note.start), MetaMessage("lyrics", text=syllable.text + " " * (not syllable.continues)))
            )
    to_sounding = -spell_near(written_above, 0)
    for (start, written), (end, _) in zip(chart.chords, [*chart.chords[1:], (chart.end, None)]):
        chord = written.moved(to_sounding) if written else None
        conductor.append((played(start), MetaMessage("marker", text=chord_name(chord))))
        for voice in voicing(chord) if chord else ():
            chords += note_messages(played(start), played(end), voice, 1, 60)
    return to_bytes([conductor, melody, chords])


def _conductor(part: Part) -> tuple[list[Timed], float]:
    """Tempo, meter and key, and the quarter notes of silence that keep the source's own start."""
    chart, first = part.chart, part.chart.bars[0]
    full, missing = first.meter.quarters, first.meter.quarters - first.length / TICKS
    silence, second = chart.clock.to_seconds([0, 1]).tolist()
    lead_in = (
        0.0
        if silence < _NO_SILENCE
        else max(missing + full * round((silence / (second - silence) - missing) / full), missing or full)
    )
    track: list[Timed] = [(0, MetaMessage("text", text=SIGNATURE)), (0, MetaMessage("track_name", name=chart.title))]
    if lead_in:
        track.append(tempo_message(0, silence / lead_in))
    quarters = np.append(
        0, chart.clock.quarters[(chart.clock.quarters > 0) & (chart.clock.quarters <= chart.end / TICKS)]
    )
    periods = (np.diff(np.maximum(chart.clock.to_seconds(quarters), 0)) / np.diff(quarters)).round(6)
    track += [
        tempo_message(lead_in + at, period)
        for at, period in zip(quarters[:-1][run_starts(periods)], periods[run_starts(periods)])
    ]
    meter = key = None
    for bar in chart.bars:
        at = lead_in + bar.start / TICKS if bar.start else 0
        # MIDI has no short bars, so each gets a meter of its own, unless it is a pickup with silence before it.
        is_odd = bar.length != bar_ticks(bar.meter) and not (bar is first and lead_in)
        wanted = (max(round(8 * bar.length / TICKS), 1), 32) if is_odd else bar.meter
        while wanted != bar.meter and wanted[0] % 2 == 0 and wanted[1] > bar.meter.unit:
            wanted = wanted[0] // 2, wanted[1] // 2
        if wanted != meter:
            track.append((at, MetaMessage("time_signature", numerator=min(wanted[0], 255), denominator=wanted[1])))
        if bar.key != key:
            track.append((at, MetaMessage("key_signature", key=_sounding_key(bar.key, part.written_above))))
        meter, key = wanted, bar.key
    return track, lead_in


def _sounding_key(key: Key, written_above: int) -> str:
    fifths = spell_near(pitch_class(key.fifths) - written_above, 0) if written_above else key.fifths
    return pitch_name(Key(fifths, key.minor).tonic) + "m" * key.minor
