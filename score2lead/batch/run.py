"""Getting one outcome for every job, whatever happens to any of them."""

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Any

from score2lead.batch.deadline import within
from score2lead.batch.tasks import Input, Outcome, Request, cause_of, convert_group, converter_for
from score2lead.errors import InputError
from score2lead.files import usable_cores
from score2lead.write import writer

_FILES_A_GPU_GROUP = 16
_WORKERS_A_GPU = 2  # each opens a context of its own there; two let one read while the other computes


def default_workers(device: str) -> int:
    return usable_cores() if device == "cpu" else min(usable_cores(), _WORKERS_A_GPU)


def convert_here(request: Request, source: Input, timeout: float) -> Outcome:
    """In this process. The networks and the writer load meanwhile, which takes about as long as running them."""
    with ThreadPoolExecutor(1) as pool:
        try:
            converter_for(request).model.load_ahead(pool)
            pool.submit(writer, request.to)
            return within(timeout, partial(convert_group, request, [source]))[0]
        except Exception as error:
            return Outcome(fault=cause_of(error))


def convert_in_workers(request: Request, sources: Sequence[Input], workers: int, timeout: float) -> Iterator[Outcome]:
    from score2lead.batch.workers import run_locally

    on_cpu = request.device == "cpu"
    if on_cpu:  # forked workers then share these imports
        import onnxruntime  # noqa: F401

        writer(request.to)
        gc.freeze()
    size = 1 if on_cpu else _FILES_A_GPU_GROUP
    groups = [sources[at : at + size] for at in range(0, len(sources), size)]

    def run(work: Sequence[Sequence[Input]]) -> Any:
        jobs = (partial(convert_group, request, group) for group in work)
        return closing(run_locally(jobs, min(workers, len(work)), timeout, fork=on_cpu))

    with run(groups) as results:
        for group, result in zip(groups, results):
            if isinstance(result, Exception) and len(group) > 1:  # find the file that brought its group down
                with run([[source] for source in group]) as retried:
                    yield from map(_only_outcome, retried)
            else:
                yield from [_only_outcome(result)] if isinstance(result, Exception) else result


def convert_on_cluster(request: Request, sources: Sequence[Input], address: str, timeout: float) -> Iterator[Outcome]:
    """Files travel as bytes, so the machines need no shared disk."""
    from score2lead.batch.cluster import run_on_cluster

    def job(source: Input) -> partial[list[Outcome]]:
        try:
            return partial(convert_group, request, [Input(source.title, *source.loaded(), source.edits_name)])
        except InputError as error:
            return partial(list, [Outcome(fault=str(error))])

    yield from map(_only_outcome, run_on_cluster(map(job, sources), address, timeout))


def _only_outcome(result: list[Outcome] | Exception) -> Outcome:
    return Outcome(fault=cause_of(result)) if isinstance(result, Exception) else result[0]
