"""One part's <lyric> elements, without what editors type to mend their own page."""

import re

from lxml.etree import _Element as Element

from score2lead.read.musicxml_rows import WrittenSyllable
from score2lead.read.musicxml_values import words_of

_KARAOKE_BREAK = re.compile(r"^[/\\](?=\w)")  # which an importer of MIDI leaves before the first word of a line
_HYPHENS = "-‐‑–_ "  # and the space beside one


class LyricReader:
    def __init__(self) -> None:
        self._is_in_a_word: dict[int, bool] = {}  # by verse

    def syllables(self, note: Element, onset: float) -> dict[int, WrittenSyllable]:
        """By verse."""
        syllables: dict[int, WrittenSyllable] = {}
        for place, lyric in enumerate(note.iterfind("lyric"), 1):
            if text := _KARAOKE_BREAK.sub("", words_of(*lyric.iterfind("text"))).replace(" ‿ ", "‿"):
                verse = max(int((re.findall(r"\d{1,3}", lyric.get("number", "")) or [place])[-1]), 1)
                while verse in syllables:
                    verse += 1
                syllables[verse] = _syllable(lyric, text, onset, self._is_in_a_word.get(verse, False))
                self._is_in_a_word[verse] = syllables[verse].continues
        return syllables


def _syllable(lyric: Element, text: str, onset: float, is_in_a_word: bool) -> WrittenSyllable:
    places = [syllabic.text for syllabic in lyric.iterfind("syllabic")] or ["single"]
    continues = places[-1] in ("begin", "middle")
    extends = any(line.get("type", "start") == "start" for line in lyric.iterfind("extend"))
    text = _without_typed_hyphens(text, is_in_a_word or places[0] in ("middle", "end"), continues)
    if (bare := text.rstrip("_ ")) and bare != text:  # a typed extender, which verovio would draw as slurs
        text, extends = bare, True
    passes = tuple(map(int, re.findall(r"\d{1,3}", lyric.get("time-only", ""))))
    return WrittenSyllable(onset, text, continues, extends, passes)


def _without_typed_hyphens(text: str, is_continued: bool, continues: bool) -> str:
    """Editors type one where their own line happened to break. Beside the engraver's hyphen it would be a second."""
    bare = text.lstrip(_HYPHENS) if is_continued else text
    return (bare.rstrip(_HYPHENS) if continues else bare) or text
