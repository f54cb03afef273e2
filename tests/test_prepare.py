import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scores import HARMONY, TUNE, midi, moved, musicxml
from scores import xml_note as n

from score2lead import InputError, OutputError
from score2lead.read import read_score
from score2lead.selection.melody import Selection
from score2lead.training.band.arrange import arrangements
from score2lead.training.corpus import open_corpora, write_corpus
from score2lead.training.datasets import find_pieces
from score2lead.training.datasets.guessed import guessed_roles
from score2lead.training.datasets.splits import song_split, work_split
from score2lead.training.piece import Role

SUNG = [n("E5", 2, "<lyric><text>la</text></lyric>") * 2] * 6
TRIADS = [
    n(a, 4) + n(b, 4, chord=True) + n(c, 4, chord=True) for a, b, c in [("C3", "E3", "G3"), ("E3", "A3", "C4")] * 3
]


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".mxl":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("score.xml", data)
    else:
        path.write_bytes(data)


def only_piece(*sources):
    (found,) = find_pieces(sources)
    piece = found.load()
    assert found.split in (None, piece.split)
    return piece


def tune_of(piece):
    return piece.score.notes[piece.roles == Role.TUNE][["onset", "duration", "pitch"]].tolist()


def test_pop909_labels_land_on_the_corrected_bars(tmp_path):
    put(
        tmp_path / "a/POP909/830/830.mid",
        midi(moved(TUNE, shift=0.4), moved(HARMONY, shift=0.4), names=["MELODY", "PIANO"]),
    )
    put(tmp_path / "a/POP909/830/versions/830-v1.mid", midi(TUNE))
    put(tmp_path / "b/POP909_processed/830 .mid", midi(moved(TUNE + HARMONY, shift=4), moved(HARMONY, shift=4)))
    piece = only_piece(tmp_path / "a", tmp_path / "b")
    assert (piece.split, piece.bars_labelled) == ("test", True)
    np.testing.assert_allclose(tune_of(piece), moved(TUNE, shift=4))
    assert piece.chords[1:3].tolist() == [(4, 0, 0, 0), (8, 5, 0, 5)]


def test_lieder_take_the_part_with_lyrics(tmp_path):
    put(tmp_path / "scores/Wolf,_Hugo/Set/Song/lc123.mxl", musicxml(TRIADS, SUNG))
    piece = only_piece(tmp_path)
    assert (piece.split, {pitch for *_, pitch in tune_of(piece)}) == ("test", {76})


def test_when_in_rome_numerals_become_chords(tmp_path):
    folder = tmp_path / "Corpus/OpenScore-LiederCorpus/Franz,_Robert/Set/Song"
    put(folder / "score.mxl", musicxml(SUNG, TRIADS))
    put(folder / "analysis.txt", b"Time Signature: 4/4\nm1 C: I\nm2 vi64\nm3 I\nm4 vi64\nm5 I\nm6 vi64\n")
    assert only_piece(tmp_path).chords[:2].tolist() == [(0, 0, 0, 0), (4, 9, 1, 4)]
    put(folder / "analysis.txt", b"Time Signature: 4/4\nm1 F#: I\nm6 V\n")
    with pytest.raises(InputError, match="does not fit"):
        only_piece(tmp_path)


def test_hauptstimme_labels_follow_the_leading_part(tmp_path):
    put(tmp_path / "data/X/Work/1/x.mxl", musicxml([n("C5", 4)] * 3, [n("G4", 4)] * 3))
    put(tmp_path / "data/X/Work/1/x_melody.mxl", musicxml([n("C5", 4)]))
    put(tmp_path / "data/X/Work/1/x_annotations.csv", b"measure,measure_fraction,part_num\r\n1,0,1\r\n3,0,0\r\n")
    assert [pitch for *_, pitch in tune_of(only_piece(tmp_path))] == [67, 67, 72]


HYMN = b"""X: 1
M: 3/4
L: 1/4
V: S1V1
V: S2V1
K: F
[V: S1V1] A | d2 !fermata!e |
[V: S2V1] A, | D,2 A, |
[V: S1V1] f2 |
[V: S2V1] D,2 |
[V: S1V1] e | d3 |]
[V: S2V1] A, | D,3 |]
"""


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="needs the abc2midi program")
def test_hymns_keep_their_upbeat_and_a_shared_tune_is_held_out(tmp_path):
    put(tmp_path / "Complete/Text/Text-Tune.abc", HYMN)
    piece = only_piece(tmp_path)
    assert tune_of(piece) == [(0, 1, 69), (1, 2, 74), (3, 1, 76), (4, 2, 77), (6, 1, 76), (7, 3, 74)]
    assert (piece.score.bars["start"].tolist(), piece.bars_labelled) == ([0, 1, 4, 7], True)
    assert (piece.score.keys[0][1].name, piece.split) == ("D minor", "train")
    put(tmp_path / "Complete/Other/Other-Tune.abc", HYMN)
    assert [(found.split, found.load().split) for found in find_pieces([tmp_path])] == [("test", "test")] * 2


