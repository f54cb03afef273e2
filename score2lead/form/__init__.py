"""Finding a chart's form: its phrases, its sections, and the shortest route that is easy to follow."""

from collections.abc import Sequence

import numpy as np

from score2lead.chart import Chart
from score2lead.form.gains import fold_gains, share_lost
from score2lead.form.jumps import best_route
from score2lead.form.likeness import LONGEST_PASSAGE, Passage
from score2lead.form.phrases import phrase_starts, start_logits, tune_entry
from score2lead.form.repeats import Foldings, folds_from
from score2lead.form.sections import INTERLUDE, INTRO, is_continued, named_sections, relettered, soloist
from score2lead.route import Form, Section, Slot, sections_from
from score2lead.score import Array

_SHORTEST_WITH_SECTIONS = 12  # bars
_LEAST_LOGIT = -4.0  # below this, no repeat or jump starts at a bar
_OFF_A_PHRASE, _FOR_EACH_LOGIT = 2.0, 0.5  # written bars that it costs to start one inside a phrase
# A route that misprints more than this share of the tune is sought again, with ever more weight on the notes.
_FREELY_LOST, _CARES = 0.05, (1, 1.6, 2.5, 4, 8)
_LOSS_WEIGHT = 5.0  # it still stands if it saves so many times that share of the bars, as a jazz tune's head does
_FEWEST_MARKERS = 3  # with fewer, a source's markers name some sections and not all
_MOST_SHARED, _FEWEST_OWN = 2, 3  # opening bars that a section may lose to a repeat before it, and those that it keeps
_ROOM = 4  # bars between a marker and a section that was found


