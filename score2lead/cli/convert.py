"""`convert`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from score2lead.cli import shared
from score2lead.cli.shared import music_option
from score2lead.errors import OptionError


def convert(
    context: Context,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="INPUT", help="MIDI or MusicXML files, folders, or - for standard input."),
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file, a folder, a .pdf book of several songs, or - for standard output. Default: beside the input.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="musicxml, mxl, midi, pdf, svg, chordpro or json. Default: by suffix."),
    ] = None,
    force: shared.Force = False,
    update: Annotated[
        bool,
        Option(
            "--update", help="Redo sheets whose input, edits, options or model changed, unless someone touched them."
        ),
    ] = False,
    model: shared.ModelName = None,
    device: shared.Device = "auto",
    k: shared.K = 1,
    every_onset: Annotated[
        bool, music_option("--every-onset", "", "The paper's rule: keep a note at every onset.", "Melody and chords")
    ] = False,
    melody_part: shared.MelodyParts = None,
    ignore_part: shared.IgnoredParts = None,
    chords: Annotated[
        str,
        music_option("--chords", "full|simple", "simple: triads and sevenths, with no slashes.", "Melody and chords"),
    ] = "full",
    time_signature: shared.TimeSignature = None,
    tempo: shared.Tempo = None,
    pickup: shared.Pickup = None,
    key: shared.KeyName = None,
    encoding: shared.Encoding = None,
    edits: shared.EditsFile = None,
    transpose: shared.Transposition = "0",
    instrument: Annotated[str, music_option("--instrument", "C|Bb|Eb|F|bass", "Who will read it.", "Player")] = "C",
    octave: shared.Octave = 0,
    capo: Annotated[str, music_option("--capo", "N|auto", "Chord shapes for a capo on this fret.", "Player")] = "0",
    chords_only: Annotated[
        bool, music_option("--chords-only", "", "Slashes in place of the melody.", "Player")
    ] = False,
    numbers: Annotated[bool, music_option("--numbers", "", "Nashville numbers in place of names.", "Player")] = False,
    repeats: Annotated[bool, music_option("--repeats/--no-repeats", "", "Write each section once.", "Page")] = True,
    paper: Annotated[str, music_option("--paper", "a4|letter", "The size of the page.", "Page")] = "a4",
    staff_size: Annotated[
        float | None, music_option("--staff-size", "MM", "The height of the staff. Default: to fit the page.", "Page")
    ] = None,
    title: Annotated[str | None, music_option("--title", "TEXT", "Of the song, or of a book.", "Page")] = None,
    composer: Annotated[str | None, music_option("--composer", "TEXT", "Printed under the title.", "Page")] = None,
    files_from: Annotated[
        Path | None,
        music_option("--files-from", "FILE", "Read inputs from a list, one a line; - for standard input.", "Batches"),
    ] = None,
    null: Annotated[
        bool, Option("--null", "-0", help="The list is separated by NUL.", rich_help_panel="Batches")
    ] = False,
    jobs: shared.Jobs = None,
    report: Annotated[
        Path | None,
        music_option("--report", "FILE", "Write one JSON line for each input; - for standard output.", "Batches"),
    ] = None,
    timeout: Annotated[
        float, Option(min=0.01, metavar="SECONDS", help="Give up on a file.", rich_help_panel="Batches")
    ] = 300,
    cluster: Annotated[
        str | None, music_option("--cluster", "ADDRESS", "Run on this Dask scheduler.", "Batches")
    ] = None,
) -> None:
    """Turn scores into lead sheets."""
    if not inputs and not files_from:
        raise OptionError("give a score to convert, as in: score2lead convert song.mid")
    from score2lead.batch.plan import Listing, make_plan
    from score2lead.cli.batch import Execution, carry_out
    from score2lead.options import Options

    options = Options(**shared.music_options(context))
    listing = Listing(files_from, _read_list(files_from, null)) if files_from else None
    plan = make_plan(inputs or [], listing, output, to, edits)
    if not carry_out(plan, options, Execution(model, device, force, update, jobs, timeout, cluster, report)):
        raise Exit(1)


def _read_list(path: Path, null: bool) -> list[Path]:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise OptionError(f"--files-from {path}: {error.strerror}") from error
    if b"\0" in data and not null:
        raise OptionError(f"--files-from {path} holds NUL bytes; add -0, or save the list as UTF-8")
    names = data.split(b"\0") if null else data.removeprefix(b"\xef\xbb\xbf").splitlines()
    return [Path(os.fsdecode(name)) for name in names if name.strip()]
