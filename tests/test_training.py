import json
import shutil
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from scores import EXAMPLES
from test_format_1 import FORMAT_1

from score2lead import Converter, InputError, ModelError, OptionError, OutputError
from score2lead.training import checkpoint
from score2lead.training.corpus import open_corpora, write_corpus
from score2lead.training.hardware import shared_device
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


def test_a_folder_of_other_checkpoints_is_not_a_run(corpus, tiny, tmp_path):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(OutputError, match="not a training run"):
        train(corpus, tmp_path, tiny, "encoder")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["README.md", "checkpoints"]


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run, tmp_path / "copy")


def blank(path, start=0):
    data = path.read_bytes()
    path.write_bytes(data[:start] + bytes(len(data[start:])))


@pytest.mark.parametrize("start", [0, -200])
def test_a_damaged_checkpoint_is_named(copy, corpus, tiny, start):
    blank(checkpoint.path_of(copy, "joint"), start)
    with pytest.raises(ModelError, match="is damaged"):
        train(corpus, copy, tiny, steps=9)


def test_a_warm_start_never_replaces_what_was_built_on_it(copy, corpus, tiny):
    scorer = (copy / "scorer.safetensors").read_bytes()
    with pytest.raises(OptionError, match="joint stage was built on this one"):
        train(corpus, copy, tiny, "encoder", steps=9)
    checkpoint.path_of(copy, "encoder").unlink()
    with pytest.raises(OptionError, match="joint stage was built on this one"):
        train(corpus, copy, tiny, "encoder")
    assert missing_warm_starts(copy, "") == []
    assert (copy / "scorer.safetensors").read_bytes() == scorer


def test_without_its_checkpoint_a_stage_keeps_its_weights_until_it_has_better(copy, corpus, tiny):
    scorer, config = (copy / "scorer.safetensors").read_bytes(), json.loads((copy / "config.json").read_text())
    for network in config["networks"].values():
        network["training"]["validation"]["loss"] = 0.0
    (copy / "config.json").write_text(json.dumps(config))
    checkpoint.path_of(copy, "joint").unlink()
    assert len(train(corpus, copy, tiny)) == 6
    assert (copy / "scorer.safetensors").read_bytes() == scorer


def test_resuming_notices_another_corpus_and_other_shapes(copy, corpus, tiny, tmp_path):
    write_corpus(tmp_path / corpus.name, [entry.load() for entry in open_corpora([corpus])[1:]])
    with pytest.raises(OptionError, match="other corpora of the same names"):
        train(tmp_path / corpus.name, copy, tiny, steps=9)
    (tmp_path / "wider.toml").write_text(tiny.read_text().replace("scorer = { width = 16", "scorer = { width = 32"))
    with pytest.raises(OptionError, match="started with sizes"):
        train(corpus, copy, tmp_path / "wider.toml", steps=9)


def test_resuming_exports_a_lost_graph_again(copy, corpus, tiny):
    (copy / "scorer.onnx").unlink()
    assert train(corpus, copy, tiny) == []
    Converter(copy).model.verify()


@pytest.mark.parametrize("column", ["notes", "bars", "roles", "chords", "seconds"])
@pytest.mark.parametrize("old", [False, True], ids=["new", "format-1"])
def test_a_blanked_column_of_a_corpus_is_named(corpus, tiny, tmp_path, column, old):
    damaged = shutil.copytree(FORMAT_1 / "corpus" if old else corpus, tmp_path / "corpus")
    blank(damaged / f"{column}.bin")
    with pytest.raises(InputError, match="is damaged at"):
        train(damaged, tmp_path / "run", tiny, "encoder")


def test_the_reviser_learns_and_is_tied_to_its_scorer(corpus, tiny, tmp_path):
    with pytest.raises(OptionError, match="no scorer"):
        train(corpus, tmp_path, tiny, "reviser")
    train(corpus, tmp_path, tiny, "encoder")
    reports = train(corpus, tmp_path, tiny, "reviser", steps=20, validate_every=10)
    assert reports[-1].validation["loss"] < reports[9].validation["loss"]
    assert Converter(tmp_path).convert(EXAMPLES / "band.mid").notes
    with pytest.raises(OptionError, match="reviser stage was built on this one"):
        train(corpus, tmp_path, tiny, "encoder", steps=9)


def test_several_processes_on_a_mac_keep_off_mps(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [shared_device("auto", processes).type for processes in (1, 2)] == ["mps", "cpu"]
    with pytest.raises(OptionError, match="--device cpu"):
        shared_device("mps", 2)


def test_flags_override_the_file_and_a_stage_overrides_the_top(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("steps = 5\nbatch = 3\n[joint]\nsteps = 7\n")
    assert [resolve("encoder", path).steps, resolve("joint", path).steps, resolve("joint", path, steps=9).steps] == [
        5,
        7,
        9,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stpes = 5", "stpes: there is no such setting"),
        ('steps = "5"', "steps: input should be a valid integer"),
        ("steps = true", "steps: input should be a valid integer"),
        ("steps = 0", "steps: input should be greater than 0"),
        ('optimizer = "sgd"', "'muon' or 'adam'"),
        ('mix = { pop = "most" }', "mix.pop: "),
        ("joint = 5", "must be a table"),
        ("[shapes]\nscorer = { width = 30 }", "8 times its heads"),
        ("[shapes]\nscorer = { widht = 32 }", "shapes.scorer.widht: there is no such setting"),
        ("prune = true", "give --from"),
        ("= =", "settings.toml"),
    ],
)
def test_wrong_settings(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(OptionError, match=message):
        resolve("joint", tmp_path / "settings.toml")
