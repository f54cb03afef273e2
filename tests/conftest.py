import os
import subprocess
import sys
from functools import cache

import pytest
from forked import run_forked
from hypothesis import settings
from scores import EXAMPLES, HARMONY, TUNE, midi

import score2lead

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.pop("SCORE2LEAD_MODEL", None)
os.environ["OMP_NUM_THREADS"] = "1"

WITH_TORCH = {"train", "train-form", "evaluate", "experiment", "reconstruct"}
TIMEOUT = 300  # seconds
TINY = """
batch = 2
steps = 6
warmup = 1
validate_every = 3
validation_windows = 2
precision = "fp32"
device = "cpu"
[shapes]
scorer = { width = 16, layers = 1, heads = 1, feed_forward = 16, window = 64, dropout = 0.1 }
decoder = { width = 16, layers = 1, heads = 1, feed_forward = 16, window = 64 }
harmony = { width = 16, layers = 1, feed_forward = 16, window = 32 }
beats = { width = 8, layers = 2, window = 128 }
"""


@cache
def _converter(**options):
    return score2lead.Converter(device="cpu", **options)


@pytest.fixture(scope="session")
def convert():
    return lambda source, **options: _converter(**options).convert(source)


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, status=0, env=None, **options):
        arguments, env = list(map(str, arguments)), os.environ | (env or {})
        if WITH_TORCH.intersection(arguments[:1]) and not options:
            result = run_forked(arguments, env, TIMEOUT)
        else:
            command = [sys.executable, "-m", "score2lead", *arguments]
            result = subprocess.run(command, capture_output=True, env=env, timeout=TIMEOUT, **options)
        result.messages = result.stderr.decode().splitlines()
        assert result.returncode == status, result.messages
        assert b"Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def song(tmp_path):
    path = tmp_path / "song.mid"
    path.write_bytes(midi(TUNE, HARMONY))
    return path


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "tiny.toml"
    path.write_text(TINY)
    return path


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("data")
    for name, split in (("a", "train"), ("b", "train"), ("c", "validation"), ("d", "test")):
        (folder / f"{name}.mid").write_bytes(
            (EXAMPLES / "band.mid").read_bytes() if name == "a" else midi(TUNE, HARMONY)
        )
        chords = '[[0, "C"], [4, "F"], [6, "C"], [8, "F"], [10, "C"], [12, "G7"], [14, "C"]]'
        labels = "melody = 4" if name == "a" else f"melody = 1\nchords = {chords}"
        (folder / f"{name}.labels.toml").write_text(f'split = "{split}"\n{labels}\n')
    cli("prepare", folder, "-o", folder / "corpus")
    return folder / "corpus"


@pytest.fixture(scope="session")
def run(tmp_path_factory, cli, corpus, tiny):
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    cli("train", corpus, "-o", folder, "--config", tiny)
    return folder
