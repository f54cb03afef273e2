"""Whether a file's notes lie on its own tick grid, and how far that grid is shifted."""

from statistics import fmean

import numpy as np

from score2lead.score import DEFAULT_BPM, Array, Score

_BINS = 480
# How much of the music is expected at each place in an eighth-note pair. Which eighth is the beat is settled later.
_EXPECTED = {0: 1.0, 1 / 2: 0.7, 1 / 4: 0.35, 3 / 4: 0.35, 1 / 3: 0.3, 2 / 3: 0.45, 1 / 6: 0.1, 5 / 6: 0.15}
_SPREAD, NEGLIGIBLE_OFFSET = 0.025, 0.045  # quarter notes
_LONGEST_ACCENT = 2  # quarter notes; longer notes mark a beat no more
_BASS_BELOW, _BASS_WEIGHT, _DRUM_WEIGHT = 55, 2.0, 0.5
_GRID_STEPS = (1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 12)  # quarter notes
# A grid's strength must reach the first number, plus what few onsets reach by luck, but never more than the last.
_LEAST_STRENGTH, _LUCK, _ENOUGH_STRENGTH = 0.25, 1.5, 0.7
_FIRM_GRID = 0.5  # sequenced files exceed this strength, even where they were played in
_PASSAGES, _SAME_SHIFT = 8, 0.75  # under one shift, the whole keeps at least this share of its passages' strength
_GOOD_ENOUGH_FIT = 0.7  # of the best shift's fit, at which the file's own grid stays
_FEWEST_ONSETS = 24  # to tell another tempo from a rhythm
_OWN_BEATS, _OTHER_BEATS = (1 / 2, 1, 2), (3 / 4, 2 / 3, 4 / 3, 5 / 4, 5 / 6, 5 / 3)  # quarter notes
_WEAK_BEAT, _CLEAR_LEAD, _UNMISTAKABLE_BEAT = 0.3, 0.1, 0.85  # strengths


def _accents(score: Score) -> tuple[Array, Array]:
    """Onsets, weighted towards the long and low notes that mark beats."""
    notes, hits = score.notes, score.drums["onset"]
    weights = np.sqrt(np.minimum(notes["duration"], _LONGEST_ACCENT))
    weights *= np.where(notes["pitch"] < _BASS_BELOW, _BASS_WEIGHT, 1)
    return np.append(notes["onset"], hits), np.append(weights, np.full(len(hits), _DRUM_WEIGHT))


def _strength(onsets: Array, weights: Array, periods: tuple[float, ...]) -> float:
    """From 0 to 1, how well the onsets keep to the best of these periods."""
    return max(abs(np.average(np.exp(2j * np.pi * onsets / period), weights=weights)) for period in periods)


def grid_offset(score: Score) -> float | None:
    """Where the beats fall, from -0.5 to 0.5 of a quarter note. None if the music ignores the file's tempo."""
    onsets, weights = _accents(score)
    luck = _LUCK / np.sqrt(len(np.unique(onsets.round(2))))
    strength = _strength(onsets, weights, _GRID_STEPS)
    if strength < min(_LEAST_STRENGTH + luck, _ENOUGH_STRENGTH) or _drifts(onsets, weights, strength):
        return None
    places = np.arange(_BINS) / _BINS
    template = sum(share * np.exp(-0.5 * (_wrapped(places - at) / _SPREAD) ** 2) for at, share in _EXPECTED.items())
    folded = np.bincount(np.round(onsets * _BINS).astype(int) % _BINS, weights, _BINS)
    fits = np.fft.irfft(np.fft.rfft(folded) * np.fft.rfft(template).conj())
    offset = float(_wrapped(places[fits.argmax()]))
    if _only_happens_to_fit(score, onsets - offset, weights):
        return None
    if fits[0] > _GOOD_ENOUGH_FIT * fits.max() and abs(offset) >= NEGLIGIBLE_OFFSET:
        return 0.0
    residuals = _wrapped((onsets - offset) * 4) / 4  # from the nearest sixteenth
    return offset + float(np.median(residuals[np.abs(residuals) <= max(2 * _SPREAD, np.abs(residuals).min())]))


def _drifts(onsets: Array, weights: Array, strength: float) -> bool:
    """A band at nearly the file's tempo keeps to the grid in each passage, but at another shift in each."""
    if strength > _FIRM_GRID or len(onsets) < _PASSAGES * _FEWEST_ONSETS:
        return False
    passages = np.array_split(np.argsort(onsets), _PASSAGES)
    return strength < _SAME_SHIFT * fmean(_strength(onsets[rows], weights[rows], _GRID_STEPS) for rows in passages)


def is_in_triplets(score: Score) -> bool:
    """Whether its beats are the file's quarter notes, and divide in three sooner than in two."""
    in_three, in_two = (_strength(*_accents(score), periods) for periods in ((1 / 3,), (1 / 2, 1 / 4)))
    # Notes on the beat suit both, so the lead is measured against the rest.
    return in_three - in_two > _CLEAR_LEAD * (1 - in_two) and grid_offset(score) is not None


def has_default_tempo(score: Score) -> bool:
    return bool(np.allclose(60 * np.diff(score.clock.quarters) / np.diff(score.clock.seconds), DEFAULT_BPM))


def _only_happens_to_fit(score: Score, onsets: Array, weights: Array) -> bool:
    """Under the default tempo, steady music at 80, 90 or 160 also lands on sixteenths or triplets, but on all alike."""
    if not has_default_tempo(score) or (score.bars["unit"] > 4).any() or len(onsets) < _FEWEST_ONSETS:
        return False
    own, other, dotted = (_strength(onsets, weights, periods) for periods in (_OWN_BEATS, _OTHER_BEATS, (3 / 2,)))
    has_other_beat = own < _WEAK_BEAT and other > 2 * own + _CLEAR_LEAD
    return bool(has_other_beat or (dotted > _UNMISTAKABLE_BEAT and score.bars["beats"][0] % 3))


def _wrapped(turns: Array) -> Array:
    return (turns + 0.5) % 1 - 0.5
