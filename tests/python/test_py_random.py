"""sb.random and sb.nn.init: known answers, distributions, and the generator's state."""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from py_grad_support import check_accuracy, relative_error

import samebits as sb
from samebits.random import Generator

N = 100_000


def distance(samples, cdf):
    """Kolmogorov and Smirnov's statistic, which passes 2 about once in 1500 trials."""
    shares = np.asarray(cdf(torch.from_numpy(np.sort(np.ravel(samples)).astype(np.float64))))
    return (
        math.sqrt(len(shares)) * np.abs(shares - (np.arange(len(shares)) + 0.5) / len(shares)).max()
    )


def check_counts(samples, probabilities):
    counts = np.bincount(np.ravel(samples), minlength=len(probabilities))
    expected = counts.sum() * np.asarray(probabilities)
    assert np.all(np.abs(counts - expected) <= 4 * np.sqrt(expected))


def test_the_first_words_are_random123s():
    words = np.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
    assert Generator(0).uniform(size=4).tolist() == ((words >> 8) / 2**24).tolist()


def test_uniform_and_normal_have_their_distributions():
    uniform = Generator(1).uniform(-2, 6, N).numpy()
    assert uniform.dtype == np.float32
    assert distance(uniform, lambda x: (x + 2) / 8) < 2
    normal = Generator(2).normal(3, 0.5, (N, 2)).numpy()
    assert distance(normal, lambda x: torch.special.ndtr((x - 3) / 0.5)) < 2
    assert abs(np.corrcoef(normal.T)[0, 1]) < 4 / math.sqrt(N)


def test_uniform_never_gives_its_upper_bound():
    assert set(Generator(1).uniform(1, 1 + 2**-22, 200).tolist()) == {1, 1 + 2**-23}


def test_normal_is_box_muller_of_the_uniforms():
    u = Generator(3).uniform(size=(2000, 2)).numpy().astype(np.float64)
    pairs = np.sqrt(-2 * np.log1p(-u[:, 0])) * np.exp(2j * np.pi * u[:, 1])
    exact = np.stack([pairs.real, pairs.imag], 1)
    assert relative_error(Generator(3).normal(size=(2000, 2)).numpy(), exact) < 2**-21


def test_integers():
    values = Generator(4).integers(-3, 4, N)
    assert values.dtype == np.int64
    check_counts(values.numpy() + 3, [1 / 7] * 7)
    assert Generator(4).integers(7, size=50).tolist() == (values[:50] + 3).tolist()
    assert set(Generator().integers(2**63 - 3, 2**63 - 1, 50).tolist()) == {2**63 - 3, 2**63 - 2}
    assert Generator().integers(-(2**63), 1 - 2**63).item() == -(2**63)


def test_permutations_are_equally_likely():
    generator = Generator(5)
    assert sorted(generator.permutation(1000).tolist()) == list(range(1000))
    assert generator.permutation(0).shape == (0,)
    orders = [generator.permutation(3).tolist() for _ in range(1200)]
    check_counts(np.unique(orders, axis=0, return_inverse=True)[1], [1 / 6] * 6)


@pytest.mark.parametrize("shift", [0, 2**23])
def test_categorical_follows_the_softmax(shift):
    logits = np.array([0, 2, -np.inf, -3, 1], np.float32)
    classes = Generator(6).categorical(np.broadcast_to(logits + shift, (N, 5)))
    check_counts(classes, np.exp(logits) / np.exp(logits).sum())


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy, sb.Tensor])
def test_each_kind_of_array_comes_back(kind):
    x = Generator(1).normal(size=(6, 9)).numpy().copy()
    for draw in (sb.random.categorical, sb.random.dropout):
        result = draw(kind(x), generator=Generator(2))
        assert type(result) is type(kind(x))
        assert sb.digest(result) == sb.digest(draw(np.asfortranarray(x), generator=Generator(2)))


def test_categorical_takes_logits_that_require_gradients():
    for logits in (sb.Tensor([[0.0, 50.0]], True), torch.tensor([[0.0, 50.0]], requires_grad=True)):
        assert Generator().categorical(logits).tolist() == [1]


def test_dropout_and_its_gradient():
    x = Generator(1).normal(size=(100, 300)).numpy()
    kept = Generator(7).uniform(size=x.shape).numpy() >= np.float32(0.3)
    check_accuracy(
        lambda x, _: sb.random.dropout(x, 0.3, generator=Generator(7)),
        lambda x, kept: x * kept / 0.7,
        x,
        kept,
    )


def test_dropout_at_its_limits():
    generator, x = Generator(), np.array([1, np.nan, -np.inf], np.float32)
    assert sb.random.dropout(x, 0, generator=generator) is x
    assert sb.random.dropout(x, 0.5, False, generator=generator) is x
    assert generator.stream == 0
    assert sb.random.dropout(x, 1, generator=generator).tobytes() == bytes(12)


