from dataclasses import replace

import numpy as np
import pytest
from scores import HARMONY, TUNE, C, F, G, blocks, midi

from score2lead import ModelError
from score2lead.chords.doubts import chord_doubts
from score2lead.chords.keys import find_keys
from score2lead.chords.recognise import ChordChances, recognise_chords
from score2lead.features.harmony import harmony_inputs
from score2lead.features.outputs import NEWEST, QUALITIES, HarmonyLogits, harmony_outputs
from score2lead.model.weights import stacked
from score2lead.networks import NETWORKS
from score2lead.read import read_score
from score2lead.score import CHORD
from score2lead.shape import Shape
from score2lead.symbols import parse_chord
from score2lead.tokens import DURATION, FIELD_SIZES, tokenize
from score2lead.training.harmony import as_played
from score2lead.vocabulary import CLASSES, NAMES, NO_CHORD_CLASS, class_of


def test_classes_keep_the_numbers_that_corpora_store():
    assert NAMES[:14] == ("", "m", "dim", "+", "7", "maj7", "m7", "dim7", "m7b5", "sus2", "sus4", "6", "m6", "N.C.")
    assert [class_of(chord) if chord else NO_CHORD_CLASS for chord in CLASSES] == list(range(len(CLASSES)))
    assert [chord.suffix if chord else "N.C." for chord in CLASSES] == list(NAMES)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("E+7", "7#5"), ("Dm11", "m9"), ("Fmaj13", "maj9"), ("G7#11", "7"), ("G9#5", "7#5"), ("A7no3", "7"), ("Cped", "")],
)
def test_any_chord_has_a_nearest_class(name, nearest):
    assert NAMES[class_of(parse_chord(name))] == nearest


def test_tokens_hold_the_basic_class_of_a_wider_chord():
    score = read_score(midi(TUNE, HARMONY))
    ninth, seventh = (tokenize(score, np.array([(0, 7, NAMES.index(name), 7)], CHORD)).tokens for name in ("9", "7"))
    assert np.array_equal(ninth, seventh)
    assert FIELD_SIZES[DURATION] == 47


FRAMES = 32
FOUR_BARS = read_score(midi(blocks([C], 16)))
EVERY_TONE, EVERY_TONE_DISTORTED = (read_score(midi(blocks([range(60, 72)], 16), programs=[each])) for each in (0, 30))


