import numpy as np
import pytest
from scores import HARMONY, TUNE, line, midi, moved

from score2lead.read import read_score
from score2lead.score import place_in_bar
from score2lead.training import layouts
from score2lead.training.augment import merged
from score2lead.training.band.compose import invented
from score2lead.training.band.song import Song
from score2lead.training.piece import Piece, Role, chord_table, roles_of


def piece_of(*parts):
    score = read_score(midi(*parts, programs=[0] * len(parts)))
    chords = chord_table([(4.0 * bar, (0, 5, 7)[bar % 3], 0, (0, 5, 7)[bar % 3]) for bar in range(8)])
    return Piece("", "hymn", "train", score, roles_of(score.notes, score.notes["part"] == 0), chords)


@pytest.fixture
def hymn():
    return piece_of(TUNE, *(moved(TUNE, semitones=semitones) for semitones in (-5, -12, -24)))


def test_every_verse_keeps_the_tune_on_its_beats_and_an_introduction_only_leads(hymn):
    layouts_seen, places = set(), [at % 4 for at, *_ in TUNE]
    for seed in range(12):
        rng = np.random.default_rng(seed)
        piece = layouts.on_tracks(layouts.with_verses(hymn, rng), rng)
        notes = piece.score.notes
        tune, intro = notes[piece.roles == Role.TUNE], notes[piece.roles == Role.LEAD]
        verses = len(tune) // len(TUNE)
        assert tune["pitch"].tolist() == [pitch for *_, pitch in TUNE] * verses
        assert place_in_bar(piece.score.bars, tune["onset"])[1].tolist() == places * verses
        assert (intro["onset"] < tune["onset"][0]).all()
        layouts_seen.add((len(piece.score.parts), len(intro) > 0))
    assert ({tracks for tracks, _ in layouts_seen}, {intro for _, intro in layouts_seen}) == ({1, 2, 4}, {False, True})


def test_a_pedalled_note_rings_to_the_next_chord_or_until_it_is_struck_again():
    piece = layouts.pedalled(merged(piece_of(line([72, 74, 72, 76, 77]), line([48], 8))))
    assert piece.score.notes["duration"][piece.roles == Role.TUNE].tolist() == [2, 3, 2, 1, 4]


@pytest.mark.parametrize("seed", range(6))
def test_an_invented_song_has_one_line_over_chords_to_its_end(seed):
    rng = np.random.default_rng(seed)
    song = invented(Song.of(piece_of(TUNE, HARMONY), rng), rng)
    tune = song.notes(Role.TUNE)
    assert (np.diff(tune["onset"]) > 0).all()
    assert tune["duration"].min() > 0
    assert song.end / 2 < tune["onset"][-1] < song.end
    assert song.chords["start"][0] == 0
