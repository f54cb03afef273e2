"""Options that several commands take."""

from typing import Annotated

from typer import Option

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME|FOLDER|OWNER/REPO[@REV]",
        help="default, unsupervised, skyline, a model folder, or a Hub repository. Also set by SCORE2LEAD_MODEL.",
    ),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda|mps", help="Where the networks run.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. Default: every usable core.")]
Force = Annotated[bool, Option("--force", help="Replace existing output.")]
Seed = Annotated[int, Option(min=0, help="Seed of every random choice.")]
