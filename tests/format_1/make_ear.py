"""Made ear/ and ear.npz from the corpus. It runs in this folder with score2lead 0.1.0, and with no later version."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from score2lead.model.config import Shape

from score2lead.model.runtime import Model
from score2lead.training.corpus import open_corpora
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage

SHAPES = {"harmony": Shape(8, 1, 64, feed_forward=8), "beats": Shape(4, 2, 128)}
for stage in SHAPES:
    settings = resolve(stage, Path("settings.toml"), steps=5)
    list(train_stage([Path("corpus")], Path("ear"), replace(settings, shapes=settings.shapes | SHAPES)))
for folder in ("tensorboard", "checkpoints", "settings"):
    shutil.rmtree(Path("ear", folder))

score, model = open_corpora([Path("corpus")])[0].load().score, Model("ear", "cpu")
np.savez_compressed("ear.npz", harmony=model.harmony(score)[:24], beats=model.beats(score)[:48])
