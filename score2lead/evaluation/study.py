"""Material for the paper's listening and reading studies: excerpts with two models' sheets, in blind order."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from score2lead.evaluation.evaluate import Conditions, as_presented, converter_for
from score2lead.score import CHORD, Array, Clock, Score, index_at
from score2lead.selection.melody import Selection
from score2lead.song import Song, sheet_of
from score2lead.training.corpus import Entry
from score2lead.write import midi
from score2lead.write.midi_file import note_messages, tempo_message, to_bytes, track_opening

_BARS = 8


def study_files(
    models: Sequence[str], entries: Sequence[Entry], count: int, conditions: Conditions
) -> Iterator[tuple[str, bytes]]:
    """Names and contents. Only `key.json` says which model made A and which made B."""
    rng, key = np.random.default_rng(conditions.seed), {}
    converters = [converter_for(model, conditions) for model in models]
    for number, index in enumerate(rng.permutation(len(entries))[:count], 1):
        piece, folder = as_presented(entries[index].load(), conditions), f"{number:02}"
        whole = converters[0].analyse(replace(piece.score, engraved=True))
        selections = [chosen for each in converters if (chosen := each.select([Song(whole, each.options)])[0])]
        first = _first_bar(whole.score, selections, rng)
        bars = whole.score.bars[first : first + _BARS]
        start, end = bars["start"][0], bars["start"][-1] + bars["length"][-1]
        yield f"{folder}/score.mid", _as_piano(whole.score, start, end)
        key[folder] = {"piece": piece.name, "first_bar": first + 1}
        for letter, choice in zip("AB", rng.permutation(2)):
            score, selection = _excerpt(replace(whole.score, engraved=piece.score.engraved), selections[choice], bars)
            excerpt = replace(whole, score=score, doubts=())
            sheet = sheet_of(Song(excerpt, converters[choice].options, name=f"Excerpt {number}{letter}"), selection)
            yield f"{folder}/{letter}.mid", midi.render(sheet.page, midi.root_position)
            yield from ((f"{folder}/{letter}.{to}", sheet.render(to)) for to in ("musicxml", "pdf"))
            key[folder][letter] = models[choice]
    yield "key.json", json.dumps(key, indent=1).encode()


def _first_bar(score: Score, selections: Sequence[Selection], rng: Generator) -> int:
    """A random bar in which both sheets have notes, if there is one."""
    sounding = [index_at(score.bars["start"], score.notes["onset"][each.melody]) for each in selections]
    shared = np.intersect1d(sounding[0], sounding[1])
    early = shared[shared <= max(len(score.bars) - _BARS, shared.min(initial=len(score.bars)))]
    return int(rng.choice(early)) if len(early) else 0


def _excerpt(score: Score, selection: Selection, bars: Array) -> tuple[Score, Selection]:
    """The score on a time axis that starts at these bars, with only their part of the selection."""
    start, end = bars["start"][0], bars["start"][-1] + bars["length"][-1]
    inside = np.flatnonzero((score.notes["onset"] >= start) & (score.notes["onset"] < end))
    kept = np.isin(selection.melody, inside)
    extras = selection.extras[kept[selection.extras[:, 0]] & np.isin(selection.extras[:, 1], inside)]
    chords = np.array(selection.chords[index_at(selection.chords["start"], start) :], CHORD)
    chords = chords[chords["start"] < end]
    chords["start"] = np.maximum(chords["start"] - start, 0)
    notes, moved_bars = score.notes[inside], bars.copy()
    notes["duration"] = np.minimum(notes["duration"], end - notes["onset"])
    notes["onset"] -= start
    moved_bars["start"] -= start
    key = score.keys[index_at(np.array([at for at, _ in score.keys]), start)][1]
    clock = Clock.from_tempos([(0, score.clock.typical_bpm(start, end))])
    excerpt = replace(score, notes=notes, bars=moved_bars, clock=clock, keys=((0.0, key),))
    melody = selection.melody[kept] - inside[0]
    return excerpt, Selection(melody, extras - [kept.argmax(), inside[0]], chords, selection.sung[kept])


def _as_piano(score: Score, start: float, end: float) -> bytes:
    track = [tempo_message(0, 60 / score.clock.typical_bpm(start, end)), *track_opening("Score", 0, 0)]
    for onset, duration, pitch, *_ in score.notes[
        (score.notes["onset"] >= start) & (score.notes["onset"] < end)
    ].tolist():
        track += note_messages(onset - start, min(onset + duration, end) - start, pitch, 0)
    return to_bytes([track])
