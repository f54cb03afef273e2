"""Chord symbols as MusicXML."""

from lxml.etree import _Element as Element

from score2lead.pitches import Key, letter_and_alter
from score2lead.symbols import QUALITIES, Chord, Degree, number_name
from score2lead.write.xml import add, add_fields

# MusicXML has no kind for these.
_ADDED_TO_SUS4 = {"sus4(b7)": (Degree(7, 0, "add"),), "sus4(b7,9)": (Degree(7, 0, "add"), Degree(9, 0, "add"))}


def add_harmony(measure: Element, chord: Chord | None, numbered_in: Key | None, alternate: bool) -> list[Element]:
    """With a key, a Nashville number is shown, and a hidden chord beside it plays."""
    named = _named(measure, chord, alternate)
    if not (chord and numbered_in):
        return [named]
    named.set("print-object", "no")
    return [named, _as_words(measure, "other", number_name(chord, numbered_in), alternate)]


def _as_words(measure: Element, kind: str, text: str, alternate: bool) -> Element:
    """With a root, MuseScore 3 would print its letter first."""
    harmony = add(measure, "harmony", type="alternate" * alternate)
    add(harmony, "function")
    add(harmony, "kind", kind, text=text)
    return harmony


def _named(measure: Element, chord: Chord | None, alternate: bool) -> Element:
    if chord is None:
        return _as_words(measure, "none", "N.C.", alternate)
    harmony = add(measure, "harmony", type="alternate" * alternate)
    _add_pitch(harmony, "root", chord.root)
    added = _ADDED_TO_SUS4.get(chord.quality, ())
    kind = "other" if chord.text else QUALITIES["sus4" if added else chord.quality].kind
    add(harmony, "kind", kind).set("text", chord.suffix)
    if chord.bass != chord.root:
        _add_pitch(harmony, "bass", chord.bass)
    for value, alter, action in added + chord.degrees:
        degree = add_fields(harmony, "degree", degree_value=value, degree_alter=alter, degree_type=action)
        degree.set("print-object", "no")  # the kind's text has them
    return harmony


def _add_pitch(harmony: Element, role: str, fifths: int) -> None:
    letter, alter = letter_and_alter(fifths)
    add_fields(harmony, role, **{f"{role}_step": letter, f"{role}_alter": alter or None})
