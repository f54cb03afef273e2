import numpy as np
import pytest
from scores import EXAMPLES, HARMONY, TUNE, C, F, G, line, melody, meta, midi, moved, onsets_and_classes, time_signature

from score2lead.sheet import TICKS

WANTED = onsets_and_classes(TUNE)


def meters(sheet):
    return [str(bar.meter) for bar in sheet.bars]


@pytest.mark.parametrize(("meter", "shift"), [((1, 4), 0), ((1, 4), 1.37), ((4, 4), 2.6), (None, 3)])
def test_a_lying_header_is_overruled(convert, meter, shift):
    sheet = convert(midi(moved(TUNE, shift=shift), moved(HARMONY, shift=shift), meter=meter))
    assert melody(sheet) == WANTED
    assert "meter 4/4" in sheet.inferred


def test_a_waltz_under_a_default_header(convert):
    chords = [C, C, G, G, G, G, C, C, C, C, F, F, C, G, C, C] * 2
    left = [(3 * bar, 1, chord[0] - 12) for bar, chord in enumerate(chords)]
    left += [(3 * bar + beat, 0.8, pitch) for bar, chord in enumerate(chords) for beat in (1, 2) for pitch in chord[1:]]
    tune = line([pitch + 24 for chord in chords for pitch in (chord[2], chord[1])], [2, 1] * len(chords))
    assert set(meters(convert(midi(tune, left, bpm=150)))) == {"3/4"}


@pytest.mark.parametrize("bpm", [72, 80, 90, 104])
def test_steady_music_under_the_default_tempo(convert, bpm):
    sheet = convert(midi(moved(TUNE, 120 / bpm), moved(HARMONY, 120 / bpm), bpm=120))
    assert melody(sheet) == WANTED
    assert sheet.bpm == pytest.approx(bpm, rel=0.03)


def test_beats_are_followed_through_drift(convert):
    rng, beats = np.random.default_rng(0), np.cumsum(1.3 + 0.15 * np.sin(np.arange(40) / 5))

    def played(notes):
        return [(beats[int(at)] + rng.normal(0, 0.02), 1.2 * length, pitch) for at, length, pitch in notes]

    assert melody(convert(midi(played(TUNE) + played(HARMONY), programs=[0], bpm=120))) == WANTED


def test_a_played_file_with_no_header(convert):
    sheet = convert(EXAMPLES / "piano.mid")
    assert (set(meters(sheet)), sheet.bars[0].length, sheet.bars[0].key.name) == ({"3/4"}, TICKS, "G major")


def test_declared_changes_of_meter_stay(convert):
    changes = [(3, time_signature(5, 4)), (8, time_signature(6, 8))]
    assert meters(convert(midi(TUNE[:9], meter=(3, 4), extra=changes))) == ["3/4", "5/4", "6/8"]


def test_one_short_opening_bar_is_a_pickup(convert):
    sheet = convert(midi([(0, 1, 67), *moved(TUNE, shift=1)], meter=(1, 4), extra=[(1, time_signature(4, 4))]))
    assert (set(meters(sheet)), sheet.bars[0].length) == ({"4/4"}, TICKS)


def test_overrides(convert):
    sheet = convert(midi(TUNE, HARMONY), time_signature="3/4", pickup=1, key="F", tempo=88)
    assert (set(meters(sheet)), sheet.bars[0].length, sheet.bars[0].key.fifths, sheet.bpm) == ({"3/4"}, TICKS, -1, 88)
    assert sheet.inferred == ()


def test_twice_the_tempo_doubles_the_note_values(convert):
    assert melody(convert(midi(TUNE, HARMONY), tempo=200)) == onsets_and_classes(moved(TUNE, 2))


@pytest.mark.parametrize(("declared", "fifths"), [(None, 4), (0, 4), (4, 4), (-3, 4)])
def test_a_key_signature_is_kept_only_if_it_fits(convert, declared, fifths):
    header = [] if declared is None else [(0, meta(0x59, bytes([declared % 256, 0])))]
    sheet = convert(midi(moved(TUNE, semitones=4), moved(HARMONY, semitones=4), extra=header))
    assert {bar.key.fifths for bar in sheet.bars} == {fifths}


def test_a_real_modulation_changes_the_signature(convert):
    def four_times(notes):
        return [note for turn in range(4) for note in moved(notes, shift=32 * turn, semitones=3 * (turn > 1))]

    assert [bar.key.fifths for bar in convert(midi(four_times(TUNE), four_times(HARMONY))).bars] == [0] * 16 + [-3] * 16
