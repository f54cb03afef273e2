"""Lyric and karaoke events to syllables, with the file's own words, lines and verses."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from score2lead.read.midi_text import NOTICE, Kind, Text
from score2lead.read.midi_verses import STACKED_SHARE, Timed, verses_of
from score2lead.read.text import clean

_FEWEST_SYLLABLES = 4  # fewer are a remark, and so is any text that all stands at one time
_FEWEST_WORDS_OF_A_LINE = 3  # in a file of syllables, two words in one event share a note
_SPACED_SHARE = 1 / 8  # of events with a space at one end, in a file that marks its words so
_SPACED_LINES = 0.5  # the share of the lines that start with a space, in a file that spaces them like other words
_MOST_OPENING_CREDITS, _LONGEST_CREDIT = 8, 16  # lines; syllables
_JOINED_VERSES = re.compile(r"\S+(\n\S+)+")
_LINE, _VERSE, _NEXT_EVENT = "\r", "\f", "\0"
_LINE_START = re.compile(r"\0[\r\f]+( ?)\w")
_BREAK_IN_A_WORD = re.compile(r"(?<=\w\0)([\r\f]+)(\w\S{0,40}\0)(?= )")  # and the rest of that word
_UNSPACED = "\u2e80-\u9fff\uff00-\uffef"
_UNSPACED_SCRIPT = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(r"(\s*)(\S+)")
_CHARACTER = re.compile(f"[{_UNSPACED}][ぁぃぅぇぉゃゅょっァィゥェォャュョッー、。，！？]*|[^{_UNSPACED}]+")
_LONE_CONSONANT = re.compile(r"[b-df-hj-mp-tv-xz][.,!?]*", re.IGNORECASE)  # in Japanese, n has a note of its own
_TAG = re.compile(r"\{[@#][^}\0]*\}?")
_READING = re.compile(rf"\[[^\[\]]{{0,40}}\]|(?<=[{_UNSPACED}])\0?\([ぁ-ヿ\0]+\)")  # ruby, printed over the words
_ESCAPE, _ENDS_IN_AN_ESCAPE = re.compile(r"\\([rnt\\{}\[\]])"), re.compile(r"\\[rn]\0")
_LITERALS = {sign: chr(0xF0000 + ord(sign)) for sign in "\\{}[]"}  # private characters, while signs are read
_ESCAPED = {"r": "\r", "n": "\n", "t": " "} | _LITERALS
_RESTORED = {ord(private): sign for sign, private in _LITERALS.items()}
_XF_SIGNS = str.maketrans({"^": " ", "%": " ", ">": " ", "/": _LINE, "<": _VERSE})
_EDGE_SIGNS = re.compile(r"(?<=\0)(?:[/\\> ]|<(?![^\0<]*>))+|[/\\ ]{1,4}(?=\0)")  # but not <a remark>
_KARAOKE_SIGNS = str.maketrans({"/": _LINE, "\\": _VERSE, "<": _VERSE, ">": " "})


class Syllable(NamedTuple):
    tick: int
    text: str
    continues: bool
    opens: str
    line: int  # above 0 for the later verses that stand under the same notes
    event: int  # the words of a line that came as one event share its number


def read_syllables(texts: list[Text]) -> tuple[int, list[list[Syllable]]]:
    """The track that holds the lyrics, or -1, and the syllables of each verse under its notes."""
    # Plain text events are lyrics only in a karaoke file; elsewhere they are credits and comments.
    is_karaoke = any(each.text.startswith(("@", "\\")) for each in texts if each.kind == Kind.TEXT)
    streams = defaultdict(list)
    for each in texts:
        if (each.kind == Kind.LYRIC or (each.kind == Kind.TEXT and is_karaoke)) and not _is_a_remark(each.text):
            streams[each.track, each.kind].append(each)
    events = max(streams.values(), key=lambda stream: len({each.tick for each in stream}), default=[])
    events = _without_opening_comments(events)
    verses = [_without_credits(_syllables(verse, line)) for line, verse in enumerate(_stacked_verses(events))]
    syllables = verses[0]
    is_worded = 2 * sum(any(map(str.isalpha, each.text)) for each in syllables) > len(syllables)  # and not fingering
    if len(syllables) < _FEWEST_SYLLABLES or syllables[0].tick == syllables[-1].tick or not is_worded:
        return -1, []
    return events[0].track, verses


def _without_opening_comments(events: list[Text]) -> list[Text]:
    """A karaoke text starts with the sign of a verse or a line. Plain text before that, at time 0, is not sung."""
    first = next((at for at, each in enumerate(events) if each.text.startswith(("/", "\\"))), 0)
    return events[first:] if all(each.kind == Kind.TEXT and not each.tick for each in events[:first]) else events


def _without_credits(syllables: list[Syllable]) -> list[Syllable]:
    """Karaoke files spell notices out by the syllable, and show the title and singer before the opening ones."""
    firsts = [at for at, each in enumerate(syllables) if each.opens or not at]
    lines = [syllables[first:last] for first, last in pairwise([*firsts, len(syllables)])]
    texts = ["".join(each.text + " " * (not each.continues) for each in line) for line in lines]
    notices = {at for at, text in enumerate(texts) if NOTICE.search(text) and len(lines[at]) <= _LONGEST_CREDIT}
    opening = max((at for at in notices if at < min(_MOST_OPENING_CREDITS, len(lines) / 2)), default=-1)
    sung = [at for at, text in enumerate(texts) if at > opening and at not in notices and re.search(r"\w", text)]
    return [each for at in sung for each in lines[at]]


def _stacked_verses(events: list[Text]) -> list[Timed]:
    """music21 joins the verses of a note by line feeds."""
    if sum(bool(_JOINED_VERSES.fullmatch(each.text)) for each in events) >= STACKED_SHARE * len(events):
        events = [each._replace(text=text) for each in events for text in each.text.split("\n")]
    plain = _with_breaks_between_words(_with_plain_breaks([each.text for each in events]))
    return verses_of(list(zip([each.tick for each in events], plain)))


def _is_a_remark(text: str) -> bool:
    return text.startswith("@") or bool(NOTICE.search(text))


def _with_plain_breaks(events: list[str]) -> list[str]:
    """Each dialect's signs as spaces, _LINE and _VERSE. The events are joined, since a sign may span several."""
    text = _NEXT_EVENT.join(["", *events, ""])
    if _TAG.search(text) or _ENDS_IN_AN_ESCAPE.search(text):  # RP-026; elsewhere "\now" starts a verse
        text = _ESCAPE.sub(lambda found: _ESCAPED[found[1]], text)
    for unsung in (_TAG, _READING):
        text = unsung.sub(lambda found: _NEXT_EVENT * found[0].count(_NEXT_EVENT), text)
    # A line feed ends a verse only where a carriage return alone ends the lines.
    if re.search(r"\r(?!\0?\n)", text):
        text = text.replace("\n", _VERSE)
    else:
        text = re.sub(r"\r(?=\0?\n)", "", text).replace("\n", _LINE)
    if "^" in text:
        text = text.translate(_XF_SIGNS)
    else:
        text = re.sub(r"(?<=\0)%[^\0]*", "", text)  # chord names that could not be read
        text = _EDGE_SIGNS.sub(lambda found: found[0].translate(_KARAOKE_SIGNS), text)
    return text.translate(_RESTORED).split(_NEXT_EVENT)[1:-1]


