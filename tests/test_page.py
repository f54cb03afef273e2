import re
from dataclasses import replace

import boxes
import pypdfium2
import pytest
from charts import chart_of, phrase, sheet_of, with_markers, with_words
from lxml import etree
from scores import EXAMPLES, HARMONY, TUNE, direction, harmony, meta, midi, musicxml, symbols, tree
from scores import xml_note as n

import score2lead
from score2lead import OutputError
from score2lead.chart import BEAT_SLASH, TICKS, Syllable
from score2lead.marks import words
from score2lead.pitches import Key
from score2lead.route import sections_from
from score2lead.symbols import chord_name, parse_chord
from score2lead.write import captions
from score2lead.write.captions import placed_captions
from score2lead.write.systems import Engraver, _bar_edges, _for_verovio


def long_song(sections):
    return [bar for seed in range(sections) for bar in phrase(20 + seed)]


def lines_of(sheet):
    starts = [index for index, bar in enumerate(sheet.page.bars) if bar.starts_line]
    return [end - start for start, end in zip(starts, [*starts[1:], len(sheet.page.bars)])]


def faults(sheet):
    return [fault for page in boxes.pages(sheet.render("pdf")) for fault in boxes.faults(page)]


def sung(chart, syllables):
    notes = [note._replace(lyrics=(each,) if each else ()) for note, each in zip(chart.notes, syllables)]
    return replace(chart, notes=(*notes, *chart.notes[len(notes) :]))


def test_sections_start_lines_of_four_bars_and_end_in_double_bars():
    sheet = sheet_of(long_song(3))
    assert lines_of(sheet) == [4] * 6
    assert tree(sheet).xpath("//measure[barline/bar-style='light-light']/@number") == ["8", "16"]


def test_the_pdf_breaks_its_lines_where_the_musicxml_does():
    sheet = sheet_of(long_song(5))
    numbers = re.findall(r"(?<![\w♭♯])\d+\b", boxes.text_of(boxes.pages(sheet.render("pdf"))[0]))
    assert numbers == tree(sheet).xpath("//measure[print/@new-system='yes']/@number")


@pytest.mark.parametrize(("bars", "is_stretched"), [(1, False), (2, True)])
def test_a_last_line_fills_the_width_unless_it_is_a_lone_bar(bars, is_stretched):
    page = sheet_of(phrase(20, 4 + bars)).page
    page = replace(page, bars=tuple(replace(bar, starts_line=at in (0, 4)) for at, bar in enumerate(page.bars)))
    first, last = (_bar_edges(system.image)[-1][1] for system in Engraver(page).systems(180, 7))
    assert (last > 0.9 * first) == is_stretched


@pytest.mark.parametrize("sections", [7, 9, 11])
def test_no_scrap_is_left_for_a_last_page(sections):
    sheet = sheet_of(long_song(sections), staff_size=7 if sections == 7 else None)
    last = boxes.pages(sheet.render("pdf"))[-1]
    assert len(re.findall(r"(?<![\w♭♯])\d+\b", boxes.text_of(last))) >= 4


def test_small_print_only_avoids_a_third_page():
    pages = [sheet_of([bar for seed in range(count) for bar in phrase(seed)], repeats=False).page for count in (14, 29)]
    assert [(page.page_count, page.staff_size == 5) for page in pages] == [(2, False), (2, True)]


def test_a_smaller_staff_saves_a_page():
    assert [len(boxes.pages(sheet_of(long_song(7), staff_size=size).render("pdf"))) for size in (7, None)] == [2, 1]


@pytest.mark.parametrize("name", ["song.mid", "band.mid", "piano.mid", "ensemble.mxl"])
def test_nothing_overprints_in_the_examples(convert, name):
    assert faults(convert(EXAMPLES / name)) == []


