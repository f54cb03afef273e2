"""Where the line after a held syllable must be told to stop, or it would run on under the notes of an interlude."""

from collections import defaultdict
from collections.abc import Sequence

from score2lead.chart import BEAT_SLASH
from score2lead.page import WrittenBar

type Place = tuple[int, int]  # a bar's number, and a symbol's offset in it


def extender_stops(bars: Sequence[WrittenBar]) -> dict[Place, list[int]]:
    """The rows of words whose extenders stop on each symbol. One that the next syllable stops needs no telling."""
    stops: dict[Place, list[int]] = defaultdict(list)
    reached: dict[int, Place | None] = {}  # by row; None until the line has passed a further note
    is_over: set[int] = set()
    for bar, before in zip(bars, [*bars[:1], *bars]):
        if not bar.follows(before):
            is_over |= reached.keys()
        elif len(bar.passes) != len(before.passes):  # a later verse ends with the bars that it shares
            is_over |= reached.keys() - {1}
        for symbol in bar.symbols:
            if not symbol.pitches:
                is_over |= reached.keys()
                if symbol.look != BEAT_SLASH:  # an engraver takes a slash for a note
                    continue
            sung = {each.row: each.extends for each in symbol.lyrics}
            for row in is_over - sung.keys():
                if last := reached[row]:
                    stops[last].append(row)
            going_on = dict.fromkeys(reached.keys() - is_over - sung.keys(), (bar.number, symbol.offset))
            reached, is_over = going_on | dict.fromkeys(row for row in sung if sung[row]), set()
    return stops
