"""Each part seen as a whole, and over the few bars around a note, beside the other parts."""

import numpy as np

from score2lead.arrays import moving_sum, tally
from score2lead.features import Features
from score2lead.features.voicing import EIGHTH, FIFTH, OCTAVE, WHOLE_TONE, PartLines
from score2lead.score import Array

BLOCK_STEPS = 48  # four quarter notes, which needs no trust in the bar lines
NEAR_BLOCKS = 2  # on each side
# A part competes for the tune if most of its onsets are single notes, and it is no bass.
_SINGLE_SHARE, _LOWEST_HEIGHT = 0.7, -0.5
_MOST_LEGATO = 1.5  # of the time to the next onset; pedalled notes would swamp the mean
_FAR_BEHIND = -3  # a part that trails the best by more looks no worse


def part_features(lines: PartLines, loudness: Array, traits: Features) -> Features:
    """Means of per-note traits over the part's top line."""
    height = (lines.pitch - lines.pitch.mean()) / OCTAVE
    gap, leap = np.log(np.minimum(lines.gap_after, BLOCK_STEPS) / EIGHTH), np.abs(lines.top_step)
    measures = {
        "height": height,
        "height_spread": height**2,
        "loudness": loudness,
        "gap": gap,
        "gap_spread": gap**2,
        "single_notes": lines.sizes[lines.onset] == 1,
        "repeated_notes": leap == 0,
        "steps": (leap > 0) & (leap <= WHOLE_TONE),
        "leaps": leap > FIFTH,
        "even_rhythm": lines.gap_after == lines.gap_before,
        "legato": np.minimum((lines.end - lines.step) / lines.gap_after, _MOST_LEGATO),
        **traits,
    }
    block, part, top = lines.step // BLOCK_STEPS, lines.part, lines.top
    shape = (int(block.max()) + 1, int(part.max()) + 1)
    sums = {name: tally(block[top], part[top], shape, measure[top]) for name, measure in measures.items()}
    sums["onsets"] = tally(block[top], part[top], shape)
    sums["blocks"] = active = sums["onsets"] > 0
    whole = _summary({name: table.sum(0)[None] for name, table in sums.items()}, shape[0])
    near = _summary({name: near_sum(table) for name, table in sums.items()}, 2 * NEAR_BLOCKS + 1)
    return {
        **{f"part.{name}": table[0, part] for name, table in whole.items()},
        **{f"passage.{name}": table[block, part] for name, table in near.items()},
        "part.entry": np.log1p(active.argmax(0) - block.min())[part] / 2,
        "parts_playing": np.log(active.sum(1)[block]),
    }


def near_sum(table: Array) -> Array:
    return moving_sum(table, NEAR_BLOCKS, NEAR_BLOCKS)


def _summary(sums: Features, blocks: int) -> Features:
    """From and to tables of [stretches, parts]."""
    onsets, active = sums.pop("onsets"), sums.pop("blocks")
    means = {name: table / np.maximum(onsets, 1) for name, table in sums.items()}
    for name in ("height", "gap"):
        means[f"{name}_spread"] = 2 * np.sqrt(np.maximum(means[f"{name}_spread"] - means[name] ** 2, 0))
    playing = onsets > 0
    lines = playing & (means["single_notes"] > _SINGLE_SHARE) & (means["height"] > _LOWEST_HEIGHT)
    return means | {
        "density": np.log1p(onsets / np.maximum(active, 1)) - 1.5,
        "coverage": active / blocks,
        "below_highest": _behind(means["height"], playing),
        "below_loudest": _behind(means["loudness"], playing),
        "below_loudest_line": _behind(means["loudness"], lines),
        "below_busiest_line": _behind(np.log1p(onsets), lines),
    }


def _behind(values: Array, rivals: Array) -> Array:
    best = np.where(rivals, values, -np.inf).max(1, keepdims=True)
    return np.clip(values - best, _FAR_BEHIND, 0)
