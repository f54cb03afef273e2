"""The inputs of the reviser: the scorer's verdict on each note, set against its verdict on the whole song."""

from functools import cache

import numpy as np

from score2lead.arrays import classes_of, group_maximum, logit, moving_sum, sigmoid, tally
from score2lead.features import Features, prefixed
from score2lead.features.events import loudness_of, part_lines, probe_score
from score2lead.features.named import require_known
from score2lead.features.parts import BLOCK_STEPS
from score2lead.features.repetition import pooled_over_repeats
from score2lead.features.voicing import EIGHTH, OCTAVE, PartLines
from score2lead.logits import NEVER
from score2lead.score import Array, Score, metrical_levels
from score2lead.shape import Shape
from score2lead.tokens import STEPS_A_BEAT, to_steps
from score2lead.windows import Inputs

_REACHES = {"bar": 0, "phrase": 2, "section": 8, "song": 10**6}  # blocks of four quarter notes, on each side
_LEAST_CHANCE = 0.01  # of a note, or of its part's section, for the note to get a second look
_LOGIT_RANGE = 8  # surer verdicts look alike
_LONGEST_WAIT = 8 * BLOCK_STEPS
_FILLED_BLOCK = 1.0  # expected notes of the tune


@cache
def known_context_features() -> tuple[str, ...]:
    return tuple(_context(probe_score(), np.zeros((1, 2)))[1])


def reviser_inputs(score: Score, logits: Array, shape: Shape) -> tuple[Array, Inputs]:
    """From the [notes, 2] logits to lead and to be the tune: the rows to revise, part by part, and their inputs."""
    rows, features = _context(score, logits)
    require_known(shape.features, features, "feature")
    table = np.array([features[name] for name in shape.features], np.float32).T
    return rows, {"features": table, "logits": logits[rows].astype(np.float32)}


def _context(score: Score, logits: Array) -> tuple[Array, Features]:
    notes = score.notes
    lines, (lead, tune) = part_lines(notes, to_steps(notes["onset"])), sigmoid(logits).T
    block = lines.step // BLOCK_STEPS
    shape = (int(block.max()) + 1, int(lines.part.max()) + 1)
    onsets = tally(block[lines.top], lines.part[lines.top], shape)
    leads, tunes = (tally(block, lines.part, shape, chance) for chance in (lead, tune))

    section = _summed(leads, "section") / np.maximum(_summed(onsets, "section"), 1)
    hope = np.maximum(lead, section[block, lines.part] * (lines.above == 0) * (logits[:, 0] > NEVER))
    rows = np.flatnonzero(hope >= min(_LEAST_CHANCE, hope.max()))
    rows = rows[np.argsort(lines.part[rows], kind="stable")]

    of_cells = prefixed("tune", _standing(tunes, onsets)) | prefixed("lead", _standing(leads, onsets))
    of_cells |= _beside_the_favourite(tunes, onsets)
    of_notes = _own(score, lines) | _beside_the_tune(score, lines, tune)
    for name, chance, column in (("lead", lead, 0), ("tune", tune, 1)):
        of_notes |= prefixed(name, _verdict(score, lines, chance, logits[:, column]))
    cell = block[rows], lines.part[rows]
    return rows, {
        **{name: values[rows] for name, values in of_notes.items()},
        **{name: np.broadcast_to(table, shape)[cell] for name, table in of_cells.items()},
        "time_since_last": np.log1p(np.diff(lines.time[rows], prepend=-lines.span).clip(0, _LONGEST_WAIT)) / 3,
        "step_from_last": np.tanh(np.diff(lines.pitch[rows], prepend=lines.pitch[rows[0]]) / OCTAVE),
    }


def _summed(table: Array, reach: str) -> Array:
    return moving_sum(table, _REACHES[reach], _REACHES[reach])


def _squashed(logits: Array) -> Array:
    return np.clip(logits, -_LOGIT_RANGE, _LOGIT_RANGE) / (_LOGIT_RANGE / 2)


