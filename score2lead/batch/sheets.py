"""Deciding what to do about a sheet that exists, and writing one so that the next run can tell."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from score2lead.batch.ledger import LEDGER, Ledger, Recipe
from score2lead.batch.plan import Job
from score2lead.batch.tasks import Outcome, Request
from score2lead.errors import InputError, OutputError
from score2lead.files import refuse_existing, write_atomically
from score2lead.model.folder import digest
from score2lead.options import Options
from score2lead.read import read_file


class Sheets:
    """The sheet files of one run. One is done only if it was made from this input, edits, options and model."""

    def __init__(self, request: Request, is_batch: bool, force: bool, update: bool) -> None:
        self._ledger, self._force, self._update = Ledger(), force, update
        self._resumes = is_batch or update
        self._model, self._options = request.fingerprint, _chosen(request.options) | {"to": request.to}

    def settled(self, job: Job) -> Outcome | None:
        """The outcome of a job that is done already, or whose sheet must be kept. None if it is to be converted."""
        if self._force or not os.path.lexists(job.target):
            return None
        if not self._resumes:
            refuse_existing(job.target)
        try:
            return self._judged(job)
        except (InputError, OutputError) as error:
            return Outcome(fault=str(error))

    def deliver(self, job: Job, outcome: Outcome) -> Outcome:
        sheet = digest(outcome.data)
        # Looking again also spares a sheet that someone saved while the batch ran.
        found = None if self._force or not os.path.lexists(job.target) else _digest_of_sheet(job.target)
        is_ours = any(record.sheet == found for record in self._ledger.records_of(job.target))
        if found not in (None, sheet) and not (self._update and is_ours):
            raise OutputError(
                f"{job.target} already exists and is not the sheet that this call makes; use --force to replace it"
            )
        if self._resumes or (job.target.parent / LEDGER).exists():  # one file alone leaves nothing but its sheet
            recipe = Recipe(outcome.input_digest, outcome.edits_digest, self._model, self._options)
            self._ledger.add(job.target, sheet, job.source, recipe, outcome.figures)
        if found != sheet:
            write_atomically(job.target, outcome.data)
        return replace(outcome, was_done=found == sheet)

    def _judged(self, job: Job) -> Outcome | None:
        sheet, records = _digest_of_sheet(job.target), self._ledger.records_of(job.target)
        if not records or job.is_piped:
            return None  # only converting can show whether it is the same sheet
        matching = [record for record in records if record.sheet == sheet]
        if not matching:
            raise OutputError(f"{job.target} has changed since it was written, and is kept; use --force to replace it")
        edits = digest(read_file(job.edits)) if job.edits else ""
        wanted = Recipe(digest(read_file(job.source)), edits, self._model, self._options)
        for record in matching:
            if record.recipe == wanted:
                return Outcome(figures=record.figures, was_done=True)
        if self._update:
            return None
        raise OutputError(f"{job.target} was made {_difference(matching[-1].recipe, wanted)}; use --update to redo it")


def _digest_of_sheet(path: Path) -> str:
    if not os.path.isfile(path):
        raise OutputError(f"{path} is in the way: it is not a file")
    try:
        return digest(path.read_bytes())
    except OSError as error:
        raise OutputError(f"{path} already exists and cannot be read: {error.strerror}") from error


def _chosen(options: Options) -> dict[str, Any]:
    """The options that differ from their defaults, as JSON gives them back."""
    given, defaults = (json.loads(json.dumps(asdict(each), default=str)) for each in (options, Options()))
    return {name: value for name, value in given.items() if value not in (defaults[name], str(defaults[name]))}


def _difference(made: Recipe, wanted: Recipe) -> str:
    options = [
        name.replace("_", "-")
        for name in made.options | wanted.options
        if made.options.get(name) != wanted.options.get(name)
    ]
    causes = {
        "from another input": made.input != wanted.input,
        "with other edits": made.edits != wanted.edits,
        f"with other options ({', '.join(options)})": bool(options),
        "with another model": made.model != wanted.model,
    }
    return " and ".join(cause for cause, applies in causes.items() if applies)
