import random
from dataclasses import replace

import numpy as np
import pytest
from charts import chart_of, phrase, played_back, sheet_of, with_words
from hypothesis import given
from hypothesis import strategies as st
from scores import EXAMPLES, HARMONY, TUNE, blocks, meta, midi, moved, musicxml, tree
from scores import xml_note as n

from score2lead.chart import BEAT_SLASH, CUE, TICKS, PartShare, Syllable
from score2lead.form import _as_on_the_page
from score2lead.form.gains import share_lost
from score2lead.form.improvised import with_improvised_solos
from score2lead.form.likeness import Passage
from score2lead.form.phrases import phrase_starts
from score2lead.form.sections import named_sections
from score2lead.layout.reprises import reprises
from score2lead.marks import SWING, metronome, words
from score2lead.read.musicxml_document import read_document
from score2lead.route import Form, Section, Slot, sections_from

INTRO, VERSE, CHORUS, BRIDGE, SOLO, OUTRO = (
    phrase(1, 4, sung=False),
    phrase(2),
    phrase(3, lift=7),
    phrase(4),
    phrase(5, sung=False),
    phrase(6, 4, sung=False),
)


def labels(sheet):
    return [bar.label for bar in sheet.page.bars if bar.label]


def jumps(sheet):
    return [jump.words or jump.kind for bar in sheet.page.bars for jump in bar.navigation.jumps]


def classes(notes):
    return [(note.start, note.pitches[0].midi % 12) for note in notes]


def changed(bars, index, pitch=61):
    """With one wrong note."""
    chord, notes, sung = bars[index]
    return [*bars[:index], (chord, [notes[0], (*notes[1][:2], pitch), *notes[2:]], sung), *bars[index + 1 :]]


def test_a_long_note_does_not_share_the_empty_bars_of_an_introduction():
    rests = [("C", [], False)] * 2
    ringing = [*phrase(2)[:5], ("G", [(0, 2, 67), (2, 10, 72)], True), *rests]
    sheet = sheet_of([*rests, *ringing, *phrase(2)[:5], *phrase(4, 3), *BRIDGE])
    assert [bar.passes for bar in sheet.page.bars[:3]] == [(0,), (1,), (2, 10)]


def test_passes_with_other_chords_for_several_bars_are_written_apart():
    other = [("Bb" if 2 <= at < 6 else chord, *rest) for at, (chord, *rest) in enumerate(VERSE + BRIDGE)]
    sheet = sheet_of([*VERSE, *BRIDGE, *other])
    assert played_back(sheet).chord_at(4 * TICKS * 19).name == "Bb"
    assert played_back(sheet).chord_at(4 * TICKS * 3).name == VERSE[3][0]


def with_tempos(bars, tempos):
    return replace(chart_of(bars), marks=tuple((4 * TICKS * at, metronome(bpm, False)) for at, bpm in tempos.items()))


def test_verses_that_each_change_tempo_are_written_once():
    chart = with_tempos((VERSE + CHORUS) * 2, {0: 70, 8: 150, 16: 70, 24: 150})
    assert [bar.passes for bar in sheet_of(chart).page.bars] == [(at, at + 16) for at in range(16)]


def test_a_return_to_the_first_tempo_is_never_lost_in_a_repeat():
    page = sheet_of(with_tempos(INTRO + (VERSE + CHORUS) * 2, {0: 70, 12: 150, 20: 70, 28: 150})).page
    (returning,) = (bar for bar in page.bars if 20 in bar.passes)
    assert [mark.bpm for _, mark in returning.marks if mark.bpm] == [70]


def test_a_band_song_becomes_a_chart(convert):
    sheet = convert(EXAMPLES / "song.mid")
    assert list(dict.fromkeys(labels(sheet))) == ["Intro", "Verse", "Chorus", "Solo", "Outro"]
    assert len(sheet.page.bars) <= 0.6 * len(sheet.bars)
    assert all(bar.starts_line for bar in sheet.page.bars if bar.label)
    assert sheet.page.page_count == 1


def test_sections_are_named_as_musicians_name_them():
    sheet = sheet_of(INTRO + VERSE + CHORUS + VERSE + CHORUS + BRIDGE + CHORUS + OUTRO, repeats=False)
    assert labels(sheet) == ["Intro", "Verse", "Chorus", "Verse", "Chorus", "Bridge", "Chorus", "Outro"]


