"""How a line was played: how late, how evenly and with how much swing. Times are in beats."""

from typing import NamedTuple

import numpy as np

from score2lead.marks import SWING, SWING_16THS
from score2lead.score import Array

_BINS = 48
_LAGS, _SPREADS = np.arange(-4, 7) / _BINS, np.array([0.014, 0.025, 0.04, 0.06, 0.085])
_USUAL_LAG = 0.05
# Where notes fall in a beat, with their usual shares.
_BINARY, _TRIPLETS = {0: 0.52, 1 / 2: 0.3, 1 / 4: 0.05, 3 / 4: 0.07}, {1 / 3: 0.03, 2 / 3: 0.03}
_EVEN_AMID_SWING = {1 / 4: 0.004, 1 / 2: 0.004, 3 / 4: 0.004}  # as in runs, and in passages that were typed in
_MOST_EVEN = 0.4  # each of those, beside the swung notes
_COMPOUND = {0: 0.5, 1 / 3: 0.15, 2 / 3: 0.25, 1 / 6: 0.02, 1 / 2: 0.04, 5 / 6: 0.04}
_TRUST = 20  # the usual shares count for so many notes
_STRAY = 0.02  # the share of notes that fall anywhere
_SWINGS = {SWING: (0.58, 0.625, 2 / 3, 0.7), SWING_16THS: (0.62, 2 / 3)}  # the first note's share of a pair
_SWING_NATS = 3.0  # by which swing must fit better


class Manner(NamedTuple):
    lag: float = 0.0
    spread: float = 0.0
    feel: str = ""
    long_share: float = 0.5

    def played(self, places: Array) -> Array:
        """Where in a beat these written eighths and sixteenths fall."""
        pairs = 2 if self.feel == SWING_16THS else 1
        pair, place = np.divmod(places * pairs, 1)
        return (pair + np.interp(place, [0, 0.5, 1], [0, self.long_share, 1])) / pairs


def manner_of(beats: Array, compound: bool) -> Manner:
    counts = np.bincount(np.round(beats * _BINS).astype(int) % _BINS, minlength=_BINS)
    swings = [Manner(feel=feel, long_share=share) for feel, shares in _SWINGS.items() for share in shares]
    return max(
        (_fitted(counts, each, compound) for each in [Manner(), *swings * (not compound)]), key=lambda fit: fit[0]
    )[1]


def _fitted(counts: Array, swing: Manner, compound: bool) -> tuple[float, Manner]:
    """The best lag and spread for one kind of swing, with their log-likelihood."""
    swung = zip(swing.played(np.array(list(_BINARY))), _BINARY.values())
    even = _EVEN_AMID_SWING if swing.feel == SWING else {}
    places, usual = np.array([*_COMPOUND.items()] if compound else [*swung, *even.items(), *_TRIPLETS.items()]).T
    bins = np.flatnonzero(counts)
    errors = (bins / _BINS - _LAGS[:, None, None, None] - places[:, None] + 0.5) % 1 - 0.5
    densities = np.exp(-0.5 * (errors / _SPREADS[:, None, None]) ** 2) / (
        2.5 * _SPREADS[:, None, None]
    )  # [lag, spread, place, bin]
    claims = usual[:, None] * densities
    shares = (claims / (claims.sum(2, keepdims=True) + _STRAY)) @ counts[bins] + _TRUST * usual
    if not compound:  # triplets come whole, so long-short pairs alone are swing
        shares[..., -2:] = shares[..., -2:].mean(-1, keepdims=True)
    as_even = slice(len(_BINARY), len(_BINARY) + len(even))
    shares[..., as_even] = np.minimum(shares[..., as_even], _MOST_EVEN * shares[..., 1:2])
    shares /= shares.sum(2, keepdims=True)
    fits = np.log((shares[..., None] * densities).sum(2) + _STRAY) @ counts[bins]
    fits += _TRUST * np.log(shares) @ usual - 0.5 * (_LAGS[:, None] / _USUAL_LAG) ** 2 - _SWING_NATS * bool(swing.feel)
    lag, spread = np.unravel_index(fits.argmax(), fits.shape)
    return float(fits.max()), swing._replace(lag=float(_LAGS[lag]), spread=float(_SPREADS[spread]))
