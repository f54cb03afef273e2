"""Floors for the default model on real music from music21's corpus, and on arrangements and performances of it.

They catch a stage that stops working, and lie well below today's figures so that new weights pass. They are no
measure of accuracy, since training may have met this music; docs/measuring.md has that."""

import shutil
from dataclasses import replace
from pathlib import Path

import music21
import numpy as np
import pytest

from score2lead.chart import TICKS
from score2lead.evaluation.as_midi import as_midi
from score2lead.evaluation.cases import Case, cases_of
from score2lead.evaluation.sheet_figures import sheet_figures
from score2lead.pitches import Key
from score2lead.read import read_score
from score2lead.selection.rests import top_line
from score2lead.training.band.arrange import arrangements
from score2lead.training.datasets import own, when_in_rome
from score2lead.training.datasets.lieder import voice_roles
from score2lead.training.labels import with_tune
from score2lead.training.perform import performed, pulse_of, with_touch
from score2lead.training.piece import Piece

CORPUS = Path(music21.__file__).parent / "corpus"
SONGS = [
    "schubert/Lindenbaum.xml",
    "schumann_robert/dichterliebe_no2.xml",
    "handel/rinaldo/Lascia_chio_pianga.mxl",
    "verdi/laDonnaEMobile.mxl",
]
CHORALES = ["269", "347", "153.1", "86.6", "267", "281"]  # in the order of their analyses
# Each is in F, whatever its file says, and has one bar before its 32 are played twice.
STANDARDS = {"fosterBrownHair": "AABA", "berlinAlexandersRagtime": "ABAC"}


@pytest.fixture(scope="module")
def means(convert):
    def over(cases):
        figures = [sheet_figures(convert(case.data), case) for case in cases]
        return {name: np.mean([each[name] for each in figures if name in each]) for name in figures[0]}

    return over


def under(floors, found):
    return {name: round(found[name], 2) for name, floor in floors.items() if found[name] < floor}


@pytest.fixture(scope="module")
def songs():
    scores = [read_score((CORPUS / name).read_bytes()) for name in SONGS]
    return [Piece("", "song", "", each, voice_roles(each), bars_labelled=True, keys_labelled=True) for each in scores]


@pytest.fixture(scope="module")
def chorales(tmp_path_factory):
    pieces = []
    for place, number in enumerate(CHORALES, 1):
        folder = tmp_path_factory.mktemp("chorale")
        shutil.copy(CORPUS / f"bach/choraleAnalyses/riemenschneider{place:03}.rntxt", folder / "analysis.txt")
        piece = when_in_rome.load(Path(shutil.copy(CORPUS / f"bach/bwv{number}.mxl", folder)))
        pieces.append(with_tune(piece, top_line(piece.score.notes, piece.score.notes["part"] == 0)))
    return pieces


@pytest.mark.parametrize(("layout", "melody"), [(0, 0.86), (1, 0.82)], ids=["tracks", "one track"])
def test_songs(means, songs, layout, melody):
    found = means(cases_of(piece)[layout] for piece in songs)
    assert not under({"melody": melody, "folded_melody": melody - 0.03, "downbeats": 0.9, "signature": 0.75}, found)
    assert found["written_bars"] < 0.85


def test_chorales_on_one_track(means, chorales):
    found = means(cases_of(piece)[1] for piece in chorales)
    assert not under({"melody": 0.85, "root": 0.85, "tetrads_inv": 0.72, "downbeats": 0.45}, found)


def test_bars_are_heard_where_the_file_has_no_meter(means, songs, chorales):
    pieces = [replace(piece, score=replace(piece.score, meter_declared=False)) for piece in songs + chorales]
    found = means(cases_of(piece)[1] for piece in pieces)
    assert not under({"downbeats": 0.65}, found)


def test_bars_are_heard_in_free_playing(means, songs):
    def played(piece, seed):
        rng, pulse = np.random.default_rng(seed), pulse_of(piece.score)
        performance = performed(with_touch(piece, rng).score, pulse, 0.65, rng)
        return Case("played", as_midi(performance.score), downbeats=performance.seconds[pulse.is_downbeat][1:-1])

    found = means(played(piece, seed) for piece in songs for seed in range(2))
    assert not under({"downbeats": 0.6}, found)


@pytest.mark.skipif(not shutil.which("mma"), reason="needs the mma program")
def test_band_arrangements(means):
    cases = []
    for name, form in STANDARDS.items():
        sheet = own.load(CORPUS / f"leadSheet/{name}.mxl", name)
        sheet = replace(sheet, score=replace(sheet.score, keys=((0.0, Key(-1)),)))
        # An arrangement with no key has an invented tune in place of the song.
        for piece in (each for each in arrangements(sheet, 9, 0) if each.score.keys):
            opening = round(piece.score.keys[0][0]) + 4  # the key moves with the tune, behind any introduction
            phrases = [((opening + 32 * place) * TICKS, letter) for place, letter in enumerate(form * 2)]
            cases.append(replace(cases_of(piece)[0], phrases=[[(0, "i"), *phrases]]))
    found = means(cases)
    floors = {"melody": 0.7, "folded_melody": 0.68, "root": 0.88, "tetrads": 0.72, "downbeats": 0.9, "key": 0.85}
    assert not under(floors | {"section_starts": 0.45, "section_names": 0.68}, found)
    assert found["written_bars"] < 0.8
