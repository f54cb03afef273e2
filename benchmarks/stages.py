"""Times each stage, input kind and output format on one core, and prints Markdown tables.

python benchmarks/stages.py [SCORE...]        default: the examples, and the band at 10 and 100 times its length
"""

import sys
import time
from io import BytesIO
from pathlib import Path

import mido

from score2lead import Converter
from score2lead.chords.recognise import recognise_chords
from score2lead.meter import on_a_grid
from score2lead.read import read_score
from score2lead.song import sheet_of
from score2lead.write import FORMATS, writer

EXAMPLES = Path(__file__).parents[1] / "examples"


def timed(work):
    """The result, and the best of three times in milliseconds. By the clock, since idle BLAS threads spin."""
    times = []
    while len(times) < 3 and sum(times) < 3:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return result, round(1000 * min(times))


def lengthened(path, times):
    """The file played again and again, a semitone higher each time so that little folds away."""
    file, data = mido.MidiFile(path), BytesIO()
    length = max(sum(message.time for message in track) for track in file.tracks)
    length += -length % (4 * file.ticks_per_beat)
    for track in file.tracks:
        once = [
            *track[:-1],
            mido.MetaMessage("sequencer_specific", time=length - sum(each.time for each in track[:-1])),
        ]
        track[:] = [
            each.copy(note=each.note + turn % 7) if each.type.startswith("note") and each.channel != 9 else each
            for turn in range(times)
            for each in once
        ]
    file.save(file=data)
    return data.getvalue()


def measure(converter, data):
    score, read = timed(lambda: read_score(data))
    (on_grid, *_), meter = timed(lambda: on_a_grid(score, converter.model))
    _, chords = timed(lambda: recognise_chords(on_grid, converter.model.harmony(on_grid)))
    song = converter.open(data)
    (selection,), melody = timed(lambda: converter.select([song]))
    page, notate = timed(lambda: sheet_of(song, selection).page)
    _, whole = timed(lambda: converter.convert(data).render())
    formats = [timed(lambda to=to: writer(to).render(page))[1] if len(page.bars) < 1500 else "-" for to in FORMATS]
    return [len(score.notes), read, meter, chords, melody, notate, whole], [len(page.bars), *formats]


def show(headings, rows):
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]] or [
        EXAMPLES / name for name in ("piano.mid", "ensemble.mxl", "band.mid")
    ]
    inputs = {path.name: path.read_bytes() for path in paths}
    if not sys.argv[1:]:
        inputs |= {f"band.mid x {times}": lengthened(EXAMPLES / "band.mid", times) for times in (10, 100)}
    converter = Converter(device="cpu")
    results = {name: measure(converter, data) for name, data in inputs.items()}
    stages = ["Input", "Notes", "Read", "Meter", "Chords", "Melody", "Notate", "All, to MusicXML"]
    show(stages, [[name, *times] for name, (times, _) in results.items()])
    show(["Input", "Written bars", *FORMATS], [[name, *times] for name, (_, times) in results.items()])
