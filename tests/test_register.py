"""Octaves, for lines whose sung notes are given."""

import numpy as np
from scores import line, midi, moved

from score2lead.chart import TICKS
from score2lead.read import read_score
from score2lead.transcribe.register import Line, _first_statements, staff_pitches

VERSE, CHORUS = line([55, 57, 59, 57, 55, 54, 55, 57]), line([67, 72, 74, 72, 74, 72, 71, 67])


def shifts(*phrases, unsung=()):
    """For each phrase, the octaves by which it is moved."""
    score = read_score(midi([note for at, each in enumerate(phrases) for note in moved(each, shift=12 * at)]))
    starts = (score.notes["onset"] * TICKS).astype(int)
    sung = ~np.isin(np.arange(len(starts)) // 8, unsung)
    placed = staff_pitches(score, Line(score.notes, starts, starts + TICKS), sung, "treble")
    return ((placed - score.notes["pitch"]) // 12)[::8].tolist()


def test_what_the_tunes_player_adds_stays_beside_the_tune():
    low = moved(CHORUS, semitones=-19)
    assert shifts(low, low, moved(low, semitones=10), unsung=[2]) == [1, 1, 1]
    assert shifts(VERSE, CHORUS, CHORUS, VERSE, unsung=[3]) == [0, 0, 0, 0]


def test_one_phrase_far_above_does_not_break_up_the_rest():
    assert shifts(VERSE, CHORUS, VERSE, CHORUS, CHORUS, moved(CHORUS, semitones=22))[:5] == [0] * 5


def written(pitches):
    """For quarter notes without a rest."""
    score = read_score(midi(line([60] * len(pitches))))
    score.notes["pitch"] = pitches
    starts = (score.notes["onset"] * TICKS).astype(int)
    return staff_pitches(
        score, Line(score.notes, starts, starts + TICKS), np.ones(len(starts), bool), "treble"
    ).tolist()


def test_a_phrase_of_a_wide_tune_looks_the_same_each_time_though_no_rest_sets_it_off():
    low, high = [69, 66, 67, 69, 71, 73, 74, 73, 71, 69], [83, 88, 86, 81, 79, 77, 78, 85, 88, 81, 76]
    pitches = written((low + high) * 3)
    assert pitches[:21] == pitches[21:42] == pitches[42:]


def test_a_few_stray_notes_far_from_the_tune_are_brought_within_an_octave_of_the_staff():
    tune = [67, 69, 71, 72, 74, 72, 71, 69] * 10
    assert written([*tune, 31, 33, *tune]) == [*tune, 55, 57, *tune]


def test_an_answer_an_octave_away_is_no_return():
    call = [60, 62, 64, 65, 67, 65, 64, 62]
    pitches = np.array([*call, *(pitch + 12 for pitch in call)] * 2)
    assert _first_statements(pitches, TICKS * np.arange(32)).tolist() == [*range(16)] * 2
