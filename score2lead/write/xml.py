"""Building XML. Text is only ever set through lxml, and so is never read as markup."""

from lxml import etree
from lxml.etree import _Element as Element

from score2lead.marks import Sign

SVG = "{http://www.w3.org/2000/svg}"


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """Underscores in the names of attributes stand for hyphens, and empty attributes are left out."""
    child = etree.SubElement(parent, tag)
    if text is not None:
        child.text = str(text)
    for name, value in attributes.items():
        if value is not None and value != "":
            child.set(name.replace("_", "-"), str(value))
    return child


def add_fields(parent: Element, tag: str, /, **fields: object) -> Element:
    """An element with a child for each field that is not None."""
    child = add(parent, tag)
    for name, value in fields.items():
        if value is not None:
            add(child, name.replace("_", "-"), value)
    return child


def add_sign(parent: Element, sign: Sign) -> Element:
    child = add(parent, sign.name, sign.text or None, **dict(sign.attributes))
    for part in sign.parts:
        add_sign(child, part)
    return child
