"""The sheet as one SVG image."""

from score2lead.page import Page
from score2lead.write.engrave import one_image


def render(page: Page) -> bytes:
    return one_image(page)
