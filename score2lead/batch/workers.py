"""Running many small jobs in processes, so that one that hangs or dies takes no other with it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import wait
from typing import Any

from score2lead.batch.deadline import gave_up
from score2lead.errors import InputError

_AHEAD = 32  # jobs in flight for each worker, which bounds memory


def in_order[Result](futures: Iterable[Any], ahead: int, outcome: Callable[[Any], Result]) -> Iterator[Result]:
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        while pending and (len(pending) > ahead or pending[0].done()):
            yield outcome(pending.popleft())
    while pending:
        yield outcome(pending.popleft())


def run_locally[Result](
    jobs: Iterable[Callable[[], Result]], workers: int, timeout: float, fork: bool = True
) -> Iterator[Result | Exception]:
    """Each job's result or error, in order. Forked workers inherit what is already imported; CUDA forbids that."""
    from pebble import ProcessExpired, ProcessPool

    def outcome(future: Any) -> Result | Exception:
        error = future.exception()
        if isinstance(error, TimeoutError):
            return gave_up(timeout)
        if isinstance(error, ProcessExpired):
            return InputError(f"its worker process died (exit code {error.exitcode})")
        return error or future.result()

    context: Any = multiprocessing.get_context("fork" if fork and sys.platform == "linux" else "spawn")
    pool = ProcessPool(workers, initializer=_start_worker, context=context)
    try:
        yield from in_order((pool.schedule(job, timeout=timeout) for job in jobs), _AHEAD * workers, outcome)
    finally:
        pool.stop()
        pool.join()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
