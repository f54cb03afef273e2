"""Compressed MusicXML."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from score2lead.page import Page
from score2lead.write import SIGNATURE, musicxml

_CONTAINER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    f"<!-- {SIGNATURE} -->\n"
    '<container><rootfiles><rootfile full-path="score.musicxml" '
    'media-type="application/vnd.recordare.musicxml+xml"/></rootfiles></container>\n'
)


def render(page: Page) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:  # a bare ZipInfo has a fixed date
        archive.writestr(ZipInfo("mimetype"), "application/vnd.recordare.musicxml", ZIP_STORED)
        archive.writestr(ZipInfo("META-INF/container.xml"), _CONTAINER, ZIP_STORED)
        archive.writestr(ZipInfo("score.musicxml"), musicxml.render(page), ZIP_DEFLATED)
    return packed.getvalue()
