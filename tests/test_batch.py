import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path, PureWindowsPath

import pytest
from scores import EXAMPLES, TUNE, midi

from score2lead import Converter, InputError, ModelError
from score2lead.batch.cluster import run_on_cluster
from score2lead.batch.deadline import within
from score2lead.batch.ledger import LEDGER
from score2lead.batch.plan import make_plan
from score2lead.batch.run import default_workers
from score2lead.batch.sources import mirrored, shared_parts
from score2lead.batch.tasks import Input, Request, convert_group, converter_for, fingerprint_of
from score2lead.batch.workers import run_locally
from score2lead.files import scores_under
from score2lead.model.folder import BUNDLED
from score2lead.model.runtime import Model
from score2lead.options import Options


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def songs(tmp_path):
    folder = tmp_path / "songs"
    (folder / "deep").mkdir(parents=True)
    for source, name in (("band.mid", "a.MID"), ("ensemble.mxl", "a.mxl"), ("piano.mid", "deep/b.v2.kar")):
        shutil.copy(EXAMPLES / source, folder / name)
    (folder / "notes.txt").write_text("not a score")
    (folder / "._a.mid").write_text("a resource fork")
    return folder


@pytest.fixture
def many(tmp_path):
    (tmp_path / "many").mkdir()
    for index in range(40):
        shutil.copy(EXAMPLES / "band.mid", tmp_path / "many" / f"{index:02}.mid")
    return tmp_path / "many"


def started(*arguments, out):
    """A batch that has written its first sheet."""
    command = [sys.executable, "-m", "score2lead", "convert", *map(str, arguments), "-o", str(out)]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
    process = subprocess.Popen(
        command, stderr=subprocess.PIPE, cwd=out.parent, start_new_session=True, preexec_fn=heed_ctrl_c
    )
    while not any(out.glob("*.musicxml")) and process.poll() is None:
        time.sleep(0.01)
    return process


def test_the_tree_is_mirrored_with_the_same_bytes_for_any_jobs(cli, songs, tmp_path):
    for jobs in (1, 3):
        cli("convert", songs, "-o", tmp_path / str(jobs), "--jobs", jobs)
    assert sorted(contents(tmp_path / "1")) == ["a.MID.musicxml", "a.mxl.musicxml", "deep/b.v2.musicxml"]
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


def test_a_bad_file_is_reported_and_a_second_run_resumes(cli, songs, tmp_path):
    (songs / "bad.mid").write_text("no")
    call = "convert", songs, "-o", tmp_path / "out", "--report", tmp_path / "report.jsonl"
    assert "3 converted, 0 already done, 1 failed" in cli(*call, status=1).messages
    (songs / "bad.mid").write_bytes(midi(TUNE))
    assert cli(*call).messages[0] == "1 converted, 3 already done, 0 failed"
    lines = [json.loads(each) for each in (tmp_path / "report.jsonl").read_text().splitlines()]
    assert [each["status"] for each in lines] == ["skipped"] * 3 + ["converted"]
    assert all(0 <= each["melody_confidence"] <= 1 for each in lines)


def test_a_report_does_not_replace_another_file(cli, songs):
    assert "not a report" in cli("convert", songs, "--report", songs / "notes.txt", status=1).messages[0]
    assert (songs / "notes.txt").read_text() == "not a score"


def planned(*inputs, output=None, to=None):
    return [job.source.name for job in make_plan(inputs, None, output and str(output), to).jobs]


@pytest.mark.parametrize("to", ["musicxml", "mxl", "midi"])
def test_our_sheets_are_inputs_only_apart_from_their_sources(cli, songs, to):
    deep = songs / "deep"
    cli("convert", deep, "-o", deep / "out", "--to", to)
    (songs / "a.MID.lead.musicxml").write_text("edited and saved by another program")
    assert planned(songs) == ["a.MID", "a.mxl", "b.v2.kar"]
    (sheet,) = contents(deep / "out")
    assert planned(deep / "out", output=songs / "horn") == planned(deep / "out") == [sheet]


@pytest.mark.parametrize("flags", [[], ["-o", "."]])
def test_a_run_in_place_never_converts_its_own_sheets(cli, song, flags):
    cli("convert", ".", *flags, cwd=song.parent)
    assert cli("convert", ".", *flags, cwd=song.parent).messages == ["0 converted, 1 already done, 0 failed"]
    song.rename(song.with_name("other.mid"))
    assert planned(song.parent, output=song.parent if flags else None) == ["other.mid"]


def test_a_folder_that_cannot_be_read_is_a_failure(songs, monkeypatch):
    def scandir(path, listing=os.scandir):
        if Path(path).name == "deep":
            raise PermissionError(13, "Permission denied", path)
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    faults = {job.source.name: job.fault for job in make_plan([songs], None, None, None).jobs}
    assert faults == {"a.MID": "", "a.mxl": "", "deep": "this folder cannot be read: Permission denied"}
    with pytest.raises(InputError, match="deep: this folder cannot be read"):
        scores_under(songs)


