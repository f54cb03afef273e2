"""The files that the end-to-end evaluation converts, each with what its data set says of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np

from score2lead.arrays import evenly_spread
from score2lead.chart import TICKS, Chart, Note
from score2lead.errors import InputError, OptionError
from score2lead.evaluation.as_midi import as_midi
from score2lead.read import read_file, read_score
from score2lead.score import Array, Clock, Part, downbeats
from score2lead.selection.rests import top_line
from score2lead.training.augment import merged
from score2lead.training.corpus import Entry, open_corpora
from score2lead.training.datasets import Found, find_pieces
from score2lead.training.form import Phrases, labelled_phrases
from score2lead.training.piece import SPLITS, Piece, Role

AS_FOUND, TRACKS, ONE_TRACK, TUNE_ALONE = "as found", "tracks", "one track", "tune alone"
# Hauptstimme's scores print its labels, and hymns are ABC, so neither is converted as found.
_LAYOUTS = {"pop": (AS_FOUND, ONE_TRACK), "hymn": (TRACKS, ONE_TRACK), "orchestra": (TRACKS,)}
_LAYOUTS |= {"sheet": (TUNE_ALONE,)}  # as found, a lead sheet is only engraved again
_LAYOUTS |= dict.fromkeys(("song", "analysis"), (AS_FOUND, ONE_TRACK))
_ASAP_SPLIT = "validation"  # nothing is trained on it, but settings are chosen on it
_SIXTEENTH = TICKS // 4


@dataclass(frozen=True)
class Case:
    layout: str
    data: bytes
    piece: Piece | None = None  # whose clock gives this file's seconds
    downbeats: Array | None = None  # in seconds
    phrases: list[Phrases] = field(default_factory=list)  # of each labeller, in ticks of the piece


class Song(NamedTuple):
    data_set: str
    name: str
    cases: Callable[[], list[Case]]


def require_split(split: str) -> None:
    if split not in SPLITS:
        raise OptionError(f"--split must be one of {', '.join(SPLITS)}")


def find_songs(sources: Sequence[Path], split: str, most: int | None = None) -> list[Song]:
    """From data sets in their public layouts, and from corpora. `most` are spread evenly over each data set."""
    require_split(split)
    corpora = [source for source in sources if (source / "corpus.json").is_file()]
    songs = [*_in_data_sets([each for each in sources if each not in corpora], split), *_in_corpora(corpora, split)]
    by_data_set = defaultdict(list)
    for song in songs:
        by_data_set[song.data_set].append(song)
    return [each[index] for each in by_data_set.values() for index in evenly_spread(len(each), most or len(each))]


def _in_data_sets(sources: Sequence[Path], split: str) -> Iterator[Song]:
    phrase_labels = {path.parent.name: path.parent for each in sources for path in each.glob("POP909/*/melody.txt")}
    for found in find_pieces(sources):
        if (taps := found.path.with_name(f"{found.path.stem}_annotations.txt")).is_file():
            if split == _ASAP_SPLIT:
                yield Song("ASAP", str(found.path), partial(_performance, found.path, taps))
        elif found.split in (split, None):
            labels = phrase_labels.get(found.path.stem) if found.data_set == "POP909" else None
            yield Song(found.data_set, str(found.path), partial(_found_piece, found, split, labels))


def _in_corpora(corpora: Sequence[Path], split: str) -> Iterator[Song]:
    for corpus in corpora:
        for index, entry in enumerate(_entries(corpus, split)):
            yield Song(corpus.resolve().name, entry.facts["name"], partial(_stored_piece, corpus, split, index))


@cache
def _entries(corpus: Path, split: str) -> list[Entry]:
    return open_corpora([corpus], split)


def _performance(path: Path, taps: Path) -> list[Case]:
    try:
        rows = [line.split() for line in taps.read_text("utf-8-sig").splitlines() if line.strip()]
        seconds = [float(start) for start, _, label in rows if label.startswith("db")]
    except (OSError, ValueError) as error:
        raise InputError(f"{taps.name} is not an ASAP list of beats") from error
    return [Case(AS_FOUND, read_file(path), downbeats=np.array(seconds))]


def _found_piece(found: Found, split: str, phrase_labels: Path | None) -> list[Case]:
    piece = found.load()
    if piece.split != split:
        return []
    phrases = _phrases(piece, phrase_labels) if phrase_labels else []
    return [replace(case, phrases=phrases) for case in cases_of(piece, found.path)]


def _stored_piece(corpus: Path, split: str, index: int) -> list[Case]:
    return cases_of(_entries(corpus, split)[index].load())


def cases_of(piece: Piece, path: Path | None = None) -> list[Case]:
    """A piece without its file is written as MIDI."""
    if not (piece.melody_labelled or piece.chords_labelled):
        return []
    return [
        _as_found(piece, path) if layout == AS_FOUND and path else _written(piece, layout)
        for layout in _LAYOUTS.get(piece.kind, (AS_FOUND,))
    ]


def _as_found(piece: Piece, path: Path) -> Case:
    data = read_file(path)
    if piece.kind != "pop":
        return _case(AS_FOUND, data, piece, 0.0)
    # POP909 names its melody track, and its corrected bars lie a constant way from the file's.
    file, unnamed, score = mido.MidiFile(file=BytesIO(data)), BytesIO(), read_score(data)
    for track in file.tracks:
        track.name = ""
    file.save(file=unnamed)
    own, labelled = (each.clock.to_seconds(each.notes["onset"][-1]) for each in (score, piece.score))
    return _case(AS_FOUND, unnamed.getvalue(), piece, float(own - labelled))


def _written(piece: Piece, layout: str) -> Case:
    one_track = layout in (ONE_TRACK, TUNE_ALONE)
    score = merged(piece).score if one_track else piece.score
    if one_track and score.engraved:  # written dynamics differ between voice and piano, and would tell them apart
        notes = score.notes.copy()
        notes["velocity"] = 80
        score = replace(score, notes=notes, parts=(Part(),))
    return _case(TRACKS if layout == AS_FOUND else layout, as_midi(score), piece, -float(score.clock.to_seconds(0)))


def _case(layout: str, data: bytes, piece: Piece, seconds_later: float) -> Case:
    clock = Clock(piece.score.clock.quarters, piece.score.clock.seconds + seconds_later)
    lines = clock.to_seconds(downbeats(piece.score.bars)) if piece.bars_labelled else None
    return Case(layout, data, replace(piece, score=replace(piece.score, clock=clock)), lines)


def labelled_tune(piece: Piece) -> Array:
    """Where parts double it, the highest counts."""
    return piece.score.notes[top_line(piece.score.notes, piece.roles == Role.TUNE)]


def _phrases(piece: Piece, folder: Path) -> list[Phrases]:
    """Placed by the labelled tune, so that no sheet has a say in where they lie, or in whether a song counts."""
    notes = [
        Note(round(onset * TICKS / _SIXTEENTH) * _SIXTEENTH, _SIXTEENTH, (), source_pitch=pitch)
        for onset, pitch in labelled_tune(piece)[["onset", "pitch"]].tolist()
    ]
    try:
        return labelled_phrases(Chart("", "", 0.0, tuple(notes), (), (), piece.score.clock), folder)
    except InputError:  # the song still counts for everything but its form
        return []
