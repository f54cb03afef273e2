import zipfile
from contextlib import suppress
from io import BytesIO

import music21
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import direction, harmony, musicxml, rows
from scores import xml_note as n

from score2lead import InputError, limits
from score2lead.read import read_score
from score2lead.read.song import read_song
from score2lead.score import Score

OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'
SEGNO, CODA = direction("<segno/>"), direction("<coda/>")
CLEAN = musicxml([n("C4", 2) + n("E4", 2), n("G4", 4)], header="<movement-title>Déjà</movement-title>")


def ending(number, bar):
    marks = [f'<barline><ending number="{number}" type="{kind}"/></barline>' for kind in ("start", "stop")]
    return marks[0] + bar + marks[1]


def words(text):
    return direction(f"<words>{text}</words>")


def zipped(files):
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("work", ["bach/bwv66.6", "bach/bwv7.7", "corelli/opus3no1/1grave"])
def test_agrees_with_music21(work):
    path = music21.corpus.getWork(work)
    oracle = music21.converter.parse(path, forceSource=True).expandRepeats().stripTies()
    wanted = {
        (round(float(note.offset), 4), round(float(note.quarterLength), 4), pitch.midi)
        for note in oracle.flatten().notes
        for pitch in note.pitches
    }
    assert set(rows(read_score(path.read_bytes()))) == wanted


@given(st.lists(st.tuples(st.sampled_from("CDEFGAB"), st.integers(1, 9)), min_size=1, max_size=12))
def test_ties_across_bar_lines_are_joined(notes):
    beats = [
        n(f"{name}4", 1, '<tie type="stop"/>' * (beat > 0) + '<tie type="start"/>' * (beat < length - 1))
        for name, length in notes
        for beat in range(length)
    ]
    score = read_score(musicxml(["".join(beats[at : at + 4]) for at in range(0, len(beats), 4)]))
    assert score.notes["duration"].tolist() == [length for _, length in notes]


@given(
    st.sampled_from(["<duration>2", "<step>E", "<octave>4", "<fifths>0", "<beats>4", "<divisions>1"]),
    st.text("-019.eax ", max_size=6),
)
def test_any_value_gives_a_score_or_our_error(field, value):
    with suppress(InputError):
        assert len(read_score(CLEAN.replace(field.encode(), (field[:-1] + value).encode())).notes)


A, B, C, D = (n(name, 4) for name in ("A4", "B4", "C4", "D4"))


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([A, B + CLOSE, C], "ABABC"),
        ([A, OPEN + B + CLOSE.replace("/>", ' times="3"/>'), C], "ABBBC"),
        ([A + CLOSE, B + CLOSE], "AABB"),
        ([A, ending(1, B + CLOSE), ending(2, C), D], "ABACD"),
        ([A, ending("1, 2", B + CLOSE), ending(3, C)], "ABABAC"),
        ([A, ending(1, B + CLOSE), C, D + CLOSE], "ABACDCD"),
        ([A + CLOSE, B + '<sound fine="yes"/>', C + '<sound dacapo="yes"/>'], "AABCAB"),
        ([A + words("Fine"), B + words("D.C. al Fine")], "ABA"),
        ([A, ending(1, B + CLOSE), ending(2, C + words("Fine")), D + words("Da Capo")], "ABACDAC"),
        (
            [A, '<sound segno="s"/>' + B + '<sound tocoda="c"/>', C + '<sound dalsegno="s"/>', '<sound coda="c"/>' + D],
            "ABCBD",
        ),
        ([A, ending("1-3", B + CLOSE), ending(4, C)], "ABABABAC"),
        ([A, ending(" ", B + CLOSE).replace('start"/>', 'start">1.-2.</ending>'), ending(3, C)], "ABABAC"),
        ([A, '<sound forward-repeat="yes"/>' + B + CLOSE], "ABB"),
        ([A, words("D.S. only") + B, words("D.C. 2nd time tacet") + C], "ABC"),
        ([A, OPEN + B + CLOSE.replace("/>", ' after-jump="yes"/>'), C + words("D.C.")], "ABBCABBC"),
        ([A, OPEN + B + CLOSE, C + words("D.C. (con rep.)")], "ABBCABBC"),
        (['<sound segno="x"/>' + A, '<sound segno="y"/>' + B, C + '<sound dalsegno="y"/>'], "ABCBC"),
        ([SEGNO + A, B + words("D.S."), SEGNO + C, D + words("D.S.S.")], "ABABCDCD"),
        ([A + CODA, B + words("D.C. al Coda"), CODA + C], "ABAC"),
        ([A + CODA, B + words("D.C.alCoda"), CODA + C], "ABAC"),
        ([A, ending(1, B), C + CLOSE, ending(2, D)], "ABCAD"),
        ([A, ending(1, B + CLOSE), ending(2, C), D + CLOSE], "ABACDD"),
        ([A, ending(1, B + CLOSE), ending(3, C)], "ABAC"),
        ([A, ending(2, B + CLOSE), ending(2, C)], "ABAC"),
        ([A, ending(1, B), ending(2, C)], "ABAC"),
        ([A + CLOSE, ending(2, B), C], "AABC"),
        ([A, ending(1, B + CLOSE), ending(2, C + words("D.C.") + "</measure><measure>" + D)], "ABACACD"),
        ([A + words("Fine"), B + words("D.C. al Fine"), C], "ABCA"),
    ],
)
def test_repeats_and_jumps(bars, played):
    names = {69: "A", 71: "B", 60: "C", 62: "D"}
    assert "".join(names[pitch] for *_, pitch in rows(read_score(musicxml(bars)))) == played


