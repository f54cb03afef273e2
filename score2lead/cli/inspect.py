"""`inspect`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from score2lead.cli import shared
from score2lead.cli.doubts import doubt_line
from score2lead.cli.terminal import emit, printable, say, show_table

if TYPE_CHECKING:
    from score2lead.sheet import LeadSheet


def inspect(
    context: Context,
    source: Annotated[Path, Argument(metavar="INPUT", help="A MIDI or MusicXML file, or - for standard input.")],
    plot: Annotated[bool, Option("--plot", help="Also draw a piano roll with the melody and chords on top.")] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="The plot: .png, .svg or .pdf. Default: beside the input."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    force: shared.Force = False,
    model: shared.ModelName = None,
    melody_part: shared.MelodyParts = None,
    ignore_part: shared.IgnoredParts = None,
    edits: shared.EditsFile = None,
    time_signature: shared.TimeSignature = None,
    tempo: shared.Tempo = None,
    pickup: shared.Pickup = None,
    key: shared.KeyName = None,
    encoding: shared.Encoding = None,
    transpose: shared.Transposition = "0",
    octave: shared.Octave = 0,
) -> None:
    """Show a score's parts, key, meter, range and sections, where the melody was found, and what to check."""
    from score2lead.analysis import Analysis
    from score2lead.edits.entries import Edits
    from score2lead.pipeline import Converter
    from score2lead.read import read_file, read_score
    from score2lead.song import sheet_of
    from score2lead.write.json import parts, sections, summary

    converter = Converter(model, device="cpu", **shared.music_options(context))
    data = shared.source_of(source)
    song = converter.open(data, edits=Edits.of(edits) if edits else None)
    sheet = sheet_of(song, converter.select([song])[0])
    if plot or output:
        from score2lead.write.plot import render_plot

        score = (
            song.music.score
            if isinstance(song.music, Analysis)
            else read_score(data if isinstance(data, bytes) else read_file(data))
        )
        target = output or source.with_name(f"{source.stem.strip('-') or 'score'}.roll.png")
        shared.write_beside(source, target, render_plot(score, sheet.chart, target.suffix), force)
        say(f"wrote {target}")
    chart = sheet.part.chart
    figures = summary(chart) | {"sections": sections(chart, sheet.form), "parts": parts(chart)}
    if as_json:
        emit(json.dumps(figures).encode() + b"\n")
    else:
        _show(sheet, figures)


def _show(sheet: LeadSheet, figures: dict[str, Any]) -> None:
    from pretty_midi import note_number_to_name, program_to_instrument_name

    facts = {name: value for name, value in figures.items() if name not in ("parts", "doubts")} | {
        "inferred": ", ".join(sheet.inferred) or "nothing",
        "sections": ", ".join(f"{each['name']} {each['bars']}" for each in figures["sections"]) or "none",
    }
    emit("".join(f"{name.replace('_', ' '):>18}  {printable(value)}\n" for name, value in facts.items()).encode())
    rows = [
        (
            number,
            part.name,
            program_to_instrument_name(part.program),
            part.notes,
            f"{note_number_to_name(part.lowest)}-{note_number_to_name(part.highest)}" if part.notes else "",
            part.plays_in,
            f"{part.melody_share:.0%}",
        )
        for number, part in enumerate(sheet.parts, 1)
    ]
    show_table("", ("Part", "Name", "Instrument", "Notes", "Range", "Plays in bars", "Share of melody"), rows)
    for doubt in figures["doubts"]:
        emit(f"# {printable(doubt_line(doubt))} (risk {doubt['risk']:.0%})\n{doubt['edit']}\n\n".encode())
