"""Times what musicians do through the command line and the API, at a usual size and at ten times that.

python benchmarks/features.py [FOLDER]        the first 50 songs of the folder also make a book
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from stages import EXAMPLES, lengthened, show, timed

from score2lead import Converter
from score2lead.files import scores_under

BOOK_SONGS = 50


def wall_milliseconds(*arguments, runs=3):
    def once():
        began = time.perf_counter()
        command = [sys.executable, "-m", "score2lead", "convert", *map(str, arguments), "--force"]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began

    return round(1000 * min(once() for _ in range(runs)))


def jobs(folder, times):
    """Each job's source, format and edits file."""
    song, sheet, edits = folder / "song.mid", folder / "sheet.musicxml", folder / "edits.toml"
    song.write_bytes(lengthened(EXAMPLES / "song.mid", times))
    Converter().convert(song).write(sheet, force=True)
    entries = (
        f'[[bars]]\nrange = "{bar}-{bar + 1}"\nchords = "G | A7"\noctave = 1\n' for bar in range(5, 65 * times, 6)
    )
    edits.write_text("".join(entries))
    return {
        "A song to MusicXML": (song, "musicxml", None),
        "With an edit every six bars": (song, "musicxml", edits),
        "A song to PDF": (song, "pdf", None),
        "A corrected sheet to PDF": (sheet, "pdf", None),
    }


def measure(converter, folder, source, to, edits):
    command_line = wall_milliseconds(source, "-o", folder / f"out.{to}", *(["--edits", edits] if edits else []))
    return [command_line, timed(lambda: converter.convert(source, edits=edits).render(to))[1]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, converter, rows = Path(scratch), Converter(device="cpu"), {}
        for times in (1, 10):
            for name, job in jobs(folder, times).items():
                rows.setdefault(name, [name]).extend(measure(converter, folder, *job))
        show(["Job", "Command", "API", "Command, 10 times as long", "API, 10 times as long"], rows.values())
        if sys.argv[1:]:
            songs = list(scores_under(Path(sys.argv[1])))[:BOOK_SONGS]
            print(f"A book of {len(songs)} songs: {wall_milliseconds(*songs, '-o', folder / 'book.pdf', runs=1)} ms")
