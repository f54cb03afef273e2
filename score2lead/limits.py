"""Limits on input, set well above real music. docs/formats.md lists them for users."""

from score2lead.errors import InputError

MIDI_BYTES = 32 * 2**20
XML_BYTES = 256 * 2**20
XML_BAR_BYTES = 4 * 2**20  # the parser holds one part's bar at a time, at up to 40 times its size
XML_TAGS = 6_000_000  # the finale of Beethoven's Ninth has 1.3 million
MIDI_EVENTS = 1_500_000
NOTES = 500_000
QUARTERS = 50_000
SECONDS = 6 * 3600
BARS = 20_000
LEAD_SHEET_TAGS = 1_000_000  # a lead sheet is held whole; a longer file is read as a score
EDITS_BYTES = 2**20
PARTS = 512


def quarters_for(notes: int) -> int:
    """Time and memory follow the length of a score, so a few notes may not span days of silence."""
    return 2_000 + 2 * notes


def tags_for(notes: int) -> int:
    """Time follows the tags and attributes of a MusicXML file, so they may not far outnumber its notes."""
    return 300_000 + 120 * notes


def require(amount: float, limit: int, unit: str) -> None:
    if not amount <= limit:  # also refuses NaN
        raise InputError(f"too large: over the limit of {limit:,} {unit}")
