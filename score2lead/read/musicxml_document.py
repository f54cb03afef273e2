"""A MusicXML file as its written bars, with all parts aligned, and the order in which they are played."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from score2lead import limits
from score2lead.read.endings import with_whole_brackets
from score2lead.read.musicxml_bar import PartReader
from score2lead.read.musicxml_rows import SourceBar, settled_length
from score2lead.read.musicxml_source import elements
from score2lead.read.musicxml_values import number
from score2lead.read.repeats import playing_order, with_jumps_paired, with_repeats_retaken
from score2lead.read.text import clean
from score2lead.route import ending_numbers
from score2lead.score import Part

_TAGS = ("measure", "score-part", "work-title", "movement-title", "creator", "rights", "credit")
_PLACEHOLDERS = ("music21", "music21 fragment", "untitled score", "composer / arranger", "title", "composer")
_FILE_NAME = re.compile(r".+\.(xml|musicxml|mxl|midi?|krn|abc|mscz)", re.IGNORECASE)  # which music21 gives as a title


@dataclass
class Document:
    parts: list[Part] = field(default_factory=list)
    readers: dict[str | None, PartReader] = field(default_factory=dict)
    bars: list[SourceBar] = field(default_factory=list)
    order: list[int] = field(default_factory=list)
    credits: list[tuple[str, str]] = field(default_factory=list)  # role and text
    headings: list[tuple[float, str]] = field(default_factory=list)  # font size and text of credits with no role
    note_count: int = 0
    markup: int = 0  # tags and attributes read so far

    @property
    def may_be_a_lead_sheet(self) -> bool:
        is_one_staff = len(self.readers) == 1 and all(reader.staves == 1 for reader in self.readers.values())
        return is_one_staff and self.markup <= limits.LEAD_SHEET_TAGS

    @property
    def title(self) -> str:
        """Many programs print a title without saying that it is one. It is then the largest text."""
        largest = max(self.headings, key=lambda heading: heading[0], default=(0, ""))[1]
        return self._credit("movement-title", "work-title", "title") or largest

    @property
    def composer(self) -> str:
        return self._credit("composer")

    def _credit(self, *roles: str) -> str:
        return next((text for wanted in roles for role, text in self.credits if role == wanted), "")

    def add_part(self, identifier: str | None, part: Part, instruments: list[Element]) -> None:
        kit = frozenset(each.get("id") for each in instruments if each.find("midi-unpitched") is not None)
        self.readers[identifier] = PartReader(len(self.parts), kit, 0 < len(kit) == len(instruments))
        self.parts.append(part)
        limits.require(len(self.parts), limits.PARTS, "parts")

    def add_measure(self, identifier: str | None, label: str, content: Element) -> None:
        if identifier is None and len(self.readers) == 1:
            identifier = next(iter(self.readers))
        if identifier not in self.readers:
            self.add_part(identifier, Part(), [])
        reader = self.readers[identifier]
        if reader.bars_read == len(self.bars):
            self.bars.append(SourceBar(int(found[0]) if (found := re.match(r"\d{1,6}", label)) else -1))
            limits.require(len(self.bars), limits.BARS, "bars")
        bar = self.bars[reader.bars_read]
        # The parser frees each measure, and what may be a lead sheet is looked at again.
        keeps_print, hits = self.may_be_a_lead_sheet, len(bar.drums)
        reader.read(deepcopy(content) if keeps_print else content, bar, keeps_print)
        self.note_count += len(bar.notes.get(reader.index, ())) + len(bar.drums) - hits
        limits.require(self.note_count, limits.NOTES, "notes")

    def add_credit(self, role: str, text: str | None) -> None:
        if clean(text) and clean(text).lower() not in _PLACEHOLDERS and not _FILE_NAME.fullmatch(clean(text)):
            self.credits.append((role, clean(text)))

    def add_printed_credit(self, credit: Element) -> None:
        role = clean(credit.findtext("credit-type"))
        for words in credit.iterfind("credit-words") if role != "page number" else ():
            self.add_credit(role, words.text)
            if self.credits[-1:] == [("", clean(words.text))] and credit.get("page", "1") == "1":
                size = re.fullmatch(r"\d{1,3}(\.\d*)?", words.get("font-size", ""))
                self.headings.append((float(size[0]) if size else 0.0, clean(words.text)))


def read_document(data: bytes) -> Document:
    document = Document()
    for element, markup in elements(data, _TAGS):
        document.markup, count = markup, document.note_count
        limits.require(markup, limits.tags_for(count), f"XML tags and attributes for {count:,} notes")
        if element.tag == "measure":
            parent = next(element.iterancestors())
            # A partwise file nests measures in parts, and a timewise one parts in measures.
            holders = [(parent, element)] if parent.tag == "part" else [(p, p) for p in element.iterfind("part")]
            for part, content in holders:
                document.add_measure(part.get("id"), element.get("number", ""), content)
        elif element.tag == "score-part":
            program = int(number(element.findtext("midi-instrument/midi-program"), 1)) - 1
            listed = Part(clean(element.findtext("part-name")), min(max(program, 0), 127))
            document.add_part(element.get("id"), listed, element.findall("midi-instrument"))
        elif element.tag == "credit":
            document.add_printed_credit(element)
        else:
            document.add_credit(
                clean(element.get("type", "")) if element.tag == "creator" else element.tag, element.text
            )
    signs = with_jumps_paired([bar.navigation for bar in document.bars])
    for at in [at for at, bar in enumerate(document.bars) if bar.takes_repeats][-1:]:
        signs = with_repeats_retaken(signs, at)
    for bar, navigation in zip(document.bars, signs):
        bar.length, bar.navigation = settled_length(bar), navigation
    document.order = playing_order([bar.navigation for bar in document.bars])
    limits.require(sum(document.bars[index].length for index in document.order), limits.QUARTERS, "quarter notes")
    sizes = [len(bar.drums) + len(bar.marks) + sum(map(len, bar.notes.values())) for bar in document.bars]
    limits.require(sum(sizes[index] for index in document.order), 2 * limits.NOTES, "notes and marks")
    return document


def verse_lines(bars: list[SourceBar], order: list[int]) -> Iterator[dict[int, dict[int, int]]]:
    """For each played bar and part, the line of each verse that it has: 0 for the one that this pass sings.

    Each pass sings its next verse, and verses left over are stacked under the last pass.
    """
    plays, in_ending = Counter(order), ending_numbers(with_whole_brackets([bar.navigation for bar in bars]))
    turns: Counter[int] = Counter()
    for index in order:
        turns[index] += 1
        turn, lines = turns[index], {}
        for part, verses in bars[index].lyrics.items():
            timed = {verse: passes for verse, each in verses.items() if (passes := each[0].passes)}
            free = sorted(set(verses) - set(timed))
            by_turn = dict(enumerate(free, 1)) if in_ending[index] or len(free) == 1 else dict(zip(free, free))
            sung = next((verse for verse in timed if turn in timed[verse]), by_turn.get(turn, free[0] if free else 0))
            spare = {verse: place - turn for place, verse in by_turn.items() if place > turn and verse != sung}
            lines[part] = ({sung: 0} if sung else {}) | (spare if turn == plays[index] else {})
        yield lines
