from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scores import (
    EXAMPLES,
    HARMONY,
    TUNE,
    C,
    F,
    G,
    blocks,
    line,
    melody,
    meta,
    midi,
    moved,
    onsets_and_classes,
    time_signature,
)

from score2lead import OptionError
from score2lead.chart import TICKS
from score2lead.chords.modes import key_under
from score2lead.features.harmony import frame_times
from score2lead.features.outputs import BeatLogits
from score2lead.meter import on_a_grid
from score2lead.meter.beats import _at_the_written_level
from score2lead.meter.downbeats import HANDICAPS, Accents, ranked_barrings
from score2lead.meter.grid import is_in_triplets
from score2lead.meter.header import is_out_of_step
from score2lead.meter.returns import with_returns_alike
from score2lead.meter.tracker import track
from score2lead.pitches import pitch_class
from score2lead.read import read_score
from score2lead.score import CHORD, Meter
from score2lead.vocabulary import NAMES

WANTED = onsets_and_classes(TUNE)


def meters(sheet):
    return [str(bar.meter) for bar in sheet.bars]


@pytest.mark.parametrize(("meter", "shift"), [((1, 4), 0), ((1, 4), 1.37), ((4, 4), 2.6), (None, 3)])
def test_a_lying_header_is_overruled(convert, meter, shift):
    sheet = convert(midi(moved(TUNE, shift=shift), moved(HARMONY, shift=shift), meter=meter))
    assert melody(sheet) == WANTED
    assert "meter 4/4" in sheet.inferred


def test_a_waltz_under_a_default_header(convert):
    chords = [C, C, G, G, G, G, C, C, C, C, F, F, C, G, C, C] * 2
    left = [(3 * bar, 1, chord[0] - 12) for bar, chord in enumerate(chords)]
    left += [(3 * bar + beat, 0.8, pitch) for bar, chord in enumerate(chords) for beat in (1, 2) for pitch in chord[1:]]
    tune = line([pitch + 24 for chord in chords for pitch in (chord[2], chord[1])], [2, 1] * len(chords))
    assert set(meters(convert(midi(tune, left, bpm=150)))) == {"3/4"}


@pytest.mark.parametrize("bpm", [72, 80, 90, 104])
def test_steady_music_under_the_default_tempo(convert, bpm):
    sheet = convert(midi(moved(TUNE, 120 / bpm), moved(HARMONY, 120 / bpm), bpm=120))
    assert melody(sheet) == WANTED
    assert sheet.bpm == pytest.approx(bpm, rel=0.03)


def test_beats_are_followed_through_drift(convert):
    rng, beats = np.random.default_rng(0), np.cumsum(1.3 + 0.15 * np.sin(np.arange(40) / 5))

    def played(notes):
        return [(beats[int(at)] + rng.normal(0, 0.02), 1.2 * length, pitch) for at, length, pitch in notes]

    assert melody(convert(midi(played(TUNE) + played(HARMONY), programs=[0], bpm=120))) == WANTED


def test_a_played_file_with_no_header(convert):
    sheet = convert(EXAMPLES / "piano.mid")
    assert (set(meters(sheet)), sheet.bars[0].length, sheet.bars[0].key.name) == ({"3/4"}, TICKS, "G major")


def test_declared_changes_of_meter_stay(convert):
    changes = [(3, time_signature(5, 4)), (8, time_signature(6, 8))]
    assert meters(convert(midi(TUNE[:9], meter=(3, 4), extra=changes))) == ["3/4", "5/4", "6/8"]


def test_one_short_opening_bar_is_a_pickup(convert):
    sheet = convert(midi([(0, 1, 67), *moved(TUNE, shift=1)], meter=(1, 4), extra=[(1, time_signature(4, 4))]))
    assert (set(meters(sheet)), sheet.bars[0].length) == ({"4/4"}, TICKS)


def test_overrides(convert):
    sheet = convert(midi(TUNE, HARMONY), time_signature="3/4", pickup=1, key="F", tempo=88)
    assert (set(meters(sheet)), sheet.bars[0].length, sheet.bars[0].key.fifths, sheet.bpm) == ({"3/4"}, TICKS, -1, 88)
    assert sheet.inferred == ()


def test_twice_the_tempo_doubles_the_note_values(convert):
    assert melody(convert(midi(TUNE, HARMONY), tempo=200)) == onsets_and_classes(moved(TUNE, 2))


