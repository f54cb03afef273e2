"""Tracks and channels to parts: instruments, kits and sound effects."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from score2lead import limits
from score2lead.read.midi_channels import Channel, Channels, Use
from score2lead.read.midi_events import Track
from score2lead.read.midi_notes import TimeAxis, lasting_bends, pedalled_ends, presses_of
from score2lead.read.midi_players import are_one_player, joined, takes_its_turn
from score2lead.read.midi_text import Names
from score2lead.score import Array

_KIT_NAME = re.compile(
    r"(?<![a-z])((?<!steel )drums?|drum ?(kit|set)|drms?|kit|perc(ussions?|usi[oó]n|ussioni)?|schlagzeug|batt?eri[ae]"
    r"|kick|snare|hi.?hats?|cymbals?|toms|congas?|bongos?|shaker|tambourine)(?![a-z])|ドラム|鼓|드럼|барабан|ударные"
)
_TUNED_PERCUSSION = frozenset({9, 10, 11, 12, 13, 14, 17, 47, 108, 112, 114})  # programs that are no kit's number
_KIT_KEYS = (35, 36, 37, 38, 39, 40, 42, 44, 46, 49, 51, 53, 54, 57, 59)  # kicks, snares, hi-hats and cymbals
_FEW_DRUMS, _KIT_SHARE = 3, 0.75  # this share of a kit's notes is on those keys, or on this few others

_LOWEST_AUDIBLE = 12  # 16 Hz
_LOWEST_PART = 24  # 33 Hz; no part of the music stays below this
_KEYSWITCH_GAP, _KEYSWITCH_SPAN = 12, 18  # semitones: a narrow block of keys, well apart from the music
_PIANO_RANGE = (21, 108)
_RANGES = dict.fromkeys([40, 41, 56, 59, 64, 65, 68, 69, *range(71, 80)], (36, 108))  # high strings and winds
_RANGES |= dict.fromkeys([*range(32, 38), 43, 58, 70], (21, 83))  # basses, tuba and bassoon


@dataclass(frozen=True)
class Voice:
    """What one player plays: as a rule, one track on one channel."""

    track: int
    name: str
    presses: Array  # PRESS rows
    program: int
    volume: int
    use: Use


def voices_of(tracks: list[Track], names: Names, quarters: TimeAxis) -> list[Voice]:
    channels, notes = Channels(tracks), 0
    voices: list[Voice] = []
    for index, track in enumerate(tracks):
        found: list[Voice] = []
        for number, presses in presses_of(track).items():
            limits.require(notes := notes + len(presses), limits.NOTES, "notes")
            name = names.get((index, number)) or names.get((index, None), "")
            found += _voices_on(channels.heard_by(index, number), presses, index, name, quarters)
        voices += _with_channels_joined(found)
    return _without_keyswitch_tracks(voices)


def _voices_on(channel: Channel, presses: Array, track: int, name: str, quarters: TimeAxis) -> Iterator[Voice]:
    """A channel may turn from a sound effect or a kit into an instrument, so each note is judged when it starts."""
    uses = channel.use.at(presses["start"])
    for use in map(Use, np.unique(uses)):
        played = presses[uses == use]
        programs = channel.program.at(played["start"])
        program = int(np.bincount(programs).argmax())
        volume = int(channel.volume.at(played["start"][len(played) // 2]))
        voice = Voice(track, name, played, program, volume, use)
        if use != Use.PITCHED:
            yield voice
        elif _is_named_kit(voice):
            yield replace(voice, use=Use.DRUMS)
        else:
            playable = _RANGES.get(program, _PIANO_RANGE) if (programs == program).all() else _PIANO_RANGE
            music = played[(played["end"] > played["start"]) & ~_keyswitches(played["pitch"], *playable)]
            if len(music):
                yield replace(voice, presses=_as_sounded(music, channel, quarters))


def _as_sounded(presses: Array, channel: Channel, quarters: TimeAxis) -> Array:
    sounded = presses.copy()
    moved = channel.shift.at(presses["start"]) + lasting_bends(presses, channel.bend)
    sounded["pitch"] = np.clip(presses["pitch"] + moved, 0, 127)
    sounded["end"] = pedalled_ends(sounded, channel.pedal, quarters)
    return sounded


def _is_named_kit(voice: Voice) -> bool:
    if voice.program in _TUNED_PERCUSSION or not _KIT_NAME.search(voice.name.casefold()):
        return False
    counts = np.bincount(voice.presses["pitch"], minlength=128)
    return bool(max(counts.take(_KIT_KEYS).sum(), np.sort(counts)[-_FEW_DRUMS:].sum()) >= _KIT_SHARE * counts.sum())


def _keyswitches(pitches: Array, lowest: int, highest: int) -> Array:
    """The notes that choose a sample library's articulation, on keys that the instrument does not have."""
    keys = np.unique(pitches)
    blocks = np.split(keys, np.flatnonzero(np.diff(keys) >= _KEYSWITCH_GAP) + 1)
    switches = (pitches < _LOWEST_AUDIBLE) & (keys[-1] >= _LOWEST_PART)
    beyond = [block for block in blocks if block[0] < lowest or block[-1] > highest]
    # A part that is all out of range was only written in the wrong octave.
    for block in beyond if len(beyond) < len(blocks) else ():
        if block[-1] - block[0] <= _KEYSWITCH_SPAN:
            switches |= np.isin(pitches, block)
    return switches


def _without_keyswitch_tracks(voices: list[Voice]) -> list[Voice]:
    kept = [voice for voice in voices if voice.use != Use.PITCHED or voice.presses["pitch"].max() >= _LOWEST_PART]
    return kept if any(voice.use == Use.PITCHED for voice in kept) else voices


def _with_channels_joined(voices: list[Voice]) -> list[Voice]:
    """Of one track's voices, those that are one player's become one."""
    alike = defaultdict(list)
    for index, voice in enumerate(voices):
        if voice.use == Use.PITCHED:
            alike[voice.name, voice.program].append(index)
    kept = dict(enumerate(voices))
    for (_, program), indices in alike.items():
        channels = [voices[index].presses for index in indices]
        if len(channels) > 1 and are_one_player(channels, program):
            kits = [at for at, each in kept.items() if each.use == Use.DRUMS and takes_its_turn(each.presses, channels)]
            channels += [kept.pop(index).presses for index in kits]
            kept[indices[0]] = replace(voices[indices[0]], presses=joined(channels))
            for index in indices[1:]:
                del kept[index]
    return list(kept.values())
