import music21
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import (
    EXAMPLES,
    HARMONY,
    TUNE,
    blocks,
    direction,
    harmony,
    line,
    melody,
    meta,
    midi,
    moved,
    musicxml,
    onsets_and_classes,
    rows,
    symbols,
    tempo,
    tree,
    values,
)
from scores import xml_note as n

from score2lead.chart import TICKS, Symbol
from score2lead.pitches import Key, Pitch, pitch_class, pitch_name
from score2lead.read import read_score
from score2lead.score import Meter
from score2lead.spelling import spell_chord
from score2lead.symbols import parse_chord
from score2lead.values import split_bar

BEATS = [
    [1],
    [2],
    [3],
    [0.5, 0.5],
    [1.5, 0.5],
    [0.5, 1, 0.5],
    [0.75, 0.25],
    [0.25] * 4,
    [1 / 3] * 3,
    [1 / 6] * 6,
    [2 / 3] * 3,
]
rhythms = st.lists(st.sampled_from(BEATS), min_size=2, max_size=14).map(
    lambda beats: [x for beat in beats for x in beat]
)


def names(sheet):
    return [pitch_name(note.pitches[0].fifths) for note in sheet.notes]


def assert_reads_back(sheet):
    for written in sheet.page.bars:
        assert sum(symbol.length for symbol in written.symbols) == written.bar.length
    wanted = [
        (round(note.start / TICKS, 4), round(note.length / TICKS, 4), note.pitches[0].midi) for note in sheet.notes
    ]
    assert rows(read_score(sheet.render())) == wanted


@given(rhythms, st.sampled_from([2, 3, 4, 5]), st.integers(40, 90))
def test_any_written_rhythm_survives(convert, lengths, beats, lowest):
    notes = line([lowest + index * 5 % 12 for index in range(len(lengths))], lengths)
    sheet = convert(midi(notes, meter=(beats, 4)), time_signature=f"{beats}/4", pickup=0, repeats=False)
    assert melody(sheet) == onsets_and_classes(notes)
    assert_reads_back(sheet)


@given(
    st.lists(st.tuples(st.floats(0, 24), st.floats(0.01, 6), st.integers(0, 127)), min_size=1, max_size=40),
    st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8), (2, 2), (9, 16)]),
    st.sampled_from([0, 6]),
)
def test_any_notes_give_bars_that_add_up(convert, notes, meter, semitones):
    sheet = convert(midi(notes, meter=meter), transpose=semitones, repeats=False)
    assert all(pitch_class(pitch.fifths) == pitch.midi % 12 for note in sheet.notes for pitch in note.pitches)
    assert_reads_back(sheet)


@pytest.mark.parametrize("extra", [0.06, -0.35])
def test_legato_and_detached_playing_are_absorbed(convert, extra):
    notes = [(at, length + extra, pitch) for at, length, pitch in TUNE[:4] + line([74, 76, 77, 79], start=4)]
    assert values(convert(midi(notes))) == [[1] * 4] * 2


def test_a_rolled_chord_is_one_note(convert):
    rolled = [
        (at + 0.06 * index, length - 0.06 * index, pitch - 14 + 7 * index)
        for at, length, pitch in TUNE
        for index in range(3)
    ]
    assert melody(convert(midi(rolled), melody_part=1, time_signature="4/4", pickup=0)) == onsets_and_classes(TUNE)


def test_the_middle_of_the_bar_shows(convert):
    assert values(convert(midi(line([72, 74, 76, 77, 79], [1.5, 1, 1.5, 1, 3])))) == [[1.5, 0.5, 0.5, 1.5], [1, 3]]


def test_compound_time_is_beamed_in_threes(convert):
    sheet = convert(midi(line([72, 74, 76, 77, 76, 74, 72], [0.5] * 6 + [3]), meter=(6, 8)))
    assert [beam.text for beam in tree(sheet).iter("beam")] == ["begin", "continue", "end"] * 2


def test_spelling_follows_key_harmony_and_direction(convert):
    chromatic = midi(line([72, 73, 74, 75, 76, 75, 74, 72]), blocks([(48, 52, 55)] * 2))
    assert names(convert(chromatic, key="C", melody_part=1)) == "C C# D D# E Eb D C".split()
    sheet = convert(
        midi(line([77, 74, 78, 79], 4), blocks([(46, 53, 62), (43, 58, 62), (50, 54, 57), (43, 58, 62)])), key="Gm"
    )
    assert (names(sheet), symbols(sheet)) == (["F", "D", "F#", "G"], ["Bb", "Gm", "D", "Gm"])