@pytest.mark.parametrize(("lift", "names"), [(7, {"Verse", "Chorus"}), (12, {"A"})])
def test_a_higher_tune_on_the_same_chords_and_rhythm_is_another_section_unless_it_is_the_octave(lift, names):
    high = [(chord, [(*note[:2], note[2] + lift) for note in notes], sung) for chord, notes, sung in VERSE]
    high[0] = VERSE[0]
    passage = Passage(chart_of(INTRO + (VERSE + high) * 2), range(36))
    assert {each.name for each in named_sections(passage, [0, 4, 12, 20, 28])} == {"Intro", *names}


def test_what_always_leads_to_the_chorus_is_a_pre_chorus():
    sheet = sheet_of(INTRO + (VERSE + BRIDGE + CHORUS) * 2, repeats=False)
    assert labels(sheet)[1:4] == ["Verse", "Pre-chorus", "Chorus"]


@pytest.mark.parametrize(("others", "last"), [(2, "Bridge B"), (3, "E")])
def test_a_song_that_would_need_three_kinds_of_bridge_gets_letters(others, last):
    middle = [bar for seed in range(7, 7 + others) for bar in phrase(seed)]
    assert labels(sheet_of(INTRO + (VERSE + CHORUS) * 2 + middle + CHORUS, repeats=False))[-2] == last


def test_a_verse_and_a_chorus_that_the_words_show_keep_their_names_among_letters():
    chart = chart_of((VERSE + CHORUS) * 2 + phrase(7) + phrase(8) + phrase(9) + CHORUS)
    sheet = sheet_of(with_words(chart, [stem for stem in "arbrcder" for _ in range(8)]), repeats=False)
    assert labels(sheet) == ["Verse", "Chorus", "Verse", "Chorus", "A", "B", "C", "Chorus"]


def test_a_tune_of_one_section_has_no_letter():
    sheet = sheet_of(VERSE * 3)
    assert ([each.name for each in sheet.form.sections], labels(sheet)) == (["A"] * 3, [])


def test_two_strains_that_end_alike_get_a_letter_each():
    second = BRIDGE[:3] + VERSE[3:]
    assert labels(sheet_of(VERSE * 2 + second * 2)) == ["A", "B"]


def test_a_tune_that_runs_straight_through_gets_letters():
    assert labels(sheet_of((VERSE + VERSE + CHORUS + VERSE) * 2, repeats=False))[:4] == ["A", "A", "B", "A"]


@pytest.mark.parametrize(
    "bars",
    [[("C", [], True)] * 4 + (VERSE + CHORUS) * 2, INTRO + (VERSE + VERSE + CHORUS + VERSE) * 2],
    ids=["a vamp is no interlude", "a middle eight is too short"],
)
def test_an_introduction_does_not_make_a_standard_a_pop_song(bars):
    assert set(labels(sheet_of(bars, repeats=False))) == {"Intro", "A", "B"}


def test_a_tune_that_fits_a_page_has_no_jump_that_takes_repeats():
    head = VERSE + VERSE + CHORUS + BRIDGE
    sheet = sheet_of(head + head)
    assert (len(sheet.page.bars), jumps(sheet)) == (32, [])


def test_a_tune_that_fits_a_page_has_no_coda():
    assert jumps(sheet_of(INTRO + VERSE + BRIDGE + phrase(7) + VERSE + phrase(8, 4))) == []


def test_a_vamp_is_repeated_whole():
    bars = sheet_of([("C", [], False)] * 8 + VERSE + BRIDGE).page.bars
    assert ([bar.navigation.plays for bar in bars[:4]], bars[4].passes) == ([0, 0, 0, 2], (8,))


def test_a_hook_that_joins_a_vamp_late_is_written():
    vamp = [(chord, [], False) for chord, _, _ in INTRO]
    bars = sheet_of(vamp * 2 + INTRO + VERSE + CHORUS).page.bars
    assert bars[0].passes == (0, 4, 8)
    assert [each.pitches[0].midi for each in bars[0].symbols] == [pitch for *_, pitch in INTRO[0][1]]


def test_a_stray_note_in_a_vamp_is_voted_away():
    vamp = [(chord, [], False) for chord, _, _ in INTRO]
    bars = sheet_of(vamp * 2 + [(vamp[0][0], [(0, 1, 60)], False), *vamp[1:]] + VERSE + CHORUS).page.bars
    assert (bars[0].passes, bars[0].symbols[0].look) == ((0, 4, 8), BEAT_SLASH)