def test_a_generator_is_its_two_numbers():
    generator = Generator(2**64 - 1, 2**64 - 1)
    clones = [copy.deepcopy(generator), pickle.loads(pickle.dumps(generator)), Generator()]
    clones[2].seed, clones[2].stream = generator.seed, generator.stream
    first = generator.normal(size=5).tolist()
    assert all(clone.normal(size=5).tolist() == first for clone in clones)
    assert repr(generator) == f"Generator(seed={2**64 - 1}, stream=0)"
    others = [(2**32 - 1, 2**64 - 1), (2**64 - 1, 2**32 - 1), (2**64 - 1, 2**64 - 2)]
    assert all(Generator(*other).normal(size=5).tolist() != first for other in others)


def test_the_functions_use_the_default_generator():
    assert sb.random.manual_seed(11) is sb.random.default_generator
    ours, r = Generator(11), sb.random
    drawn = [r.rand(2, 3), r.randn((2, 3)), r.uniform(1, 2), r.normal(1, 2), r.integers(9)]
    expected = [ours.uniform(size=(2, 3)), ours.normal(size=(2, 3))]
    expected += [ours.uniform(1, 2), ours.normal(1, 2), ours.integers(9)]
    assert all(type(x) is sb.Tensor for x in drawn)
    assert [x.tolist() for x in drawn] == [x.tolist() for x in expected]
    assert r.permutation(9).tolist() == ours.permutation(9).tolist()


def test_threads_never_share_a_stream():
    shared, alone = Generator(8), Generator(8)
    with ThreadPoolExecutor(4) as pool:
        digests = set(pool.map(lambda _: sb.digest(shared.uniform(size=20_000)), range(60)))
    assert digests == {sb.digest(alone.uniform(size=20_000)) for _ in range(60)}


@pytest.mark.parametrize(
    ("draw", "error", "words"),
    [
        (lambda g: g.uniform(2, 1), ValueError, "low is 2"),
        (lambda g: g.normal(0, -1), ValueError, "std is -1"),
        (lambda g: g.normal(size=(2, -1)), ValueError, r"size is \(2, -1\)"),
        (lambda g: g.integers(0), ValueError, "must be below high"),
        (lambda g: g.integers(2**63), ValueError, "high is 9223372036854775808"),
        (lambda g: g.integers(1.5), TypeError, "integer"),
        (lambda g: g.permutation(-1), ValueError, "n is -1"),
        (lambda g: g.categorical([[0, 1], [0, math.nan]]), ValueError, "maximum -?nan"),
        (lambda g: g.categorical([0, math.inf]), ValueError, "maximum inf"),
        (lambda g: g.manual_seed(-1), ValueError, "seed is -1"),
        (lambda g: sb.random.dropout([1.0], 2, generator=g), ValueError, "p is 2"),
        (lambda g: sb.random.rand(2, generator=3), TypeError, "generator must be"),
        (lambda g: sb.nn.init.normal_(None, generator=g), TypeError, "must not be None"),
        (lambda g: sb.nn.init.normal_(np.zeros(2), generator=g), TypeError, "float64"),
        (lambda g: sb.nn.init.kaiming_normal_(np.zeros(2), mode="x"), ValueError, "mode is 'x'"),
    ],
)
def test_an_error_takes_no_stream(draw, error, words):
    generator = Generator(1, 2)
    with pytest.raises(error, match=words):
        draw(generator)
    assert (generator.seed, generator.stream) == (1, 2)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("uniform_", (-1, 3)),
        ("normal_", (2, 0.1)),
        ("xavier_uniform_", (1.5,)),
        ("xavier_normal_", ()),
        ("kaiming_uniform_", (math.sqrt(5),)),
        ("kaiming_uniform_", (0, "fan_out", "tanh")),
        ("kaiming_normal_", ()),
        ("kaiming_normal_", (0, "fan_out", "relu")),
        ("orthogonal_", (2,)),
        ("constant_", (0.1,)),
    ],
)
def test_initialisers_have_pytorchs_distributions(name, arguments):
    sb.random.seed(0), torch.manual_seed(0)
    weight = sb.nn.Parameter(np.zeros((100, 40, 3, 3)))
    assert getattr(sb.nn.init, name)(weight, *arguments) is weight
    theirs = getattr(torch.nn.init, name)(torch.empty(weight.shape), *arguments).numpy()
    levels = [0.02, 0.25, 0.5, 0.75, 0.98]
    gaps = np.quantile(weight.numpy(), levels) - np.quantile(theirs, levels)
    assert np.abs(gaps).max() <= 0.06 * theirs.astype(np.float64).std()


@pytest.mark.parametrize("shape", [(64, 64), (5, 300), (70, 3)])
def test_orthogonal(shape):
    matrix = sb.nn.init.orthogonal_(np.empty(shape, np.float32), 3, Generator(1))
    assert np.abs(np.linalg.svd(matrix.astype(np.float64))[1] / 3 - 1).max() < 1e-6
