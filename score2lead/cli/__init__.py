"""The command line. Commands import what they need when they run, so that --help is instant."""

from __future__ import annotations

import os
import signal
import sys

from score2lead.errors import OptionError, Score2LeadError

_FAILED, _WRONG_CALL, _INTERRUPTED, _CLOSED_PIPE = 1, 2, 130, 141


def main() -> None:
    # The matrices outside the networks are tiny, and idle BLAS threads would only compete with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from score2lead.cli.app import app
    from score2lead.cli.terminal import say

    try:
        app(prog_name="score2lead")
    except Score2LeadError as error:
        say(f"error: {error}")
        sys.exit(_WRONG_CALL if isinstance(error, OptionError) else _FAILED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        os._exit(_CLOSED_PIPE)