def test_openewld_is_split_by_the_names_of_its_files(tmp_path):
    put(tmp_path / "OpenEWLD/dataset/Composer/Song/Other-Tune.mxl", musicxml(SUNG))
    assert only_piece(tmp_path).split == "test"


def test_test_pieces_are_held_out_in_every_data_set():
    assert work_split(Path("Corpus/Orchestral/Haydn,_Franz_Joseph/Symphony_104/1/score.mxl")) == "test"
    assert work_split(Path("data/Beethoven,_Ludwig_van/Symphony_No.8,_Op.93/1/x.mxl")) == "test"
    assert song_split(Path("Schumann,_Clara/Lieder/1/score.mxl")) == "test"
    assert song_split(Path("Schubert,_Franz/Lieder/1/score.mxl")) == "train"


def test_own_labels_and_a_report_of_bad_files(cli, song, tmp_path):
    song.with_suffix(".labels.toml").write_text('melody = 1\nchords = [[0, "Bbm7/F"]]')
    put(tmp_path / "bad.mid", b"no")
    put(tmp_path / "typo.mid", song.read_bytes())
    put(tmp_path / "typo.labels.toml", b"melodie = 1")
    messages = cli("prepare", tmp_path, "-o", tmp_path / "corpus").messages
    assert "bad.mid: not a MIDI" in messages[0] and "unknown key 'melodie'" in messages[1]
    (entry,) = open_corpora([tmp_path / "corpus"])
    assert isinstance(entry.columns["notes"], np.memmap)
    assert (tune_of(entry.load()), entry.load().chords.tolist()) == (TUNE, [(0, 10, 6, 5)])


def test_a_corpus_replaces_nothing_else_and_a_newer_one_is_refused(corpus, tmp_path):
    put(tmp_path / "mine/file.txt", b"mine")
    with pytest.raises(OutputError, match="not a corpus"):
        write_corpus(tmp_path / "mine", [], force=True)
    index = shutil.copytree(corpus, tmp_path / "newer") / "corpus.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 99}))
    with pytest.raises(InputError, match="newer score2lead"):
        open_corpora([index.parent])


@pytest.mark.skipif(not shutil.which("mma"), reason="needs the mma program")
def test_arrangements_are_labelled_and_repeatable(corpus):
    piece = open_corpora([corpus], "validation")[0].load()
    first, second = arrangements(piece, 4, 0), arrangements(piece, 4, 0)
    assert [each.score.notes.tolist() for each in first] == [each.score.notes.tolist() for each in second]
    assert all(each.split == "validation" and each.melody_labelled for each in first)
    assert max(len(each.score.parts) for each in first) > 4


def test_a_folder_that_cannot_be_read_stops_the_search(tmp_path, song, monkeypatch):
    put(tmp_path / "deep/more.mid", song.read_bytes())

    def scandir(path, listing=os.scandir):
        if Path(path).name == "deep":
            raise PermissionError(13, "Permission denied", path)
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(InputError, match="deep: this folder cannot be read: Permission denied"):
        find_pieces([tmp_path])


def test_guessed_labels_are_the_models_melody_and_only_for_training(cli, tmp_path):
    def twice(notes):
        return notes + moved(notes, shift=32)

    put(tmp_path / "in/song.mid", midi(twice(TUNE), twice(HARMONY)))
    put(tmp_path / "in/short.mid", midi(TUNE, HARMONY))
    put(tmp_path / "in/low.mid", midi(twice(moved(TUNE, semitones=-36))))
    put(tmp_path / "in/POP909/830/830.mid", midi(twice(TUNE), twice(HARMONY)))
    cli("prepare", tmp_path / "in", "-o", tmp_path / "corpus", "--guess-melody", "--jobs", 1)
    (piece,) = (entry.load() for entry in open_corpora([tmp_path / "corpus"]))
    assert (piece.name, piece.kind, piece.split, tune_of(piece)) == ("song.mid", "guessed", "train", twice(TUNE))


def test_doublings_and_doubtful_bars_get_no_guessed_label():
    score = read_score(midi(TUNE, moved(TUNE, semitones=-12), moved(TUNE, semitones=-16)))
    part, is_sure = score.notes["part"], score.notes["onset"] >= 4
    selection = Selection(np.flatnonzero(part == 0), np.zeros((0, 2), int), np.zeros(0), np.ones(len(TUNE), bool))
    roles = guessed_roles(score, selection, np.array([0.5] + [0.9] * 7))
    assert [set(roles[is_sure & (part == at)]) for at in range(3)] == [
        {Role.TUNE},
        {Role.UNLABELLED},
        {Role.ACCOMPANIMENT},
    ]
    assert set(roles[~is_sure]) == {Role.UNLABELLED}
