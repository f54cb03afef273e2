"""Small bands whose chords are hard to name: rootless voicings over a walking bass, and bare fifths."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.score import NOTE, Array, Clock, Part, run_starts
from score2lead.training.band import players
from score2lead.training.band.colours import coloured
from score2lead.training.band.song import Song, line
from score2lead.training.band.tune import sung
from score2lead.training.odds import odds
from score2lead.training.piece import Piece, Role
from score2lead.vocabulary import CHORD_TONES, NAMES, is_named

_ROCK_SHARE = 0.08
_COMPING = ((0, 1.5), (0, 2), (0.5, 2.5), (-0.5, 1.5), (0,), (1, 2.5), (1.5, 3), (0, 1, 2, 3), (-0.5, 2), (1, 3))
_KICK, _SNARE, _PEDAL_HAT, _RIDE = 36, 38, 44, 51
_LOWEST_BASS = 28
_happens = odds({
    "drummer": 0.7, "coloured": 0.75, "two_feel": 0.2, "approach_note": 0.7, "bass_at_a_change": 0.95,
    "bass_on_a_downbeat": 0.5, "passing_note": 0.5, "skip_beat": 0.8, "pedal_hat": 0.85,
})  # fmt: skip
_COMPED_WITHIN = 0.8  # quarter notes; a change with no chord this near gets one of its own


def combo(piece: Piece, rng: Generator, front_line: Callable[[Song, Generator], Array] = sung) -> Piece:
    """A lead sheet as a small band would play it. One that no band can play stays as it is."""
    song = Song.of(piece, rng)
    if song is None:
        return piece
    song, bpm, backing, drums = (_rock if rng.random() < _ROCK_SHARE else _jazz)(song, rng)
    parts = [(int(rng.integers(0, 80)), front_line(song, rng)), *backing]
    for index, (_, notes) in enumerate(parts):
        notes["part"], notes["velocity"] = index, rng.normal(rng.normal(80, 10), 8, len(notes)).clip(20, 127)
    notes = np.concatenate([notes for _, notes in parts])
    band = tuple(Part("", program) for program, _ in parts)
    drums = np.sort(drums, order="onset") if _happens("drummer", rng) else np.zeros(0, NOTE)
    score = replace(song.piece.score, parts=band, drums=drums, clock=Clock.from_tempos([(0, bpm)]))
    roles = np.where(notes["part"] == 0, Role.TUNE, Role.ACCOMPANIMENT)
    return replace(song.piece, kind="band", score=score, bars_labelled=True).with_notes(notes, roles)


type _Arrangement = tuple[
    Song, float, list[tuple[int, Array]], Array
]  # the chords, bpm, programs with notes, and drums


def _jazz(song: Song, rng: Generator) -> _Arrangement:
    song = coloured(song, rng) if _happens("coloured", rng) else song
    comper, bassist = int(rng.choice([0, 0, 4, 11, 16, 26])), int(rng.choice([32, 32, 33, 0]))
    backing = [(comper, rootless_chords(song, rng)), (bassist, walking_bass(song, rng))]
    return song, rng.uniform(70, 240), backing, _ride_pattern(song, rng)


def _rock(song: Song, rng: Generator) -> _Arrangement:
    chords = song.piece.chords.copy()
    chords["quality"][is_named(chords["quality"])], chords["bass"] = NAMES.index("5"), chords["root"]
    song = replace(song, piece=replace(song.piece, chords=chords[run_starts(chords["root"], chords["quality"])]))
    backing = [(int(rng.choice([29, 30])), players.comping(song, rng)), (33, players.bass(song, rng))]
    return song, rng.uniform(90, 180), backing, players.drum_kit(song, rng)


def rootless_chords(song: Song, rng: Generator) -> Array:
    """Close voicings that leave the root, and often the fifth, to the bass."""
    habits = rng.integers(len(_COMPING), size=rng.integers(1, 6))
    places = [(bar, place) for bar in range(song.bars) for place in _COMPING[rng.choice(habits)] if place < song.bar]
    onsets = np.array([bar * song.bar + place for bar, place in places]).clip(0)
    changes = song.chords["start"]
    onsets = np.union1d(onsets, changes[np.abs(changes[:, None] + 0.25 - onsets).min(1) > _COMPED_WITHIN])
    chords = song.chords_at(onsets + 0.5 * (onsets % 1 > 0))  # an offbeat chord anticipates the next beat's
    tones = CHORD_TONES[chords["quality"]].copy()
    tones[:, 0] &= tones.sum(1) < 4
    tones[:, 7] &= (tones.sum(1) < 4) | (rng.random(len(tones)) < rng.random())
    stroke, step = np.nonzero(tones)
    floor = rng.integers(48, 57) + rng.integers(-2, 3, len(onsets))[stroke]
    lengths = np.minimum(np.diff(onsets, append=song.end).clip(0.3), rng.choice([0.4, 1, 4], len(onsets)))
    return line(onsets[stroke], lengths[stroke], floor + (chords["root"][stroke] + step - floor) % 12)


def walking_bass(song: Song, rng: Generator) -> Array:
    """The bass note at each change, a step into the next one, and chord or scale tones between."""
    onsets = np.arange(0.0, song.end, 2 if song.bar == 4 and _happens("two_feel", rng) else 1)
    chords = song.chords_at(onsets + 0.5)
    floor = _LOWEST_BASS + rng.integers(0, 9, song.bars)[(onsets // song.bar).astype(int)]
    basses = floor + (chords["bass"] - floor) % 12
    in_chord = song.chord_tones(onsets + 0.5, basses - 5, rng.integers(0, 4, len(onsets)))
    in_scale = song.scale[np.searchsorted(song.scale, basses) + rng.integers(-2, 4, len(onsets))]
    changes = run_starts(chords["start"])
    approaches = np.roll(changes, -1) & _happens("approach_note", rng, len(onsets))
    is_bass = (changes & _happens("bass_at_a_change", rng, len(onsets))) | (
        (onsets % song.bar == 0) & _happens("bass_on_a_downbeat", rng, len(onsets))
    )
    leading = np.roll(basses, -1) + rng.choice([-1, -1, 1, 2, -2, 7], len(onsets))
    passes = (onsets % 2 == 1) & _happens("passing_note", rng, len(onsets))
    pitches = np.select([is_bass, approaches, passes], [basses, leading, in_scale], in_chord)
    return line(onsets, (onsets[1] - onsets[0]) * rng.uniform(0.75, 1), pitches)


def _ride_pattern(song: Song, rng: Generator) -> Array:
    beats, eighths = np.arange(float(song.end)), np.arange(0, song.end, 0.5)
    weak = beats[beats % song.bar % 2 == 1]
    timekeeper = int(rng.choice([_RIDE, _RIDE, _RIDE, 42, _SNARE]))
    hits = [
        line(beats, 0.1, timekeeper),
        line(weak[_happens("skip_beat", rng, len(weak))] + 0.5, 0.1, timekeeper),
    ]
    hits += [line(weak, 0.1, _PEDAL_HAT)] * _happens("pedal_hat", rng)
    hits += [line(eighths[rng.random(len(eighths)) < rng.uniform(0, 0.2)], 0.1, key) for key in (_KICK, _SNARE)]
    drums = np.concatenate(hits)
    drums["velocity"] = rng.normal(65, 12, len(drums)).clip(15, 127)
    return drums
