import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hub_stand_in import COMMIT, StandIn

from score2lead import Converter, ModelError
from score2lead.model.find import BUNDLED_NAMES, find_model
from score2lead.model.folder import BUNDLED, ModelFolder
from score2lead.model.weights import load_network


@pytest.fixture
def hub(tmp_path):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.env = {
            "HF_ENDPOINT": server.address,
            "HF_TOKEN": "hf_test",
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
        }
        server.env |= {
            "HF_HOME": str(tmp_path / "home"),
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_ETAG_TIMEOUT": "10",
            "HF_HUB_DOWNLOAD_TIMEOUT": "10",
        }
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", BUNDLED_NAMES)
def test_bundled_models_are_whole_and_small(name, song):
    folder = find_model(name)
    assert all(0 < len(folder.read(file)) < 15e6 for file in folder.config["files"])
    assert "licen" in folder.locate("README.md").read_text().lower()
    assert Converter(name).convert(song).notes


def test_publish_and_fetch_and_then_work_offline(cli, hub, run, song):
    cli("publish", run, "someone/tiny", env=hub.env)
    assert hub.private == {"someone/tiny": True}
    assert set(hub.files["someone/tiny"]) == {
        "README.md",
        "config.json",
        "scorer.onnx",
        "scorer.safetensors",
        "decoder.safetensors",
    }
    assert str(run.parent).encode() not in b"".join(hub.files["someone/tiny"].values())
    wanted, call = Converter(run).convert(song).render(), ("convert", song, "-o", "-")
    assert cli(*call, "--model", f"someone/tiny@{COMMIT}", env=hub.env).stdout == wanted
    assert cli(*call, env=hub.env | {"SCORE2LEAD_MODEL": "someone/tiny"}).stdout == wanted
    hub.down = True
    assert cli(*call, "--model", "someone/tiny", env=hub.env).stdout == wanted
    hub.shutdown()
    hub.server_close()
    assert cli("reconstruct", *call[1:], "--model", "someone/tiny", env=hub.env).stdout.startswith(b"MThd")
    assert cli(*call, "--model", "someone/tiny", env=hub.env).stdout == wanted
    (message,) = cli(*call, "--model", "someone/other", env=hub.env, status=1).messages
    assert "cannot be reached" in message


def test_a_public_repository_needs_the_flag(cli, hub, run):
    hub.private["someone/open"] = False
    assert "is public" in cli("publish", run, "someone/open", env=hub.env, status=1).messages[0]
    assert not hub.files["someone/open"]
    cli("publish", run, "someone/open", "--public", env=hub.env)


def test_the_flag_makes_a_private_repository_public(cli, hub):
    hub.private["someone/shy"] = True
    cli("publish", "unsupervised", "someone/shy", "--public", env=hub.env)
    assert hub.private == {"someone/shy": False} and "config.json" in hub.files["someone/shy"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("someone/missing", "no such repository"),
        ("someone/half@v9", "no such revision"),
        ("someone/half", "incomplete"),
        ("someone/gated", "is gated"),
        ("someone/cut", "download of scorer.onnx broke off"),
    ],
)
def test_hub_faults_get_one_line(cli, hub, song, model, cause):
    whole = {path.name: path.read_bytes() for path in (BUNDLED / "unsupervised").iterdir()}
    hub.files = {"someone/half": {"config.json": whole["config.json"]}, "someone/cut": whole}
    hub.gated, hub.cut = {"someone/gated"}, {"scorer.onnx"}
    (message,) = cli("convert", song, "--model", model, env=hub.env, status=1).messages
    assert cause in message and not song.with_name("song.lead.musicxml").exists()


def test_a_mistyped_path_is_not_sent_to_the_hub(cli, hub, song):
    (song.parent / "runs").mkdir()
    (message,) = cli("convert", song, "--model", "runs/typo", env=hub.env, cwd=song.parent, status=1).messages
    assert "no such folder" in message and hub.requests == []


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("scorer.safetensors", b"broken", "corrupt"),
        ("scorer.onnx", None, "incomplete"),
        ("config.json", b'{"format": 99}', "newer score2lead"),
        ("config.json", b"[]", "not a score2lead model"),
        ("config.json", None, "not a model folder"),
    ],
)
def test_a_damaged_model_is_refused(cli, run, song, file, content, cause):
    folder = shutil.copytree(run, song.parent / "model")
    (folder / file).unlink() if content is None else (folder / file).write_bytes(content)
    (message,) = cli("convert", song.parent, "--model", folder, status=1).messages
    assert cause in message


def test_networks_that_load_ahead_are_read_once_and_give_the_same_sheet(song, monkeypatch):
    wanted, converter = Converter().convert(song), Converter()
    reads, read = [], ModelFolder.read
    monkeypatch.setattr(ModelFolder, "read", lambda folder, file: reads.append(file) or read(folder, file))
    with ThreadPoolExecutor(1) as pool:
        converter.model.load_ahead(pool)
    assert reads == ["harmony.onnx", "scorer.onnx"]
    assert converter.convert(song).render("json") == wanted.render("json")
    assert len(reads) == len(set(reads))


def test_weights_load_strictly(run, tmp_path):
    config = shutil.copytree(run, tmp_path / "model") / "config.json"
    stored = json.loads(config.read_text())
    stored["networks"]["scorer"]["shape"]["layers"] += 1
    config.write_text(json.dumps(stored))
    with pytest.raises(ModelError, match="does not fit"):
        load_network(ModelFolder.at(config.parent), "scorer")
