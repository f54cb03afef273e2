"""Richer chords for a song, since the labelled sets hardly have the sevenths and tensions that bands play."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import run_starts
from score2lead.training.band.song import Song
from score2lead.vocabulary import CHORD_TONES, NAMES

# What a player may put in a chord's place. A name that stands twice is drawn twice as often.
_COLOURS = {
    "": ("maj7", "maj7", "maj9", "add9", "add9", "6", "69", "7", "9", "7sus4", "9sus4", "sus2"),
    "m": ("m7", "m7", "m7", "m7", "m9", "m9", "madd9", "m6", "m(maj7)"),
    "7": ("9", "9", "13", "13", "7b9", "7b9", "7#9", "7#5", "7b5", "7sus4", "9sus4"),
    "maj7": ("maj9",),
    "m7": ("m9",),
    "6": ("69",),
    "sus4": ("7sus4", "9sus4"),
    "dim": ("dim7", "m7b5"),
    "+": ("7#5",),
}
_CHROMATIC = ("7b9", "7#9", "7#5", "7b5", "m(maj7)", "dim7")  # their colour lies in leaving the scale
_LEAST_SHARE, _MOST_SHARE = 0.2, 0.9  # of a song's different chords


def coloured(song: Song, rng: Generator) -> Song:
    """A chord gets the same colour each time. Where the source has its own accompaniment, tones are only added."""
    chords, share = song.piece.chords.copy(), rng.uniform(_LEAST_SHARE, _MOST_SHARE)
    in_scale = np.isin(np.arange(12), song.scale)
    for root, quality in sorted(set(song.chords[["root", "quality"]].tolist())):
        own, allowed = CHORD_TONES[quality], CHORD_TONES[quality] | np.roll(in_scale, -root)
        choices = [
            NAMES.index(name)
            for name in _COLOURS.get(NAMES[quality], ())
            if (name in _CHROMATIC or allowed[CHORD_TONES[NAMES.index(name)]].all())
            and (song.piece.kind == "sheet" or CHORD_TONES[NAMES.index(name)][own].all())
        ]
        if choices and rng.random() < share:
            same = (song.piece.chords["root"] == root) & (song.piece.chords["quality"] == quality)
            chords["quality"][same & (chords["bass"] == root)] = rng.choice(choices)
    chords = chords[run_starts(chords["root"], chords["quality"], chords["bass"])]
    return replace(song, piece=replace(song.piece, chords=chords))
