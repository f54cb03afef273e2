import struct
from contextlib import suppress
from io import BytesIO

import pretty_midi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import EXAMPLES, HARMONY, TUNE, line, meta, midi, part, rows, smf, tempo, time_signature

from score2lead import InputError, limits
from score2lead.pitches import Key
from score2lead.read import read_score

CLEAN = midi(TUNE, HARMONY)
NOTES = sorted(TUNE + HARMONY, key=lambda note: (note[0], note[2]))


@given(st.dictionaries(st.integers(36, 108), st.tuples(st.integers(0, 400), st.integers(1, 64)), min_size=1))
def test_any_notes_come_back(timing):
    notes = [(at / 8, length / 8, pitch) for pitch, (at, length) in timing.items()]
    assert sorted(rows(read_score(midi(notes)))) == sorted(notes)


@given(st.lists(st.tuples(st.integers(0, len(CLEAN) - 1), st.integers(0, 255)), max_size=8), st.integers(0, 50))
def test_damage_gives_a_score_or_our_error(changes, cut):
    data = bytearray(CLEAN)
    for at, value in changes:
        data[at] = value
    with suppress(InputError):
        assert (read_score(bytes(data[: len(data) - cut])).notes["duration"] > 0).all()


def test_agrees_with_pretty_midi():
    data = (EXAMPLES / "band.mid").read_bytes()
    score, oracle = read_score(data), pretty_midi.PrettyMIDI(BytesIO(data))
    wanted = sorted((round(n.start, 4), n.pitch) for i in oracle.instruments if not i.is_drum for n in i.notes)
    assert sorted(zip(score.clock.to_seconds(score.notes["onset"]).round(4), score.notes["pitch"])) == wanted
    assert len(score.drums) == sum(len(each.notes) for each in oracle.instruments if each.is_drum)


@pytest.mark.parametrize(
    "data",
    [
        b"RIFF" + struct.pack("<I", len(CLEAN) + 12) + b"RMIDdata" + struct.pack("<I", len(CLEAN)) + CLEAN,
        bytes(128) + CLEAN,
        CLEAN + b"\0" * 99,
        CLEAN[:-2],
        CLEAN[:14] + b"Junk\0\0\0\2ab" + CLEAN[14:],
        smf([part(TUNE, 0) + part(HARMONY, 1)], kind=0),
        midi(TUNE + TUNE, HARMONY),
        midi([*TUNE, (3.5, 0, 100)], HARMONY).replace(b"\x80\x64\x00\x00\x90\x64\x50", b"\x90\x64\x50\x00\x80\x64\x00"),
        midi([*TUNE, (90_000, 1, 60)], HARMONY),
    ],
    ids="riff macbinary padding cut-in-end-of-track vendor-chunk type-0 doubled zero-length stray".split(),
)
def test_odd_files_hold_the_same_notes(data):
    assert rows(read_score(data)) == NOTES


def test_running_status_survives_a_meta_event():
    track = [(0, b"\x90\x3c\x50"), (1, meta(1, b"x")), (1, b"\x3c\x00"), (1, b"\x3e\x50"), (2, b"\x3e\x00")]
    assert rows(read_score(smf([track]))) == [(0, 1, 60), (1, 1, 62)]


def test_a_lost_release_does_not_shift_later_notes():
    events = [event for event in part(line([60, None, 60, None, 60])) if event != (1, b"\x80\x3c\x00")]
    assert rows(read_score(smf([events]))) == [(0, 2, 60), (2, 1, 60), (4, 1, 60)]


def test_smpte_time_follows_the_tempo():
    score = read_score(smf([[(0, tempo(60)), *part(line([60, 62], 2.5))]], division=0xE230))  # 1,440 ticks a second
    assert rows(score) == [(0, 0.8333, 60), (0.8333, 0.8333, 62)]


def test_header_events_count_on_any_track():
    changes = [(0, tempo(90)), (0, time_signature(3, 4)), (6, time_signature(6, 8)), (0, meta(0x59, b"\xfe\x01"))]
    score = read_score(smf([[], part(line([60] * 9)) + changes]))
    assert score.bars[["start", "beats", "unit"]].tolist() == [(0, 3, 4), (3, 3, 4), (6, 6, 8)]
    assert score.keys == ((0, Key(-2, True)),)
    assert score.clock.typical_bpm(0, 9) == pytest.approx(90, abs=0.01)


def test_a_channel_that_opens_with_a_sound_effect_keeps_its_later_notes():
    score = read_score(smf([[*part(line([60, 62, 64], 2), program=122), (1, b"\xc0\x49")]]))
    assert (rows(score), score.parts[0].program) == ([(2, 2, 62), (4, 2, 64)], 73)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html></html>", "not a MIDI or MusicXML"),
        (CLEAN[:-60], "cut short"),
        (smf([part(line([36] * 4), 9)]), "only drums"),
        (smf([[]]), "no notes"),
        (smf([part(TUNE)], division=0), "zero ticks"),
        (smf([part(TUNE), part(TUNE)], kind=2), "type 2"),
        (midi(line([60] * 300, 200.0)), "limit of 50,000 quarter notes"),
        (midi(line([60] * 300, 100.0), bpm=400), "2,600 quarter notes for a file of 300 notes"),
        (midi(line([60] * 300, 8.0), bpm=5), "seconds of music"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_score(data)


def test_note_limit(monkeypatch):
    monkeypatch.setattr(limits, "NOTES", 20)
    with pytest.raises(InputError, match="limit of 20 notes"):
        read_score(CLEAN)


@pytest.mark.parametrize(
    ("declared", "read"), [((8, 8), (4, 4)), ((16, 16), (4, 4)), ((2, 2), (2, 2)), ((7, 8), (7, 8))]
)
def test_a_meter_that_only_sets_the_click_is_four_four(declared, read):
    assert read_score(midi(TUNE, meter=declared)).bars[["beats", "unit"]][0].tolist() == read
