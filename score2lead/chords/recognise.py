"""From the harmony network's outputs to chords that change where a player would change."""

import numpy as np

from score2lead.arrays import log_softmax, moving_sum, sigmoid, sticky_path, tally
from score2lead.features.harmony import frame_times, sounding_tones
from score2lead.features.outputs import HarmonyLogits
from score2lead.score import CHORD, Array, Score, index_at, metrical_levels, run_spans, run_starts
from score2lead.vocabulary import CHORD_TONES, NAMES, NO_CHORD_CLASS, SEMITONES, TRIAD, WITHOUT_TENSIONS

_MAJOR, _MINOR, _POWER_CHORD = map(NAMES.index, ("", "m", "5"))
_FOREIGN_BASSES = {"": (2, 10, 11), "m": (2, 5, 10), "m7": (5,)}  # in semitones, besides a chord's own tones
# Costs are in nats. By metrical level, a change is cheapest on a downbeat, and dearest between beats.
_CHANGE_COST = np.array([0.1, 0.3, 0.6, 2.0, 4.0, 4.0])
# Those hold at a usual tempo. They grow with the square of the tempo, since a player needs time to change.
_USUAL_BPM, _HASTE_RANGE = 105, (0.3, 2.0)
_UNEXPECTED_CHANGE_WEIGHT = 0.3  # of the network's surprise at a change in that frame
_SLASH_COST = 0.2  # a frame
_NEVER_HEARD = 5.0  # a chord that never comes this near to the surest one is left out of the search, to save time
_RECOLOURING_NATS = 4.0  # what a seventh or sixth must gain to come or go under one triad
_LEAST_POWER_SHARE = 0.25  # of a song; fewer bare fifths are only thin voicings of its triads
_DISTORTED_GUITARS = (29, 30)  # General MIDI programs
_FEWEST_THIRDS = 0.03  # of the time under bare fifths; fewer are passing notes
# A third that is not played is taken on trust, unless within so many frames it sounds under this share of the other.
_PASSAGE_FRAMES, _RARE_THIRD = 64, 0.1
_HELD_SHARE = 0.2  # of its chord's length, for which the accompaniment must sound a tension


class ChordChances:
    """Log chances for each frame. Tensions are left out of the search: a chord's chance includes all of its own."""

    def __init__(self, logits: HarmonyLogits) -> None:
        frames, plain = len(logits.quality), WITHOUT_TENSIONS[logits.classes]
        joint = log_softmax(np.column_stack([logits.quality.reshape(frames, -1), logits.no_chord]))
        self.of_class, self.no_chord = joint[:, :-1].reshape(frames, 12, -1), joint[:, -1]
        self.plain = np.unique(plain)
        members = (plain[:, None] == self.plain).astype(np.float32)
        chances = np.exp(self.of_class).reshape(12 * frames, -1) @ members  # as one product, not one a frame
        self.of_plain = np.log(chances + np.float32(1e-30)).reshape(frames, 12, -1)  # [frames, roots, plain classes]
        self.of_bass = log_softmax(logits.bass) - np.float32(_SLASH_COST) * (np.arange(12) > 0)


def recognise_chords(score: Score, logits: HarmonyLogits) -> Array:
    """CHORD rows from time 0, one for each change."""
    return decoded_chords(score, logits, ChordChances(logits))


