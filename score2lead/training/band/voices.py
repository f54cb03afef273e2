"""The front line of an arrangement: the tune, the voices that go with it, and what leads while it rests."""

import numpy as np

from score2lead.score import Array
from score2lead.selection.rests import rests_at, top_line
from score2lead.training.band import players
from score2lead.training.band.compose import improvised
from score2lead.training.band.ensemble import LEADS, LINES, RIFFS, SOLOS, Band
from score2lead.training.band.song import Song
from score2lead.training.odds import odds
from score2lead.training.piece import LONG_REST, SHORT_REST, Role

_happens = odds({
    "thickened": 0.25, "doubled": 0.3, "echoed": 0.06, "accompanies_in_turn": 0.4, "close_harmony": 0.12,
    "harmony_on_top": 0.4, "plays_its_own_interludes": 0.25, "borrowed_introduction": 0.5, "solo": 0.6,
    "obbligato": 0.25,
})  # fmt: skip
_LEVELS = (2, 1.5, 1.5, 1.5, 1, 1, 1, 0.5, 0.5, -0.5)  # the tune is nearly always mixed to the front
_PHRASE_GAP = 1.5  # quarter notes between onsets, at which another instrument may take the tune over
_BETWEEN_TURNS = (players.pad, players.comping, players.riff, players.counter_line, players.fills)


def add_thickened(band: Band, song: Song, part: int, tune: Array, thick: bool) -> None:
    """The tune, perhaps with notes that its own player strikes beneath it in some sections."""
    rng, under = band.rng, tune[:0]
    if thick:
        under = np.concatenate([players.harmony_voice(song, tune, rng) for _ in range(rng.choice([1, 1, 2]))])
        under = song.in_some_sections(under, rng.choice([0.4, 0.7, 1]), rng)
        under["pitch"] -= 12 * (under["pitch"] >= tune["pitch"][np.searchsorted(tune["onset"], under["onset"])])
    band.play(part, np.concatenate([tune, under]), np.repeat([Role.TUNE, Role.ACCOMPANIMENT], [len(tune), len(under)]))


def add_voices(band: Band, song: Song, tune: Array) -> None:
    """The tune, perhaps passed between instruments, with its doublings, echo and harmony voices."""
    rng, level = band.rng, band.rng.choice(_LEVELS)
    if _happens("close_harmony", rng):
        _add_close_harmony(band, song, tune, level)
        return
    _add_singers(band, song, tune, level)
    if _happens("doubled", rng):
        double = song.in_some_sections(tune, rng.choice([0.4, 1]), rng)
        double["pitch"] += rng.choice([-12, 0, 0, 12])
        band.add(double, LEADS + RIFFS, Role.TUNE, level - 1)
    if _happens("echoed", rng):
        echo = tune.copy()
        echo["onset"] += rng.choice([0.25, 0.5, 0.75])
        band.add(echo, [band.parts[0].program], level=level - 3)
    for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2])):
        voices = np.concatenate([players.harmony_voice(song, tune, rng) for _ in range(rng.choice([1, 1, 2]))])
        notes = song.in_some_sections(voices, rng.choice([0.3, 0.5, 0.7]), rng)
        joins_in = (notes["onset"] + 1) // (song.bar * rng.choice([1, 2, 4])) % 2 >= rng.choice([0, 0, 1])
        band.add(notes[joins_in], [*LEADS, *[52, 53, 54, band.parts[0].program] * 6], level=level - 1.3)


def _add_singers(band: Band, song: Song, tune: Array, level: float) -> None:
    rng = band.rng
    singers = int(rng.choice([1] * 7 + [2, 2, 3]))
    opens = np.diff(tune["onset"], prepend=0) >= _PHRASE_GAP
    phrase_starts = np.maximum.accumulate(np.arange(len(tune)) * opens)
    singer_of = rng.integers(singers, size=song.SECTIONS)
    singer, take_turns = singer_of[song.section_of(tune[phrase_starts])], _happens("accompanies_in_turn", rng)
    for index in np.unique(singer):
        part, own = band.seat(LEADS, level), tune[singer == index]
        add_thickened(band, song, part, own, _happens("thickened", rng))
        if take_turns and singers > 1:
            notes = band.beneath_the_tune(_BETWEEN_TURNS[rng.integers(len(_BETWEEN_TURNS))](song, rng))
            band.play(part, notes[(singer_of[song.section_of(notes)] != index) & (rests_at(notes, own) > SHORT_REST)])


def _add_close_harmony(band: Band, song: Song, tune: Array, level: float) -> None:
    """Equal voices in one rhythm, as a horn section or a vocal group has them. The highest is heard as the tune.

    That one may be a made-up voice, or the scorer would tell them apart by how they were made."""
    rng = band.rng
    top = players.harmony_voice(song, tune, rng, 2) if _happens("harmony_on_top", rng) else None
    voices = [tune] if top is None else [top, tune]
    voices += [players.harmony_voice(song, tune, rng, steps) for steps in (-2, -5, -7)[: rng.integers(1, 4)]]
    first, alike = band.seat(LEADS, level), rng.integers(2)
    band.play(first, voices[0], Role.TUNE)
    for voice in voices[1:4]:
        lower = song.in_some_sections(voice[voice["pitch"] < voices[0]["pitch"]], rng.choice([0.7, 1, 1]), rng)
        band.play(band.seat_beside(first) if alike else band.seat(LEADS, level - 0.4), lower)


def add_interludes(band: Band, song: Song, tune: Array) -> None:
    """What leads in the tune's long rests, and the lines that go on against it."""
    rng, source = band.rng, song.piece
    bridge_parts = source.score.notes["part"][np.isin(source.roles, (Role.LEAD, Role.INTERLUDE))]
    second = source.score.notes[np.isin(source.score.notes["part"], bridge_parts) & (source.roles != Role.TUNE)]
    if not len(second):
        solo = improvised(song, rng)
        solo = solo[(rests_at(solo, tune) >= 4 * song.bar) & _happens("solo", rng)]
        intro = _last_bars_as_introduction(song, tune) if _happens("borrowed_introduction", rng) else tune[:0]
        second = np.concatenate([intro, solo[(solo["onset"] > tune["onset"][0]) | (not len(intro))]])
    rest, is_top = rests_at(second, tune), top_line(second, np.ones(len(second), bool))
    roles = np.select([is_top & (rest >= LONG_REST), is_top & (rest >= SHORT_REST)], [Role.LEAD, Role.INTERLUDE])
    player = rng.integers(rng.integers(1, 4), size=song.SECTIONS)[song.section_of(second)]
    if _happens("plays_its_own_interludes", rng):
        band.play(0, second[rest >= LONG_REST], roles[rest >= LONG_REST])
        player[rest >= LONG_REST] = -1
    for index in np.unique(player[player >= 0]):
        band.add(second[player == index], LEADS + LINES + SOLOS, roles[player == index], 0.2)
    if _happens("obbligato", rng):
        notes = band.beneath_the_tune(song.in_some_sections(improvised(song, rng), rng.choice([0.4, 0.7]), rng))
        band.add(notes, SOLOS, np.where(rests_at(notes, tune) >= SHORT_REST, Role.INTERLUDE, Role.ACCOMPANIMENT), -0.5)


def _last_bars_as_introduction(song: Song, tune: Array) -> Array:
    intro = tune.copy()
    intro["onset"] -= (tune["onset"][-1] // song.bar + 1 - tune["onset"][0] // song.bar) * song.bar
    return intro[(intro["onset"] >= 0) & (intro["onset"] < tune["onset"][0] - 0.5)]
