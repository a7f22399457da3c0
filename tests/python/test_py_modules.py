"""sb.nn.Module: its tree, its state, and its copies."""

import copy
import pickle

import numpy as np
import pytest
import torch

import samebits as sb
from samebits import nn
from samebits.random import Generator

IDS = np.array([[1, 4, 2], [0, 3, 3]])


class Model(nn.Module):
    def __init__(self, seed=0):
        super().__init__()
        g = Generator(seed)
        self.words = nn.Embedding(5, 4, generator=g)
        self.blocks = nn.ModuleList([nn.TransformerBlock(4, 2, dropout=0.5, generator=g)])
        self.tail = nn.Sequential(
            nn.BatchNorm1d(3), nn.Dropout(generator=g), nn.Linear(4, 5, False, generator=g)
        )
        self.tail[-1].weight = self.words.weight
        self.scale = nn.Parameter(g.normal())
        self.register_buffer("offset", g.normal(size=4).numpy())
        self.register_buffer("cache", np.zeros(2), persistent=False)

    def forward(self, ids):
        x = self.words(ids) * self.scale + self.offset
        for block in self.blocks:
            x = block(x)
        return self.tail(x)


def digests(model):
    return {name: sb.digest(x) for name, x in model.state_dict().items()}


def test_the_tree():
    model = Model()
    names = [name for name, _ in model.named_parameters()]
    assert names[:3] == ["scale", "words.weight", "blocks.0.norm1.weight"]
    assert names[-2:] == ["tail.0.weight", "tail.0.bias"]
    assert len(list(model.parameters())) == len(names) == 20
    assert [name for name, _ in model.named_buffers()][:3] == [
        "offset",
        "cache",
        "tail.0.running_mean",
    ]
    assert "tail.2.weight" in model.state_dict()
    assert "cache" not in model.state_dict()
    assert [name for name, _ in model.named_children()] == ["words", "blocks", "tail"]
    visited = []
    model.apply(visited.append)
    assert visited[-1] is model
    assert set(visited) == set(model.modules())
    assert sum(isinstance(module, nn.Linear) for module in visited) == 7


def test_training_and_evaluation():
    model = Model()
    assert model(IDS).tolist() != model(IDS).tolist()
    assert model.eval()(IDS).tolist() == model(IDS).tolist()
    assert model.tail[0].num_batches_tracked.item() == 2
    assert all(module.training for module in model.train().modules())


def test_a_tied_weight_gets_both_gradients():
    tied, apart = Model(), Model()
    apart.tail[2].weight = nn.Parameter(apart.words.weight)
    for model in (tied, apart):
        sb.cross_entropy(model(IDS), IDS).backward()
    assert (
        tied.words.weight.grad.tolist()
        == (apart.words.weight.grad + apart.tail[2].weight.grad).tolist()
    )
    tied.zero_grad()
    assert all(parameter.grad is None for parameter in tied.parameters())
    assert not tied.requires_grad_(False)(IDS).requires_grad


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_the_same_and_apart(clone):
    model = Model()
    other = clone(model)
    assert other.tail[2].weight is other.words.weight
    assert other(IDS).tolist() == model(IDS).tolist()
    nn.init.zeros_(other.blocks[0].q_proj.weight)
    assert other(IDS).tolist() != model(IDS).tolist()


@pytest.mark.parametrize("kind", [sb.Tensor, np.array, lambda x: torch.tensor(x.numpy())])
def test_loading(kind):
    source, model = Model(1), Model(2)
    source(IDS)
    parameters = list(model.parameters())
    state = {name: kind(x) for name, x in source.state_dict().items() if name != "words.weight"}
    assert model.load_state_dict(state) == ([], [])
    assert digests(model) == digests(source)
    assert all(
        a is b and a.requires_grad for a, b in zip(parameters, model.parameters(), strict=True)
    )


def test_loading_its_own_tensors_crosswise():
    norm = nn.LayerNorm(2)
    keys = norm.load_state_dict({"weight": norm.bias, "bias": norm.weight, "x": 1}, strict=False)
    assert keys.unexpected_keys == ["x"]
    assert (norm.weight.tolist(), norm.bias.tolist()) == ([0, 0], [1, 1])


@pytest.mark.parametrize(
    ("name", "value", "error", "words"),
    [
        ("tail.0.bias", None, ValueError, r"lacks \['tail.0.bias'\]"),
        ("extra", 1, ValueError, r"unknown \['extra'\]"),
        ("tail.0.bias", [1.0], ValueError, r"tail.0.bias has shape \(1,\)"),
        ("tail.0.bias", "abc", TypeError, "tail.0.bias: .* real numbers"),
        ("tail.2.weight", np.ones((5, 4)), ValueError, "are tied"),
    ],
)
def test_a_bad_state_changes_nothing(name, value, error, words):
    model, state = Model(1), {**Model(2).state_dict(), name: value}
    with pytest.raises(error, match=words):
        model.load_state_dict({name: x for name, x in state.items() if x is not None})
    assert digests(model) == digests(Model(1))


def test_what_is_registered_keeps_its_type():
    model = Model()
    for name, value in (("scale", model.scale * 2), ("words", 3), ("offset", np.ones(4))):
        with pytest.raises(TypeError, match=f"{name} must stay"):
            setattr(model, name, value)
    with pytest.raises(TypeError, match=r"must be a samebits\.nn\.Module"):
        nn.Sequential(sb.relu)
    with pytest.raises(NotImplementedError, match="ModuleList has no forward"):
        model.blocks(1)


def test_sequences_and_repr():
    layers = nn.Sequential(nn.Linear(2, 3), nn.Tanh()).append(nn.Sequential(nn.Dropout(0.1)))
    layers[-2] = nn.GELU()
    assert (len(layers), type(layers[1:]), layers[1:][0]) == (3, nn.Sequential, layers[1])
    assert repr(layers).splitlines() == [
        "Sequential(",
        "  (0): Linear(in_features=2, out_features=3, bias=True)",
        "  (1): GELU(approximate='none')",
        "  (2): Sequential(",
        "    (0): Dropout(p=0.1)",
        "  )",
        ")",
    ]
    assert "(q_proj): Linear(in_features=4" in repr(Model())


def test_a_buffer_that_cannot_be_written_changes_nothing():
    layer = nn.Linear(1, 1, bias=False)
    layer.register_buffer("mask", sb.Tensor([1.0]).expand(2))
    before = layer.weight.item()
    with pytest.raises(ValueError, match=r"mask: .*overlap"):
        layer.load_state_dict({"weight": [[5.0]], "mask": [0.0, 1.0]})
    assert layer.weight.item() == before


def test_pytorch_spellings():
    parts = nn.ModuleDict({"in": nn.Linear(2, 2), "act": nn.ReLU(inplace=True)})
    parts["skip"] = nn.Identity(2, eps=1)
    assert list(parts) == ["in", "act", "skip"] and len(parts) == 3 and "act" in parts
    assert list(parts.state_dict()) == ["in.weight", "in.bias"] and parts.act is parts["act"]
    with pytest.raises(ValueError, match="name is 'train'"):
        parts["train"] = nn.Tanh()
    parts["in"]([1.0, 1.0]).sum().backward()
    assert nn.utils.clip_grad_norm_(parts.parameters(), 1) > 1
    parts.zero_grad(set_to_none=False)
    assert parts["in"].bias.grad.tolist() == [0, 0]
