"""Each line of music as an SVG image of its own, drawn by verovio and made readable by any viewer."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import compress
from typing import NamedTuple

import verovio
from lxml import etree
from lxml.etree import _Element as Element

from score2lead.errors import OutputError
from score2lead.layout.sizes import opening_width
from score2lead.marks import Kind
from score2lead.music_font import as_text
from score2lead.page import Page, WrittenBar
from score2lead.style import is_wide
from score2lead.symbols import Chord, chord_name, number_name
from score2lead.write.captions import ROW, add_caption, is_caption, placed_captions
from score2lead.write.far_ties import add_end_of_a_tie, tied_from_afar, untied
from score2lead.write.musicxml import with_music
from score2lead.write.xml import SVG, add

FONTS = "'Libertinus Serif', 'Times New Roman', Times, serif"
_UNITS_A_STAFF, _PADDING, _DRAWN_SPACE = 72, 12, 180  # in the units of options, and in those of the image
_MUSIC_FONT_SCALE, _CHORD_SCALE = 0.56, 1.22
# verovio has one size for words and chords, and takes every letter that Times lacks for an "o". Filling a text up
# with these, and taking them out of the picture again, gets it the room that it needs.
_FILLER = "`"
_FILLERS_A_CHORD_LETTER, _FILLERS_A_WIDE_LETTER = 0.45, 1.7
_OPTIONS = {
    **dict.fromkeys(("pageMarginTop", "pageMarginBottom", "pageMarginRight", "pageMarginLeft"), _PADDING),
    "pageHeight": 60_000,
    "adjustPageHeight": True,
    "inputFrom": "xml",
    "header": "none",
    "footer": "none",
    "svgViewBox": True,
    "svgFormatRaw": True,
    "xmlIdSeed": 1,
    "smuflTextFont": "none",
    "expandNever": True,
    "spacingStaff": 2,
    "spacingSystem": 0,
    "spacingLinear": 0.2,
    "spacingNonLinear": 0.55,
    "lyricWordSpace": 1.6,
    "lyricSize": 4.3,
    "lyricVerseCollapse": True,
    "topMarginHarm": 1.5,
    "bottomMarginHarm": 1.0,
}
_LONE_BAR_FILLS = 0.5  # of a last line, from which it is stretched across the page as all others are


class System(NamedTuple):
    image: Element
    height: float  # millimetres


class Engraver:
    def __init__(self, page: Page) -> None:
        verovio.enableLog(verovio.LOG_OFF)
        verovio.setDefaultResourcePath(str(files("verovio") / "data"))  # importing sets it for one thread only
        self._music = etree.tostring(_for_verovio(page), encoding="unicode")
        self._bars, self._toolkit = page.bars, verovio.toolkit()

    def bar_widths(self) -> list[float]:
        """In staff spaces, at the closest spacing in which nothing collides."""
        self._load(breaks="none")
        return [right - left for left, right in _bar_edges(self._image(1))]

    def largest_staff(self, width: float) -> float:
        """The staff size at which the fullest line just fits so many millimetres. verovio would squeeze it."""
        lines: list[float] = []
        for bar, own in zip(self._bars, self.bar_widths()):
            lines += [opening_width(bar) * bool(lines) + 2 * _PADDING * 4 / _UNITS_A_STAFF] * bar.starts_line
            lines[-1] += own
        return 4 * width / max(lines)

    def systems(self, width: float, staff_size: float) -> list[System]:
        breaks = "line" if any(bar.starts_line for bar in self._bars[1:]) else "auto"
        self._load(
            breaks=breaks,
            pageWidth=round(_UNITS_A_STAFF * width / staff_size),
            systemMaxPerPage=1,
            minLastJustification=_LONE_BAR_FILLS * self._bars[-1].starts_line,
        )
        images = [_portable(self._image(page + 1)) for page in range(self._toolkit.getPageCount())]
        measures = [measure for image in images for measure in image.iterfind(f".//{SVG}g[@class='measure']")]
        for measure in compress(measures, tied_from_afar(self._bars)):
            add_end_of_a_tie(measure, _DRAWN_SPACE)
        bars = iter(self._bars)
        return [_with_captions(image, bars, width) for image in images]

    def _load(self, **options: object) -> None:
        self._toolkit.resetOptions()
        self._toolkit.setOptions(_OPTIONS | options)
        if not self._toolkit.loadData(self._music):
            raise OutputError("verovio could not engrave this sheet")

    def _image(self, page: int) -> Element:
        parser = etree.XMLParser(remove_blank_text=True, resolve_entities=False)
        return etree.fromstring(self._toolkit.renderToSVG(page).encode(), parser)


def _size_of(image: Element) -> tuple[float, float]:
    width, height = image.get("viewBox", "").split()[2:]
    return float(width), float(height)


def _bar_edges(image: Element) -> list[tuple[float, float]]:
    """In staff spaces, from each bar's top staff line."""
    staves = image.iterfind(f".//{SVG}g[@class='measure']/{SVG}g[@class='staff']")
    lines = [re.findall(r"-?\d+", staff[0].get("d", "")) for staff in staves]
    return [(int(left) / _DRAWN_SPACE, int(right) / _DRAWN_SPACE) for left, _, right, _ in lines]


