"""The sheet as one SVG image."""

from score2lead.sheet import LeadSheet
from score2lead.write.engrave import engrave


def render(sheet: LeadSheet) -> bytes:
    return engrave(sheet, one_page=True)[0]