def test_nothing_overprints_on_a_crowded_page():
    chart = with_words(chart_of(long_song(2) * 2), ["strength"] * 16 + ["WWW"] * 16)
    names = ["F#m7b5/C", "Bbmaj9/D", "Ab7#9", "Dbm(maj7)"]
    crowded = replace(
        chart,
        title="A title that goes on " * 9,
        composer="Words by somebody with a very long name, and music by several more people " * 2,
        chords=tuple((beat * TICKS, parse_chord(names[beat % 4])) for beat in range(128)),
        bars=tuple(
            bar._replace(marker="A very long name for a section" * (index % 4 == 0))
            for index, bar in enumerate(chart.bars)
        ),
        marks=tuple((beat * TICKS, words("molto ritardando e diminuendo " * 2)) for beat in (3, 6, 7, 15)),
    )
    assert faults(sheet_of(crowded)) == []


def test_the_boxes_do_show_a_collision(monkeypatch):
    monkeypatch.setattr(captions, "_beside_the_others", lambda caption, *_: caption)
    chart = chart_of(long_song(1))
    assert faults(sheet_of(replace(chart, marks=((0, words("molto ritardando")), (TICKS, words("a tempo"))))))


def test_no_tie_is_drawn_through_a_first_ending_to_the_second():
    body = [*phrase(2, 11), ("C", [(0, 2, 64), (2, 3, 67)], True)]
    sheet = sheet_of([*body, ("G", [(1, 3, 62)], True), *phrase(3, 2), *body, ("C", [(1, 3, 60)], True)])
    assert [bar.symbols[0].tied_from for bar in sheet.page.bars if bar.navigation.ending] == [True, True]
    assert _for_verovio(sheet.page).xpath("//tie/@type") == ["start", "stop"]
    assert sheet.render("svg").count(b'class="tie"') == 2


def test_the_pdf_numbers_its_endings_as_the_musicxml_does():
    body, back, on = phrase(2, 7), phrase(3, 1), phrase(4, 1, lift=7)
    sheet = sheet_of([*(body + back) * 4, *body, *on, *phrase(5)])
    wanted = tree(sheet).xpath("//ending/text()")
    assert (
        wanted == ["1.–4.", "5."] == re.findall(r"\d\.(?:–\d\.)?", boxes.text_of(boxes.pages(sheet.render("pdf"))[0]))
    )


def test_a_jump_that_takes_the_repeats_says_so_in_one_caption():
    verse, chorus = phrase(1, 16), phrase(2, 16)
    sheet = sheet_of([*verse * 2, *chorus, *phrase(3, 16), *verse * 2, *chorus, *phrase(4, 16)])
    assert "take repeats" in tree(sheet).xpath("//words/text()")
    assert re.findall(r">([^<]*take repeats[^<]*)<", sheet.render("svg").decode()) == ["D.C. al Coda (take repeats)"]


def test_the_number_of_times_stands_over_its_repeat_sign():
    bar = next(bar for bar in sheet_of(phrase(2, 4) * 4 + phrase(3)).page.bars if bar.navigation.plays)
    (caption,) = placed_captions([(bar, 10, 40)], 0, 100)
    assert (caption.text, caption.x + caption.width) == ("4x", pytest.approx(40))


def test_a_letter_that_no_font_has_names_a_font():
    with pytest.raises(OutputError, match=r"U\+10FFFD.*install Noto"):
        sheet_of(replace(chart_of(long_song(1)), title="\U0010fffd")).render("pdf")


def test_a_melisma_gets_an_extender_and_no_hyphen_leads_to_nothing():
    syllables = [Syllable("Glo", True), None, Syllable("ry", False), None, Syllable("be", False), Syllable("un", True)]
    lyrics = tree(sheet_of(sung(chart_of(phrase(2)), syllables))).xpath("//lyric")
    assert [(each.findtext("syllabic"), each.find("extend") is not None) for each in lyrics] == [
        ("begin", False),
        ("end", True),
        ("single", False),
        ("single", False),
    ]


