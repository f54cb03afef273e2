"""The reviser's examples and loss. It learns from the scorer's mistakes."""

import numpy as np
from numpy.random import Generator

from score2lead.analysis import Analysis
from score2lead.features.context import reviser_inputs
from score2lead.logits import LEAD, NEVER, TUNE, note_events
from score2lead.score import Array
from score2lead.selector import Selector
from score2lead.shape import Shape
from score2lead.tokens import tokenize
from score2lead.training.batches import Batch
from score2lead.training.examples import cut, melody_targets
from score2lead.training.layouts import presented
from score2lead.training.objectives import Figures, Objective
from score2lead.training.piece import UNKNOWN_CHORD, Piece
from score2lead.windows import Inputs

# The scorer knows its training pieces too well, so its logits are also shown blurred, by up to these deviations.
_BLURRED_COPIES = 2
_PART_ERROR, _PASSAGE_ERROR, _NOTE_ERROR = 2.5, 2.5, 1.5
_PASSAGE_QUARTERS = (4, 8, 16, 32)


def reviser_windows(piece: Piece, rng: Generator, shape: Shape, selector: Selector) -> list[Inputs]:
    piece = presented(piece, rng)
    chords = piece.chords[piece.chords["quality"] != UNKNOWN_CHORD]
    analysis = Analysis(piece.score, chords, tokenize(piece.score, chords))
    logits = selector.first_pass([analysis])[0][note_events(analysis.events)][:, [LEAD, TUNE]]
    windows = []
    for copy in (logits, *(blurred(piece.score.notes, logits, rng) for _ in range(_BLURRED_COPIES))):
        rows, inputs = reviser_inputs(piece.score, copy, shape)
        windows += cut(inputs | melody_targets(piece.roles[rows]), shape.window, rng)
    return windows


def blurred(notes: Array, logits: Array, rng: Generator) -> Array:
    """As on music that the scorer has not met: less sure, and wrong about whole parts and passages at a time."""
    part, strength = notes["part"], rng.random()
    passage = (notes["onset"] / rng.choice(_PASSAGE_QUARTERS) + rng.random()).astype(int)
    size = passage.max() + 1, part.max() + 1
    error = rng.normal(0, _PART_ERROR, size[1])[part] * (size[1] > 1) + rng.normal(0, _NOTE_ERROR, len(notes))
    error += rng.normal(0, _PASSAGE_ERROR, size)[passage, part] * (1 if size[1] > 1 else 0.4)
    return np.where(logits > NEVER, logits * (1 - 0.4 * strength) + strength * error[:, None], NEVER)


class Revision(Objective):
    def forward(self, batch: Batch) -> Figures:
        lead, tune = self.networks["reviser"](batch["features"], batch["logits"]).unbind(-1)
        figures = self.label_figures(lead, tune, batch)
        return {"loss": figures["labels"], "f1": figures["f1"]}
