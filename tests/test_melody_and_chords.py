import pytest
from scores import (
    AM,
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
    musicxml,
    onsets_and_classes,
    symbols,
    tree,
)
from scores import xml_note as n

import score2lead
from score2lead import InputError

WANTED = onsets_and_classes(TUNE)
BASS = [(at + beat, 0.5, pitch - 12) for at, _, pitch in HARMONY[::3] for beat in (0, 0.5, 1, 1.5)]
ARPEGGIOS = [(at + index % 3 / 2, 0.5, pitch) for index, (at, _, pitch) in enumerate(HARMONY)]
LOW_LINE = line([55, 57, 55, 52, 53, 55, 57, 55] * 2, 2)


@pytest.mark.parametrize(
    "source",
    [
        midi(TUNE),
        midi(BASS, HARMONY, TUNE, programs=(33, 4, 65)),
        midi(blocks([[96], [91], [96], [91]], 8), TUNE, BASS, programs=(49, 68, 33)),
        midi(TUNE + ARPEGGIOS, programs=[0]),
        midi(HARMONY, TUNE, BASS, programs=(0, 0, 0)),
    ],
    ids=["alone", "band", "under-a-pad", "one-piano-track", "no-programs"],
)
def test_finds_the_tune(convert, source):
    assert melody(convert(source)) == WANTED


def test_follows_a_tune_that_changes_instrument(convert):
    sheet = convert(midi(TUNE[:14], HARMONY, BASS, TUNE[14:], programs=(73, 0, 33, 56)))
    assert melody(sheet) == WANTED
    assert [part.melody_share for part in sheet.parts] == [0.5, 0, 0, 0.5]


def test_rests_through_an_introduction_of_accompaniment(convert):
    sheet = convert(midi(moved(TUNE, shift=32), ARPEGGIOS + moved(ARPEGGIOS, shift=32), BASS + moved(BASS, shift=32)))
    assert {note.source_part for note in sheet.notes} == {0}
    assert sheet.chords[0][0] == 0


@pytest.mark.parametrize("name", ["Melody", "LEAD VOCAL", "主旋律"])
def test_a_part_named_as_the_melody_is_believed(convert, name):
    assert melody(convert(midi(TUNE, LOW_LINE, names=["Backing vocals", name]))) == onsets_and_classes(LOW_LINE)


def test_lyrics_point_to_the_melody(convert):
    words = [(at, meta(5, b"la ")) for at, *_ in LOW_LINE]
    assert melody(convert(midi(TUNE, LOW_LINE, extra=words))) == onsets_and_classes(LOW_LINE)


def test_a_tune_with_melismas_is_not_given_up_for_the_plain_voice_beneath(convert):
    alto = [(at, length, pitch - 9) for at, length, pitch in TUNE]
    tune = [note for at, n, p in TUNE for note in ([(at, 1, p), (at + 1, 1, p + 2)] if n == 2 else [(at, n, p)])]
    words = [(at, meta(5, b"la ")) for at, *_ in TUNE]
    assert melody(convert(midi(tune, alto, HARMONY, extra=words, programs=[52] * 3))) == onsets_and_classes(tune)


@pytest.mark.parametrize("options", [{"melody_part": 2}, {"melody_part": "cello"}, {"ignore_part": "Melody"}])
def test_the_user_decides(convert, options):
    source = midi(TUNE, LOW_LINE, names=["Melody", "Violoncello"])
    assert melody(convert(source, **options)) == onsets_and_classes(LOW_LINE)


def test_an_unknown_part_lists_the_known_ones(convert):
    with pytest.raises(InputError, match="the parts are 1 Flute, 2 Piano"):
        convert(midi(TUNE, HARMONY, names=["Flute", "Piano"]), melody_part="Tuba")


def test_chords_are_written_where_they_change(convert):
    assert symbols(convert(midi(TUNE, HARMONY))) == "C F C F C G C F C G C F G C".split()