def logits_for(names, lead=6.0, held=range(12)):
    """For a chord on C in each stretch, in root position, and `lead` nats likelier than any other."""
    classes = np.array([NAMES.index(name) for name in QUALITIES])
    quality, bass, flat = np.zeros((FRAMES, 12, len(classes))), np.zeros((FRAMES, 12, 12)), np.zeros(FRAMES)
    quality[:, 1:], bass[..., 0] = -20, 20
    quality[np.arange(FRAMES), 0, np.repeat([QUALITIES.index(name) for name in names], FRAMES // len(names))] = lead
    accompaniment = np.tile(np.where(np.isin(np.arange(12), held), 4.0, -4.0), (FRAMES, 1))
    return HarmonyLogits(classes, quality, bass, bass[:, 0], flat - 20, flat, flat, flat, accompaniment)


def names_from(logits, score=EVERY_TONE):
    return [NAMES[quality] for quality in recognise_chords(score, logits)["quality"]]


@pytest.mark.parametrize("name", QUALITIES)
def test_every_class_can_be_recognised(name):
    assert names_from(logits_for([name]), EVERY_TONE_DISTORTED) == [name]


def test_a_tension_is_printed_only_where_the_accompaniment_holds_it():
    assert names_from(logits_for(["9"], held=[0, 4, 7, 10])) == ["7"]


@pytest.mark.parametrize(
    ("heard", "second", "played", "written"),
    [
        ("7", "", [[48, 52, 55]], ""),
        ("7", "", [[52, 58]], "7"),
        ("7#5", "7", [[48, 52, 55, 58]], "7"),
        ("m", "", [[48, 52, 55]], ""),
    ],
)
def test_a_chord_names_no_tone_that_nobody_plays(heard, second, played, written):
    logits = logits_for([heard])
    logits.quality[:, 0, QUALITIES.index(second)] = 2
    assert names_from(logits, read_score(midi(blocks(played, 16)))) == [written]


@pytest.mark.parametrize(("then", "written"), [([57, 60, 64], ""), ([56, 60, 63], "m")])
def test_a_bare_fifth_takes_the_third_that_the_music_around_it_has(then, written):
    logits = logits_for(["m"])
    logits.quality[:, 0, QUALITIES.index("")] = 2
    logits.quality[16:, then[0] % 12, QUALITIES.index("")] = 30
    assert names_from(logits, read_score(midi(blocks([[48, 55], then], 8))))[0] == written


def test_a_label_loses_the_tones_that_nobody_plays():
    chords = np.array([(0, 0, NAMES.index("9"), 0)], CHORD)

    def learned(accompaniment, tune):
        tones = [np.isin(np.arange(12), each)[None] for each in (accompaniment, accompaniment + tune)]
        return NAMES[as_played(chords, np.zeros(1, int), *tones)[0]]

    assert [learned([0, 2, 4, 10], []), learned([0, 4], [2, 10]), learned([0, 4], [7])] == ["9", "7", ""]


def test_a_colour_does_not_flicker_under_one_harmony():
    wavering = logits_for(["", "", "maj7", ""], lead=0.8)
    wavering.quality[:, 0, [QUALITIES.index(""), QUALITIES.index("maj7")]] += 8
    assert names_from(replace(wavering, accompaniment=None)) == ["", "maj7", ""]
    assert names_from(wavering) == [""]


@pytest.mark.parametrize(("music", "basses"), [(blocks([C], 16), [0]), (blocks([C, [52, 55, 60]], 8), [0, 4])])
def test_a_bass_moves_only_where_it_is_struck(music, basses):
    logits = logits_for([""])
    logits.bass[16:, 0, 4] = 30
    assert recognise_chords(read_score(midi(music)), logits)["bass"].tolist() == basses


def test_a_third_that_comes_and_goes_is_no_change_of_chord():
    assert names_from(logits_for(["5", "m", "m", "m"])) == ["m"]
    assert names_from(logits_for(["5", "5", "", "5"]), EVERY_TONE_DISTORTED) == ["5"]


@pytest.mark.parametrize(("program", "tune", "name"), [(48, 63, "m"), (30, 63, "5"), (48, 67, "5")])
def test_bare_fifths_get_the_tunes_third_unless_they_are_a_distorted_guitars(program, tune, name):
    score = read_score(midi(blocks([[tune]], 16), blocks([(36, 43)], 16), programs=(73, program)))
    assert names_from(logits_for(["5"]), score) == [name]


def test_bare_fifths_on_one_root_do_not_alternate_between_major_and_minor():
    logits = logits_for(["5"], lead=12)
    logits.quality[16:24, 7, QUALITIES.index("5")] = 24
    logits.quality[:16, 0, QUALITIES.index("m")], logits.quality[24:, 0, QUALITIES.index("")] = 2, 2
    assert names_from(logits)[::2] == ["m", "m"]


def test_a_few_bare_fifths_amid_full_chords_are_written_as_triads():
    logits = logits_for(["m"])
    logits.quality[:4, 7, [QUALITIES.index("5"), QUALITIES.index("")]] = 12, 10
    assert names_from(logits) == ["", "m"]


def test_a_seventh_that_is_plainly_added_is_printed():
    assert names_from(logits_for(["", "7"])) == ["", "7"]


def test_an_unclear_root_is_a_doubt_with_the_other_chord():
    logits = logits_for([""], lead=10)
    logits.quality[8:16, [9, 5], QUALITIES.index("m7")] = 9.9, 9.8
    logits.quality[8:16, 0] = np.roll(logits.quality[8:16, 0], QUALITIES.index("m"), 1)
    (doubt,) = chord_doubts(FOUR_BARS, recognise_chords(EVERY_TONE, logits), ChordChances(logits))
    assert (doubt.start, doubt.end, doubt.runner_up.tolist()) == (4, 8, [(4, 9, NAMES.index("m7"), 9)])


def test_only_the_chords_depend_on_the_declared_bars():
    shape = Shape(16, 2, 64, feed_forward=16, **NEWEST["harmony"])
    network, score = NETWORKS["harmony"](shape), read_score(midi(TUNE, HARMONY))
    seen, hidden = (
        harmony_outputs(network(**stacked([harmony_inputs(score, with_bars, shape.features)])), shape)
        for with_bars in (True, False)
    )
    assert [name for name in seen if seen[name].equal(hidden[name])] == ["downbeat", "beat", "meter"]


@pytest.mark.parametrize("field", ["features", "outputs", "qualities"])
def test_a_model_that_lists_something_unknown_is_refused(field):
    with pytest.raises(ModelError, match="'later', which needs a newer score2lead"):
        NETWORKS["harmony"](Shape(16, 2, 8, feed_forward=16, **NEWEST["harmony"] | {field: ("later",)}))


def test_the_notes_place_a_change_of_key_that_the_network_hears_late():
    score = read_score(midi(blocks([C, G] * 6 + [(51, 55, 58), (56, 60, 63)] * 6)))
    signature = np.zeros((24 * 8, 12))
    signature[: 14 * 8, 0] = signature[14 * 8 :, 3] = 3
    signature[12 * 8 : 14 * 8, 3] = 2.5
    keys, _ = find_keys(score, replace(logits_for([""]), signature=signature), np.zeros(1, CHORD))
    assert [(at, key.fifths) for at, key in keys] == [(0, 0), (48, -3)]


@pytest.mark.parametrize(("later", "fifths"), [([C, (50, 54, 57)], [0, 1]), ([C, G], [0])])
def test_a_change_of_key_must_save_accidentals(later, fifths):
    score = read_score(midi(blocks([F, G] * 6 + later * 6)))
    signature = np.zeros((24 * 8, 12))
    signature[: 12 * 8, 0] = signature[12 * 8 :, 7] = 3
    keys, _ = find_keys(score, replace(logits_for([""]), signature=signature), np.zeros(1, CHORD))
    assert [key.fifths for _, key in keys] == fifths


@pytest.mark.parametrize(("bpm", "count"), [(60, 3), (160, 1)])
def test_a_chord_between_two_beats_needs_time_to_be_played(bpm, count):
    logits = logits_for([""])
    logits.quality[9, 0, QUALITIES.index("m")] = 9.5
    assert len(recognise_chords(read_score(midi(blocks([range(60, 72)], 16), bpm=bpm)), logits)) == count
