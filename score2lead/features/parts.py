"""Each part seen as a whole, and over the few bars around a note, beside the other parts."""

from __future__ import annotations

import numpy as np

from score2lead.arrays import moving_sum, tally
from score2lead.features.voicing import PartLines
from score2lead.score import Array

_BLOCK_STEPS = 48
_PITCH, _PITCH_SQUARED, _LOUDNESS, _GAP, _GAP_SQUARED, _ALONE = range(6)


def part_features(part: Array, lines: PartLines, loudness: Array, traits: list[Array]) -> Array:
    """Means of per-note traits over the part's top line: [notes, features]."""
    height, gap = (lines.pitch - lines.pitch.mean()) / 12, np.log(np.minimum(lines.gap_after, 48) / 6)
    leap = np.abs(lines.top_step)
    measures = [height, height**2, loudness, gap, gap**2, lines.sizes[lines.onset] == 1]
    measures += [leap == 0, (leap > 0) & (leap <= 2), leap > 7, lines.gap_after == lines.gap_before]
    measures += [np.minimum((lines.end - lines.step) / lines.gap_after, 1.5), *traits]
    block, top = lines.step // _BLOCK_STEPS, lines.top
    shape = (int(block.max()) + 1, int(part.max()) + 1)
    sums = np.stack([tally(block[top], part[top], shape, measure[top]) for measure in measures], -1)
    counts = tally(block[top], part[top], shape)
    active = counts > 0
    whole = _summary(sums.sum(0)[None], counts.sum(0)[None], active.sum(0)[None], shape[0])[0]
    near = _summary(moving_sum(sums, 2, 2), moving_sum(counts, 2, 2), moving_sum(active, 2, 2), 5)
    entry = np.log1p(active.argmax(0) - block.min()) / 2
    return np.column_stack([whole[part], near[block, part], entry[part], np.log(active.sum(1)[block])])


def _summary(sums: Array, counts: Array, active_blocks: Array, blocks: int) -> Array:
    means = sums / np.maximum(counts, 1)[..., None]
    for mean, squared in ((_PITCH, _PITCH_SQUARED), (_GAP, _GAP_SQUARED)):
        means[..., squared] = 2 * np.sqrt(np.maximum(means[..., squared] - means[..., mean] ** 2, 0))
    playing = counts > 0
    single_lines = playing & (means[..., _ALONE] > 0.7) & (means[..., _PITCH] > -0.5)
    extras = [np.log1p(counts / np.maximum(active_blocks, 1)) - 1.5, active_blocks / blocks]
    for values, rivals in (
        (means[..., _PITCH], playing),
        (means[..., _LOUDNESS], playing),
        (means[..., _LOUDNESS], single_lines),
        (np.log1p(counts), single_lines),
    ):
        best = np.where(rivals, values, -9).max(1, keepdims=True)
        extras.append(np.clip(values - best, -3, 0))
    return np.concatenate([means, np.stack(extras, -1)], -1, dtype=np.float32)