@pytest.mark.parametrize("key", [None, "A"])
def test_notes_that_were_spelled_for_a_wrong_signature_follow_the_right_one(convert, key):
    bars = ["A4 Db5 Fb5 Db5", "D5 Gb5 Fb5 D5", "Db5 Cb5 Ab4 Cb5", "A4 Fb4 A4 A4"] * 2
    sheet = convert(musicxml(["".join(map(n, bar.split())) for bar in bars], fifths=-5), key=key)
    assert (sheet.bars[0].key.fifths, set(names(sheet))) == (3, {"A", "B", "C#", "D", "E", "F#", "G#"})


def test_a_chord_that_was_named_for_ease_is_named_afresh_when_it_moves(convert):
    data = midi(line([73, 69, 68, 73], 4), blocks([(49, 53, 56), (45, 52, 55, 61), (44, 51, 60), (49, 53, 56)]))
    here, moved_down = (convert(data, key="Db", melody_part=1, transpose=by) for by in (0, -3))
    assert (symbols(here)[1], names(here)[1]) == ("A7", "A")
    assert (symbols(moved_down)[1], names(moved_down)[1]) == ("Gb7", "Gb")


@pytest.mark.parametrize(
    ("meter", "twelfths", "written"),
    [
        (Meter(1, 4), [6, 2, 2, 2], [(0.5, None), (0.25, 3), (0.25, 3), (0.25, 3)]),
        (Meter(1, 4), [2] * 6, [(0.25, 6)] * 6),
        (Meter(1, 4), [3, 3, 2, 2, 2], [(0.25, None)] * 2 + [(0.25, 3)] * 3),
        (Meter(3, 8), [2, 2, 2, 6, 3, 3], [(0.25, 3)] * 3 + [(0.5, None)] + [(0.25, None)] * 2),
    ],
    ids=["an eighth and a triplet", "a sextuplet", "no twelve in a beat", "no eighteen in a bar"],
)
def test_a_tuplet_takes_in_no_plain_notes(meter, twelfths, written):
    lengths = [each * TICKS // 12 for each in twelfths]
    spans = [Symbol(sum(lengths[:at]), length, (Pitch(72, 0),)) for at, length in enumerate(lengths)]
    assert [(each.value / TICKS, each.tuplet and each.tuplet.actual) for each in split_bar(spans, meter)] == written


def test_a_sources_spelling_is_kept_and_accidentals_last_a_bar(convert):
    sheet = convert(
        musicxml([n("Gb4") + n("Gb4") + n("G4") + n("E#4"), n("Gb4") + n("F#4") + n("F4") + n("C5")], fifths=1)
    )
    assert names(sheet) == "Gb Gb G E# Gb F# F C".split()
    shown = [note.findtext("accidental") for note in tree(sheet).iter("note")]
    assert shown == ["flat", None, "natural", "sharp", "flat", None, "natural", None]


def test_each_phrase_is_fitted_to_the_staff(convert):
    sheet = convert(midi(moved(TUNE[:14], semitones=24) + moved(TUNE[14:], shift=4, semitones=-24)))
    assert all(57 <= note.pitches[0].midi <= 81 for note in sheet.notes)
    assert convert(midi(moved(TUNE, semitones=-36))).chart.clef == "bass"


def written_pitches(sheet):
    return [note.pitches[0].midi for note in sheet.notes]


def test_a_singable_tune_keeps_one_octave(convert):
    notes = moved(TUNE[:14], semitones=-19) + moved(TUNE[14:], shift=4, semitones=-7)
    sheet = convert(midi(notes))
    assert len({written - pitch for written, (*_, pitch) in zip(written_pitches(sheet), notes)}) == 1
    assert written_pitches(convert(midi(notes), octave=-1)) == [pitch - 12 for pitch in written_pitches(sheet)]


def test_a_part_that_takes_the_tune_over_stays_in_its_octave(convert):
    first, second = TUNE[:14], moved(TUNE[:7], shift=20, semitones=-12)
    pitches = written_pitches(convert(midi(first, second), melody_part=(1, 2)))
    assert pitches[14:] == pitches[:7]


def test_a_single_note_in_another_octave_is_put_back(convert):
    slipped = [*TUNE[:9], (*TUNE[9][:2], TUNE[9][2] - 24), *TUNE[10:]]
    assert written_pitches(convert(midi(slipped))) == written_pitches(convert(midi(TUNE)))


def test_a_returning_phrase_looks_the_same(convert):
    motif = line([67, 69, 71, 72, 74, 72, 71, 69])
    notes = moved(motif, semitones=-10) + moved(TUNE[:7], shift=12, semitones=24) + moved(motif, shift=24, semitones=14)
    pitches = written_pitches(convert(midi(notes)))
    assert pitches[:8] == pitches[-8:]


def test_a_count_in_is_dropped(convert):
    clicks = [(beat, 0.1, 96) for beat in range(4)]
    sheet = convert(midi(moved(TUNE, shift=4), moved(HARMONY, shift=4), clicks))
    assert (len(sheet.bars), melody(sheet)) == (8, onsets_and_classes(TUNE))


def test_a_pickup_of_rests_is_dropped(convert):
    sheet = convert(
        midi(moved(TUNE, shift=4), [*blocks([(43, 50, 59)], 1, 3), *moved(HARMONY, shift=4)]), melody_part=1
    )
    assert (len(sheet.bars), sheet.chart.first_number) == (8, 1)


@pytest.mark.parametrize(("changes", "marked"), [([(32, 140)], ["100", "140"]), ([(32, 70), (40, 100)], ["100"])])
def test_only_a_lasting_change_of_tempo_is_marked(convert, changes, marked):
    notes = [note for lap in range(3) for note in moved(TUNE, shift=32 * lap)]
    sheet = convert(midi(notes, extra=[(at, tempo(bpm)) for at, bpm in changes]))
    assert tree(sheet).xpath("//per-minute/text()") == marked


@pytest.mark.parametrize(
    ("chord", "key", "name"),
    [
        ("F/A", "F#m", "F/A"),
        ("F+/A", "F#m", "F+/A"),
        ("Fdim", "F#m", "E#dim"),
        ("A#dim7", "Dm", "Bbdim7"),
        ("F#/A#", "Db", "Gb/Bb"),
        ("Bb", "E", "Bb"),
        ("Eb7", "G#m", "D#7"),
        ("Eb", "B", "D#"),
    ],
)
def test_chords_are_spelled_for_readers(chord, key, name):
    assert spell_chord(parse_chord(chord), Key.parse(key)).name == name


def accompanied(marks):
    triads = [
        n(low) + n(third, chord=True) + n(fifth, chord=True)
        for low, third, fifth in [("C3", "E3", "G3"), ("F3", "A3", "C4")] * 4
    ]
    return musicxml([n("C5", 4)] * 8, [mark + triad * 4 for mark, triad in zip(marks, triads)])


@pytest.mark.parametrize(
    ("marks", "wanted"),
    [
        (["<harmony><function>I</function><kind>none</kind></harmony>"] * 8, ["C", "F"] * 4),
        (["", "", harmony("A", "minor"), *[""] * 5], ["C", "F", "Am", "F", "C", "F", "C", "F"]),
        ([harmony("A", "minor"), harmony("D", "minor"), harmony("E"), harmony("G"), *[""] * 4], ["Am", "Dm", "E", "G"]),
    ],
    ids=["analysis", "one symbol", "a long last chord"],
)
def test_the_sources_symbols_count_where_they_cover_the_music(convert, marks, wanted):
    assert symbols(convert(accompanied(marks))) == wanted


def test_tempo_words_that_two_parts_have_in_one_bar_are_printed_once(convert):
    slower = direction("<words>ritard.</words>")
    sheet = convert(
        musicxml([slower + n("C5", 4), n("D5", 4)], [n("C3", 1) + slower + n("G3", 3), slower + n("G2", 4)])
    )
    assert tree(sheet).xpath("//measure[.//words='ritard.']/@number") == ["1", "2"]
    assert len(tree(sheet).xpath("//words")) == 2


def test_silence_at_the_ends_goes_and_a_late_start_is_a_pickup(convert):
    sheet = convert(midi([(15, 1, 67), *moved(TUNE, shift=16)], extra=[(99, meta(1, b"end"))]))
    assert (len(sheet.bars), values(sheet)[0]) == (9, [1])
    assert tree(sheet).find("part/measure").get("implicit") == "yes"
    assert tree(sheet).findtext("part/measure[last()]/barline/bar-style") == "light-heavy"


def test_verses_that_a_midi_file_stacks_are_stacked_on_the_page(convert):
    words = [(at, meta(5, f"{verse}{index} ".encode())) for verse in "ab" for index, (at, _, _) in enumerate(TUNE)]
    page = tree(convert(midi(TUNE, HARMONY, extra=words)))
    rows = [page.xpath(f"//lyric[@number={row}]/text/text()") for row in (1, 2)]
    assert rows == [[f"{verse}{index}" for index in range(len(TUNE))] for verse in "ab"]


def test_verses_are_stacked_under_a_repeat(convert):
    sheet = convert(EXAMPLES / "band.mid")
    assert (len(sheet.bars), len(sheet.page.bars)) == (32, 16)
    second = [lyric.findtext("text") for lyric in tree(sheet).iterfind(".//lyric[@number='2']")]
    assert second[:6] == ["Oh", "when", "the", "sun", "re", "fuse"]
    assert len(convert(EXAMPLES / "band.mid", repeats=False).page.bars) == 32


def test_numbered_endings_unfold_in_music21(convert):
    notes = [*TUNE[:-3], (28, 4, 74), *moved(TUNE, shift=32)]
    sheet = convert(midi(notes, names=["Melody"]))
    assert {bar.navigation.ending for bar in sheet.page.bars} == {(), (1,), (2,)}
    unfolded = music21.converter.parse(sheet.render().decode()).expandRepeats().flatten().getElementsByClass("Note")
    assert [note.pitch.pitchClass for note in unfolded] == [pitch % 12 for *_, pitch in notes]


def test_a_piece_without_bar_lines_is_given_some(convert):
    assert values(convert(musicxml([n("C5", 2) * 20]), repeats=False)) == [[2, 2]] * 10


def test_markers_become_rehearsal_marks(convert):
    sheet = convert(midi(TUNE, HARMONY, extra=[(0, meta(6, b"Verse")), (16, meta(6, b"Bridge"))]))
    assert [bar.label for bar in sheet.page.bars] == ["Verse", "", "", "", "Bridge", "", "", ""]


@pytest.mark.parametrize(
    ("options", "key", "chords"),
    [
        ({"transpose": -2}, "Bb major", ["Bb", "Eb"]),
        ({"transpose": "F#"}, "F# major", ["F#", "B"]),
        ({"transpose": "Gb"}, "Gb major", ["Gb", "Cb"]),
        ({"instrument": "Bb"}, "D major", ["D", "G"]),
        ({"instrument": "Eb"}, "A major", ["A", "D"]),
        ({"instrument": "F", "transpose": 5}, "C major", ["C", "F"]),
    ],
)
def test_transposition_moves_key_notes_and_chords(convert, options, key, chords):
    sheet = convert(midi(TUNE, HARMONY), **options)
    assert (sheet.bars[0].key.name, symbols(sheet)[:2], names(sheet)[0]) == (key, chords, chords[0])


@pytest.mark.parametrize("to", ["musicxml", "midi"])
@pytest.mark.parametrize("instrument", ["Bb", "Eb", "F", "bass"])
def test_a_transposed_part_still_sounds_at_concert_pitch(convert, instrument, to):
    score = read_score(convert(midi(TUNE, HARMONY), instrument=instrument).render(to))
    assert (score.notes["pitch"][score.notes["part"] == 0] % 12).tolist() == [pitch % 12 for *_, pitch in TUNE]
    assert score.keys[0][1].fifths == 0


def test_bars_in_which_the_band_plays_on_under_the_last_chord_stay(convert):
    vamp = moved(blocks([(48, 52, 55)] * 4, 2), shift=32)
    assert len(convert(midi(TUNE, HARMONY + vamp), melody_part=1).bars) == 10


def test_a_transposed_part_has_no_double_sharp(convert):
    sheet = convert(
        midi(line([67, 70, 71, 72] * 2), blocks([(43, 50, 59)] * 2)), melody_part=1, key="C", instrument="Eb"
    )
    assert [note.pitches[0].name for note in sheet.page.chart.notes[:3]] == ["E5", "G5", "G#5"]