@pytest.mark.parametrize(
    ("names", "places"),
    [
        (["C:/a/b/x.mid", "c:/A/y.mid"], ["b/x.mid", "y.mid"]),
        (["C:/a/x.mid", "D:/a/x.mid"], ["C/a/x.mid", "D/a/x.mid"]),
    ],
)
def test_inputs_on_windows_drives(names, places):
    paths = [PureWindowsPath(name) for name in names]
    assert [mirrored(path, shared_parts([each.parent for each in paths])).as_posix() for path in paths] == places


def test_a_gpu_is_not_opened_by_every_core(monkeypatch):
    monkeypatch.setattr("score2lead.batch.run.usable_cores", lambda: 64)
    assert (default_workers("cpu"), default_workers("cuda")) == (64, 2)


def test_a_gpu_converts_only_when_asked(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: f"/usr/bin/{program}")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert [Converter(device=device).model.device for device in ("auto", "cuda")] == ["cpu", "cuda"]


def test_work_within_a_time_limit():
    assert within(5, partial(abs, -1)) == 1
    with pytest.raises(ZeroDivisionError):
        within(5, partial(divmod, 1, 0))
    with pytest.raises(InputError, match=r"gave up after 0\.05 seconds"):
        within(0.05, partial(time.sleep, 0.5))


def test_a_worker_follows_a_model_that_changes(tmp_path):
    def seen_by_the_caller(name):
        shutil.copytree(BUNDLED / name, tmp_path, dirs_exist_ok=True)
        return Request(str(tmp_path), "cpu", Options(), "json", fingerprint=fingerprint_of(Model(tmp_path, "cpu")))

    first = seen_by_the_caller("default")
    converter = converter_for(first)
    assert converter_for(first) is converter
    second = seen_by_the_caller("unsupervised")
    assert fingerprint_of(converter_for(second).model) == second.fingerprint != first.fingerprint
    with pytest.raises(ModelError, match="not the same on this worker"):
        converter_for(first)


def test_inputs_never_share_an_output():
    inputs = [Path(name) for name in ("x/song.mid", "y/song.mid", "x/Song.mid", "x/song.mid.mid", "x/../x/song.mid")]
    targets = [str(job.target).casefold() for job in make_plan(inputs, None, "out", None).jobs]
    assert len(set(targets)) == len(targets) == 4


@pytest.mark.parametrize(
    ("listing", "flags"), [(b"a.MID\0deep/b.v2.kar\0", ["-0"]), (b"\xef\xbb\xbfa.MID\r\n\r\ndeep/b.v2.kar", [])]
)
def test_files_from(cli, songs, listing, flags):
    cli("convert", "--files-from", "-", *flags, "-o", "out", input=listing, cwd=songs)
    assert sorted(contents(songs / "out")) == ["a.musicxml", "deep/b.v2.musicxml"]


def test_a_job_that_hangs_or_kills_its_worker_stops_no_other():
    jobs = [partial(abs, -1), partial(time.sleep, 60), partial(os._exit, 9), partial(abs, -4)]
    results = [str(result) for result in run_locally(jobs, 2, timeout=2)]
    assert results == ["1", "gave up after 2 seconds", "its worker process died (exit code 9)", "4"]


def test_a_group_gives_what_its_files_give_alone():
    request = Request("default", "cpu", Options(), "json")
    inputs = [Input("a", EXAMPLES / "band.mid"), Input("b", b"broken"), Input("c", EXAMPLES / "piano.mid")]
    together = [(each.data, each.fault) for each in convert_group(request, inputs)]
    assert together == [(each.data, each.fault) for source in inputs for each in convert_group(request, [source])]


def test_ctrl_c_leaves_only_whole_files_and_no_processes(convert, many, tmp_path):
    process = started(many, out=tmp_path / "out")
    os.killpg(process.pid, signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    written = contents(tmp_path / "out")
    assert len(written) < 40 and set(written.values()) == {convert(many / "00.mid").render()}


def test_a_cluster_finishes_when_a_worker_is_killed(convert, many, tmp_path):
    from distributed import Client, LocalCluster

    shutil.copytree(BUNDLED / "default", tmp_path / "mine")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, local_directory=tmp_path / "dask") as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        process = started(many, "--cluster", cluster.scheduler_address, "--model", "./mine", out=tmp_path / "out")
        os.kill(victim, signal.SIGKILL)
        assert process.poll() is None
        assert b"40 converted, 0 already done, 0 failed" in process.communicate(timeout=200)[1]
    assert set(contents(tmp_path / "out").values()) == {convert(many / "00.mid").render()}


def test_time_in_the_queue_of_a_cluster_does_not_count(tmp_path):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, processes=False, protocol="tcp://", local_directory=tmp_path) as cluster:
        jobs = [partial(time.sleep, seconds) for seconds in (1.5, 0.2, 0.2, 0.2)]
        results = [str(result) for result in run_on_cluster(jobs, cluster.scheduler_address, 0.5)]
    assert results == ["gave up after 0.5 seconds", "None", "None", "None"]
