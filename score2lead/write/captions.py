"""The row above a line of music: section names, tempo, words and jumps. Sizes are in staff spaces.

verovio lets these touch the chords and run off the page, so they are set here.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from score2lead.marks import TAKE_REPEATS, Kind, Mark, Sign
from score2lead.page import WrittenBar
from score2lead.route import LANDINGS
from score2lead.style import text_width
from score2lead.write.heading import wrapped
from score2lead.write.xml import SVG, add

ROW = 3.3
_SIZE, _BASELINE, _GAP, _BOX_PADDING = 2.3, 2.4, 1.2, 0.55
_LETTER, _BOLD_LETTER = 0.46, 0.52  # the width of an average letter, as a share of the size
_UNITS_A_SPACE = 250  # of a music font's glyphs


class _Glyph(NamedTuple):
    code: str  # in SMuFL
    scale: float
    width: float


_GLYPHS = {
    "segno": _Glyph("E047", 0.95, 2.8),
    "coda": _Glyph("E048", 0.9, 3.0),
    "whole": _Glyph("ECA2", 0.7, 1.7),
    "half": _Glyph("ECA3", 0.7, 1.3),
    "quarter": _Glyph("ECA5", 0.7, 1.3),
    "eighth": _Glyph("ECA7", 0.7, 1.9),
}


class Caption(NamedTuple):
    x: float
    text: str
    glyph: str = ""  # before the text
    look: str = "bold"  # or boxed, or italic
    ends_at_x: bool = False
    row: int = 0  # counted up from the staff

    @property
    def width(self) -> float:
        letters = _SIZE * (_LETTER if self.look == "italic" else _BOLD_LETTER) * text_width(self.text)
        return letters + (_GLYPHS[self.glyph].width if self.glyph else 0) + 2 * _BOX_PADDING * (self.look == "boxed")


def is_caption(mark: Mark, sign: Sign) -> bool:
    is_plain_tempo = sign.name == "metronome" and _tempo(0, sign) is not None
    return mark.kind == Kind.DIRECTION and (is_plain_tempo or sign.name == "words")


def _tempo(x: float, metronome: Sign) -> Caption | None:
    parts = {part.name: part.text for part in metronome.parts}
    if parts.get("beat-unit") not in _GLYPHS or "per-minute" not in parts:
        return None
    return Caption(x, "." * ("beat-unit-dot" in parts) + f" = {parts['per-minute']}", parts["beat-unit"])


def _captions_of(bar: WrittenBar, left: float, right: float, music_left: float) -> Iterator[Caption]:
    jumps, back, remark = bar.navigation.jumps, bar.navigation.jump("dalsegno", "dacapo"), ""
    yield from (Caption(left, jump.words, jump.sign) for jump in jumps if jump.kind in LANDINGS)
    yield from [Caption(left, bar.label, look="boxed")] * bool(bar.label)
    for at, mark in bar.marks:
        x = music_left + (right - music_left) * at / bar.bar.length
        for sign in (sign for sign in mark.signs if is_caption(mark, sign)):
            if sign.text == bar.navigation.times:
                yield Caption(right, sign.text, ends_at_x=True)
            elif back and sign.text == TAKE_REPEATS:
                remark = f" ({TAKE_REPEATS})"
            else:
                yield _tempo(x, sign) or Caption(x, sign.text, look="italic")
    for jump in (jump for jump in jumps if jump.kind not in LANDINGS):
        yield Caption(right, jump.words + remark * (jump == back), "coda" * (jump.kind == "tocoda"), ends_at_x=True)


def placed_captions(bars: Sequence[tuple[WrittenBar, float, float]], opening: float, width: float) -> list[Caption]:
    """From each bar with its left and right edges. What meets another moves along a little, or else up a row."""
    placed: list[Caption] = []
    for index, (bar, left, right) in enumerate(bars):
        for caption in _captions_of(bar, left, right, left + (0 if index else opening)):
            lines = wrapped(caption.text, (width - 2 * _GAP - ROW) / (_SIZE * _BOLD_LETTER))
            for line in reversed(lines):
                placed.append(_beside_the_others(caption._replace(text=line), placed, right, width))
    return placed


def _beside_the_others(caption: Caption, placed: Sequence[Caption], bar_right: float, width: float) -> Caption:
    wanted = max(min(caption.x - caption.width * caption.ends_at_x, width - caption.width), 0)
    furthest = min(wanted if caption.ends_at_x else max(bar_right, wanted), width - caption.width)
    row = 0
    while (free := max([0, *(each.x + each.width + _GAP for each in placed if each.row == row)])) > max(
        furthest, wanted
    ):
        row += 1
    return caption._replace(x=max(wanted, free), row=row)


@cache
def _outline(code: str) -> str:
    glyph = etree.fromstring((files("verovio") / "data" / "Leipzig" / f"{code}.xml").read_bytes())
    return next(glyph.iter("{*}path")).get("d", "")


def add_caption(image: Element, caption: Caption, bottom: float, fonts: str) -> None:
    """`bottom` is the lower edge of the lowest row."""
    top = bottom - ROW * (caption.row + 1)
    group, x = add(image, f"{SVG}g", **{"class": "caption"}), caption.x
    if caption.glyph:
        code, scale, width = _GLYPHS[caption.glyph]
        size = scale / _UNITS_A_SPACE
        place = f"translate({x:.2f} {top + _BASELINE + 0.2 * (scale > 0.8):.2f}) scale({size:.5f} {-size:.5f})"
        add(group, f"{SVG}path", d=_outline(code), transform=place)
        x += width
    look = {"font_style": "italic"} if caption.look == "italic" else {"font_weight": "bold"}
    if caption.look == "boxed":
        box = {"x": f"{x:.2f}", "y": f"{top + 0.2:.2f}", "width": f"{caption.width:.2f}", "height": ROW - 0.4}
        add(group, f"{SVG}rect", **box, fill="none", stroke="black", stroke_width=0.14)
        x, look = x + caption.width / 2, look | {"text_anchor": "middle"}
    elif caption.ends_at_x and not caption.glyph:
        x, look = x + caption.width, look | {"text_anchor": "end"}
    place_of_text = {"x": f"{x:.2f}", "y": f"{top + _BASELINE:.2f}"}
    add(group, f"{SVG}text", caption.text, **place_of_text, font_size=_SIZE, font_family=fonts, **look)
