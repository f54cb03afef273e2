"""`prepare` and `arrange`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from score2lead.cli.shared import Force, Jobs, ModelName, Seed
from score2lead.cli.terminal import progress, say

if TYPE_CHECKING:
    from score2lead.training.prepare import Task

Corpus = Annotated[Path, Option("--output", "-o", metavar="CORPUS", help="The corpus folder to make.")]


def prepare(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Folders of scores, or known data sets.")],
    output: Corpus,
    model: ModelName = None,
    recognise: Annotated[bool, Option(help="Find the bars and chords of pieces that have no labels for them.")] = True,
    chorales: Annotated[bool, Option("--chorales", help="Add the Bach chorales that come with music21.")] = False,
    guess_melody: Annotated[bool, Option("--guess-melody", help="Label every melody with the model's own.")] = False,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Read scores and their labels into a corpus for training and evaluation."""
    from score2lead.model.find import chosen_name
    from score2lead.training.prepare import chorale_tasks, guessing_tasks, reading_tasks

    recogniser = chosen_name(model) if recognise else None
    tasks = guessing_tasks(sources, chosen_name(model)) if guess_melody else reading_tasks(sources, recogniser)
    write_tasks(tasks + (chorale_tasks(recogniser) if chorales else []), output, jobs, force)


def arrange(
    corpora: Annotated[list[Path], Argument(metavar="CORPUS...", help="Corpora with melody and chord labels.")],
    output: Corpus,
    copies: Annotated[int, Option(min=1, help="Arrangements of each piece.")] = 3,
    seed: Seed = 0,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Make a corpus of labelled band arrangements. Needs the mma program."""
    from score2lead.training.prepare import arranging_tasks

    write_tasks(arranging_tasks(corpora, copies, seed), output, jobs, force)


def write_tasks(tasks: list[Task], output: Path, jobs: int | None, force: bool = False) -> None:
    from score2lead.files import usable_cores
    from score2lead.training.corpus import write_corpus
    from score2lead.training.prepare import run_tasks

    faults: list[str | None] = []
    with progress("preparing", len(tasks)) as advance:

        def report(name: str, fault: str | None) -> None:
            faults.append(fault)
            advance(len(faults), "")
            if fault:
                say(f"skipped {name}: {fault}")

        count = write_corpus(output, run_tasks(tasks, jobs or usable_cores(), report), force)
    say(f"{output}: {count} pieces, {sum(map(bool, faults))} skipped")
