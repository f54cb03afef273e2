from typer import Typer

from score2lead.cli import prepare, train

app = Typer()
app.command()(prepare.prepare)
app.command()(prepare.arrange)
for name, stage in {"train":"joint","pretrain-encoder":"encoder","pretrain-decoder":"decoder","train-chords":"harmony","train-beats":"beats"}.items():
    app.command(name)(train.stage_command(stage))