def test_paper_and_staff_size_reach_both_formats():
    sheet = sheet_of(long_song(1), paper="letter", staff_size=8)
    assert boxes.pages(sheet.render("pdf"))[0].get_size() == pytest.approx((612, 792), abs=0.5)
    assert tree(sheet).xpath("//millimeters/text() | //page-width/text()") == ["8", "1080"]


@pytest.mark.parametrize(("capo", "fret", "shapes"), [(3, 3, ["C", "F"]), ("auto", 1, ["D", "G"])])
def test_a_capo_gives_shapes_and_the_same_sound(convert, capo, fret, shapes):
    sheet = convert(midi(TUNE, HARMONY), transpose="Eb", capo=capo)
    assert symbols(sheet)[:2] == shapes
    assert f"{{capo: {fret}}}" in sheet.render("cho").decode()
    assert f">Capo {fret}<" in sheet.render("svg").decode()
    assert symbols(convert(sheet.render()))[:2] == ["Eb", "Ab"]


def test_chords_only_is_slashes_under_the_same_form(convert):
    full, plain = (convert(EXAMPLES / "song.mid", chords_only=flag) for flag in (False, True))
    assert {symbol.look for bar in plain.page.bars for symbol in bar.symbols} == {BEAT_SLASH}
    assert [(bar.label, bar.chords) for bar in plain.page.bars] == [(bar.label, bar.chords) for bar in full.page.bars]


@pytest.mark.parametrize("chords_only", [True, False])
def test_a_line_starts_with_its_chord(chords_only):
    page = sheet_of([("C", notes, True) for _, notes, _ in phrase(2)], chords_only=chords_only, repeats=False).page
    assert [len(bar.chords) for bar in page.bars] == [1, 0, 0, 0] * 2


def test_a_chord_that_lasts_only_a_bar_into_a_line_is_not_named_again():
    page = sheet_of([(name, notes, True) for name, (_, notes, _) in zip("CFCGGCFC", phrase(2))], repeats=False).page
    assert [len(bar.chords) for bar in page.bars] == [1, 1, 1, 1, 0, 1, 1, 1]


def test_a_chord_that_is_held_into_a_new_key_takes_its_name_there():
    chart = chart_of([("Ab", notes, True) for _, notes, _ in phrase(2)])
    bars = tuple(bar._replace(key=Key(-5) if at < 2 else Key(4, True)) for at, bar in enumerate(chart.bars))
    page = sheet_of(replace(chart, bars=bars), repeats=False).page
    assert [chord_name(chord) for bar in page.bars for _, chord in bar.chords][:2] == ["Ab", "G#"]


def test_numbers_count_from_the_key(convert):
    source = musicxml(
        [harmony("G") + n("G4", 4), harmony("E", "minor") + n("G4", 4), harmony("F", "dominant") + n("A4", 4)], fifths=1
    )
    sheet = convert(source, numbers=True)
    assert tree(sheet).xpath("//harmony[not(@print-object)]/kind/@text") == ["1", "6m", "♭7⁷"]
    assert b">6m<" in sheet.render("svg")
    assert symbols(convert(sheet.render())) == ["G", "Em", "F7"]


def test_simple_chords_change_at_most_twice_a_bar():
    names = ["Cmaj9/E", "Cmaj7", "Dm9", "G13"]
    chords = tuple(zip((0, TICKS, 2 * TICKS, round(2.5 * TICKS)), map(parse_chord, names)))
    sheet = sheet_of(replace(chart_of(phrase(2, 1)), chords=chords), chords="simple")
    assert [(at / TICKS, chord.name) for at, chord in sheet.chords] == [(0, "Cmaj7"), (2, "G7")]


def test_a_book_has_contents_and_bookmarks_in_the_order_given(convert, tmp_path):
    sheets = [convert(midi(TUNE, HARMONY), title=title) for title in ("Zebra #1", "Apple <&>")]
    book = pypdfium2.PdfDocument(score2lead.write_book(sheets, tmp_path / "Friday.pdf"))
    assert [(mark.get_title(), mark.get_dest().get_index()) for mark in book.get_toc()] == [
        ("Zebra #1", 1),
        ("Apple <&>", 2),
    ]
    assert " ".join(boxes.text_of(book[0]).split()) == "Friday Zebra #1 C major 2 Apple <&> C major 3"


