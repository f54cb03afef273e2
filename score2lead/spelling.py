"""Naming notes and chords from the key and the harmony."""

from dataclasses import replace
from functools import lru_cache
from statistics import fmean

from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.symbols import Chord

_FLATTEST, _SHARPEST = -6, 10  # G flat and A sharp: past them lie C flat, E sharp and the double signs
_F_FLAT, _B_SHARP, _D = -8, 12, 2  # the outermost spellings with a single sign, and the middle of the line of fifths
_F_DOUBLE_FLAT, _B_DOUBLE_SHARP = -15, 19
_D_SHARP = 9
_RAISED_TONIC = 7  # fifths above the signature; the raised fourth before it keeps its sharp wherever it leads
_MAJOR_THIRD, _MINOR_THIRD, _DIMINISHED_FIFTH, _MAJOR_SEVENTH = 4, -3, -6, 5
# Where a key's chords and notes lie on the line of fifths, above its signature. Minor keys raise their sixth
# and seventh, and the odd tenths settle ties towards flat chords and sharp notes.
_CHORD_CENTRE, _CHORD_CENTRE_IN_MINOR, _NOTE_CENTRE = 1.9, 2.5, 2.1


def _is_diatonic(fifths: int, key: Key) -> bool:
    return -1 <= fifths - key.fifths <= 5


def plainly(fifths: int) -> int:
    """With no double sign, and no C flat, F flat, E sharp or B sharp."""
    return fifths if _FLATTEST <= fifths <= _SHARPEST else spell_near(pitch_class(fifths), _D)


def _readable(fifths: int, key: Key) -> int:
    """Plain, unless the key has the note or it is the leading note."""
    return fifths if _is_diatonic(fifths, key) or fifths == key.tonic + 5 <= _B_SHARP else plainly(fifths)


def _is_diminished(chord: Chord) -> bool:
    return [tone - chord.root for tone in chord.tones[1:3]] == [_MINOR_THIRD, _DIMINISHED_FIFTH]


def _readable_chord(chord: Chord, key: Key) -> Chord:
    """An odd name is kept only where the key has the whole chord, or for a diminished one on the leading note."""
    triad = chord.tones[:3]
    may_be_odd = _is_diminished(chord) or all(_is_diatonic(tone, key) for tone in triad)
    root = _readable(chord.root, key) if may_be_odd else plainly(chord.root)
    has_double_sharp = root >= _D_SHARP and not may_be_odd and _MAJOR_THIRD + chord.root in triad
    if has_double_sharp and root != key.fifths + _MAJOR_THIRD:  # but D# leads to G#m, where Eb would puzzle
        root -= 12
    chord = chord.moved(root - chord.root)
    bass = next((tone for tone in chord.tones if pitch_class(tone) == pitch_class(chord.bass)), None)
    if bass is None:
        return replace(chord, bass=plainly(spell_near(pitch_class(chord.bass), chord.root + 1)))
    return replace(chord, bass=bass if bass == chord.root else _readable(bass, key))


def spell_chord(chord: Chord, key: Key, following: Chord | None = None) -> Chord:
    """The same chord under the name whose tones lie closest to the key's."""
    centre = key.fifths + (_CHORD_CENTRE_IN_MINOR if key.minor else _CHORD_CENTRE)
    root = spell_near(pitch_class(chord.root), centre - (fmean(chord.tones[:3]) - chord.root))
    in_key = spell_near(pitch_class(root), key.fifths + _D)
    if _is_diatonic(in_key, key):  # a root that the signature has keeps its name, as in Bbdim7 in D minor
        root = in_key
    slides_down = following and pitch_class(following.root) == (pitch_class(root) - 1) % 12
    if slides_down and _is_diminished(chord) and root - key.fifths >= _RAISED_TONIC:
        root -= 12  # Ebdim between Em and Dm, though D#dim leads up to Em
    return _readable_chord(chord.moved(root - chord.root), key)


def _firm_tones(chord: Chord) -> list[int]:
    """Those that keep their name wherever they lead. Altered tones, and those of a diminished chord, are passing."""
    is_diminished = chord.root + _DIMINISHED_FIFTH in chord.tones
    return [tone for tone in chord.tones if _MINOR_THIRD <= tone - chord.root <= _MAJOR_SEVENTH and not is_diminished]


def spell_note(pitch: int, following: int | None, key: Key, chord: Chord | None) -> int:
    centre = key.fifths + _NOTE_CENTRE + key.minor
    fifths = spell_near(pitch, centre)
    if _is_diatonic(fifths, key):
        return fifths
    if chord:  # over a far chord, the music has left the key
        fifths = spell_near(pitch, (centre + fmean(chord.tones)) / 2)
        tones = _firm_tones(chord) if following in (pitch - 1, pitch + 1) else chord.tones
        if in_chord := [tone for tone in tones if pitch_class(tone) == pitch % 12]:
            is_third = in_chord[0] - chord.root in (_MAJOR_THIRD, _MINOR_THIRD)  # E# over C#, where F would look wrong
            return in_chord[0] if is_third and _F_FLAT <= in_chord[0] <= _B_SHARP else _readable(in_chord[0], key)
    if following is not None and following - pitch == 1:  # a chromatic note leans the way that it resolves
        fifths = spell_near(pitch, key.fifths + 6)
    elif following is not None and following - pitch == -1 and fifths != key.tonic + 6 - key.minor:
        fifths = spell_near(pitch, key.fifths - 1)
    return _readable(fifths, key)


def moved_note(fifths: int, old: Key, new: Key, chord: Chord | None) -> int:
    """Transposed along the line of fifths, short of triple signs. A chromatic tone follows a chord that is renamed."""
    by = new.fifths - old.fifths
    if chord and fifths in chord.tones and not _is_diatonic(fifths, old):
        with_chord = moved_chord(chord, old, new).root - chord.root
        if with_chord != by:
            return _readable(fifths + with_chord, new)
    return fifths + by if _F_DOUBLE_FLAT <= fifths + by <= _B_DOUBLE_SHARP else plainly(fifths + by)


def without_a_double_sign(fifths: int) -> int:
    return fifths if _F_FLAT <= fifths <= _B_SHARP else plainly(fifths)


@lru_cache(maxsize=1024)
def moved_chord(chord: Chord, old: Key, new: Key) -> Chord:
    """One that has its usual name is named afresh: A7 in Db stands for Bbb7, and so becomes Gb7 in Bb."""
    if old.fifths == new.fifths:
        return chord
    moved = chord.moved(new.fifths - old.fifths)
    return spell_chord(moved, new) if spell_chord(chord, old) == chord else _readable_chord(moved, new)