def test_transposing_parts_sound_at_concert_pitch():
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    score = read_score(musicxml([n("C5", 4)], fifths=2, attributes=clarinet))
    assert score.notes[["pitch", "spelling"]].tolist() == [(70, -2)]
    assert score.keys[0][1].fifths == 0


def test_a_pickup_stays_short_and_a_split_bar_is_joined():
    score = read_score(musicxml([n("G4"), A, n("C4", 3) + CLOSE, n("G4"), B]))
    assert score.bars["length"].tolist() == [1, 4, 4, 4, 4, 4]


def test_a_short_part_does_not_drift():
    assert rows(read_score(musicxml([n("C4", 3), D], [A, B])))[2:] == [(4, 4, 62), (4, 4, 71)]


def test_each_pass_sings_its_own_verse():
    verses = "".join(f'<lyric number="{verse}"><text>v{verse}</text></lyric>' for verse in (1, 2, 3))
    lyrics = read_score(musicxml([n("C4", 4, verses) + CLOSE])).lyrics
    assert [(each.onset, each.text, each.line) for each in lyrics] == [(0, "v1", 0), (4, "v2", 0), (4, "v3", 1)]


def test_percussion_grace_and_cue_notes_are_not_notes():
    drum = "<note><unpitched/><duration>1</duration></note>"
    score = read_score(musicxml([n("D4").replace("<note>", "<note><grace/>") + A], [drum + n("E4", 3, "<cue/>")]))
    assert (rows(score), len(score.drums)) == ([(0, 4, 69)], 1)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + CLEAN,
        b"\r\n" + CLEAN.replace(b"><", b">\r\n<"),
        CLEAN.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        b"\xfe\xff" + CLEAN.decode().replace("UTF-8", "UTF-16").encode("utf-16-be"),
        CLEAN.decode().encode("utf-16"),
        CLEAN.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        zipped({"META-INF/container.xml": "<container><broken", "score.xml": CLEAN}),
        zipped({"META-INF/container.xml": '<rootfile full-path="b.xml"/>', "a.xml": b" " * 9999, "b.xml": CLEAN}),
    ],
    ids="bom crlf utf-16 utf-16-be resaved-as-utf-16 latin-1 bad-container several-files".split(),
)
def test_ways_of_saving_give_the_same_score(data):
    score = read_score(data)
    assert (rows(score), score.title) == ([(0, 2, 60), (2, 2, 64), (4, 4, 67)], "Déjà")


def test_symbols_stacked_on_one_note_share_it():
    stacked = "".join(
        f"<harmony><root><root-step>{step}</root-step></root><kind>major</kind></harmony>" for step in "CFG"
    )
    assert [(at, chord.name) for at, chord in read_score(musicxml([stacked + A])).chords] == [
        (0, "C"),
        (2, "F"),
        (3, "G"),
    ]


def test_a_broken_chord_is_tied_into_its_held_chord():
    start, stop = '<tie type="start"/>', '<tie type="stop"/>'
    bar = n("C4", 1, start) + n("E4", 1, start) + n("C4", 2, stop) + n("E4", 2, stop, chord=True)
    assert rows(read_score(musicxml([bar]))) == [(0, 4, 60), (1, 3, 64)]


def degree(value, alter, action):
    fields = (
        f"<degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter><degree-type>{action}</degree-type>"
    )
    return f"<degree>{fields}</degree>"


