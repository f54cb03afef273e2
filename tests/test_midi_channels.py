"""What a synthesizer would sound: pedal, bends, tuning, kits, keyswitches and strings."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import HARMONY, TUNE, line, meta, moved, part, quantity, rows, smf

from score2lead.read import read_score


def control(number, value, channel=0):
    return bytes([0xB0 | channel, number, value])


def program(number, channel=0):
    return bytes([0xC0 | channel, number])


def bend(semitones, bend_range=2):
    value = min(8192 + round(8192 * semitones / bend_range), 16383)
    return bytes([0xE0, value & 0x7F, value >> 7])


def registered(number, value):
    return [control(101, 0), control(100, number), control(6, value)]


def sysex(text):
    data = bytes.fromhex(text) + b"\xf7"
    return b"\xf0" + quantity(len(data)) + data


def gs(text):
    return sysex(f"41 10 42 12 {text} {-sum(bytes.fromhex(text)) % 128:02x}")


def xg(text):
    return sysex(f"43 10 4c {text}")


def at(time, *messages):
    return [(time, message) for message in messages]


def read(*tracks):
    return read_score(smf(list(tracks)))


def pitches(score):
    return score.notes["pitch"].tolist()


GS_RESET, XG_ON = gs("40 00 7f 00"), xg("00 00 7e 00")
DOWN, UP = control(64, 127), control(64, 0)
BEAT = line([36, 42, 38, 42] * 2)


@pytest.mark.parametrize("on_own_track", [True, False])
def test_the_pedal_holds_the_tune_until_it_goes_on_or_the_pedal_lifts(on_own_track):
    keys = part([(0, 0.5, 72), (1, 0.5, 48), (2, 0.5, 69), (4, 0.5, 67), (6, 1, 67)])
    pedal = at(0.1, DOWN) + at(3.5, UP)
    score = read(keys + pedal) if on_own_track else read(keys, pedal)
    assert [row for row in rows(score) if row[2] > 60] == [(0, 2, 72), (2, 1.5, 69), (4, 0.5, 67), (6, 1, 67)]


def test_the_pedal_leaves_lower_notes_and_short_gaps_as_they_were_keyed():
    notes = [(0, 0.5, 48), (0, 3.75, 72), (1, 0.5, 55), (4, 1, 74)]
    assert rows(read(part(notes) + at(0, DOWN) + at(5, UP))) == notes


def test_a_pedal_that_falls_after_the_release_holds_nothing():
    assert rows(read(part([(0, 1, 72)]) + at(1, DOWN) + at(4, UP))) == [(0, 1, 72)]


@pytest.mark.parametrize(
    ("events", "wanted"),
    [
        (at(0, bend(2)) + at(2, bend(0)), [62, 60]),
        (at(0.5, bend(-1)), [59, 59]),
        (at(0, *registered(0, 12), bend(7, 12)) + at(2, control(121, 0)), [67, 60]),
        (at(0, gs("40 21 10 4c"), bend(7, 12)), [67, 67]),
        (at(0, *registered(0, 2), control(99, 1), control(98, 8), control(6, 24), bend(1)), [61, 61]),
        (at(0, bend(-2)) + at(0.6, bend(0)), [60, 60]),
        ([(step / 8, bend(step / 8 - 2)) for step in range(17)], [60, 60]),
        ([(step / 16, bend(0.5 + 0.5 * math.sin(step))) for step in range(64)], [60, 60]),
        (at(2, *registered(2, 67)), [60, 63]),
        (at(0, gs("40 11 16 34")), [48, 48]),
        (at(0, gs("40 12 16 34")), [60, 60]),
        (at(0, gs("40 00 05 42"), *registered(2, 65)), [63, 63]),
        (at(0, xg("08 00 08 45")) + at(2, XG_ON), [65, 60]),
        (at(0, xg("00 00 06 3f")), [59, 59]),
        (at(0, sysex("7f 7f 04 04 00 43")), [63, 63]),
    ],
    ids="held late range gs-range nrpn scoop slide vibrato coarse gs-key other-part sum xg xg-all gm2".split(),
)
def test_sounding_pitch(events, wanted):
    assert pitches(read(part(line([60, 60], 2)) + events)) == wanted


@given(st.lists(st.tuples(st.integers(48, 84), st.integers(-12, 12)), min_size=1, max_size=12))
def test_any_held_bends_come_back_as_pitches(notes):
    bends = [(time, bend(by, 12)) for time, (_, by) in enumerate(notes)]
    score = read(part(line([pitch - by for pitch, by in notes])) + at(0, *registered(0, 12)) + bends)
    assert pitches(score) == [pitch for pitch, _ in notes]


@pytest.mark.parametrize(
    ("channel", "setup", "use"),
    [
        (1, [gs("40 12 15 01")], "drums"),
        (1, [control(0, 127, 1)], "drums"),
        (1, [GS_RESET, control(0, 127, 1)], "notes"),
        (1, [GS_RESET, XG_ON, control(0, 127, 1)], "drums"),
        (1, [GS_RESET, control(0, 120, 1)], "drums"),
        (1, [xg("08 01 07 02")], "drums"),
        (1, [XG_ON, control(0, 64, 1)], "effects"),
        (1, [XG_ON, control(0, 126, 1)], "effects"),
        (9, [control(0, 0, 9)], "drums"),
        (9, [GS_RESET, control(0, 121, 9)], "notes"),
        (9, [gs("40 10 15 00")], "notes"),
        (9, [XG_ON, xg("08 09 07 00")], "notes"),
    ],
)
def test_kits_and_effects(channel, setup, use):
    score = read(part(TUNE), at(0, *setup) + part(BEAT, channel))
    assert (len(score.notes) - len(TUNE), len(score.drums)) == (8 * (use == "notes"), 8 * (use == "drums"))


@pytest.mark.parametrize(
    ("on_first_port", "on_second_port"),
    [([], [gs("40 11 15 01")]), ([gs("50 11 15 01")], []), ([xg("08 10 07 01")], [])],
)
def test_a_kit_on_the_second_port_spares_the_first(on_first_port, on_second_port):
    score = read(at(0, *on_first_port) + part(TUNE), at(0, meta(0x21, b"\1"), *on_second_port) + part(BEAT))
    assert (rows(score), len(score.drums)) == (TUNE, 8)


@pytest.mark.parametrize(
    "change",
    [at(40, program(122)), at(40, control(0, 127), program(0)), at(4, control(0, 127)), at(40, xg("08 00 07 01"))],
)
def test_changes_act_from_their_own_time_and_a_bank_waits_for_its_program(change):
    keys = [event for event in part(TUNE) if event[1] != program(0)]
    assert rows(read(keys + change)) == TUNE


@pytest.mark.parametrize(
    ("name", "notes", "sound", "is_kit"),
    [
        ("Drums", BEAT, 0, True),
        ("Perc. 2", line([62, 63, 64, 63] * 2), 0, True),
        ("Piano", BEAT, 0, False),
        ("Percussion", line([43, 48] * 4), 47, False),
        ("Drums of Autumn", TUNE, 0, False),
    ],
)
def test_a_track_that_is_named_and_plays_as_a_kit(name, notes, sound, is_kit):
    assert len(read(part(TUNE), part(notes, 15, sound, name.encode())).drums) == len(notes) * is_kit


@pytest.mark.parametrize(
    ("sound", "tune", "keys", "is_music"),
    [
        (0, TUNE, [0, 1, 3], False),
        (42, moved(TUNE, semitones=-24), [12, 17, 23], False),
        (40, TUNE, [24, 26], False),
        (33, moved(TUNE, semitones=-36), [96, 98], False),
        (0, TUNE, [24, 26], True),
        (38, moved(TUNE, semitones=-48), [16, 19], True),
    ],
)
def test_keyswitches_are_not_music(sound, tune, keys, is_music):
    score = read(part(tune + line(keys, 8), program=sound))
    assert sorted(rows(score)) == sorted(tune + line(keys, 8) * is_music)


def test_a_track_of_keyswitches_is_dropped_unless_it_is_all_there_is():
    switches = line([0, 14, 17])
    assert (rows(read(part(TUNE), part(switches, 1))), rows(read(part(switches)))) == (TUNE, switches)


def spread(notes, channel_of, sound):
    return [event for note in notes for event in part([note], channel_of(note[2]), sound)]


def test_a_line_with_a_channel_for_each_string_is_one_part():
    score = read(spread(TUNE, lambda pitch: pitch // 5 - 12, 27))
    assert (rows(score), len(score.parts)) == (TUNE, 1)


PIANO = sorted(TUNE + HARMONY + moved(TUNE + HARMONY, shift=32, semitones=2))


def test_a_tuning_with_a_channel_for_each_pitch_class_is_one_part():
    score = read(spread(PIANO, lambda pitch: pitch % 12 + (pitch % 12 > 8), 6))
    assert (rows(score), len(score.parts)) == (rows(read(part(PIANO))), 1)


@pytest.mark.parametrize("channels", [range(1, 8), range(1, 16)])
def test_the_channels_that_an_mpe_keyboard_deals_its_notes_to_are_one_part(channels):
    turns = itertools.cycle(channels)
    score = read(spread(PIANO, lambda _: next(turns), 0))
    assert (rows(score), len(score.parts), len(score.drums)) == (rows(read(part(PIANO))), 1, 0)


@pytest.mark.parametrize("hits", [[(at, 0.1, 38) for at in range(32)], [(0, 0.1, 60)]])
def test_drums_beside_an_mpe_keyboard_stay_drums(hits):
    turns = itertools.cycle(range(1, 8))
    assert len(read(spread(PIANO, lambda _: next(turns), 0) + part(hits, 9)).drums) == len(hits)


def test_five_voices_in_their_own_registers_stay_apart():
    assert len(read([each for at in range(5) for each in part(moved(TUNE, semitones=-5 * at), at)]).parts) == 5


def test_strummed_strings_are_one_part_but_a_duet_and_a_quartet_are_not():
    strings = sorted({pitch for *_, pitch in HARMONY})
    assert len(read(spread(HARMONY, strings.index, 25)).parts) == 1
    assert len(read(spread(HARMONY, strings.index, 52)).parts) == len(strings)
    assert len(read(part(TUNE, 0, 25) + part(moved(TUNE, semitones=-4), 1, 25)).parts) == 2
