"""MusicXML 4.0, with the same bytes for the same page."""

from lxml import etree
from lxml.etree import _Element as Element

from score2lead.page import Page
from score2lead.style import MARGIN, PART_LABEL
from score2lead.write import SIGNATURE
from score2lead.write.heading import heading_of
from score2lead.write.musicxml_measures import add_measures
from score2lead.write.xml import add, add_fields

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    f"<!-- {SIGNATURE} -->\n"
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">\n'
).encode()
_TENTHS_A_STAFF = 40
_FOR_MUSESCORE = 0.93  # of the PDF's staff size; it spaces lines more widely, and would spill onto another page
_SYSTEM_DISTANCE, _BELOW_THE_HEADING = 50, 150  # tenths
_MILLIMETRES_A_POINT = 25.4 / 72


def render(page: Page) -> bytes:
    root = etree.Element("score-partwise", version="4.0")
    _add_identification(root, page)
    _add_layout(root, page)
    return _PROLOGUE + etree.tostring(with_music(root, page), encoding="utf-8", pretty_print=True)


def with_music(root: Element, page: Page) -> Element:
    listed = add(add(root, "part-list"), "score-part", id="P1")
    add(listed, "part-name", "Melody", print_object="no")
    add_fields(listed, "score-instrument", instrument_name="Melody").set("id", "P1-I1")
    add_fields(listed, "midi-instrument", midi_channel=1, midi_program=1).set("id", "P1-I1")
    add_measures(add(root, "part", id="P1"), page)
    return root


def _add_identification(root: Element, page: Page) -> None:
    chart = page.chart
    add_fields(root, "work", work_title=chart.title or None)
    identification = add(root, "identification")
    for role, name in (("composer", chart.composer), *chart.credits):
        if name and role not in ("", "subtitle", "rights", PART_LABEL):
            add(identification, "creator", name, type=role)
    for notice in (text for role, text in chart.credits if role == "rights"):
        add(identification, "rights", notice)
    encoding = add_fields(identification, "encoding", software="score2lead")
    add(encoding, "supports", element="print", attribute="new-system", type="yes", value="yes")


def _add_layout(root: Element, page: Page) -> None:
    staff_size = page.style.staff_size or round(_FOR_MUSESCORE * page.staff_size, 1)

    def tenths(millimetres: float) -> int:
        return round(millimetres * _TENTHS_A_STAFF / staff_size)

    width, height = page.style.paper
    defaults = add(root, "defaults")
    add_fields(defaults, "scaling", millimeters=f"{staff_size:g}", tenths=_TENTHS_A_STAFF)
    paper = add_fields(defaults, "page-layout", page_height=tenths(height), page_width=tenths(width))
    margins = {f"{side}_margin": tenths(MARGIN) for side in ("left", "right", "top", "bottom")}
    add_fields(paper, "page-margins", **margins).set("type", "both")
    add_fields(defaults, "system-layout", system_distance=_SYSTEM_DISTANCE, top_system_distance=_BELOW_THE_HEADING)
    for text in heading_of(page):
        credit = add(root, "credit", page=1)
        if text.role:
            add(credit, "credit-type", text.role)
        across = {"left": MARGIN, "center": width / 2, "right": width - MARGIN}[text.side]
        place = {"default_x": tenths(across), "default_y": tenths(height - MARGIN - text.top)}
        size = round(text.size / _MILLIMETRES_A_POINT)
        add(credit, "credit-words", text.text, **place, font_size=size, justify=text.side, valign="top")
