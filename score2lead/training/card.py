"""The model card that a run starts with."""

from pathlib import Path

from score2lead.files import write_atomically
from score2lead.model.folder import CARD, ModelFolder

_GENERATED = "<!-- Training rewrites this card until you remove this line. -->"


def write_card(run: Path) -> None:
    path = run / CARD
    if path.exists() and _GENERATED.encode() not in path.read_bytes():
        return
    lines = ["---", "library_name: score2lead", "tags: [music, lead-sheet]", "---", _GENERATED, ""]
    lines += [f"# {run.resolve().name}", "", "A score2lead model. `config.json` records every training setting.", ""]
    lines += ["| Network | Last stage | Corpora | Step | Validation loss |", "|---|---|---|---|---|"]
    for name, network in ModelFolder.at(run).config["networks"].items():
        training = network["training"]
        stage, corpora = training["settings"]["stage"], ", ".join(training["settings"]["corpora"])
        lines.append(f"| {name} | {stage} | {corpora} | {training['step']} | {training['validation']['loss']:.4f} |")
    write_atomically(path, "\n".join([*lines, ""]).encode(errors="replace"))
