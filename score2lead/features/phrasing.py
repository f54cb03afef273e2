"""What tells a sung line from a figure, a guide track or a backing voice: breaths, variety, and who follows whom."""

import numpy as np

from score2lead.arrays import classes_of, group_maximum, tally
from score2lead.features import Features
from score2lead.features.parts import BLOCK_STEPS, near_sum
from score2lead.features.voicing import OCTAVE, PartLines
from score2lead.score import Array, run_starts
from score2lead.tokens import STEPS_A_BEAT

_BREATH, _HELD_NOTE = 8, 30  # steps of silence, or from onset to onset, that end a phrase
_LONGEST_PHRASE = 64  # quarter notes; longer ones look alike
_SIXTEENTH = 3  # steps; rhythms are compared on this grid, which loose playing still keeps to
_HASH = np.arange(40, 40 + 16 * 128) ** 5 % 1_048_573  # scattered numbers, whose sums name a block's contents


def phrasing_features(lines: PartLines) -> Features:
    of_onsets = _phrases(lines) | _variety(lines)
    return {name: values[lines.onset] for name, values in of_onsets.items()} | _surroundings(lines)


def _phrases(lines: PartLines) -> Features:
    """For each onset of each part."""
    times, top = lines.times, lines.top
    gap = np.diff(times)
    opens = np.append(True, (gap - (lines.end - lines.step)[top][:-1] >= _BREATH) | (gap >= _HELD_NOTE))
    phrase, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    sizes, part = np.diff(firsts, append=len(times)), lines.part[top]
    distances = {
        "phrase.so_far": times - times[firsts][phrase],
        "phrase.to_go": times[firsts + sizes - 1][phrase] - times,
    }
    phrase_size = np.log(np.minimum(sizes, 2 * _LONGEST_PHRASE))[phrase] / 2
    return {
        **{name: np.log1p(np.minimum(at / STEPS_A_BEAT, _LONGEST_PHRASE)) / 2 for name, at in distances.items()},
        "phrase.notes": phrase_size,
        "part.phrase_notes": (np.bincount(part, phrase_size) / np.bincount(part))[part],
    }


def _variety(lines: PartLines) -> Features:
    """For each onset of each part. A cell is what one part's top line plays in one block."""
    part, pitch = lines.part[lines.top], lines.pitch[lines.top]
    block, place = np.divmod((lines.step[lines.top] + 1) // _SIXTEENTH, BLOCK_STEPS // _SIXTEENTH)
    opens = run_starts(part, block)
    cell, cell_part, cell_block = np.cumsum(opens) - 1, part[opens], block[opens]
    blocks_played = np.bincount(cell_part)[cell_part]
    rhythm, figure = np.bincount(cell, _HASH[place]), np.bincount(cell, _HASH[place * 128 + pitch])
    of_cells = {}
    for name, contents in (("rhythm", rhythm), ("figure", figure)):
        same = classes_of(cell_part, contents)
        copies = np.bincount(same)[same]
        of_cells[f"block.{name}_share"] = copies / blocks_played
        of_cells[f"part.{name}_variety"] = np.bincount(cell_part, 1 / copies)[cell_part] / blocks_played
    # A backing voice shares its rhythm with a part that sings more of the song.
    choir, height = classes_of(cell_block, rhythm), np.bincount(cell, pitch) / np.bincount(cell)
    of_cells["block.parts_in_rhythm"] = np.log(np.bincount(choir)[choir])
    of_cells["block.below_its_choir"] = np.tanh((height - group_maximum(choir, height)) / OCTAVE)
    of_cells["block.rarer_than_its_choir"] = np.log(blocks_played / group_maximum(choir, blocks_played)).clip(-3)
    follows = (of_cells["block.rarer_than_its_choir"] < 0).astype(float)
    of_cells["part.follows_another"] = np.bincount(cell_part, follows)[cell_part] / blocks_played

    classes = tally(cell, pitch % OCTAVE, (len(cell_part), OCTAVE))
    of_cells["passage.pitch_variety"] = _entropy(near_sum(classes))
    of_cells["part.pitch_variety"] = _entropy(tally(part, pitch % OCTAVE, (part.max() + 1, OCTAVE)))[cell_part]
    return {name: values[cell] for name, values in of_cells.items()}


def _surroundings(lines: PartLines) -> Features:
    """For each note, cues that hold when a pedal has blurred the lengths of notes."""
    eighth = lines.step // (STEPS_A_BEAT // 2)
    top = np.zeros(eighth.max() + 5, np.int64)  # with room for two eighths on each side
    np.maximum.at(top, eighth + 2, lines.pitch)
    release = classes_of(lines.part, lines.end)
    return {
        "to_recent_top": np.tanh((np.maximum(top[eighth], top[eighth + 1]) - lines.pitch) / OCTAVE),
        "to_coming_top": np.tanh((np.maximum(top[eighth + 3], top[eighth + 4]) - lines.pitch) / OCTAVE),
        "released_together": np.log(np.bincount(release)[release]),
        "parts_in_score": np.full(len(eighth), np.log(lines.part.max() + 1) / 2),
    }


def _entropy(counts: Array) -> Array:
    shares = counts / counts.sum(1, keepdims=True)
    return -(shares * np.log(shares + 1e-9)).sum(1) - 1.5
