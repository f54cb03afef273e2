"""Whether a file's notes lie on its own tick grid, and how far that grid is shifted."""

from __future__ import annotations

import numpy as np

from score2lead.score import DEFAULT_BPM, Array, Score

_BINS = 480
# How much of the music is expected at each place in an eighth-note pair. Which eighth is the beat is settled later.
_EXPECTED = {0: 1.0, 1 / 2: 0.7, 1 / 4: 0.35, 3 / 4: 0.35, 1 / 3: 0.3, 2 / 3: 0.45, 1 / 6: 0.1, 5 / 6: 0.15}
_SPREAD, NEGLIGIBLE_OFFSET = 0.025, 0.045  # quarter notes


def _accents(score: Score) -> tuple[Array, Array]:
    """Onsets, weighted towards the long and low notes that mark beats."""
    notes = score.notes
    weights = np.sqrt(np.minimum(notes["duration"], 2)) * np.where(notes["pitch"] < 55, 2, 1)
    return np.append(notes["onset"], score.drums["onset"]), np.append(weights, np.full(len(score.drums), 0.5))


def grid_offset(score: Score) -> float | None:
    """Where the beats fall, from -0.5 to 0.5 of a quarter note. None if the music ignores the file's tempo."""
    onsets, weights = _accents(score)
    distinct = len(np.unique(onsets.round(2)))
    regularity = max(
        abs(np.average(np.exp(2j * np.pi * parts * onsets), weights=weights)) for parts in (2, 3, 4, 6, 12)
    )
    if regularity < min(0.25 + 1.5 / np.sqrt(distinct), 0.7):
        return None
    places = np.arange(_BINS) / _BINS
    template = sum(share * np.exp(-0.5 * (_wrapped(places - at) / _SPREAD) ** 2) for at, share in _EXPECTED.items())
    folded = np.bincount(np.round(onsets * _BINS).astype(int) % _BINS, weights, _BINS)
    fits = np.fft.irfft(np.fft.rfft(folded) * np.fft.rfft(template).conj())
    offset = float(_wrapped(places[fits.argmax()]))
    if _only_happens_to_fit(score, onsets - offset, weights):
        return None
    if fits[0] > 0.7 * fits.max() and abs(offset) >= NEGLIGIBLE_OFFSET:
        return 0.0
    residuals = _wrapped((onsets - offset) * 4) / 4
    return offset + float(np.median(residuals[np.abs(residuals) <= max(2 * _SPREAD, np.abs(residuals).min())]))


def has_default_tempo(score: Score) -> bool:
    return bool(np.allclose(60 * np.diff(score.clock.quarters) / np.diff(score.clock.seconds), DEFAULT_BPM))


def _only_happens_to_fit(score: Score, onsets: Array, weights: Array) -> bool:
    """Under the default tempo, steady music at 80, 90 or 160 also lands on sixteenths or triplets, but on all alike."""
    if not has_default_tempo(score) or (score.bars["unit"] > 4).any() or len(onsets) < 24:
        return False

    def strength(*periods: float) -> float:
        return max(abs(np.average(np.exp(2j * np.pi * onsets / period), weights=weights)) for period in periods)

    own = strength(1 / 2, 1, 2)
    has_other_beat = own < 0.3 and strength(3 / 4, 2 / 3, 4 / 3, 5 / 4, 5 / 6, 5 / 3) > 2 * own + 0.1
    return bool(has_other_beat or (strength(3 / 2) > 0.85 and score.bars["beats"][0] % 3))


def _wrapped(turns: Array) -> Array:
    return (turns + 0.5) % 1 - 0.5