SEVENTHS = blocks([(48, 55, 59, 64), (45, 55, 60, 64), (47, 57, 62, 65), (40, 56, 59, 62), AM, (43, 55, 60, 62), G, C])
INVERSIONS = blocks([C, (47, 55, 62, 67), AM, (40, 55, 60, 67), F, C, G, C])


def test_sevenths_suspensions_and_inversions(convert):
    assert symbols(convert(midi(SEVENTHS, programs=[0]))) == "Cmaj7 Am7 Bm7b5 E7 Am Gsus4 G C".split()
    assert symbols(convert(midi(INVERSIONS, programs=[0]))) == "C G/B Am C/E F C G C".split()
    assert symbols(convert(midi(INVERSIONS, programs=[0]), chords="simple")) == "C G Am C F C G C".split()


def test_a_walking_bass_is_not_a_string_of_inversions(convert):
    assert not any("/" in name for name in symbols(convert(EXAMPLES / "band.mid")))


def test_a_chord_may_change_inside_a_held_note(convert):
    sheet = convert(midi(line([72] * 4, 4), blocks([C, F] * 4, 2)))
    assert symbols(sheet) == ["C", "F"] * 4
    assert [len(bar.symbols) for bar in sheet.page.bars] == [1] * 4


def test_a_sources_own_symbols_are_kept(convert):
    flat_nine = (
        "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter><degree-type>add</degree-type></degree>"
    )
    root = "<root><root-step>B</root-step><root-alter>-1</root-alter></root>"
    bars = [
        f"<harmony>{root}<kind>dominant</kind><bass><bass-step>D</bass-step></bass>{flat_nine}</harmony>" + n("C4", 4),
        f"<harmony>{root}<kind>none</kind></harmony>" + n("E4", 4),
    ]
    sheet = convert(musicxml(bars))
    assert symbols(sheet) == ["Bb7b9/D", "N.C."]
    assert sheet.chords[0][1].harte == "Bb:7(b9)/3"
    assert symbols(convert(sheet.render())) == symbols(sheet)
    assert tree(sheet).find(".//inversion") is None


def test_a_part_name_may_be_typed_with_combining_accents(convert):
    sheet = convert(midi(TUNE, LOW_LINE, names=["Piano", "Flûte"]), melody_part="Flu\u0302te")
    assert melody(sheet) == onsets_and_classes(LOW_LINE)


def test_words_that_an_importer_hung_on_the_bass_guitar_do_not_make_it_the_tune(convert):
    tune = [n("C5") + n("C5") + n("G5") + n("G5"), n("A5") + n("A5") + n("G5", 2)] * 2
    bass = [n("C2", 2, "<lyric><text>la</text></lyric>") * 2] * 4
    assert {note.source_part for note in convert(musicxml(tune, bass)).notes} == {0}


INNER_VOICE = [(at + 0.5, 0.5, 64 if pitch > 76 else 60) for at, _, pitch in TUNE]


@pytest.mark.parametrize(("names", "options"), [((), {"melody_part": "1"}), (["Melody"], {})])
def test_a_right_hand_gives_its_tune_without_its_inner_voice(convert, names, options):
    source = midi(TUNE + INNER_VOICE, HARMONY, programs=(0, 0), names=names)
    assert melody(convert(source, **options)) == WANTED


def test_a_model_that_cannot_rest_takes_the_top_line_of_several_voices():
    sheet = score2lead.convert(midi(TUNE + INNER_VOICE, HARMONY), "skyline", melody_part="1")
    assert melody(sheet) == onsets_and_classes(sorted(TUNE + INNER_VOICE))


def test_a_keyboard_that_was_split_at_one_key_gives_the_same_tune(convert):
    notes = moved(TUNE, semitones=-12) + moved(ARPEGGIOS, semitones=-12)
    hands = [[note for note in notes if (note[2] > 62) == is_right] for is_right in (True, False)]
    assert melody(convert(midi(*hands, programs=(0, 0)))) == WANTED
