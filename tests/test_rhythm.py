import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import HARMONY, TUNE, line, melody, midi, moved, onsets_and_classes, tree, values

from score2lead.marks import SWING

PHRASE = line([72, 74, 76, 77, 76, 74] * 8, [1, 0.5, 0.5, 0.5, 0.5, 1] * 8)


def by_hand(notes, seed, spread=0.04, lag=0.0, long_share=0.5):
    luck = random.Random(seed)
    swung = [(at + (long_share - 0.5) * (at % 1 == 0.5), length, pitch) for at, length, pitch in notes]
    return [
        (max(at + lag + luck.uniform(-2 * spread, 2 * spread), 0), length * luck.uniform(0.7, 0.95), p)
        for at, length, p in swung
    ]


@pytest.fixture(scope="module")
def played(convert):
    """The tune over a sequenced bass, which fixes the grid."""

    def sheet(notes, beats=4, bpm=100):
        bass = line([36, 43, 43, 43][:beats] * (int(notes[-1][0]) // beats + 1))
        chords = [(at, 1, pitch) for at, *_ in bass for pitch in (52, 55, 60)]
        return convert(
            midi(notes, bass + chords, meter=(beats, 4), bpm=bpm), melody_part=1, time_signature=f"{beats}/4"
        )

    return sheet


@pytest.mark.parametrize("seed", range(3))
def test_a_waltz_played_by_hand_gets_no_tuplets_or_sixteenths(played, seed):
    notes = line([72, 74, 76, 77, 76, 74] * 6, [1.5, 0.5, 1, 1, 1, 1] * 6)
    assert melody(played(by_hand(notes, seed, 0.05), beats=3)) == onsets_and_classes(notes)


def test_a_soloist_who_lays_back_is_written_on_the_beat(played):
    assert melody(played(by_hand(PHRASE, 0, 0.025, lag=0.11))) == onsets_and_classes(PHRASE)


def test_a_soloist_who_pushes_and_then_drags_is_written_as_meant(played):
    notes = line([72, 74, 76, 77, 76, 74] * 24, [0.75, 0.75, 0.5, 0.5, 0.5, 1] * 24)
    drifting = [(at + 0.24 * at / 96 - 0.1, length, pitch) for at, length, pitch in by_hand(notes, 0, 0.025)]
    assert melody(played(drifting[1:])) == onsets_and_classes(notes[1:])


@pytest.mark.parametrize(("bpm", "meant"), [(80, 19.75), (210, 20)])
def test_an_early_note_is_a_sixteenth_only_at_a_tempo_that_has_time_for_one(played, bpm, meant):
    notes = by_hand(line([72, 74, 76, 77] * 10), 0, 0.03)
    notes[19:21] = [(19, 0.7, 77), (19.83, 1, 72)]
    assert melody(played(notes, bpm=bpm))[20][0] == meant


def test_a_late_eighth_at_a_fast_tempo_is_no_triplet(played):
    notes = by_hand(PHRASE, 0, 0.03)
    notes[14] = (9.675, 0.3, notes[14][2])
    assert melody(played(notes, bpm=220)) == onsets_and_classes(PHRASE)


@pytest.mark.parametrize("long_share", [0.6, 0.667])
def test_swing_is_written_straight_and_plays_swung(played, convert, long_share):
    sheet = played(by_hand(PHRASE, 1, 0.02, long_share=long_share))
    assert melody(sheet) == onsets_and_classes(PHRASE)
    assert tree(sheet).xpath("//words/text() | //swing/*/text()")[:4] == ["2", "1", "eighth", SWING]
    assert convert(sheet.render()).chart.feel == SWING


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("figure", [[2 / 3] * 3, [0.75, 0.75, 0.5]], ids=["a slow triplet", "3 + 3 + 2"])
def test_three_notes_across_two_beats_are_told_apart_by_hand(played, figure, seed):
    notes = line([72, 74, 76, 77, 76] * 12, [1.5, 0.5, *figure] * 12)
    assert melody(played(by_hand(notes, seed, 0.025))) == onsets_and_classes(notes)


def test_a_note_just_after_a_slow_triplet_makes_no_twelfths(played):
    notes = line([72, 74, 76, 77] * 6, [2, 2 / 3, 2 / 3, 2 / 3] * 6)
    notes += [(24, 0.6, 72), (24 + 2 / 3, 0.6, 74), (25 + 1 / 3, 0.4, 76), (25.79, 2, 79)]
    assert {(3 * at).denominator for at, _ in melody(played(by_hand(notes, 0, 0.004)))} == {1}


def test_a_hurried_sixteenth_among_many_is_no_scoop(played):
    notes = line([72, 73, 74, 76] * 12, [0.75, 0.25, 1, 2] * 12)
    hurried = [(at + 0.05 * (index in (5, 21)), length, pitch) for index, (at, length, pitch) in enumerate(notes)]
    assert melody(played(hurried, bpm=160)) == onsets_and_classes(notes)


def test_triplets_stay_amid_swing(convert):
    sheet = convert(midi(line([72, 74, 76] * 6, [2 / 3, 1 / 3] * 7 + [1 / 3] * 3 + [4])))
    assert values(sheet) == [[0.5] * 8, [0.5] * 6 + [1 / 3] * 3, [4]]


@pytest.mark.parametrize(("plain_bars", "shortest"), [(12, 1 / 6), (1, 1 / 8)], ids=["an ornament", "the tune"])
def test_thirty_seconds_are_written_only_where_they_are_common(played, plain_bars, shortest):
    lengths = [1] * 4 * plain_bars + [0.75, 0.125, 0.125, 3]
    sheet = played(line([72, 76, 79, 76] * (plain_bars + 1), lengths), bpm=60)
    assert shortest <= min(value for bar in values(sheet) for value in bar) < 2 * shortest


@pytest.mark.parametrize(("bpm", "figure"), [(120, [0.875, 0.125]), (60, [0.125, 0.875])])
def test_a_thirty_second_that_is_not_written_does_not_become_a_sextuplet(played, bpm, figure):
    notes = line([72, 76, 79, 84, 76] * 7, [1] * 28 + figure + [1] * 5)
    assert not tree(played(notes, bpm=bpm)).xpath("//time-modification")


def test_a_short_release_is_a_rest_only_where_it_was_sequenced(played):
    notes = [(at, min(length, 1), pitch) for at, length, pitch in line([72, 74, 76] * 6, [1, 1, 2] * 6)]
    loose = [(at + 0.03 * (-1) ** index, length, pitch) for index, (at, length, pitch) in enumerate(notes)]
    assert (values(played(notes))[0], values(played(loose))[0]) == ([1, 1, 1, -1], [1, 1, 2])


def test_whole_triplets_alone_are_not_swing(played):
    notes = line([72, 74, 76, 77] * 8, [1 / 3, 1 / 3, 1 / 3, 1] * 8)
    sheet = played(by_hand(notes, 2, 0.02))
    assert (sheet.chart.feel, melody(sheet)) == ("", onsets_and_classes(notes))


@pytest.mark.parametrize("before_the_beat", [True, False])
def test_a_scoop_is_not_a_note(played, before_the_beat):
    slide, notes = 0.13, []
    for at, length, pitch in TUNE:
        start = at - slide * before_the_beat
        notes += [(start, slide, pitch - 1), (start + slide, 1.5, pitch)] if length == 2 else [(at, 0.8, pitch)]
    assert melody(played(notes)) == onsets_and_classes(TUNE)


@pytest.mark.parametrize(("bpm", "shortest"), [(60, 0.125), (140, 0.25)])
def test_thirty_seconds_are_written_only_where_they_can_be_played(played, bpm, shortest):
    notes = line([72, 74, 76, 77, 79, 77, 76, 74, 72] * 4, ([0.125] * 8 + [3]) * 4)
    assert min(abs(value) for bar in values(played(notes, bpm=bpm)) for value in bar) == shortest


@pytest.mark.parametrize(("held", "written"), [(3.3, [[4], [4]]), (2.1, [[2, -2], [4]]), (0.3, [[1, -1, -2], [4]])])
def test_a_note_ends_where_it_takes_fewest_symbols(played, held, written):
    assert values(played([(0, held, 72), (4, 4, 74)])) == written


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.63]))
def test_any_steady_hand_is_read_as_it_was_meant(played, seed, long_share):
    assert melody(played(by_hand(PHRASE, seed, 0.02, 0.03, long_share))) == onsets_and_classes(PHRASE)


