from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scores import blocks, line, midi, musicxml, tree
from scores import xml_note as n

from score2lead import OptionError
from score2lead.chords.keys import find_keys
from score2lead.chords.modes import dorian_where_it_fits, key_under
from score2lead.pitches import MODES, Key
from score2lead.read import read_score
from score2lead.score import CHORD, NOTE
from score2lead.symbols import number_name, parse_chord
from score2lead.vocabulary import NAMES

D, C, G = (38, 54, 57, 62), (36, 52, 55, 60), (43, 55, 59, 62)
MIXOLYDIAN = midi(
    line([74, 78, 81, 78, 74, 69, 74, 78, 72, 76, 79, 76, 71, 74, 79, 74] * 4 + [74]), blocks([D, D, C, G] * 4 + [D])
)


def chords_of(text):
    rows = [("C D EF G A B".index(name[0]), NAMES.index(name[1:])) for name in text.split()]
    return np.array([(4 * at, root, quality, root) for at, (root, quality) in enumerate(rows)], CHORD)


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ("G F C G G", "G mixolydian"),
        ("Dm G Dm C Dm", "D dorian"),
        ("A C D A A", "A minor"),
        ("G C G G C", "C major"),
        ("C G G F G", "C major"),
        ("G C C F C G G", "C major"),
        ("D G D C D", "C major"),
    ],
    ids=["mixolydian", "dorian", "blues rock", "closes elsewhere", "opens elsewhere", "no lead", "other third"],
)
def test_the_tonic_is_the_root_that_opens_closes_and_lasts_longest(chords, key):
    assert key_under(0, chords_of(chords), 0, 4 * len(chords.split())).name == key


@pytest.mark.parametrize(
    ("major_sixths", "minor_sixths", "key"), [(10, 2, "D dorian"), (10, 8, "D minor"), (1, 0, "D minor")]
)
def test_a_minor_tune_whose_sixth_is_major_loses_a_flat(major_sixths, minor_sixths, key):
    notes = np.zeros(100, NOTE)
    notes["pitch"] = [71] * major_sixths + [70] * minor_sixths + [62] * (100 - major_sixths - minor_sixths)
    assert dorian_where_it_fits(Key.parse("Dm"), notes).name == key


def test_a_minor_song_that_turns_to_the_major_is_not_dorian():
    notes = np.zeros(100, NOTE)
    notes["pitch"] = [62, 65, 62, 66, 71] * 20
    assert dorian_where_it_fits(Key.parse("Dm"), notes).name == "D minor"


def test_a_modal_song_is_transposed_and_numbered_from_its_own_tonic(convert):
    assert convert(MIXOLYDIAN).bars[0].key == Key.parse("D mixolydian")
    moved = convert(MIXOLYDIAN, transpose="E")
    assert (moved.bars[0].key.name, moved.chords[0][1].name) == ("E mixolydian", "E")
    assert [number_name(parse_chord(name), moved.bars[0].key) for name in "EDA"] == ["1", "♭7", "4"]


def test_a_sheet_keeps_its_mode_when_it_is_read_again(convert):
    sheet = convert(MIXOLYDIAN)
    assert [each.text for each in tree(sheet).find(".//key")] == ["1", "mixolydian"]
    assert convert(sheet.render()).bars[0].key.name == "D mixolydian"


def test_a_score_keeps_the_mode_that_it_states(convert):
    tune, bass = ([n(name, 4) for name in names.split()] for names in ("G4 A4 F4 E4", "C3 F3 D3 E3"))
    source = musicxml(tune, bass).replace(b"</fifths>", b"</fifths><mode>phrygian</mode>")
    assert convert(source).bars[0].key.name == "E phrygian"


@given(st.integers(-7, 7), st.sampled_from(list(MODES)))
def test_every_key_is_read_back_from_its_name(fifths, mode):
    key = Key.in_mode(fifths, mode)
    assert Key.parse(key.name) == key


@pytest.mark.parametrize("text", ["H", "D doric", "DM"])
def test_an_unknown_key_is_refused(text):
    with pytest.raises(OptionError, match="not a key"):
        Key.parse(text)


@pytest.mark.parametrize(("declared", "key"), [(None, "D dorian"), (-1, "D minor")])
def test_a_dorian_tune_keeps_a_flat_only_if_its_file_declares_one(declared, key):
    score = read_score(midi(line([62, 65, 69, 71, 72, 69, 65, 62] * 4), blocks([(38, 53, 57)] * 8)))
    score = replace(score, keys=() if declared is None else ((0.0, Key(declared)),))
    heard_with_one_flat = SimpleNamespace(signature=np.tile(9.0 * (np.arange(12) == 5), (64, 1)))
    keys, is_estimated = find_keys(score, heard_with_one_flat, chords_of("Dm " * 8))
    assert (keys[0][1].name, is_estimated) == (key, declared is None)
