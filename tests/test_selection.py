import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scores import EXAMPLES, HARMONY, TUNE, line, midi

from score2lead import Converter, OptionError
from score2lead.features.repetition import originals
from score2lead.networks.topk import relaxed_top_k
from score2lead.read import read_score
from score2lead.score import CHORD, NOTE
from score2lead.selection.budget import Budget, top_k
from score2lead.selection.further import further_notes
from score2lead.selection.line import best_line
from score2lead.tokens import BEAT, FIELD_SIZES, PITCH, POSITION, TYPE, Kind, target_sequence, tokenize
from score2lead.windows import run_in_windows

budgets = st.sampled_from([1, 2, 5, 0.1, 0.25, 0.5, 0.9])
onsets = st.lists(st.tuples(st.integers(1, 32), st.booleans()), min_size=1, max_size=12)


def events(sizes, seed):
    group = np.repeat(np.arange(len(sizes)), [size for size, _ in sizes])
    is_chord = np.concatenate([[has_chord] + [False] * (size - 1) for size, has_chord in sizes])
    return np.random.default_rng(seed).normal(size=len(group)).round(1).astype(np.float32), group, is_chord


@given(onsets, budgets, st.integers(0, 99))
def test_selection_obeys_the_budget_and_keeps_the_best(sizes, k, seed):
    scores, group, is_chord = events(sizes, seed)
    kept = top_k(scores, group, Budget(k).slots(group, is_chord))
    for onset, (size, has_chord) in enumerate(sizes):
        here = group == onset
        assert kept[here].sum() == min(size, (k if k >= 1 else math.ceil(round(k * size, 6))) + has_chord)
        assert scores[here & kept].min() >= scores[here & ~kept].max(initial=-np.inf)


@given(onsets, budgets, st.integers(0, 99))
def test_the_noiseless_relaxation_is_the_inference_selection(sizes, k, seed):
    scores, group, is_chord = events(sizes, seed)
    slots = Budget(k).slots(group, is_chord)
    tensors = [torch.from_numpy(each)[None] for each in (scores, group, slots)]
    assert relaxed_top_k(*tensors, noise=False)[0].tolist() == top_k(scores, group, slots).tolist()
    noisy = relaxed_top_k(*tensors)[0].numpy()
    assert set(noisy) <= {0, 1}
    assert (np.bincount(group, noisy)[group] == slots).all()


def test_the_mask_has_the_gradient_of_the_iterated_softmax():
    scores, weights = torch.tensor([[0.5, -1.0, 2.0, 0.1]], requires_grad=True), torch.tensor([1.0, 2.0, 3.0, 4.0])
    mask = relaxed_top_k(scores, torch.zeros(1, 4, dtype=torch.long), torch.full((1, 4), 2), noise=False)
    first = scores.softmax(1)
    soft = first + (scores + (1 - first).log()).softmax(1)
    gradients = [torch.autograd.grad((each * weights).sum(), scores)[0] for each in (mask, soft)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("k", [0, -1, 1.5, math.nan, math.inf])
def test_wrong_budgets(k):
    with pytest.raises(OptionError, match="--k"):
        Budget(k)


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3), st.floats(0, 1)), min_size=1, max_size=60))
def test_a_line_has_one_note_an_onset(rows):
    step, part, chance = map(np.array, zip(*sorted(rows)))
    notes = np.zeros(len(rows), NOTE)
    notes["onset"], notes["part"] = step / 12, part
    line = best_line(notes, step, chance)
    assert (np.diff(step[line]) > 0).all()
    assert len(line) or chance.max() < 0.6


