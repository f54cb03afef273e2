"""A process for each command, forked from one that holds torch, whose import takes longer than a tiny training."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from score2lead.cli import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["torch", "torch._dynamo", "torch.onnx"])


def run_forked(arguments, env, timeout):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        process = _SERVER.Process(target=_command, args=(arguments, env, streams))
        process.start()
        process.join(timeout)
        process.kill()
        return CompletedProcess(arguments, process.exitcode, *(path.read_bytes() for path in streams))


def _command(arguments, env, streams):
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.update(env)
    sys.argv[1:] = arguments
    main()
