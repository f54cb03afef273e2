"""Running jobs on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from score2lead.batch.deadline import within
from score2lead.batch.workers import in_order
from score2lead.errors import InputError, OptionError, Score2LeadError

_CONNECT_SECONDS, _POLL_SECONDS = 10, 2
_AHEAD = 16  # jobs in flight for each worker thread


class _NoWorkers(Exception):
    pass


def run_on_cluster[Result](
    jobs: Iterable[Callable[[], Result]], address: str, timeout: float
) -> Iterator[Result | Exception]:
    """Each job's result or error, in order. Dask gives the jobs of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise OptionError(
            '--cluster needs the cluster extra: in the project\'s folder, pip install ".[cluster]"'
        ) from error

    def outcome(future: Any) -> Result | Exception:
        try:
            return _result(future, client, timeout)
        except _NoWorkers:
            raise Score2LeadError(
                f"the Dask scheduler at {address} has had no workers for {timeout:g} seconds"
            ) from None
        except KilledWorker:
            return InputError("every worker that tried it died")
        except Exception as error:
            if client.status != "running":
                raise Score2LeadError(f"lost the Dask scheduler at {address}; run again to resume") from error
            return error

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Score2LeadError(f"cannot reach a Dask scheduler at {address}") from error
    with client:
        ahead = _AHEAD * max(sum(client.nthreads().values()), 4)
        yield from in_order((client.submit(within, timeout, job, pure=False) for job in jobs), ahead, outcome)


def _result(future: Any, client: Any, patience: float) -> Any:
    """Waits for as long as the cluster has a worker. A job's own time limit starts only when the job does."""
    while True:
        with suppress(TimeoutError):
            return future.result(_POLL_SECONDS)
        try:
            client.wait_for_workers(1, patience)
        except TimeoutError:
            raise _NoWorkers from None
