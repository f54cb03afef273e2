"""Invented lines: rock, blues, chanted and riff tunes, which the labelled sets lack, and improvised solos.

They also keep the scorer from learning that whatever a person composed is the tune."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from score2lead.score import Array, Clock, Meter, Part, bars_from_meters
from score2lead.training.band.song import Song, line
from score2lead.training.odds import odds
from score2lead.training.piece import Role, chord_table
from score2lead.vocabulary import NAMES

_MINOR_PENTATONIC, _BLUES_SCALE = (0, 3, 5, 7, 10), (0, 3, 4, 5, 6, 7, 9, 10)
_TWELVE_BARS = (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7)  # semitones above the tonic
_VAMPS = ((0, 0, 0, 0), (0, 0, 5, 5), (0, 10, 0, 10), (0, 10, 5, 0), (0, 3, 5, 0), (0, 8, 10, 0), (5, 5, 0, 7))
_FORMS = ("ABAB", "AABsB", "ABABsB", "AAsA", "ABsABCB", "AABAsBA", "AAssA", "BABsAB")  # s is a solo
_PHRASE_PLANS = ("aaab", "abab", "abac", "aabc", "abcd", "aaaa", "aabb")
_PHRASE_BARS = 2
_LONG_NOTE = 0.9  # quarter notes; from here on, a note is a chord tone
_happens = odds({"blues_scale": 0.5, "room_for_answers": 0.6})


@dataclass(frozen=True)
class _Manner:
    """How a singer or player makes phrases."""

    step: float  # quarter notes between possible onsets
    density: float  # the share of those that are used
    fullness: float  # the share of its bars that a phrase fills
    chanting: float  # the chance to stay on a pitch
    reach: int  # scale steps on each side of the centre
    centre: int

    def phrase(self, length: float, scale: Array, rng: Generator) -> Array:
        start = rng.choice([-1, -0.5, 0, 0, 0.5, 1, 1.5])
        end = min(start + length * self.fullness * rng.uniform(0.7, 1.1), length - 1)
        places = np.arange(start, max(end, start + 1), self.step)
        eagerness = np.where(places % 0.5 == 0, 1, 0.7)
        onsets = places[(rng.random(len(places)) < self.density * eagerness) | (places == start)]
        moves = rng.choice([-3, -2, -1, -1, -1, 1, 1, 1, 2, 3], len(onsets)) * (rng.random(len(onsets)) > self.chanting)
        # Folded, so that the walk turns back at the edges of the range.
        walk = np.abs((np.cumsum(moves) + rng.integers(4 * self.reach)) % (4 * self.reach) - 2 * self.reach)
        last = min(rng.choice([0.4, 0.9, 1.5, 3]), length - 1 - onsets[-1] + 0.4)
        pitches = scale[np.searchsorted(scale, self.centre) + walk - self.reach]
        return line(onsets, np.append(np.diff(onsets), max(last, 0.25)), pitches)


def _singer(rng: Generator) -> _Manner:
    step = rng.choice([0.25, 0.5, 0.5])
    density = rng.uniform(0.3, 0.9 if step == 0.5 else 0.75)
    chanting = rng.choice([0.1, 0.2, 0.3, 0.45, 0.6, 0.8])
    return _Manner(step, density, rng.uniform(0.45, 1), chanting, int(rng.integers(2, 5)), int(rng.integers(62, 70)))


def improvised(song: Song, rng: Generator) -> Array:
    """Runs and licks all through the song, which never come back."""
    centre, length, scale = int(rng.integers(62, 80)), _PHRASE_BARS * song.bar, song.scale
    steps, fullness, phrases = rng.choice([0.25, 1 / 3, 0.5, 0.5, 1], 3), rng.uniform(0.5, 1.3), []
    for start in range(0, song.end, length):
        manner = _Manner(rng.choice(steps), rng.uniform(0.5, 1.3), fullness, 0.05, int(rng.integers(4, 9)), centre)
        phrases.append(_shifted(manner.phrase(length, scale, rng), start))
    return _fitted(song, np.concatenate(phrases))


def invented(song: Song, rng: Generator) -> Song:
    """A new song in the same meter: a blues, a vamp, or loops of this song's chords, under a new tune."""
    style = rng.choice(["blues", "vamp", "loops"])
    tonic, bars = int(rng.integers(12)), len(_TWELVE_BARS) if style == "blues" else 8
    steps = _BLUES_SCALE if style == "blues" and _happens("blues_scale", rng) else _MINOR_PENTATONIC
    scale = song.scale if style == "loops" else np.flatnonzero(np.isin((np.arange(128) - tonic) % 12, steps))
    form, length = rng.choice(_FORMS), bars * song.bar
    loops = {name: _chord_loop(song, style, tonic, rng) for name in "ABC"}
    verses = {name: _section(bars, song.bar, scale, rng) for name in "ABC"}
    intro, rewording = song.bar * int(rng.choice([1, 2, 4, 4, 8])), rng.choice([0, 0.05, 0.12, 0.2])
    beats = [np.resize(loops["A"], intro), *(np.resize(loops.get(name, loops["A"]), length) for name in form)]
    rows = np.concatenate(beats)
    rows["start"] = np.arange(len(rows))
    chords = chord_table(rows.tolist())
    sung = [_shifted(verses[name], intro + at * length) for at, name in enumerate(form) if name in verses]
    tune, end = _reworded(np.concatenate(sung), rewording, rng), intro + len(form) * length
    score = replace(
        song.piece.score,
        notes=tune,
        parts=(Part(),),
        bars=bars_from_meters([(0, Meter(song.bar, 4))], end),
        clock=Clock.from_tempos([(0, rng.uniform(75, 165))]),
        keys=(),
    )
    piece = replace(song.piece, kind="sheet", score=score, chords=chords, keys_labelled=False)
    new = Song(replace(piece, roles=np.full(len(tune), Role.TUNE, np.int8)), song.bar, end // song.bar)
    tune = _fitted(new, tune) if style == "loops" else tune
    return replace(new, piece=new.piece.with_notes(tune, np.full(len(tune), Role.TUNE)))


def _chord_loop(song: Song, style: str, tonic: int, rng: Generator) -> Array:
    """A CHORD row for each quarter note."""
    if style == "loops":
        start = song.bar * rng.integers(max(song.bars - 4, 1))
        return song.chords_at(start + np.arange(song.bar * rng.choice([2, 4, 4])) + 0.3)
    steps = np.array(_TWELVE_BARS if style == "blues" else _VAMPS[rng.integers(len(_VAMPS))])
    # The tonic decides, so that all sections of a song agree.
    on_tonic = ("7", "7", "m7", "5", "m", "9")[tonic % 6]
    elsewhere = "" if style == "vamp" and on_tonic != "5" else on_tonic
    rows = [
        (0, (tonic + step) % 12, NAMES.index(elsewhere if step else on_tonic), (tonic + step) % 12) for step in steps
    ]
    return np.array(rows, song.chords.dtype).repeat(song.bar)


def _section(bars: int, bar: int, scale: Array, rng: Generator) -> Array:
    manner, plan, length = _singer(rng), rng.choice(_PHRASE_PLANS), _PHRASE_BARS * bar
    phrases = {name: manner.phrase(length, scale, rng) for name in sorted(set(plan))}
    if bars == len(_TWELVE_BARS):  # a line, the line again and a reply, each with room for an answer
        plan = "a a b " if _happens("room_for_answers", rng) and "b" in plan else plan + plan[-2:]
    return np.concatenate([_shifted(phrases[name], at * length) for at, name in enumerate(plan) if name != " "])


def _reworded(tune: Array, share: float, rng: Generator) -> Array:
    """Other words take fewer syllables here, and more there."""
    tune = tune[rng.random(len(tune)) > share / 2]
    split = (rng.random(len(tune)) < share) & (tune["duration"] % 0.5 == 0)
    tune["duration"][split] /= 2
    added = _shifted(tune[split], tune["duration"][split])
    tune = np.concatenate([tune, added])
    return tune[np.unique(tune["onset"], return_index=True)[1]]


def _shifted(notes: Array, quarters: Array | float) -> Array:
    shifted = notes.copy()
    shifted["onset"] += quarters
    return shifted


def _fitted(song: Song, notes: Array) -> Array:
    notes = notes[(notes["onset"] >= 0) & (notes["onset"] < song.end)]
    in_chord = song.chord_tones(notes["onset"] + 0.5, notes["pitch"] - 1, 0)
    notes["pitch"] = np.where(notes["duration"] >= _LONG_NOTE, in_chord, notes["pitch"])
    return notes
