"""Rules of transcription, form and layout, each on music that comes out wrong without it."""

from dataclasses import replace

import numpy as np
import pytest
from charts import chart_of, phrase, played_back, sheet_of, with_markers, with_words
from scores import HARMONY, TUNE, direction, line, midi, moved, musicxml, tree, values
from scores import xml_note as n
from test_form import BRIDGE, CHORUS, VERSE, classes

from score2lead.chart import BEAT_SLASH, TICKS, Syllable
from score2lead.form import _as_on_the_page
from score2lead.form.likeness import Passage
from score2lead.form.phrases import start_logits, tune_entry
from score2lead.form.sections import named_sections, relettered
from score2lead.layout.voting import written_contents
from score2lead.pitches import Key, pitch_name
from score2lead.read import read_score
from score2lead.route import Form, Jump, Navigation, Slot, sections_from
from score2lead.score import CHORD, Clock
from score2lead.spelling import spell_note
from score2lead.symbols import parse_chord
from score2lead.transcribe.attacks import written_attacks
from score2lead.transcribe.bars import without_count_in
from score2lead.transcribe.chords import chart_chords, recognised
from score2lead.transcribe.expression import tempo_marks
from score2lead.transcribe.timeline import Timeline
from score2lead.vocabulary import NAMES

STEADY = {"time_signature": "4/4", "pickup": 0}


@pytest.mark.parametrize(("clicks", "is_kept"), [([84, 79, 79, 79], False), ([72, 74, 76, 77], True)])
def test_even_clicks_are_a_count_in_and_a_scale_is_not(clicks, is_kept):
    score = read_score(midi([(at, 0.2, pitch) for at, pitch in enumerate(clicks)], moved(TUNE, shift=4)))
    assert len(without_count_in(score).notes) == len(TUNE) + len(clicks) * is_kept


def test_a_lone_symbol_holds_until_another_root_is_heard():
    score = replace(read_score(midi(TUNE, HARMONY)), chords=((0.0, parse_chord("C6")),))
    heard = np.array([(0, 0, 0, 0), (12, 7, 0, 7)], CHORD)
    changes, _ = chart_chords(score, heard, Timeline.of(score), lambda _: Key(0))
    assert [chord.name for _, chord in changes] == ["C6", "G"]


def attacks(beats, seconds_a_beat=0.6, tracked=False):
    timeline, beats = Timeline.of(read_score(midi(line([60] * 64)))), np.array(beats, float)
    return written_attacks(beats, np.full(len(beats), seconds_a_beat), np.ones(len(beats), bool), timeline, tracked)[0]


def test_a_sequenced_run_may_be_quicker_than_one_that_was_played():
    run = [*range(4), *(4 + np.arange(8) / 8), 5, 6]
    assert attacks(run, 0.7).tolist() == run
    assert len(set(attacks(run, 0.7, tracked=True))) < len(run)


def test_three_notes_across_two_beats_stay_a_triplet_amid_swing():
    swung = [beat + late for beat in range(16) for late in (0, 2 / 3)]
    np.testing.assert_allclose(attacks([*swung, 16, 16 + 2 / 3, 16 + 4 / 3, 18])[-5:], [15.5, 16, 50 / 3, 52 / 3, 18])


@pytest.mark.parametrize("figure", [(0, 1 / 4, 1 / 2), (0, 1 / 3, 2 / 3)], ids=["sixteenths", "triplets"])
def test_an_unclear_beat_gets_the_figure_that_the_piece_is_fond_of(figure):
    beats = [beat + place for beat in range(40) for place in figure]
    np.testing.assert_allclose(attacks([*beats, 40, 40.29, 40.58, 41], tracked=True)[-4:-1] - 40, figure)


def test_a_phrase_that_fits_two_octaves_returns_in_the_first(convert):
    motto, high, low = [74, 76, 74], [86, 88, 89, 91, 89, 88, 86], [62, 64, 65, 67, 65, 64, 62]
    pitches = [*high, None, None, *motto, None, None, *high, None, None, *low, None, None, *motto, None, None, *low]
    written = [note.pitches[0].midi for note in convert(midi(line(pitches)), **STEADY).notes]
    assert written[7:10] == written[24:27]


@pytest.mark.parametrize(("root", "following", "name"), [(3, 2, "Ebdim"), (3, 4, "D#dim"), (6, 5, "F#dim")])
def test_a_passing_diminished_chord_leans_the_way_that_it_goes(root, following, name):
    rows = np.array([(0, root, NAMES.index("dim"), root), (2, following, NAMES.index("m"), following)], CHORD)
    assert recognised(rows, Timeline.of(read_score(midi(TUNE))), lambda _: Key(0))[0][1].name == name


