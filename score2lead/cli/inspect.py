"""`inspect`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from score2lead.cli import shared
from score2lead.cli.terminal import emit, printable, say, show_table


def inspect(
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
    time_signature: shared.TimeSignature = None,
    tempo: shared.Tempo = None,
    pickup: shared.Pickup = None,
    key: shared.KeyName = None,
) -> None:
    """Show a score's parts, key, meter and tempo, and where the melody was found."""
    from pretty_midi import note_number_to_name, program_to_instrument_name

    from score2lead.pipeline import Converter
    from score2lead.write.json import parts, summary

    options: dict[str, Any] = {"melody_part": melody_part or (), "ignore_part": ignore_part or (), "key": key}
    converter = Converter(model, device="cpu", time_signature=time_signature, tempo=tempo, pickup=pickup, **options)
    analysis = converter.analyse(shared.source_of(source))
    selection = converter.select([analysis])[0]
    sheet = converter.notate(analysis, selection)
    if plot or output:
        from score2lead.write.plot import render_plot

        target = output or source.with_name(f"{source.stem.strip('-') or 'score'}.roll.png")
        shared.write_beside(source, target, render_plot(analysis.score, selection.melody, sheet, target.suffix), force)
        say(f"wrote {target}")
    figures = summary(sheet)
    if as_json:
        emit(json.dumps(figures | {"parts": parts(sheet)}).encode() + b"\n")
        return
    figures["inferred"] = ", ".join(sheet.inferred) or "nothing"
    emit("".join(f"{name.replace('_', ' '):>18}  {printable(value)}\n" for name, value in figures.items()).encode())
    rows = [
        (
            number,
            part.name,
            program_to_instrument_name(part.program),
            part.notes,
            f"{note_number_to_name(part.lowest)}-{note_number_to_name(part.highest)}" if part.notes else "",
            f"{part.melody_share:.0%}",
        )
        for number, part in enumerate(sheet.parts, 1)
    ]
    show_table("", ("Part", "Name", "Instrument", "Notes", "Range", "Share of melody"), rows)
