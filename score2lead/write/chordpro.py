"""A ChordPro chart: a grid of bars, lined up for a terminal, and then the words with their chords."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from score2lead.notate.folding import chords_carried_in
from score2lead.notate.timeline import bar_ticks, beat_ticks
from score2lead.pitches import pitch_name
from score2lead.sheet import TICKS, LeadSheet, WrittenBar
from score2lead.symbols import Chord, chord_name

_BARS_A_ROW, _LINE_WIDTH = 4, 60
_PUNCTUATION = ".,;:!?。、，"
_AS_TEXT = str.maketrans("[]{}#\\", "()()♯/")  # these would be read as chords, directives, comments or escapes


def render(sheet: LeadSheet) -> bytes:
    first = sheet.bars[0]
    header = {
        "title": sheet.title,
        "composer": sheet.composer,
        "key": pitch_name(first.key.tonic) + "m" * first.key.minor,
        "time": str(first.meter),
        "tempo": f"{sheet.bpm:.0f}",
        "comment": ", ".join(filter(None, (sheet.feel, sheet.instrument))),
    }
    lines = [
        f"{{{name}: {text if name == 'key' else text.translate(_AS_TEXT)}}}" for name, text in header.items() if text
    ]
    words = list(_words(sheet))
    return "\n".join([*lines, *_grids(sheet.written), *[""] * bool(words), *words, ""]).encode()


def _grids(bars: Sequence[WrittenBar]) -> Iterator[str]:
    cells = [_cell(bar, carried) for bar, carried in zip(bars, chords_carried_in(bars))]
    width = min(max(map(len, cells)), 15)
    starts = [index for index, bar in enumerate(bars) if bar.label or not index]
    for start, end in zip(starts, [*starts[1:], len(bars)]):
        yield ""
        yield from [f"{{comment: {bars[start].label.translate(_AS_TEXT)}}}"] * bool(bars[start].label)
        yield "{start_of_grid}"
        for first in range(start, end, _BARS_A_ROW):
            row = range(first, min(first + _BARS_A_ROW, end))
            line = " ".join(f"{_bar_line(bars, index, index > first):<3} {cells[index]:<{width}}" for index in row)
            yield f"{line} {':|' if bars[row[-1]].plays else '|.' if row[-1] == len(bars) - 1 else '|'}"
        yield "{end_of_grid}"
        yield from (f"{{comment: play {bar.plays} times}}" for bar in bars[start:end] if bar.plays > 2)


def _bar_line(bars: Sequence[WrittenBar], index: int, inside_row: bool) -> str:
    bar, before = bars[index], bars[index - 1]
    closes = ":" * bool(inside_row and before.plays)
    return (
        f"{closes}|{bar.ending}" if bar.ending and bar.ending != before.ending else f"{closes}|{':' * bar.opens_repeat}"
    )


def _cell(written: WrittenBar, carried: Chord | None) -> str:
    """A chord or a dot for each beat. Changes within one beat are joined by a tilde."""
    beat, missing = beat_ticks(written.bar.meter), bar_ticks(written.bar.meter) - written.bar.length
    beats: list[list[str]] = [[] for _ in range(bar_ticks(written.bar.meter) // beat)]
    for offset, chord in (({0: carried} if carried else {}) | dict(written.chords)).items():
        beats[(offset + missing) // beat].append(chord_name(chord))
    return " ".join("~".join(names) or "." for names in beats[missing // beat :])


def _words(sheet: LeadSheet) -> Iterator[str]:
    sung = [(note, syllable) for note in sheet.notes for syllable in note.lyrics if not syllable.line]
    line, shown, passed = "", None, 0
    for (note, syllable), (following, _) in zip(sung, [*sung[1:], *sung[-1:]]):
        while passed < len(sheet.chords) and sheet.chords[passed][0] <= note.start + TICKS // 2:
            passed += 1
        chord = sheet.chords[passed - 1][1] if passed else None
        line += (
            f"[{chord_name(chord)}]" * (chord != shown)
            + syllable.text.translate(_AS_TEXT)
            + " " * (not syllable.continues)
        )
        shown = chord
        breath = 1 if syllable.text[-1] in _PUNCTUATION else 3
        pauses = following.start - note.start >= breath * TICKS and len(line) > breath * 4 + 16
        if following is note or (not syllable.continues and (pauses or len(line) > _LINE_WIDTH)):
            yield line.rstrip()
            line = ""
