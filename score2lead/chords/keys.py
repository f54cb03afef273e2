"""Key signatures: the file's where they fit the notes, otherwise estimated, with real modulations."""

from dataclasses import replace

import numpy as np

from score2lead.arrays import log_softmax, sticky_path, tally
from score2lead.chords.modes import dorian_where_it_fits, key_under
from score2lead.features.harmony import frame_times
from score2lead.features.outputs import HarmonyLogits
from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.score import UNSPELLED, Array, Score, index_at, run_starts
from score2lead.vocabulary import CHORD_TONES, is_named

type Keys = tuple[tuple[float, Key], ...]
type _Signatures = list[tuple[float, int]]  # from each time on, the sharps, negative for flats
_SCALES = np.array([[(tone - tonic) % 12 in (0, 2, 4, 5, 7, 9, 11) for tone in range(12)] for tonic in range(12)])
_MODULATION_COST = 90.0  # nats over eighth-note frames: a few bars that are plainly in another key
_SURPRISE = 3.0  # the most that one frame can count against a key
_MISFIT = 0.17  # share of note time outside the declared scale, beyond that outside the estimated one
_TRUST, _TRUST_IN_C = 1.5, 0.2  # nats a frame; sequencers write C major when nobody chose a key
_SCALE_NATS = 30.0  # for a bar whose notes all lie in the scale; the network alone lets one key colour the next
_LEAST_SAVED = 0.02  # share of its note time that a passage must gain in the scale, for a signature of its own
_LONGEST_NOTE = 2  # quarter notes; longer ones say no more about the key
_MIDDLE_OF_A_SCALE, _FARTHEST_SPELLING = 2, 6  # on the line of fifths; any further, and the other name is nearer
_BLUES_SHARE = 0.6  # of its time, for which a blues is on its three main chords


def find_keys(score: Score, logits: HarmonyLogits, chords: Array) -> tuple[Keys, bool]:
    """The keys from time 0, and whether they differ from what the file declares."""
    signatures, written = _estimated(score, logits), _at_bar_lines(score)
    is_deliberate = len(written) > 1 or (score.engraved and bool(written))
    if is_deliberate and _fit(score, written) > _fit(score, signatures) - _MISFIT:
        signatures = written
    elif len(signatures) == 1 and not any(key.fifths for _, key in score.keys):
        tonic = _blues_tonic(chords, score.end)
        signatures = signatures if tonic is None else [(0.0, spell_near(tonic, -0.5))]
    ends = [at for at, _ in signatures[1:]] + [score.end]
    spelled = signatures if score.engraved and signatures == written else _spelled_in_turn(signatures)
    keys = tuple((at, key_under(fifths, chords, at, end)) for (at, fifths), end in zip(spelled, ends))
    is_declared = signatures == written and (is_deliberate or written[0][1] != 0)
    if len(keys) == 1 and not is_declared:
        keys = ((0.0, dorian_where_it_fits(keys[0][1], score.notes)),)
        signatures = [(0.0, keys[0][1].fifths)]
    modal = {key.fifths: key for _, key in score.keys if key.modal}
    return tuple((at, modal.get(key.fifths, key)) for at, key in keys), signatures != written


def in_keys(score: Score, keys: Keys) -> Score:
    """Where they overrule the file's signature, a note that was spelled for that one loses its spelling."""
    notes = score.notes.copy()
    old, new = (_fifths_at(notes["onset"], each or ((0.0, Key(0)),)) for each in (score.keys, keys))
    is_foreign = np.abs(notes["spelling"] - new - _MIDDLE_OF_A_SCALE) > _FARTHEST_SPELLING
    notes["spelling"][(old != new) & is_foreign] = UNSPELLED
    return replace(score, notes=notes, keys=keys)


def _fifths_at(times: Array, keys: Keys) -> Array:
    return np.array([key.fifths for _, key in keys])[index_at(np.array([at for at, _ in keys]), times)]


