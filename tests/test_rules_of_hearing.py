"""Rules of selection, meter and keys that a good network hides. Here its outputs are given, so each has to work."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scores import HARMONY, TUNE, C, blocks, line, meta, midi, moved
from test_chords import FOUR_BARS, logits_for
from test_melody_rules import NEVER, SURE, analysed, select
from test_meter import accents_with_downbeats, beat_logits

from score2lead.arrays import logit, sigmoid
from score2lead.chords.keys import find_keys
from score2lead.chords.recognise import recognise_chords
from score2lead.features.beats import FRAMES_A_SECOND
from score2lead.features.outputs import BEAT_COUNTS
from score2lead.logits import TUNE as TO_BE_THE_TUNE
from score2lead.meter import _starting_at
from score2lead.meter.bars import Barring, barred
from score2lead.meter.beats import Tracked, follow_beats
from score2lead.meter.downbeats import HANDICAPS, Accents, odd_bar_costs, ranked_barrings, with_the_playing
from score2lead.meter.grid import grid_offset
from score2lead.model.runtime import Model
from score2lead.pitches import Key
from score2lead.read import read_score
from score2lead.score import CHORD, Meter
from score2lead.selector import Selector
from score2lead.vocabulary import NAMES

COMMON_TIME = Meter(4, 4)
SONG = read_score(midi(TUNE, HARMONY))


def test_a_model_without_a_second_pass_pools_its_repeats(monkeypatch):
    analysis = analysed([note for verse in range(3) for note in moved(TUNE, shift=32 * verse)], HARMONY)
    slip = np.flatnonzero(analysis.score.notes["onset"] == 34)
    chances = np.where(analysis.events.row == slip, 0.35, 0.95)
    model = Model(Path(__file__).parent / "format_1/run", "cpu")
    monkeypatch.setattr(model, "run", lambda *_: [np.tile(logit(chances)[:, None], 3)])
    assert sigmoid(Selector(model).outputs([analysis])[0][analysis.events.row == slip, TO_BE_THE_TUNE]) > 0.5


def test_in_a_long_rest_it_is_enough_to_be_likely_to_lead():
    _, notes = select((moved(TUNE, shift=20), SURE), (TUNE[:14], (0.55, 0.02)), (HARMONY, NEVER))
    assert (notes["part"] == 1).sum() == 14


def test_notes_that_surely_lead_fill_a_short_gap_in_the_tune():
    _, notes = select((TUNE, {0: SURE, 8: (0.95, 0.1), 10: SURE}), (HARMONY, NEVER))
    assert len(notes) == len(TUNE)


def test_a_single_line_is_the_tune_whatever_the_network_says():
    selection, notes = select((TUNE, {0: SURE, 16: NEVER}))
    assert (len(notes), selection.confidence > 0.97) == (len(TUNE), True)


def test_of_two_parts_in_octaves_the_higher_is_written():
    assert set(select((moved(TUNE, semitones=-12), SURE), (TUNE, SURE))[1]["part"]) == {1}


def test_a_line_does_not_leap_two_octaves_for_a_slightly_likelier_note():
    high = [(at, length, pitch + 24) for at, length, pitch in TUNE[3:4]]
    _, notes = select((TUNE + high, (0.8, 0.8)), (HARMONY, NEVER))
    assert notes["pitch"].max() == 81


@pytest.mark.parametrize(("rest", "parts"), [(2, {0, 1}), (0, {0})])
def test_another_part_comes_in_more_easily_after_a_breath(rest, parts):
    _, notes = select((TUNE, SURE), ([(32 + rest, 2, 72)], (0.65, 0.65)), (HARMONY, NEVER))
    assert set(notes["part"]) == parts


def test_bar_lines_that_slip_make_an_odd_bar():
    bars = barred(SONG, Barring(COMMON_TIME, np.array([0.0, 4, 8, 10, 14, 19, 23, 27, 31]))).bars
    assert bars["beats"].tolist() == [4, 4, 2, 4, 5, 4, 4, 4, 4]


def test_a_given_pickup_keeps_the_odd_bars_that_were_heard_only_if_it_agrees_with_them():
    heard = Barring(COMMON_TIME, np.array([1.0, 5, 7, 11]))
    assert [_starting_at(heard, first).downbeats.tolist() for first in (1, 2)] == [[1, 5, 7, 11], [2]]


@pytest.mark.parametrize(("rest", "last_downbeat"), [(1, 29), (0, 32)])
def test_bars_start_afresh_more_easily_after_a_silence(rest, last_downbeat):
    score = read_score(midi(line([60] * (21 - rest)) + line([60] * 12, start=21)))
    accents = accents_with_downbeats(66, 8)
    accents.downbeat[40:] = accents_with_downbeats(26, 8, 2).downbeat
    assert ranked_barrings(accents, [COMMON_TIME], odd_bar_costs(score, 30))[0].downbeats[-1] == last_downbeat


def test_a_players_accents_give_the_meter_where_the_harmony_does_not():
    frames = SONG.clock.to_seconds(np.arange(33)) * FRAMES_A_SECOND
    tracked = Tracked(SONG, False, beat_logits(frames, frames[1::3]))
    best = ranked_barrings(with_the_playing(Accents(np.full(64, -1.0), np.zeros(64), {}), tracked), HANDICAPS, 18)[0]
    assert (str(best.meter), best.downbeats[0]) == ("3/4", 1)


def test_a_faint_accent_on_every_other_downbeat_does_not_double_the_bar():
    frames = SONG.clock.to_seconds(np.arange(33)) * FRAMES_A_SECOND
    logits, faint = beat_logits(frames, frames[::6]), beat_logits(frames, frames[3::6]).downbeat
    tracked = Tracked(SONG, False, replace(logits, downbeat=np.maximum(logits.downbeat, faint - 7.5)))
    accents = with_the_playing(Accents(np.full(64, -1.0), np.zeros(64), {}), tracked)
    assert str(ranked_barrings(accents, [Meter(3, 4), Meter(6, 4)], 12)[0].meter) == "3/4"


def test_the_tracker_counts_as_many_beats_in_a_bar_as_the_network_hears():
    """One bar has five faint beats, or four that are not heard at all."""
    beats = 4 + 20.0 * np.arange(33)
    logits = beat_logits(np.delete(beats, [13, 14, 15]), beats[::4])
    logits.beat[(beats[12] + 16 * np.arange(1, 5)).astype(int)] = 1.5
    logits = replace(logits, count=5.0 * (np.array([BEAT_COUNTS]) == 4))
    tracked = follow_beats(SONG, logits, None, FRAMES_A_SECOND * 60 / 20)
    assert len(tracked.score.clock.seconds) == len(beats)


def test_long_low_notes_mark_the_beat_and_not_the_short_ones_before_them():
    short = [(at, 0.1, pitch) for at in range(32) for pitch in (72, 76)]
    assert grid_offset(read_score(midi(short, line([40] * 32, start=0.25)))) == pytest.approx(0.25)


@pytest.mark.parametrize(("drift", "is_kept"), [(0, True), (0.32, False)])
def test_a_band_that_slowly_leaves_the_files_grid_is_tracked(drift, is_kept):
    rng = np.random.default_rng(0)
    onsets = np.arange(1, 401) / 2 + np.linspace(0, drift, 400) + rng.normal(0, 0.04 if drift else 0.1, 400)
    assert (
        grid_offset(read_score(midi([(at, 0.4, 60 + index % 5) for index, at in enumerate(onsets)]))) is not None
    ) == is_kept


def keys_of(score, chords=((0, 0, ""),), lean=0.0):
    """The network leans towards the signature of C by so many nats a frame."""
    signature = np.tile(np.eye(12)[0] * lean, (64, 1))
    table = np.array([(at, root, NAMES.index(name), root) for at, root, name in chords], CHORD)
    return [key.name for _, key in find_keys(score, replace(logits_for([""]), signature=signature), table)[0]]


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ([(0, 9, "m"), (24, 0, "")], "A minor"),
        ([(0, 0, ""), (24, 9, "m")], "C major"),
        ([(0, 0, ""), (17, 9, "m")], "A minor"),
    ],
)
def test_the_mode_is_that_of_the_longer_tonic_chord_or_in_doubt_of_the_last(chords, key):
    assert keys_of(SONG, chords, lean=3) == [key]


@pytest.mark.parametrize(("lean", "key"), [(0.5, "G major"), (3, "C major")])
def test_a_declared_key_stands_unless_another_is_clearly_heard(lean, key):
    assert keys_of(read_score(midi(blocks([C], 32), extra=[(0, meta(0x59, b"\1\0"))])), lean=lean) == [key]


@pytest.mark.parametrize(("fifths", "key"), [(1, "G major"), (5, "C major")])
def test_a_printed_signature_is_replaced_only_where_the_notes_plainly_deny_it(fifths, key):
    assert keys_of(replace(SONG, engraved=True, keys=((0.0, Key(fifths)),)), lean=3) == [key]


def test_a_triad_may_stand_over_a_bass_that_is_not_in_it():
    logits = logits_for([""])
    over_d = replace(logits, bass=np.roll(logits.bass, 2, -1))
    assert recognise_chords(FOUR_BARS, over_d).tolist() == [(0, 0, NAMES.index(""), 2)]
