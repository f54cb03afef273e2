import json
from dataclasses import fields, replace

import numpy as np
import pytest
from charts import chart_of
from scores import (
    EXAMPLES,
    HARMONY,
    TUNE,
    harmony,
    line,
    melody,
    midi,
    moved,
    musicxml,
    onsets_and_classes,
    symbols,
    tree,
)
from scores import xml_note as n

import score2lead
from score2lead import InputError
from score2lead.chart import TICKS
from score2lead.cli.doubts import sheets_to_check
from score2lead.edits.apply import with_edits
from score2lead.edits.entries import _SONG_KEYS, Edits
from score2lead.form import find_form
from score2lead.options import Options
from score2lead.score import Doubt, Meter
from score2lead.symbols import parse_chord
from score2lead.training.datasets import own
from score2lead.training.piece import Role
from score2lead.transcribe.doubts import bar_doubt

HORN = line([67, 69, 65, 67, 64, 62, 67, 64], 4)
SONG = midi(TUNE, HARMONY, HORN, programs=(73, 0, 60), names=("Melody", "Piano", "Horn"))
TWICE = midi(TUNE + moved(TUNE, shift=32), HARMONY + moved(HARMONY, shift=32), names=["Melody"])


@pytest.fixture(scope="module")
def edited():
    converter = score2lead.Converter(device="cpu")
    return lambda *bars, source=SONG, **song: converter.convert(source, edits=song | {"bars": list(bars)})


def chords_by_bar(sheet):
    return [" ".join(chord.name for _, chord in sheet.chart.chords_in(bar)) for bar in sheet.bars]


def pitches(sheet):
    return [note.pitches[0].midi for note in sheet.notes]


def test_chords_share_their_bar_and_the_rest_stays(edited):
    before, after = chords_by_bar(edited()), edited({"range": "2-3", "chords": "Am7 | . . . D7/F#"})
    assert chords_by_bar(after) == [before[0], "Am7", "Am7 D7/F#", *before[3:]]
    assert (11 * TICKS, parse_chord("D7/F#")) in after.chords


def test_the_melody_comes_from_another_part_or_from_none(edited):
    sheet = edited({"range": "5-6", "melody_part": "Horn"}, {"range": "8", "melody_part": "none"})
    assert melody(sheet) == onsets_and_classes([*TUNE[:14], *HORN[4:6], *TUNE[21:25]])
    assert sheet.parts[2].melody_share == pytest.approx(0.1)


def test_an_octave_is_moved_in_its_bars_alone(edited):
    before = pitches(edited())
    assert pitches(edited({"range": "1-2", "octave": -1})) == [pitch - 12 for pitch in before[:7]] + before[7:]


def test_a_note_or_two_are_replaced_and_keep_their_words(edited):
    source = EXAMPLES / "band.mid"
    before, sheet = edited(source=source), edited({"range": "1", "beat": 3, "notes": "G#4:1/2 A4:0.5"}, source=source)
    assert [(note.pitches[0].name, note.length / TICKS) for note in sheet.notes[1:3]] == [("G#4", 0.5), ("A4", 0.5)]
    assert (sheet.notes[0], sheet.notes[3], sheet.notes[1].lyrics) == (
        before.notes[0],
        before.notes[2],
        before.notes[1].lyrics,
    )
    assert json.loads(sheet.render("json"))["notes"][1]["source"] is None


def test_an_edit_to_a_folded_bar_holds_for_each_pass(edited):
    sheet = edited({"range": "2", "chords": "Dm", "notes": "D5:4"}, source=TWICE)
    assert len(sheet.page.bars) == 8
    assert [chords_by_bar(sheet)[bar] for bar in (1, 9)] == ["Dm", "Dm"]
    assert [len(sheet.chart.notes_by_bar[bar]) for bar in (1, 9)] == [1, 1]


def test_passes_that_are_edited_differently_are_not_folded_together(edited):
    sheet = edited({"range": "2", "chords": "Dm"}, {"range": "10", "chords": "Am"}, source=TWICE)
    back = edited(source=sheet.render())
    assert [chords_by_bar(back)[bar] for bar in (1, 9)] == ["Dm", "Am"]