def test_some_even_notes_do_not_hide_a_swing(played):
    lengths = ([2 / 3, 1 / 3] * 6 + [0.5, 0.5, 0.75, 0.25]) * 8
    sheet = played(line([72, 74, 76, 77] * 32, lengths))
    assert sheet.chart.feel == SWING and values(sheet)[0] == [0.5] * 8


@pytest.mark.parametrize(
    "ornament",
    [
        line([71, 72] * 8, [1 / 8] * 16),
        line([72, 71] * 6, [1 / 6] * 12),
        line([71] * 16, [1 / 8] * 16),
        line([71, 69, 71], [1 / 8, 1 / 8, 1.75]),
        line([71, 72] * 7 + [71], [2 / 15] * 15),
        line([62, 71] * 6, [1 / 6] * 12),
    ],
    ids=["trill", "from above", "tremolo", "mordent", "resolving to its upper note", "across a sixth"],
)
def test_a_trill_a_tremolo_and_a_mordent_are_one_note(played, ornament):
    before, after = PHRASE[:6], [(6, 2, 72), *moved(PHRASE, shift=8)]
    sheet = played(before + moved(ornament, shift=4) + after)
    assert melody(sheet) == onsets_and_classes([*before, (4, 2, 71), *after])
    assert sheet.notes[6].length == sheet.notes[7].length


