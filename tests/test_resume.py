"""When a sheet counts as done, and what becomes of the files that are already there."""

import json
import os
import stat
import threading
from pathlib import Path

import pytest
from scores import HARMONY, TUNE, midi, moved

from score2lead import OutputError
from score2lead.batch import run, sheets
from score2lead.batch.ledger import LEDGER
from score2lead.batch.plan import Listing, make_plan
from score2lead.cli.batch import Execution, carry_out
from score2lead.files import write_atomically
from score2lead.options import Options

SHEET, REPORT = Path("out/a.json"), Path("report.jsonl")


@pytest.fixture
def batch(tmp_path, monkeypatch, capsys):
    """Converts the folder `in` without starting processes, and gives the messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        run, "convert_in_workers", lambda request, inputs, *_: (run.convert_here(request, each, 60) for each in inputs)
    )
    Path("in").mkdir()
    Path("in/a.mid").write_bytes(midi(TUNE, HARMONY))
    Path("in/b.mid").write_bytes(midi(moved(TUNE, semitones=2)))

    def convert(*inputs, out="out", listing=None, model=None, force=False, update=False, report=None, **options):
        plan = make_plan([Path(name) for name in inputs or ["in"]], listing, out, "json")
        went_well = carry_out(plan, Options(**options), Execution(model, "cpu", force, update, 1, 60, None, report))
        messages = capsys.readouterr().err.splitlines()
        assert went_well != any(message.startswith("error") for message in messages)
        # Which sheets are doubtful depends on the model's weights, and not on what was done before.
        return [message for message in messages if not message.startswith("check first")]

    return convert


def report_lines():
    return [json.loads(line) for line in REPORT.read_text().splitlines()]


@pytest.mark.parametrize(
    ("file", "content", "call", "cause"),
    [
        ("in/a.mid", midi(TUNE[:14]), {}, "from another input"),
        ("in/a.edits.toml", b"# nothing yet\n", {}, "with other edits"),
        ("notes.txt", b"", {"instrument": "Bb"}, "with other options (instrument)"),
        ("notes.txt", b"", {"model": "skyline"}, "with another model"),
    ],
    ids=["input", "edits", "options", "model"],
)
def test_a_stale_sheet_fails_until_it_is_updated(batch, file, content, call, cause):
    batch()
    before = SHEET.read_bytes()
    Path(file).write_bytes(content)
    assert batch(**call)[0] == f"error: in/a.mid: {SHEET} was made {cause}; use --update to redo it"
    assert SHEET.read_bytes() == before
    assert batch(update=True, **call)[-1].endswith("0 failed")
    assert batch(**call) == ["0 converted, 2 already done, 0 failed"]
    batch(out="fresh", **call)
    assert SHEET.read_bytes() == Path("fresh/a.json").read_bytes()


@pytest.mark.parametrize("has_records", [True, False])
@pytest.mark.parametrize("content", [b"", b"corrected", None], ids=["empty", "edited", "another song"])
def test_a_sheet_that_is_not_as_we_wrote_it_is_kept_until_forced(batch, content, has_records):
    batch()
    made, content = SHEET.read_bytes(), Path("out/b.json").read_bytes() if content is None else content
    SHEET.write_bytes(content)
    if not has_records:
        Path("out", LEDGER).unlink()
    error, summary = batch(update=True)
    assert ("--force" in error, summary) == (True, "0 converted, 1 already done, 1 failed")
    assert SHEET.read_bytes() == content
    batch(force=True)
    assert SHEET.read_bytes() == made


@pytest.mark.parametrize("force", [False, True])
def test_a_folder_in_the_place_of_a_sheet_is_a_failure(batch, force):
    SHEET.mkdir(parents=True)
    assert batch(force=force)[-1] == "1 converted, 0 already done, 1 failed"


def test_an_interrupted_run_leaves_each_sheet_known(batch, monkeypatch):
    def write_only_the_first(path, data):
        if path != SHEET:
            raise KeyboardInterrupt
        write_atomically(path, data)

    batch()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sheets, "write_atomically", write_only_the_first)
        batch(force=True, instrument="Bb")
    with Path("out", LEDGER).open("a") as ledger:
        ledger.write('\n{"name": "b.js')
    assert batch()[0].startswith("error: in/a.mid") and batch(instrument="Bb")[0].startswith("error: in/b.mid")
    assert batch(update=True, instrument="Bb") == ["1 converted, 1 already done, 0 failed"]
    assert batch(instrument="Bb") == ["0 converted, 2 already done, 0 failed"]


def test_options_at_their_defaults_make_nothing_stale(batch):
    batch()
    assert batch(transpose="0", k=1.0) == ["0 converted, 2 already done, 0 failed"]


def test_one_file_keeps_a_record_only_when_updated(batch):
    batch("in/a.mid", out=str(SHEET))
    assert os.listdir("out") == [SHEET.name]
    assert batch("in/a.mid", out=str(SHEET), update=True) == [f"{SHEET} is already done"]
    assert batch("in/a.mid", out=str(SHEET), update=True, transpose=2)[-1] == f"wrote {SHEET}"


def test_force_keeps_links_and_modes(batch):
    batch()
    kept = SHEET.rename("kept.json")
    kept.chmod(0o600)
    SHEET.symlink_to(kept.absolute())
    batch(force=True, transpose=2)
    assert SHEET.is_symlink() and stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert json.loads(kept.read_text())["key"] == "D major"


def test_force_never_overwrites_the_list_of_inputs(batch):
    SHEET.parent.mkdir()
    SHEET.write_text("in/a.mid")
    listing = Listing(SHEET, [])
    assert "would overwrite the input" in batch(listing=listing, force=True)[0]
    with pytest.raises(OutputError, match="one of the inputs"):
        batch(listing=listing, out="elsewhere", report=SHEET, force=True)
    assert SHEET.read_text() == "in/a.mid"


@pytest.mark.parametrize("force", [False, True])
def test_a_report_keeps_the_lines_of_other_inputs_and_survives_a_cut(batch, force):
    batch(report=REPORT)
    first = report_lines()
    REPORT.write_text(REPORT.read_text() + '{"input": "in/c.mid", "figures": {}')
    batch("in/a.mid", listing=Listing(Path("list"), []), report=REPORT, force=force)
    assert report_lines()[0] == first[1]
    assert [(line["input"], line["key"]) for line in report_lines()[1:]] == [("in/a.mid", "C major")]


@pytest.mark.parametrize(("name", "field"), [("out", "title"), ("report", "status")])
def test_a_named_pipe_takes_every_line(batch, name, field):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.extend(Path("pipe").read_text().splitlines()), daemon=True)
    reader.start()
    batch(**{name: "pipe" if name == "out" else Path("pipe")})
    reader.join(10)
    assert [field in json.loads(line) for line in received] == [True, True]
    assert Path("pipe").is_fifo()


def test_an_open_descriptor_is_written_through(batch):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        batch("in/a.mid", out=f"/dev/fd/{log.fileno()}")
    earlier, sheet = Path("log").read_text().splitlines()
    assert (earlier, json.loads(sheet)["title"]) == ("earlier", "a")


def test_a_terminal_device_is_written_and_not_replaced():
    reader, device = os.openpty()
    write_atomically(Path(os.ttyname(device)), b"sheet")
    assert os.read(reader, 9) == b"sheet"
    os.close(reader)
    os.close(device)
