"""The stages that choose the melody: scoring every event, and selecting."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from score2lead.analysis import Analysis
from score2lead.features.events import scored_events, scorer_inputs
from score2lead.model.runtime import Model
from score2lead.score import Array
from score2lead.selection.budget import Budget
from score2lead.selection.melody import Selection, every_onset, with_rests
from score2lead.selection.scores import KEEP, skyline_scores, unscored_outputs


class Selector:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._shape = model.folder.shape("scorer") if model.folder else None
        self.can_rest = bool(self._shape and self._shape.labelled)

    def outputs(self, analyses: Sequence[Analysis]) -> list[Array]:
        """The scorer's numbers for each event. On a GPU, the windows of all these scores share batches."""
        if self._shape is None:
            return [np.repeat(skyline_scores(each.events)[:, None], 3, 1) for each in analyses]
        seen = [scored_events(each.score, each.events, self._shape) for each in analyses]
        inputs = [scorer_inputs(each.score, each.chords, each.events, self._shape) for each in analyses]
        thinned = [{name: rows[mask] for name, rows in each.items()} for each, mask in zip(inputs, seen)]
        outputs = [unscored_outputs(each.events) for each in analyses]
        for table, mask, scores in zip(outputs, seen, self.model.run("scorer", thinned)):
            table[mask] = scores
        return outputs

    def select(
        self, analysis: Analysis, outputs: Array, budget: Budget, parts: Sequence[int] = (), rests: bool = True
    ) -> Selection:
        """`parts` are those that the user chose for the melody."""
        music = analysis.score, analysis.events, analysis.chords
        if parts or (rests and self.can_rest):
            return with_rests(*music, outputs, budget, parts)
        return every_onset(*music, outputs[:, KEEP], budget)
