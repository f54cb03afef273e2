import numpy as np
import pytest
from scores import HARMONY, TUNE, midi

from score2lead.read import read_score
from score2lead.score import CHORD
from score2lead.symbols import parse_chord
from score2lead.tokens import DURATION, FIELD_SIZES, tokenize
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
