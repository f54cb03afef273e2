"""The command line. Commands import what they need when they run, so that --help is instant."""

from __future__ import annotations

import gc
import os
import signal
import sys

from score2lead.errors import OptionError, Score2LeadError

_FAILED, _WRONG_CALL, _INTERRUPTED = 1, 2, 130


def _dispatch(arguments: list[str]) -> int | None:
    """Goes straight to a named command: parsing the group first loads Typer's validators, which slows --help."""
    from typer.main import get_group

    from score2lead.cli.app import app

    group = get_group(app)
    if command := group.commands.get(arguments[0]):
        return command.main(arguments[1:], f"score2lead {arguments[0]}", standalone_mode=False)
    return group.main(arguments, "score2lead", standalone_mode=False)


def main() -> None:
    # The matrices outside the networks are tiny, and idle BLAS threads would only compete with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000, 20, 20)  # imports make many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from typer import TyperException

    from score2lead.cli.terminal import emit, say

    try:
        if sys.argv[1:] == ["--version"]:
            from importlib.metadata import version

            return emit(f"score2lead {version('score2lead')}\n".encode())
        sys.exit(_dispatch(sys.argv[1:] or ["--help"]))
    except TyperException as error:
        say(f"error: {error.format_message()}")
        sys.exit(_WRONG_CALL)
    except Score2LeadError as error:
        say(f"error: {error}")
        sys.exit(_WRONG_CALL if isinstance(error, OptionError) else _FAILED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # spares the collector a last pass over every imported object
