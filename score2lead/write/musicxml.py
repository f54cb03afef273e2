"""MusicXML through music21, with the same bytes for the same sheet."""

from __future__ import annotations

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from music21.musicxml.m21ToXml import ScoreExporter

from score2lead.sheet import LeadSheet
from score2lead.write import SIGNATURE
from score2lead.write.m21 import to_music21

_REPEAT_STYLES = {"forward": "heavy-light", "backward": "light-heavy"}
_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    f"<!-- {SIGNATURE} -->\n"
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">\n'
)


def to_element(sheet: LeadSheet) -> Element:
    root = ScoreExporter(to_music21(sheet), makeNotation=False).parse()
    unwanted = {"encoding-date", "movement-title", "supports", "defaults"} | (set() if sheet.composer else {"creator"})
    for parent in (root, *root.iterfind("identification"), *root.iterfind("identification/encoding")):
        parent[:] = [child for child in parent if child.tag not in unwanted]
    for name in root.iterfind("part-list/score-part/part-name"):
        name.set("print-object", "no")
    for part in root.iterfind("part"):
        part[:] = part.findall("measure")
    for harmony in root.iterfind("part/measure/harmony"):
        if harmony.findtext("kind") == "none":  # with a root, MuseScore 3 prints "CN.C."
            harmony[0] = Element("function")
    for direction in root.iterfind("part/measure/direction"):
        direction.set("placement", "above")
    for barline in root.iterfind("part/measure/barline"):
        if barline.find("bar-style") is None:  # MuseScore complains of a bar line without one
            repeat = barline.find("repeat")
            barline.insert(0, style := Element("bar-style"))
            style.text = "regular" if repeat is None else _REPEAT_STYLES[repeat.attrib["direction"]]
    for ending in root.iterfind("part/measure/barline/ending[@number='2'][@type='stop']"):
        ending.set("type", "discontinue")
    return root


def to_bytes(root: Element) -> bytes:
    ElementTree.indent(root)
    return (_PROLOGUE + ElementTree.tostring(root, encoding="unicode") + "\n").encode()


def render(sheet: LeadSheet) -> bytes:
    return to_bytes(to_element(sheet))
