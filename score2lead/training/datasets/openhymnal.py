"""The Open Hymnal: four-part hymns as ABC, whose first voice is the tune."""

import glob
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import mido
import numpy as np

from score2lead.errors import InputError
from score2lead.pitches import Key
from score2lead.read import read_file, read_score
from score2lead.score import Array, Meter, Part, Score, bars_from_meters, distinct_order
from score2lead.selection.rests import top_line
from score2lead.training.datasets.splits import stem_split
from score2lead.training.piece import Piece, Role

LAYOUT = "Complete/*/*.abc"
_BAR_CONTROL = 3  # a controller that MIDI leaves undefined, which carries the bar lines through abc2midi
_STEPS_A_QUARTER = 24  # abc2midi starts and ends notes a few ticks off the beat
_LONGEST_REST = 4  # quarter notes at the end of a voice; more means that abc2midi lost notes
_REGULAR_BARS = 0.9  # share of the meter's bar lines that must be written, for the bars to count as labels


def load(path: Path) -> Piece:
    abc = read_file(path)
    midi = _played(abc)
    score = _as_written(read_score(midi))
    ends = [(notes["onset"] + notes["duration"]).max() for notes in _voices(score)]
    if len(ends) < 2 or np.ptp(ends) > _LONGEST_REST:
        raise InputError("its voices do not end together")
    written = re.search(rb"(?m)^M: *(\d+)/(\d+)", abc)
    bars, regular = _bars(Meter(*map(int, written.groups() if written else (4, 4))), score, _bar_lines(midi))
    key = _key(score)
    score = replace(score, bars=bars, keys=((0.0, key),) if key else ())
    roles = np.where(top_line(score.notes, score.notes["part"] == 0), Role.TUNE, Role.ACCOMPANIMENT).astype(np.int8)
    metered = bool(written) and regular and b"[M:" not in abc
    return Piece(path.stem, "hymn", split_of(path), score, roles, bars_labelled=metered, keys_labelled=bool(key))


def split_of(path: Path) -> str:
    """Files are named Text-Tune. One tune serves several texts, and is held out if any of them is."""
    tune = path.stem.partition("-")[2]
    splits = {stem_split(each) for each in (path, *path.parents[1].glob(f"*/*-{glob.escape(tune)}.abc"))}
    return next(split for split in ("test", "validation", "train") if split in splits)


def _played(abc: bytes) -> bytes:
    if not shutil.which("abc2midi"):
        raise InputError("reading ABC needs abc2midi; install it with `apt install abcmidi`")
    mark = b"|[I:MIDI=control %d 0]" % _BAR_CONTROL
    marked = re.sub(rb"(?m)^\[V.*$", lambda music: re.sub(rb"\|(?![\]|:\d])", mark, music[0]), abc)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "hymn.abc").write_bytes(marked)
        command = ["abc2midi", "hymn.abc", "-NFER", "-o", "hymn.mid"]  # fermatas keep their written length
        subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if not Path(scratch, "hymn.mid").is_file():
            raise InputError("abc2midi cannot read it")
        return Path(scratch, "hymn.mid").read_bytes()


def _as_written(score: Score) -> Score:
    """Without abc2midi's accents, which would give the bar lines away, and without words and names."""
    score = score.retimed(lambda times: np.round(times * _STEPS_A_QUARTER) / _STEPS_A_QUARTER, score.clock)
    notes = score.notes[distinct_order(score.notes)]
    notes["velocity"] = 80
    return replace(score, notes=notes, parts=(Part(),) * len(score.parts), lyrics=())


def _voices(score: Score) -> list[Array]:
    return [score.notes[score.notes["part"] == part] for part in np.unique(score.notes["part"])]


def _bar_lines(midi: bytes) -> Array:
    file = mido.MidiFile(file=BytesIO(midi))
    messages = mido.merge_tracks(file.tracks)
    ticks = np.cumsum([message.time for message in messages])[[each.is_cc(_BAR_CONTROL) for each in messages]]
    return np.unique(np.round(ticks / file.ticks_per_beat * _STEPS_A_QUARTER)) / _STEPS_A_QUARTER


def _bars(meter: Meter, score: Score, lines: Array) -> tuple[Array, bool]:
    """Even bars after the upbeat that fits most written bar lines, since a line of text may end inside a bar."""
    upbeat = Counter((lines % meter.quarters).tolist()).most_common(1)[0][0] if len(lines) else 0.0
    bars = bars_from_meters([(0.0, meter), (upbeat, meter)], score.end)
    return bars, len(bars) > 1 and bool(np.isin(bars["start"][1:], lines).mean() >= _REGULAR_BARS)


def _key(score: Score) -> Key | None:
    """The files name only major keys. The last bass note tells minor from major, and a modal tune gets neither."""
    fifths = score.keys[0][1].fifths if score.keys else 0
    last_bass = _voices(score)[-1]["pitch"][-1]
    return {0: Key(fifths, False), 9: Key(fifths, True)}.get(int(last_bass - 7 * fifths) % 12)