def test_a_long_note_in_place_of_a_phrase_is_not_voted_away():
    short = [*VERSE[:4], (VERSE[4][0], [(0, 4, 61)], True), *VERSE[5:]]
    long = [*VERSE[:4], (VERSE[4][0], [(at / 2, 0.5, 62) for at in range(1, 7)], True), *VERSE[5:]]
    sheet = sheet_of(short + CHORUS + long + CHORUS + BRIDGE + phrase(7) + phrase(8) + phrase(9))
    assert classes(played_back(sheet).notes) == classes(sheet.chart.notes)


def test_a_sung_phrase_does_not_share_the_bars_of_a_vamp():
    vamp = [(chord, [], True) for chord, _, _ in VERSE[:4]]
    rest = [bar for seed in range(10, 22) for bar in phrase(seed)]
    sheet = sheet_of(vamp * 2 + VERSE[:4] + vamp + rest)
    assert classes(played_back(sheet).notes) == classes(sheet.chart.notes)


@pytest.mark.parametrize(("close", "names"), [([], ["Verse", "Chorus"]), (VERSE, ["A", "B"])])
def test_a_section_that_lies_no_higher_is_the_chorus_if_the_song_ends_with_it(close, names):
    assert labels(sheet_of(INTRO + (VERSE + BRIDGE) * 2 + close, repeats=False))[1:3] == names


def test_the_passes_of_a_short_repeat_are_one_section():
    sheet = sheet_of(INTRO * 3 + phrase(7, 4) * 2 + VERSE + CHORUS)
    assert [each[:2] for each in sheet.form.sections[:2]] == [(0, 12), (12, 20)]
    assert sheet.page.bars[3].navigation.plays == 3


def test_a_high_section_that_first_comes_late_is_no_chorus():
    assert "Chorus" not in labels(sheet_of(INTRO + (VERSE + BRIDGE) * 2 + CHORUS + VERSE + CHORUS, repeats=False))


def test_words_that_come_back_mark_the_chorus_though_it_lies_low():
    chart = chart_of((CHORUS + VERSE) * 2)
    sheet = sheet_of(with_words(chart, ["a"] * 8 + ["r"] * 8 + ["b"] * 8 + ["r"] * 8), repeats=False)
    assert labels(sheet) == ["Verse", "Chorus"] * 2


def test_phrases_keep_their_usual_length_where_nothing_is_heard():
    assert phrase_starts(np.full(24, -1.5)) == [0, 8, 16]
    assert phrase_starts(np.full(27, -1.5), entry=3) == [0, 3, 11, 19]


def test_passes_vote_a_stray_note_and_a_stray_chord_away():
    wrong_chord = [*VERSE[:5], ("F#m", *VERSE[5][1:]), *VERSE[6:]]
    sheet = sheet_of(changed(VERSE, 2) + wrong_chord + VERSE)
    assert (len(sheet.page.bars), sheet.page.bars[-1].navigation.plays) == (8, 3)
    back, right = played_back(sheet), chart_of(VERSE * 3)
    assert classes(back.notes) == classes(right.notes)
    assert [back.chord_at(bar.start) for bar in back.bars] == [right.chord_at(bar.start) for bar in right.bars]
    assert "3x" in tree(sheet).xpath("//words/text()")


def test_no_repeats_writes_every_pass_as_played():
    sheet = sheet_of(changed(VERSE, 2) + VERSE + VERSE, repeats=False)
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


def test_a_real_difference_gets_endings():
    sheet = sheet_of(VERSE + VERSE[:6] + BRIDGE[:2])
    assert [bar.navigation.ending for bar in sheet.page.bars[5:]] == [(), (1,), (), (2,), ()]
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


def test_a_pickup_that_only_one_pass_has_gets_an_ending():
    chord, notes, _ = VERSE[-1]
    sheet = sheet_of([*VERSE[:-1], (chord, [*notes, (3.5, 0.5, 65)], True), *VERSE])
    assert classes(played_back(sheet).notes) == classes(sheet.notes)
    assert len(sheet.page.bars) == 9


def test_a_different_bar_in_the_middle_is_not_voted_away():
    other = [*VERSE[:4], ("F#", [(0, 1, 66), (1, 1, 70), (2, 2, 73)], True), *VERSE[5:]]
    sheet = sheet_of(VERSE + other)
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


@pytest.mark.parametrize(
    ("bars", "signs"),
    [
        (INTRO + VERSE + CHORUS + BRIDGE + phrase(7) + CHORUS + OUTRO, ["segno", "To Coda", "D.S. al Coda", "coda"]),
        (VERSE + CHORUS + BRIDGE + VERSE, ["Fine", "D.C. al Fine"]),
    ],
)
def test_a_distant_return_is_a_jump(bars, signs):
    sheet = sheet_of(bars)
    assert (jumps(sheet), len(sheet.page.bars)) == (signs, len(bars) - 8)
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


