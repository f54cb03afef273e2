"""POP909's melody labels, carried onto the bars, keys and chords of POP909-CL."""

from collections import Counter, defaultdict
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import mido
import numpy as np

from score2lead.arrays import moving_sum, tally
from score2lead.errors import InputError
from score2lead.read import read_file, read_score
from score2lead.score import Array, Clock, Score, place_in_bar, run_starts
from score2lead.selection.rests import top_line
from score2lead.training.piece import UNKNOWN_CHORD, Piece, chord_table, roles_of
from score2lead.vocabulary import NO_CHORD_CLASS, match_pitch_classes

_LAST_TRAINING, _LAST_VALIDATION = 728, 819
_SUSTAIN = 64


def split_of(number: int) -> str:
    return "train" if number <= _LAST_TRAINING else "validation" if number <= _LAST_VALIDATION else "test"


def load(path: Path, corrected_path: Path | None) -> Piece:
    score, split = read_score(_without_pedal(read_file(path))), split_of(int(path.stem))
    names = np.array([part.name for part in score.parts])[score.notes["part"]]
    if "MELODY" not in names:
        raise InputError("has no MELODY track")
    roles = roles_of(score.notes, top_line(score.notes, names == "MELODY"), top_line(score.notes, names == "BRIDGE"))
    piece = Piece(f"POP909/{path.stem}", "pop", split, score, roles)
    if corrected_path is None:
        return piece
    corrected = read_score(read_file(corrected_path))
    shift = _shift(score.notes, corrected.notes[corrected.notes["part"] == 0])
    clock = Clock(score.clock.quarters + shift, score.clock.seconds - score.clock.to_seconds(-shift))
    moved = score.retimed(lambda times: np.maximum(times + shift, 0).round(6), clock)
    chords = _chords(corrected)
    moved = replace(moved, bars=corrected.bars, keys=corrected.keys)
    piece = replace(piece, score=moved, chords=chords, chords_labelled=len(chords) > 8)
    return replace(piece, bars_labelled=_bars_fit(corrected.bars, chords), keys_labelled=bool(corrected.keys))


def _without_pedal(data: bytes) -> bytes:
    """The set pedals only its accompaniment, which would tell the tracks apart once they are merged."""
    try:
        file, plain = mido.MidiFile(file=BytesIO(data)), BytesIO()
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"is not a readable MIDI file: {error}") from error
    for message in (message for track in file.tracks for message in track if message.is_cc(_SUSTAIN)):
        message.value = 0
    file.save(file=plain)
    return plain.getvalue()


def _bars_fit(bars: Array, chords: Array) -> bool:
    """The set keeps one meter all through, so its bar lines are wrong after an odd bar. The chords show where."""
    bar, place = place_in_bar(bars, chords["start"])
    changes = moving_sum(tally(bar, np.minimum(place * 2, 15).astype(int), (len(bars), 16)), 6, 6)
    return len(chords) > 8 and bool((changes[:, 1:].max(1) < changes[:, 0] + 3).all())


def _shift(original: Array, corrected: Array) -> float:
    """The two sets differ by one shift a song: the one that pairs most notes by pitch and velocity."""
    onsets = defaultdict(list)
    for onset, pitch, velocity in corrected[["onset", "pitch", "velocity"]].tolist():
        onsets[pitch, velocity].append(onset)
    sample = original[:: max(len(original) // 100, 1)][["onset", "pitch", "velocity"]].tolist()
    votes = Counter(round((other - onset) * 480) for onset, *sound in sample for other in onsets[tuple(sound)])
    ticks, count = votes.most_common(1)[0] if votes else (0, 0)
    if count < len(sample) / 2:
        raise InputError("its notes do not pair with those of POP909-CL")
    return ticks / 480


def _chords(corrected: Score) -> Array:
    blocks = corrected.notes[corrected.notes["part"] == 1]
    rows = []
    for block in np.split(blocks, np.flatnonzero(run_starts(blocks["onset"]))[1:]) if len(blocks) else ():
        start, bass = float(block["onset"][0]), int(block["pitch"][0] % 12)
        tones = (block["pitch"] % 12).tolist()
        root, quality = match_pitch_classes(tones, bass) or match_pitch_classes(tones[1:], bass) or (0, UNKNOWN_CHORD)
        rows.append((round(start * 2) / 2, root, quality, bass))
        rows.append((round((start + float(block["duration"].max())) * 2) / 2, 0, NO_CHORD_CLASS, 0))
    # A chord's end is only a silence where no other chord has begun before it.
    starts = np.array([row[0] for row in rows[::2]] + [np.inf])
    silences = [row for row, following in zip(rows[1::2], starts[1:]) if row[0] <= following - 2]
    return chord_table([(0.0, 0, NO_CHORD_CLASS, 0), *silences, *rows[::2]])
