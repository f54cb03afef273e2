from dataclasses import replace

import pytest
from scores import HARMONY, TUNE, direction, harmony, midi, musicxml, symbols, tree, values
from scores import xml_note as n

import score2lead
from score2lead.symbols import parse_chord


def lyrics(*texts):
    return "".join(f'<lyric number="{row}"><text>{text}</text></lyric>' for row, text in enumerate(texts, 1) if text)


def notations(inside):
    return f"<notations>{inside}</notations>"


def ending(number, bar, closing=""):
    start = f'<barline location="left"><ending number="{number}" type="start"/></barline>'
    return f'{start}{bar}<barline><ending number="{number}" type="stop"/>{closing}</barline>'


GRACE = (
    '<note><grace slash="yes"/><pitch><step>D</step><octave>5</octave></pitch><type>eighth</type>'
    "<accidental>natural</accidental></note>"
)
SLASH = n("B4", 1, "<stem>none</stem><notehead>slash</notehead>")
CORRECTED = musicxml(
    [
        direction("<rehearsal>Head</rehearsal>")
        + harmony("C")
        + n("C3", 2, notations('<slur type="start"/>') + lyrics("one", "two", "three"))
        + n("E3", 1, '<tie type="start"/>' + notations('<slur type="stop"/>') + lyrics("", "for"))
        + n("E3", 1, '<tie type="stop"/>' + lyrics("", "tied")),
        direction("<segno/>") + direction("<dynamics><pp/></dynamics>") + harmony("C") + GRACE + n("C6", 4),
        ending(1, '<print new-system="yes"/>' + harmony("F") + SLASH * 4, '<repeat direction="backward"/>'),
        ending(
            2, direction("<words>rit.</words>") + n("G4", 4, notations("<fermata/>")) + direction("<words>Fine</words>")
        ),
        harmony("G", "dominant")
        + n("F4", 4)
        + "<backup><duration>4</duration></backup>"
        + n("B3", 4)
        + direction("<words>D.S. al Fine</words>"),
    ],
    header="<movement-title>Mine</movement-title>"
    '<identification><creator type="lyricist">Ann</creator></identification>',
)
KEPT = [
    "//rehearsal[.='Head']",
    "//slur[@type='start']",
    "//fermata",
    "//words[.='rit.']",
    "//dynamics/pp",
    "//note[grace/@slash='yes'][accidental]",
    "//measure[3]/print[@new-system='yes']",
    "//measure[3][count(note[notehead='slash'])=4]//repeat[@direction='backward']",
    "//measure[4]//ending[@number='2']",
    "//measure[2]//sound[@segno]",
    "//measure[5][backup]//sound[@dalsegno]",
    "//words[.='D.S. al Fine']",
    "//lyric[@number='3'][text='three']",
    "//note[tie/@type='stop']/lyric[@number='2'][text='tied']",
    "//measure[2]/harmony",
    "//creator[.='Ann']",
]


@pytest.mark.parametrize(
    ("options", "notes"), [({}, "C3 E3 E3 D5 C6 G4 F4 B3"), ({"instrument": "Bb"}, "D3 F3 F3 E5 D6 A4 G4 C4")]
)
def test_a_lead_sheet_is_only_transposed_and_engraved(convert, options, notes):
    sheet = convert(CORRECTED, **options)
    page = tree(sheet)
    assert [path for path in KEPT if not page.xpath(path)] == []
    pitches = page.xpath("//note[not(notehead)]/pitch")
    assert [pitch.findtext("step") + pitch.findtext("octave") for pitch in pitches] == notes.split()
    assert not page.xpath("//metronome")
    assert convert(sheet.render(), **options).render() == sheet.render()


@pytest.mark.parametrize("to", ["pdf", "midi", "json", "chordpro"])
def test_a_lead_sheet_needs_no_network(monkeypatch, to):
    converter = score2lead.Converter()
    monkeypatch.setattr(converter.model, "run", None)
    assert converter.convert(CORRECTED).render(to)


