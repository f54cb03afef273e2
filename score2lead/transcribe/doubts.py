"""The stages' doubts in a musician's terms: bar numbers, and the edit that would take the runner-up."""

import json
from collections.abc import Sequence

from score2lead.chart import TICKS, Bar, BarDoubt, Change, Chart, beat_ticks
from score2lead.meter.grid import is_in_triplets
from score2lead.score import MISSING_TUNE, Doubt, Meter, Score
from score2lead.symbols import chord_name

_MOSTLY_TRIPLETS = 0.5  # of the bars that have notes; from there on, a compound meter is easier to read


def bar_doubt(doubt: Doubt, chart: Chart, start: int, end: int, chords: Sequence[Change] = ()) -> BarDoubt:
    """`start`, `end` and the runner-up's `chords` are in the chart's ticks."""
    first, last = chart.bar_at(start + TICKS // 2), chart.bar_at(end - TICKS // 2 - 1)
    bars = chart.bars[first : max(last, first) + 1]
    placed = BarDoubt(first + chart.first_number, max(last, first) + chart.first_number, doubt.what, doubt.risk, "", "")
    heading = f'[[bars]]\nrange = "{placed.bars}"\n'
    if doubt.what == "melody":
        runner_up, part = _part_named(chart, doubt.runner_up)
        return placed._replace(runner_up=runner_up, edit=f"{heading}melody_part = {part}")
    if doubt.what == MISSING_TUNE:
        return placed._replace(runner_up="chords only, if this is a backing track", edit="chords_only = true")
    if doubt.runner_up is None:
        return placed
    if doubt.what == "chords":
        kept = [change for change in chart.chords if not start <= change[0] < end]
        other = sorted({**dict(kept), end: chart.chord_at(end), **dict(chords)}.items(), key=lambda each: each[0])
        text = " | ".join(_bar_of_chords(bar, other) for bar in bars)
        return placed._replace(runner_up=text, edit=f'{heading}chords = "{text}"')
    if doubt.what == "tempo":
        return placed._replace(runner_up=f"{doubt.runner_up:.0f} a minute", edit=f"tempo = {doubt.runner_up:.0f}")
    meter, pickup = doubt.runner_up
    edit = f'time_signature = "{meter}"\npickup = {pickup:g}'
    return placed._replace(runner_up=f"{meter} with a pickup of {pickup:g}" if pickup else f"{meter}", edit=edit)


def triplet_doubts(chart: Chart, score: Score) -> tuple[BarDoubt, ...]:
    """Sequencers keep a song in 12/8 as 4/4 with triplets. Only the user can say which was meant."""
    meter, third = chart.bars[0].meter, TICKS // 3
    bars = [(bar, notes) for bar, notes in zip(chart.bars, chart.notes_by_bar) if notes]
    in_triplets = sum(any((note.start - bar.start) % TICKS == third for note in notes) for bar, notes in bars)
    share = in_triplets / max(len(bars), 1)
    if chart.notated or meter.unit != 4 or meter.beats not in (2, 3, 4) or share < _MOSTLY_TRIPLETS:
        return ()
    if not is_in_triplets(score):  # the band's own eighths would be regrouped
        return ()
    compound, last = Meter(3 * meter.beats, 8), chart.first_number + len(chart.bars) - 1
    return (BarDoubt(chart.first_number, last, "meter", share, f"{compound}", f'time_signature = "{compound}"'),)


def _part_named(chart: Chart, part: int | None) -> tuple[str, str]:
    """In words, and as an edit's value."""
    if part is None:
        return "rests", json.dumps("none")
    return f"part {part + 1} {chart.parts[part].name}".strip(), str(part + 1)


def _bar_of_chords(bar: Bar, chords: Sequence[Change]) -> str:
    """With as few equal shares as show every change."""
    beats = range(bar.start, bar.end, beat_ticks(bar.meter))
    names = [chord_name(next((chord for at, chord in reversed(chords) if at <= beat), None)) for beat in beats]
    changes = [beat for beat in range(1, len(names)) if names[beat] != names[beat - 1]]
    step = max(step for step in range(1, len(names) + 1) if not any(at % step for at in [*changes, len(names)]))
    return " ".join(names[at] if not at or at in changes else "." for at in range(0, len(names), step))
