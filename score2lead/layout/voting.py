"""Choosing what a written bar holds from the passes that share it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from score2lead.chart import TICKS, Change, Chart, Note, between
from score2lead.form.likeness import attacks, chord_samples
from score2lead.route import LANDINGS, Form
from score2lead.symbols import Chord

_FEWEST_OF_A_HOOK = 3  # notes in a bar


class Content(NamedTuple):
    """Times count from the start of the bar. A note that is tied in starts before it, and one tied out ends after."""

    notes: list[Note]
    chords: tuple[Change, ...]
    opening_chord: Chord | None


def written_contents(chart: Chart, form: Form, solos: set[int], bare: set[int]) -> list[Content]:
    """`solos` are the played bars whose instrumental line is not written, and `bare` the written bars with no notes."""
    if form.as_written:
        return [_as_written(chart, slot.passes[0]) for slot in form.slots]
    slot_of = {played: index for index, slot in enumerate(form.slots) for played in slot.passes}
    before = [[slot_of.get(played - 1) for played in slot.passes] for slot in form.slots]
    voted = [_voted(chart, slot.passes, solos) for slot in form.slots]
    voted = [content._replace(notes=[]) if index in bare else content for index, content in enumerate(voted)]
    if not chart.notated:
        voted = _with_ties_that_every_route_has(chart, form, voted, before)
    section_starts = {section.start for section in form.sections}
    contents = []
    for slot, content, earlier in zip(form.slots, voted, before):
        carried = {None if index is None else voted[index].chords[-1][1] for index in earlier}
        (_, opening), *later = content.chords
        signs = slot.navigation  # a reader who lands here must not have to look back for the chord
        is_restated = opening and (
            slot.passes[0] in section_starts or signs.ending or signs.opens or signs.jump(*LANDINGS)
        )
        contents.append(content if is_restated or carried != {opening} else content._replace(chords=tuple(later)))
    return contents


def _notes_in(chart: Chart, played: int) -> list[Note]:
    start = chart.bars[played].start
    held = [note] if (note := chart.note_at(start)) and note.start < start else []
    return [note._replace(start=note.start - start) for note in (*held, *chart.notes_by_bar[played])]


def _as_written(chart: Chart, played: int) -> Content:
    bar = chart.bars[played]
    chords = tuple((at - bar.start, chord) for at, chord in between(chart.chords, bar.start, bar.end))
    return Content(_notes_in(chart, played), chords, chart.chord_at(bar.start))


def _disagreement(options: Sequence[Sequence[Hashable]]) -> list[int]:
    """For each option, how far it is from all of them together."""
    votes = Counter(item for option in options for item in option)
    return [sum(len(options) - 2 * votes[item] for item in option) for option in options]


def _voted(chart: Chart, passes: Sequence[int], solos: set[int]) -> Content:
    """The notes of the most typical pass, and the chords of the most typical pass."""
    voters = _with_a_hook(chart, passes) or [played for played in passes if played not in solos] or passes
    source = voters[0] if len(voters) == 1 else _typical_tune(chart, voters)
    chords = [chart.chords_in(chart.bars[played]) for played in passes]
    if len(set(chords)) > 1:
        samples = [[*chord_samples(chart.bars[played], own), *own] for played, own in zip(passes, chords)]
        chords = [min(zip(_disagreement(samples), chords), key=lambda option: (option[0], len(option[1])))[1]]
    return Content(
        [note for note in _notes_in(chart, source) if note.sung or source not in solos], chords[0], chords[0][0][1]
    )


def _with_a_hook(chart: Chart, passes: Sequence[int]) -> list[int]:
    """An introduction's hook often joins a vamp late, and must not be outvoted by the passes before it."""
    if any(note.sung for played in passes for note in chart.notes_by_bar[played]):
        return []
    entry = next((note.start for note in chart.notes if note.sung), 0)
    return [at for at in passes if chart.bars[at].end <= entry and len(chart.notes_by_bar[at]) >= _FEWEST_OF_A_HOOK]


def _typical_tune(chart: Chart, passes: Sequence[int]) -> int:
    """Among equals: a sung pass, the first with words, and then the plainest rhythm."""
    sung = [played for played in passes if any(note.sung for note in chart.notes_by_bar[played])]
    tunes = [[note for note in chart.notes_by_bar[played] if note.sung or not sung] for played in passes]
    distances = _disagreement([attacks(chart.bars[played], notes) for played, notes in zip(passes, tunes)])
    worded = next((at for at, notes in zip(passes, tunes) if any(note.lyrics for note in notes)), None)

    def rank(index: int) -> tuple[int, bool, bool, int]:
        places = [note.start - chart.bars[passes[index]].start for note in tunes[index]]
        effort = sum(bool(place % step) for place in places for step in (TICKS // 2, TICKS // 4))
        return distances[index], not tunes[index], passes[index] != worded, effort

    return passes[min(range(len(passes)), key=rank)]


def _with_ties_that_every_route_has(
    chart: Chart, form: Form, voted: list[Content], before: list[list[int | None]]
) -> list[Content]:
    """Neighbours may come from different passes, so a bar is tied into only from what is written before it."""
    lengths = [chart.bars[slot.passes[0]].length for slot in form.slots]
    notes = [content.notes for content in voted]
    is_tied_out = [False] * len(voted)
    for index, earlier in enumerate(before):
        struck = [note for note in notes[index] if note.start >= 0]
        held = [
            notes[at][-1]._replace(start=notes[at][-1].start - lengths[at])
            for at in earlier
            if at is not None and notes[at] and notes[at][-1].end > lengths[at]
        ]
        room = struck[0].start if struck else chart.end
        if room and len(held) == len(earlier) and len({note.pitches for note in held}) == 1:
            own = [note for note in notes[index] if note.start < 0 and note.pitches == held[0].pitches]
            struck.insert(0, held[0]._replace(length=min((own or held)[0].end, room) - held[0].start))
            for at in earlier:
                is_tied_out[at or 0] = True
        notes[index] = struck
    for own, length, is_tied in zip(notes, lengths, is_tied_out):
        if own and own[-1].end > length and not is_tied:
            own[-1] = own[-1]._replace(length=length - own[-1].start)
    return [content._replace(notes=own) for content, own in zip(voted, notes)]
