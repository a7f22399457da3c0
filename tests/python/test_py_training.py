"""The examples' training runs: they replay, resume, learn, follow PyTorch and hold no memory."""

import gc
import hashlib
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from checkout import BUILD, ROOT

import samebits as sb
from samebits import _core

C_EXAMPLE = BUILD / "examples" / "example_transformer"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module


@pytest.fixture
def run(example, monkeypatch, capsys):
    """An example's lines, each as (loss or return, digest)."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        example(name).main()
        return parse(capsys.readouterr().out)

    return run


def parse(text):
    return [(float(line.split()[-2]), line.split()[-1]) for line in text.splitlines()]


def digests(lines):
    return [digest for _, digest in lines]


def replay_digest(name):
    for index in reversed(range(_core.conformance_count())):
        key, _, digest = _core.conformance_run(index)
        if key == f"replay_100_{name}":
            return digest


@pytest.mark.parametrize("name", ["transformer", "gcn", "ppo"])
def test_a_run_resumed_at_step_50_is_the_conformance_replay(run, tmp_path, name):
    path = tmp_path / "run.safetensors"
    lines = run(name, "--steps", 50, "--checkpoint", path) + run(name, "--checkpoint", path)
    assert len(set(digests(lines))) == 100
    assert hashlib.sha256("".join(digests(lines)).encode()).hexdigest() == replay_digest(name)
    if name != "ppo":
        assert max(loss for loss, _ in lines[-10:]) < lines[0][0] / 2


@pytest.mark.skipif(not C_EXAMPLE.exists(), reason="`make develop` builds the C example")
def test_c_and_python_resume_each_others_runs(run, tmp_path):
    path = tmp_path / "run.safetensors"

    def in_c(steps):
        return parse(subprocess.check_output([C_EXAMPLE, str(steps), path], text=True))

    lines = in_c(30) + run("transformer", "--steps", 60, "--checkpoint", path) + in_c(100)
    assert lines == run("transformer")


def test_ppo_balances_the_pole(run):
    lines = run("ppo", "--steps", 300)
    assert lines[10][0] < 50 and lines[-1][0] > 195


def torch_transformer(w, tokens):
    def layer(name, x):
        weight, bias = w[f"{name}.weight"], w[f"{name}.bias"]
        return (
            F.linear(x, weight, bias) if weight.ndim == 2 else F.layer_norm(x, (16,), weight, bias)
        )

    def turned(x):
        angles = torch.arange(8.0)[:, None] * 10000 ** -(torch.arange(4.0) / 4)
        a, b = x.chunk(2, -1)
        return torch.cat(
            [a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1
        )

    x = F.embedding(tokens, w["0.weight"])
    for block in "12":
        n = layer(f"{block}.norm1", x)
        q, k, v = (layer(f"{block}.{p}_proj", n).view(4, 8, 2, 8).transpose(1, 2) for p in "qkv")
        mixed = F.scaled_dot_product_attention(turned(q), turned(k), v, is_causal=True)
        x = x + layer(f"{block}.out_proj", mixed.transpose(1, 2).flatten(2))
        x = x + layer(
            f"{block}.linear2", F.gelu(layer(f"{block}.linear1", layer(f"{block}.norm2", x)))
        )
    return layer("4", layer("3", x))


def torch_gcn(w, x, edge_index):
    sources, destinations = edge_index
    adjacency = torch.zeros(60, 60).index_put((destinations, sources), torch.ones(()), True)
    adjacency.fill_diagonal_(1)
    scale = adjacency.sum(1).rsqrt()
    spread = scale[:, None] * adjacency * scale
    hidden = (spread @ F.linear(x, w["first.lin.weight"]) + w["first.bias"]).relu()
    return spread @ F.linear(hidden, w["second.lin.weight"]) + w["second.bias"]


def to_torch(x):
    return torch.tensor(x.numpy())


@pytest.mark.parametrize("name", ["transformer", "gcn"])
def test_losses_follow_pytorchs(example, name):
    sb.random.seed(1)
    module = example(name)
    if name == "gcn":
        model, peer, kind, settings = (
            module.Network(),
            torch_gcn,
            "SGD",
            {"lr": 0.05, "momentum": 0.9},
        )
        batches = [module.make_graph()] * 100
    else:
        model, peer, kind, settings = (
            module.make_model(0),
            torch_transformer,
            "AdamW",
            {"lr": 0.003},
        )
        batches = [module.make_batch() for _ in range(100)]
    weights = {key: to_torch(x).requires_grad_() for key, x in model.named_parameters()}
    optimizer = getattr(sb.optim, kind)(model.parameters(), **settings)
    theirs = getattr(torch.optim, kind)(weights.values(), **settings)
    losses = []
    for *inputs, targets in batches:
        loss = sb.cross_entropy(model(*inputs), targets)
        example("training").descend(model, optimizer, loss)
        logits = peer(weights, *map(to_torch, inputs))
        their_loss = F.cross_entropy(logits.flatten(0, -2), to_torch(targets).flatten())
        theirs.zero_grad()
        their_loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        theirs.step()
        losses.append((loss.item(), their_loss.item()))
    ours, expected = np.array(losses).T
    np.testing.assert_allclose(ours, expected, rtol=1e-3)
    assert ours[-10:].max() < ours[0] / 2


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_1000_steps(example):
    module = example("transformer")
    model = module.make_model()
    optimizer = sb.optim.AdamW(model.parameters())
    marks = []
    for step in range(1100):
        tokens, targets = module.make_batch()
        example("training").descend(model, optimizer, sb.cross_entropy(model(tokens), targets))
        if step in (99, 1099):
            gc.collect()
            marks.append((_core.memory_used(), sys.getallocatedblocks(), resident_bytes()))
    tensors, objects, resident = np.diff(marks, axis=0)[0]
    assert tensors == 0 < marks[0][0] and objects < 500 and resident < 256 << 10