def _verdict(score: Score, lines: PartLines, chance: Array, logits: Array) -> Features:
    """On the note itself, on the same note where the form repeats it, and on what is struck with it."""
    pooled, passages = pooled_over_repeats(score.notes, score.bars, chance)
    onset = np.unique(lines.step, return_inverse=True)[1]
    sound = classes_of(onset, lines.pitch % OCTAVE)
    of_sound = group_maximum(sound, chance)
    return {
        "logit": _squashed(logits),
        "chance": chance,
        "pooled_logit": _squashed(logit(pooled)),
        "pull_of_repeats": 3 * (pooled - chance),
        "repeats": np.log(passages),
        "best_doubling": of_sound,
        "other_pitches": np.minimum(np.bincount(onset, of_sound / np.bincount(sound)[sound])[onset] - of_sound, 2),
    }


def _standing(expected: Array, onsets: Array) -> Features:
    """Tables of [blocks, parts]: how much of each part is taken, and how much of its best rival."""
    features: Features = {}
    for reach in _REACHES:
        taken, played = _summed(expected, reach), _summed(onsets, reach)
        share = np.minimum(taken / (played + 1), 1)
        ranked = np.sort(np.pad(share, ((0, 0), (1, 0))), 1)
        features |= {
            f"{reach}.taken": share,
            f"{reach}.rival_taken": np.where(share == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:]),
            f"{reach}.of_all_taken": taken / (taken.sum(1, keepdims=True) + 1),
            f"{reach}.filled": _summed(expected.sum(1, keepdims=True) > _FILLED_BLOCK, reach)
            / _summed(np.ones((len(onsets), 1)), reach),
        }
    return features


def _beside_the_favourite(tunes: Array, onsets: Array) -> Features:
    """A part that leads only where the song's main part rests is a second singer or a fill, and no rival."""
    favourite, plays = tunes.sum(0).argmax(), onsets > 0
    sings = plays[:, [favourite]]
    total = tunes.sum(1, keepdims=True)
    return {
        "is_favourite": np.arange(onsets.shape[1]) == favourite,
        "favourite.plays": sings,
        "favourite.plays_near": _summed(sings, "phrase") / (2 * _REACHES["phrase"] + 1),
        "favourite.coverage": sings.mean(),
        "favourite.taken": np.minimum(tunes[:, favourite].sum() / (onsets[:, favourite].sum() + 1), 1),
        "part.coverage": plays.mean(0),
        "part.with_favourite": (plays & sings).sum(0) / plays.sum(0),
        "part.taken_without_favourite": np.minimum((tunes * ~sings).sum(0) / ((onsets * ~sings).sum(0) + 1), 1),
        "tune_so_far": np.cumsum(total, 0) / (total.sum() + 1),
        "song_so_far": np.linspace(0, 1, len(onsets))[:, None],
        "song_length": np.log(len(onsets)) / 2 - 2,
        "parts": np.log(onsets.shape[1]) / 2,
    }


def _own(score: Score, lines: PartLines) -> Features:
    return {
        "is_top_of_part": lines.above == 0,
        "is_alone": lines.sizes[lines.onset] == 1,
        "metrical_level": metrical_levels(score.bars, lines.step / STEPS_A_BEAT) / 3,
        "gap_after": np.log(lines.gap_after / EIGHTH) / 2,
    }


def _beside_the_tune(score: Score, lines: PartLines, tune: Array) -> Features:
    """One singer keeps to one range, touch and length of note, which only the whole song shows."""
    traits = {
        "pitch": (lines.pitch.astype(float), 1.0),  # each with the least spread that it is measured in
        "loudness": (loudness_of(score, score.notes), 0.1),
        "length": (np.log(score.notes["duration"].clip(0.03, 16)), 0.1),
    }
    block, features = lines.step // BLOCK_STEPS, {}
    for name, (values, least_spread) in traits.items():
        sums = np.column_stack([np.bincount(block, (tune + 1e-4) * values**power) for power in range(3)])
        for reach in ("phrase", "song"):
            weight, total, squares = _summed(sums, reach)[block].T
            spread = np.sqrt(np.maximum(squares / weight - (total / weight) ** 2, 0)) + least_spread
            features[f"{reach}.{name}_off_tune"] = np.clip((values - total / weight) / spread / 2, -3, 3)
    return features
