import json
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from scores import EXAMPLES

from score2lead import Converter, ModelError, OptionError, OutputError
from score2lead.training import checkpoint
from score2lead.training.settings import resolve
from score2lead.training.stages import missing_warm_starts, train_stage


def train(corpus, folder, tiny, stage="joint", **flags):
    return list(train_stage([corpus], folder, resolve(stage, tiny, **flags)))


def weights(folder, stage):
    return {
        key: value for key, value in load_file(checkpoint.path_of(folder, stage)).items() if key.startswith("weights")
    }


def test_train_runs_every_stage_and_gives_a_model(run):
    assert missing_warm_starts(run, "") == []
    assert json.loads((run / "settings" / "joint.json").read_text())["steps"] == 6
    assert any((run / "tensorboard" / "joint").iterdir())
    assert Converter(run).convert(EXAMPLES / "piano.mid").notes


def test_a_bare_train_uses_the_chorales_and_says_how_to_convert(cli, tmp_path):
    messages = cli("train", "--steps", 2, "--batch", 2, cwd=tmp_path).messages
    assert messages[-1] == "Convert with: score2lead convert song.mid --model runs/chorales"
    cli("convert", EXAMPLES / "band.mid", "-o", "sheet.musicxml", "--model", "runs/chorales", cwd=tmp_path)


@pytest.mark.parametrize("stage", ["encoder", "decoder", "harmony", "beats"])
def test_each_stage_learns(corpus, tiny, tmp_path, stage):
    losses = [
        each.validation["loss"]
        for each in train(corpus, tmp_path, tiny, stage, steps=20, validate_every=10)
        if each.validation
    ]
    assert losses[-1] < losses[0]


def test_a_killed_run_resumes_to_the_same_weights(cli, run, corpus, tiny, tmp_path):
    call = ["train", corpus, "--config", tiny, "--steps", 45, "--from", run, "-o"]
    cli(*call, tmp_path / "whole")
    path = checkpoint.path_of(tmp_path / "killed", "joint")
    with subprocess.Popen([sys.executable, "-m", "score2lead", *map(str, call), tmp_path / "killed"]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert checkpoint.read_state(path).step < 45
    cli(*call, tmp_path / "killed")
    torch.testing.assert_close(
        weights(tmp_path / "killed", "joint"), weights(tmp_path / "whole", "joint"), rtol=0, atol=0
    )


def test_two_processes_equal_one(corpus, tiny, tmp_path, monkeypatch):
    settings = tmp_path / "two.toml"
    settings.write_text('accumulate = 2\noptimizer = "adam"\n' + tiny.read_text())
    train(corpus, tmp_path / "one", settings, "decoder")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [
        f"--master-port={port}",
        "-m",
        "score2lead",
        "train",
        corpus,
        "--config",
        settings,
        "-o",
        tmp_path / "two",
    ]
    subprocess.run([*torchrun, *command], check=True, timeout=200)
    train(corpus, tmp_path / "one", settings, "encoder")
    train(corpus, tmp_path / "one", settings, "joint")
    torch.testing.assert_close(
        weights(tmp_path / "two", "joint"), weights(tmp_path / "one", "joint"), rtol=0, atol=1e-4
    )


def test_training_stops_early_when_validation_stalls(corpus, tiny, tmp_path):
    reports = train(corpus, tmp_path, tiny, "decoder", steps=99, learning_rate=1e-30, patience=2)
    assert len(reports) == 9


def test_the_bundled_model_can_be_fine_tuned(corpus, tiny, tmp_path):
    train(corpus, tmp_path, tiny, "encoder", steps=1, start_from="default", learning_rate=1e-6)
    source = EXAMPLES / "band.mid"
    assert Converter(tmp_path).convert(source).notes == Converter().convert(source).notes


def test_a_run_is_never_mixed_with_anything_else(run, corpus, tiny, tmp_path):
    with pytest.raises(OptionError, match="started with k = 0"):
        train(corpus, run, tiny, k=2)
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(OutputError, match="not a training run"):
        train(corpus, tmp_path, tiny)


def test_a_damaged_checkpoint_is_named(corpus, tiny, tmp_path):
    path = checkpoint.path_of(tmp_path, "joint")
    path.parent.mkdir()
    path.write_text("broken")
    with pytest.raises(ModelError, match="is damaged"):
        train(corpus, tmp_path, tiny)


def test_flags_override_the_file_and_a_stage_overrides_the_top(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("steps = 5\nbatch = 3\n[joint]\nsteps = 7\n")
    assert [resolve("encoder", path).steps, resolve("joint", path).steps, resolve("joint", path, steps=9).steps] == [
        5,
        7,
        9,
    ]


@pytest.mark.parametrize("text", ["stpes = 5", 'steps = "5"', "steps = 0", "[shapes]\nscorer = { width = 30 }", "= ="])
def test_wrong_settings(tmp_path, text):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(OptionError):
        resolve("joint", tmp_path / "settings.toml")