@pytest.mark.parametrize(
    ("pitch", "chord", "fifths", "name"), [(65, "C#", 4, "E#"), (71, "Abm", -3, "Cb"), (67, "D#", 5, "G")]
)
def test_a_chords_third_is_written_as_a_third_unless_that_takes_a_double_sign(pitch, chord, fifths, name):
    assert pitch_name(spell_note(pitch, None, Key(fifths), parse_chord(chord))) == name


def test_a_wedge_that_ends_in_a_rest_is_kept(convert):
    voice = [direction('<wedge type="diminuendo"/>') + n("C5", 2) + direction('<wedge type="stop"/>') + n("r", 2)]
    page = tree(convert(musicxml([*voice, n("C5", 4)], [n("C3", 4)] * 2), melody_part=1))
    assert page.xpath("//wedge/@type") == ["diminuendo", "stop"]


@pytest.mark.parametrize(("bars", "ends"), [(2, 2), (9, 0)])
def test_ends_of_slurs_that_lie_far_apart_are_not_joined(convert, bars, ends):
    first, last = (n("C5", 4, f'<notations><slur type="{kind}"/></notations>') for kind in ("start", "stop"))
    sheet = convert(musicxml([first, *[n("D5", 4)] * bars, last]), repeats=False)
    assert len(tree(sheet).xpath("//slur")) == ends


def passage_of(chart):
    return Passage(chart, range(len(chart.bars)))


def test_a_new_verse_of_the_words_points_to_a_new_phrase():
    chart = with_words(chart_of(phrase(9, 24)), "a" * 24)
    opening = chart.notes_by_bar[10][0]
    notes = [
        note._replace(lyrics=(Syllable("b", False, opens="verse"),)) if note is opening else note
        for note in chart.notes
    ]
    assert start_logits(passage_of(replace(chart, notes=tuple(notes))))[10] > start_logits(passage_of(chart))[10] + 1


def test_a_short_phrase_joins_its_own_repeat():
    sections = named_sections(passage_of(chart_of(phrase(2, 4) * 4)), [0, 4, 8, 12])
    assert [(each.start, each.name) for each in sections] == [(0, "A"), (8, "A")]


@pytest.mark.parametrize(("second", "name"), [(VERSE[:4] + CHORUS[:4], "A"), (CHORUS[:4] + VERSE[4:], "B")])
def test_phrases_are_one_section_by_how_they_open_and_not_by_how_they_end(second, name):
    assert named_sections(passage_of(chart_of(VERSE + second)), [0, 8])[1].name == name


def test_passes_that_share_bars_share_a_name_and_no_letter_is_skipped():
    route = [*(Slot((at, at + 8)) for at in range(8)), *(Slot((at,)) for at in range(16, 24))]
    heard = list(sections_from({0: "A", 8: "B", 16: "C"}, 24))
    named = _as_on_the_page(heard, route, passage_of(chart_of(VERSE * 2 + BRIDGE)))
    assert [section.name for section in named] == ["A", "A", "B"]


def test_one_bar_of_other_music_in_a_long_song_is_not_voted_away():
    other = [*VERSE[:4], ("F#", [(0, 1, 66), (1, 1, 70), (2, 2, 73)], True), *VERSE[5:]]
    sheet = sheet_of(VERSE + other + phrase(20, 32))
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


@pytest.mark.parametrize(("bars", "look"), [(4, BEAT_SLASH), (2, "")])
def test_a_long_stretch_without_melody_is_slashes_and_a_short_one_is_rests(bars, look):
    sheet = sheet_of([*VERSE, *[("C", [], True)] * bars, *BRIDGE], repeats=False)
    assert sheet.page.bars[8].symbols[0].look == look


def test_an_interlude_is_slashes_up_to_the_pickup_that_ends_it():
    interlude = [("C", [(0, 1, 72)], False), ("F", [], False), ("Dm", [], False), ("G", [(3, 1, 67)], True)]
    chart = with_markers(chart_of([*VERSE, *interlude, *BRIDGE]), {0: "Verse", 8: "Band", 12: "Bridge"})
    looks = [[symbol.look for symbol in bar.symbols] for bar in sheet_of(chart).page.bars[9:12]]
    assert looks == [[BEAT_SLASH] * 4, [BEAT_SLASH] * 4, [BEAT_SLASH] * 3 + [""]]


