"""What version 0.1.0 stored still opens, and gives the same results. format_1/make.py made the files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from score2lead import ModelError
from score2lead.analysis import Analysis
from score2lead.model.runtime import Model
from score2lead.selection.budget import Budget
from score2lead.selector import Selector
from score2lead.tokens import tokenize
from score2lead.training.corpus import open_corpora
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage
from score2lead.vocabulary import NAMES

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def analysis():
    piece = open_corpora([FORMAT_1 / "corpus"])[0].load()
    return Analysis(piece.score, piece.chords, tokenize(piece.score, piece.chords))


def test_a_corpus_keeps_its_chords(analysis):
    assert [NAMES[quality] for quality in analysis.chords["quality"]] == ["N.C.", "m7", "", "m6"]


def test_a_model_gives_the_same_numbers_and_the_same_melody(analysis):
    selector, stored = Selector(Model(FORMAT_1 / "run", "cpu")), np.load(FORMAT_1 / "results.npz")
    np.testing.assert_allclose(selector.first_pass([analysis])[0], stored["outputs"], atol=1e-4)
    assert selector.selections([analysis], Budget(1), [()])[0].melody.tolist() == stored["melody"].tolist()


def test_a_checkpoint_resumes(tmp_path, analysis):
    run = shutil.copytree(FORMAT_1 / "run", tmp_path / "run")
    before = json.loads((run / "config.json").read_text())["networks"]["scorer"]["training"]["validation"]["loss"]
    reports = list(train_stage([FORMAT_1 / "corpus"], run, resolve("encoder", FORMAT_1 / "settings.toml", steps=62)))
    assert [report.step for report in reports] == [61, 62]
    assert reports[-1].validation["loss"] == pytest.approx(before, abs=0.15)
    assert Selector(Model(run, "cpu")).outputs([analysis])[0].shape == (len(analysis.events.step), 3)


@pytest.mark.parametrize("field", ["features", "outputs", "qualities"])
def test_weights_never_get_inputs_that_they_do_not_know(tmp_path, analysis, field):
    run = shutil.copytree(FORMAT_1 / "run", tmp_path / "run")
    config = json.loads((run / "config.json").read_text())
    config["networks"]["scorer"]["shape"][field] = ["from_the_future"]
    (run / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match=r"from_the_future.*newer score2lead"):
        Selector(Model(run, "cpu")).outputs([analysis])