@pytest.mark.parametrize(("others", "has_jump"), [(8, True), (22, False)])
def test_a_few_bars_are_not_worth_a_jump_across_many_pages(others, has_jump):
    middle = [bar for seed in range(10, 10 + others) for bar in phrase(seed)]
    assert bool(jumps(sheet_of(VERSE + middle + VERSE))) == has_jump


def test_a_coda_starts_with_its_section_though_its_first_bar_could_be_shared():
    last = [BRIDGE[0], *phrase(9)[1:]]
    page = sheet_of(INTRO + VERSE + CHORUS + BRIDGE + phrase(7) + CHORUS + last).page
    assert [(bar.number, bool(bar.label)) for bar in page.bars if bar.navigation.jump("coda")] == [(45, True)]


def test_a_tie_across_the_jump_does_not_block_it():
    pushed = [*VERSE[:-1], ("G", [(0, 3, 67), (3.5, 1.5, 72)], True)]
    after = [(VERSE[0][0], [(1, 3, 64)], True), *pushed[1:]]
    sheet = sheet_of([("Bb", [(3.5, 1.5, 72)], True), *after, *after, *after, ("C", [], True)])
    assert len(sheet.page.bars) <= 11
    back = played_back(sheet).notes
    assert [(note.start, note.length) for note in back] == [(note.start, note.length) for note in sheet.notes]


def test_a_long_solo_is_slashes_and_the_intro_keeps_its_hook():
    sheet = sheet_of(INTRO + VERSE + SOLO + CHORUS)
    intro, solo = sheet.page.bars[:4], sheet.page.bars[12:20]
    assert all(any(symbol.pitches for symbol in bar.symbols) for bar in intro)
    assert [[symbol.look for symbol in bar.symbols] for bar in solo] == [[BEAT_SLASH] * 4] * 8
    assert (solo[0].label, tree(sheet).xpath("//measure[13]//words/text()")) == ("Solo", ["Tenor Sax"])
    assert tree(sheet).xpath("//words/text()") == ["Tenor Sax"] * 2  # it also plays the introduction


@pytest.mark.parametrize(("changes", "bars", "slashes"), [(False, 1, 0), (True, 1, 1), (False, 2, 2)])
def test_a_last_bar_in_which_the_chord_only_rings_out_has_no_slashes(convert, changes, bars, slashes):
    chord = (53, 57, 60) if changes else (48, 52, 55)
    band = [*HARMONY, *blocks([chord] * bars, 4, 32)]
    assert len(slashed(convert(midi(TUNE, band), melody_part=1))) == slashes


def test_a_solo_over_the_tunes_bars_loses_none_of_the_tune():
    passage, route = Passage(chart_of(VERSE + SOLO), range(16)), [Slot((at, at + 8)) for at in range(8)]
    verse, other = sections_from({0: "Verse", 8: "Solo"}, 16)
    lost = [share_lost(passage, [verse, other._replace(soloist=player)], route) for player in ("Sax", "")]
    assert lost[0] == 0 < lost[1]


def test_a_lettered_phrase_keeps_its_letter_when_another_instrument_plays_it():
    chart = chart_of(phrase(1) + phrase(1, sung=False) + phrase(2) + phrase(3, sung=False)[:4] + phrase(1))
    sections = named_sections(Passage(chart, range(36)), [0, 8, 16, 24, 28])
    assert [each.name for each in sections] == ["A", "A", "B", "Interlude", "A"]


@pytest.mark.parametrize(("turn", "remark"), [(0, "1st time: instrumental"), (1, "2nd time: instrumental")])
def test_a_verse_that_an_instrument_also_plays_keeps_its_name_and_says_when(turn, remark):
    passes = [phrase(2, sung=at != turn) for at in range(3)]
    chart = chart_of([bar for each in passes for bar in each] + CHORUS)
    sheet = sheet_of(with_words(chart, [stem for stem in "abcd" for _ in range(8)]))
    assert labels(sheet) == ["A", "B"]
    assert tree(sheet).xpath("//words[contains(., 'time')]/text()") == [remark]
    assert not tree(sheet_of(chart)).xpath("//words[contains(., 'time')]")


