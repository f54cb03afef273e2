"""The sheet as A4 pages."""

from __future__ import annotations

import json
from functools import cache

import typst

from score2lead.sheet import LeadSheet
from score2lead.write.engrave import engrave

# Users' text arrives as inputs, and so is never read as Typst source.
_DOCUMENT = b"""
#set document(title: sys.inputs.title, date: none)
#set page(paper: "a4", margin: 0pt)
#for svg in json(bytes(sys.inputs.pages)) { page(image(bytes(svg), format: "svg", width: 100%, height: 100%)) }
"""


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def render(sheet: LeadSheet) -> bytes:
    inputs = {"title": sheet.title, "pages": json.dumps([page.decode() for page in engrave(sheet)])}
    return typst.compile(_DOCUMENT, sys_inputs=inputs, font_paths=_fonts())
