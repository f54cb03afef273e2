"""Pages of notation as SVG, drawn by verovio and made readable by any viewer."""

from __future__ import annotations

from importlib.resources import files

import verovio
from lxml import etree
from lxml.etree import _Element as Element

from score2lead.errors import OutputError
from score2lead.sheet import LeadSheet
from score2lead.write import musicxml

_SVG = "{http://www.w3.org/2000/svg}"
_FONTS = "'Libertinus Serif', 'Times New Roman', Times, serif"
# verovio sets these signs in its own music font, which only browsers load.
_AS_UNICODE = {0xEA64: "♭", 0xEA65: "♮", 0xEA66: "♯", 0xECA5: "♩", 0xECB7: ".", 0xE260: "♭", 0xE261: "♮", 0xE262: "♯"}
_AS_UNICODE |= {0xE263: "♯♯", 0xE264: "♭♭", 0xEA67: "♯♯", 0xEA63: "♭♭", 0xED63: "♯♯", 0xED64: "♭♭"}
_MUSIC_FONT_SCALE, _CHORD_SCALE = 0.56, 1.15
_TITLE_ROOM = 34_000  # font size times characters that fit across a page
_LAYOUT = {
    "pageWidth": 2260,
    "pageHeight": 3196,  # A4, with the staff at a usual size for a part
    **dict.fromkeys(("pageMarginLeft", "pageMarginRight", "pageMarginTop", "pageMarginBottom"), 130),
    "inputFrom": "xml",
    "footer": "none",
    "svgViewBox": True,
    "xmlIdSeed": 1,
    "smuflTextFont": "none",
    "spacingSystem": 6,
    "spacingLinear": 0.22,
    "lyricWordSpace": 1.6,
    "lyricSize": 4.0,
    "minLastJustification": 0.5,
    "expandNever": True,
}


def engrave(sheet: LeadSheet, one_page: bool = False) -> list[bytes]:
    """With `one_page`, the page is as long as the music."""
    verovio.enableLog(verovio.LOG_OFF)
    verovio.setDefaultResourcePath(str(files("verovio") / "data"))  # importing sets it for one thread only
    toolkit = verovio.toolkit()
    toolkit.setOptions(_LAYOUT | ({"pageHeight": 60_000, "adjustPageHeight": True} if one_page else {}))
    root = musicxml.to_element(sheet)
    for name in root.iterfind("part-list/score-part/part-name"):
        name.text = ""
    root[:] = [child for child in root if child.tag != "identification"]
    if not toolkit.loadData(musicxml.to_bytes(root).decode()):
        raise OutputError("verovio could not engrave this sheet")
    if one_page and toolkit.getPageCount() > 1:
        raise OutputError("this sheet is too long for one SVG image; write a PDF instead")
    return [
        _portable(toolkit.renderToSVG(page + 1), sheet.composer * (not page)) for page in range(toolkit.getPageCount())
    ]


def _portable(svg: str, composer: str) -> bytes:
    root = etree.fromstring(svg.encode(), etree.XMLParser(remove_blank_text=True, resolve_entities=False))
    etree.strip_elements(root, f"{_SVG}title")
    for element in root.iter(f"{_SVG}svg", f"{_SVG}tspan"):
        if element.get("font-family") == "Leipzig":
            element.text = (element.text or "").translate(_AS_UNICODE)
            element.set("font-size", f"{_size(element) * _MUSIC_FONT_SCALE:.0f}px")
        if element.get("font-family"):
            element.set("font-family", _FONTS)
    for text in list(root.iter(f"{_SVG}text")):
        _flatten(text)
    for run in root.iterfind(f".//{_SVG}g[@class='harm']//{_SVG}tspan[@font-size]"):
        run.set("font-size", f"{_size(run) * _CHORD_SCALE:.0f}px")
    for margin in root.iterfind(f".//{_SVG}g[@class='page-margin']") if composer else ():
        place = {"x": "20000", "y": "-300", "text-anchor": "end", "font-size": "380px", "font-style": "italic"}
        etree.SubElement(margin, f"{_SVG}text", place).text = composer
    root.insert(0, etree.Element(f"{_SVG}rect", width="100%", height="100%", style="fill:white;stroke:none"))
    return etree.tostring(root)


def _size(span: Element) -> float:
    return float(span.get("font-size", "0").removesuffix("px"))


def _flatten(text: Element) -> None:
    """Each placed span becomes a text of its own, since other renderers run them together."""
    for span in [span for span in text if span.get("x")]:
        placement = {name: span.attrib.pop(name) for name in ("x", "y", "text-anchor") if name in span.attrib}
        text.addprevious(own := etree.Element(f"{_SVG}text", {**text.attrib, **placement}))
        own.append(span)
        for run in own.iterfind(f".//{_SVG}tspan[@font-size]"):
            width = sum(2 if ord(character) > 0x2E80 else 1 for character in run.text or " ")
            run.set("font-size", f"{min(_size(run), _TITLE_ROOM / width):.0f}px")
