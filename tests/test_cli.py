import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from scores import EXAMPLES, TUNE, line, midi, part, smf


def files(folder):
    return sorted(path.name for path in folder.rglob("*"))


def test_help_loads_nothing_heavy(cli):
    result = cli("convert", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {message.rsplit("|", 1)[-1].strip() for message in result.messages}
    assert "typer" in imported and not imported & {"torch", "music21", "numpy"}


def test_converting_on_a_cpu_does_not_load_torch(cli, song):
    result = cli("convert", song, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "torch" not in {message.rsplit("|", 1)[-1].strip() for message in result.messages}


def test_writes_beside_the_input_and_replaces_only_with_force(cli, song):
    sheet = song.with_name("song.lead.musicxml")
    assert cli("convert", song).messages == [f"{song}: inferred key C major", f"wrote {sheet}"]
    sheet.write_text("edited")
    assert "--force" in cli("convert", song, status=1).messages[0]
    assert sheet.read_text() == "edited"
    cli("convert", song, "--force", "--k", "0.1")
    assert sheet.read_text().startswith("<?xml")


@pytest.mark.parametrize("name", ["song.mid", "link.mid"])
def test_an_input_is_never_overwritten(cli, song, name):
    song.with_name("link.mid").symlink_to(song)
    before = song.read_bytes()
    assert "overwrite the input" in cli("convert", song, "-o", song.with_name(name), "--force", status=1).messages[0]
    assert song.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "empty"), (b"hello", "not a MIDI"), (smf([part(line([36] * 8), 9)]), "only drums")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, tmp_path, content, cause):
    path = tmp_path / "[red]bad\x1b.mid"
    if content is not None:
        path.write_bytes(content)
    (message,) = cli("convert", path, "-o", tmp_path / "out" / "sheet.musicxml", status=1).messages
    assert "[red]bad\\x1b.mid" in message and cause in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--k", "1.5"],
        ["--k", "many"],
        ["--to", "wav"],
        ["-o", "x.wav"],
        ["--key", "H"],
        ["--device", "tpu"],
        ["--nope"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_gets_one_line_and_status_2(cli, song, arguments):
    assert len(cli("convert", song, *arguments, status=2, cwd=song.parent).messages) == 1
    assert files(song.parent) == ["song.mid"]


def test_a_folder_that_cannot_be_written(cli, song):
    (message,) = cli("convert", song, "-o", song / "out" / "sheet.musicxml", status=1).messages
    assert "is not a folder" in message


def test_standard_input_to_standard_output(cli, song):
    assert json.loads(cli("convert", "-", "--to", "json", input=song.read_bytes()).stdout)["note_count"] == 28


def test_a_closed_pipe_ends_quietly(song):
    command = [sys.executable, "-m", "score2lead", "convert", str(song), "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_timeout_holds_for_one_file(cli, tmp_path):
    os.mkfifo(tmp_path / "silent.mid")
    for source, seconds in ((EXAMPLES / "band.mid", "0.01"), (tmp_path / "silent.mid", "0.1")):
        (message,) = cli("convert", source, "-o", tmp_path / "out.musicxml", "--timeout", seconds, status=1).messages
        assert message.endswith(f"gave up after {seconds} seconds")
    assert files(tmp_path) == ["silent.mid"]


def test_piped_text_is_utf_8_in_any_locale(cli):
    score = midi(TUNE, names=["Flûte in B♭"])
    assert "Flûte in B♭" in cli("inspect", "-", input=score, env={"PYTHONIOENCODING": "cp1252"}).stdout.decode()


def test_version(cli):
    assert cli("--version").stdout.decode() == f"score2lead {version('score2lead')}\n"


def test_inspect_shows_where_the_melody_is(cli, tmp_path):
    table = cli("inspect", EXAMPLES / "band.mid", "--plot", "-o", tmp_path / "roll.png").stdout.decode()
    assert [row.split()[-1] for row in table.splitlines() if "Trumpet" in row] == ["100%"]
    assert (tmp_path / "roll.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(cli("inspect", EXAMPLES / "band.mid", "--json").stdout)["key"] == "F major"
