"""Saying who plays the written line where it is not the tune, so that a singer does not take a fill for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from score2lead.chart import Chart, Note
from score2lead.marks import words
from score2lead.page import WrittenBar

_FEWEST_NAMED = 4  # notes; a shorter fill is over before its name is read
_STRAY_SHARE = 0.1  # of the tune; a player with less only strays into it
_THE_TUNE = "Melody"


def with_players(bars: Sequence[WrittenBar], notes: Sequence[Sequence[Note]], chart: Chart) -> list[WrittenBar]:
    """`notes` are those of each written bar, timed from its start."""
    named = list(bars)
    for index, note, player in _entries(notes, chart):
        opens_a_section = any(bar.label for bar in bars[index : index + 2])
        if player != _THE_TUNE or not (note.lyrics or opens_a_section):
            named[index] = replace(named[index], marks=(*named[index].marks, (note.start, words(player))))
    return named


def _entries(notes: Sequence[Sequence[Note]], chart: Chart) -> Iterator[tuple[int, Note, str]]:
    """The bar and the note at which another player takes the line."""
    players = {index: part.player for index, part in enumerate(chart.parts)}
    sung = Counter(players.get(note.source_part) for note in chart.notes if note.sung)
    singers = {None, *(player for player, count in sung.items() if count >= _STRAY_SHARE * sung.total())}

    def player_of(placed: tuple[int, Note]) -> str:
        player = players.get(placed[1].source_part)
        return _THE_TUNE if placed[1].sung or player in singers else str(player)

    current = _THE_TUNE
    for player, own in groupby(
        ((at, note) for at, bar in enumerate(notes) for note in bar if note.start >= 0), player_of
    ):
        run = list(own)
        if player != current and (player == _THE_TUNE or len(run) >= _FEWEST_NAMED):
            current = player
            yield *run[0], player