def _with_captions(music: Element, bars: Iterator[WrittenBar], millimetres: float) -> System:
    width, height = (4 * size / _UNITS_A_STAFF for size in _size_of(music))
    padding = 4 * _PADDING / _UNITS_A_STAFF
    edges = [(next(bars), left + padding, right + padding) for left, right in _bar_edges(music)]
    captions = placed_captions(edges, opening_width(edges[0][0]), width - padding)
    above = ROW * max((caption.row + 1 for caption in captions), default=0)
    image = etree.Element(f"{SVG}svg", viewBox=f"0 0 {width:.2f} {above + height:.2f}", overflow="visible")
    music.attrib.update({"y": f"{above:.2f}", "width": f"{width:.2f}", "height": f"{height:.2f}"})
    image.append(music)
    for caption in captions:
        add_caption(image, caption, above, FONTS)
    return System(image, millimetres * (above + height) / width)


def _without_captions(bar: WrittenBar) -> WrittenBar:
    marks = [
        (at, mark._replace(signs=tuple(s for s in mark.signs if not is_caption(mark, s)), bpm=0))
        for at, mark in bar.marks
    ]
    return replace(bar, label="", marks=tuple(marks), navigation=bar.navigation._replace(jumps=()))


def _for_verovio(page: Page) -> Element:
    bars = [untied(bar) if is_tied else bar for bar, is_tied in zip(page.bars, tied_from_afar(page.bars))]
    page = replace(page, bars=tuple(map(_without_captions, bars)))
    root = with_music(
        etree.Element("score-partwise", version="4.0"), replace(page, style=replace(page.style, numbers=False))
    )
    for name in root.iterfind("part-list/score-part/part-name"):
        name.text = ""
    for measure, bar in zip(root.iterfind("part/measure"), page.bars):
        alternates = [mark.chord for _, mark in bar.marks if mark.kind == Kind.ALTERNATE_CHORD]
        chords = {None: iter(chord for _, chord in bar.chords), "alternate": iter(alternates)}
        for harmony in measure.iterfind("harmony"):
            chord = next(chords[harmony.get("type")])
            name = number_name(chord, bar.bar.key) if chord and page.style.numbers else _with_signs(chord)
            _as_text(harmony, f"({name})" if harmony.get("type") else name)
    label = ""
    for ending in root.iter("ending"):  # verovio prints the number, whose commas would reach down to the chords
        label = (ending.text or label).replace(",", "")
        ending.set("number", label)
    for text in root.iter("text"):
        wide = sum(map(is_wide, text.text or ""))
        text.text = (text.text or "").replace(_FILLER, "‘") + _FILLER * math.ceil(_FILLERS_A_WIDE_LETTER * wide)
    return root


def _with_signs(chord: Chord | None) -> str:
    return chord.name if chord and chord.text else chord_name(chord).replace("b", "♭").replace("#", "♯")


def _as_text(harmony: Element, name: str) -> None:
    harmony[:] = harmony.findall("offset")
    add(add(harmony, "root"), "root-step", "C").set("text", "")
    add(harmony, "kind", "other", text=name + _FILLER * math.ceil(_FILLERS_A_CHORD_LETTER * len(name)))


def _portable(image: Element) -> Element:
    etree.strip_elements(image, f"{SVG}title", f"{SVG}desc")
    for element in image.iter(f"{SVG}svg", f"{SVG}tspan"):
        element.text = element.text and element.text.rstrip(_FILLER)
        if element.get("font-family") == "Leipzig":  # verovio's own music font, which only browsers load
            element.text = as_text(element.text or "")
            element.set("font-size", f"{_font_size(element) * _MUSIC_FONT_SCALE:.0f}px")
        if element.get("font-family"):
            element.set("font-family", FONTS)
    for letters in image.iterfind(f".//{SVG}g[@class='dynam']//{SVG}tspan[@letter-spacing]"):
        letters.attrib.update({"font-style": "italic", "font-weight": "bold", "letter-spacing": "0"})
    for run in image.iterfind(f".//{SVG}g[@class='harm']//{SVG}tspan[@font-size]"):
        run.set("font-size", f"{_font_size(run) * _CHORD_SCALE:.0f}px")
    return image


def _font_size(span: Element) -> float:
    return float(span.get("font-size", "0").removesuffix("px"))
