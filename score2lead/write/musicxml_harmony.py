"""Chord symbols as MusicXML."""

from __future__ import annotations

from lxml.etree import _Element as Element

from score2lead.pitches import Key, letter_and_alter
from score2lead.symbols import QUALITIES, Chord, Degree, number_name
from score2lead.write.xml import add, add_fields

# MusicXML has no kind for these.
_ADDED_TO_SUS4 = {"sus4(b7)": (Degree(7, 0, "add"),), "sus4(b7,9)": (Degree(7, 0, "add"), Degree(9, 0, "add"))}


def add_harmony(measure: Element, chord: Chord | None, numbered_in: Key | None, alternate: bool = False) -> Element:
    """With a key, a Nashville number is shown in place of the name, and the chord still plays."""
    harmony = add(measure, "harmony", type="alternate" * alternate)
    if chord is None:
        add(harmony, "function")  # with a root, MuseScore 3 prints "CN.C."
        add(harmony, "kind", "none", text="N.C.")
        return harmony
    _add_pitch(harmony, "root", chord.root, is_hidden=numbered_in is not None)
    added = _ADDED_TO_SUS4.get(chord.quality, ())
    kind = "other" if chord.text else QUALITIES["sus4" if added else chord.quality].kind
    add(harmony, "kind", kind).set("text", chord.suffix if numbered_in is None else number_name(chord, numbered_in))
    if chord.bass != chord.root:
        _add_pitch(harmony, "bass", chord.bass, is_hidden=numbered_in is not None)
    for value, alter, action in added + chord.degrees:
        degree = add_fields(harmony, "degree", degree_value=value, degree_alter=alter, degree_type=action)
        degree.set("print-object", "no")  # the kind's text has them
    return harmony


def _add_pitch(harmony: Element, role: str, fifths: int, is_hidden: bool) -> None:
    letter, alter = letter_and_alter(fifths)
    pitch = add_fields(harmony, role, **{f"{role}_step": letter, f"{role}_alter": alter or None})
    if is_hidden:
        pitch[0].set("text", "")
        for sign in pitch[1:]:
            sign.set("print-object", "no")