def decoded_chords(score: Score, logits: HarmonyLogits, chances: ChordChances) -> Array:
    times = frame_times(score)
    surprise = np.logaddexp(0, -logits.change)
    haste = np.clip((score.clock.typical_bpm(0, score.end) / _USUAL_BPM) ** 2, *_HASTE_RANGE)
    costs = haste * _CHANGE_COST[metrical_levels(score.bars, times)] + _UNEXPECTED_CHANGE_WEIGHT * surprise
    frames = _best_chords(chances, costs, chances.plain)
    if 0 < np.mean(frames["quality"] == _POWER_CHORD) < _LEAST_POWER_SHARE:
        frames = _best_chords(chances, costs, np.setdiff1d(chances.plain, _POWER_CHORD))
    frames["start"] = times
    if logits.accompaniment is not None:
        sounding = sounding_tones(score)
        frames["bass"] = _with_struck_basses(frames, score.notes)
        frames["quality"] = _with_or_without_thirds(frames)
        frames["quality"] = _major_or_minor(frames, chances, score, sounding)
        frames["quality"] = _steadied(frames, chances, costs)
        frames["quality"] = _without_invented_tones(frames, chances, sounding)
        frames["quality"] = _with_tensions(frames, chances, logits.classes, sigmoid(logits.accompaniment))
    return frames[_changes(frames)]


def _changes(frames: Array) -> Array:
    return run_starts(frames["root"], frames["quality"], frames["bass"])


def _best_chords(chances: ChordChances, costs: Array, qualities: Array) -> Array:
    """A CHORD row for each frame, with one of these qualities."""
    shapes = [
        (place, bass)
        for place, quality in enumerate(chances.plain)
        if quality in qualities
        for bass in (*SEMITONES[quality], *_FOREIGN_BASSES.get(NAMES[quality], ()))
    ]
    places, basses = np.array(shapes).T
    peaks = chances.of_plain.max(0)[:, places] + chances.of_bass.max(0)[:, basses]
    roots, shape = np.nonzero(peaks > peaks.max() - _NEVER_HEARD)
    places, basses = places[shape], basses[shape]
    choices = np.zeros(len(roots) + 1, CHORD)
    choices["quality"] = np.append(chances.plain[places], NO_CHORD_CLASS)
    choices["root"][:-1], choices["bass"][:-1] = roots, (roots + basses) % 12
    named = chances.of_plain[:, roots, places] + chances.of_bass[:, roots, basses]
    return choices[sticky_path(np.column_stack([named, chances.no_chord]), costs)]


def _with_struck_basses(frames: Array, notes: Array) -> Array:
    """Each frame's bass. Under one chord it moves only where someone strikes the new note, give or take a frame."""
    struck = tally(index_at(frames["start"], notes["onset"]), notes["pitch"] % 12, (len(frames), 12))
    is_struck = moving_sum(struck, 1, 1)[np.arange(len(frames)), frames["bass"]] > 0
    stands = run_starts(frames["root"], frames["quality"]) | (_changes(frames) & is_struck)
    return frames["bass"][np.maximum.accumulate(np.arange(len(frames)) * stands)]


def _with_or_without_thirds(frames: Array) -> Array:
    """Each frame's class. A third that comes and goes over one root is no change: the longer reading holds."""
    qualities, is_bare = frames["quality"].copy(), frames["quality"] == _POWER_CHORD
    for span in run_spans(frames["root"], frames["quality"] == NO_CHORD_CLASS) if is_bare.any() else ():
        full = np.flatnonzero(~is_bare[span])
        nearest = full[index_at(full, np.arange(span.stop - span.start))] if len(full) else full
        qualities[span] = qualities[span][nearest] if 2 * len(full) >= span.stop - span.start else _POWER_CHORD
    return qualities


def _major_or_minor(frames: Array, chances: ChordChances, score: Score, sounding: Array) -> Array:
    """Each frame's class. Power chords are the distorted guitar's idiom. Any other band is told the third, unless no
    part ever gives one. All of a song's chords on one root decide together, so that G and Gm do not alternate."""
    each, roots, is_bare = np.arange(len(frames)), frames["root"].astype(int), frames["quality"] == _POWER_CHORD
    thirds = sounding[each[:, None], (roots[:, None] + [3, 4]) % 12]
    if not is_bare.any() or thirds[is_bare].any(1).mean() < _FEWEST_THIRDS:
        return frames["quality"]
    guitars = [index for index, part in enumerate(score.parts) if part.program in _DISTORTED_GUITARS]
    if sounding_tones(score, np.isin(score.notes["part"], guitars))[is_bare].any(1).mean() >= _LEAST_POWER_SHARE:
        return frames["quality"]
    odds = np.tanh(chances.of_plain[each, roots, _MAJOR] - chances.of_plain[each, roots, _MINOR])
    is_major = np.bincount(roots, odds)[roots] > 0
    return np.where(is_bare, np.where(is_major, _MAJOR, _MINOR), frames["quality"])