@pytest.mark.parametrize(
    ("pitches", "length", "bpm"),
    [([71, 72] * 4, 1 / 4, 140), ([67, 72, 67, 72, 64, 60], 1 / 6, 80), ([67, 69, 71, 69, 67, 65], 1 / 6, 80)],
)
def test_sixteenths_and_a_run_that_turns_are_no_ornament(played, pitches, length, bpm):
    notes = line(pitches * 8, [length] * 8 * len(pitches))
    assert len(played(notes, bpm=bpm).notes) == len(notes)


@pytest.mark.parametrize(("bars", "given", "doubted"), [(8, {}, 1), (2, {}, 0), (8, {"time_signature": "4/4"}, 0)])
def test_a_tune_in_triplets_is_offered_in_twelve_eight(convert, bars, given, doubted):
    lengths = ([1 / 3] * 6 + [2]) * bars + [1] * 4 * (8 - bars)
    source = midi(line(([72, 74, 76, 77, 76, 74, 72] * 8)[: len(lengths)], lengths), HARMONY, bpm=66)
    edits = [doubt.edit for doubt in convert(source, melody_part=1, **given).doubts if doubt.what == "meter"]
    assert edits == ['time_signature = "12/8"'] * doubted


def test_twelve_eight_is_not_offered_over_a_band_in_sixteenths(convert):
    tune = line([72, 74, 76, 77, 76, 74, 72] * 8, ([1 / 3] * 6 + [2]) * 8)
    sheet = convert(midi(tune, line([48, 55, 52, 55] * 32, 0.25), bpm=66), melody_part=1)
    assert tree(sheet).xpath("//time-modification")
    assert "meter" not in [doubt.what for doubt in sheet.doubts]
