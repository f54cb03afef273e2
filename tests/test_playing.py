"""The simulated players and bands that the chord and beat networks learn from."""

import numpy as np
import pytest
from scores import HARMONY, TUNE, midi, moved

from score2lead.read import read_score
from score2lead.score import index_at, place_in_bar
from score2lead.training.band.colours import coloured
from score2lead.training.band.combo import rootless_chords, walking_bass
from score2lead.training.band.song import Song
from score2lead.training.band.study import study
from score2lead.training.meters import in_another_meter
from score2lead.training.perform import performed, pulse_of
from score2lead.training.piece import Piece, chord_table, roles_of
from score2lead.training.textures import double_tracked, in_bare_fifths, tune_alone, with_blue_notes
from score2lead.vocabulary import CHORD_TONES, NAMES


def generators():
    return map(np.random.default_rng, range(12))


@pytest.fixture(scope="module")
def piece():
    score = read_score(midi(TUNE + moved(TUNE, shift=32), HARMONY + moved(HARMONY, shift=32)))
    turn = [(2, "m7"), (7, "7"), (0, "maj7"), (0, "")]
    chords = chord_table([(4.0 * bar, root, NAMES.index(name), root) for bar, (root, name) in enumerate(turn * 4)])
    return Piece("tune", "pop", "train", score, roles_of(score.notes, score.notes["part"] == 0), chords, True, True)


def test_played_notes_stay_on_their_labelled_beats_through_pauses(piece):
    pulse, pauses = pulse_of(piece.score), []
    for rng in generators():
        playing = performed(piece.score, pulse, 0.6, rng)
        tune = playing.score.notes[playing.score.notes["part"] == 0]
        wanted = playing.seconds[piece.score.notes["onset"][piece.score.notes["part"] == 0].astype(int)]
        assert np.abs(playing.score.clock.to_seconds(tune["onset"]) - wanted).max() < 0.2
        pauses.append((np.diff(playing.seconds) - playing.periods[:-1]).max())
    assert min(pauses) < 0.01 < 0.3 < max(pauses)


def test_recut_bars_keep_their_own_notes(piece):
    meters = set()
    for rng in generators():
        score = in_another_meter(piece, rng).score
        meters |= set(score.bars[["beats", "unit"]].tolist())
        first_beats = score.notes[(place_in_bar(score.bars, score.notes["onset"])[1] == 0) & (score.notes["part"] == 0)]
        assert set(first_beats["pitch"]) <= {pitch for at, _, pitch in TUNE if at % 4 == 0}
    assert {(7, 8), (3, 4)} <= meters


def test_the_bass_has_the_roots_that_the_voicings_leave_out(piece):
    song = Song.of(piece, np.random.default_rng(0))
    voiced, bass = rootless_chords(song, np.random.default_rng(0)), walking_bass(song, np.random.default_rng(0))
    chords = song.chords_at(np.ceil(voiced["onset"]))
    steps = (voiced["pitch"] - chords["root"]) % 12
    assert CHORD_TONES[chords["quality"], steps].all() and steps[chords["quality"] > 0].all()
    assert np.mean(bass["pitch"][index_at(bass["onset"], song.chords["start"])] % 12 == song.chords["root"]) > 0.8


def test_colours_only_add_to_a_sources_own_accompaniment(piece):
    song, times = Song.of(piece, np.random.default_rng(0)), np.arange(64.0)
    own = CHORD_TONES[song.chords_at(times)["quality"]]
    richer = np.array([CHORD_TONES[coloured(song, rng).chords_at(times)["quality"]] for rng in generators()])
    assert (richer >= own).all() and (richer > own).any()


def test_a_study_has_notes_on_every_beat_and_between(piece):
    for rng in generators():
        score = study(piece, rng).score
        beats, onsets = pulse_of(score).quarters[:-2], np.unique(score.notes["onset"].round(3))
        assert np.isin(beats[beats <= onsets[-1]], onsets).all() and len(onsets) >= 2 * np.sum(beats <= onsets[-1])


def test_a_tune_alone_keeps_its_labels(piece):
    alone = tune_alone(piece)
    assert alone.score.notes["pitch"].tolist() == [pitch for *_, pitch in TUNE] * 2 and len(alone.score.parts) == 1
    assert (alone.chords == piece.chords).all() and alone.melody_labelled


def classes_in(piece, part):
    return set((piece.score.notes["pitch"][piece.score.notes["part"] == part] % 12).tolist())


def test_only_the_tune_plays_blue_notes_and_the_labels_stay(piece):
    blue = with_blue_notes(piece, np.random.default_rng(0))
    assert {3} <= classes_in(blue, 0) - classes_in(piece, 0) <= {3, 10}
    assert classes_in(blue, 1) == classes_in(piece, 1) and (blue.chords == piece.chords).all()


def test_a_band_in_bare_fifths_is_labelled_so_under_the_same_tune(piece):
    bare = in_bare_fifths(piece)
    notes = bare.score.notes
    upper = notes[(notes["part"] == 1) & (notes["pitch"] >= 45)]
    roots = bare.chords["root"][index_at(bare.chords["start"], upper["onset"])]
    assert set((upper["pitch"] - roots) % 12) == {0, 7}
    assert {NAMES[each] for each in bare.chords["quality"]} == {"5"} and (notes["part"] == 0).sum() == 2 * len(TUNE)


def test_a_doubled_part_repeats_its_notes_in_the_same_role(piece):
    def sounds(each):
        notes = each.score.notes
        return set(zip(notes["onset"], notes["pitch"] % 12, each.roles))

    for rng in generators():
        doubled = double_tracked(piece, rng)
        assert len(doubled.score.notes) > len(piece.score.notes) and sounds(doubled) == sounds(piece)
