import zipfile
from contextlib import suppress
from io import BytesIO

import music21
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import musicxml, rows
from scores import xml_note as n

from score2lead import InputError, limits
from score2lead.read import read_score

OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'
CLEAN = musicxml([n("C4", 2) + n("E4", 2), n("G4", 4)], header="<movement-title>Déjà</movement-title>")


def ending(number, bar):
    marks = [f'<barline><ending number="{number}" type="{kind}"/></barline>' for kind in ("start", "stop")]
    return marks[0] + bar + marks[1]


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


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
