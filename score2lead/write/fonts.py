"""The fonts that a PDF is set in: Typst's own, and those of the machine."""

import unicodedata
from functools import cache

import typst

from score2lead.errors import OutputError

# PDF/A forbids the empty box of a missing glyph, so setting a text to that standard tells whether there is one.
_PROBE = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.text"
_ALWAYS_THERE = frozenset(map(chr, range(0x20, 0x7F))) | frozenset("♭♮♯♩–\n")
_CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO")


@cache
def fonts() -> typst.Fonts:
    return typst.Fonts()


def require_glyphs(text: str) -> None:
    letters = sorted(set(text) - _ALWAYS_THERE)
    if letters and not _can_set(" ".join(letters)):
        missing = next((letter for letter in letters if not _can_set(letter)), letters[0])
        raise OutputError(f"no installed font has {missing} (U+{ord(missing):04X}); install {_font_for(missing)}")


def _can_set(text: str) -> bool:
    try:
        typst.compile(_PROBE, sys_inputs={"text": text}, font_paths=fonts(), pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True


def _font_for(letter: str) -> str:
    script = unicodedata.name(letter, "").split(" ")[0]
    if script.startswith(_CJK_SCRIPTS):
        return "Noto Serif CJK (the package fonts-noto-cjk on Debian and Ubuntu)"
    if unicodedata.category(letter)[0] in "LMN":
        return f"Noto Sans {script.title()} (the package fonts-noto-core on Debian and Ubuntu)"
    return "Noto Sans Symbols 2 or Noto Color Emoji (the package fonts-noto on Debian and Ubuntu)"
