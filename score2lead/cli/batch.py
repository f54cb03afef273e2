"""Carrying out a plan of conversions, and telling the user how it goes."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from score2lead.batch import run
from score2lead.batch.plan import STANDARD, Job, Plan
from score2lead.batch.report import open_report, report_line
from score2lead.batch.sheets import Sheets
from score2lead.batch.tasks import Input, Outcome, Request, converter_for, fingerprint_of
from score2lead.cli.book import Book
from score2lead.cli.doubts import Figures, doubt_line, main_doubts, sheets_to_check
from score2lead.cli.shared import source_of
from score2lead.cli.terminal import emit, progress, say
from score2lead.errors import OptionError, OutputError
from score2lead.files import appending_to, usable_cores
from score2lead.model.find import chosen_name, portable_name
from score2lead.model.runtime import converting_device
from score2lead.options import Options

_MOST_THREADS = 4  # for one file, which has few windows

type Write = Callable[[bytes], None]


@dataclass(frozen=True)
class Execution:
    model: str | None
    device: str
    force: bool
    update: bool
    jobs: int | None
    timeout: float
    cluster: str | None
    report: Path | None


def carry_out(plan: Plan, options: Options, how: Execution) -> bool:
    """Whether every input went well."""
    if how.report == plan.stream == STANDARD:
        raise OptionError("the sheets and the report cannot both go to standard output")
    book = Book(plan.book, options.title, how.force) if plan.book else None
    request = _request(plan, replace(options, title=None) if book else options, how)
    sheets = Sheets(request, plan.is_batch, how.force, how.update)
    settled = {
        job: Outcome(fault=job.fault) if job.fault else None if plan.stream or book else sheets.settled(job)
        for job in plan.jobs
    }
    todo = [job for job in plan.jobs if not settled[job]]
    counts: Counter[str] = Counter()
    figures: dict[Path, Figures] = {}
    with ExitStack() as stack:
        report = stack.enter_context(_report(how.report, plan, how.force))
        stream = plan.stream and (emit if plan.stream == STANDARD else stack.enter_context(appending_to(plan.stream)))

        def tell(job: Job, outcome: Outcome) -> None:
            counts[outcome.status] += 1
            if outcome.fault:
                say(f"error: {job.source}: {outcome.fault}")
            elif not plan.is_batch:
                _describe(job, outcome)
            else:
                _say_edits_applied(job, outcome)
                figures[job.source] = outcome.figures
            if report:
                report(report_line(job, outcome))

        for job, outcome in settled.items():
            if outcome:
                tell(job, outcome)
        advance = stack.enter_context(progress("converting", len(todo), shown=plan.is_batch))
        outcomes = stack.enter_context(closing(_converted(todo, plan.is_batch, request, how)))
        for done, (job, outcome) in enumerate(zip(todo, outcomes), 1):
            tell(job, outcome if outcome.fault else _delivered(job, outcome, book.add if book else stream or sheets))
            advance(done, f"{counts['failed']} failed" if counts["failed"] else "")
    if book:
        book.finish(is_complete=not counts["failed"])
    if plan.is_batch:
        say(f"{counts['converted']} converted, {counts['skipped']} already done, {counts['failed']} failed")
    for line in sheets_to_check(figures):
        say(line)
    return not counts["failed"]


def _request(plan: Plan, options: Options, how: Execution) -> Request:
    threads = 1 if plan.is_batch else how.jobs or min(usable_cores(), _MOST_THREADS)
    request = Request(
        portable_name(chosen_name(how.model)), "cpu", options, plan.to, threads, for_a_book=bool(plan.book)
    )
    model = converter_for(request).model
    model.verify()
    device = how.device if how.cluster else converting_device(how.device)
    return replace(request, device=device, fingerprint=fingerprint_of(model))


def _report(path: Path | None, plan: Plan, force: bool) -> AbstractContextManager[Write | None]:
    return open_report(path, plan, force) if path and path != STANDARD else nullcontext(emit if path else None)


def _converted(todo: Sequence[Job], is_batch: bool, request: Request, how: Execution) -> Generator[Outcome]:
    inputs = [Input(job.source.stem, job.source, job.edits, job.edits.name if job.edits else "") for job in todo]
    if todo and todo[0].source == STANDARD and not is_batch:
        inputs = [inputs[0]._replace(title="", score=source_of(STANDARD))]
    if inputs and how.cluster:
        yield from run.convert_on_cluster(request, inputs, how.cluster, how.timeout)
    elif inputs and is_batch:
        yield from run.convert_in_workers(request, inputs, how.jobs or run.default_workers(request.device), how.timeout)
    elif inputs:
        yield run.convert_here(request, inputs[0], how.timeout)


def _delivered(job: Job, outcome: Outcome, to: Sheets | Write) -> Outcome:
    if not isinstance(to, Sheets):
        to(outcome.data)  # a stream that fails would fail every later sheet too, so that ends the run
        return outcome
    try:
        return to.deliver(job, outcome)
    except OutputError as error:
        return Outcome(fault=str(error), seconds=outcome.seconds)


def _describe(job: Job, outcome: Outcome) -> None:
    if outcome.was_done:
        say(f"{job.target} is already done")
        return
    if outcome.figures["inferred"]:
        say(f"{job.source}: inferred {', '.join(outcome.figures['inferred'])}")
    _say_edits_applied(job, outcome)
    for doubt in main_doubts(outcome.figures):
        say(f"{job.source}: check {doubt_line(doubt)}")
    if job.target != STANDARD:
        say(f"wrote {job.target}")


def _say_edits_applied(job: Job, outcome: Outcome) -> None:
    if job.edits and not outcome.was_done:
        say(f"{job.source}: applied {job.edits}")
