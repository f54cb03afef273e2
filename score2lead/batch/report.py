"""The report of a batch: one line of JSON for each input."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from score2lead.batch.plan import STANDARD, Job, Plan
from score2lead.batch.tasks import Outcome
from score2lead.errors import OutputError
from score2lead.files import appending_to, identity, is_stream, write_atomically

_OPENING = b'{"input": '


@contextmanager
def open_report(path: Path, plan: Plan, force: bool) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that takes each `report_line`. The lines of inputs outside this plan are kept."""
    is_file = not is_stream(path)
    if identity(path) in plan.read or (is_file and identity(path) in {identity(job.target) for job in plan.jobs}):
        raise OutputError(f"--report {path} is also one of the inputs or outputs")
    if is_file:
        write_atomically(path, _other_lines(path, {os.path.abspath(job.source) for job in plan.jobs}, force))
    with appending_to(path) as append:
        yield append


def report_line(job: Job, outcome: Outcome) -> bytes:
    line = {
        "input": str(job.source),
        "output": None if outcome.fault or job.target == STANDARD else str(job.target),
        "status": outcome.status,
        "cause": outcome.fault or None,
        "seconds": round(outcome.seconds, 3),
    }
    return json.dumps(line | outcome.figures).encode() + b"\n"


def _other_lines(path: Path, inputs: set[str], force: bool) -> bytes:
    try:
        *lines, last = (path.read_bytes() if path.exists() else b"").split(b"\n")
        if not _OPENING.startswith(last[: len(_OPENING)]):  # else an interrupted run cut it short
            lines.append(last)
        return b"".join(line + b"\n" for line in lines if line.strip() and _input_of(line) not in inputs)
    except (OSError, ValueError, LookupError, TypeError) as error:
        if force:
            return b""
        raise OutputError(f"{path} already exists and is not a report; use --force to replace it") from error


def _input_of(line: bytes) -> str:
    fields = json.loads(line)
    if fields["status"] not in ("converted", "skipped", "failed"):
        raise ValueError("not a report's line")
    return os.path.abspath(fields["input"])
