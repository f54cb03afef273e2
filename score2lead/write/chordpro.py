"""ChordPro: a singer's sheet of every verse with its chords or, for a tune with no words, a grid of its bars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from score2lead.chart import bar_ticks, beat_ticks
from score2lead.page import Page, WrittenBar
from score2lead.pitches import pitch_name
from score2lead.route import LANDINGS, Navigation
from score2lead.spelling import plainly
from score2lead.symbols import Chord, number_name
from score2lead.write.stanzas import Stanza, stanzas_of

_BARS_A_ROW, _WIDEST_CELL = 4, 15
_AS_TEXT = str.maketrans("[]{}#\\", "()()♯/")  # these would be read as chords, directives, comments or escapes
_ENVIRONMENTS = {"chorus": "chorus", "refrain": "chorus", "bridge": "bridge"}


def render(page: Page) -> bytes:
    chart, key = page.chart, page.chart.bars[0].key
    texts = {"title": chart.title, "composer": chart.composer}
    header = {name: text.translate(_AS_TEXT) for name, text in texts.items()} | {
        "key": pitch_name(plainly(key.tonic)) + "m" * key.minor,
        "time": str(chart.bars[0].meter),
        "tempo": f"{chart.bpm:.0f}",
        "capo": str(page.part.capo or ""),
        "comment": ", ".join(filter(None, (chart.feel, page.style.instrument.label))),
    }
    lines = [f"{{{name}: {text}}}" for name, text in header.items() if text]
    stanzas = [] if page.style.chords_only else stanzas_of(page)
    body = _sung(page, stanzas) if stanzas else _grids(page)
    return "\n".join([*lines, *body, ""]).encode()


def _name(page: Page, tick: int, chord: Chord | None) -> str:
    """ChordPro's strict parser knows no C flat or E sharp."""
    if chord is None:
        return "N.C."
    if page.style.numbers:
        return number_name(chord, page.chart.bars[page.chart.bar_at(tick)].key)
    plain = replace(chord, root=plainly(chord.root), bass=plainly(chord.bass))
    return plain.name.translate(_AS_TEXT) if chord.text else plain.name


def _comment(text: str) -> list[str]:
    return [f"{{comment: {text.translate(_AS_TEXT)}}}"] * bool(text)


def _sung(page: Page, stanzas: Sequence[Stanza]) -> Iterator[str]:
    chorus: list[str] = []
    for stanza in stanzas:
        yield ""
        if not stanza.lines:
            yield from _comment(stanza.name)
            yield from _grid(page, [replace(bar, navigation=Navigation()) for bar in stanza.bars])
            continue
        lines = [
            "".join(
                each.translate(_AS_TEXT) if isinstance(each, str) else f"[{_name(page, *each)}]" for each in line
            ).strip()
            for line in stanza.lines
        ]
        kind = _ENVIRONMENTS.get(stanza.name.casefold().partition(" ")[0], "verse")
        if kind == "chorus" and lines == chorus:
            yield "{chorus}"
            continue
        chorus = lines if kind == "chorus" else chorus
        label = f": {stanza.name.translate(_AS_TEXT)}" * bool(stanza.name)
        yield from (f"{{start_of_{kind}{label}}}", *lines, f"{{end_of_{kind}}}")


def _grids(page: Page) -> Iterator[str]:
    """A grid has no sign for a jump, so one ends wherever a jump stands, and a comment gives it."""
    bars = page.bars

    def jumps(bar: WrittenBar, landing: bool) -> list[str]:
        own = (jump for jump in bar.navigation.jumps if (jump.kind in LANDINGS) == landing)
        plays = [f"play {bar.navigation.plays} times"] * (
            bar.navigation.plays > 2 and not landing and not bar.navigation.ending_stops
        )
        return plays + [jump.words or ("To Coda" if jump.kind == "tocoda" else jump.kind.title()) for jump in own]

    starts = [
        at for at, bar in enumerate(bars) if not at or bar.label or jumps(bar, True) or jumps(bars[at - 1], False)
    ]
    for start, end in zip(starts, [*starts[1:], len(bars)]):
        yield ""
        yield from _comment(", ".join(filter(None, [bars[start].label, *jumps(bars[start], True)])))
        yield from _grid(page, bars[start:end])
        yield from _comment(", ".join(jumps(bars[end - 1], False)))


def _grid(page: Page, bars: Sequence[WrittenBar]) -> Iterator[str]:
    cells = [_cells(page, bar) for bar in bars]
    width = min(max(len(" ".join(each)) for each in cells), _WIDEST_CELL)
    yield f'{{start_of_grid shape="{_BARS_A_ROW}x{max(map(len, cells))}"}}'
    for first in range(0, len(bars), _BARS_A_ROW):
        row = range(first, min(first + _BARS_A_ROW, len(bars)))
        lines = [_bar_line(bars[at], at > first and bars[at - 1].navigation.plays > 0) for at in row]
        closing = bars[row[-1]].navigation
        last = ":|" if closing.plays else "|." if closing.bar_line == "light-heavy" else "|"
        yield " ".join([*(f"{line:<3} {' '.join(cells[at]):<{width}}" for line, at in zip(lines, row)), last])
    yield "{end_of_grid}"


def _bar_line(bar: WrittenBar, closes_a_repeat: bool) -> str:
    ending = bar.navigation.ending
    return ":" * closes_a_repeat + "|" + (str(ending[0]) if ending else ":" * bar.navigation.opens)


def _cells(page: Page, written: WrittenBar) -> list[str]:
    """A chord or a dot for each beat. Changes within one beat are joined by a tilde."""
    bar, beat = written.bar, beat_ticks(written.bar.meter)
    missing = max(bar_ticks(bar.meter) - bar.length, 0) * (not bar.start)
    beats: list[list[str]] = [[] for _ in range(-(-(bar.length + missing) // beat))]
    for offset, chord in (({0: written.opening_chord} if written.opening_chord else {}) | dict(written.chords)).items():
        beats[(offset + missing) // beat].append(_name(page, bar.start, chord))
    return ["~".join(names) or "." for names in beats[missing // beat :]]
