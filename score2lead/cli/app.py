"""The table of commands."""

from typing import Annotated

from typer import Exit, Option, Typer

from score2lead.cli import convert, evaluate, experiment, inspect, models, prepare, train, train_form
from score2lead.cli.terminal import emit

_STAGE_COMMANDS = {
    "train": (
        "joint",
        "Train Lead-AE, running whichever stages are missing. With no corpus, a small model on chorales.",
    ),
    "pretrain-encoder": ("encoder", "Warm up Score2Lead on the skyline mask, or on melody labels."),
    "pretrain-decoder": ("decoder", "Warm up Lead2Score on skyline sheets."),
    "train-reviser": ("reviser", "Train the second pass that corrects a run's scorer with the whole song in view."),
    "train-chords": ("harmony", "Train the network that hears chords, keys and downbeats."),
    "train-beats": ("beats", "Train the network that tracks the beats of freely played files."),
}

app = Typer(
    help="Turn a full score into a lead sheet: one staff of melody with chord symbols.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        emit(f"score2lead {version('score2lead')}\n".encode())
        raise Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


app.command()(convert.convert)
app.command()(inspect.inspect)
app.command(rich_help_panel="Training")(prepare.prepare)
app.command(rich_help_panel="Training")(prepare.arrange)
for name, (stage, text) in _STAGE_COMMANDS.items():
    app.command(name, help=text, rich_help_panel="Training")(train.stage_command(stage))
app.command(rich_help_panel="Training")(train_form.train_form)
app.command(rich_help_panel="Models")(evaluate.evaluate)
app.command(rich_help_panel="Models")(experiment.experiment)
app.command(rich_help_panel="Models")(models.reconstruct)
app.command(rich_help_panel="Models")(models.publish)
