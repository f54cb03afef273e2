"""Telling when several channels of one track are one player's. Each channel is given as its PRESS rows."""

from collections.abc import Sequence

import numpy as np

from score2lead.score import Array

_FRETTED = range(24, 40)
_FEWEST_STRINGS = 4  # fewer channels that play together are more likely a duet or an echo
_FEWEST_DEALT = 5  # channels; fewer in one register may be the voices of a round
_MOST_OVERLAPS = 0.1  # of the notes of a single line
_BY_CHANCE = 4.0  # the F ratio of the channels' pitches, which is about 1 by chance and in the hundreds for real parts


def joined(channels: Sequence[Array]) -> Array:
    return np.sort(np.concatenate(channels), order="start")


def are_one_player(channels: Sequence[Array], program: int) -> bool:
    """Guitar controllers and tablature give each string a channel, and a tuning by pitch bends each pitch class."""
    strummed = program in _FRETTED and len(channels) >= _FEWEST_STRINGS and all(map(_is_one_line, channels))
    classes = np.concatenate([np.unique(each["pitch"] % 12) for each in channels])
    tuned = _FEWEST_DEALT <= len(channels) == len(classes) == len(set(classes))
    return strummed or tuned or _take_turns(channels) or _is_one_line(joined(channels))


def takes_its_turn(channel: Array, others: Sequence[Array]) -> bool:
    """Whether it is one more of the channels that an MPE keyboard deals its notes to, as channel 10 is."""
    return _take_turns(others) and 2 * len(channel) >= min(map(len, others)) and _take_turns([*others, channel])


def _take_turns(channels: Sequence[Array]) -> bool:
    """Each note goes to the next free channel, so a channel says nothing about its register."""
    if len(channels) < _FEWEST_DEALT or not all(map(_is_one_line, channels)):
        return False
    pitches = np.concatenate(channels)["pitch"]
    within = sum(len(each) * each["pitch"].var() for each in channels)
    between = len(pitches) * pitches.var() - within
    return bool(between * (len(pitches) - len(channels)) < _BY_CHANCE * within * (len(channels) - 1))


def _is_one_line(presses: Array) -> bool:
    overlaps = 2 * presses["start"][1:] < (presses["start"] + presses["end"])[:-1]
    return bool(overlaps.sum() <= _MOST_OVERLAPS * len(presses))
