"""Lyrics, titles and names in MIDI files."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import HARMONY, TUNE, line, meta, midi, part, smf

from score2lead import OptionError
from score2lead.read import read_score

TEXT, NAME, INSTRUMENT, LYRIC, PREFIX = 1, 3, 4, 5, 0x20


def events(kind, texts, codec="utf-8", step=1):
    return [(index * step, meta(kind, text.encode(codec))) for index, text in enumerate(texts)]


def sung(score):
    """With / for a new line and // for a new verse."""
    signs = {"": "", "line": "/ ", "verse": "// "}
    return "".join(signs[each.opens] + each.text + ("-" if each.continues else " ") for each in score.lyrics).strip()


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (TEXT, "@TStar|\\Twin|kle|/lit|tle| star|\\now"),
        (LYRIC, "Twin|kle \r|lit|tle |star \r|\n|now "),
        (LYRIC, "Twin|kle \r\n|lit|tle |star \r\n|\r\n|now "),
        (LYRIC, "Twin-|kle\n|lit|-tle|star\n\n|now"),
        (LYRIC, "\\Twin|kle|%Am7|/lit|tle| star|\\now"),
        (LYRIC, "<Twin|kle^/|>lit|tle%|star^/|<now^"),
        (LYRIC, "{@LATIN}|{#TITLE=Star}{#}Twin|kle\\r|lit|tle\\t|star[ho|shi] \\n|now "),
        (LYRIC, "(c) 1999 Someone|Twin|kle \r|lit|tle |star\n|now "),
    ],
    ids="karaoke rp-017 windows hyphens karaoke-in-lyrics xf rp-026 notice".split(),
)
def test_each_way_of_marking_words_lines_and_verses(kind, texts):
    score = read_score(midi(TUNE, extra=events(kind, texts.split("|"))))
    assert sung(score) == "// Twin-kle / lit-tle star // now"


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ("a |good |nig|h|t |to|o ", "a good night to-o"),
        ("it's |fun |Y|M|C|A ", "it's fun Y-M-C-A"),
        ("sa|n |ni|n ", "sa-n ni-n"),
    ],
)
def test_a_consonant_that_only_lights_up_later_is_no_syllable(texts, words):
    assert sung(read_score(midi(TUNE, extra=events(LYRIC, texts.split("|"))))) == words


def test_a_line_that_abc2midi_starts_inside_a_word_waits_for_the_next_word():
    texts = "@KMIDI|/Twin|kle|/ lit|/tle| star|/ how| I"
    assert sung(read_score(midi(TUNE, extra=events(TEXT, texts.split("|"))))) == "// Twin-kle / lit-tle / star / how I"


def test_credits_that_are_spelled_out_like_the_words_are_not_sung():
    opening, words = "THE |BAND\r|All |rights| re|served\r|*|*|*\r|", "Twin|kle \r|lit|tle \r|star \r|"
    score = read_score(midi(TUNE, extra=events(LYRIC, (opening + words + "se|quenced |by |me").split("|"))))
    assert sung(score) == "/ Twin-kle / lit-tle / star"


def test_verses_that_share_their_notes():
    verses = (
        events(LYRIC, ["1."]) + events(LYRIC, ["Twin-", "kle", "lit-", "tle"]) + events(LYRIC, ["When", "the", "sun"])
    )
    score = read_score(midi(TUNE, extra=verses))
    assert (sung(score), [each.line for each in score.lyrics]) == ("Twin-kle lit-tle When the sun", [0] * 4 + [1] * 3)


def stacked(stacks):
    texts = [(at / 4, meta(LYRIC, f"{text} ".encode())) for at, stack in enumerate(stacks) for text in stack]
    lyrics = read_score(midi(TUNE, extra=texts)).lyrics
    return [[each.text for each in lyrics if each.line == line] for line in sorted({each.line for each in lyrics})]


def verse(stem, length=14):
    return [f"{stem}{at}" for at in range(length)]


@pytest.mark.parametrize(("passes", "lines"), [(1, ["a", "b", "c"]), (2, ["ab", "c"]), (3, ["abc"]), (4, ["abca"])])
def test_each_pass_of_a_repeat_sings_the_next_of_its_stacked_verses(passes, lines):
    stacks = list(zip(*map(verse, "abc")))
    assert stacked(stacks * passes) == [[text for stem in line for text in verse(stem)] for line in lines]


