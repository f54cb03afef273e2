"""When in Rome: scores with Roman-numeral analyses, turned into chord symbols."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from music21 import converter, exceptions21, roman

from score2lead.arrays import moving_sum
from score2lead.errors import InputError
from score2lead.read import read_file, read_score
from score2lead.score import Array, Score, downbeats, index_at
from score2lead.training.datasets.lieder import voice_roles
from score2lead.training.datasets.splits import catalogue_name, song_split, work_split
from score2lead.training.piece import UNKNOWN_CHORD, Piece, chord_table, unlabelled
from score2lead.vocabulary import CHORD_TONES, match_pitch_classes

_FIT_OF_PIECE, _FIT_OF_PASSAGE = 0.7, 0.62  # share of note time that lies in the labelled chord

type Analysis = dict[int, list[tuple[float, tuple[int, int, int]]]]  # by bar number: place, and root, quality and bass


def load(path: Path) -> Piece:
    score = read_score(read_file(path))
    in_bar = _analysis(path.with_name("analysis.txt"))
    # Some analyses count a pickup as bar 0 where the score calls it bar 1, or the reverse.
    tables = [_placed(score, in_bar, shift) for shift in (0, -1, 1)]
    chords = _where_they_fit(score, max(tables, key=lambda table: _fit(score, table)[0].sum()))
    roles = voice_roles(score) if _is_song(path) and score.lyrics else unlabelled(score)
    return Piece(catalogue_name(path), "analysis", split_of(path), score, roles, chords, True, True, True)


def split_of(path: Path) -> str:
    return song_split(path) if _is_song(path) else work_split(path)


def _is_song(path: Path) -> bool:
    return "OpenScore-LiederCorpus" in path.parts


def _placed(score: Score, in_bar: Analysis, shift: int) -> Array:
    bars = zip(downbeats(score.bars).tolist(), (score.bars["number"] + shift).tolist())
    return chord_table([(round(max(at + place, 0), 4), *chord) for at, bar in bars for place, chord in in_bar[bar]])


def _analysis(path: Path) -> Analysis:
    try:
        analysis = converter.parse(path.read_text("utf-8-sig"), format="romantext")
    except (exceptions21.Music21Exception, ValueError) as error:
        raise InputError(f"{path.name} is not readable RomanText: {' '.join(str(error).split())[:100]}") from error
    in_bar: Analysis = defaultdict(list)
    for measure in analysis.recurse().getElementsByClass("Measure"):
        if not in_bar[measure.number]:
            numerals = measure.getElementsByClass(roman.RomanNumeral)
            in_bar[measure.number] = [(float(each.offset + measure.paddingLeft), _chord(each)) for each in numerals]
    return in_bar


def _chord(numeral: roman.RomanNumeral) -> tuple[int, int, int]:
    if not numeral.pitches:
        return 0, UNKNOWN_CHORD, 0
    root, bass = numeral.root().pitchClass, numeral.bass().pitchClass
    lower_tones = [tone.pitchClass for tone in (numeral.third, numeral.fifth, numeral.seventh) if tone]
    match = match_pitch_classes(numeral.pitchClasses, root) or match_pitch_classes([root, *lower_tones], root)
    return (*(match or (0, UNKNOWN_CHORD)), bass)


def _fit(score: Score, chords: Array) -> tuple[Array, Array]:
    """For each chord, the note time that lies in it, and all note time under it."""
    notes = score.notes
    row = index_at(chords["start"], notes["onset"])
    weight = np.minimum(notes["duration"], 2) * (chords["quality"][row] != UNKNOWN_CHORD)
    fits = weight * CHORD_TONES[chords["quality"][row], (notes["pitch"] - chords["root"][row]) % 12]
    return np.bincount(row, fits, len(chords)), np.bincount(row, weight, len(chords))


def _where_they_fit(score: Score, chords: Array) -> Array:
    """Some analyses number their bars differently from their scores from an ending on."""
    fits, weight = _fit(score, chords)
    if fits.sum() <= _FIT_OF_PIECE * weight.sum():
        raise InputError("its analysis does not fit the notes")
    nearby_fits, nearby_all = (moving_sum(each, 4, 4) for each in (fits, weight))
    chords["quality"][nearby_fits < _FIT_OF_PASSAGE * nearby_all] = UNKNOWN_CHORD
    return chords
