"""`train-form`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from score2lead.cli.shared import Force, Seed
from score2lead.cli.terminal import progress, say
from score2lead.errors import InputError
from score2lead.files import refuse_existing, write_atomically


def train_form(
    songs: Annotated[Path, Argument(metavar="POP909", help="A clone of music-x-lab/POP909-Dataset.")],
    labels: Annotated[Path, Argument(metavar="LABELS", help="A clone of Dsqvival/hierarchical-structure-analysis.")],
    sheets: Annotated[
        Path | None, Argument(metavar="[SHEETS]", help="A clone of 00sapo/OpenEWLD, for tunes in eight-bar sections.")
    ] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.npz", help="The weights.")],
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Train the small network that finds where phrases start."""
    from score2lead.pipeline import Converter
    from score2lead.training.form import Example, example_of, labelled_phrases, labelled_songs, train_phrases
    from score2lead.training.standards import sheet_examples

    if not force:
        refuse_existing(output)
    converter, found = Converter(device="cpu"), labelled_songs(songs, labels)
    examples: dict[str, list[Example]] = {"train": [], "validation": []}
    from_sheets = sheet_examples(sheets, converter, seed) if sheets else []
    with progress("converting", len(found)) as advance:
        for done, (split, song, folder) in enumerate(found, 1):
            try:
                chart = converter.convert(song).chart
                examples[split].append(example_of(chart, labelled_phrases(chart, folder)))
            except InputError as error:
                say(f"skipped {song}: {error}")
            advance(done, "")
    write_atomically(output, train_phrases(examples["train"] + from_sheets, examples["validation"], seed, say))
    say(f"wrote {output}")