def test_a_section_is_named_and_starts_a_line(edited):
    bar = edited({"range": "5-8", "section": "Chorus"}).page.bars[4]
    assert (bar.label, bar.starts_line) == ("Chorus", True)


def test_a_key_respells_its_bars(edited):
    sheet = edited({"range": "2", "key": "Db"}, source=midi(line([72, 74, 76, 78] * 3)))
    assert [bar.key.name for bar in sheet.bars][1] == "Db major" != sheet.bars[2].key.name
    assert sheet.notes[7].pitches[0].name == "Gb5"


def test_a_meter_moves_the_bar_lines_after_it(edited):
    sheet = edited({"range": "2", "time_signature": "2/4"}, {"range": "3", "chords": "Em"})
    assert [str(bar.meter) for bar in sheet.bars[:4]] == ["4/4", "2/4", "4/4", "4/4"]
    assert (6 * TICKS, parse_chord("Em")) in sheet.chords
    assert melody(sheet) == onsets_and_classes(TUNE)


def test_a_lead_sheet_takes_edits_too(edited):
    source = musicxml([harmony("C") + n("C4", 4) + '<barline><repeat direction="backward"/></barline>', n("E4", 4)])
    sheet = edited({"range": "2", "chords": "F", "notes": "F4:1 A4:3"}, source=source)
    assert (tree(sheet).xpath("//pitch/step/text()"), symbols(sheet)) == (list("FAE"), ["F", "F", "C"])


def test_a_song_has_its_own_options_unless_the_call_sets_them(tmp_path):
    (tmp_path / "song.mid").write_bytes(SONG)
    (tmp_path / "song.edits.toml").write_bytes('\ufefftitle = "Étoile"\r\ntranspose = "Eb"\r\ncapo = 3\r\n'.encode())
    sheet = score2lead.convert(tmp_path / "song.mid")
    assert (sheet.title, sheet.part.capo, sheet.bars[0].key.name) == ("Étoile", 3, "C major")
    assert score2lead.convert(tmp_path / "song.mid", capo=1).bars[0].key.name == "D major"
    assert score2lead.convert(tmp_path / "song.mid", instrument="Bb").bars[0].key.name == "F major"


def test_every_option_may_stand_in_an_edits_file():
    assert {field.name for field in fields(Options)} == set(_SONG_KEYS) - {"bars"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "A"\ncappo = 3', "line 2: unknown key 'cappo'; the keys here are title, "),
        ("capo = 30", "line 1: capo must be a fret from 0 to 11"),
        ("tempo = true", "line 1: tempo must be like 96"),
        ('[[bars]]\nrange = "1"\n[[bars]]\nrange = "2"\nchords = "H7"', "line 5: 'H7' is not a chord symbol"),
        ('[[bars]]\nrange = "1-3"\nchords = "C | G"', "line 3: chords has 2 bars, divided by |, but the range has 3"),
        ("\n[[bars]]\noctave = 1", "line 2: each [[bars]] needs a range"),
        ('[bars]\nrange = "1"', "line 1: bars must be like [[bars]]"),
        ('[[bars]]\nrange = "7-12"', "line 2: the song has bars 1-8"),
        ('[[bars]]\nrange = "1"\nmelody_part = "Tuba"', "line 3: no part is called 'Tuba'; the parts are 1 Melody"),
        ('[[bars]]\nrange = "1"\nnotes = "C5:5"', "line 3: these notes do not fit"),
        ('[[bars]]\nrange = "1"\nnotes = "C"', "line 3: 'C' is not a note"),
        ("title = “A”", "line 1"),
    ],
)
def test_a_bad_entry_names_its_line_and_what_is_allowed(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text, "utf-8")
    with pytest.raises(InputError) as raised:
        score2lead.convert(SONG, edits=tmp_path / "bad.toml")
    assert message in str(raised.value)