def test_every_verse_has_the_shared_lines_and_only_the_first_its_spare_syllable():
    a, b, shared = verse("a"), verse("b"), verse("la", 4)
    stacks = [*zip(a[:3], b[:3]), ("spare",), *zip(a[3:7], b[3:7]), *zip(shared), *zip(a[7:], b[7:]), ("end",)]
    first, second = [*a[:3], "spare", *a[3:7], *shared, *a[7:], "end"], [*b[:7], *shared, *b[7:], "end"]
    assert stacked(stacks * 2) == [first + second]


def test_a_line_that_each_verse_sings_twice_is_no_repeat():
    a, b = verse("a", 8), verse("b", 8)
    assert stacked(list(zip(a, b)) * 2) == [a * 2, b * 2]


def test_verses_that_music21_joined_in_one_event():
    score = read_score(midi(TUNE, extra=events(LYRIC, ["dream\nlong", "of\nfor", "Jean\nJean", "with\nand"])))
    assert sung(score) == "dream of Jean with long for Jean and"
    assert [each.line for each in score.lyrics] == [0] * 4 + [1] * 4


def test_fingerings_are_not_lyrics():
    assert not read_score(midi(TUNE, extra=events(LYRIC, ["5", "2", "1", "1,4"]))).lyrics


def test_escaped_signs_are_sung():
    score = read_score(midi(TUNE, extra=events(LYRIC, ["{@LATIN}a ", "\\[b\\] ", "c\\\\ ", "and/or ", "<hum> "])))
    assert sung(score) == "a [b] c\\ and/or <hum>"


def test_a_title_tag_may_stand_in_a_tracks_name():
    assert read_score(midi(TUNE, extra=[(0, meta(NAME, b"@TLittle Star"))])).title == "Little Star"


def test_xf_chunks():
    def chunk(name, track):
        return name + smf([track])[18:]

    header = chunk(b"XFIH", events(TEXT, ["XFln:L1:Star:Trad.:Jane Taylor:::"]))
    score = read_score(midi(TUNE) + header + chunk(b"XFKM", events(LYRIC, ["Twin", "kle^", "lit", "tle^"])))
    assert (sung(score), score.title, score.composer) == ("Twin-kle lit-tle", "Star", "Trad.")
    assert len(read_score(midi(TUNE) + b"XFKM" + struct.pack(">I", 99)).notes) == len(TUNE)


def test_whole_lines_are_spread_over_the_singers_notes():
    lines = events(LYRIC, ["Twinkle twinkle little star\r", "How I wonder what you are\r"], step=8)
    score = read_score(midi(line([84, 88] * 32, 0.5), HARMONY, TUNE, extra=lines))
    assert sung(score) == "// Twinkle twinkle little star / How I wonder what you are"
    assert [each.onset for each in score.lyrics] == [0, 2, 4, 6, 8, 9, 10, 12, 13, 14]


def test_a_line_without_spaces_goes_by_the_character():
    score = read_score(midi(TUNE, extra=events(LYRIC, ["一闪一闪亮晶晶", "满天都是小星星"], step=8)))
    assert [each.onset for each in score.lyrics] == [at for at, *_ in TUNE[:14]]


@given(st.lists(st.lists(st.text("abcé", min_size=1, max_size=9), min_size=3, max_size=40), min_size=2, max_size=6))
def test_no_word_of_a_line_is_lost(lines):
    lyrics = read_score(midi(TUNE, extra=events(LYRIC, map(" ".join, lines), step=7), names=["é" * 9])).lyrics
    assert [each.text for each in lyrics] == [word for words in lines for word in words]
    assert [each.onset for each in lyrics] == sorted(each.onset for each in lyrics)


@pytest.mark.parametrize(("kind", "step"), [(TEXT, 4), (LYRIC, 0)])
def test_comments_are_not_lyrics(kind, step):
    assert not read_score(
        midi(TUNE, extra=events(kind, ["Play this softly", "and then with more force"], step=step))
    ).lyrics


@pytest.mark.parametrize(
    ("codec", "words"),
    [
        ("utf-8", "Étoile ★"),
        ("cp1252", "Ah ! vous dirai-je, mère chérie"),
        ("cp1252", "Vem kan segla förutan vind, vem kan ro utan åror"),
        ("cp1250", "Wlazł kotek na płotek i mruga, ładna to piosenka niedługa"),
        ("cp1250", "Skákal pes přes oves, přes zelenou louku, šel za ním myslivec"),
        ("cp1251", "Во поле берёза стояла"),
        ("koi8-r", "Во поле береза стояла, во поле кудрявая стояла"),
        ("cp1253", "Φεγγαράκι μου λαμπρό, φέγγε μου να περπατώ"),
        ("cp1254", "Üsküdar'a gider iken aldı da bir yağmur"),
        ("cp1255", "הבה נגילה הבה נגילה ונשמחה"),
        ("cp932", "荒城の月 メロディー"),
        ("gbk", "一闪一闪小星星"),
        ("cp949", "아리랑 아리랑 아라리요"),
    ],
)
def test_text_encodings(codec, words):
    assert read_score(midi(TUNE, extra=events(NAME, [words + "\0"], codec))).title == words


