"""From phrases to named sections."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from string import ascii_uppercase

import numpy as np

from score2lead.chart import Note
from score2lead.form.likeness import Passage, agreement
from score2lead.route import Section
from score2lead.score import Array

INTRO, INTERLUDE, SOLO, OUTRO = "Intro", "Interlude", "Solo", "Outro"
_SAME_SECTION = 0.5  # the likeness from which two phrases are one
_SAME_OPENING = 0.65  # of their first halves, where all of a piece is that alike, as a reel's two strains may be
# Likeness that is lost between phrases at different heights, as a verse and a chorus on the same chords are.
_A_SEMITONE_APART = 0.05  # whole octaves do not count
_OPENING_WEIGHT = 2.0  # of a phrase's first bar beside its last, since sections often end alike
_VERSE_OR_REFRAIN = 0.25  # likeness that is lost where the words of only one of two phrases come back
_SUNG_SHARE = 0.5  # of a phrase's bars; an interlude has only the last note before it and the pickup after it
_LONGEST_CRY = 4  # syllables; a sparse phrase with more, and more than one a bar, is sung all the same
_USUAL_SECTION = 8  # bars; a phrase that follows its own kind joins it up to this length
_SAME_WORDS = 0.6  # the share of its words that a chorus keeps
_LIFT = 1.5  # semitones that a chorus lies above its verse, or their worth in a fuller band
_LIFT_AT_THE_CLOSE = -2.0  # for the last section to return, which is the lifting one in 19 pop songs of 20
_LEAST_CHORUS = 0.55  # of the bars of the verses; in an AABA or ABAC standard, no other section has over half
_LATEST_CHORUS = 0.55  # of the song; what first comes later is its climax
_MOST_OF_A_ROLE = 2  # a song that needs a Verse C or a Bridge C does not follow the plan that was found
_SEMITONES_A_DOUBLING = 3.0  # of the number of notes that the band plays
_SHORTEST_SOLO, _SOLO_NOTES_A_BAR, _HOOK = 7, 2, 0.6


@dataclass(frozen=True)
class _Phrase:
    bars: range
    notes: list[Note]  # the sung ones
    is_sung: bool

    @cached_property
    def height(self) -> float:
        return sum(note.pitches[0].midi for note in self.notes) / max(len(self.notes), 1)

    @property
    def words(self) -> set[str]:
        return {each.letters for note in self.notes for each in note.lyrics if not each.line}


def named_sections(passage: Passage, starts: Sequence[int]) -> list[Section]:
    """In the passage's own bar numbers."""
    phrases = [_phrase(passage, range(start, end)) for start, end in zip(starts, [*starts[1:], len(passage)])]
    sung = [phrase for phrase in phrases if phrase.is_sung]
    kinds = _kinds(passage, sung, _SAME_SECTION)
    if not any(kinds):
        openings = [replace(each, bars=each.bars[: -(-len(each.bars) // 2)]) for each in sung]
        kinds = _kinds(passage, openings, _SAME_OPENING)
    played = (passage.notes[bar] for phrase in phrases if not phrase.is_sung for bar in phrase.bars)
    has_interludes = any(not note.sung for notes in played for note in notes)
    has_interludes |= any(one.bars.stop < following.bars.start for one, following in pairwise(sung))
    roles = _roles(passage, sung, kinds, has_interludes)
    letters = {kind: _letter(at) for at, kind in enumerate(sorted(set(kinds) - set(roles)))}
    names = iter((roles | letters)[kind] for kind in kinds)
    lettered = {} if roles else {phrase.bars: letters[kind] for phrase, kind in zip(sung, kinds)}
    sections: list[Section] = []
    for is_sung, run in ((is_sung, list(run)) for is_sung, run in groupby(phrases, lambda phrase: phrase.is_sung)):
        if not is_sung:
            sections.append(_instrumental(passage, range(run[0].bars.start, run[-1].bars.stop), lettered))
        for phrase in run if is_sung else ():
            name = next(names)
            goes_on = sections and is_continued(sections[-1], name)
            sections.append(Section(sections.pop().start if goes_on else phrase.bars.start, phrase.bars.stop, name))
    return sections


def is_continued(section: Section, name: str) -> bool:
    """Whether what follows it under this name is more of the same section."""
    is_open = section.end - section.start < _USUAL_SECTION or name in (INTRO, INTERLUDE, OUTRO)
    return section.name == name and is_open


def _phrase(passage: Passage, bars: range) -> _Phrase:
    sung = passage.sung[bars.start : bars.stop]
    inner = sung[:-1] or sung
    is_sung = sum(map(bool, inner)) >= _SUNG_SHARE * len(inner) and sum(map(len, inner)) >= min(len(inner), 3)
    is_sung |= sum(bool(note.lyrics) for notes in inner for note in notes) > max(len(inner), _LONGEST_CRY)
    return _Phrase(bars, [note for notes in sung for note in notes], is_sung)


def _letter(kind: int) -> str:
    lap, letter = divmod(kind, len(ascii_uppercase))
    return ascii_uppercase[letter] * (lap + 1)


def relettered(names: dict[int, str]) -> dict[int, str]:
    """With the letters that are left in alphabetical order again, so that no Bridge B is without a Bridge."""
    renamed: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for name in dict.fromkeys(names.values()):
        role = name.rstrip(ascii_uppercase).strip()
        renamed[name] = _numbered(role, taken[role])
        taken[role] += 1
    return {at: renamed[name] for at, name in names.items()}


def _numbered(role: str, taken: int) -> str:
    return role if role and not taken else f"{role} {_letter(taken)}".strip()


def _likeness(alike: Array, one: range, other: range) -> float:
    """At their best alignment, where the shorter lies within the longer or is a bar out."""
    shorter, longer = sorted((one, other), key=len)
    weights = np.linspace(_OPENING_WEIGHT, 1, len(shorter))
    table = weights[:, None] * alike[shorter.start : shorter.stop, longer.start : longer.stop]
    return float(max(table.trace(shift) for shift in range(-1, len(longer) - len(shorter) + 2)) / weights.sum())


def _kinds(passage: Passage, phrases: Sequence[_Phrase], least_likeness: float) -> list[int]:
    """A number for each phrase, shared by those that are the same music, counted in order of appearance."""
    words = [phrase.words for phrase in phrases]
    is_refrain = [sum(_words_shared(own, other) >= _SAME_WORDS for other in words) > 1 for own in words]
    kinds: list[int] = []
    for phrase, own in zip(phrases, is_refrain):
        likeness = [
            _likeness(passage.alike, phrase.bars, earlier.bars)
            - _A_SEMITONE_APART * abs((phrase.height - earlier.height + 6) % 12 - 6)
            - _VERSE_OR_REFRAIN * (own != other)
            for earlier, other in zip(phrases[: len(kinds)], is_refrain)
        ]
        fits = np.bincount(kinds, likeness) / np.bincount(kinds) if kinds else np.zeros(0)
        kinds.append(int(fits.argmax()) if fits.max(initial=0) >= least_likeness else len(fits))
    return kinds


def _roles(passage: Passage, phrases: list[_Phrase], kinds: list[int], has_interludes: bool) -> dict[int, str]:
    """Verse, Chorus and the rest. Where the song shows no such plan, at most what the words show."""
    of_kind = {kind: [phrase for phrase, own in zip(phrases, kinds) if own == kind] for kind in kinds}
    order = [kind for kind, _ in groupby(kinds)]
    returning = [kind for kind in of_kind if order.count(kind) > 1]
    chorus = _chorus(passage, {kind: of_kind[kind] for kind in returning}, has_interludes)
    if chorus is None:
        return {}
    roles = {chorus: "Chorus"}
    verse = next(kind for kind in returning if kind != chorus)
    roles[verse] = "Verse"
    for kind in (kind for kind in of_kind if kind not in roles):
        place = order.index(kind)
        before, after = roles.get(order[place - 1]) if place else None, order[place + 1 : place + 2]
        role = _role_between(before, after == [chorus], chorus in order[:place], kind in returning, not after)
        taken = sum(name.partition(" ")[0] == role for name in roles.values())
        if taken == _MOST_OF_A_ROLE:
            if not of_kind[chorus][0].words:
                return {}
            has_verses = of_kind[verse][0].words and _words_kept(of_kind[verse]) < _SAME_WORDS
            return {chorus: "Chorus", verse: "Verse"} if has_verses else {chorus: "Chorus"}
        roles[kind] = _numbered(role, taken)
    return roles


def _role_between(before: str | None, leads_to_chorus: bool, after_a_chorus: bool, returns: bool, is_last: bool) -> str:
    if is_last and not returns:
        return "Tag"
    if after_a_chorus:
        return "Chorus" if returns and before == "Chorus" else "Bridge"
    return "Pre-chorus" if leads_to_chorus and before else "Verse"


def _chorus(passage: Passage, returning: dict[int, list[_Phrase]], has_interludes: bool) -> int | None:
    """The section that keeps its words while another changes them, or else one that lifts or closes the song."""
    if len(returning) < 2:
        return None
    kept = {kind: _words_kept(phrases) for kind, phrases in returning.items() if all(each.words for each in phrases)}
    refrains = [kind for kind, share in kept.items() if share >= _SAME_WORDS]
    weights = {kind: _intensity(passage, phrases) for kind, phrases in returning.items()}
    bars = {kind: sum(len(phrase.bars) for phrase in phrases) for kind, phrases in returning.items()}

    def claim(kind: int) -> float:
        return weights[kind] + _SEMITONES_A_DOUBLING * float(np.log2(bars[kind]))

    if refrains and len(refrains) < len(kept):
        return max(refrains, key=claim)
    opening, *later = returning
    lifted = max(later, key=claim)
    # Hymns and standards run straight through, and their short, high middle is no chorus.
    is_pop = has_interludes and bars[lifted] >= _LEAST_CHORUS * bars[opening]
    is_pop &= returning[lifted][0].bars.start <= _LATEST_CHORUS * len(passage)
    closes = lifted == max(returning, key=lambda kind: returning[kind][-1].bars.start)
    is_lifted = weights[lifted] - weights[opening] >= (_LIFT_AT_THE_CLOSE if closes else _LIFT)
    return lifted if is_pop and is_lifted else None


def _words_shared(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _words_kept(phrases: Sequence[_Phrase]) -> float:
    """The share of its words that a phrase has in common with the most similar one."""
    words = [phrase.words for phrase in phrases]
    return float(np.mean([sorted(_words_shared(own, other) for other in words)[-2] for own in words]))


def _intensity(passage: Passage, phrases: Sequence[_Phrase]) -> float:
    height = np.mean([note.pitches[0].midi for phrase in phrases for note in phrase.notes])
    fullness = np.mean([passage.bars[bar].texture.notes for phrase in phrases for bar in phrase.bars])
    return float(height + _SEMITONES_A_DOUBLING * np.log2(fullness + 1))


def _instrumental(passage: Passage, bars: range, lettered: dict[range, str]) -> Section:
    """A lettered phrase that another instrument takes over keeps its letter."""
    if not any(map(any, passage.sung[: bars.start])) and bars.start <= 1:
        return Section(bars.start, bars.stop, INTRO)
    if bars.stop == len(passage):
        return Section(bars.start, bars.stop, OUTRO)
    for phrase, letter in lettered.items():
        if abs(len(phrase) - len(bars)) <= 1 and _likeness(agreement(passage.same_notes), bars, phrase) >= _HOOK:
            return Section(bars.start, bars.stop, letter)
    player = soloist(passage, bars)
    return Section(bars.start, bars.stop, SOLO if player else INTERLUDE, player)


def soloist(passage: Passage, bars: range) -> str:
    """The instrument of a long line that is heard nowhere else. One that returns is a hook, and is written out."""
    played = [note for notes in passage.notes[bars.start : bars.stop] for note in notes if not note.sung]
    if passage.chart.notated or len(bars) < _SHORTEST_SOLO or len(played) < _SOLO_NOTES_A_BAR * len(bars):
        return ""
    common = passage.same_notes[bars.start : bars.stop]
    elsewhere = np.delete(common, bars, 1).max(1, initial=0).sum()
    if elsewhere >= _HOOK * len(played) or any(bar.edits for bar in passage.bars[bars.start : bars.stop]):
        return ""
    return passage.chart.parts[int(np.bincount([note.source_part for note in played]).argmax())].player