def _with_breaks_between_words(events: list[str]) -> list[str]:
    """Where a line's first word has a space before it like any other, a line without one starts inside a word."""
    text = _NEXT_EVENT.join(events)
    is_spaced = [bool(space) for space in _LINE_START.findall(text)]
    if sum(is_spaced) < _SPACED_LINES * len(is_spaced):
        return events
    moved = _BREAK_IN_A_WORD.sub(lambda found: found[2] + found[1] if found[2][0].islower() else found[0], text)
    return moved.split(_NEXT_EVENT)


def _syllables(timed: Timed, line: int) -> list[Syllable]:
    """Files mark words either with spaces around them, or with hyphens inside them."""
    events = [text for _, text in timed]
    sizes = [len(_words(text)) for text in events]
    holds_lines = median([size for size in sizes if size] or [0]) >= _FEWEST_WORDS_OF_A_LINE
    marks_words = not holds_lines and sum(text != text.strip(" ") for text in events) > _SPACED_SHARE * len(events)
    syllables: list[Syllable] = []
    gap = _VERSE
    for event, ((tick, text), size) in enumerate(zip(timed, sizes)):
        is_line = holds_lines or size >= _FEWEST_WORDS_OF_A_LINE
        for before, piece in _words(text) if is_line else re.findall(r"(\s*)(\S.*\S|\S)", text.rstrip(), re.DOTALL):
            gap, word = gap + before, clean(piece)
            is_joined = word.startswith("-") or (marks_words and not gap and not _UNSPACED_SCRIPT.search(word))
            if word.strip("-_"):
                if syllables and is_joined and not _opening(gap):
                    syllables[-1] = syllables[-1]._replace(continues=True)
                syllables.append(Syllable(tick, word.strip("-"), word.endswith("-"), _opening(gap), line, event))
                gap = ""
        gap += text[len(text.rstrip()) :]
    # The first syllable opens a verse only in a file that has breaks at all.
    if syllables and not any(each.opens for each in syllables[1:]):
        syllables[0] = syllables[0]._replace(opens="")
    return _without_lone_consonants(syllables)


def _without_lone_consonants(syllables: list[Syllable]) -> list[Syllable]:
    """Karaoke files light up a held word in pieces, as nig-h-t. A word that is spelled out stays in its letters."""
    sung = syllables[:1]
    for each in syllables[1:]:
        last = sung[-1]
        if last.continues and _LONE_CONSONANT.fullmatch(each.text) and len(last.text) > 1 and not each.opens:
            sung[-1] = last._replace(text=last.text + each.text, continues=each.continues)
        else:
            sung.append(each)
    return sung


def _words(text: str) -> list[tuple[str, str]]:
    """Each word with the spaces and breaks before it. Chinese and Japanese go by the character."""
    return [
        ("" if index else before, piece)
        for before, word in _PIECE.findall(text.rstrip())
        for index, piece in enumerate(_CHARACTER.findall(word))
    ]


def _opening(gap: str) -> str:
    return "verse" if _VERSE in gap or gap.count(_LINE) > 1 else "line" if _LINE in gap else ""
