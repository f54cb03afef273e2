"""Rhythm sections played by MMA (Musical MIDI Accompaniment) under a song's chords."""

import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from score2lead.errors import InputError, OptionError
from score2lead.pitches import pitch_name, spell_near
from score2lead.read import read_file, read_score
from score2lead.score import Score
from score2lead.training.band.song import Song
from score2lead.vocabulary import NAMES

_MMA_SUFFIX = {"+": "aug", "dim": "dim3", "madd9": "m(add9)"}
_NOT_A_STEADY_GROOVE = re.compile("intro|end|fill|metronome|none|count", re.IGNORECASE)


@cache
def styles() -> dict[int, list[tuple[Path, list[str]]]]:
    """MMA's library files and their grooves, by quarter notes in a bar."""
    program = shutil.which("mma")
    library = Path(program).parents[1] / "share/mma/lib" if program else None
    if not library or not library.is_dir():
        raise OptionError("arranging needs MMA; install it with `apt install mma`")
    found = defaultdict(list)
    for path in sorted(library.glob("*/*.mma")):
        text = path.read_text("latin-1")
        time = re.search(r"(?im)^\s*Time\s+([34])(/4)?\s", text)
        grooves = [
            name for name in re.findall(r"(?im)^\s*DefGroove\s+(\S+)", text) if not _NOT_A_STEADY_GROOVE.search(name)
        ]
        if time and grooves:
            found[int(time[1])].append((path, grooves))
    return found


def play_backing(song: Song, rng: Generator) -> Score | None:
    """None where the drawn style cannot play this song."""
    choices = styles()[song.bar]
    style, grooves = choices[rng.integers(len(choices))]
    lines = [f"RndSeed {rng.integers(10**6)}", f"Use {style}"]
    for bar, chords in enumerate(song.chords_at(np.arange(song.end) + 0.3).reshape(song.bars, song.bar).tolist()):
        if bar % 16 == 0:
            lines.append(f"Groove {rng.choice(grooves)}")
        lines.append(" ".join(_symbol(*chord[1:]) for chord in chords))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "song.mma").write_text("\n".join(lines) + "\n")
        subprocess.run(["mma", "song.mma"], cwd=scratch, capture_output=True, check=False)
        try:
            return read_score(read_file(Path(scratch, "song.mid")))
        except InputError:
            return None


def _symbol(root: int, quality: int, bass: int) -> str:
    name = pitch_name(spell_near(root, 0.5)) + _MMA_SUFFIX.get(NAMES[quality], NAMES[quality])
    return name if bass == root else f"{name}/{pitch_name(spell_near(bass, 0.5))}"
