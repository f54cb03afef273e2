"""What version 0.1.0 stored still opens, and gives the same results. The scripts in format_1 made the files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scores import EXAMPLES

from score2lead import ModelError
from score2lead.analysis import Analysis, analyse
from score2lead.features.beats import beat_inputs
from score2lead.features.harmony import harmony_inputs
from score2lead.model.runtime import Model
from score2lead.model.weights import batched_network
from score2lead.read import read_score
from score2lead.selection.budget import Budget
from score2lead.selector import Selector
from score2lead.tokens import tokenize
from score2lead.training.corpus import open_corpora
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage
from score2lead.vocabulary import BASIC_CLASSES, NAMES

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


@pytest.mark.parametrize(("network", "inputs"), [("harmony", harmony_inputs), ("beats", beat_inputs)])
def test_chord_and_beat_networks_give_the_same_numbers(analysis, network, inputs):
    model, stored = Model(FORMAT_1 / "ear", "cpu"), np.load(FORMAT_1 / "ear.npz")[network]
    shape = model.shape_of(network)
    sequence = inputs(analysis.score, *[True] * (network == "harmony"), shape.features)
    np.testing.assert_allclose(model.run(network, [sequence])[0][: len(stored)], stored, atol=1e-4)
    in_torch = batched_network(model.folder, network, "cpu")(
        [{name: each[: shape.window] for name, each in sequence.items()}]
    )
    np.testing.assert_allclose(in_torch[0][: len(stored)], stored, atol=1e-4)


def test_chord_and_beat_networks_still_find_bars_and_chords():
    analysis = analyse(read_score((EXAMPLES / "piano.mid").read_bytes()), Model(FORMAT_1 / "ear", "cpu"))
    assert {"beats", "bars"} <= set(analysis.inferred)
    assert len(analysis.score.bars) > 4 and analysis.chords["quality"].max() < BASIC_CLASSES
