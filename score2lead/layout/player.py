"""A chart at concert pitch to the part that one player reads: key, octave, clef and chord shapes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from score2lead.chart import Bar, Change, Chart, beat_ticks, only_changes
from score2lead.marks import Kind, Mark
from score2lead.page import Part
from score2lead.pitches import Key, Pitch, pitch_class, spell_near
from score2lead.spelling import moved_chord, moved_note, spell_chord, without_a_double_sign
from score2lead.staff import best_octave
from score2lead.style import Style

_HIGHEST_AUTOMATIC_CAPO = 7
_FRET = 0.02  # the share of the song in barre chords that is as bad as one more fret
# The roots, as pitch classes, on which a guitar has open shapes.
_OPEN_MAJOR, _OPEN_MINOR, _OPEN_SEVENTH = {0, 2, 4, 7, 9}, {2, 4, 9}, {0, 2, 4, 7, 9, 11}


def part_for(chart: Chart, style: Style, keeps_octaves: bool) -> Part:
    chart = replace(chart, chords=_strummed(chart)) if style.simple_chords else chart
    sounding, lean = _transposition(chart.bars[0].key, style.transpose)
    capo = _easiest_capo(chart, sounding) if style.capo is None else style.capo
    written_above, clef = style.instrument.semitones - capo, style.instrument.clef or chart.clef
    semitones = sounding + written_above
    fits = clef != chart.clef or (semitones != 0 and not keeps_octaves)
    shifts = {
        sung: semitones + 12 * style.octave + fits * _octave(chart, sung, semitones, clef) for sung in (True, False)
    }
    if any(shifts.values()) or clef != chart.clef:
        chart = _moved(chart, shifts, _written_keys(chart.bars, semitones, lean), clef)
    chart = chart if chart.chords_notated else replace(chart, chords=_respelled_in_new_keys(chart))
    return Part(chart, written_above, capo, f"Capo {capo}" if capo else style.instrument.label)


def _respelled_in_new_keys(chart: Chart) -> tuple[Change, ...]:
    """A chord that is held into a new key takes its name there: the Ab of D flat is the G# of C sharp minor."""
    changes = (bar for before, bar in pairwise(chart.bars) if bar.key != before.key)
    held = [(bar.start, spell_chord(chord, bar.key)) for bar in changes if (chord := chart.chord_at(bar.start))]
    return only_changes([*held, *chart.chords]) if held else chart.chords


def _octave(chart: Chart, sung: bool, semitones: int, clef: str) -> int:
    return best_octave(np.array([note.pitches[0].midi + semitones for note in chart.notes if note.sung == sung]), clef)


def _transposition(opening: Key, wanted: int | Key) -> tuple[int, float]:
    """Semitones, and the place on the line of fifths towards which the new key is spelled."""
    if not isinstance(wanted, Key):
        return wanted, -0.5
    # A bare letter keeps the piece's own mode.
    fifths = wanted.tonal.fifths - 3 * (opening.minor and not wanted.minor) - opening.modal
    return (pitch_class(fifths - opening.fifths) + 5) % 12 - 5, float(np.sign(fifths)) * (
        1.5 if abs(fifths) == 7 else 0.5
    )


def _written_keys(bars: Sequence[Bar], semitones: int, lean: float) -> dict[Key, Key]:
    """Where F sharp and G flat are equally far, a later key keeps to the side of the one before."""
    keys: dict[Key, Key] = {}
    for key in dict.fromkeys(bar.key for bar in bars):
        keys[key] = (
            key._replace(fifths=spell_near(pitch_class(key.fifths) + semitones, lean)) if semitones % 12 else key
        )
        lean = 0.5 if keys[key].fifths > 0 else -0.5
    return keys


def _moved(chart: Chart, shifts: dict[bool, int], keys: dict[Key, Key], clef: str) -> Chart:
    def key_at(tick: int) -> Key:
        return chart.bars[chart.bar_at(tick)].key

    def pitches(old: tuple[Pitch, ...], tick: int, sung: bool = True) -> tuple[Pitch, ...]:
        key, chord = key_at(tick), chart.chord_at(tick)
        names = [moved_note(pitch.fifths, key, keys[key], chord) for pitch in old]
        names = names if chart.notated else list(map(without_a_double_sign, names))  # notation keeps its intervals
        return tuple(Pitch(pitch.midi + shifts[sung], name) for pitch, name in zip(old, names))

    def change(old: Change) -> Change:
        at, chord = old
        return at, chord and moved_chord(chord, key_at(at), keys[key_at(at)])

    def mark(at: int, old: Mark) -> Mark:
        note = chart.note_at(at)
        return old._replace(pitches=pitches(old.pitches, at, not note or note.sung), chord=change((at, old.chord))[1])

    def bar(old: Bar) -> Bar:
        voices = [tuple(each._replace(pitches=pitches(each.pitches, old.start)) for each in own) for own in old.voices]
        return old._replace(key=keys[old.key], voices=tuple(voices))

    return replace(
        chart,
        notes=tuple(note._replace(pitches=pitches(note.pitches, note.start, note.sung)) for note in chart.notes),
        chords=tuple(map(change, chart.chords)),
        bars=tuple(map(bar, chart.bars)),
        marks=tuple((at, mark(at, old)) for at, old in chart.marks if old.kind != Kind.CLEF or clef == chart.clef),
        clef=clef,
    )


def _easiest_capo(chart: Chart, semitones: int) -> int:
    """The fret at which least of the song needs barre chords."""
    ends = [at for at, _ in chart.chords[1:]] + [chart.end]

    def effort(fret: int) -> float:
        barred = 0
        for (start, chord), end in zip(chart.chords, ends):
            if chord:
                is_minor, is_seventh = chord.root - 3 in chord.tones, chord.root - 2 in chord.tones
                roots = _OPEN_MINOR if is_minor else _OPEN_SEVENTH if is_seventh else _OPEN_MAJOR
                barred += (end - start) * ((pitch_class(chord.root) + semitones - fret) % 12 not in roots)
        return barred / chart.end + _FRET * fret

    return min(range(_HIGHEST_AUTOMATIC_CAPO + 1), key=effort)


def _strummed(chart: Chart) -> tuple[Change, ...]:
    """Triads and sevenths, at most two a bar: in each half, the one that lasts longest."""
    changes: list[Change] = []
    for bar in chart.bars:
        chords = [(at, chord and chord.simplified()) for at, chord in chart.chords_in(bar)]
        beat = beat_ticks(bar.meter)
        middle = -(-bar.length // beat // 2) * beat
        for start, end in [(0, middle), (middle, bar.length)] if 0 < middle < bar.length else [(0, bar.length)]:
            lengths: Counter = Counter()
            for (at, chord), (until, _) in zip(chords, [*chords[1:], (bar.length, None)]):
                lengths[chord] += max(min(until, end) - max(at, start), 0)
            changes.append((bar.start + start, lengths.most_common(1)[0][0]))
    return only_changes(changes)