def find_form(chart: Chart, repeats: bool = True) -> Form:
    count = len(chart.bars)
    edges = np.linspace(0, count, -(-count // LONGEST_PASSAGE) + 1).astype(int).tolist()
    slots: list[Slot] = []
    sections: list[Section] = []
    for first, last in zip(edges, edges[1:]):
        passage = Passage(chart, range(first, last))
        logits = start_logits(passage)
        phrases = phrase_starts(logits) if first else phrase_starts(logits, 1 - chart.first_number, tune_entry(passage))
        own = _sections(passage, phrases)
        may_jump = len(edges) == 2  # on a sheet of many pages, nobody finds the sign
        route = (
            _route(passage, own, phrases, logits, may_jump) if repeats else [Slot((at,)) for at in range(len(passage))]
        )
        own = _as_on_the_page(_off_shared_bars(own, route, passage), route, passage)
        slots += [slot._replace(passes=tuple(first + at for at in slot.passes)) for slot in route]
        sections += [each._replace(start=first + each.start, end=first + each.end) for each in own]
    return Form(tuple(slots), tuple(sections))


def _sections(passage: Passage, phrases: Sequence[int]) -> list[Section]:
    """The source's own names where it has them, and those that edits give."""
    markers = {index: bar.marker for index, bar in enumerate(passage.bars) if bar.marker}
    is_edited = [bar.in_named_section for bar in passage.bars]
    is_marked_through = sum(not is_edited[index] for index in markers) >= _FEWEST_MARKERS
    found = (
        named_sections(passage, phrases) if len(passage) >= _SHORTEST_WITH_SECTIONS and not is_marked_through else []
    )
    names = {each.start: each.name for each in found if len(found) > 1 and not is_edited[each.start]}
    names = {start: name for start, name in names.items() if all(abs(start - at) >= _ROOM for at in markers)}
    for after in (at for at in range(1, len(passage)) if is_edited[at - 1] and not is_edited[at]):
        if not any(after <= start < after + _ROOM for start in names):
            names.update((after, each.name) for each in found if each.start <= after < each.end)
    sections = sections_from(names | markers, len(passage))
    return [each._replace(soloist=_soloist(passage, range(each.start, each.end))) for each in sections]


def _off_shared_bars(sections: list[Section], route: list[Slot], passage: Passage) -> list[Section]:
    """A repeat may run a bar into a solo. The solo then starts where it has bars of its own, or it would go unnamed."""
    written = {slot.passes[0] for slot in route}
    moved: list[Section] = []
    for each in sections:
        own = [at for at in range(each.start, each.end) if at in written]
        if len(own) >= _FEWEST_OWN and 0 < own[0] - each.start <= _MOST_SHARED and not passage.bars[each.start].marker:
            moved[-1], each = moved[-1]._replace(end=own[0]), each._replace(start=own[0])
        moved.append(each)
    return moved


def _as_on_the_page(sections: list[Section], route: list[Slot], passage: Passage) -> list[Section]:
    """Passes that share bars share a section, except for solos and what the source names. No letter is skipped."""
    own = {each.start: each for each in sections}
    is_given = {start: bool(each.soloist or passage.bars[start].marker) for start, each in own.items()}
    openings = (slot for slot in route if slot.passes[0] in own)
    found = {at: _shared(own[slot.passes[0]], slot, sections, passage) for slot in openings for at in slot.passes}
    found |= {start: each for start, each in own.items() if is_given[start]}
    for solo in (each for each in sections if each.soloist):
        found = {at: each for at, each in found.items() if not solo.start < at < solo.end}
        found |= {solo.end: found.get(solo.end, own[solo.end])}
    names = relettered({at: each.name for at, each in sorted(found.items()) if not is_given[each.start]})
    apart = sections_from({at: each.name for at, each in found.items()} | names, len(passage))
    named = _joined(apart, {slot.passes[0] for slot in route} | {start for start in own if is_given[start]})
    return [each._replace(soloist=own[each.start].soloist if each.start in own else "") for each in named]


def _joined(sections: Sequence[Section], fixed_starts: set[int]) -> list[Section]:
    """The passes of a short repeat are one section."""
    joined: list[Section] = []
    for each in sections:
        goes_on = joined and each.start not in fixed_starts and is_continued(joined[-1], each.name)
        joined.append(joined.pop()._replace(end=each.end) if goes_on else each)
    return joined


def _shared(first: Section, slot: Slot, sections: list[Section], passage: Passage) -> Section:
    """The section of the first pass, unless that only gives out a tune which a later pass sings."""
    length = first.end - first.start
    sung = [at for at in slot.passes if 2 * sum(map(bool, passage.sung[at : at + length])) > length]
    if first.name not in (INTRO, INTERLUDE) or not sung:
        return first
    return next(each for each in sections if each.start <= sung[0] < each.end)


def _soloist(passage: Passage, bars: range) -> str:
    is_between_tunes = any(passage.sung[: bars.start]) and bars.stop < len(passage)
    is_instrumental = sum(map(bool, passage.sung[bars.start : bars.stop])) <= len(bars) / 3
    return soloist(passage, bars) if is_between_tunes and is_instrumental else ""


def _route(passage: Passage, sections: list[Section], phrases: list[int], logits: Array, may_jump: bool) -> list[Slot]:
    # Exact repeats are rare enough to be looked for everywhere.
    places = np.flatnonzero((logits > _LEAST_LOGIT) | passage.chart.notated).tolist()
    costs = {at: _OFF_A_PHRASE + _FOR_EACH_LOGIT * -float(np.clip(logits[at], _LEAST_LOGIT, 0)) for at in places}
    costs |= dict.fromkeys([*phrases, *(section.start for section in sections)], 0.0)
    routes: list[tuple[float, list[Slot]]] = []
    for care in _CARES:
        gains = fold_gains(passage, sections, care)
        foldings = Foldings([fold for at, cost in costs.items() for fold in folds_from(at, gains, cost)], len(passage))
        route = best_route(foldings, gains, costs if may_jump else {})
        lost = share_lost(passage, sections, route)
        routes.append((len(route) / len(passage) + _LOSS_WEIGHT * lost * (lost > _FREELY_LOST), route))
        if lost <= _FREELY_LOST:
            break
    return min(routes, key=lambda option: option[0])[1]
