"""Naming notes and chords from the key and the harmony."""

from __future__ import annotations

from dataclasses import replace
from statistics import fmean

from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.symbols import Chord
from score2lead.vocabulary import CLASSES

_FLATTEST, _SHARPEST = -6, 10  # G flat and A sharp: past them lie C flat, E sharp and the double signs


def _is_diatonic(fifths: int, key: Key) -> bool:
    return -1 <= fifths - key.fifths <= 5


def _readable(fifths: int, key: Key) -> int:
    """A spelling with no double sign, and no C flat or E sharp unless the key has it or it is the leading note."""
    if _is_diatonic(fifths, key) or _FLATTEST <= fifths <= _SHARPEST or fifths == key.tonic + 5 <= 12:
        return fifths
    return spell_near(pitch_class(fifths), 2)


def spell_chord(root: int, quality: int, bass: int, key: Key) -> Chord | None:
    """The name whose tones lie closest to the key's."""
    if (shape := CLASSES[quality]) is None:
        return None
    named_root = spell_near(root, key.fifths + 1.9 + 0.6 * key.minor - fmean(shape.tones[:3]))
    chord = shape.moved(_readable(named_root, key))
    named_bass = next((tone for tone in chord.tones if pitch_class(tone) == bass), spell_near(bass, chord.root + 1))
    return replace(chord, bass=named_bass if named_bass == chord.root else _readable(named_bass, key))


def spell_note(pitch: int, following: int | None, key: Key, chord: Chord | None) -> int:
    fifths = spell_near(pitch, key.fifths + 2.1 + key.minor)
    in_chord = [tone for tone in (chord.tones if chord else ()) if pitch_class(tone) == pitch % 12]
    if _is_diatonic(fifths, key):
        return fifths
    if in_chord:
        return _readable(in_chord[0], key)
    if following is not None and following - pitch == 1:  # a chromatic note leans the way that it resolves
        fifths = spell_near(pitch, key.fifths + 6)
    elif following is not None and following - pitch == -1 and fifths != key.tonic + 6 - key.minor:
        fifths = spell_near(pitch, key.fifths - 1)
    return _readable(fifths, key)


def moved_note(fifths: int, by: int) -> int:
    """Transposed along the line of fifths, short of triple signs."""
    return fifths + by if -15 <= fifths + by <= 19 else spell_near(pitch_class(fifths + by), 2)


def moved_chord(chord: Chord | None, by: int, key: Key) -> Chord | None:
    if chord is None or not by:
        return chord
    return replace(chord, root=_readable(chord.root + by, key), bass=_readable(chord.bass + by, key))
