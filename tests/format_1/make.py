"""Made the files beside it. It runs in this folder with score2lead 0.1.0, and with no later version."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, "..")

from score2lead import Converter
from score2lead.pipeline import Analysis
from score2lead.tokens import tokenize
from score2lead.training.corpus import open_corpora, write_corpus
from score2lead.training.datasets import find_pieces
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage

with tempfile.TemporaryDirectory() as scratch:
    shutil.copy("../../examples/band.mid", scratch)
    labels = 'split = "train"\nmelody = 4\nchords = [[0, "N.C."], [4, "Am7"], [8, "F/A"], [12, "Cm6"]]\n'
    Path(scratch, "band.labels.toml").write_text(labels)
    write_corpus(Path("corpus"), [load() for _, load in find_pieces([Path(scratch)])])
list(train_stage([Path("corpus")], Path("run"), resolve("encoder", Path("settings.toml"))))
shutil.rmtree("run/tensorboard")

piece = open_corpora([Path("corpus")])[0].load()
analysis = Analysis(piece.score, piece.chords, tokenize(piece.score, piece.chords), [], ())
converter = Converter("run", device="cpu")
np.savez_compressed(
    "results.npz", outputs=converter.outputs([analysis])[0], melody=converter.select([analysis])[0].melody
)