@pytest.mark.parametrize(("verses", "remark"), [(2, "2nd time only"), (3, "not 1st time")])
def test_a_last_word_that_falls_in_the_repeated_introduction_says_when(verses, remark):
    vamp = [(name, [], False) for name in ("C", "F", "Am", "G")]
    after_a_verse = [("C", [(0, 1, 72)], True), *vamp[1:]]
    sheet = sheet_of(vamp + VERSE + (after_a_verse + VERSE) * (verses - 1))
    assert tree(sheet).xpath("//measure[1]//words[contains(., 'time')]/text()") == [remark]


def test_an_introduction_names_its_instrument_unless_that_has_the_tune():
    chart = chart_of(INTRO + VERSE + CHORUS)
    assert tree(sheet_of(chart)).xpath("//measure[1]//words/text()") == ["Tenor Sax"]
    assert not tree(sheet_of(replace(chart, parts=chart.parts[:1] * 2))).xpath("//words")


def test_a_fill_names_its_instrument_and_the_tunes_return_is_marked_unless_it_has_words():
    chart = chart_of(VERSE[:2] + phrase(7, sung=False)[:2] + VERSE[4:])

    def remarks(chart):
        return [
            (bar.number, sign.text) for bar in sheet_of(chart).page.bars for _, mark in bar.marks for sign in mark.signs
        ]

    assert remarks(chart) == [(3, "Tenor Sax"), (5, "Melody")]
    assert remarks(with_words(chart, "a" * 8)) == [(3, "Tenor Sax")]
    strayed = replace(chart, notes=(*chart.notes[:-1], chart.notes[-1]._replace(source_part=1)))
    assert remarks(strayed) == remarks(chart)
    assert not remarks(chart_of([*VERSE[:3], ("C", [(0, 1, 60), (1, 3, 62)], False), *VERSE[4:]]))


def test_an_introduction_that_returns_inside_a_section_keeps_its_name():
    chart = chart_of((INTRO + VERSE) * 2)
    sections = list(sections_from({0: "Intro", 4: "Verse"}, 24))
    route = [Slot((at, at + 12)) for at in range(12)]
    assert _as_on_the_page(sections, route, Passage(chart, range(24)))[0].name == "Intro"


def test_an_interlude_that_brings_the_hook_back_is_written_out():
    sheet = sheet_of(SOLO + VERSE + SOLO + CHORUS, repeats=False)
    assert labels(sheet)[2] == "Interlude"
    assert len(played_back(sheet).notes) == len(sheet.notes)


def test_a_jazz_tune_is_its_head_once():
    head = VERSE + BRIDGE
    blown = [(chord, notes, False) for (chord, _, _), (_, notes, _) in zip(head, phrase(8, 16))]
    sheet = sheet_of(head + blown + head)
    assert len(sheet.page.bars) == 16
    assert "2nd time: Tenor Sax solo" in tree(sheet).xpath("//words/text()")


def over(changes, seed, sung=True):
    """Running eighths over the chords of these bars."""
    luck = random.Random(seed)
    return [(chord, [(at / 2, 0.5, luck.randrange(60, 80)) for at in range(8)], sung) for chord, _, _ in changes]


def test_choruses_that_the_tunes_own_player_improvises_are_solos():
    head = VERSE + BRIDGE
    chart = replace(chart_of(head + over(head, 1) + over(head, 2) + head), feel=SWING)
    sheet = sheet_of(with_improvised_solos(chart))
    assert len(sheet.page.bars) == 16
    assert "2nd, 3rd time: Voice solo" in tree(sheet).xpath("//words/text()")


@pytest.mark.parametrize(
    ("feel", "middle", "close"),
    [
        ("", over(VERSE + BRIDGE, 1), VERSE),
        (SWING, over(VERSE, 1), VERSE),
        (SWING, over([("F#", [], True)] * 16, 1), VERSE),
        (SWING, over(VERSE + BRIDGE, 1), []),
    ],
    ids=["a rap", "a middle eight", "other changes", "no head after it"],
)
def test_a_new_line_is_otherwise_more_of_the_tune(feel, middle, close):
    chart = replace(chart_of((VERSE + BRIDGE) * 2 + middle + close), feel=feel)
    assert with_improvised_solos(chart).notes == chart.notes


def test_words_notation_and_long_notes_are_never_an_improvisation():
    head = VERSE + BRIDGE
    blown = head + over(head, 1) + head
    slow = head + [(chord, [(0, 4, notes[0][2])], True) for chord, notes, _ in over(head, 1)] + head
    for chart in (with_words(chart_of(blown), ["la"] * 48), chart_of(blown, notated=True), chart_of(slow)):
        assert with_improvised_solos(replace(chart, feel=SWING)).notes == chart.notes