@pytest.mark.parametrize("meter", [(4, 4), (12, 8)])
def test_compound_time_makes_eighths_of_triplets_and_keeps_those_of_its_own(convert, meter):
    tune = line([72, 74, 76, 77, 76, 74, 72] * 8, [1, 0.5, 0.5, 0.5, 0.5, 1.5, 1.5] * 8)
    scale = 2 / 3 if meter == (4, 4) else 1
    source = midi(moved(tune, scale), moved(HARMONY, 1.5 * scale), meter=meter, bpm=90 * scale)
    sheet = convert(source, time_signature="12/8", melody_part=1)
    assert (melody(sheet), sheet.bpm) == (onsets_and_classes(tune), pytest.approx(90))
    assert [(str(bar.meter), bar.is_short) for bar in sheet.bars] == [("12/8", False)] * 8


def test_triplets_over_a_band_that_only_marks_the_beat_become_eighths(convert):
    tune = line([72, 74, 76, 77, 76] * 8, [1 / 3, 1 / 3, 1 / 3, 1, 2] * 8)
    band = [(beat, 1, pitch) for beat in range(32) for pitch in (36, 48, 52, 55)]
    sheet = convert(midi(tune, band, bpm=66), time_signature="12/8", melody_part=1)
    assert melody(sheet) == onsets_and_classes(moved(tune, 1.5))


def test_eighths_at_another_tempo_than_the_files_are_no_triplets():
    at_90 = line([72, 74, 76, 77] * 16, [4 / 3, 2 / 3, 2 / 3, 4 / 3] * 16)
    assert [is_in_triplets(read_score(midi(notes, bpm=120))) for notes in (at_90, moved(at_90, 0.5))] == [False, True]


@pytest.mark.parametrize(("declared", "fifths"), [(None, 4), (0, 4), (4, 4), (-3, 4)])
def test_a_key_signature_is_kept_only_if_it_fits(convert, declared, fifths):
    header = [] if declared is None else [(0, meta(0x59, bytes([declared % 256, 0])))]
    sheet = convert(midi(moved(TUNE, semitones=4), moved(HARMONY, semitones=4), extra=header))
    assert {bar.key.fifths for bar in sheet.bars} == {fifths}


@pytest.mark.parametrize(
    ("roots", "key"),
    [("CCCCFFCCCCCC", "C major"), ("CCCCFFCCCCFF", "F major")],
    ids=["a blues", "closing on its fourth"],
)
def test_a_blues_is_in_the_key_of_its_first_seventh_chord(convert, roots, key):
    sevenths = {"C": (36, 52, 55, 58), "F": (41, 51, 57, 60)}
    riff = line([72, 70, 67, 65] * 24)
    assert convert(midi(riff, blocks([sevenths[root] for root in roots * 2]))).bars[0].key.name == key


@pytest.mark.parametrize(("roots", "is_minor"), [([4, 7, 4], True), ([7, 4, 7], False)])
def test_a_power_chord_may_be_the_tonic_of_either_mode(roots, is_minor):
    chords = np.array([(4 * at, root, NAMES.index("5"), root) for at, root in enumerate(roots)], CHORD)
    assert key_under(1, chords, 0, 12).minor == is_minor


def test_a_real_modulation_changes_the_signature(convert):
    def four_times(notes):
        return [note for turn in range(4) for note in moved(notes, shift=32 * turn, semitones=3 * (turn > 1))]

    assert [bar.key.fifths for bar in convert(midi(four_times(TUNE), four_times(HARMONY))).bars] == [0] * 16 + [-3] * 16


def played_through(*voices, times, period):
    return [[note for turn in range(times) for note in moved(notes, shift=period * turn)] for notes in voices]


CHANGING = [(8, time_signature(3, 4)), (14, time_signature(4, 4))]


def test_a_pickup_of_0_keeps_declared_changes_of_meter(convert):
    source = midi(TUNE, extra=CHANGING)
    assert meters(convert(source, pickup=0)) == meters(convert(source)) == ["4/4"] * 2 + ["3/4"] * 2 + ["4/4"] * 5


def test_a_given_pickup_moves_only_the_bars_before_the_first_change(convert):
    sheet = convert(midi(TUNE, extra=[(9, time_signature(3, 4))]), pickup=1)
    assert (meters(sheet)[:5], sheet.bars[0].length) == (["4/4"] * 3 + ["3/4"] * 2, TICKS)


