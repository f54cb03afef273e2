"""Carrying out a plan of conversions, and telling the user how it goes."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from score2lead.batch import run
from score2lead.batch.plan import STANDARD, Job, Plan
from score2lead.batch.report import Report
from score2lead.batch.tasks import Outcome, Request, cause_of, converter_for
from score2lead.cli.shared import source_of
from score2lead.cli.terminal import emit, progress, say
from score2lead.errors import OutputError
from score2lead.files import refuse_existing, usable_cores, write_atomically
from score2lead.model.find import chosen_name
from score2lead.model.runtime import resolve_device
from score2lead.options import Options


@dataclass(frozen=True)
class Execution:
    model: str | None
    device: str
    force: bool
    jobs: int | None
    timeout: float
    cluster: str | None
    report: Path | None


def carry_out(plan: Plan, options: Options, how: Execution) -> bool:
    """Whether every input went well."""
    request = _request(plan, options, how)
    refused = [job for job in plan.jobs if job.fault]
    possible = [job for job in plan.jobs if not job.fault]
    finished = [not how.force and job.target != STANDARD and os.path.lexists(job.target) for job in possible]
    skipped = [job for job, is_done in zip(possible, finished) if is_done]
    if skipped and not plan.is_batch:
        refuse_existing(skipped[0].target)
    todo = [job for job, is_done in zip(possible, finished) if not is_done]
    report = Report(how.report, plan.jobs, skipped, how.force) if how.report else None
    failed = 0
    outcomes = _outcomes(refused, todo, plan.is_batch, request, how)
    with progress("converting", len(refused) + len(todo), shown=plan.is_batch) as advance, closing(outcomes):
        for done, (job, outcome) in enumerate(zip(refused + todo, outcomes), 1):
            outcome = _delivered(job, outcome)
            failed += bool(outcome.fault)
            if outcome.fault:
                say(f"error: {job.source}: {outcome.fault}")
            elif not plan.is_batch:
                _describe(job, outcome.figures)
            if report:
                report.add(job, outcome)
            advance(done, f"{failed} failed" if failed else "")
    if plan.is_batch:
        say(f"{len(refused) + len(todo) - failed} converted, {len(skipped)} already done, {failed} failed")
    return not failed


def _request(plan: Plan, options: Options, how: Execution) -> Request:
    request = Request(chosen_name(how.model), "cpu", options, plan.to)
    if not plan.is_batch:
        request = replace(request, threads=how.jobs or min(usable_cores(), 4))
    converter_for(request).model.verify()
    if how.cluster:
        return replace(request, device=how.device)
    # One file is done on the CPU before a GPU would have started.
    return replace(request, device=resolve_device(how.device)) if plan.is_batch or how.device != "auto" else request


def _outcomes(
    refused: Sequence[Job], todo: Sequence[Job], is_batch: bool, request: Request, how: Execution
) -> Generator[Outcome]:
    yield from (Outcome(fault=job.fault) for job in refused)
    sources = [job.source for job in todo]
    if sources == [STANDARD] and not is_batch:
        yield _here(request, "", source_of(STANDARD))
    elif sources and how.cluster:
        yield from run.convert_on_cluster(request, sources, how.cluster, how.timeout)
    elif sources and is_batch:
        yield from run.convert_in_workers(request, sources, how.jobs or usable_cores(), how.timeout)
    elif sources:
        yield _here(request, sources[0].stem, sources[0])


def _here(request: Request, title: str, source: Path | bytes) -> Outcome:
    try:
        return run.convert_here(request, (title, source))
    except Exception as error:
        return Outcome(fault=cause_of(error))


def _delivered(job: Job, outcome: Outcome) -> Outcome:
    try:
        if not outcome.fault:
            emit(outcome.data) if job.target == STANDARD else write_atomically(job.target, outcome.data)
    except OutputError as error:
        return Outcome(fault=str(error), seconds=outcome.seconds)
    return outcome


def _describe(job: Job, figures: dict[str, Any]) -> None:
    if figures["inferred"]:
        say(f"{job.source}: inferred {', '.join(figures['inferred'])}")
    if job.target != STANDARD:
        say(f"wrote {job.target}")
