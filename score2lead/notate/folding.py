"""Folding passages that repeat note for note into repeat signs, numbered endings and stacked verses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from score2lead.score import Array, run_starts
from score2lead.sheet import Symbol, WrittenBar
from score2lead.symbols import Chord

_LONGEST_PASSAGE, _LONGEST_ENDING, _MOST_PLAYS = 400, 8, 4
_COST = 3.5  # a repeat must save more bars than this to be worth the reader's trouble


class Fold(NamedTuple):
    start: int
    body: int  # bars that every pass plays
    period: int  # bars of one pass, with its first ending
    plays: int

    @property
    def end(self) -> int:
        return self.start + (self.period * self.plays if self.body == self.period else self.period + self.body + 1)


def chords_carried_in(bars: Sequence[WrittenBar]) -> list[Chord | None]:
    """The chord that is sounding when each bar begins, and after the last."""
    carried: list[Chord | None] = [None]
    for bar in bars:
        carried.append(bar.chords[-1][1] if bar.chords else carried[-1])
    return carried


def bar_identities(bars: Sequence[WrittenBar]) -> Array:
    """Equal numbers for bars that sound alike, whatever their words."""
    known: dict[tuple, int] = {}
    identities = []
    for bar, carried in zip(bars, chords_carried_in(bars)):
        music = tuple(symbol[:-1] for symbol in bar.symbols), tuple(({0: carried} | dict(bar.chords)).items())
        identities.append(known.setdefault((bar.bar.meter, bar.bar.key, music), len(known)))
    return np.array(identities)


def find_folds(bars: Sequence[WrittenBar]) -> list[Fold]:
    """The set of folds that saves most bars. No tie, and no change of key or meter, lies across a jump."""
    count, periods = len(bars), np.arange(1, _LONGEST_PASSAGE + 1)
    padding = np.full(_MOST_PLAYS * _LONGEST_PASSAGE + 1, -1)
    identity = np.append(bar_identities(bars), padding)
    settings = np.array([(*bar.bar.meter, bar.bar.key.fifths) for bar in bars])
    region = np.append(np.cumsum(run_starts(*settings.T)), padding)
    untied = np.append([not bar.symbols[0].tied_from for bar in bars], padding < 0)
    last_untied = np.maximum.accumulate(np.arange(len(untied)) * untied)
    saved, matched = np.zeros(len(identity)), np.zeros(len(periods), int)
    choices: list[Fold | None] = [None] * count
    for start in range(count - 1, -1, -1):
        matched = np.where(identity[start + periods] == identity[start], matched + 1, 0)
        saved[start] = saved[start + 1]
        for period in periods[matched >= np.minimum(periods, _COST)].tolist() if untied[start] else ():
            same = int(matched[period - 1])
            body = period if same >= period else int(last_untied[start + same]) - start
            fold = Fold(start, body, period, min(1 + max(same // period, 1), _MOST_PLAYS))
            fits = period - body <= min(body, _LONGEST_ENDING) and region[fold.end - 1] == region[start]
            jumps_untied = (
                untied[start + period] and untied[start + period + body] and (body < period or untied[fold.end])
            )
            gain = body * (fold.plays - 1) - _COST + saved[fold.end]
            if fits and jumps_untied and gain > saved[start]:
                saved[start], choices[start] = gain, fold
    folds, start = [], 0
    while start < count:
        chosen = choices[start]
        folds += [chosen] if chosen else []
        start = chosen.end if chosen else start + 1
    return folds


def folded(bars: Sequence[WrittenBar], folds: Sequence[Fold]) -> list[WrittenBar]:
    carried = chords_carried_in(bars)
    written: list[WrittenBar] = []
    done = 0
    for fold in folds:
        written += bars[done : fold.start]
        passes = [bars[fold.start + turn * fold.period :][: fold.body] for turn in range(fold.plays)]
        words = [[symbol.lyrics for bar in each for symbol in bar.symbols] for each in passes]
        verses = [turn for turn in range(fold.plays) if any(words[turn]) and words[turn] not in words[:turn]]
        passage = [_stacked(copies, verses) for copies in zip(*passes)]
        passage += [replace(bar, ending=1) for bar in bars[fold.start + fold.body : fold.start + fold.period]]
        passage[0] = replace(passage[0], opens_repeat=True)
        passage[-1] = replace(passage[-1], plays=fold.plays)
        if fold.body < fold.period:
            last = bars[fold.end - 1]
            restated = {0: carried[fold.end - 1]} if carried[fold.end - 1] != carried[fold.start + fold.period] else {}
            passage.append(replace(last, ending=2, chords=tuple((restated | dict(last.chords)).items())))
        written += passage
        done = fold.end
    return written + list(bars[done:])


def _stacked(copies: Sequence[WrittenBar], verses: Sequence[int]) -> WrittenBar:
    """One bar for all its passes: each verse's words, and a chord wherever any pass changes to it."""
    symbols: list[Symbol] = []
    for same in zip(*(copy.symbols for copy in copies)):
        lyrics = [
            each._replace(line=each.line + line) for line, turn in enumerate(verses) for each in same[turn].lyrics
        ]
        symbols.append(same[0]._replace(lyrics=tuple(lyrics)))
    chords = sorted({at: chord for copy in copies for at, chord in copy.chords}.items(), key=lambda item: item[0])
    label = " / ".join(dict.fromkeys(copy.label for copy in copies if copy.label))
    return replace(copies[0], symbols=tuple(symbols), chords=tuple(chords), label=label)
