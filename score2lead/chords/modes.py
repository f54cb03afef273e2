"""Which note of a signature's scale is the tonic."""

import numpy as np

from score2lead.pitches import Key, pitch_class
from score2lead.score import Array
from score2lead.vocabulary import CHORD_TONES, is_named

_MINOR_THIRD = CHORD_TONES[:, 3] & ~CHORD_TONES[:, 4]
_LAST_CHORD_SHARE = 0.15  # of the whole passage, added to its last chord in judging between major and minor
# A root on which a passage opens and closes is its home, if it lasts so many times as long as any other.
_HOME_LEAD = 1.2
_MAJOR_SIXTHS = 1.5  # for each minor one, from which a minor piece is Dorian; fewer lead up to its leading note
_FEWEST_SIXTHS = 0.03  # of the notes; fewer tell nothing
_MINOR_THIRDS = 5.0  # for each major one; with fewer, the major sixths belong to a passage in the major key


def key_under(fifths: int, chords: Array, start: float, end: float) -> Key:
    """The key of a passage with this signature."""
    lengths = np.diff(np.clip(np.append(chords["start"], end), start, end))
    chords, lengths = (each[is_named(chords["quality"]) & (lengths > 0)] for each in (chords, lengths))
    if not len(chords):
        return Key(fifths)
    roots, is_minor, is_major = chords["root"], _MINOR_THIRD[chords["quality"]], CHORD_TONES[chords["quality"], 4]
    home = _home(roots, lengths)

    def time_on(key: Key) -> float:  # a power chord suits either third
        return lengths[(roots == pitch_class(key.tonic)) & ~(is_major if key.minor else is_minor)].sum()

    for key in (Key.in_mode(fifths, mode) for mode in ("minor", "dorian", "mixolydian")):
        if home == pitch_class(key.tonic) and (not key.modal or 2 * time_on(key) > lengths[roots == home].sum()):
            return key
    lengths[-1] += _LAST_CHORD_SHARE * lengths.sum()
    return max(Key(fifths), Key(fifths, minor=True), key=time_on)


def _home(roots: Array, lengths: Array) -> int | None:
    time = np.bincount(roots, lengths, 12)
    is_home = roots[0] == roots[-1] and time[roots[0]] >= _HOME_LEAD * np.delete(time, roots[0]).max()
    return int(roots[0]) if is_home else None


def dorian_where_it_fits(key: Key, notes: Array) -> Key:
    """A minor piece whose sixth is mostly major needs fewer accidentals with a flat less."""
    shares = np.bincount((notes["pitch"].astype(int) - pitch_class(key.tonic)) % 12, minlength=12) / len(notes)
    is_dorian = shares[9] >= max(_MAJOR_SIXTHS * shares[8], _FEWEST_SIXTHS) and shares[3] >= _MINOR_THIRDS * shares[4]
    return Key.in_mode(key.fifths + 1, "dorian") if is_dorian and key.mode == "minor" and key.fifths < 6 else key
