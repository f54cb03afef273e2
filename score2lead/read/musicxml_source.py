"""Plain or compressed MusicXML as a stream of elements, with no entity or external reference resolved."""

import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO

from lxml import etree
from lxml.etree import _Element as Element

from score2lead import limits
from score2lead.errors import InputError
from score2lead.read.text import clean

_ROOTS = ("score-partwise", "score-timewise")
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_CHUNK_BYTES = 2**15
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


def elements(data: bytes, tags: tuple[str, ...]) -> Iterator[tuple[Element, int]]:
    """Each finished element with one of these tags, and about how many tags and attributes the file has up to there.

    It is freed afterwards, so a symphony needs little memory."""
    seen_score = False
    try:
        # Editors that prepend a blank line to the declaration are common enough to forgive.
        text = (_unpacked(data) if data.startswith(b"PK") else data).lstrip()
        limits.require(text.count(b"<"), limits.XML_TAGS, "XML tags")
        limits.require(text.count(b"<pitch>"), limits.NOTES, "notes")
        for element, markup in _parsed(text, tags + _ROOTS):
            seen_score = seen_score or element.getroottree().getroot().tag in _ROOTS
            if not seen_score:
                break
            yield element, markup
            element.clear()
            while element.tag not in _ROOTS and element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        if seen_score or b"<score-" in data[:2048]:
            raise InputError(f"the MusicXML is damaged: {clean(error.msg)}") from error
    except InputError:
        raise
    except _ZIP_ERRORS as error:
        raise InputError(f"the compressed MusicXML is damaged: {clean(str(error))}") from error
    if not seen_score:
        raise InputError("not a MIDI or MusicXML score")


def _parsed(text: bytes, tags: tuple[str, ...]) -> Iterator[tuple[Element, int]]:
    parser = etree.XMLPullParser(tag=tags, remove_comments=True, remove_blank_text=True, **_SAFE)
    markup = unfinished = 0
    for at in range(0, len(text), _CHUNK_BYTES):
        chunk = text[at : at + _CHUNK_BYTES]
        markup, unfinished = markup + chunk.count(b"<") + chunk.count(b"="), unfinished + len(chunk)
        limits.require(unfinished, limits.XML_BAR_BYTES, "bytes of XML in one bar, or between two")
        parser.feed(chunk)
        for _, element in parser.read_events():
            unfinished = 0
            yield element, markup
    parser.close()
    yield from ((element, markup) for _, element in parser.read_events())


def _unpacked(data: bytes) -> bytes:
    archive = zipfile.ZipFile(BytesIO(data))
    members = {
        member.filename: member
        for member in archive.infolist()
        if member.filename.lower().endswith((".xml", ".musicxml")) and not member.filename.startswith("__MACOSX")
    }
    container = members.pop("META-INF/container.xml", None)
    if not members:
        raise InputError("the archive holds no MusicXML score")
    chosen = max(members.values(), key=lambda member: member.file_size)
    if container and len(members) > 1:
        # Containers are often malformed, so only look for the name that one mentions first.
        listing = archive.open(container).read(2**16)
        listed = [member for name, member in members.items() if f'"{name}"'.encode() in listing]
        chosen = min(listed, key=lambda member: listing.find(member.filename.encode()), default=chosen)
    limits.require(chosen.file_size, limits.XML_BYTES, "bytes unpacked")
    return archive.open(chosen).read(limits.XML_BYTES)
