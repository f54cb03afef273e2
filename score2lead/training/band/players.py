"""Accompanying parts of the kinds that real arrangements have. Many are made to look like a tune."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from score2lead.score import Array
from score2lead.selection.rests import rest_lengths, top_line
from score2lead.training.band.song import Song, line
from score2lead.training.odds import odds
from score2lead.training.piece import Role

_happens = odds({
    "restruck_pad": 0.5, "roots_beneath": 0.7, "power_chords": 0.25, "strummed": 0.35, "hook": 0.35, "even_bass": 0.15,
    "syncopated_kick": 0.75, "crash": 0.15, "broken_contour": 0.5, "guide_follows_the_tune": 0.4,
})  # fmt: skip
_HELD = 0.7  # quarter notes; a longer note must be a chord tone


def _rhythm(song: Song, bars: int, rng: Generator, density: float) -> tuple[Array, Array]:
    """Onsets and gaps of a random pattern that favours the beats."""
    step = rng.choice([0.25, 0.5, 0.5])
    places = np.arange(0, bars * song.bar, step)
    chance = density * np.select([places % song.bar == 0, places % 1 == 0, places % 0.5 == 0], [2, 1.1, 0.9], 0.55)
    struck = rng.random(len(places)) < chance
    struck[rng.integers(4)] |= not struck.any()
    return places[struck], np.diff(places[struck], append=bars * song.bar + places[struck][0])


def _stacked(song: Song, onsets: Array, durations: Array, floor: ArrayLike, voices: int, early: float = 0.0) -> Array:
    return np.concatenate([line(onsets, durations, song.chord_tones(onsets + early, floor, v)) for v in range(voices)])


def pad(song: Song, rng: Generator) -> Array:
    """Held chords, or one held note, often above the tune."""
    onsets = np.union1d(song.chords["start"], np.arange(0, song.end, song.bar) if _happens("restruck_pad", rng) else [])
    voices = int(rng.choice([1, 1, 2, 3, 3, 4]))
    return _stacked(
        song, onsets, np.diff(onsets, append=song.end).clip(0.5, 8), rng.integers(50, 88 - 5 * voices), voices
    )


def block_chords(song: Song, rng: Generator) -> Array:
    onsets = np.union1d(song.chords["start"], np.arange(0, song.end, song.bar))
    durations = np.diff(onsets, append=song.end).clip(0.5, 8)
    roots = line(onsets, durations, 40 + (song.chords_at(onsets)["bass"] - 40) % 12)
    upper = _stacked(song, onsets, durations, rng.integers(50, 57), int(rng.integers(2, 5)))
    return np.concatenate([upper, roots]) if _happens("roots_beneath", rng) else upper


def comping(song: Song, rng: Generator) -> Array:
    """Strummed chords, stabs or power chords."""
    bars = int(rng.choice([1, 2]))
    pattern, gaps = _rhythm(song, bars, rng, rng.uniform(0.15, 0.9))
    onsets, place = song.repeated(pattern, bars)
    durations = np.minimum(gaps[place] * 0.95, rng.choice([0.2, 0.45, 4]))
    if _happens("power_chords", rng):
        roots = 40 + (song.chords_at(onsets)["root"] - 40) % 12
        return np.concatenate([line(onsets, durations, roots + step) for step in (0, 7, 12)[: rng.integers(2, 4)]])
    voices = int(rng.integers(2, 7))
    notes = _stacked(song, onsets, durations, rng.integers(45, 76 - 3 * voices), voices, rng.choice([0, 0.5]))
    if _happens("strummed", rng):  # a strum reaches its strings one by one, upwards on the beat and downwards off it
        string = np.repeat(np.arange(voices), len(onsets))
        notes["onset"] += np.where(notes["onset"] % 1 == 0, string, voices - 1 - string) * rng.uniform(0.005, 0.03)
    return notes[rng.random(len(notes)) > rng.choice([0, 0, 0.15, 0.4])]


def riff(song: Song, rng: Generator) -> Array:
    """A busy single-line figure: an arpeggio, a muted guitar, or a hook that ignores the chords."""
    bars = int(rng.choice([1, 1, 2, 2, 4]))
    pattern, gaps = _rhythm(song, bars, rng, rng.choice([0.3, 0.5, 0.8, 2.0]))
    onsets, place = song.repeated(pattern, bars)
    floor, spread = rng.integers(48, 80), rng.integers(1, 7)
    if _happens("hook", rng):
        walk = np.cumsum(rng.integers(-2, 3, len(pattern))).clip(-spread, spread)
        pitches = song.scale[np.searchsorted(song.scale, floor + 4) + walk][place]
    else:
        contour = np.resize(rng.integers(0, spread, rng.choice([3, 4, 8, len(pattern)])), len(pattern))
        pitches = song.chord_tones(onsets, floor, contour[place])
    played = rng.random(len(onsets)) > rng.choice([0, 0.05, 0.2])
    return line(onsets, np.minimum(gaps[place], 2) * rng.choice([0.4, 0.9, 1.0, 2.0]), pitches)[played]


def counter_line(song: Song, rng: Generator) -> Array:
    """A slow, mostly stepwise line through the chords, as strings or horns play."""
    places = np.arange(0, song.end, 0.5)
    busy = rng.uniform(0.03, 0.45)
    chance = np.select([places % song.bar == 0, places % 2 == 0, places % 1 == 0], [0.9, 0.3 + busy, busy], busy / 2)
    onsets = places[rng.random(len(places)) < chance]
    wander = np.cumsum(rng.normal(0, 2, len(onsets)))
    contour = (rng.integers(52, 80) + np.abs(wander % 20 - 10) - 5).astype(int)
    passing = song.scale[np.searchsorted(song.scale, contour)]
    pitches = np.where(onsets % 2 == 0, song.chord_tones(onsets, contour, 0), passing)
    return line(onsets, np.diff(onsets, append=song.end).clip(0.25, 8), pitches)


def fills(song: Song, rng: Generator) -> Array:
    """Snatches of the tune's own manner, played where it holds a note or takes a breath."""
    tune = song.notes(Role.TUNE)
    borrowed = tune.copy()
    borrowed["onset"] = (tune["onset"] + song.bar * rng.integers(1, song.bars) + rng.choice([0, 2])) % song.end
    borrowed["pitch"] += rng.choice([0, 12])
    following = np.searchsorted(tune["onset"], borrowed["onset"]).clip(1, len(tune) - 1)
    in_gap = (np.diff(tune["onset"])[following - 1] >= 2) & (borrowed["onset"] > tune["onset"][following - 1] + 0.4)
    rest = rest_lengths(np.concatenate([tune, borrowed]), np.arange(2 * len(tune)) < len(tune))[len(tune) :]
    return borrowed[in_gap & (rest < 4)]