@pytest.mark.parametrize(
    ("symbol", "name", "harte"),
    [
        (harmony("G", "suspended-fourth", degree(7, 0, "add")), "G7sus4", "G:sus4(b7)"),
        (harmony("D", "dominant", degree(3, 0, "subtract") + degree(4, 0, "add")), "D7sus4", "D:sus4(b7)"),
        (harmony("C", "dominant", degree(5, 1, "alter")), "C7#5", "C:7(*5,#5)"),
        (harmony("C", "dominant", degree(5, -1, "add")), "C7b5", "C:7(*5,b5)"),
        (harmony("C", "minor-seventh", degree(5, -1, "alter")), "Cm7b5", "C:hdim7"),
        (harmony("C", "major", "<inversion>1</inversion>"), "C/E", "C:maj/3"),
        (harmony("C", "other").replace("<kind>", '<kind text="m9">'), "Cm9", "C:min9"),
        (harmony("C", "other").replace("<kind>", '<kind text="alt">'), "Calt", "C:maj"),
        (harmony("C", "other", degree(3, -1, "add") + degree(5, 0, "add")), "Cm", "C:min"),
        (harmony("C", "maj69"), "C69", "C:maj6(9)"),
    ],
    ids=lambda value: value[:12] if len(value) < 20 else "",
)
def test_chord_symbols(symbol, name, harte):
    ((_, chord),) = read_score(musicxml([symbol + A])).chords
    assert (chord.name, chord.harte) == (name, harte)


@pytest.mark.parametrize(
    "slashes",
    [
        n("B4", 2, "<notehead>slash</notehead>") * 2,
        '<attributes><measure-style><slash type="start"/></measure-style></attributes>' + B,
    ],
    ids=["heads", "style"],
)
def test_slashes_are_not_notes(slashes):
    assert rows(read_score(musicxml([A, slashes]))) == [(0, 4, 69)]


@pytest.mark.parametrize(
    ("bar", "length"),
    [(C + n("r"), 4), (n("r") + C, 4), (n("r", 6), 4), (C + n("D4"), 5)],
    ids="last first whole none".split(),
)
def test_a_surplus_rest_keeps_the_meter(bar, length):
    assert read_score(musicxml([A, A, A], [C, bar, C])).bars["length"].tolist() == [4, length, 4]


def test_a_transposition_for_one_staff_moves_that_staff():
    lower = '<transpose number="2"><chromatic>0</chromatic><octave-change>-1</octave-change></transpose>'
    bar = n("A4", 4, "<staff>1</staff>") + "<backup><duration>4</duration></backup>" + n("C4", 4, "<staff>2</staff>")
    assert read_score(musicxml([bar], attributes=f"<staves>2</staves>{lower}")).notes["pitch"].tolist() == [48, 69]


def test_one_unpitched_instrument_leaves_the_others_pitched():
    kit = (
        '<midi-instrument id="bells"/><midi-instrument id="drum"><midi-unpitched>39</midi-unpitched></midi-instrument>'
    )
    bars = [n("C5", 4, '<instrument id="bells"/>'), n("C5", 4, '<instrument id="drum"/>')]
    score = read_score(musicxml(bars).replace(b"</part-name>", b"</part-name>" + kit.encode()))
    assert (rows(score), len(score.drums)) == ([(0, 4, 72)], 1)


def test_a_syllable_on_a_tied_note_reaches_the_sheet(convert):
    held = n("C5", 2, '<tie type="start"/><lyric><text>one</text></lyric>')
    source = musicxml([held + n("C5", 2, '<tie type="stop"/><lyric number="2"><text>two</text></lyric>')])
    assert [[each.text for each in symbol.lyrics] for symbol in convert(source).page.bars[0].symbols] == [
        ["one"],
        ["two"],
    ]


def test_the_line_breaks_of_an_imported_karaoke_file_are_not_sung():
    notes = [n("C4", 1, f"<lyric><text>{text}</text></lyric>") for text in ("\\Twin", "kle", "/and/or", "/")]
    assert [each.text for each in read_score(musicxml(["".join(notes)])).lyrics] == ["Twin", "kle", "and/or", "/"]


def test_a_hyphen_that_is_typed_inside_a_word_is_not_printed_twice():
    typed = [("begin", "e -"), ("middle", "-\xa0ter"), ("single", "–\xa0nal"), ("single", "say –")]
    notes = [n("C4", 1, f"<lyric><syllabic>{place}</syllabic><text>{text}</text></lyric>") for place, text in typed]
    assert [each.text for each in read_score(musicxml(["".join(notes)])).lyrics] == ["e", "ter", "nal", "say –"]


def test_a_typed_extender_and_a_spaced_elision_are_tidied():
    typed = ["<text>you___</text>", "<text>que</text><text>‿</text><text>em</text>", "<text>_</text>"]
    source = musicxml(["".join(n("C4", 1, f"<lyric>{each}</lyric>") for each in typed)])
    assert [each.text for each in read_score(source).lyrics] == ["you", "que‿em", "_"]


