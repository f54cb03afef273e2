"""Numbered endings as a player reads them, where a file's brackets or numbers cannot be meant as they stand."""

from collections.abc import Sequence
from itertools import pairwise

from score2lead.route import Navigation, ending_numbers


def ending_runs(bars: Sequence[Navigation]) -> list[range]:
    """The bars of the endings of each repeat."""
    runs: list[range] = []
    for index in (index for index, ending in enumerate(ending_numbers(bars)) if ending):
        if runs and runs[-1].stop == index and not bars[index].opens:
            runs[-1] = range(runs[-1].start, index + 1)
        else:
            runs.append(range(index, index + 1))
    return runs


def with_whole_brackets(bars: Sequence[Navigation]) -> list[Navigation]:
    """Many files close a first ending's bracket after one bar. It lasts until its repeat sign."""
    whole, endings, closed_early = list(bars), ending_numbers(bars), None
    for index, bar in enumerate(bars):
        if bar.opens or bar.ending:
            closed_early = None
        if bar.plays and closed_early is not None:
            whole[closed_early] = bars[closed_early]._replace(ending_stops=False)
        if bar.plays or bar.jump("dalsegno", "dacapo"):
            closed_early = None
        elif bar.ending_stops and 1 in endings[index]:
            closed_early = index
    return whole


def renumbered(bars: Sequence[Navigation]) -> list[Navigation]:
    """Each repeat's endings counted from 1, and each but the last sent back, whether or not it has a sign."""
    counted = list(bars)
    for run in ending_runs(bars):
        firsts, turn = [index for index in run if bars[index].ending], 1
        for index in firsts:
            passes = range(turn, turn + len(bars[index].ending))
            counted[index], turn = counted[index]._replace(ending=tuple(passes)), passes.stop
        for first, following in pairwise(firsts):
            if not any(bar.plays or bar.jump("dalsegno", "dacapo") for bar in bars[first:following]):
                counted[following - 1] = counted[following - 1]._replace(plays=2)
    return counted
