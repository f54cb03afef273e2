"""The end-to-end evaluation: its files, its figures on sheets with known faults, and the command."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scores import EXAMPLES, HARMONY, TUNE, harmony, midi, moved, musicxml, rows
from scores import xml_note as n

from score2lead.chart import TICKS
from score2lead.evaluation.as_midi import as_midi
from score2lead.evaluation.cases import Case, find_songs
from score2lead.evaluation.sheet_figures import sheet_figures
from score2lead.pitches import Key
from score2lead.read import read_score
from score2lead.route import Form, Slot, sections_from
from score2lead.score import Part
from score2lead.training.datasets import own

LETTERS = "CDEFGABC"


def lead_sheet(names=("C5", "D5", "E5", "F5"), chords=("major",) * 8, fifths=0):
    bars = [harmony(letter, kind) + "".join(map(n, names)) for letter, kind in zip(LETTERS, chords)]
    return musicxml(bars, fifths=fifths)


@pytest.fixture
def case(tmp_path):
    (tmp_path / "true.xml").write_bytes(lead_sheet())
    piece = own.load(tmp_path / "true.xml", "true")
    return Case("as found", b"", piece, np.arange(8) * 2.0)


def test_the_labelled_sheet_itself_is_right_in_every_figure(convert, case):
    figures = sheet_figures(convert(lead_sheet()), case)
    assert set(figures.values()) == {1.0} and len(figures) == 9


def test_melody_counts_wrong_notes_and_ignores_octaves(convert, case):
    figures = sheet_figures(convert(lead_sheet(("C4", "D5", "E5", "G5"))), case)
    assert (figures["melody"], figures["folded_melody"], figures["whole"]) == (0.75, 0.75, 0)
    assert sheet_figures(convert(lead_sheet(("C5", "r", "E5", "r"))), case)["melody"] == pytest.approx(2 / 3)


def test_chords_are_judged_by_their_share_of_time(convert, case):
    figures = sheet_figures(convert(lead_sheet(chords=["minor", "dominant", "none", *["major"] * 5])), case)
    assert (figures["root"], figures["tetrads"]) == (7 / 8, 5 / 8)


def test_downbeats_and_keys_are_judged(convert, case):
    sheet = convert(lead_sheet(fifths=1))
    assert sheet_figures(sheet, replace(case, downbeats=np.arange(8) * 2.0 + 0.5))["downbeats"] == 0
    assert sheet_figures(sheet, replace(case, downbeats=np.arange(4) * 4.0))["downbeats"] == pytest.approx(2 / 3)
    played = replace(case.piece, score=replace(case.piece.score, engraved=False, keys=((0.0, Key(0)), (16.0, Key(1)))))
    figures = sheet_figures(sheet, replace(case, piece=played))
    assert (figures["signature"], figures["key"]) == (0.5, 0.75)  # mir_eval gives half marks for the dominant


def test_sections_are_judged_by_their_starts_and_by_which_share_a_name(convert, case):
    def figures(names):
        form = Form(tuple(Slot((bar,)) for bar in range(8)), sections_from(names, 8), as_written=True)
        phrases = [(bar * 4 * TICKS, letter) for bar, letter in ((0, "A"), (2, "A"), (4, "a"), (6, "A"))]
        found = sheet_figures(replace(convert(lead_sheet()), written_form=form), replace(case, phrases=[phrases]))
        return round(found["section_starts"], 2), round(found["section_names"], 2)

    assert figures({0: "Verse 1", 4: "Interlude", 6: "Verse 2"}) == (1, 1)
    assert figures({0: "A", 4: "B", 6: "C"}) == (1, 0.73)
    assert figures({0: "A", 4: "B"})[0] == 0.67


def test_a_score_written_as_midi_keeps_its_notes_parts_and_time():
    band = read_score((EXAMPLES / "band.mid").read_bytes())
    again = read_score(as_midi(band))
    assert (rows(again), len(again.drums)) == (rows(band), len(band.drums))
    assert again.parts == tuple(part._replace(name="") for part in band.parts) and not again.keys
    assert again.clock.to_seconds(again.end) == pytest.approx(band.clock.to_seconds(band.end), abs=1e-3)
    notes = read_score(midi(TUNE)).notes
    notes["part"] = np.arange(len(notes))
    orchestra = replace(band, notes=notes, parts=tuple(Part("", program) for program in range(len(notes))))
    assert read_score(as_midi(orchestra)).parts == orchestra.parts


@pytest.fixture
def data(tmp_path):
    late = [moved(notes, shift=0.4) for notes in (TUNE, HARMONY)]
    files = {
        "pop/POP909/830/830.mid": midi(*late, names=["MELODY", "PIANO"]),
        "pop/POP909/001/001.mid": b"a training song, which is never opened",
        "corrected/POP909_processed/830.mid": midi(moved(TUNE + HARMONY, shift=4), moved(HARMONY, shift=4)),
        "phrases/POP909/830/melody.txt": "".join(f"{pitch} {4 * length}\n" for _, length, pitch in TUNE).encode(),
        "phrases/POP909/830/human_label1.txt": b"A4B4",
        "asap/Take1.mid": midi(TUNE, HARMONY, bpm=120),
        "asap/Take1_annotations.txt": "".join(f"{i / 2}\t{i / 2}\t{'d' * (i % 4 == 0)}b\n" for i in range(32)).encode(),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return sorted(tmp_path.iterdir())


def test_a_file_as_found_hides_its_melody_track_and_has_its_labels_in_its_own_time(data):
    (song,) = find_songs(data, "test")
    as_found, one_track = song.cases()
    assert [part.name for part in read_score(as_found.data).parts] == ["", ""]
    assert len(read_score(one_track.data).parts) == 1
    assert as_found.downbeats[1] == pytest.approx(0.4 * 0.6)
    assert as_found.phrases == [[(4 * TICKS, "A"), (20 * TICKS, "B")]]


def test_a_lead_sheet_is_converted_without_its_chords(tmp_path):
    (tmp_path / "tune.xml").write_bytes(lead_sheet())
    (tmp_path / "tune.labels.toml").write_text('split = "test"')
    ((case,),) = (song.cases() for song in find_songs([tmp_path], "test"))
    given = read_score(case.data)
    assert (case.layout, given.chords, len(given.notes)) == ("tune alone", (), 32) and case.piece.chords_labelled


def test_the_command_measures_data_sets_and_corpora(cli, data, corpus):
    printed = cli("evaluate", "--end-to-end", *data, corpus, "--model", "skyline", "--json", "--jobs", 1).stdout
    means = {row["set"]: row for row in json.loads(printed)["means"]}
    assert list(means) == ["POP909, as found", "POP909, one track", "corpus, tracks"]
    assert all(row["pieces"] == 1 and row["melody"] == 100 and row["root"] > 70 for row in means.values())
    table = cli("evaluate", "--end-to-end", *data, "--split", "validation").stdout.decode()
    assert ["ASAP,", "as", "found", "default", "1", "100.0", "100.0"] in [line.split() for line in table.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--end-to-end", "--one-track"], "--one-track cannot be combined with --end-to-end"),
        (["--pieces", 2], "--pieces needs --end-to-end"),
    ],
)
def test_an_option_of_the_other_mode_is_refused(cli, tmp_path, arguments, message):
    assert message in cli("evaluate", tmp_path, *arguments, status=2).messages[0]