def answering_line(song: Song, rng: Generator) -> Array:
    """A hook as tuneful as the melody, cut from it, fitted to the chords and looped against it."""
    tune, bars = song.notes(Role.TUNE), int(rng.choice([2, 2, 4]))
    start = rng.choice(tune["onset"]) // song.bar * song.bar
    hook = tune[(tune["onset"] >= start) & (tune["onset"] < start + song.bar * rng.uniform(1, bars))]
    onsets, place = song.repeated(hook["onset"] - start, bars)
    pitches = hook["pitch"][place] + rng.choice([-12, 0, 0, 12])
    fitted = (onsets % 2 == 0) | (hook["duration"][place] > _HELD)
    return line(onsets, hook["duration"][place], np.where(fitted, song.chord_tones(onsets, pitches - 1, 0), pitches))


def bass(song: Song, rng: Generator) -> Array:
    """Pedalling, syncopated, leaping or walking: only the notes at chord changes are sure to be the bass."""
    pattern = (
        np.arange(float(song.bar)) if _happens("even_bass", rng) else _rhythm(song, 1, rng, rng.uniform(0.15, 1.3))[0]
    )
    onsets = np.union1d(song.repeated(pattern, 1)[0], song.chords["start"])
    chords, floor = song.chords_at(onsets), rng.integers(26, 36)
    pitches = floor + (chords["bass"] - floor) % 12
    stepped = song.scale[np.searchsorted(song.scale, pitches) + rng.integers(-2, 5, len(onsets))]
    others = np.choose(rng.integers(0, 3, len(onsets)), [pitches + 12, song.chord_tones(onsets, pitches, 2), stepped])
    strays = (rng.random(len(onsets)) < rng.choice([0, 0.15, 0.4, 0.7])) & ~np.isin(onsets, song.chords["start"])
    durations = np.diff(onsets, append=song.end).clip(0.1, 4) * rng.uniform(0.6, 1)
    return line(onsets, durations, np.where(strays, others, pitches))


def drum_kit(song: Song, rng: Generator) -> Array:
    patterns = {
        36: np.union1d([0], _rhythm(song, 1, rng, 0.25)[0])
        if _happens("syncopated_kick", rng)
        else np.arange(song.bar),
        38: np.array([1, 3] if song.bar == 4 else [1, 2]),
        42: np.arange(0, song.bar, rng.choice([0.25, 0.5, 0.5, 1])),
    }
    crashes = np.arange(0, song.end, song.bar)
    hits = [line(song.repeated(pattern, 1)[0], 0.1, key) for key, pattern in patterns.items()]
    return np.concatenate([*hits, line(crashes[_happens("crash", rng, len(crashes))], 0.1, 49)])