def test_a_change_of_meter_inside_a_bar_reveals_an_upbeat_at_time_0(convert):
    sheet = convert(midi(TUNE, extra=[(9, time_signature(3, 4))]))
    assert (meters(sheet)[:5], sheet.bars[0].length) == (["4/4"] * 3 + ["3/4"] * 2, TICKS)


@pytest.mark.parametrize(
    "source",
    [midi(TUNE, HARMONY), midi(TUNE, HARMONY, meter=None), midi(TUNE, extra=CHANGING)],
    ids=["declared", "heard", "changing"],
)
def test_a_pickup_must_be_shorter_than_the_bar_that_is_found(convert, source):
    with pytest.raises(OptionError, match="--pickup 5 is not shorter than a bar of 4/4"):
        convert(source, pickup=5)


def test_an_upbeat_at_time_0_is_heard_through_several_verses(convert):
    tune = [(0, 1, 67), *moved(TUNE[:-1], shift=1), (31, 1, 72)]
    chords = [(0, 1, 43), (0, 1, 59), *((at + 1, min(length, 31 - at), pitch) for at, length, pitch in HARMONY)]
    sheet = convert(midi(*played_through(tune, chords, times=3, period=32)))
    assert (set(meters(sheet)), sheet.bars[0].length) == ({"4/4"}, TICKS)


@pytest.mark.parametrize(("silence", "first", "moves"), [(0, 2, True), (1, 2, True), (0, 4, True), (1, 4, False)])
def test_bar_lines_that_are_plainly_unheard_move(silence, first, moves):
    """Half a bar out after a rest, they were placed by someone who saw them."""
    score = read_score(midi(moved(line([60] * 64), shift=silence)))
    found = np.arange(first / 2, 64, 4)
    assert is_out_of_step(score, accents_with_downbeats(128, 8, first), found) == moves


@pytest.mark.parametrize("has_drums", [True, False])
def test_a_drummer_may_move_every_bar_line_by_half_a_bar(has_drums):
    score = read_score(midi(moved(line([60] * 64), shift=2)))
    score = replace(score, drums=score.notes if has_drums else score.drums)
    assert is_out_of_step(score, accents_with_downbeats(132, 8, 4), np.arange(2, 66, 4)) == has_drums


@pytest.mark.parametrize(
    ("voices", "jitter", "eighths_out", "moves"),
    [(2, 0, 4, False), (2, 0.03, 4, True), (2, 0, 2, True), (1, 0, 2, False)],
)
def test_an_opening_rest_before_exact_notes_vouches_for_the_bar_lines(voices, jitter, eighths_out, moves):
    def harmony(score, with_bars):
        heard = accents_with_downbeats(len(frame_times(score)), 8, eighths_out)
        return SimpleNamespace(downbeat=heard.downbeat, beat=heard.beat, meter=None)

    listener = SimpleNamespace(harmony=harmony, shape_of=lambda _: SimpleNamespace(outputs=("downbeat",)))
    lines = [moved(line([60, 62] * 32), shift=1 + jitter, semitones=-12 * voice) for voice in range(voices)]
    assert ("bars" in on_a_grid(read_score(midi(*lines, bpm=120)), listener).inferred) == moves


def accents_with_downbeats(frames, every, first=0):
    return Accents(np.where(np.arange(frames) % every == first, 3.0, -4.0), np.zeros(frames), {})


