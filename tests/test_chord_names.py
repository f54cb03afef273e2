"""Chord names that files carry as text, or as Yamaha's events."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import EXAMPLES, HARMONY, TUNE, direction, meta, midi, moved, musicxml, xml_note

from score2lead.read import read_score
from score2lead.symbols import chord_name, parse_chord

TEXT, LYRIC, MARKER = 1, 5, 6
# HARMONY has plain triads, so the sevenths and the sixth can only come from the names.
NAMES = "C Cmaj7 F6 C/E F C G7 C C F C G13 C F G7 C".split()


def named(kind, names=NAMES, pattern="{}", late=0):
    return [(max(2 * at + late, 0), meta(kind, pattern.format(name).encode())) for at, name in enumerate(names)]


def changes(names):
    return [(2 * at, name) for at, name in enumerate(names) if not at or name != names[at - 1]]


def chords_of(sheet):
    return [(at / 10080, chord_name(chord)) for at, chord in sheet.chords]


@pytest.mark.parametrize(
    "events",
    [named(MARKER), named(TEXT), named(LYRIC, pattern="[{}] "), named(TEXT, pattern="%{}"), named(MARKER, late=-0.2)],
    ids=["markers", "text", "lyrics", "marked", "by hand"],
)
def test_a_files_own_chord_names_are_printed_and_are_neither_words_nor_sections(convert, events):
    sheet = convert(midi(TUNE, HARMONY, extra=events))
    assert chords_of(sheet) == changes(NAMES)
    assert not any(bar.marker for bar in sheet.bars) and not any(note.lyrics for note in sheet.notes)


def test_marked_names_stand_among_the_words_and_others_among_the_sections():
    words = [(at, meta(LYRIC, b"la ")) for at, _, _ in TUNE]
    score = read_score(midi(TUNE, HARMONY, extra=words + named(LYRIC, ["C", "C", "F 6", "C /E"], "%{}")))
    assert [chord.name for _, chord in score.chords] == ["C", "C", "F6", "C/E"] and len(score.lyrics) == len(TUNE)
    score = read_score(midi(TUNE, HARMONY, extra=[*named(MARKER), (16, meta(MARKER, b"Bridge"))]))
    assert (len(score.chords), score.markers) == (16, ((16, "Bridge"),))


@pytest.mark.parametrize("head", [b"\xff\x7f\x07\x43\x7b\x01", b"\xf0\x08\x43\x7e\x02"], ids=["xf", "sysex"])
def test_yamahas_chord_events(head):
    codes = ["31 00 7f 7f", "31 02 33 00", "34 01 7f 7f", "36 0a 7f 7f", "27 04 7f 7f", "31 22 7f 7f"]
    events = [(2 * at, head + bytes.fromhex(code) + b"\xf7" * (head[0] == 0xF0)) for at, code in enumerate(codes)]
    found = read_score(midi(TUNE, HARMONY, extra=events)).chords
    assert [chord_name(chord) for _, chord in found] == ["C", "Cmaj7/E", "F6", "Am7", "Bbadd9", "N.C."]


@given(st.binary(min_size=4, max_size=4))
def test_any_yamaha_chord_event_is_read_or_passed_over(convert, code):
    events = [(at, b"\xff\x7f\x07\x43\x7b\x01" + code) for at in range(4)]
    assert b"<harmony" in convert(midi(TUNE, HARMONY, extra=events)).render()


def test_names_that_were_left_behind_by_a_transposition_are_not_printed(convert):
    music = moved(TUNE, semitones=5), moved(HARMONY, semitones=5)
    assert convert(midi(*music, extra=named(LYRIC))).render() == convert(midi(*music)).render()


def test_a_keyboards_names_are_spelled_for_the_key(convert):
    music = moved(TUNE, semitones=1), moved(HARMONY, semitones=1)
    sheet = convert(midi(*music, extra=named(MARKER, [parse_chord(name).moved(7).name for name in NAMES])))
    assert [name for _, name in chords_of(sheet)][:4] == ["Db", "Dbmaj7", "Gb6", "Db/F"]


def test_note_names_and_rehearsal_letters_are_no_chords():
    notes = [(at, meta(LYRIC, b"C D EF G A B"[pitch % 12 :][:1] + b"5 ")) for at, _, pitch in TUNE]
    score = read_score(midi(TUNE, extra=notes + named(MARKER, "ABAC")))
    assert (score.chords, len(score.lyrics), len(score.markers)) == ((), len(TUNE), 4)


def test_syllables_that_look_like_chords_are_sung():
    assert len(read_score(midi(TUNE, extra=named(LYRIC, ["Do ", "Go "] * 4))).lyrics) == 8


def test_names_that_were_typed_over_a_tune_as_staff_text(convert):
    bars = zip(["C6", "Am7", "Dm7", "G7", "C6"], ["E5", "C5", "F5", "D5", "C5"])
    sheet = convert(musicxml([direction(f"<words>{name}</words>") + xml_note(pitch, 4) for name, pitch in bars]))
    assert chords_of(sheet) == [(0, "C6"), (4, "Am7"), (8, "Dm7"), (12, "G7"), (16, "C6")]


def test_our_own_midi_keeps_its_chords_and_none_is_doubted(convert):
    sheet = convert(EXAMPLES / "ensemble.mxl")
    again = convert(sheet.render("midi"))
    assert [name for _, name in chords_of(again)] == [name for _, name in chords_of(sheet)]
    tune_alone = convert(midi(TUNE, extra=named(MARKER)))
    assert "chords" in {each.what for each in convert(midi(TUNE)).doubts} - {each.what for each in tune_alone.doubts}
