"""Learning by reconstruction. These tests fail where the scorer or the decoder stops learning."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scores import EXAMPLES, line, midi

from score2lead.analysis import Analysis
from score2lead.evaluation.evaluate import reconstruction_figures
from score2lead.model.runtime import Model
from score2lead.model.weights import stacked
from score2lead.networks.fill import fill
from score2lead.networks.lead2roll import OUTPUTS, Lead2Roll
from score2lead.networks.lead2score import Lead2Score
from score2lead.networks.roll import KEYS, LOWEST, Frames
from score2lead.networks.topk import drawn_top_k
from score2lead.read import read_score
from score2lead.reconstruct import Reconstructor, as_trained, beat_windows, paper_sheet, reconstruct_score
from score2lead.score import CHORD
from score2lead.shape import Shape
from score2lead.tokens import DURATION, INSTRUMENT, PITCH, TYPE, Kind, note_columns, tokenize
from score2lead.training.corpus import open_corpora, write_corpus
from score2lead.training.examples import event_windows
from score2lead.training.piece import Piece, unlabelled
from score2lead.training.rebuilding import blame
from score2lead.training.settings import resolve
from score2lead.training.stages import train_stage
from score2lead.windows import padded

TOY = """
labels = false
k = 1
warmup = 5
learning_rate = 1e-2
validation_windows = 8
batch = 4
precision = "fp32"
device = "cpu"
encoder = { steps = 15 }
decoder = { steps = 10 }
joint = { steps = 100, learning_rate = 2e-2, exploration = 0.7 }
[shapes]
scorer = { width = 16, layers = 1, heads = 1, feed_forward = 16, window = 96 }
decoder = { width = 32, layers = 1, heads = 1, feed_forward = 16, window = 96 }
"""
INNER = 1  # the part
SHAPE = Shape(16, 1, 128, 1, 16, outputs=OUTPUTS)


def toy_piece(seed, split, beats=480):
    """The top voice is noise. The inner voice gives away the accompaniment, which says little of it in return."""
    rng = np.random.default_rng(seed)
    top, inner = line(rng.integers(84, 100, beats).tolist()), line(rng.integers(58, 82, beats).tolist())
    beneath = [(at, length, lowest + pitch % 3) for at, length, pitch in inner for lowest in (36, 39, 42, 45)]
    score = read_score(midi(top, inner, beneath))
    return Piece(f"toy{seed}", "other", split, score, unlabelled(score))


def test_joint_training_learns_to_keep_the_voice_that_explains_the_rest(tmp_path):
    corpus, run, config = tmp_path / "corpus", tmp_path / "run", tmp_path / "toy.toml"
    write_corpus(corpus, [toy_piece(seed, "train" if seed else "validation") for seed in range(6)])
    config.write_text(TOY)
    score, chords = toy_piece(99, "test").score, np.zeros(0, CHORD)
    events = tokenize(score, chords)

    def sheet_after(*stages):
        for stage in stages:
            list(train_stage([corpus], run, resolve(stage, config)))
        converter = as_trained(str(run), None, "cpu")
        kept = paper_sheet(converter, events, converter.selector.outputs([Analysis(score, chords, events)])[0])
        return kept, (score.notes["part"][events.row[kept]] == INNER).mean()

    assert sheet_after("encoder", "decoder")[1] < 0.05
    kept, inner_share = sheet_after("joint")
    assert inner_share > 0.9
    window = beat_windows(events, 96)[0]
    tokens, kept = events.tokens[window], kept[window]
    rebuilt = Reconstructor(Model(run, "cpu")).rebuild([(tokens, kept)])[0]
    assert reconstruction_figures(tokens, tokens[kept])["jaccard"] < 0.3
    assert reconstruction_figures(tokens, rebuilt)["jaccard"] > 0.5


@pytest.fixture
def batch(corpus):
    piece, shape = open_corpora([corpus])[0].load(), replace(SHAPE, musical=False, outputs=())
    return stacked(event_windows(piece, np.random.default_rng(0), shape, resolve("decoder", labels=False))[:3])


def test_the_decoder_knows_nothing_of_dropped_notes_or_of_other_windows(batch):
    decoder, tokens, keep = Lead2Roll(SHAPE).eval(), batch["tokens"], batch["skyline"].float()
    other, dropped = tokens.clone(), ~batch["skyline"] & (tokens[..., TYPE] == Kind.NOTE)
    other[..., PITCH][dropped], other[..., DURATION][dropped] = 77, 20
    other[..., INSTRUMENT] = other[..., INSTRUMENT].flip(1)
    logits = decoder(Frames.of(tokens), keep)[0]
    torch.testing.assert_close(decoder(Frames.of(other), keep)[0], logits)
    fewer = torch.stack([torch.from_numpy(padded(rows[~gone].numpy(), 128)) for rows, gone in zip(tokens, dropped)])
    fewer[..., INSTRUMENT] = tokens[..., INSTRUMENT]  # it is told the window's instruments
    torch.testing.assert_close(decoder(Frames.of(fewer), (fewer[..., TYPE] > 0).float())[0], logits)
    shortest = int(Frames.of(tokens).present.sum(1).argmin())
    alone = decoder(Frames.of(tokens[shortest, None]), keep[shortest, None])[0]
    torch.testing.assert_close(alone, logits.split(Frames.of(tokens).present.sum(1).tolist())[shortest])


def tokens_of(*notes):
    return torch.from_numpy(tokenize(read_score(midi(list(notes))), np.zeros(0, CHORD)).tokens)[None]


def test_a_silent_decoder_hands_back_the_sheet_note_for_note():
    tokens = tokens_of((0, 2, 48), (0, 0.5, 60), (1, 0.5, 60), (1.5, 0.5, 60), (2, 1, LOWEST + KEYS - 1))
    decoder = Lead2Roll(SHAPE)
    torch.nn.init.constant_(decoder.head.bias, -99)
    written = fill(decoder, tokens, torch.ones(1, 5), torch.Generator())
    np.testing.assert_array_equal(note_columns(written[0].numpy()), note_columns(tokens[0].numpy()))


def test_an_onset_is_blamed_for_the_frames_through_which_its_changed_notes_last():
    frames = Frames.of(tokens_of((0, 2, 48), (0, 1, 60), (1, 1, 62), (2, 2, 50), (2, 1, 64), (3, 1, 65)))
    changed = torch.tensor([[True, True, False, False, True, False]])
    assert blame(frames, changed, torch.tensor([[1.0, 10, 100, 1000]])).tolist() == [[11, 0, 100, 0]]


def test_draws_are_as_frequent_as_their_chances_say():
    torch.manual_seed(0)
    scores = torch.tensor([0.5, 0.3, 0.2, 9.0]).log().expand(4000, -1)
    draw = drawn_top_k(scores, torch.tensor([0, 0, 0, 1]).expand(4000, -1), torch.tensor([2, 2, 2, 1]).expand(4000, -1))
    chances, counts = draw.log_chance.sum(1).exp().round(decimals=4).unique(return_counts=True)
    assert len(chances) == 6
    torch.testing.assert_close(counts / 4000, chances, atol=0.02, rtol=0)
    assert (draw.kept.sum(1) == 3).all()


def test_the_papers_networks_train_together_and_rebuild_a_score(corpus, tiny, tmp_path):
    config, run = tmp_path / "paper.toml", tmp_path / "run"
    config.write_text('preset = "paper"\n' + tiny.read_text())
    list(train_stage([corpus], run, resolve("joint", config, steps=1)))
    assert isinstance(Reconstructor(Model(run, "cpu")).decoder, Lead2Score)
    assert reconstruct_score(EXAMPLES / "piano.mid", str(run), None, "cpu", 0).startswith(b"MThd")
