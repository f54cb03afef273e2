"""How well one finished sheet agrees with its labels, each as a share. docs/measuring.md defines them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import mir_eval
import numpy as np

from score2lead.chart import CUE, SWUNG_PAIR, TICKS, Chart, bar_ticks
from score2lead.evaluation.cases import Case, labelled_tune
from score2lead.pitches import Key, pitch_class, pitch_name, spell_near
from score2lead.score import NOTE, Array, index_at
from score2lead.selection.rests import rests_at
from score2lead.sheet import LeadSheet
from score2lead.training.form import Phrases
from score2lead.training.piece import SHORT_REST, Piece
from score2lead.vocabulary import CLASSES, is_named

type Figures = dict[str, float]
type Attacks = Sequence[tuple[int, int]]  # tick and pitch
type Named = Sequence[tuple[float, str]]  # each lasts from its time until the next

WHOLE_TUNE = 0.85  # the melody F1 from which a sheet is worth correcting
_ONSET_TOLERANCE = 0.125  # quarter notes: a thirty-second
_DOWNBEAT_TOLERANCE = 0.07  # seconds, as is usual for beats
_SECTION_TOLERANCE = 2.1  # quarter notes; the labellers' bar lines can be half a bar out
_UNJUDGED = "X"  # as mir_eval marks a chord


def sheet_figures(sheet: LeadSheet, case: Case) -> Figures:
    """Only the figures for which the case has labels."""
    chart, piece = sheet.chart, case.piece
    figures = {"written_bars": len(sheet.page.bars) / len(chart.bars)}
    if case.downbeats is not None:
        figures["downbeats"] = _downbeats(chart, case.downbeats, piece)
    if piece and piece.melody_labelled:
        melody = _melody(chart, [(note.start, note.pitches[0].midi) for note in chart.notes], piece)
        folded = _melody(chart, sorted(_read_from_the_page(sheet)), piece)
        figures |= {"melody": melody, "whole": float(melody >= WHOLE_TUNE), "folded_melody": folded}
    if piece and piece.chords_labelled:
        figures |= _chords(chart, piece)
    if piece and piece.keys_labelled and piece.score.keys:
        figures |= _keys(chart, piece)
    if piece and case.phrases:
        figures |= _sections(sheet, piece, case.phrases)
    return figures


def _quarters(chart: Chart, ticks: Sequence[float] | Array, piece: Piece) -> Array:
    """From the sheet's time to the labels', by way of the file's seconds."""
    return piece.score.clock.to_quarters(chart.clock.to_seconds(np.asarray(ticks) / TICKS))


def _read_from_the_page(sheet: LeadSheet) -> Iterator[tuple[int, int]]:
    """What a player plays who follows the repeats and passes over cue notes."""
    for bar in sheet.page.bars:
        struck = [each for each in bar.symbols if each.pitches and not each.tied_from and each.look != CUE]
        for played in bar.passes:
            yield from ((sheet.chart.bars[played].start + each.offset, each.pitches[0].midi) for each in struck)