def _steadied(frames: Array, chances: ChordChances, costs: Array) -> Array:
    """Each frame's class, chosen again wherever one triad is held and only its colour changes."""
    qualities, triads = frames["quality"].copy(), TRIAD[frames["quality"]]
    for span in run_spans(frames["root"], triads, frames["bass"]):
        if len(used := np.unique(qualities[span])) > 1:
            choices = chances.of_plain[span, frames["root"][span.start]][:, np.searchsorted(chances.plain, used)]
            qualities[span] = used[sticky_path(choices, costs[span] + _RECOLOURING_NATS)]
    return qualities


def _without_invented_tones(frames: Array, chances: ChordChances, sounding: Array) -> Array:
    """Each frame's class. A chord may lack its root and fifth, and a third that the music around it has.
    One that names any other tone which nobody plays gives way to the likeliest on its root that does not."""
    changes = _changes(frames)
    firsts, chord = np.flatnonzero(changes), np.cumsum(changes) - 1
    roots, own = frames["root"].astype(int), frames["quality"][firsts]
    heard, nearby = (
        np.take_along_axis(np.add.reduceat(rows, firsts, dtype=float), (roots[firsts, None] + np.arange(12)) % 12, 1)
        for rows in (sounding, moving_sum(sounding, _PASSAGE_FRAMES, _PASSAGE_FRAMES))
    )
    may_name = (heard > 0) | np.isin(np.arange(12), (0, 7))
    for third, other in ((3, 4), (4, 3)):
        may_name[:, third] |= (heard[:, other] == 0) & (nearby[:, third] >= _RARE_THIRD * nearby[:, other])
    is_invented = ~may_name @ CHORD_TONES.T  # [chords, classes]
    totals = np.add.reduceat(chances.of_plain[np.arange(len(frames)), roots], firsts)
    allowed = ~is_invented[:, chances.plain] & ((chances.plain != _POWER_CHORD) | (own == _POWER_CHORD).any())
    likeliest = chances.plain[np.where(allowed, totals, -np.inf).argmax(1)]
    return np.where(is_invented[np.arange(len(own)), own], likeliest, own)[chord]


def _with_tensions(frames: Array, chances: ChordChances, classes: Array, accompaniment: Array) -> Array:
    """Each frame's class, with the likeliest tensions among those that the accompaniment holds under its chord."""
    changes = _changes(frames)
    firsts, chord = np.flatnonzero(changes), np.cumsum(changes) - 1
    roots, plain, each = frames["root"].astype(int), frames["quality"][firsts], np.arange(len(frames))
    above_root = accompaniment[each[:, None], (roots[:, None] + np.arange(12)) % 12]
    is_held = np.add.reduceat(above_root, firsts) >= _HELD_SHARE * np.bincount(chord)[:, None]
    is_held[np.arange(len(firsts)), (frames["bass"] - roots)[firsts] % 12] = False  # the slash already names it
    tensions = CHORD_TONES[classes] & ~CHORD_TONES[WITHOUT_TENSIONS[classes]]
    allowed = (WITHOUT_TENSIONS[classes] == plain[:, None]) & ~(~is_held @ tensions.T)
    totals = np.where(allowed, np.add.reduceat(chances.of_class[each, roots], firsts), -np.inf)
    return np.where(allowed.any(1), classes[totals.argmax(1)], plain)[chord]