def test_several_inputs_to_one_pdf_are_a_book_or_nothing(cli, tmp_path):
    for name in "ba":
        (tmp_path / f"{name}.mid").write_bytes(midi(TUNE, HARMONY))
    (tmp_path / "bad.mid").write_text("no")
    call = "convert", tmp_path / "b.mid", tmp_path / "a.mid", "-o", tmp_path / "set.pdf", "--title", "Friday"
    cli(*call, tmp_path / "bad.mid", status=1)
    assert not (tmp_path / "set.pdf").exists()
    cli(*call)
    book = pypdfium2.PdfDocument(tmp_path / "set.pdf")
    assert (book.get_metadata_value("Title"), [mark.get_title() for mark in book.get_toc()]) == ("Friday", ["b", "a"])
    assert "already exists" in cli(*call, status=1).messages[0]


def chordpro(sheet):
    return sheet.render("chordpro").decode().splitlines()


def test_the_signs_of_a_music_font_are_printed_as_letters(convert):
    marks = ["<dynamics><other-dynamics>più</other-dynamics><f/></dynamics>", "<words>\ue520 dolce \ue650</words>"]
    elided = "<lyric><text>e\ue551a</text></lyric>"
    sheet = convert(musicxml([harmony("C") + direction(each) + n("C5", 4, elided) for each in marks]))
    text = "".join(boxes.text_of(boxes.pages(sheet.render("pdf"))[0]).split())
    assert all(each in text for each in ("piùf", "pdolce", "e‿a"))


def test_the_accidentals_of_musescore_1_stay_among_the_words(convert):
    sheet = convert(musicxml([harmony("C") + direction("<words>B\ue10d or D\ue10cdim</words>") + n("C5", 4)]))
    assert tree(sheet).xpath("//words/text()") == ["B♭ or D♯dim"]


def test_chordpro_is_a_singers_sheet(convert):
    lines = chordpro(convert(EXAMPLES / "song.mid"))
    assert [line for line in lines if line.startswith(("{start_of_v", "{start_of_c", "{chorus", "{comment"))] == [
        "{comment: Intro}",
        "{start_of_verse: Verse 1}",
        "{start_of_chorus: Chorus}",
        "{start_of_verse: Verse 2}",
        "{chorus}",
        "{comment: Solo}",
        "{chorus}",
        "{comment: Outro}",
    ]
    assert "I'm [D]going to Lou'siana, my [A7]true love for to [D]see." in lines


def test_chordpro_puts_a_chord_on_a_pushed_syllable_and_between_phrases():
    bars = [("C", [(0, 2, 60), (3.5, 1.5, 62)], True), ("F", [], True), ("G", [], True), ("C", [(0, 4, 60)], True)]
    chart = sung(chart_of(bars), [Syllable(text, False) for text in ("one", "two", "three")])
    assert "[C]one [F]two [G] [C]three" in chordpro(sheet_of(chart))


def blocks_of(chart):
    return re.findall(r"start_of_(?:verse|chorus):? ?(.*)}", "\n".join(chordpro(sheet_of(chart))))


def with_breaks(chart, bars, opens):
    firsts = {chart.notes_by_bar[bar][0] for bar in bars}
    notes = [
        note._replace(lyrics=(note.lyrics[0]._replace(opens=opens),)) if note in firsts else note
        for note in chart.notes
    ]
    return replace(chart, notes=tuple(notes))


@pytest.mark.parametrize(("apart", "blocks"), [(4, [""]), (16, ["Verse 1", "Verse 2"])])
def test_the_screens_of_a_karaoke_file_are_no_verses(apart, blocks):
    chart = with_words(chart_of(long_song(4)), ["la"] * 32)
    assert blocks_of(with_breaks(chart, range(0, 32, apart), "verse")) == blocks