def _melody(chart: Chart, attacks: Attacks, piece: Piece) -> float:
    ticks, pitches = np.array(attacks, float).reshape(-1, 2).T
    if pair := SWUNG_PAIR.get(chart.feel):
        ticks += pair / 6 * ((ticks - chart.bars[0].end) % pair == pair // 2)
    true, found = labelled_tune(piece), np.zeros(len(ticks), NOTE)
    found["onset"], found["pitch"] = _quarters(chart, ticks, piece), pitches
    found = found[rests_at(found, true) < SHORT_REST]
    if not len(found):
        return 0.0
    origin = min(true["onset"].min(), found["onset"].min())  # mir_eval takes no time before 0

    def without_lengths_or_octaves(notes: Array) -> tuple[Array, Array]:
        return (notes["onset"] - origin)[:, None] + [0, 1], mir_eval.util.midi_to_hz(60 + notes["pitch"] % 12)

    notes = (*without_lengths_or_octaves(true), *without_lengths_or_octaves(found))
    scores = mir_eval.transcription.precision_recall_f1_overlap(*notes, _ONSET_TOLERANCE, offset_ratio=None)
    return float(scores[2])


def _chords(chart: Chart, piece: Piece) -> Figures:
    true = [(start, _harte(*chord)) for start, *chord in piece.chords.tolist()]
    starts = _quarters(chart, [at for at, _ in chart.chords], piece).tolist()
    found = [(at, chord.harte if chord else "N") for at, (_, chord) in zip(starts, chart.chords)]
    spans, wanted, written = mir_eval.util.merge_labeled_intervals(
        *_intervals(true, 0, piece.score.end, _UNJUDGED), *_intervals(found, 0, piece.score.end, "N")
    )
    lengths = mir_eval.util.intervals_to_durations(spans)
    return {
        name: float(mir_eval.chord.weighted_accuracy(getattr(mir_eval.chord, name)(wanted, written), lengths))
        for name in ("root", "tetrads", "tetrads_inv")
    }


def _harte(root: int, quality: int, bass: int) -> str:
    if not is_named(np.array(quality)) or not (chord := CLASSES[quality]):
        return _UNJUDGED
    spelled = spell_near(root, 0)
    return replace(chord, root=spelled, bass=spell_near(bass, spelled)).harte


def _intervals(named: Named, start: float, end: float, before: str) -> tuple[Array, list[str]]:
    """mir_eval's intervals and labels, gapless from `start` to `end`. Neighbours of one name are joined."""
    inside = {start: before} | {max(round(at, 4), start): name for at, name in named if round(at, 4) < end}
    runs = [next(run) for _, run in groupby(sorted(inside.items()), key=lambda item: item[1])]
    edges = [*(at for at, _ in runs), end]
    return np.column_stack([edges[:-1], edges[1:]]), [name for _, name in runs]


def _downbeats(chart: Chart, true: Array, piece: Piece | None) -> float:
    lines = [bar.start for bar in chart.bars if bar.start or bar.length >= bar_ticks(bar.meter)]
    found = chart.clock.to_seconds(np.array(lines) / TICKS)
    # Bar lines in the silence before and after the music are no evidence either way.
    first, last = piece.score.clock.to_seconds(piece.score.notes["onset"][[0, -1]]) if piece else true[[0, -1]]
    true, found = (
        each[(each > first - _DOWNBEAT_TOLERANCE) & (each < last + _DOWNBEAT_TOLERANCE)] for each in (true, found)
    )
    return float(mir_eval.beat.f_measure(true, found, _DOWNBEAT_TOLERANCE)) if len(true) and len(found) else 0.0


def _keys(chart: Chart, piece: Piece) -> Figures:
    middles = _quarters(chart, [bar.start + bar.length / 2 for bar in chart.bars], piece)
    rows = index_at(np.array([at for at, _ in piece.score.keys]), middles)
    pairs = [(piece.score.keys[row][1], bar.key) for row, bar in zip(rows, chart.bars)]
    figures = {"signature": float(np.mean([pitch_class(true.fifths - found.fifths) == 0 for true, found in pairs]))}
    if piece.score.engraved:  # notation seldom says whether its signature means major or minor
        return figures
    return figures | {"key": float(np.mean([mir_eval.key.weighted_score(*map(_key_name, pair)) for pair in pairs]))}


def _key_name(key: Key) -> str:
    """Spelled as mir_eval knows it, which has no C flat."""
    return f"{pitch_name(spell_near(pitch_class(key.tonic), 0))} {'minor' if key.minor else 'major'}"


def _sections(sheet: LeadSheet, piece: Piece, labellers: Sequence[Phrases]) -> Figures:
    chart, sections = sheet.chart, sheet.form.sections
    starts = _quarters(chart, [chart.bars[section.start].start for section in sections], piece).tolist()
    named = [(at, re.sub(r"[\d'′ ]", "", section.name)) for at, section in zip(starts, sections)]
    found = _intervals(named, 0, piece.score.end, named[0][1] if named else "")
    scores = []
    for phrases in labellers:
        # X marks a phrase that does not return. Small letters are instrumental, and mir_eval ignores case.
        kinds = [(at / TICKS, f"{ord(letter)} {at if letter in 'Xx' else ''}") for at, letter in phrases]
        true = _intervals(kinds, 0, piece.score.end, kinds[0][1])
        has_starts = len(true[1]) > 1 and len(found[1]) > 1
        marked = mir_eval.segment.detection(true[0], found[0], _SECTION_TOLERANCE, trim=True)[2] if has_starts else 0
        scores.append((marked, mir_eval.segment.pairwise(*true, *found, frame_size=1.0)[2]))
    return dict(zip(("section_starts", "section_names"), np.mean(scores, 0).tolist()))
