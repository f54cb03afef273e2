"""Rolled chords, scoops, trills and tremolos, each of which a chart writes as one note."""

import numpy as np

from score2lead.score import Array, run_spans

_ROLL = 0.11  # quarter notes between the notes of a rolled chord
# A scoop lasts less than so many quarter notes and so many seconds, and slides by at most a tone into a longer note.
_SCOOP_QUARTERS, _SCOOP_SECONDS, _STEP, _AFTER_A_SCOOP = 0.23, 0.085, 2, 2.5
# Hurried sixteenths, then plain ones, in quarter notes. In a tune with more plain ones, the others are no scoops.
_SIXTEENTHS = (0.16, _SCOOP_QUARTERS, 0.3)
_SHAKE_QUARTERS, _SHAKE_SECONDS = 0.2, 0.13  # between the notes of a trill; sixteenths are written out
_SHORTEST_TRILL = 5  # notes; a mordent has three
_SHORTEST_TREMOLO = 7  # notes, between two keys more than a tone apart; fewer are a figure


def unrolled(notes: Array) -> Array:
    """Notes struck in quick succession and held together all start with the first."""
    gaps = np.diff(notes["onset"])
    is_held = notes["duration"][:-1] > 2.5 * gaps + 0.05
    rolled = np.append(False, (gaps < _ROLL) & is_held)
    return notes["onset"][np.maximum.accumulate(np.arange(len(notes)) * ~rolled)]


def without_shakes(notes: Array, seconds: Array) -> tuple[Array, Array]:
    """Which notes are real, and those notes. A trill, mordent or tremolo becomes one long main note."""
    is_quick = (np.diff(notes["onset"]) < _SHAKE_QUARTERS) & (np.diff(seconds) < _SHAKE_SECONDS)
    returns = is_quick[:-1] & is_quick[1:] & (notes["pitch"][:-2] == notes["pitch"][2:])
    is_step = is_quick & (np.abs(np.diff(notes["pitch"])) <= _STEP)
    real, plain = np.ones(len(notes), bool), notes.copy()
    for first, last in ((run.start, run.stop + 1) for run in run_spans(returns) if returns[run.start]):
        is_long = last - first + 1 >= (_SHORTEST_TRILL if is_step[first] else _SHORTEST_TREMOLO)
        is_in_a_run = is_step[max(first - 1, 0) : first].any() or is_step[last : last + 1].any()
        if is_long or (is_step[first] and not is_in_a_run):
            pair = notes["pitch"][first : first + 2]  # a trill may start above its note, and a tremolo below
            main = first + is_long * (pair.argmin() if is_step[first] else pair.argmax())
            resolves = notes["pitch"][last] != notes["pitch"][main] and notes["duration"][last] > _SHAKE_QUARTERS
            own = np.arange(first, last + 1 - resolves)
            real[own] = own == main
            start, release = notes["onset"][first], (notes["onset"][own] + notes["duration"][own])[-1]
            plain["onset"][main], plain["duration"][main] = start, release - start
    return real, plain[real]


def without_scoops(notes: Array, seconds: Array) -> tuple[Array, Array]:
    """Which notes are real, and when. A note begins with its scoop where that, and not the note, is on the beat."""
    onsets = notes["onset"]
    gaps = np.diff(onsets)
    hurried, sixteenths = np.histogram(gaps, _SIXTEENTHS)[0]
    longest = _SIXTEENTHS[0] if sixteenths > hurried else _SCOOP_QUARTERS
    is_scoop = (gaps < longest) & (np.diff(seconds) < _SCOOP_SECONDS)
    is_scoop &= (np.abs(np.diff(notes["pitch"])) <= _STEP) & (notes["duration"][1:] > _AFTER_A_SCOOP * gaps)
    is_scoop &= np.append(np.inf, gaps)[:-1] > 1.5 * gaps  # and not the end of a run
    off_the_beat = np.abs(onsets * 2 - np.round(onsets * 2))
    begins_early = np.append(False, is_scoop & (off_the_beat[:-1] < off_the_beat[1:]))
    real = np.append(~is_scoop, True)
    return real, onsets[np.arange(len(onsets)) - begins_early][real]
