"""Checkpoints. tests/c/checkpoint.c sweeps every truncation and damaged byte."""

import hashlib

import numpy as np
import pytest
import safetensors.numpy
import torch

import samebits as sb


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.safetensors"


@pytest.fixture(autouse=True)
def keep_default_generator():
    generator = sb.random.default_generator
    before = generator.seed, generator.stream
    yield
    generator.seed, generator.stream = before


class Run:
    """A tied weight, a bias in a group of its own, a buffer, noise and a schedule."""

    def __init__(self, seed, kind=sb.optim.AdamW, **settings):
        sb.random.default_generator.seed, sb.random.default_generator.stream = seed, 0
        self.weight = sb.Tensor(np.full((3, 3), seed / 10), True)
        self.bias, self.seen = sb.Tensor([0.0] * 3, True), sb.Tensor(seed)
        self.optimizer = kind([{"params": self.weight}, {"params": self.bias}], **settings)

    def state_dict(self):
        tensors = {"w": self.weight, "b": self.bias, "tied": self.weight, "seen": self.seen}
        return {name: x.detach() for name, x in tensors.items()}

    def train(self, steps):
        for _ in range(steps):
            self.optimizer.zero_grad()
            y = sb.random.randn(4, 3) @ self.weight @ self.weight + self.bias
            sb.sum(y * y).backward()
            self.optimizer.step()
            self.optimizer.param_groups[0]["lr"] *= 0.9
            self.seen += 1
        return self

    def saved(self, path):
        sb.save_checkpoint(path, self, self.optimizer, step=5, metadata={"k": "v"})
        return path.read_bytes()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (sb.optim.AdamW, {"betas": (0.8, 0.9), "eps": 1e-5}),
        (sb.optim.SGD, {"momentum": 0.9, "nesterov": True, "weight_decay": 0.1}),
        (sb.optim.SGD, {"maximize": True}),
    ],
)
@pytest.mark.parametrize("stop", [0, 3])
def test_a_resumed_run_equals_an_unbroken_one(path, kind, settings, stop):
    unbroken = Run(1, kind, **settings).train(6).saved(path)
    Run(1, kind, **settings).train(stop).saved(path)
    resumed = Run(2, kind, lr=1e-4).train(1)
    assert sb.load_checkpoint(path, resumed, resumed.optimizer) == (5, {"k": "v"})
    assert resumed.train(6 - stop).saved(path) == unbroken


def test_the_file_is_the_one_that_c_writes(path):
    model = {"weight": sb.Tensor([[1.0, 2], [3, 4]], True), "seen": np.array([1], np.int16)}
    optimizer, generator = sb.optim.AdamW([model["weight"]]), sb.random.Generator(2**64 - 1)
    for _ in range(2):
        model["weight"].grad = model["weight"]
        optimizer.step()
        generator.stream += 1
    metadata = {"note": 'a "run"\n'}
    sb.save_checkpoint(path, model, optimizer, step=2, generators=[generator], metadata=metadata)
    content = path.read_bytes()
    assert content[-64:] == b"9599730706c6f5a527a5a39b9d7eb8d449d9ff1c8e87ba7b7fd7dd2112c43967"
    assert content[-64:].decode() == hashlib.sha256(content[:-64]).hexdigest()
    assert safetensors.numpy.load_file(path)["weight"].tolist() == model["weight"].tolist()


def test_a_model_alone(path):
    trained, other = Run(1).train(2), Run(2)
    trained.saved(path)
    sb.random.default_generator.seed = 7
    sb.load_checkpoint(path, other, generators=())
    assert other.weight.tolist() == trained.weight.tolist()
    safetensors.numpy.save_file({"tied": np.eye(3, dtype=np.float32)}, path, {"format": "pt"})
    assert sb.load_checkpoint(path, {"w": other.weight, "tied": other.weight}) == (
        0,
        {"format": "pt"},
    )
    assert other.weight.tolist() == np.eye(3).tolist()
    assert sb.random.default_generator.seed == 7


def test_other_kinds_of_array(path):
    first, second, array = torch.nn.Linear(2, 3), torch.nn.Linear(2, 3), np.zeros((2, 3), "f4")
    sb.save_checkpoint(path, first)
    sb.load_checkpoint(path, second)
    sb.load_checkpoint(path, {"weight": array.T, "bias": np.zeros(3, "f4")})
    assert first.weight.tolist() == second.weight.tolist() == array.T.tolist()
    with pytest.raises(ValueError, match=r'"bias".*read-only'):
        sb.load_checkpoint(path, {"bias": np.broadcast_to(np.float32(0), 3)})


