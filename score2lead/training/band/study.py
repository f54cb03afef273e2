"""A song as a piano study: unbroken running notes, in which only contour and harmony show the beat."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import Array, Meter, Part, bars_from_meters
from score2lead.training.augment import moved
from score2lead.training.band.song import Song, line
from score2lead.training.odds import odds
from score2lead.training.piece import Piece, Role

_NOTES_A_BEAT, _NOTES_A_COMPOUND_BEAT = (2, 3, 4, 4, 4, 4, 4, 6, 8), (3, 6, 6)
_COMPOUND_SHARE = 0.25
_happens = odds({"with_the_tune": 0.4, "broken_chords": 0.5})


def study(piece: Piece, rng: Generator) -> Piece:
    """A piece that is no even song stays as it is."""
    song = Song.of(piece, rng)
    if song is None:
        return piece
    compound = rng.random() < _COMPOUND_SHARE
    speed = int(rng.choice(_NOTES_A_COMPOUND_BEAT if compound else _NOTES_A_BEAT))
    hands = [_running(song, speed, rng), _supporting(song, 3 if compound else 2, rng)]
    notes = np.concatenate(
        [*hands, song.notes(Role.TUNE)] if _happens("with_the_tune", rng) and not compound else hands
    )
    notes["part"] = 0
    score = replace(song.piece.score, parts=(Part(),), drums=notes[:0], engraved=True)
    played = replace(song.piece, score=score).with_notes(notes, np.full(len(notes), Role.UNLABELLED))
    if not compound:
        return played
    played = moved(played, 1.5)
    meter = Meter(9 if song.bar == 3 else int(rng.choice([6, 6, 12])), 8)
    return replace(played, score=replace(played.score, bars=bars_from_meters([(0, meter)], played.score.end)))


def _running(song: Song, speed: int, rng: Generator) -> Array:
    """A few figures, each kept for some bars: broken chords, or scales that turn on chord tones."""
    onsets = np.arange(song.end * speed) / speed
    figure = rng.integers(4, size=song.bars)[(onsets // (song.bar * rng.choice([1, 2, 4]))).astype(int)]
    floor = (
        rng.integers(45, 68) + np.cumsum(rng.integers(-3, 4, song.bars)).clip(-10, 10)[(onsets // song.bar).astype(int)]
    )
    pitches = np.zeros(len(onsets), int)
    for index in range(4):
        length = speed * int(rng.choice([1, 1, 2, song.bar] if song.bar == 4 else [1, 1, song.bar]))
        turns = np.cumprod(np.where(rng.random(length) < rng.uniform(0.1, 0.7), -1, 1)) * rng.choice(
            [1, 1, 1, 2], length
        )
        contour = np.resize((np.cumsum(turns) - np.cumsum(turns).min()) % 8, len(onsets))
        if _happens("broken_chords", rng):
            played = song.chord_tones(onsets, floor, contour % 6)
        else:
            anchors = np.searchsorted(song.scale, song.chord_tones(onsets // 1, floor + 5, 0))
            played = song.scale[anchors + contour - contour[np.arange(len(onsets)) // speed * speed]]
        pitches[figure == index] = played[figure == index]
    return line(onsets, 1 / speed, pitches)


def _supporting(song: Song, division: int, rng: Generator) -> Array:
    """The bass note at each change, and between them nothing, chord tones, or chords."""
    changes = np.union1d(song.chords["start"], np.arange(0, song.end, song.bar))
    basses = line(
        changes, np.diff(changes, append=song.end) * rng.uniform(0.2, 1), 36 + song.chords_at(changes)["bass"]
    )
    between = np.setdiff1d(np.arange(0, song.end, rng.choice([1, 1, 1 / division])), changes)
    between = between[rng.random(len(between)) < rng.choice([0, 0.6, 1, 1])]
    tone, voices = rng.integers(3, size=len(between)), range(rng.choice([1, 1, 2, 3]))
    return np.concatenate(
        [basses, *(line(between, 0.4, song.chord_tones(between, 45, tone + each)) for each in voices)]
    )
