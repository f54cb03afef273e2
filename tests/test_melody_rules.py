"""Each rule of selection, on chances that are given, so that no network can make up for a missing one."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scores import HARMONY, TUNE, line, meta, midi, moved

from score2lead.analysis import Analysis
from score2lead.arrays import logit
from score2lead.features.events import scored_events
from score2lead.features.repetition import pooled_over_repeats
from score2lead.model.runtime import Model
from score2lead.options import Options
from score2lead.pitches import Key
from score2lead.read import read_score
from score2lead.score import CHORD, index_at
from score2lead.selection.budget import Budget
from score2lead.selection.hands import with_hands_joined
from score2lead.selection.melody import Selection, with_rests
from score2lead.selection.rests import has_inner_voices
from score2lead.selection.riff import with_an_opening_riff
from score2lead.selector import Selector
from score2lead.shape import Shape
from score2lead.song import Song, sheet_of
from score2lead.tokens import tokenize

NO_CHORDS = np.zeros(0, CHORD)
SURE, NEVER, SOLO = (0.999, 0.999), (0.001, 0.001), (0.9, 0.02)  # chances to lead, and to be the tune
SECOND_VOICE = moved(TUNE, semitones=-4)


def analysed(*parts, **options):
    score = read_score(midi(*parts, programs=[0] * len(parts), **options))
    return Analysis(score, NO_CHORDS, tokenize(score, NO_CHORDS))


def select(*parts, **options):
    """Each part is its notes and their chances: one pair, or a table of pairs by the time from which each holds."""
    analysis = analysed(*(notes for notes, _ in parts), **options)
    notes, chances = analysis.score.notes, np.zeros((len(analysis.score.notes), 3))
    for index, (_, given) in enumerate(parts):
        table, own = given if isinstance(given, dict) else {0: given}, notes["part"] == index
        chances[own, 1:] = np.array([*table.values()])[index_at(np.array([*table]), notes["onset"][own])]
    outputs = logit(chances)[analysis.events.row]
    selection = with_rests(analysis.score, analysis.events, NO_CHORDS, outputs, Budget(1))
    return selection, notes[selection.melody]


def test_an_introduction_is_written_but_not_sung():
    selection, notes = select((moved(TUNE, shift=16), SURE), (TUNE[:14], SOLO), (HARMONY, NEVER))
    assert notes["part"].tolist() == [1] * 14 + [0] * 28
    assert selection.sung.tolist() == [False] * 14 + [True] * 28
    assert selection.confidence > 0.97


def test_a_breath_is_not_filled():
    fill = line([84, 86, 88, 89], 0.5, 6)
    assert set(select((TUNE[:6] + TUNE[7:], SURE), (fill, (0.6, 0.02)), (HARMONY, NEVER))[1]["part"]) == {0}


@pytest.mark.parametrize(("count", "parts"), [(2, {0}), (4, {0, 1})])
def test_a_note_or_two_just_before_the_tune_are_no_introduction(count, parts):
    before = line([84, 86, 88, 86][:count], 1, 14 - count)
    assert set(select((moved(TUNE, shift=16), SURE), (before, SOLO), (HARMONY, NEVER))[1]["part"]) == parts


def test_a_figure_that_goes_on_under_the_tune_is_no_introduction():
    figure = line([60, 64, 67, 64] * 24, 0.5)
    assert set(select((moved(TUNE, shift=16), SURE), (figure, {0: SOLO, 16: NEVER}))[1]["part"]) == {0}


def test_an_introduction_keeps_its_long_last_note_though_its_part_holds_such_notes_under_the_tune():
    organ = line([74, 73, 72, 71], [2, 0.5, 0.5, 1]) + line([70] + [60] * 8, 4, 4)
    notes = select((moved(TUNE, shift=8), SURE), (organ, {0: SOLO, 8: NEVER}))[1]
    assert notes["pitch"][notes["part"] == 1].tolist() == [74, 73, 72, 71, 70]


def test_a_few_notes_alone_in_a_long_rest_are_left_out():
    stray = line([84, 86], 1, 6)
    assert set(select((moved(TUNE, shift=16), SURE), (stray, SOLO), (HARMONY, NEVER))[1]["part"]) == {0}


@pytest.mark.parametrize("names", [(), ["Vocal"]])
def test_a_scrap_of_an_introduction_goes_and_its_phrase_stays(names):
    piano = line([76, 77], 0.5) + line([79, 81, 83, 84], 1, 12)
    notes = select((moved(TUNE, shift=16), SURE), (piano, SOLO), (HARMONY, NEVER), names=names)[1]
    assert notes["onset"][notes["part"] == 1].tolist() == [12, 13, 14, 15]


def test_an_introduction_loses_its_trills():
    intro = line([72, 74, 76, 77]) + line([79, 81] * 4, 0.125, 4) + line([79, 77, 76], 1, 5)
    notes = select((moved(TUNE, shift=8), SURE), (intro, SOLO), (HARMONY, NEVER))[1]
    assert notes["onset"][notes["part"] == 1].tolist() == [0, 1, 2, 3, 4, 4.25, 4.5, 4.75, 5, 6, 7]


def test_where_nothing_is_likely_the_likeliest_part_is_taken_and_doubted():
    selection, notes = select((TUNE, (0.1, 0.1)), (HARMONY, NEVER))
    assert notes[["onset", "duration", "pitch"]].tolist() == TUNE
    assert selection.sung.all()
    assert selection.confidence < 0.6


def test_repeats_correct_each_other():
    notes = analysed([note for verse in range(3) for note in moved(TUNE, shift=32 * verse)]).score
    chance = np.where(np.arange(len(notes.notes)) == 30, 0.2, 0.95)
    assert pooled_over_repeats(notes.notes, notes.bars, chance)[0][30] > 0.6


def test_a_phrase_with_words_is_no_introduction():
    words = [(at, meta(5, b"la ")) for at, _, _ in TUNE[:7]]
    selection, _ = select((TUNE, {0: SOLO, 8: SURE}), (HARMONY, NEVER), extra=words)
    assert selection.sung.all()


def test_a_close_contest_is_a_doubt_that_names_the_other_part():
    tune, rival = {0: SURE, 8: (0.55, 0.55), 16: SURE}, {0: NEVER, 8: (0.45, 0.45), 16: NEVER}
    selection, _ = select((TUNE, tune), (HARMONY, NEVER), (SECOND_VOICE, rival))
    ((start, end, what, risk, runner_up),) = selection.doubts
    assert (start, end, what, runner_up) == (8, 16, "melody", 2)
    assert risk == pytest.approx(0.45, abs=0.1)
    assert (selection.bar_confidence < 0.7).tolist() == [False, False, True, True] + [False] * 4


def test_a_bar_of_rest_is_not_doubted_for_the_faint_chance_of_a_note():
    selection, _ = select((TUNE, SURE), (HARMONY + moved(HARMONY, shift=32), (0.005, 0.005)))
    assert selection.bar_confidence[8:].min() > 0.85


def test_json_gives_each_bar_its_own_confidence():
    analysis = analysed(moved(TUNE, shift=8), moved(HARMONY, shift=8))
    analysis = replace(analysis, score=replace(analysis.score, keys=((0.0, Key(0)),)))
    rows = np.flatnonzero(analysis.score.notes["part"] == 0)
    selection = Selection(rows, np.zeros((0, 2), int), NO_CHORDS, rows >= 0, 0.5, (), np.arange(10) / 10)
    document = json.loads(sheet_of(Song(analysis, Options()), selection).render("json"))
    assert [bar["melody_confidence"] for bar in document["bars"]] == [at / 10 for at in range(2, 10)]


def test_a_line_that_may_be_nothing_has_rests_as_its_runner_up():
    selection, _ = select((TUNE, {0: SURE, 16: (0.52, 0.52)}), (HARMONY, NEVER))
    assert [(doubt.start, doubt.runner_up) for doubt in selection.doubts] == [(16, None)]


def test_notes_that_may_be_missing_lower_the_confidence():
    whole, _ = select((TUNE, {0: SURE, 24: NEVER}), (HARMONY, NEVER))
    lacking, notes = select((TUNE, {0: SURE, 24: (0.3, 0.3)}), (HARMONY, NEVER))
    assert len(notes) == 21
    assert lacking.confidence < whole.confidence - 0.03


def test_a_band_with_drums_is_trusted_less():
    analysis = analysed(TUNE, HARMONY)
    outputs = logit(np.where(analysis.score.notes["part"] == 0, 0.95, 0.001))[analysis.events.row, None].repeat(3, 1)
    plain, band = (
        with_rests(replace(analysis.score, drums=drums), analysis.events, NO_CHORDS, outputs, Budget(1)).confidence
        for drums in (analysis.score.drums, analysis.score.notes[:8])
    )
    assert 1 - band == pytest.approx(1.5 * (1 - plain), rel=0.1)


@pytest.mark.parametrize(
    ("bars", "names", "chords_only", "is_doubted"),
    [
        (10, (), False, True),
        (2, (), False, True),
        (16, (), False, False),
        (10, ("Melody",), False, False),
        (10, (), True, False),
    ],
)
def test_a_tune_in_few_of_the_bars_may_be_the_fills_of_a_backing_track(bars, names, chords_only, is_doubted):
    tune, solo = line([72, 74, 76, 77] * bars), line([79, 81] * 2 * (32 - bars), 1, 4 * bars)
    band = [note for at in range(4) for note in moved(HARMONY, shift=32 * at)]
    selection, _ = select((tune, SURE), (solo, SOLO), (band, NEVER), names=names)
    analysis = analysed(tune, solo, band, names=names)
    analysis = replace(analysis, score=replace(analysis.score, keys=((0.0, Key(0)),)))
    doubts = sheet_of(Song(analysis, Options(chords_only=chords_only)), selection).doubts
    assert [(each.bars, each.edit) for each in doubts if each.what == "missing tune"] == [
        ("1-32", "chords_only = true")
    ] * is_doubted


def test_a_doubling_is_no_rival():
    selection, _ = select((TUNE, SURE), (moved(TUNE, semitones=-12), (0.9, 0.9)), (HARMONY, NEVER))
    assert (selection.confidence > 0.97, selection.doubts) == (True, ())


def test_a_thinned_scorer_skips_the_inner_notes_of_a_band_and_not_those_of_a_piano():
    shape, bass = Shape(1, 1, 1, thinned=True), line([36] * 8, 4)
    band, piano = analysed(TUNE, HARMONY, bass), analysed(TUNE + HARMONY)
    assert scored_events(band.score, band.events, shape).sum() == len(TUNE) + len(HARMONY) // 3 + len(bass)
    assert scored_events(piano.score, piano.events, shape).all()


@pytest.mark.parametrize(("shift", "chosen", "scored"), [(0, (), 0), (16, (0,), 0), (16, (), 1)])
def test_the_scorer_runs_only_in_the_long_rests_of_a_named_melody(monkeypatch, shift, chosen, scored):
    analysis = analysed(moved(TUNE, shift=shift), HARMONY, names=["Melody"])
    model, lengths = Model(device="cpu"), []
    run = model.run
    monkeypatch.setattr(
        model, "run", lambda name, inputs: lengths.append(len(inputs[0]["tokens"])) or run(name, inputs)
    )
    selection = Selector(model).selections([analysis], Budget(1), [chosen])[0]
    assert (len(lengths), selection.sung.sum()) == (scored, len(TUNE))
    assert sum(lengths) < 0.7 * len(analysis.score.notes)


@pytest.mark.parametrize(
    ("top", "options", "parts"),
    [(71, {}, 1), (69, {}, 2), (72, {}, 2), (71, {"programs": (0, 33)}, 2), (71, {"names": ["Melody"]}, 2)],
    ids=["split", "apart", "overlapping", "two instruments", "named"],
)
def test_two_tracks_are_one_keyboard_only_where_they_meet_at_a_key(top, options, parts):
    score = read_score(midi(TUNE, line([48, top] * 16), **{"programs": (0, 0)} | options))
    assert len(set(with_hands_joined(score).notes["part"])) == parts


@pytest.mark.parametrize(("held", "lower", "voices"), [(2, 64, True), (1.2, 64, False), (2, 70, False)])
def test_neither_legato_nor_a_ringing_step_is_an_inner_voice(held, lower, voices):
    notes = read_score(midi(for_bars([(0, held, 72), (1, 1, lower)]))).notes
    assert has_inner_voices(notes, notes["part"] == 0) == voices


def test_a_doubtful_note_amid_the_tune_counts_as_sung():
    selection, notes = select((TUNE, {0: SURE, 9: (0.6, 0.4), 10: SURE}), (HARMONY, NEVER))
    assert len(notes) == len(TUNE) and selection.sung.all()


RIFF = [(0, 1.5, 40), (1.5, 0.5, 43), (2, 1, 45), (3, 0.5, 46), (3.5, 0.5, 45)]
WALK = line([36, 38, 40, 41, 43, 45, 47, 48, 50, 48, 47, 45, 43, 41, 40, 38])


def for_bars(figure, count=8):
    return [note for bar in range(count) for note in moved(figure, shift=4 * bar)]


@pytest.mark.parametrize(
    ("backing", "written"),
    [
        (for_bars(RIFF), 20),
        ([(at, 2 * length, pitch) for at, length, pitch in for_bars(RIFF)], 20),
        (for_bars(RIFF)[4:], 21),
        (for_bars(line([48, 52, 55, 52])), 0),
        (for_bars(RIFF + moved(RIFF, semitones=4)), 0),
        (WALK + moved(WALK, shift=16), 0),
        (for_bars(line([48, 50, 51, 50] * 4, [0.25] * 16)), 0),
        (moved(for_bars(RIFF, 2), shift=24), 0),
    ],
    ids=["riff", "left to ring", "after a pickup", "broken chord", "chords", "walking bass", "texture", "too late"],
)
def test_an_introduction_with_no_line_shows_four_bars_of_a_riff(backing, written):
    score = read_score(midi(moved(TUNE, shift=32), backing))
    tune = np.flatnonzero(score.notes["part"] == 0)
    assert with_an_opening_riff(score, tune).tolist() == [*range(written), *tune]


def test_the_opening_riff_reaches_the_sheet_unless_the_melody_is_chosen(convert):
    song = midi(moved(TUNE, shift=32), moved(HARMONY, shift=32), for_bars(RIFF, 16), names=["Melody"])
    assert [convert(song, **options).notes[0].source_part for options in ({}, {"melody_part": 1})] == [2, 0]