def harmony_voice(song: Song, tune: Array, rng: Generator, steps: int | None = None) -> Array:
    """The tune's rhythm, so many scale steps away: by default a third or a sixth."""
    voice, steps = tune.copy(), steps or int(rng.choice([-5, -2, -2, -2, 2]))
    voice["pitch"] = song.scale[(np.searchsorted(song.scale, tune["pitch"]) + steps).clip(0, len(song.scale) - 1)]
    in_chord = song.chord_tones(tune["onset"] + 0.3, voice["pitch"] - (2 if steps < 0 else 0), 0)
    voice["pitch"] = np.where((tune["duration"] > _HELD) & (in_chord != tune["pitch"]), in_chord, voice["pitch"])
    return voice


def arpeggio(song: Song, rng: Generator) -> Array:
    """An unbroken figure of chord tones, often above the tune."""
    onsets = np.arange(0, song.end, rng.choice([0.25, 1 / 3, 0.5, 0.5, 1]))
    contour = (
        rng.integers(0, 4, rng.choice([3, 4, 6, 8]))
        if _happens("broken_contour", rng)
        else np.arange(rng.integers(3, 5))
    )
    place = np.round(onsets % song.bar / onsets[1]).astype(int) % len(contour)
    return line(onsets, onsets[1], song.chord_tones(onsets, rng.integers(55, 82), contour[place]))


def root_riff(song: Song, rng: Generator, lowest: int = 40, highest: int = 64) -> Array:
    """A rock or funk riff that moves with the chord's root."""
    bars = int(rng.choice([1, 2, 2, 4]))
    pattern, gaps = _rhythm(song, bars, rng, rng.uniform(0.4, 0.9))
    steps = rng.choice([-5, -2, 0, 0, 0, 2, 5, 7, 7, 10, 12], len(pattern)) * (pattern % song.bar > 0)
    onsets, place = song.repeated(pattern, bars)
    floor = rng.integers(lowest, highest)
    roots = floor + (song.chords_at(onsets)["bass"] - floor) % 12
    return line(onsets, np.minimum(gaps[place], 2) * rng.uniform(0.6, 1), roots + steps[place])


def rhythm_guitar(song: Song, rng: Generator) -> Array:
    """Single notes on one or two tones of each chord, in a rhythm that the player varies as a singer would."""
    bars = int(rng.choice([1, 1, 2]))
    pattern, gaps = _rhythm(song, bars, rng, rng.uniform(0.5, 1.6))
    onsets, place = song.repeated(pattern, bars)
    tone = (rng.random(len(pattern)) < rng.uniform(0, 0.5))[place] ^ (rng.random(len(onsets)) < rng.choice([0, 0.15]))
    pitches = song.chord_tones(onsets, rng.integers(47, 68), tone)
    passing = song.scale[np.searchsorted(song.scale, pitches) + 1]
    pitches = np.where((rng.random(len(pattern)) < rng.choice([0, 0.3]))[place], passing, pitches)
    notes = line(onsets, np.minimum(gaps[place], 1) * rng.choice([0.3, 0.5, 0.9]), pitches)
    return notes[rng.random(len(notes)) > rng.choice([0, 0.1, 0.3])]


def bass_riff(song: Song, rng: Generator) -> Array:
    return root_riff(song, rng, 28, 40)


def heavy_riff(song: Song, rng: Generator) -> Array:
    """Guitars that are nearly as low as the bass and busier than any tune, alone or in fifths."""
    notes = root_riff(song, rng, 33, 48)
    fifths = line(notes["onset"], notes["duration"], notes["pitch"] + 7)
    return np.concatenate([notes, fifths[notes["duration"] > rng.choice([0, 0.4, 9, 9])]])


def guide_track(song: Song, rng: Generator) -> Array:
    """One pitch, as a click, as percussion on a pitched channel, or as a cue for each syllable."""
    pattern = song.repeated(_rhythm(song, 2, rng, rng.uniform(0.3, 1))[0], 2)[0]
    onsets = song.notes(Role.TUNE)["onset"] if _happens("guide_follows_the_tune", rng) else pattern
    return line(onsets, rng.choice([0.1, 0.25]), int(rng.integers(48, 90)))


def accompaniment_top(song: Song, rng: Generator) -> Array:
    """The highest line of the source's own accompaniment, which is as human as the tune."""
    notes = song.notes(Role.ACCOMPANIMENT)
    notes = notes[top_line(notes, notes["pitch"] >= rng.integers(50, 62))]
    notes["duration"] = np.minimum(notes["duration"], np.diff(notes["onset"], append=np.inf))
    notes["pitch"] += rng.choice([0, 0, 12])
    return notes