@pytest.mark.parametrize(("scale", "asked", "bpm"), [(4, None, 120), (4, 120, 120), (4, 240, 240), (3, None, 360)])
def test_a_tempo_past_counting_is_written_in_shorter_notes(convert, scale, asked, bpm):
    sheet = convert(midi(moved(TUNE, scale), moved(HARMONY, scale), bpm=120 * scale), tempo=asked, melody_part=1)
    assert (round(sheet.bpm), sheet.notes[1].start - sheet.notes[0].start) == (bpm, TICKS * bpm // 120)


def test_a_passage_has_its_odd_bar_in_the_same_place_each_time():
    """Its fifth bar has two beats. The second time, the old count seems to go on for two bars more."""
    passage = line(np.random.default_rng(0).integers(60, 84, 42).tolist())
    score = read_score(midi(*played_through(passage, times=3, period=42)))
    lines = np.array([0, 4, 8, 12, 16, 18, 22, 26, 30, 34, 38]) + 42 * np.arange(3)[:, None]
    accents = Accents(np.full(252, -4.0), np.zeros(252), {})
    accents.downbeat[2 * lines] = 3
    accents.downbeat[2 * (42 + np.array([18, 20, 22, 24]))] = -1, 1, -1, 1
    (found,) = ranked_barrings(accents, [Meter(4, 4)], 12)
    assert found.downbeats.tolist() != lines.ravel().tolist()
    assert with_returns_alike(score, accents, found, np.full(252, 12)).downbeats.tolist() == lines.ravel().tolist()


def test_alternate_half_bars_that_are_faintly_heard_do_not_make_two_four():
    accents = accents_with_downbeats(400, 8)
    accents.downbeat[4::8] = 0
    assert str(ranked_barrings(accents, [Meter(2, 4), Meter(4, 4)], 30)[0].meter) == "4/4"


@pytest.mark.parametrize(("eighths", "meter"), [(7, "7/8"), (8, "4/4"), (10, "5/4"), (9, "9/8")])
def test_the_meter_follows_the_downbeats(eighths, meter):
    best = ranked_barrings(accents_with_downbeats(200, eighths, 2), HANDICAPS, 30)[0]
    assert (str(best.meter), best.downbeats[0]) == (meter, 1)


@pytest.mark.parametrize(("eighths", "meter"), [(8, Meter(2, 2)), (12, Meter(6, 4)), (12, Meter(12, 8))])
def test_the_network_chooses_among_meters_of_one_length(eighths, meter):
    chances = {each: 0.0 if each == meter else -4.0 for each in HANDICAPS}
    accents = replace(accents_with_downbeats(200, eighths), meters=chances)
    assert ranked_barrings(accents, HANDICAPS, 30)[0].meter == meter


def beat_logits(beats, downbeats):
    frames = np.arange(beats[-1] + 8)

    def peaks(places):
        return 4 - 10 * np.minimum(np.abs(frames[:, None] - places).min(1) / 2, 1) ** 2

    return BeatLogits(peaks(beats), peaks(beats), frames * 0.0, np.zeros((len(frames), 49)), peaks(downbeats))


@pytest.mark.parametrize("held", [1.0, 2.3, 3.5], ids="{} beats".format)
def test_the_count_goes_on_after_a_fermata(held):
    beats = 4 + 16 * (np.arange(40) + held * (np.arange(40) >= 20))
    np.testing.assert_allclose(track(beat_logits(beats, beats[::4]), 16, 4), beats, atol=0.5)


def test_a_ritardando_is_followed_and_so_is_the_return_to_tempo():
    beats = np.cumsum([4, *[16] * 15, 17, 19, 22, 26, *[16] * 16])
    np.testing.assert_allclose(track(beat_logits(beats, beats[::4]), 16, 4), beats, atol=0.5)


def test_downbeats_keep_the_count_where_beats_alone_are_unclear():
    """One bar has five faint beats, or four that are not heard at all."""
    beats = 4 + 20.0 * np.arange(33)
    logits = beat_logits(np.delete(beats, [13, 14, 15]), beats[::4])
    logits.beat[(beats[12] + 16 * np.arange(1, 5)).astype(int)] = 1.5
    assert len(track(logits, 20, 4)) == len(beats) < len(track(replace(logits, downbeat=None), 20, 4))


@pytest.mark.parametrize(("before", "after"), [(-1, -6), (1, 6)])
def test_six_signs_are_of_the_kind_that_came_before(convert, before, after):
    def modulating(notes):
        first = pitch_class(before) - 12 * (before < 0)
        return [note for turn in range(4) for note in moved(notes, 1, 32 * turn, 6 if turn > 1 else first)]

    keys = [bar.key.fifths for bar in convert(midi(modulating(TUNE), modulating(HARMONY))).bars]
    assert keys == [before] * 16 + [after] * 16


def test_a_time_signature_that_is_a_tick_late_holds_from_the_start():
    score = read_score(midi(line([60] * 12), meter=None, extra=[(1 / 480, time_signature(3, 4))]))
    assert score.bars[["start", "beats"]].tolist() == [(0, 3), (3, 3), (6, 3), (9, 3)]


def test_beats_that_are_the_bars_of_a_waltz_are_divided_in_three():
    onsets = np.arange(48) / 2
    assert np.diff(_at_the_written_level(onsets[::3], onsets)) == pytest.approx(0.5)