def test_no_repeats_writes_a_lead_sheet_out(convert):
    sheet = convert(CORRECTED, repeats=False)
    assert len(sheet.page.bars) == len(sheet.bars) == 9
    assert not tree(sheet).xpath("//repeat | //segno")


def test_a_sheet_of_slashes_alone_converts(convert):
    sheet = convert(convert(midi(TUNE, HARMONY), chords_only=True).render(), transpose=2)
    assert (sheet.notes, symbols(sheet)[:2]) == ((), ["D", "G"])
    assert all(sheet.render(to) for to in ("svg", "midi", "json", "chordpro"))


def test_a_bar_that_no_ending_leads_to_is_still_printed(convert):
    bars = [harmony("C") + n("C4", 4), ending(1, n("D4", 4)), ending(7, n("E4", 4)), n("F4", 4)]
    assert tree(convert(musicxml(bars))).xpath("//pitch/step/text()") == list("CDEF")


def test_a_bracket_that_stops_before_its_repeat_sign_is_played_as_meant(convert):
    closing = n("E4", 4) + '<barline><repeat direction="backward"/></barline>'
    sheet = convert(musicxml([harmony("C") + n("C4", 4), ending(1, n("D4", 4)), closing, ending(2, n("F4", 4))]))
    assert [note.pitches[0].name for note in sheet.notes] == ["C4", "D4", "E4", "C4", "F4"]
    assert convert(sheet.render()).render() == sheet.render()


def test_a_sheet_that_was_played_in_is_transcribed(convert):
    sheet = convert(musicxml([harmony("C") + n("C5", 1.003) + n("E5", 0.996) + n("G5", 2.001)]))
    assert (values(sheet), symbols(sheet)) == ([[1, 1, 2]], ["C"])


def test_alternate_chords_are_printed_and_not_played(convert):
    sheet = convert(
        musicxml([harmony("C") + harmony("A", "minor").replace("<harmony", '<harmony type="alternate"') + n("C5", 4)]),
        transpose=2,
    )
    assert symbols(sheet) == ["D"]
    assert b"(Bm)" in sheet.render("svg")


def test_every_format_follows_the_one_chart(convert):
    sheet = convert(midi(TUNE, HARMONY))
    changed = replace(sheet, chart=replace(sheet.chart, chords=((0, parse_chord("Am7")),)))
    assert tree(changed).xpath("//kind/text()") == ["minor-seventh"] * 2  # once on each line
    assert all(b"Am7" in changed.render(to) for to in ("midi", "json", "chordpro", "svg"))


def test_the_melodys_expression_comes_from_a_full_score(convert):
    voice = [
        direction("<dynamics><p/></dynamics>")
        + n("C5", 2, notations('<slur type="start"/>'))
        + n("E5", 2, notations('<slur type="stop"/>')),
        GRACE + n("C5", 2, notations('<slur type="start"/>')) + n("G4", 2, notations("<fermata/>")),
    ]
    piano = [
        direction("<words>Andante</words>")
        + direction("<dynamics><ff/></dynamics>")
        + n("C3", 4, notations("<fermata/>")),
        direction("<words>con Ped.</words>") + direction("<words>poco rit.</words>") + n("G2", 4),
    ]
    page = tree(convert(musicxml(voice, piano), melody_part=1))
    assert page.xpath("//words/text()") == ["Andante", "poco rit."]
    assert [each.tag for each in page.xpath("//dynamics/* | //grace | //fermata")] == ["p", "grace", "fermata"]
    assert page.xpath("//slur/@type") == ["start", "stop"]  # the one that never ends is dropped


def test_a_later_verses_extender_ends_with_the_bars_that_it_shares(convert):
    held = lyrics("one") + '<lyric number="2"><text>two</text><extend/></lyric>'
    first = ending(1, n("E4", 4), '<repeat direction="backward"/>')
    page = tree(convert(musicxml([harmony("C") + n("C4", 2, held) + n("D4", 2), first, ending(2, n("F4", 4))])))
    assert page.xpath("//note[lyric/extend[@type='stop']]/pitch/step/text()") == ["D"]
