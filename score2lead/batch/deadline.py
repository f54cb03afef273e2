"""A time limit for work that has no process of its own to kill."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from score2lead.errors import InputError

Result = TypeVar("Result")
_GRACE_SECONDS = 2  # for a network to finish its window


def gave_up(seconds: float) -> InputError:
    return InputError(f"gave up after {seconds:g} seconds")


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """The result of `work`, which runs in a thread and is stopped when the time is up or the caller is interrupted."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        return future.result(min(seconds, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise gave_up(seconds) from None
    finally:
        if not future.done():
            _stop(thread)


def _stop(thread: threading.Thread) -> None:
    """Raises SystemExit in the thread, as soon as it next runs Python code."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    thread.join(_GRACE_SECONDS)
