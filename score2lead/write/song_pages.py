"""One song's engraved pages, packed for a PDF of it alone or of a whole book."""

import json

from lxml import etree

from score2lead.page import Page
from score2lead.write.engrave import pages_of
from score2lead.write.fonts import require_glyphs


def render(page: Page) -> bytes:
    images = pages_of(page)
    require_glyphs("".join(text for image in images for text in etree.fromstring(image).itertext()))
    song = {"title": page.chart.title or "Untitled", "key": page.chart.bars[0].key.name, "paper": page.style.paper}
    return json.dumps(song | {"pages": [image.decode() for image in images]}).encode()
