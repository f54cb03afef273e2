"""The command line. Commands import what they need when they run, so that --help is instant."""

import gc
import os
import signal
import sys

from score2lead.batch.deadline import has_abandoned_work
from score2lead.errors import OptionError, Score2LeadError

_FAILED, _WRONG_CALL, _INTERRUPTED = 1, 2, 130


def main() -> None:
    # The matrices outside the networks are tiny, and idle BLAS threads would only compete with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000, 20, 20)  # imports make many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = _run()
    if has_abandoned_work():  # shutting down under a running network can abort the interpreter
        os._exit(status)
    if "torch" not in sys.modules:  # its extensions would report what is frozen as leaked
        gc.freeze()  # spares the collector a last pass over every imported object
    sys.exit(status)


def _run() -> int:
    from typer import TyperException

    from score2lead.cli.app import app
    from score2lead.cli.terminal import prepare_streams, say

    prepare_streams()
    try:
        # Typer expands wildcards for the shells of Windows only where it reads the arguments itself.
        return app(None if sys.argv[1:] else ["--help"], "score2lead", standalone_mode=False) or 0
    except TyperException as error:
        say(f"error: {error.format_message()}")
        return _WRONG_CALL
    except Score2LeadError as error:
        say(f"error: {error}")
        return _WRONG_CALL if isinstance(error, OptionError) else _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