def _estimated(score: Score, logits: HarmonyLogits) -> _Signatures:
    gains = np.maximum(log_softmax(logits.signature), -_SURPRISE)
    declared = {pitch_class(key.fifths): key.fifths for _, key in score.keys}
    if len(declared) == 1:
        gains[:, next(iter(declared))] += _TRUST_IN_C if 0 in declared else _TRUST
    bar = index_at(score.bars["start"], frame_times(score))
    by_bar = np.stack([np.bincount(bar, column, len(score.bars)) for column in gains.T], 1)
    in_scale, whole = _time_in_scale(score)
    by_bar += _SCALE_NATS * in_scale / whole
    tonics = sticky_path(by_bar, np.full(len(by_bar), _MODULATION_COST))
    changes = np.flatnonzero(run_starts(tonics))
    return [
        (float(score.bars["start"][first]), declared.get(tonic, spell_near(tonic, -0.5)))
        for first, tonic in _saving_accidentals(changes, tonics[changes], in_scale, whole)
    ]


def _time_in_scale(score: Score) -> tuple[Array, Array]:
    """[bars, major tonics], and [bars, 1] for all the notes."""
    notes = score.notes
    bar = index_at(score.bars["start"], notes["onset"] + 0.1)
    weights = tally(bar, notes["pitch"] % 12, (len(score.bars), 12), np.minimum(notes["duration"], _LONGEST_NOTE))
    return weights @ _SCALES.T, weights.sum(1, keepdims=True) + 1e-3


def _saving_accidentals(firsts: Array, tonics: Array, in_scale: Array, whole: Array) -> list[tuple[int, int]]:
    """First bars and tonics. A passage that reads as well in the key before or after it takes that key."""
    while len(firsts) > 1:
        shares, each = np.add.reduceat(in_scale, firsts) / np.add.reduceat(whole, firsts), np.arange(len(firsts))
        around = np.pad(tonics, 1, "reflect")
        neighbours = np.column_stack([around[:-2], around[2:]])
        saved = shares[each, tonics, None] - shares[each[:, None], neighbours]
        if saved.min() >= _LEAST_SAVED:
            break
        passage, side = np.unravel_index(saved.argmin(), saved.shape)
        tonics = np.where(each == passage, neighbours[passage, side], tonics)
        firsts, tonics = firsts[run_starts(tonics)], tonics[run_starts(tonics)]
    return list(zip(firsts.tolist(), tonics.tolist()))


def _spelled_in_turn(signatures: _Signatures) -> _Signatures:
    """After the first, no key has seven signs, and one with six takes the kind that the key before it has."""
    spelled = signatures[:1]
    for at, fifths in signatures[1:]:
        spelled.append((at, spell_near(pitch_class(fifths), 0.5 if spelled[-1][1] > 0 else -0.5)))
    return spelled


def _at_bar_lines(score: Score) -> _Signatures:
    starts = score.bars["start"]
    changes = {
        float(starts[np.abs(starts - at).argmin()] * bool(index)): key.fifths
        for index, (at, key) in enumerate(score.keys)
    }
    listed = list(changes.items())
    return [change for index, change in enumerate(listed) if not index or change[1] != listed[index - 1][1]]


def _fit(score: Score, signatures: _Signatures) -> float:
    starts, fifths = np.array(signatures).T
    tonics = fifths.astype(int)[index_at(starts, score.notes["onset"])] * 7 % 12
    weights = np.minimum(score.notes["duration"], _LONGEST_NOTE)
    return float(np.average(_SCALES[tonics, score.notes["pitch"] % 12], weights=weights))


def _blues_tonic(chords: Array, end: float) -> int | None:
    """A blues closes on its tonic, and has a seventh on the fourth degree. Its notes suit the key a fourth up."""
    chords, lengths = (each[is_named(chords["quality"])] for each in (chords, np.diff(chords["start"], append=end)))
    if not len(chords):
        return None
    tones, degree = CHORD_TONES[chords["quality"]], (chords["root"] - chords["root"][-1]) % 12
    major, seventh = (np.bincount(degree, lengths * each, 12) for each in (tones[:, 4], tones[:, 4] & tones[:, 10]))
    is_blues = major[[0, 5, 7]].sum() >= _BLUES_SHARE * lengths.sum() and 2 * seventh[5] > major[5]
    return int(chords["root"][-1]) if is_blues and major[0] >= major[5] else None