def test_several_generators(path):
    run, generators = Run(1), [sb.random.Generator(5), sb.random.Generator(6)]
    sb.save_checkpoint(path, run, run.optimizer, generators=generators)
    sb.load_checkpoint(path, run, generators=generators[::-1])
    sb.load_checkpoint(path, run)
    assert [g.seed for g in (*generators, sb.random.default_generator)] == [6, 5, 1]
    with pytest.raises(ValueError, match="generators is 1, but the file has 2"):
        sb.load_checkpoint(path, run, run.optimizer)


def resealed(content, old, new):
    assert old in content and len(old) == len(new)
    changed = content[:-64].replace(old, new)
    return changed + hashlib.sha256(changed).hexdigest().encode()


def test_a_mismatch_changes_nothing(path):
    good = Run(1).train(2).saved(path)
    run = Run(2).train(1)
    before, model, optimizer = run.saved(path), run.state_dict(), run.optimizer

    def refused(words, content=good, model=model, optimizer=optimizer):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"run.safetensors: .*{words}"):
            sb.load_checkpoint(path, model, optimizer)
        assert run.saved(path) == before

    def adamw(*groups):
        return sb.optim.AdamW([{"params": group} for group in groups])

    refused('model has "more"', model={**model, "more": sb.Tensor(1)})
    refused('file has "seen"', model={k: v for k, v in model.items() if k != "seen"})
    refused(r"int64 with shape \(1,\) in the model", model={**model, "seen": sb.Tensor([1])})
    refused("but float32", model={**model, "seen": sb.Tensor(1.0)})
    refused("not in the model", optimizer=adamw(sb.Tensor(1.0, True)))
    refused("is Adam, but .* AdamW", optimizer=sb.optim.Adam([run.weight, run.bias]))
    refused("1 groups", optimizer=adamw([run.weight, run.bias]))
    refused("file's group 1", optimizer=adamw(run.bias, run.weight))
    refused('optimiser has "b", which this one lacks', optimizer=adamw(run.weight, []))
    refused("which the file's lacks", resealed(good, b"counts.b", b"xounts.b"))
    refused("1 moments", resealed(good, b"moment2.b", b"moment3.b"))
    refused("beta1 is 2", resealed(good, np.float64(0.9).tobytes(), np.float64(2).tobytes()))
    refused("version 2", resealed(good, b'checkpoint":"1"', b'checkpoint":"2"'))
    refused("does not match its SHA-256", good.replace(b'"k":"v"', b'"k":"w"'))
    refused("lacks its SHA-256", good.replace(b"sha256", b"sha257"))
    sb.save_file(model, path)
    refused("state of none", path.read_bytes())
    sb.save_file({**model, "tied": run.weight * 2}, path)
    refused("tied in the model, but differ", path.read_bytes(), optimizer=None)


def test_frozen_parameters_may_be_left_out(path):
    model = {"a": sb.Tensor(1.0, True), "frozen": sb.Tensor(1.0)}
    optimizers = [sb.optim.SGD([model["a"]]), sb.optim.SGD(model.values())]
    for saved, loaded in (optimizers, optimizers[::-1]):
        sb.save_checkpoint(path, model, saved)
        sb.load_checkpoint(path, model, loaded)


def test_backward_after_loading_is_an_error(path):
    model = {"a": sb.Tensor(1.0, True)}
    sb.save_checkpoint(path, model)
    loss = model["a"] * model["a"]
    sb.load_checkpoint(path, model)
    with pytest.raises(ValueError, match="changed in place"):
        loss.backward()


def test_bad_arguments(path):
    with pytest.raises(ValueError, match="reserved"):
        sb.save_checkpoint(path, {"samebits.step": [1]})
    with pytest.raises(ValueError, match="reserved"):
        sb.save_checkpoint(path, {}, metadata={"samebits.x": ""})
    with pytest.raises(TypeError, match=r"samebits\.optim"):
        sb.save_checkpoint(path, {}, object())
    with pytest.raises(TypeError, match="Generator"):
        sb.save_checkpoint(path, {}, generators=[np.random.default_rng()])
    with pytest.raises(FileNotFoundError):
        sb.load_checkpoint(path, {})


def test_the_generators_of_modules_are_saved(path):
    def build():
        shared, idle = sb.random.Generator(7), sb.random.Generator(8)
        return sb.nn.Sequential(
            sb.nn.TransformerBlock(4, 1, dropout=0.5, generator=shared),
            sb.nn.TransformerBlock(4, 1, generator=idle),
            sb.nn.Dropout(generator=shared),
            sb.nn.Dropout(),
        )

    model, resumed, x = build(), build(), np.eye(4)
    model(x)
    sb.save_checkpoint(path, model)
    assert sb.load_file(path)["samebits.generators"].shape == (2, 2)
    expected = sb.digest(model(x))
    sb.load_checkpoint(path, resumed)
    assert sb.digest(resumed(x)) == expected