@pytest.mark.parametrize(("stem", "blocks"), [("la", [""]), ("Lo", ["Verse 1", "Verse 2"])])
def test_no_verse_starts_inside_a_sentence(stem, blocks):
    chart = with_words(chart_of(long_song(2)), ["La"] * 8 + [stem] * 8)
    assert blocks_of(with_breaks(chart, (0, 8), "verse")) == blocks


def test_no_verse_ends_in_a_comma():
    chart = chart_of(long_song(2))
    chart = sung(chart, [Syllable("La,", False)] * len(chart.notes))
    assert blocks_of(with_breaks(chart, (0, 8), "verse")) == [""]


def test_a_word_keeps_its_hyphen_through_a_long_melisma():
    syllables = [Syllable("Glo", True), *[None] * 16, Syllable("ri", True), Syllable("a", False)]
    assert tree(sheet_of(sung(chart_of(phrase(2)), syllables))).xpath("//syllabic/text()") == ["begin", "middle", "end"]


def test_letters_part_the_words_of_a_long_song():
    chart = with_words(chart_of(long_song(6)), ["la"] * 48)
    assert blocks_of(chart) == [bar.label for bar in sheet_of(chart).page.bars if bar.label]


def test_the_repeated_first_line_of_a_tune_starts_no_verse():
    chart = with_words(chart_of([*phrase(1), *phrase(1), *phrase(2)]), ["a"] * 8 + ["b"] * 8 + ["c"] * 8)
    assert len(sheet_of(chart).page.bars) == 16 and blocks_of(chart) == [""]


def test_a_line_that_starts_in_the_introduction_opens_the_verse():
    pickup = ("G", [(at / 2, 0.5, 67) for at in range(3, 8)], True)
    chart = with_words(chart_of([*phrase(1, 3, sung=False), pickup, *long_song(2)]), ["la"] * 20)
    held = chart.notes_by_bar[4][1]._replace(lyrics=(Syllable("next", False, opens="line"),))
    notes = tuple(held if note.start == held.start else note for note in chart.notes)
    assert blocks_of(replace(chart, notes=notes)) == [""]


@pytest.mark.parametrize(("held_notes", "extenders"), [(1, ["A", "B"]), (0, [])])
def test_no_extender_runs_on_into_a_second_ending(held_notes, extenders):
    first, second = ("G", [(0, 2, 69), (2, 2, 71)], True), ("C", [(0, 1, 60), (1, 1, 64), (2, 2, 72)], True)
    chart = with_words(chart_of([*phrase(2)[:7], first, *phrase(2)[:7], second]), ["a"] * 8 + ["b"] * 8)
    wordless = {*chart.notes_by_bar[7][2 - held_notes :], *chart.notes_by_bar[15]}
    sheet = sheet_of(
        replace(chart, notes=tuple(each._replace(lyrics=()) if each in wordless else each for each in chart.notes))
    )
    assert tree(sheet).xpath("//note[lyric[@number=1]/extend]/pitch/step/text()") == extenders


def test_chordpro_has_the_verses_that_are_never_played(convert):
    verses = "".join(f'<lyric number="{row}"><text>v{row}</text></lyric>' for row in (1, 2, 3))
    lines = chordpro(convert(musicxml([harmony("C") + n("C5", 2, verses) + harmony("G") + n("D5", 2, verses)])))
    assert [line for line in lines if "[" in line] == [f"[C]v{row} [G]v{row}" for row in (1, 2, 3)]


def test_chordpro_keeps_words_that_the_melody_has_no_note_for(convert):
    events = [(at, meta(5, f"w{index} ".encode())) for index, at in enumerate([0, 1, 2, 3, 4, 5, 6, 7, 8])]
    text = " ".join(chordpro(convert(midi(TUNE, HARMONY, names=["Melody"], extra=events))))
    assert re.findall(r"w\d", text) == [f"w{index}" for index in range(9)]


