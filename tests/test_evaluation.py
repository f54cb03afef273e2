import json
from dataclasses import replace

import mir_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import EXAMPLES
from sklearn.metrics import f1_score, jaccard_score

from score2lead.evaluation import metrics
from score2lead.evaluation.evaluate import Conditions, pieces_to_measure, with_controls
from score2lead.pitches import spell_near
from score2lead.read import read_score
from score2lead.score import CHORD
from score2lead.vocabulary import CLASSES

seeds = st.integers(0, 10**6)


@given(seeds)
def test_roll_metrics_agree_with_scikit_learn(seed):
    true, found = np.random.default_rng(seed).random((2, 30, 128)) < 0.01
    found |= true & (np.arange(128) % 2 == 0)
    for steps, only_reference in (((true | found).any(1), False), (true.any(1), True)):
        wanted = f1_score(true[steps], found[steps], average="samples")
        assert metrics.mute(true, found, only_reference) == pytest.approx(wanted)
    assert metrics.jaccard(true, found) == pytest.approx(jaccard_score(true.ravel(), found.ravel()))
    assert metrics.fold_octaves(true)[:, 5].tolist() == true[:, 5::12].any(1).tolist()


@given(seeds)
def test_note_f1_agrees_with_mir_eval(seed):
    rng = np.random.default_rng(seed)
    cells = [np.unique(rng.integers(0, 20, 15) * 128 + rng.integers(60, 63, 15)) for _ in range(2)]
    notes = [
        (np.column_stack([each // 128, each // 128 + 1.0]), mir_eval.util.midi_to_hz(each % 128)) for each in cells
    ]
    wanted = mir_eval.transcription.precision_recall_f1_overlap(*notes[0], *notes[1], offset_ratio=None)[2]
    assert metrics.note_f1(*cells) == pytest.approx(wanted)


@given(seeds)
def test_chord_accuracy_agrees_with_mir_eval(seed):
    rng, tables, labelled = np.random.default_rng(seed), [], []
    for _ in range(2):
        starts = np.unique([0, *rng.integers(0, 16, 6)])
        rows = [(start, root, rng.choice([0, 1, 4]), root) for start, root in zip(starts, rng.integers(0, 2, 7))]
        tables.append(np.array(rows, CHORD))
        labels = [named(*row[1:]).harte for row in tables[-1].tolist()]
        labelled += [np.column_stack([starts, [*starts[1:], 16]]).astype(float), labels]
    wanted, counted = mir_eval.chord.evaluate(*labelled), np.ones(len(tables[0]), bool)
    for name, fields in (("root", ("root",)), ("sevenths_inv", ("root", "quality", "bass"))):
        assert metrics.chord_accuracy(*tables, 16, fields, counted) == pytest.approx(wanted[name])


def named(root, quality, bass):
    return CLASSES[quality] and replace(CLASSES[quality].moved(spell_near(root, 0)), bass=spell_near(bass, 0))


def test_evaluate_gives_the_papers_tables(cli, corpus, run):
    models = json.loads(cli("evaluate", corpus, "--model", run, "--model", "skyline", "--json").stdout)["models"]
    assert models["skyline"]["note_density"] == round(100 * 28 / 76, 2)
    assert (models["skyline"]["chord_density"], models["skyline"]["melody_mute"]) == (100, 100)
    assert 0 <= models[str(run)]["jaccard"] <= models[str(run)]["pc_jaccard"] <= 100


def test_a_model_with_a_decoder_stands_beside_its_controls(corpus, run):
    rows = with_controls(str(run), pieces_to_measure([corpus], "test"), Conditions(k=2), lambda: None)
    assert list(rows) == [str(run), f"{run}, copy", f"{run}, skyline"]
    assert rows[f"{run}, skyline"]["note_density"] == round(100 * 44 / 76, 2)
    whole = with_controls(str(run), pieces_to_measure([corpus], "test"), Conditions(k=9), lambda: None)
    assert rows[f"{run}, copy"]["jaccard"] < whole[f"{run}, copy"]["jaccard"] == 100


def test_a_study_is_blind_and_has_a_key(cli, corpus, tmp_path):
    cli("evaluate", corpus, "--split", "train", "--study", tmp_path / "study")
    key = json.loads((tmp_path / "study/key.json").read_text())
    assert [{each["A"], each["B"]} for each in key.values()] == [{"default", "skyline"}] * 2
    assert {"score.mid", "A.mid", "B.mid", "A.musicxml", "B.pdf"} <= {
        path.name for path in (tmp_path / "study/01").iterdir()
    }
    sheet = read_score((tmp_path / "study/01/A.mid").read_bytes())
    assert {part.program for part in sheet.parts} == {0}
    assert 48 <= sheet.notes["pitch"][sheet.notes["part"] == 1].min() < 60
    assert not any(b"skyline" in path.read_bytes() for path in (tmp_path / "study").glob("*/*"))


def test_the_experiment_trains_all_systems_equally(cli, corpus, tiny, tmp_path):
    call = "experiment", corpus, "-o", tmp_path, "--config", tiny, "--seeds", 1, "--json"
    results = {name: rows[0] for name, rows in json.loads(cli(*call).stdout).items()}
    systems = ["skyline-k1", "k1", "skyline-k0.1", "k0.1"]
    assert list(results) == [row for name in systems for row in (name, f"{name}, copy")]
    assert [results[name]["k"] for name in systems] == [1, 1, 0.1, 0.1]
    assert all(results[name]["validation_loss"] > 0 for name in systems)
    settings = [json.loads(path.read_text()) for path in tmp_path.glob("seed0/[sk]*/settings/*.json")]
    assert [(each["steps"], each["labels"]) for each in settings] == [(6, False)] * 4
    assert list(json.loads(cli(*call, "--fine-tune", corpus).stdout)) == systems


def test_reconstruct_writes_a_score_for_the_sources_instruments(cli, tmp_path):
    cli("reconstruct", EXAMPLES / "band.mid", "-o", tmp_path / "again.mid")
    score = read_score((tmp_path / "again.mid").read_bytes())
    assert len(score.notes) > 200
    assert {part.program for part in score.parts} <= {0, 26, 32, 48, 56}