@pytest.mark.parametrize(("repeats", "solo_notes"), [(True, 128), (False, 0)])
def test_no_repeats_writes_an_improvisation_out(convert, repeats, solo_notes):
    head = TUNE + moved(TUNE, shift=32)
    luck = random.Random(0)
    blown = [(64 + beat + at, 1 / 3, luck.randrange(60, 80)) for beat in range(64) for at in (0, 2 / 3)]
    band = [note for chorus in range(6) for note in moved(HARMONY, shift=32 * chorus)]
    sheet = convert(midi(head + blown + moved(head, shift=128), band), melody_part="1", repeats=repeats)
    assert sum(not note.sung for note in sheet.notes) == solo_notes


def test_the_tune_is_never_written_under_the_name_of_a_solo():
    sheet = sheet_of(VERSE + over(CHORUS, 1, sung=False) + CHORUS + BRIDGE)
    solo = next(bar for bar in sheet.page.bars if bar.label == "Solo")
    assert (solo.passes, solo.symbols[0].look) == ((8,), BEAT_SLASH)


def test_a_solo_is_named_though_a_repeat_runs_a_bar_into_it(monkeypatch):
    chart = chart_of(VERSE * 2 + over(CHORUS, 1, sung=False) + BRIDGE)
    route = [*(Slot((at, at + 8)) for at in range(8)), *(Slot((at,)) for at in range(16, 32))]
    heard = [Section(0, 15, "Verse"), Section(15, 24, "Solo", "Tenor Sax"), Section(24, 32, "Bridge")]
    monkeypatch.setattr("score2lead.form._sections", lambda *_: heard)
    monkeypatch.setattr("score2lead.form._route", lambda *_: route)
    assert labels(sheet_of(chart)) == ["Verse", "Solo", "Bridge"]


def test_a_last_chorus_in_a_new_key_keeps_its_name():
    sheet = sheet_of(INTRO + (VERSE + CHORUS) * 2 + CHORUS, new_key_at=36)
    assert [section.name for section in sheet.form.sections][-2:] == ["Chorus", "Chorus"]


def reprise_sheet(last=CHORUS * 2, stem="r", notated=False, **options):
    """At a size where the last chorus decides whether the song fits one page."""
    bars = INTRO + (VERSE + CHORUS * 2) * 2 + BRIDGE + last
    stems = ["i"] * 4 + ["a"] * 8 + ["r"] * 16 + ["b"] * 8 + ["r"] * 16 + ["c"] * 8 + [stem] * 16
    return sheet_of(with_words(chart_of(bars, notated, new_key_at=60), stems), **{"staff_size": 5.9} | options)


def slashed(sheet):
    return [bar for bar in sheet.page.bars if bar.symbols[0].look == BEAT_SLASH]


def test_a_chorus_in_a_new_key_shows_only_its_chords_where_that_saves_a_page():
    sheet = reprise_sheet()
    first = slashed(sheet)[0]
    assert (sheet.page.page_count, first.label, first.passes[0]) == (1, "Chorus", 60)
    assert (0, words("Tune as before, up a tone")) in first.marks
    assert first.chords == ((0, sheet.page.bars[12].opening_chord.moved(2)),)
    assert sheet.render("chordpro").count(b"r1 ") == 3


@pytest.mark.parametrize(
    "change",
    [{"staff_size": 4}, {"stem": "other"}, {"notated": True}, {"repeats": False}, {"last": phrase(9, lift=7) * 2}],
    ids=["room enough", "new words", "notation", "no repeats", "new tune"],
)
def test_a_chorus_in_a_new_key_is_otherwise_written_out(change):
    assert not slashed(reprise_sheet(**change))


@pytest.mark.parametrize(("new_bars", "recalled"), [([], [8]), ([7], [7]), ([1, 2, 3], [])])
def test_only_the_same_tune_is_left_to_memory(new_bars, recalled):
    last = [phrase(9, lift=7)[at] if at in new_bars else bar for at, bar in enumerate(CHORUS)]
    chart = chart_of(CHORUS * 2 + last, new_key_at=16)
    slots = (*(Slot((at, at + 8)) for at in range(8)), *(Slot((at,)) for at in range(16, 24)))
    form = Form(slots, sections_from({0: "Chorus", 16: "Chorus"}, 24))
    assert [len(each.bars) for each in reprises(chart, form)] == recalled


