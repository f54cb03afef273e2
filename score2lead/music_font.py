"""The signs of a music font (SMuFL) as ordinary text. They stand among words, where no other font can show them."""

import re

_RUNS = {  # by the code of the first
    0xE047: "Segno Coda Coda Coda",
    0xE104: "half ♩ ♪",  # these two runs are MuseScore 1's, where SMuFL has slashes that no text holds
    0xE10C: "♯ ♭ ♮",
    0xE1D5: "♩ ♩ ♪ ♪",
    0xE260: "♭ ♮ ♯ ♯♯ ♭♭",
    0xE520: "p m f r s z n",
    0xE527: "pppppp ppppp pppp ppp pp mp mf pf ff fff ffff fffff ffffff fp fz sf sfp sfpp sfz sfzp sffz rf rfz",
    0xE550: "‿ ‿ ‿",
    0xEA63: "♭♭ ♭ ♮ ♯ ♯♯",
    0xECA2: "whole half half ♩ ♩ ♪ ♪",
    0xECB7: ".",
    0xED60: "♭ ♮ ♯ ♯♯ ♭♭",
}
_AS_TEXT = {code: text for first, run in _RUNS.items() for code, text in enumerate(run.split(), first)}
_SIGN = re.compile("[\ue000-\uf8ff]")


def as_text(text: str) -> str:
    """A sign that has no letters, such as a pedal mark, is left out."""
    return _SIGN.sub(lambda found: _AS_TEXT.get(ord(found[0]), ""), text)