def test_a_lyric_for_one_pass_is_sung_on_that_pass():
    lyrics = read_score(musicxml([n("C4", 4, '<lyric time-only="2"><text>again</text></lyric>') + CLOSE])).lyrics
    assert [(each.onset, each.text) for each in lyrics] == [(4, "again")]


@pytest.mark.parametrize(
    ("text", "bar", "feel"),
    [
        ("Medium Swing", 0, "Swing"),
        ("(shuffle)", 1, "Swing"),
        ("Swing 16ths", 0, "Swing 16ths"),
        ("no swing", 0, ""),
        ("Swing low", 0, ""),
        ("Swing", 2, ""),
    ],
)
def test_swing_is_read_from_the_opening_words(text, bar, feel):
    assert read_score(musicxml([A] * bar + [direction(f"<words>{text}</words>") + A])).feel == feel


@pytest.mark.parametrize(("remark", "bars"), [("take repeats", 6), ("take care", 5)])
def test_words_beside_a_jump_have_its_repeats_taken(remark, bars):
    repeated = A + '<barline><repeat direction="backward"/></barline>'
    last = direction(f"<words>{remark}</words>") + A + direction("<words>D.C.</words>")
    assert len(read_score(musicxml([repeated, last])).bars) == bars


@pytest.mark.parametrize(("text", "names"), [("♭7maj7", ["C"]), ("N.C.", ["C", None])])
def test_a_number_that_musescore_saved_beside_its_chord_is_no_silence(text, names):
    beside = harmony("C", "none").replace("<kind>", f'<kind text="{text}">')
    assert [chord and chord.name for _, chord in read_score(musicxml([harmony("C") + beside + A])).chords] == names


def test_a_file_name_is_no_title():
    header = "<work><work-title>Air</work-title></work><movement-title>air 2.mxl</movement-title>"
    assert read_score(musicxml([A], header=header)).title == "Air"


def test_swing_mode_and_an_untyped_title_are_read():
    credits = "".join(
        f'<credit page="1"><credit-words font-size="{size}">{text}</credit-words></credit>'
        for size, text in ((10, "Anon"), (24, "Air"))
    )
    swing = "<sound><swing><first>2</first><second>1</second><swing-type>16th</swing-type></swing></sound>"
    score = read_score(musicxml([swing + A], header=credits).replace(b"</fifths>", b"</fifths><mode>aeolian</mode>"))
    assert (score.title, score.feel, score.keys[0][1].name) == ("Air", "Swing 16ths", "A minor")


def test_timewise():
    bars = "".join(
        f'<measure><part id="a">{one}</part><part id="b">{two}</part></measure>' for one, two in ((A, C), (B, D))
    )
    score = read_score(f"<score-timewise>{bars}</score-timewise>".encode())
    assert score.notes[["pitch", "part"]].tolist() == [(60, 1), (69, 0), (62, 1), (71, 0)]


def test_entities_are_never_resolved(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    doctype = f'<!DOCTYPE score-partwise [<!ENTITY a "INNER"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    data = CLEAN.replace(b"<score-p", doctype.encode() + b"<score-p", 1).replace("Déjà".encode(), b"Song&a;&b;")
    assert read_score(data).title == "Song"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN[:-40], "damaged"),
        (zipped({"a.xml": CLEAN})[:-30], "damaged"),
        (zipped({"a.txt": "hello"}), "no MusicXML"),
        (musicxml([n("r", 4)]), "no notes"),
        (musicxml([A + CLOSE.replace("/>", ' times="999999"/>')]), "repeats unfolded"),
        (musicxml([n("C4", 10**8)]), "quarter notes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_score(data)


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "XML_BYTES", 10_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_score(zipped({"a.xml": CLEAN + b" " * 20_000}))


@pytest.mark.parametrize(
    ("bars", "cause"),
    [
        ([A, "<a/>" * 1_100_000], "4,194,304 bytes of XML in one bar"),
        ([A, *["<a/>" * 1000] * 400], "300,120 XML tags and attributes for 1 notes"),
        ([A, *['<a b="" c="" d=""/>' * 1000] * 100], "XML tags and attributes"),
    ],
    ids=["one bar", "many bars", "attributes"],
)
def test_a_small_archive_of_many_tags_is_refused(bars, cause):
    with pytest.raises(InputError, match=cause):
        read_score(zipped({"a.xml": musicxml(bars)}))


def test_a_lead_sheet_too_long_to_hold_whole_is_read_as_a_score(monkeypatch):
    source = musicxml([harmony("C") + A] * 8)
    assert not isinstance(read_song(source), Score)
    monkeypatch.setattr(limits, "LEAD_SHEET_TAGS", 100)
    assert len(read_song(source).notes) == 8