def test_a_line_does_not_flicker_between_parts():
    notes = np.zeros(16, NOTE)
    notes["onset"], notes["duration"], notes["part"] = np.arange(16) // 2, 1, np.arange(16) % 2
    chance = np.tile([0.9, 0.7, 0.75, 0.8], 4)
    assert notes["part"][best_line(notes, np.arange(16) // 2 * 12, chance)].tolist() == [0] * 8


@pytest.mark.parametrize(("others", "written"), [(0.45, 16), (0.99, 12)])
def test_a_doubtful_note_is_written_only_in_a_doubtful_line(others, written):
    notes = np.zeros(16, NOTE)
    notes["onset"], notes["duration"] = np.arange(16), 1
    assert len(best_line(notes, np.arange(16) * 12, np.tile([others, 0.35, others, others], 4))) == written


@given(st.integers(1, 300), st.integers(8, 64))
def test_overlapping_windows_cover_every_row(count, length):
    rows = np.arange(count, dtype=np.float32)
    outputs = run_in_windows(lambda windows: [2 * w["x"] for w in windows], [{"x": rows}, {"x": rows[:1]}], length, 4)
    np.testing.assert_allclose(outputs[0], 2 * rows, rtol=1e-5)


@given(st.integers(1, 300), st.integers(8, 64))
def test_windows_of_any_length_run_only_their_overlaps_twice(count, length):
    rows, sizes = np.arange(count, dtype=np.float32), []

    def network(windows):
        sizes.extend(len(window["x"]) for window in windows)
        return [2 * window["x"] for window in windows]

    np.testing.assert_allclose(run_in_windows(network, [{"x": rows}], length, 4, 2 * length)[0], 2 * rows, rtol=1e-5)
    assert max(sizes) <= 2 * length
    assert 0 <= sum(sizes) - max(count, length) - 4 * (len(sizes) - 1) < len(sizes)


def test_tokens_follow_the_paper():
    tokens = Converter().open(midi(TUNE, HARMONY)).music.events.tokens
    assert (tokens < FIELD_SIZES).all()
    assert tokens[tokens[:, TYPE] == Kind.CHORD, BEAT].tolist() == list(range(1, 33))
    assert tokens[:5, TYPE].tolist() == [Kind.CHORD] + [Kind.NOTE] * 4
    assert tokens[1:5, [BEAT, POSITION, PITCH]].tolist() == [[1, 1, pitch + 1] for pitch in (48, 52, 55, 72)]
    kinds = [Kind.START, Kind.INSTRUMENT, Kind.INSTRUMENT, Kind.START_OF_NOTES, *[Kind.NOTE] * 76, Kind.END]
    assert target_sequence(tokens)[:, TYPE].tolist() == kinds


def test_every_onset_keeps_a_note_at_every_onset_and_the_default_rests(convert):
    assert len(convert(EXAMPLES / "band.mid", every_onset=True).notes) == 32 * 8
    assert len(convert(EXAMPLES / "band.mid").notes) == 64


def test_skyline_takes_the_highest_note(convert):
    pad = [(at, length, 100) for at, length, _ in TUNE]
    assert {note.source_pitch for note in convert(midi(TUNE, pad), model="skyline").notes} == {100}


def test_further_notes_are_the_highest_that_double_nothing(convert):
    octaves = [(at, length, pitch - down) for at, length, pitch in TUNE for down in (5, 12, 17, 20, 27)]
    sheet = convert(midi(TUNE, octaves, names=["Melody"]), k=3, melody_part="Melody")
    assert {tuple(sorted(note.pitches[0].midi - each.midi for each in note.pitches)) for note in sheet.notes} == {
        (0, 5, 8)
    }


@pytest.mark.parametrize(
    ("upper", "lower", "kept"),
    [((67, 1), (64, 1), 67), ((67, 0.25), (64, 1), 64), ((67, 1), (62, 1), 62), ((67, 1), (62, 0.25), 67)],
    ids=["the highest of equals", "one that lasts", "one that the chord lacks", "unless that is brief"],
)
def test_the_further_note_is_the_one_that_tells_most_about_the_score(upper, lower, kept):
    score = read_score(midi([(0, 1, 72)], [(0, length, pitch) for pitch, length in (upper, lower)]))
    c_major, melody = np.zeros(1, CHORD), np.flatnonzero(score.notes["pitch"] == 72)
    rows = further_notes(score.notes, tokenize(score, c_major), c_major, Budget(2), melody)[:, 1]
    assert score.notes["pitch"][rows].tolist() == [kept]


def test_further_notes_lie_beneath_the_melody_and_unisons_are_written_once(convert):
    source = midi(TUNE, HARMONY, TUNE, names=["Melody"])
    stacks = [[pitch.midi for pitch in note.pitches] for note in convert(source, k=3).notes]
    assert [stack[0] % 12 for stack in stacks] == [pitch % 12 for *_, pitch in TUNE]
    assert max(map(len, stacks)) in (2, 3)
    assert all(len({pitch % 12 for pitch in stack}) == len(stack) and stack[0] == max(stack) for stack in stacks)
    assert {len(note.pitches) for note in convert(source, k=0.1).notes} == {1}


@given(st.lists(st.sampled_from([60, 64]), min_size=1, max_size=16))
def test_a_note_copies_only_the_same_note_between_the_same_bars(pitches):
    score = read_score(midi(line(pitches, [4] * len(pitches))))
    found = originals(score, tokenize(score, np.zeros(0, CHORD)), np.ones(len(pitches), bool))
    passages = [pitches[at - 1 : at + 2] if 0 < at < len(pitches) - 1 else at for at in range(len(pitches))]
    assert found.tolist() == [passages.index(passage) for passage in passages]


def test_an_exact_repeat_is_scored_once(monkeypatch):
    converter, scored = Converter(), []
    run = converter.model.run

    def counting(network, sequences):
        scored.extend(len(inputs["tokens"]) for inputs in sequences if network == "scorer")
        return run(network, sequences)

    monkeypatch.setattr(converter.model, "run", counting)
    for passes in (2, 6):
        voices = [
            [(at + 32 * turn, *rest) for turn in range(passes) for at, *rest in voice] for voice in (TUNE, HARMONY)
        ]
        assert [note.pitches[-1].midi for note in converter.convert(midi(*voices)).notes] == [
            note[2] for note in voices[0]
        ]
    assert scored[0] == scored[1]