def test_a_given_encoding_settles_what_cannot_be_guessed():
    data = midi(TUNE, extra=events(NAME, ["Žluťoučký"], "cp852"))
    assert read_score(data, "cp852").title == "Žluťoučký"
    for name in ("klingon", "base64", "idna"):
        with pytest.raises(OptionError, match="--encoding"):
            read_score(data, name)


def named(name, notes=(), channel=0):
    return part(notes, channel, name=name.encode())


@pytest.mark.parametrize(
    ("first", "playing", "last", "title"),
    [
        ("Piano Man", ["Flute", "Piano"], [], "Piano Man"),
        ("Tempo Track", ["Flute", "Piano"], ["-----", "Evening Star", "by Someone"], "Evening Star"),
        ("", ["Unchained Melody"] * 2, [], "Unchained Melody"),
        ("", ["Evening Star", "Piano 2"], [], "Evening Star"),
        ("Count-in", ["Fat Bass", "Piano"], ["Click 4/4", "Muted Trumpet"], ""),
        ("Copyright 1999 Someone", ["Eliot", "Piano"], [], ""),
        ("Atmosphere", ["Flute", "Strings"], [], ""),
        ("untitled", ["Acoustic Grand Piano"] * 2, ["Sequenced by", "Jo Someone"], ""),
        ("Track 1", ["Warm Glow", "Cold Shimmer"], [], ""),
    ],
)
def test_titles(first, playing, last, title):
    players = [named(name, notes, channel) for channel, (name, notes) in enumerate(zip(playing, (TUNE, HARMONY)))]
    score = read_score(smf([named(first), *players, *map(named, last)]))
    assert score.title == title
    assert [each.name for each in score.parts] == ["" if name == title else name for name in playing]


@pytest.mark.parametrize(
    ("own", "file", "title"),
    [
        ("ya2", "Homage", "Homage"),
        ("homage", "0412", "homage"),
        ("Old_Town", "Homage", "Old Town"),
        ("Old Folks At Hom", "Old_Folks_at_Home", "Old Folks at Home"),
        ("Old Folks At Sea", "Old_Folks_at_Home", "Old Folks At Sea"),
    ],
)
def test_a_working_name_gives_way_to_a_better_file_name(convert, tmp_path, own, file, title):
    (path := tmp_path / f"{file}.mid").write_bytes(midi(TUNE, extra=events(NAME, [own])))
    assert convert(path).chart.title == title


def test_a_file_name_becomes_a_title_without_its_underscores(convert, tmp_path):
    (tmp_path / "Evening_Star.mid").write_bytes(midi(TUNE))
    assert convert(tmp_path / "Evening_Star.mid").chart.title == "Evening Star"


@pytest.mark.parametrize(("name", "title", "part_name"), [("Evening Star", "Evening Star", ""), ("Oboe", "", "Oboe")])
def test_the_name_of_a_single_track(name, title, part_name):
    score = read_score(smf([named(name, TUNE)], kind=0))
    assert (score.title, score.parts[0].name) == (title, part_name)


def test_channel_prefixes_name_the_parts_of_one_track():
    labels = [(NAME, b"Evening Star"), (PREFIX, b"\0"), (NAME, b"Vocal"), (PREFIX, b"\1"), (INSTRUMENT, b"Organ")]
    score = read_score(smf([[(0, meta(*label)) for label in labels] + part(TUNE) + part(HARMONY, 1)], kind=0))
    assert (score.title, [each.name for each in score.parts]) == ("Evening Star", ["Vocal", "Organ"])


def test_comments_before_a_karaoke_text_are_not_sung():
    comments = [(0, meta(TEXT, text)) for text in (b"@KMIDI KARAOKE FILE", b"notes/lyric track", b" key signature")]
    words = events(TEXT, ["/Twin", "kle", " lit", "tle", " star"])
    assert sung(read_score(midi(TUNE, extra=comments + words))) == "Twin-kle lit-tle star"


def test_the_end_of_a_word_that_has_no_note_stays_with_its_start(convert):
    words = events(LYRIC, ["heart", "beat ", "drives ", "you ", "mad "], step=2)
    sheet = convert(midi(line([72, 74, 76, 77], [4, 2, 2, 4]), extra=words))
    assert [note.lyrics[0].text for note in sheet.notes] == ["heartbeat", "drives", "you", "mad"]