def test_a_verse_that_enters_late_in_its_first_bar_starts_with_a_rest():
    bars = [*[("C", [], False)] * 4, ("C", [(2, 2, 67)], True), *VERSE[1:]]
    page = sheet_of(with_markers(chart_of(bars + BRIDGE), {0: "Intro", 4: "Verse", 12: "Bridge"}), repeats=False).page
    assert [bar.symbols[0].look for bar in page.bars[3:5]] == [BEAT_SLASH, ""]


def test_a_short_vamp_without_melody_is_slashes():
    page = sheet_of(phrase(2) + [(name, [], False) for name in ("Am", "F", "Dm")] * 4 + phrase(3)).page
    assert [bar.symbols[0].look for bar in page.bars[8:-8]] == [BEAT_SLASH] * 3


def test_a_note_that_is_tied_into_an_interlude_does_not_make_it_rests():
    held = ("G", [(0, 6, 67)], True)
    page = sheet_of([*VERSE[:7], held, *[("C", [], True)] * 4, *BRIDGE[:7], held, ("G", [], True)], repeats=False).page
    assert [each.look for each in page.bars[8].symbols] == ["", BEAT_SLASH, BEAT_SLASH]
    assert [each.look for each in page.bars[-1].symbols] == ["", ""]


def test_a_last_chord_after_the_tune_is_played_and_no_bar_of_rest():
    assert sheet_of([*VERSE, *BRIDGE, ("F#", [], True)]).page.bars[-1].symbols[0].look == BEAT_SLASH


@pytest.mark.parametrize("bars", [2, 3, 7])
def test_bars_before_the_tune_are_an_introduction_of_slashes_and_never_one_repeated_bar(bars):
    page = sheet_of([*[("C", [], True)] * bars, *VERSE, *BRIDGE]).page
    intro = [bar for bar in page.bars if bar.passes[0] < bars]
    assert (intro[0].label, {bar.symbols[0].look for bar in intro}) == ("Intro", {BEAT_SLASH})
    assert not any(bar.navigation.opens and bar.navigation.plays for bar in intro)


@pytest.mark.parametrize(("first_beat", "start"), [(0.5, 3), (1.5, 4)])
def test_the_introduction_keeps_the_bar_with_the_pickup(first_beat, start):
    chart = chart_of([*[("C", [], True)] * 3, ("C", [(first_beat, 1, 67)], True), *VERSE])
    assert tune_entry(Passage(chart, range(12))) == start


@pytest.mark.parametrize("bars", [1, 3, 5, 9])
def test_the_first_section_starts_after_its_pickup_however_long_the_introduction(bars):
    pickup = ("G", [(3, 1, 67)], True)
    page = sheet_of([*[("C", [], True)] * (bars - 1), pickup, *VERSE, *BRIDGE], repeats=False).page
    assert [(bar.passes[0], bar.label) for bar in page.bars if bar.label not in ("", "Intro")] == [
        (bars, "A"),
        (bars + 8, "B"),
    ]
    assert page.bars[bars].starts_line == (bars > 1)


def test_no_bridge_b_is_left_without_a_bridge():
    names = {0: "Verse", 8: "Chorus", 16: "Bridge B", 24: "Chorus", 32: "Bridge C"}
    assert list(relettered(names).values()) == ["Verse", "Chorus", "Bridge", "Chorus", "Bridge B"]


def test_a_tie_keeps_the_length_that_it_has_in_its_own_bar():
    def held(beats):
        return [*VERSE[:7], ("C", [(0, 4 + beats, 64)], True)]

    page = sheet_of([*held(1), ("G", [(1, 3, 62)], True), *held(4), ("C", [], True)]).page
    assert [(each.tied_from, each.length) for each in page.bars[-1].symbols] == [(True, 4 * TICKS)]


@pytest.mark.parametrize(
    ("pitch", "following", "chord", "name"),
    [(66, 67, "Cdim", "F#"), (66, 65, "Bb7#5", "Gb"), (61, 60, "A7", "C#"), (61, 72, "Abm7", "Db")],
)
def test_a_chromatic_note_is_named_for_its_chord_and_for_where_it_leads(pitch, following, chord, name):
    assert pitch_name(spell_note(pitch, following, Key(-1), parse_chord(chord))) == name


