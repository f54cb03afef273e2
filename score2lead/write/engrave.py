"""Pages as SVG: the heading, and the lines of music spread beneath it. Sizes are in millimetres."""

from collections.abc import Sequence

from lxml import etree
from lxml.etree import _Element as Element

from score2lead.page import Page
from score2lead.style import MARGIN, SMALLEST_STAFF
from score2lead.write.heading import LINE_SPACING, Text, heading_of
from score2lead.write.systems import FONTS, Engraver, System
from score2lead.write.xml import SVG, add

_LEAST_GAP, _USUAL_GAP, _WIDEST_GAP = 0.5, 4.0, 11.0  # between lines
_FEWEST_LINES = 3  # on a last page
_SHRINKING = (0.96, 0.92, 0.88, 0.84)  # of the planned staff size, tried in turn to keep to the planned pages
_RUNNING_TITLE, _RUNNING_ROOM = 3.2, 6.0
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def one_image(page: Page) -> bytes:
    """As long as the music."""
    heading, engraver = heading_of(page), Engraver(page)
    systems = engraver.systems(_width(page), min(page.staff_size, engraver.largest_staff(_width(page))))
    height = _depth(heading) + sum(system.height + _USUAL_GAP for system in systems) + 2 * MARGIN
    return _image(page, height, heading, systems, _USUAL_GAP)


def pages_of(page: Page) -> list[bytes]:
    heading, height = heading_of(page), page.style.paper.height
    images = []
    for number, systems in enumerate(_fitted(page, _depth(heading)), 1):
        title = heading[0].lines[0] if page.chart.title else ""
        texts = heading if number == 1 else [Text("", "", "right", _RUNNING_TITLE, 0, (f"{title} – {number}",))]
        spare = height - 2 * MARGIN - _depth(texts) - sum(system.height for system in systems)
        images.append(_image(page, height, texts, systems, min(spare / len(systems), _WIDEST_GAP)))
    return images


def _width(page: Page) -> float:
    return page.style.paper.width - 2 * MARGIN


def _depth(texts: Sequence[Text]) -> float:
    return max((text.bottom for text in texts), default=0)


def _fitted(page: Page, heading: float) -> list[list[System]]:
    """The lines of each page, a little smaller than planned where that saves a page."""
    engraver, room = Engraver(page), page.style.paper.height - 2 * MARGIN
    size = min(page.staff_size, engraver.largest_staff(_width(page)))
    systems = engraver.systems(_width(page), size)
    pages = _filled(systems, heading, room)
    is_too_long = len(pages) > page.page_count or (len(pages) > 1 and len(pages[-1]) < _FEWEST_LINES)
    for share in _SHRINKING if is_too_long and not page.style.staff_size else ():
        expected = [system._replace(height=share * system.height) for system in systems]
        if share * size >= SMALLEST_STAFF and len(_filled(expected, heading, room)) < len(pages):
            pages = _filled(engraver.systems(_width(page), share * size), heading, room)
            break
    return _evened(pages, heading, room)


def _evened(pages: list[list[System]], heading: float, room: float) -> list[list[System]]:
    """As many pages, with the lines as far apart as that allows, and no scrap on the last."""
    systems = [system for page in pages for system in page]
    for gap in range(int(_WIDEST_GAP), 0, -1):
        if len(spread := _filled(systems, heading, room, gap)) == len(pages):
            pages = spread
            break
    while len(pages) > 1 and len(pages[-1]) < _FEWEST_LINES < len(pages[-2]):
        pages[-1].insert(0, pages[-2].pop())
    return pages


def _filled(systems: Sequence[System], heading: float, room: float, gap: float = _LEAST_GAP) -> list[list[System]]:
    pages: list[list[System]] = [[]]
    used = heading
    for system in systems:
        if pages[-1] and used + gap + system.height > room:
            pages.append([])
            used = _RUNNING_ROOM
        pages[-1].append(system)
        used += gap + system.height
    return pages


def _image(page: Page, height: float, texts: Sequence[Text], systems: Sequence[System], gap: float) -> bytes:
    width = page.style.paper.width
    root = etree.Element(f"{SVG}svg", nsmap={None: SVG.strip("{}")}, viewBox=f"0 0 {width:g} {height:.1f}")
    root.attrib.update({"width": f"{width:g}mm", "height": f"{height:.1f}mm"})
    add(root, f"{SVG}rect", width="100%", height="100%", fill="white")
    for text in texts:
        _add_text(root, text, {"left": MARGIN, "center": width / 2, "right": width - MARGIN}[text.side])
    top = MARGIN + _depth(texts) + gap / 2
    for system in systems:
        place = {"x": MARGIN, "y": top, "width": _width(page), "height": system.height}
        system.image.attrib.update({name: f"{value:.2f}" for name, value in place.items()})
        root.append(system.image)
        top += system.height + gap
    return etree.tostring(root, encoding="utf-8")


def _add_text(root: Element, text: Text, across: float) -> None:
    for index, line in enumerate(text.lines):
        down = MARGIN + text.top + text.size * (LINE_SPACING * index + 0.85)
        look = {"font_size": f"{text.size:.2f}", "font_family": FONTS, "text_anchor": _ANCHORS[text.side]}
        add(root, f"{SVG}text", line, x=f"{across:.2f}", y=f"{down:.2f}", **look)
