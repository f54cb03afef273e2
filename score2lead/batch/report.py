"""The report of a batch: one line of JSON for each input."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from score2lead.batch.plan import STANDARD, Job
from score2lead.batch.tasks import Outcome
from score2lead.errors import OutputError
from score2lead.files import write_atomically, writing_to


class Report:
    """When a batch resumes, the lines of the inputs that it skips keep their figures."""

    def __init__(self, path: Path, jobs: Iterable[Job], skipped: Iterable[Job], force: bool) -> None:
        self.path = path
        if any(path.name == each.name and path.resolve() == each.resolve() for job in jobs for each in job[:2]):
            raise OutputError(f"--report {path} is also one of the inputs or outputs")
        earlier = {} if force else self._earlier_lines()
        lines = [earlier.get(str(job.source), {}) | _line(job, "skipped", "") for job in skipped]
        write_atomically(path, "".join(json.dumps(line) + "\n" for line in lines).encode())

    def add(self, job: Job, outcome: Outcome) -> None:
        line = _line(job, "failed" if outcome.fault else "converted", outcome.fault)
        with writing_to(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line | {"seconds": round(outcome.seconds, 3)} | outcome.figures) + "\n")

    def _earlier_lines(self) -> dict[str, dict[str, Any]]:
        try:
            lines = [json.loads(line) for line in self.path.read_bytes().splitlines()] if self.path.exists() else []
            return {line["input"]: line for line in lines if line["status"] != "failed"}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise OutputError(f"{self.path} already exists and is not a report; use --force to replace it") from error


def _line(job: Job, status: str, cause: str) -> dict[str, Any]:
    output = None if status == "failed" or job.target == STANDARD else str(job.target)
    return {"input": str(job.source), "output": output, "status": status, "cause": cause or None, "seconds": 0}