@pytest.mark.parametrize("signs", [Navigation(opens=True), Navigation(jumps=(Jump("segno"),))])
def test_a_chord_is_restated_where_a_reader_lands(signs):
    chart = chart_of([("C", notes, sung) for _, notes, sung in VERSE])
    slots = (*(Slot((at,)) for at in range(4)), Slot((4, 6), signs), Slot((5, 7)))
    contents = written_contents(chart, Form(slots, ()), set(), set())
    assert [len(each.chords) for each in contents] == [1, 0, 0, 0, 1, 0]


def test_a_syllable_that_a_later_verse_sings_a_little_early_needs_no_cue_note():
    plain, early = ([*VERSE[:2], ("C", [(0, at, 67), (at, 4 - at, 69)], True), *VERSE[3:]] for at in (2, 1.5))
    bar = sheet_of(with_words(chart_of(plain + early + plain), "a" * 8 + "b" * 8 + "c" * 8)).page.bars[2]
    assert (bar.other_voices, [len(symbol.lyrics) for symbol in bar.symbols]) == ((), [3, 3])


def test_no_tie_leads_into_a_bar_that_was_taken_from_another_pass():
    struck = [*VERSE[:2], ("C", [(0, 4, 67)], True), ("F", [(0, 1, 65), (1, 3, 69)], True), *VERSE[4:]]
    held = [*VERSE[:2], ("C", [(0, 5, 67)], True), ("F", [(1, 3, 69)], True), *VERSE[4:]]
    sheet = sheet_of(held + struck + struck)
    assert (values(sheet)[2:4], sheet.page.bars[2].symbols[-1].tied_to) == ([[4], [1, 3]], False)


@pytest.mark.parametrize(("instrument", "lowest", "highest"), [("bass", 40, 62), ("Eb", 57, 82)])
def test_a_part_is_moved_by_octaves_onto_its_players_staff(instrument, lowest, highest):
    pitches = [note.pitches[0].midi for note in sheet_of(CHORUS, instrument=instrument).notes]
    assert lowest <= min(pitches) and max(pitches) <= highest


def song_with_an_introduction(over_the_rest=""):
    voice = [n("r", 4, over_the_rest), n("r", 4), *[n("G4", 2) + n("E4", 2)] * 4]
    chord = n("C3", 4) + n("E3", 4, chord=True) + n("G3", 4, chord=True)
    return musicxml(voice, [chord] * 6, names=["Voice", "Piano"])


def test_a_scores_introduction_is_slashes_too(convert):
    bars = convert(song_with_an_introduction(), repeats=False).page.bars
    assert [bar.symbols[0].look for bar in bars[:3]] == [BEAT_SLASH, BEAT_SLASH, ""]


def test_a_rest_under_a_fermata_stays_a_rest(convert):
    sheet = convert(song_with_an_introduction("<notations><fermata/></notations>"), repeats=False)
    assert len(tree(sheet).xpath("//note[rest]//fermata")) == 1


@pytest.mark.parametrize(("worded_bars", "printed"), [(8, 8), (1, 0)], ids=["words", "an annotation"])
def test_words_that_were_typed_under_the_piano_go_with_the_voice(convert, worded_bars, printed):
    words = ["<lyric><text>la</text></lyric>" * (bar < worded_bars) for bar in range(8)]
    piano = [n("C3", 4, each) + n("E3", 4, chord=True) + n("G3", 4, chord=True) for each in words]
    sheet = convert(musicxml([n("G4", 4)] * 8, piano, names=["Voice", "Piano"]))
    assert sum(len(note.lyrics) for note in sheet.notes) == printed


@pytest.mark.parametrize(
    "lengths",
    [[1] * 12, [*[1] * 10, 6, 1]],
    ids=["a capital after a stop", "a long note before the last word"],
)
def test_a_singers_sheet_breaks_its_lines_with_the_sense(convert, lengths):
    lines = ["Row, row, row your boat,", "Gently down the stream we go now."]
    chart = convert(midi(line([72] * 12, lengths)), **STEADY).chart
    notes = [note._replace(lyrics=(Syllable(word, False),)) for note, word in zip(chart.notes, " ".join(lines).split())]
    text = sheet_of(replace(chart, notes=tuple(notes), chords=())).render("chordpro").decode()
    assert [each for each in text.splitlines() if each and each[0] != "{"] == lines


@pytest.mark.parametrize(("bpm", "tracked", "marks"), [(116, False, 2), (116, True, 1), (130, True, 2)])
def test_a_players_drift_is_no_new_tempo(bpm, tracked, marks):
    chart = replace(chart_of(VERSE * 3), clock=Clock.from_tempos([(0, 100), (48, bpm)]))
    assert len(tempo_marks(chart, tracked)) == marks
