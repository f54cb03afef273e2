"""`reconstruct` and `publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from score2lead.cli import shared
from score2lead.cli.terminal import emit, say
from score2lead.errors import OptionError
from score2lead.files import is_stream


def reconstruct(
    source: Annotated[Path, Argument(metavar="INPUT", help="A MIDI or MusicXML file, or - for standard input.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.mid", help="A MIDI file, or - for standard output.")],
    model: shared.ModelName = None,
    k: Annotated[float | None, Option("--k", help="Default: what the model was trained with.")] = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    force: shared.Force = False,
) -> None:
    """Rebuild a full score from its lead sheet alone, to hear what the sheet preserves."""
    if output.suffix.lower() not in (".mid", ".midi") and str(output) != "-" and not is_stream(output):
        raise OptionError(f"a reconstruction is MIDI, so -o must end in .mid, not {output}")
    from score2lead.model.find import chosen_name
    from score2lead.reconstruct import reconstruct_score

    data = reconstruct_score(shared.source_of(source), chosen_name(model), k, device, seed)
    if str(output) == "-":
        emit(data)
    else:
        shared.write_beside(source, output, data, force)
        say(f"wrote {output}")


def publish(
    model: Annotated[str, Argument(metavar="MODEL", help="A model folder or a bundled model's name.")],
    repository: Annotated[str, Argument(metavar="OWNER/REPO", help="The repository on the Hugging Face Hub.")],
    public: Annotated[bool, Option("--public", help="Let anyone see it, even if it was private.")] = False,
) -> None:
    """Upload a model and its card to the Hub, as a private repository unless --public is given."""
    from score2lead.model.publish import publish as upload

    say(f"published {upload(model, repository, private=not public)}")