def test_a_doubts_edit_takes_its_runner_up(edited, tmp_path):
    chart = edited().chart
    doubts = [
        bar_doubt(Doubt(0, 0, "melody", 0.6, 2), chart, 16 * TICKS, 24 * TICKS),
        bar_doubt(
            Doubt(0, 0, "chords", 0.6, "given below"), chart, 6 * TICKS, 8 * TICKS, [(6 * TICKS, parse_chord("Am"))]
        ),
    ]
    assert [(doubt.bars, doubt.runner_up) for doubt in doubts] == [("5-6", "part 3 Horn"), ("2", "F Am")]
    (tmp_path / "take.toml").write_text("\n".join(doubt.edit for doubt in doubts))
    sheet = score2lead.convert(SONG, edits=tmp_path / "take.toml")
    assert ([note.source_part for note in sheet.chart.notes_by_bar[4]], chords_by_bar(sheet)[1]) == ([2], "F Am")
    (tmp_path / "bars.toml").write_text(
        bar_doubt(Doubt(0, 0, "bar lines", 0.6, (Meter(3, 4), 1.0)), chart, 0, TICKS).edit
    )
    assert Edits.of(tmp_path / "bars.toml").options(Options()) == Options(time_signature="3/4", pickup=1)


def test_an_edit_settles_the_doubt_about_its_bars():
    chart = chart_of([("C", [(0, 4, 60 + bar)], True) for bar in range(4)])
    doubts = [bar_doubt(Doubt(0, 0, "melody", 0.6), chart, at * TICKS, (at + 4) * TICKS) for at in (0, 8)]
    edits = Edits.of({"bars": [{"range": "1", "melody_part": "none"}]}).bars
    assert with_edits(replace(chart, doubts=tuple(doubts)), find_form(chart), edits, None).doubts == (doubts[1],)


def test_an_edited_song_is_training_labels(tmp_path):
    (tmp_path / "song.mid").write_bytes(SONG)
    (tmp_path / "song.edits.toml").write_text('[[bars]]\nrange = "5-8"\nmelody_part = "Horn"\nchords = "Am"\n')
    piece = own.load(tmp_path / "song.mid", "song")
    tune = piece.score.notes[piece.roles == Role.TUNE]
    assert tune[["onset", "pitch"]].tolist() == [(at, pitch) for at, _, pitch in TUNE[:14] + HORN[4:]]
    assert piece.chords_labelled
    assert piece.chords[np.searchsorted(piece.chords["start"], 16)].tolist() == (16, 9, 1, 9)


def test_the_command_says_that_it_applied_the_edits(cli, tmp_path):
    (song := tmp_path / "song.mid").write_bytes(SONG)
    (edits := tmp_path / "song.edits.toml").write_text('title = "Beside"')
    (other := tmp_path / "other.toml").write_text('title = "Named"\ncapo = 30')
    done = cli("convert", song, "-o", "-", "--to", "json")
    assert (json.loads(done.stdout)["title"], done.messages.count(f"{song}: applied {edits}")) == ("Beside", 1)
    (message,) = cli("convert", song, "--edits", other, status=1).messages
    assert message.startswith(f"error: {song}: other.toml line 2: capo must be")


def test_a_batch_names_the_sheets_to_check_first():
    def figures(confidence, *doubts):
        listed = [{"bars": bars, "what": what, "risk": risk, "runner_up": "part 2"} for bars, what, risk in doubts]
        return {"melody_confidence": confidence, "bar_count": 40, "doubts": listed}

    sheets = {
        "good": figures(0.99, ("3", "chords", 0.5)),
        "shaky": figures(0.8, ("3", "melody", 0.9), ("9-16", "melody", 0.6), ("20-40", "melody", 0.1)),
        "misbarred": figures(0.99, ("1-40", "bar lines", 0.5)),
    }
    assert list(sheets_to_check(sheets)) == [
        "check first: misbarred (bars 1-40: bar lines; runner-up: part 2)",
        "check first: shaky (bars 9-16: melody; runner-up: part 2)",
    ]
