"""The stages that choose the melody: scoring every event, revising with the whole song in view, and selecting."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from score2lead.analysis import Analysis
from score2lead.arrays import logit, moving_sum, sigmoid
from score2lead.features.context import reviser_inputs
from score2lead.features.events import scored_events, scorer_inputs
from score2lead.features.repetition import originals, pooled_over_repeats
from score2lead.logits import KEEP, LEAD, TUNE, note_events, skyline_scores, unscored_outputs
from score2lead.model.runtime import Model
from score2lead.score import Array
from score2lead.selection.budget import Budget
from score2lead.selection.cases import notes_to_score
from score2lead.selection.hands import with_hands_joined
from score2lead.selection.melody import Selection, every_onset, with_rests
from score2lead.tokens import STEPS_A_BEAT

_CONTEXT_BEATS = 8  # that the scorer sees on each side of an interlude


class Selector:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._shape = model.folder.shape("scorer") if model.folder else None
        self.can_rest = bool(self._shape and self._shape.labelled)

    def selections(
        self, analyses: Sequence[Analysis], budget: Budget, parts: Sequence[Sequence[int]], rests: bool = True
    ) -> list[Selection]:
        """`outputs` and `select` for each score with its chosen parts, scoring only what the choice depends on."""
        analyses = [
            each if own else replace(each, score=with_hands_joined(each.score)) for each, own in zip(analyses, parts)
        ]
        may_skip = rests and self.can_rest and budget.k == 1
        needed = [notes_to_score(each.score, own) for each, own in zip(analyses, parts)] if may_skip else None
        outputs = self.outputs(analyses, needed)
        return [self.select(each, rows, budget, own, rests) for each, rows, own in zip(analyses, outputs, parts)]

    def outputs(self, analyses: Sequence[Analysis], needed: Sequence[Array] | None = None) -> list[Array]:
        """The numbers for each event. `needed` marks the notes of each score that matter, by default all."""
        outputs = self.first_pass(analyses, needed)
        for index, (each, rows) in enumerate(zip(analyses, outputs) if self.can_rest else ()):
            place = note_events(each.events)[:, None], [LEAD, TUNE]
            if needed is None or needed[index].all():
                rows[place] = self._second_pass(each, rows[place])
        return outputs

    def first_pass(self, analyses: Sequence[Analysis], needed: Sequence[Array] | None = None) -> list[Array]:
        """The scorer's own numbers. On a GPU, the windows of all these scores share batches."""
        if self._shape is None:
            return [np.repeat(skyline_scores(each.events)[:, None], 3, 1) for each in analyses]
        outputs, places, inputs = [unscored_outputs(each.events) for each in analyses], [], []
        for index, each in enumerate(analyses):
            seen = scored_events(each.score, each.events, self._shape)
            seen &= needed is None or _around(each, needed[index])
            if seen.any():
                columns = scorer_inputs(each.score, each.chords, each.events, self._shape)
                firsts = originals(each.score, each.events, seen) if self._shape.thinned else np.arange(seen.sum())
                new, copied_from = np.unique(np.flatnonzero(seen)[firsts], return_inverse=True)
                inputs.append({name: rows[new] for name, rows in columns.items()})
                places.append((index, seen, copied_from))
        for (index, seen, copied_from), rows in zip(places, self.model.run("scorer", inputs) if inputs else ()):
            outputs[index][seen] = rows[copied_from]
        return outputs

    def select(
        self, analysis: Analysis, outputs: Array, budget: Budget, parts: Sequence[int] = (), rests: bool = True
    ) -> Selection:
        """`parts` are those that the user chose for the melody."""
        music = analysis.score, analysis.events, analysis.chords
        if parts or (rests and self.can_rest):
            return with_rests(*music, outputs if self.can_rest else unscored_outputs(analysis.events), budget, parts)
        return every_onset(*music, outputs[:, KEEP], budget)

    def _second_pass(self, analysis: Analysis, logits: Array) -> Array:
        """A format 1 scorer, which lists no outputs, keeps the plain pooling that it was made with."""
        score, source = analysis.score, self.model.source_of("reviser")
        if not (self._shape and self._shape.outputs and "reviser" in source.shapes):
            pooled = [pooled_over_repeats(score.notes, score.bars, chance)[0] for chance in sigmoid(logits).T]
            return logit(np.column_stack(pooled))
        rows, inputs = reviser_inputs(score, logits, source.shape("reviser"))
        revised = logits.copy()
        revised[rows] = self.model.run("reviser", [inputs])[0]
        return revised


def _around(analysis: Analysis, notes: Array) -> Array:
    """The events within reach of the marked notes."""
    beat = analysis.events.step // STEPS_A_BEAT
    marked = np.bincount(beat[note_events(analysis.events)], notes, beat[-1] + 1)
    return (moving_sum(marked, _CONTEXT_BEATS, _CONTEXT_BEATS) > 0)[beat]
