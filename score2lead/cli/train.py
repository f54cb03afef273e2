"""`train`, and the commands that run one stage of training."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from score2lead.cli.terminal import progress, say

if TYPE_CHECKING:
    from score2lead.training.settings import Settings

_CHORALE_RUN = Path("runs/chorales")


def stage_command(stage: str) -> Callable[..., None]:
    """The `joint` stage's command also runs whichever warm starts are missing."""

    def command(
        corpora: Annotated[
            list[Path] | None, Argument(metavar="[CORPUS]...", help="Prepared corpora. Default: Bach chorales.")
        ] = None,
        output: Annotated[Path, Option("--output", "-o", metavar="RUN", help="The run's folder.")] = _CHORALE_RUN,
        config: Annotated[Path | None, Option(metavar="FILE", help="Settings as TOML. Flags override it.")] = None,
        preset: Annotated[str | None, Option(metavar="default|small|paper", help="Sizes and schedule.")] = None,
        steps: Annotated[int | None, Option(min=1, help="Steps of each stage.")] = None,
        batch: Annotated[int | None, Option(min=1, help="Windows in a batch.")] = None,
        learning_rate: Annotated[float | None, Option(help="Peak learning rate.")] = None,
        k: Annotated[float | None, Option("--k", help="The budget of each onset.")] = None,
        labels: Annotated[bool | None, Option("--labels/--no-labels", help="Learn from melody labels.")] = None,
        start_from: Annotated[str | None, Option("--from", metavar="MODEL", help="Fine-tune this model.")] = None,
        seed: Annotated[int | None, Option(min=0, help="Seed of every random choice.")] = None,
        device: Annotated[str | None, Option(metavar="auto|cpu|cuda|mps", help="Where to train.")] = None,
        precision: Annotated[str | None, Option(metavar="auto|bf16|fp32", help="Arithmetic.")] = None,
        workers: Annotated[int | None, Option(min=0, help="Processes that prepare batches, to feed a GPU.")] = None,
    ) -> None:
        from score2lead.training.settings import resolve
        from score2lead.training.stages import missing_warm_starts

        flags = {"steps": steps, "batch": batch, "learning_rate": learning_rate, "k": k, "labels": labels, "seed": seed}
        flags |= {"start_from": start_from, "device": device, "precision": precision}  # type: ignore[dict-item]
        flags |= {"workers": workers}
        size = preset or (None if corpora or config else "small")
        last = resolve(stage, config, preset=size, **flags)
        earlier = missing_warm_starts(output, last.start_from) if stage == "joint" else []
        folders = corpora or [_chorales(output)]
        for settings in [*(resolve(name, config, preset=size, **flags) for name in earlier), last]:
            run_stage(folders, output, settings)
        if stage in ("encoder", "joint"):
            say(f"Convert with: score2lead convert song.mid --model {shlex.quote(str(output))}")

    return command


def run_stage(corpora: list[Path], run: Path, settings: Settings) -> None:
    from score2lead.training.stages import train_stage

    with progress(settings.stage, settings.steps) as advance:
        for report in train_stage(corpora, run, settings):
            advance(report.step, f"{_listed(report.training)}  {report.tokens_a_second:,.0f} tokens/s")
            if report.validation:
                shown = {name: value for name, value in report.validation.items() if "/" not in name}
                speed = f"{report.tokens_a_second:,.0f} tokens/s, {report.loading_share:.0%} loading"
                say(f"{settings.stage} step {report.step}: validation {_listed(shown)} ({speed})")


def _listed(figures: dict[str, float]) -> str:
    return " ".join(f"{name} {value:.3f}" for name, value in figures.items() if value)


def _chorales(run: Path) -> Path:
    from score2lead.cli.prepare import write_tasks
    from score2lead.training.prepare import chorale_tasks
    from score2lead.training.run import claim_folder

    corpus = claim_folder(run) / "chorales"
    if not corpus.exists():
        write_tasks(chorale_tasks(), corpus, None)
    return corpus