def test_a_reprise_that_shares_its_opening_with_other_words_is_written_out():
    chart = with_words(chart_of(CHORUS * 3, new_key_at=8), "r" * 8 + "x" * 8 + "r" * 8)
    slots = [*((at,) for at in range(8)), *((at, at + 8) for at in range(8, 15)), (15,), (23,)]
    form = Form(tuple(map(Slot, slots)), sections_from(dict.fromkeys((0, 8, 16), "Chorus"), 24))
    assert reprises(chart, form) == []


def test_verses_are_stacked_and_a_chorus_has_its_words_once():
    sheet = sheet_of(with_words(chart_of((VERSE + CHORUS) * 2), ["a"] * 8 + ["r"] * 8 + ["b"] * 8 + ["r"] * 8))
    rows = [[(each.row, each.text[0]) for each in bar.symbols[0].lyrics] for bar in sheet.page.bars]
    assert (rows[0], rows[8]) == ([(1, "a"), (2, "b")], [(1, "r")])


def test_a_later_verses_further_syllable_gets_a_cue_note():
    plain = [*VERSE[:2], (VERSE[2][0], [(0, 4, 67)], True), *VERSE[3:]]
    busier = [*VERSE[:2], (VERSE[2][0], [(0, 2, 67), (2, 2, 69)], True), *VERSE[3:]]
    chart = with_words(chart_of(plain + busier), ["a"] * 8 + ["b"] * 8)
    sheet = sheet_of(chart)
    ((*_, cue),) = sheet.page.bars[2].other_voices
    assert (cue.look, cue.offset, cue.pitches[0].midi, cue.lyrics[0].row) == (CUE, 2 * TICKS, 69, 2)
    assert sorted(tree(sheet).xpath("//lyric/text/text()")) == sorted(note.lyrics[0].text for note in chart.notes)


def test_no_hyphens_run_on_from_a_cue_note():
    held, more = ("C", [(0, 4, 67)], True), ("C", [(0, 2, 67), (2, 2, 69)], True)
    chart = with_words(chart_of([*VERSE[:2], held, *VERSE[3:], *VERSE[:2], more, *VERSE[3:]]), ["a"] * 8 + ["b"] * 8)
    cued, begun = chart.notes_by_bar[10][1], (Syllable("mer", True),)
    chart = replace(chart, notes=tuple(note._replace(lyrics=begun) if note == cued else note for note in chart.notes))
    (lyric,) = tree(sheet_of(chart)).xpath("//note[cue]/lyric")
    assert (lyric.findtext("syllabic"), lyric.findtext("text")) == ("single", "mer-")


def test_no_extender_runs_through_the_syllable_of_a_cue_note():
    held, more = ("C", [(0, 4, 67)], True), ("C", [(0, 2, 67), (2, 2, 69)], True)
    chart = with_words(chart_of([*VERSE[:2], held, *VERSE[3:], *VERSE[:2], more, *VERSE[3:]]), ["a"] * 8 + ["b"] * 8)
    melisma = chart.notes_by_bar[10][0]
    chart = replace(chart, notes=tuple(note._replace(lyrics=()) if note == melisma else note for note in chart.notes))
    assert not tree(sheet_of(chart)).xpath("//extend")


def test_no_hyphen_runs_through_the_syllable_of_a_cue_note():
    held, more = ("C", [(0, 4, 67)], True), ("C", [(0, 2, 67), (2, 2, 69)], True)
    chart = with_words(chart_of([*VERSE[:2], held, *VERSE[3:], *VERSE[:2], more, *VERSE[3:]]), ["a"] * 8 + ["b"] * 8)
    heart = chart.notes_by_bar[10][0]
    notes = [note._replace(lyrics=(Syllable("heart", True),)) if note == heart else note for note in chart.notes]
    assert tree(sheet_of(replace(chart, notes=tuple(notes)))).xpath("//lyric[text='heart-']/syllabic/text()") == [
        "single"
    ]


def test_a_few_words_with_long_rests_between_them_are_no_interlude():
    call = [VERSE[0], *[("C", [], True)] * 2]
    chart = chart_of(VERSE + (call * 3)[:8] + VERSE)
    worded = with_words(chart, ["a"] * 24)
    names = [named_sections(Passage(each, range(24)), [0, 8, 16])[1].name for each in (chart, worded)]
    assert names == ["Interlude", "B"]


