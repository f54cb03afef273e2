import numpy as np
import pytest
import torch
from scores import EXAMPLES

from score2lead import Converter
from score2lead.features.beats import beat_inputs
from score2lead.features.events import scorer_inputs
from score2lead.features.harmony import harmony_inputs
from score2lead.features.outputs import NEWEST
from score2lead.model.runtime import Model
from score2lead.model.weights import batched_network, stacked
from score2lead.networks import NETWORKS
from score2lead.networks.generate import generate
from score2lead.shape import Shape
from score2lead.tokens import BEAT, INSTRUMENT, TYPE, Kind
from score2lead.training.corpus import open_corpora
from score2lead.training.examples import event_windows
from score2lead.training.muon import Muon
from score2lead.training.objectives import LeadAE
from score2lead.training.settings import resolve

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


@pytest.fixture(params=[True, False], ids=["musical", "paper"])
def setup(request, corpus):
    torch.manual_seed(0)
    shape = Shape(32, 2, 64, 2, 32, musical=request.param)
    piece = open_corpora([corpus])[0].load()
    windows = event_windows(piece, np.random.default_rng(0), shape, resolve("joint", labels=False))
    return {name: NETWORKS[name](shape).eval() for name in ("scorer", "decoder")}, stacked(windows[:3])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("network", ["scorer", "harmony", "beats"])
def test_the_exported_graph_equals_the_torch_network(network, device, monkeypatch):
    converter = Converter(device="cpu")
    analysis = converter.open(EXAMPLES / "band.mid").music
    inputs = {
        "scorer": scorer_inputs(
            analysis.score, analysis.chords, analysis.events, converter.model.folder.shape("scorer")
        ),
        "harmony": harmony_inputs(analysis.score, features=converter.model.shape_of("harmony").features),
        "beats": beat_inputs(analysis.score, converter.model.shape_of("beats").features),
    }[network]
    in_torch, window = Model(device="cpu"), converter.model.shape_of(network).window
    monkeypatch.setattr(in_torch, "_load", lambda source, name: batched_network(source, name, device))
    counts = 1, window - 5, 5 * window
    sequences = [{name: rows[np.arange(count) % len(rows)] for name, rows in inputs.items()} for count in counts]
    for ours, theirs in zip(converter.model.run(network, sequences), in_torch.run(network, sequences)):
        np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=1e-3)


def test_the_reconstruction_loss_reaches_every_layer_of_the_scorer(setup):
    networks, batch = setup
    LeadAE(networks).train()(batch)["reconstruction"].backward()
    reached = [name for name, weight in networks["scorer"].named_parameters() if weight.grad.abs().max() > 0]
    assert {"head.1.weight", "blocks.0.attention.query.weight", "embedding.tables.0.weight"} <= set(reached)


def test_the_decoder_sees_only_kept_events_and_not_their_instruments(setup):
    networks, batch = setup
    tokens, keep = batch["tokens"].clone(), batch["skyline"].float()
    tokens[..., INSTRUMENT] = 5
    tokens[..., 3] = torch.where(batch["skyline"], tokens[..., 3], 77)
    logits = [networks["decoder"](each, keep, batch["written"][:, :20])[3] for each in (batch["tokens"], tokens)]
    torch.testing.assert_close(*logits)


def test_generation_is_monotonic_and_the_cache_changes_nothing(setup):
    networks, batch = setup
    prompts = batch["written"] * (batch["written"][..., TYPE, None] < Kind.NOTE)
    inputs = networks["decoder"], batch["tokens"], batch["skyline"].float(), prompts[:, :10]
    cached, plain = (generate(*inputs, torch.Generator().manual_seed(1), each, length=40) for each in (True, False))
    assert torch.equal(cached, plain)
    assert (cached[..., [TYPE, BEAT]].diff(dim=1) >= 0).all()
    for written, prompt in zip(cached, prompts):
        assert set(written[:, INSTRUMENT].tolist()) == set(prompt[:, INSTRUMENT].tolist())


def test_the_harmony_network_is_equivariant_to_transposition():
    network = NETWORKS["harmony"](Shape(16, 2, 8, feed_forward=16, **NEWEST["harmony"]))
    chroma, context = (torch.randn_like(each) for each in network.example_inputs().values())
    torch.testing.assert_close(network(chroma.roll(5, 2), context), network(chroma, context).roll(5, 2))


def test_the_paper_preset_has_the_papers_size():
    settings = resolve("joint", preset="paper")
    assert settings.shapes["scorer"] == settings.shapes["decoder"] == Shape(512, 4, 1024, 8, 2048, 0.2, musical=False)
    assert (settings.optimizer, settings.learning_rate, settings.warmup, settings.batch) == ("adam", 5e-4, 5000, 8)


@pytest.mark.parametrize("device", DEVICES)
def test_muon_takes_the_steps_of_torchs(device):
    torch.manual_seed(0)
    ours, theirs = (
        [torch.ones(shape, device=device, requires_grad=True) for shape in [(8, 24), (8, 24), (32, 8), (4, 4)]]
        for _ in range(2)
    )
    optimizers = (
        Muon([{"params": ours, "lr": 0.1}], 0.5, torch.float32),
        torch.optim.Muon(theirs, 0.1, 0.5, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(4):
        for one, other in zip(ours[:-1], theirs):
            one.grad = other.grad = torch.randn_like(one)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, rtol=0, atol=5e-3)