def test_a_tune_without_words_is_a_grid_that_the_strict_parser_takes(convert):
    lines = chordpro(convert(midi(TUNE, HARMONY), transpose="Gb"))
    grid = lines[lines.index('{start_of_grid shape="4x4"}') + 1]
    assert grid.split()[:8] == ["|", "Gb", ".", ".", ".", "|", "B", "."]


def test_a_word_that_runs_back_into_a_repeat_has_no_hyphen_to_the_next_ending():
    chart = chart_of(phrase(2) + phrase(2)[:6] + phrase(3, 2))
    last = len([note for notes in chart.notes_by_bar[:8] for note in notes]) - 1
    syllables = [Syllable("fee" if at == last else "la", at == last) for at in range(len(chart.notes))]
    (ending,) = (bar for bar in sheet_of(sung(chart, syllables)).page.bars if bar.navigation.plays)
    assert ending.navigation.ending_stops
    assert [each[:2] for each in ending.symbols[0].lyrics] == [("fee-", False)]


def test_an_extender_stops_before_slashes():
    bars = [("C", [(0, 1, 60), (1, 1, 62), (2, 2, 64)], True), *[("F", [], True)] * 4, ("C", [(0, 4, 72)], True)]
    sheet = sheet_of(sung(chart_of(bars), [Syllable("Oh", False), None, None, Syllable("yes", False)]), repeats=False)
    assert tree(sheet).xpath("//note[lyric/extend[@type='stop']]/pitch/step/text()") == ["E"]


def test_an_extender_stops_with_its_melisma_and_not_under_the_interlude():
    bars = [("C", [(0, 1, 60), (1, 1, 62), (2, 1, 64)], True), ("F", [], True), *phrase(2, 2, sung=False)]
    sheet = sheet_of(sung(chart_of(bars), [Syllable("Oh", False)]))
    assert tree(sheet).xpath("//note[lyric/extend[@type='stop']]/pitch/step/text()") == ["E"]
    image = etree.fromstring(sheet.render("svg"))
    (line,) = image.xpath("//*[@class='syl']/*[local-name()='rect']")
    heads = [int(re.findall(r"\d+", each.get("transform"))[0]) for each in image.xpath("//*[@class='notehead']/*")]
    assert heads[2] <= int(line.get("x")) + int(line.get("width")) < heads[3]


def test_a_coda_of_one_bar_leads_into_the_next_section_on_its_line():
    chorus = phrase(3, lift=7)
    bars = long_song(2) + chorus + phrase(4) + chorus[:-1] + phrase(9)[:1] + phrase(6)
    marked = {0: "Verse", 16: "Chorus", 24: "Bridge", 32: "Chorus", 40: "Tag"}
    sheet = sheet_of(with_markers(chart_of(bars), marked))
    assert sheet.page.bars[32].navigation.jump("coda")
    assert lines_of(sheet) == [4] * 8 + [5, 4]


def test_no_section_is_named_in_the_last_bar_before_a_repeat_sign():
    sheet = sheet_of(phrase(2) * 2 + phrase(4))
    form = replace(sheet.form, sections=sections_from({0: "A", 7: "B", 16: "C"}, 24))
    assert [bar.label for bar in replace(sheet, written_form=form).page.bars if bar.label] == ["A", "C"]


def test_a_line_ends_at_a_repeat_sign():
    eighths = [(chord, [(at / 2, 0.5, notes[0][2]) for at in range(8)], True) for chord, notes, _ in phrase(2)]
    page = sheet_of(eighths * 3 + [(name, [], False) for name in "FC"]).page
    assert [at for at, bar in enumerate(page.bars) if bar.starts_line] == [0, 4, 8]


def test_a_line_break_follows_the_four_bar_phrase():
    eighths = [("C", [(at / 2, 0.5, 60 + at * (bar + 1) % 12) for at in range(8)], True) for bar in range(6)]
    assert lines_of(sheet_of(eighths, repeats=False)) == [4, 2]
