"""Limits on input, set well above real music. docs/formats.md lists them for users."""

from score2lead.errors import InputError

MIDI_BYTES = 32 * 2**20
XML_BYTES = 256 * 2**20
XML_TAGS = 12_000_000
MIDI_EVENTS = 1_500_000
NOTES = 500_000
QUARTERS = 50_000
SECONDS = 6 * 3600
BARS = 20_000
EDITS_BYTES = 2**20
PARTS = 512


def quarters_for(notes: int) -> int:
    """Time and memory follow the length of a score, so a few notes may not span days of silence."""
    return 2_000 + 2 * notes


def require(amount: float, limit: int, unit: str) -> None:
    if not amount <= limit:  # also refuses NaN
        raise InputError(f"too large: over the limit of {limit:,} {unit}")
