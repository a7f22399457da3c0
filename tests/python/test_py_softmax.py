"""Softmax, log-softmax, logsumexp and cross-entropy, against PyTorch."""

from functools import partial

import numpy as np
import pytest
import torch
from py_grad_support import check_accuracy
from torch.nn import functional

import samebits as sb

INF, NAN = np.inf, np.nan
ALONG_AN_AXIS = ["softmax", "log_softmax", "logsumexp"]


def normal(*shape, scale=1):
    return (scale * np.random.default_rng(0).standard_normal(shape)).astype(np.float32)


def classes(count, *shape):
    targets = np.random.default_rng(2).integers(count, size=shape)
    targets.flat[::5] = -100
    return targets


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
@pytest.mark.parametrize("scale", [0.1, 8])
@pytest.mark.parametrize(
    ("shape", "axis"), [((64, 768), -1), ((3, 50257), 1), ((999, 4), 1), ((3, 1100, 20), 1)]
)
def test_accuracy(name, scale, shape, axis):
    ours, theirs = partial(getattr(sb, name), axis=axis), partial(getattr(torch, name), dim=axis)
    check_accuracy(ours, theirs, normal(*shape, scale=scale))


@pytest.mark.parametrize(("axis", "keepdims"), [((0, 2), True), ((-1, 1), False), (None, False)])
def test_logsumexp_over_several_axes(axis, keepdims):
    check_accuracy(
        lambda x: sb.logsumexp(x, axis, keepdims),
        lambda x: torch.logsumexp(x, axis or (0, 1, 2), keepdims),
        normal(5, 12, 30),
    )


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize(("weighted", "smoothing"), [(0, 0), (1, 0), (0, 0.1), (1, 0.3)])
@pytest.mark.parametrize("shape", [(4, 100, 10), (40, 3000)])
def test_cross_entropy_accuracy(reduction, weighted, smoothing, shape):
    weight = np.abs(normal(shape[-1])) if weighted else None
    options = {"reduction": reduction, "label_smoothing": smoothing}

    def theirs(x, targets):
        scale = torch.from_numpy(weight).to(x.dtype) if weighted else None
        return functional.cross_entropy(x.movedim(-1, 1), targets, scale, **options)

    ours = partial(sb.cross_entropy, weight=weight, **options)
    check_accuracy(ours, theirs, normal(*shape, scale=3), classes(shape[-1], *shape[:-1]))


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
@pytest.mark.parametrize("repeats", [1, 20])
def test_special_values_as_in_pytorch(name, repeats):
    rows = [[-INF, -INF], [-INF, 1], [INF, 1], [NAN, 1], [NAN, INF], [NAN, -INF], [3e38, -3e38]]
    x = np.tile(np.float32(rows), repeats)
    expected = getattr(torch, name)(torch.from_numpy(x), 1)
    np.testing.assert_allclose(getattr(sb, name)(x, 1), expected, rtol=1e-6)


def test_softmax_is_the_contracts_formula():
    x = np.linspace(-140, 0, 200_000, dtype=np.float32).reshape(1000, 200).T.copy()
    e = sb.exp(x - x.max(1, keepdims=True))
    assert sb.digest(sb.softmax(x)) == sb.digest(e / sb.sum(e, 1, keepdims=True))


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
@pytest.mark.parametrize("n", [3, 50, 1500])
def test_a_row_does_not_depend_on_the_others_or_its_direction(name, n):
    function, x = getattr(sb, name), normal(21, n)
    x[3] = NAN
    whole = function(x, 1)
    assert sb.digest(whole[4]) == sb.digest(function(x[4], 0))
    assert sb.digest(whole) == sb.digest(function(x.T.copy(), 0).T)


def test_empty_and_scalar_inputs():
    assert sb.softmax(np.float32(3)) == 1
    assert sb.log_softmax(np.zeros((2, 0))).shape == (2, 0)
    assert sb.logsumexp(np.zeros((2, 0)), 1).tolist() == [-INF, -INF]
    assert np.isnan(sb.cross_entropy(np.zeros((0, 3)), np.zeros(0, int)))
    assert sb.cross_entropy([0, 0], 1) == np.float32(np.log(2))


def test_an_ignored_row_counts_for_nothing():
    x = sb.Tensor(np.float32([[NAN, INF], [1, 2]]), requires_grad=True)
    loss = sb.cross_entropy(x, [7, 0], ignore_index=7)
    loss.backward()
    assert sb.digest(loss) == sb.digest(sb.cross_entropy([1, 2], 0))
    assert x.grad.numpy()[0].tobytes() == bytes(8)
    assert np.isnan(sb.cross_entropy([[1, 2]], [-100]))


@pytest.mark.parametrize("convert", [np.asarray, torch.from_numpy, sb.Tensor])
def test_kinds_of_array(convert):
    x, targets = normal(6, 5), classes(5, 6)
    for function, inputs in [(sb.softmax, [x]), (sb.cross_entropy, [x, targets])]:
        result = function(*map(convert, inputs))
        assert isinstance(result, type(convert(x)) | np.float32)
        assert sb.digest(result) == sb.digest(function(*inputs))


def test_in_place():
    x = normal(4, 40)
    expected = sb.softmax(x)
    assert sb.softmax(x, out=x) is x
    assert sb.digest(x) == sb.digest(expected)


def test_errors():
    x = normal(2, 3)
    with pytest.raises(ValueError, match="axis is 2"):
        sb.softmax(x, 2)
    with pytest.raises(TypeError):
        sb.softmax(x, 0.5)
    with pytest.raises(ValueError, match=r"has -1 at position 1.* 3 classes"):
        sb.cross_entropy(x, [0, -1])
    with pytest.raises(TypeError, match="must hold integers"):
        sb.cross_entropy(x, [0.0, 1.0])
    with pytest.raises(ValueError, match="reduction is 'max'"):
        sb.cross_entropy(x, [0, 1], reduction="max")
    with pytest.raises(ValueError, match="weight requires gradients"):
        sb.cross_entropy(x, [0, 1], sb.Tensor(x[0], requires_grad=True))
