"""A time limit for work that has no process of its own to kill."""

import threading
import time
from collections.abc import Callable

from score2lead.errors import InputError

_THREAD_NAME = "score2lead-deadline"
_WAKE_SECONDS = 0.25  # Windows delivers Ctrl-C only between waits


def gave_up(seconds: float) -> InputError:
    return InputError(f"gave up after {seconds:g} seconds")


def within[Result](seconds: float, work: Callable[[], Result]) -> Result:
    """The result of `work`, which runs in a thread. Past the limit it is abandoned: no thread can be stopped safely."""
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread, end = threading.Thread(target=run, name=_THREAD_NAME, daemon=True), time.monotonic() + seconds
    thread.start()
    while thread.is_alive() and (left := end - time.monotonic()) > 0:
        thread.join(min(left, _WAKE_SECONDS))
    if errors:
        raise errors[0]
    if not results:
        raise gave_up(seconds)
    return results[0]


def has_abandoned_work() -> bool:
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())
