"""Where phrases start: a small network's evidence for each bar, decoded with the lengths that phrases have."""

from functools import cache
from pathlib import Path

import numpy as np

from score2lead.form.features import bar_features
from score2lead.form.likeness import Passage, along
from score2lead.score import Array

WEIGHTS = Path(__file__).with_name("phrases.npz")
CONTEXT = 3  # bars on each side that the network sees
_SAME_MUSIC = 0.5  # the likeness from which two places lend each other their evidence
# Logits for cues that the training songs, which are for piano and have no words, cannot teach.
_NEW_PLAYERS, _CRASH, _NEW_VERSE = 3.0, 1.0, 2.0
# What a phrase of so many bars gains, in logits. Other lengths get the last figure.
_LENGTH_GAINS, _OTHER_LENGTH = (
    {4: 1.0, 8: 2.0, 9: 0.5, 5: -0.5, 6: -0.5, 10: 0.0, 12: 0.0, 16: 0.5, 1: -6, 2: -2.5, 3: -2},
    -1.0,
)
_LONGEST_PHRASE = 20
_LATEST_ENTRY = 0.3  # of a bar; a tune that comes in later starts with a pickup
_INTRODUCTION = 3.0  # what the bars before the tune gain as a phrase, whatever their number; without its pickup, 0


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def in_context(features: Array) -> Array:
    """Each bar's features beside those of its neighbours."""
    padded = np.pad(features, ((CONTEXT + 1, CONTEXT), (0, 0)))
    return np.hstack([padded[at : at + len(features)] for at in range(2 * CONTEXT + 2)], dtype=np.float32)


def start_logits(passage: Passage) -> Array:
    weights, features = _weights(), bar_features(passage)
    inputs = in_context(np.column_stack([features[name] for name in weights["features"]]))
    hidden = np.maximum(inputs @ weights["hidden"].T + weights["hidden_bias"], 0)
    logits = hidden @ weights["output"][0] + weights["output_bias"] + _arrangement_cues(passage)
    return _pooled_over_repeats(logits, passage.alike)


def _arrangement_cues(passage: Passage) -> Array:
    textures = [bar.texture for bar in passage.bars]
    players = [
        frozenset().union(*(each.parts for each in textures[max(at, 0) : at + 2])) for at in range(-2, len(textures))
    ]
    changed = np.array([len(old ^ new) / max(len(old | new), 6) for old, new in zip(players, players[2:])])
    crashes = np.array([each.crash for each in textures], float)
    verses = [any(each.opens == "verse" for note in notes for each in note.lyrics) for notes in passage.notes]
    # A verse's first word is often a pickup, so the next bar has the same claim.
    near_a_verse = np.convolve(verses, [1, 1])[:-1]
    return _NEW_PLAYERS * (changed - changed.mean()) + _CRASH * (crashes - crashes.mean()) + _NEW_VERSE * near_a_verse


def _pooled_over_repeats(logits: Array, alike: Array) -> Array:
    """The same music is phrased in the same way each time."""
    votes = np.maximum((2 * along(alike, 4) + along(alike, -2)) / 3 - _SAME_MUSIC, 0) / (1 - _SAME_MUSIC)
    np.fill_diagonal(votes, 1)
    return votes @ logits / votes.sum(1)


def phrase_starts(logits: Array, first: int = 0, entry: int = 0) -> list[int]:
    """The best division of the bars from `first` on. The tune's first phrase seems to start at `entry`."""
    count, gains = len(logits), logits.tolist()
    best, ends = [0.0] * (count + 1), [count] * count
    for start in range(count - 1, first - 1, -1):
        by_length = _LENGTH_GAINS | ({entry - first - 1: 0, entry - first: _INTRODUCTION} if start == first else {})
        best[start], ends[start] = max(
            (by_length.get(end - start, _OTHER_LENGTH) + (gains[end] + best[end] if end < count else 0), end)
            for end in range(start + 1, min(start + _LONGEST_PHRASE, count) + 1)
        )
    starts = [first]
    while ends[starts[-1]] < count:
        starts.append(ends[starts[-1]])
    return starts[1:] if entry and starts[:2] == [0, 1] else starts  # one bar only leads in, like a pickup


def tune_entry(passage: Passage) -> int:
    """The bar in which the tune comes in, or the next if that holds only its pickup."""
    entry = next((at for at, notes in enumerate(passage.sung) if notes), 0)
    bar = passage.bars[entry]
    return entry + any(note.start - bar.start > _LATEST_ENTRY * bar.length for note in passage.sung[entry][:1])