def test_a_notated_source_never_loses_a_note(convert):
    verse = [n(name, 2) + n("G4", 2) for name in "C5 D5 E5 F5 A4 B4 E4 D4".split()]
    other = [*verse[:3], n("F5", 2) + n("G4") + n("A4"), *verse[4:]]
    sheet = convert(musicxml(verse + other + other, [n("C3", 4)] * 24), melody_part=1)
    assert len(sheet.page.bars) < 24
    assert classes(played_back(sheet).notes) == classes(sheet.notes)


def test_the_sources_markers_name_the_sections(convert):
    markers = [(at, meta(6, name)) for at, name in ((0, b"Verse 1"), (16, b"Hook"), (32, b"Verse 2"), (48, b"Hook"))]
    markers.append((8, meta(6, b"by Stephen Foster")))
    sheet = convert(midi(TUNE + moved(TUNE, shift=32), HARMONY + moved(HARMONY, shift=32), extra=markers))
    assert labels(sheet) == ["Verse 1, 2", "Hook"]


@pytest.mark.parametrize(
    "texts",
    [
        [(0, meta(3, b"Oh Susanna")), (0, meta(6, b"Oh Susanna"))],
        [(at, meta(6, b"Kick/Hat")) for at in (0, 12, 16, 28, 32, 44, 48)],
    ],
)
def test_the_title_and_a_drummers_patterns_name_no_section(convert, texts):
    sheet = convert(midi(TUNE + moved(TUNE, shift=32), HARMONY + moved(HARMONY, shift=32), extra=texts))
    assert not any(bar.marker for bar in sheet.bars)


@pytest.mark.parametrize(
    ("name", "marker", "title", "kept"),
    [
        ("12-oh_susanna", "Oh Susanna!", "Oh Susanna!", ""),
        ("susanna", "Intro", "susanna", "Intro"),
        ("a", "A", "a", "A"),
    ],
)
def test_a_marker_that_spells_the_files_name_is_the_title(convert, tmp_path, name, marker, title, kept):
    (path := tmp_path / f"{name}.mid").write_bytes(midi(TUNE, HARMONY, extra=[(0, meta(6, marker.encode()))]))
    sheet = convert(path)
    assert (sheet.title, sheet.bars[0].marker) == (title, kept)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=9), st.booleans())
def test_any_route_plays_the_bars_in_their_order(plan, notated):
    sections = [phrase(seed, bars) for seed, bars in ((11, 8), (12, 8), (13, 4), (14, 6), (15, 9))]
    sheet = sheet_of(chart_of([bar for index in plan for bar in sections[index]], notated=notated))
    order = [index for _, index in sorted((at, i) for i, slot in enumerate(sheet.form.slots) for at in slot.passes)]
    assert read_document(sheet.render()).order == order
    if notated:
        assert classes(played_back(sheet).notes) == classes(sheet.notes)


@given(st.integers(0, 10**6))
def test_our_own_sheet_comes_back_unchanged(convert, seed):
    luck = random.Random(seed)
    sections = [INTRO, VERSE, changed(VERSE, 3), CHORUS, SOLO, BRIDGE]
    chart = chart_of([bar for section in luck.choices(sections, k=luck.randint(1, 6)) for bar in section])
    written = sheet_of(with_words(chart, luck.choices("aab", k=len(chart.bars)))).render()
    assert convert(written).render() == written


def test_a_head_that_is_phrased_anew_in_each_chorus_is_written_once():
    def phrased(turn):
        return [
            (chord, [(at + 0.25 * (bar % 3 == turn and 0 < at < 2), 0.25, pitch) for at, _, pitch in notes], sung)
            for bar, (chord, notes, sung) in enumerate(VERSE + BRIDGE)
        ]

    sheet = sheet_of(phrased(0) + phrased(1) + phrased(2))
    assert share_lost(Passage(sheet.chart, range(48)), [], sheet.form.slots) > 0.05
    assert len(sheet.page.bars) == 16


def test_passes_that_differ_in_every_bar_are_written_out():
    other = VERSE
    for index in range(7):
        other = changed(other, index)
    sheet = sheet_of(VERSE + other)
    assert classes(played_back(sheet).notes) == classes(sheet.chart.notes)


@pytest.mark.parametrize(
    ("name", "player"), [("Fiddle", "Fiddle"), ("Solo", "Violin"), ("BRIDGE", "Violin"), ("Track 2", "Violin")]
)
def test_a_soloist_is_named_for_an_instrument(name, player):
    assert PartShare(name, 40, 0, 0, 0, 0).player == player
