"""What tells that a phrase starts with a bar. The weights in phrases.npz list these by name."""

import math

import numpy as np

from score2lead.chart import TICKS
from score2lead.form.likeness import Passage, along
from score2lead.pitches import pitch_class
from score2lead.score import Array

_LONGEST_GAP = 8  # quarter notes


def bar_features(passage: Passage) -> dict[str, Array]:
    return _of_the_tune(passage) | _of_the_band(passage) | _of_the_chords(passage) | _of_repetition(passage)


def _standardised(values: Array) -> Array:
    return ((values - np.median(values)) / (values.std() + 1e-3)).clip(-3, 3)


def _of_the_tune(passage: Passage) -> dict[str, Array]:
    sung = [note for notes in passage.sung for note in notes]
    gaps = dict(zip(sung, np.diff([note.start for note in sung], append=np.inf) / TICKS))
    middle = np.median([note.pitches[0].midi for note in sung]) if sung else 0
    rows = []
    for bar, notes, every in zip(passage.bars, passage.sung, passage.notes):
        places = [(note.start - bar.start) / bar.length for note in notes] or [1.0]
        after = [min(gaps[note], _LONGEST_GAP) for note in notes] or [0.0]
        longest = after.index(max(after))
        height = sum(note.pitches[0].midi - middle for note in notes) / max(len(notes), 1) / 6
        is_home = bool(notes) and (notes[longest].pitches[0].midi - pitch_class(bar.key.tonic)) % 12 == 0
        rows.append(
            {
                "is_sung": bool(notes),
                "sung_notes": math.log1p(len(notes)),
                "other_notes": math.log1p(len(every) - len(notes)),
                "notes_after_breath": math.log1p(len(after) - 1 - longest),
                "first_place": places[0],
                "last_place": places[-1],
                "breath": after[longest] / 4,
                "breath_place": places[longest],
                "height": height,
                "ends_home": is_home,
            }
        )
    features = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    enters = features["is_sung"] * (np.convolve(features["is_sung"], [0, 1, 1])[: len(rows)] == 0)
    return features | {"enters": enters, "enters_late": enters * features["first_place"]}


def _of_the_band(passage: Passage) -> dict[str, Array]:
    bars = passage.bars
    lengths, index = np.array([bar.length for bar in bars]), np.arange(len(bars))
    seconds = np.diff(passage.chart.clock.to_seconds(np.array([bars[0].start, bars[-1].end]) / TICKS)) / len(bars)
    return {
        "density": _standardised(np.log1p([bar.texture.notes for bar in bars])),
        "loudness": _standardised(np.array([bar.texture.loudness for bar in bars])),
        "lowest": _standardised(np.array([bar.texture.lowest for bar in bars], float)),
        "odd_length": lengths != np.median(lengths),
        "new_key": np.array([bar.key.fifths != before.key.fifths for before, bar in zip([bars[0], *bars], bars)]),
        "near_start": np.exp(-index / 4),
        "near_end": np.exp(-index[::-1] / 4),
        "bar_seconds": np.full(len(bars), np.log2(seconds.clip(1, 6) / 3)),
    }


def _of_the_chords(passage: Passage) -> dict[str, Array]:
    def degrees(place: int) -> Array:
        chords = [(chords[place][1], bar.key.fifths) for bar, chords in zip(passage.bars, passage.chords)]
        return np.array([(chord.root - fifths) % 12 if chord else -1 for chord, fifths in chords])

    opening, closing = degrees(0), degrees(-1)
    steps = {"I": 0, "IV": 11, "V": 1, "vi": 3, "iii": 4}  # on the line of fifths
    features = {f"opens_on_{name}": opening == step for name, step in steps.items()}
    features |= {f"closes_on_{name}": closing == steps[name] for name in ("I", "V", "iii")}
    return features | {"chord_changes": np.log([len(chords) for chords in passage.chords])}


def _of_repetition(passage: Passage) -> dict[str, Array]:
    """A phrase starts where a passage begins to match another, and ends where it stops."""
    features, others = {}, 1 - np.eye(len(passage), dtype=np.float32)
    for name, table in (("tune", passage.tunes_alike * others), ("chords", passage.chords_alike * others)):
        for bars in (2, 4):
            ahead, behind = along(table, bars), along(table, -bars)
            features[f"{name}_returns_for_{bars}"] = ahead.max(1)
            features[f"{name}_match_starts_{bars}"] = (ahead - behind).max(1)
            features[f"{name}_match_ends_{bars}"] = (behind - ahead).max(1)
        for lag in (1, 2, 4, 8):
            features[f"{name}_like_{lag}_on"] = np.append(table.diagonal(lag), np.zeros(min(lag, len(table))))
        for lag in (4, 8):
            features[f"{name}_like_{lag}_back"] = np.append(np.zeros(min(lag, len(table))), table.diagonal(lag))
    return features
