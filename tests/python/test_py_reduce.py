"""Reductions, cumsum and the mean squared error: accuracy, PyTorch's corner cases and errors."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal
from py_grad_support import check_accuracy, run_ours, run_torch

import samebits as sb

INF, NAN = np.inf, np.nan
PEERS = {
    "sum": torch.sum,
    "mean": torch.mean,
    "max": lambda x, axis, keepdim=False: torch.amax(x, () if axis is None else axis, keepdim),
    "min": lambda x, axis, keepdim=False: torch.amin(x, () if axis is None else axis, keepdim),
    "var": lambda x, axis, keepdim=False: torch.var(x, axis, correction=0, keepdim=keepdim),
    "std": lambda x, axis, keepdim=False: torch.std(x, axis, correction=0, keepdim=keepdim),
}


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((300, 500), None), ((40, 3000), 1), ((3000, 40), 0), ((2000, 5), -1), ((9, 20, 150), (2, 0))],
)
def test_accuracy(name, shape, axis):
    x = normal(*shape) + 0.25
    check_accuracy(lambda x: getattr(sb, name)(x, axis), lambda x: PEERS[name](x, axis), x)


@pytest.mark.parametrize(("shape", "axis"), [((8192,), 0), ((16, 8192), 1), ((4096, 20), 0)])
def test_cumsum_accuracy(shape, axis):
    check_accuracy(lambda x: sb.cumsum(x, axis), lambda x: x.cumsum(axis), normal(*shape))


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_mse_accuracy(reduction):
    check_accuracy(
        lambda x, y: sb.mse_loss(x, y, reduction),
        lambda x, y: torch.nn.functional.mse_loss(x, y, reduction=reduction),
        normal(200, 300),
        normal(200, 300, seed=1),
    )


def test_variance_survives_a_large_mean():
    x = normal(8, 4096) + 1000
    check_accuracy(lambda x: sb.var(x, 1, ddof=1), lambda x: x.var(1), x, backward=False)


def test_ones_are_counted_past_2_to_the_24():
    assert sb.sum(np.broadcast_to(np.float32(1), 2**25)) == 33554432
    assert sb.sum(np.ones(2**25, np.float32)) == 33554432


@pytest.mark.parametrize("name", ["max", "min", "var", "std"])
def test_ties_nans_and_constant_rows_have_pytorchs_gradients(name):
    x = np.float32([[1, 3, 3, 1], [2, NAN, 0, 1], [5, 5, 5, 5], [0, -0.0, -1, 1]])
    ours = run_ours(lambda x: getattr(sb, name)(x, 1, keepdims=True), [x])
    theirs = run_torch(lambda x: PEERS[name](x, 1, keepdim=True), [x], torch.float32)
    for actual, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-6, strict=True)


def test_zeros_are_ordered_for_extremes_but_tie_for_positions():
    x = np.float32([[0, -0.0], [-0.0, 0]])
    assert not np.signbit(sb.max(x, 1)).any()
    assert np.signbit(sb.min(x, 1)).all()
    assert sb.argmax(x, 1).tolist() == sb.argmin(x, 1).tolist() == [0, 0]


@pytest.mark.parametrize("name", ["argmax", "argmin", "any", "all"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_positions_and_truths_are_numpys(name, axis):
    x = np.float32([[1, NAN, 7, NAN], [0, 0, 0, 0], [INF, 2, -INF, INF]])
    assert_array_equal(getattr(sb, name)(x, axis), getattr(np, name)(x, axis), strict=True)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_integers_are_exact(dtype):
    x = np.random.default_rng(0).integers(0, 2**64, (3, 1500), np.uint64)
    x = (x % 2 if dtype is bool else x).astype(dtype)
    for axis in (0, 1):
        assert_array_equal(sb.sum(x, axis), x.sum(axis, np.int64), strict=True)
        assert_array_equal(sb.cumsum(x, axis), x.cumsum(axis, np.int64), strict=True)
        for name in ("max", "min", "argmax", "argmin"):
            assert_array_equal(getattr(sb, name)(x, axis), getattr(x, name)(axis), strict=True)
        for name in ("mean", "var"):
            function = getattr(sb, name)
            assert_array_equal(function(x, axis), function(x.astype("f"), axis), strict=True)


def test_cumsum_passes_infinities_on():
    x = np.float32([1, INF, 2, -INF, 3])
    assert_array_equal(sb.cumsum(x, 0), np.float32([1, INF, INF, NAN, NAN]), strict=True)


def test_empty_and_scalar_inputs():
    empty = np.zeros((2, 0), np.float32)
    assert sb.sum(empty, 1).tolist() == [0, 0]
    assert np.isnan([sb.mean(empty), sb.var(empty), sb.mse_loss(empty, empty)]).all()
    assert (sb.any(empty), sb.all(empty)) == (False, True)
    assert sb.max(empty, 0).shape == (0,)
    assert (sb.sum(np.float32(3)), sb.argmax(np.float32(3))) == (3, 0)
    assert sb.sum(np.ones((2, 3)), axis=()).shape == (2, 3)


def test_the_correction_has_two_names():
    x = np.float32([1, 3])
    assert (sb.var(x), sb.var(x, ddof=1), sb.var(x, correction=1.5)) == (1, 2, 4)
    assert sb.std(x, ddof=3) == INF


@pytest.mark.parametrize("kind", [np.array, torch.tensor, sb.Tensor])
def test_the_result_is_of_the_inputs_kind(kind):
    x = kind(normal(3, 4))
    for result in (sb.sum(x, 0), sb.argmax(x, 1), sb.cumsum(x, 1), sb.mse_loss(x, x, "none")):
        assert type(result) is type(x)


def test_axes_as_numpy_takes_them():
    x = normal(2, 3, 4)
    assert_array_equal(sb.sum(x, np.array([0, 2])), sb.sum(x, (0, 2)))
    assert_array_equal(sb.cumsum(x.T), sb.cumsum(x.T.ravel(), 0))
    leaf = sb.Tensor(x[0, :2, :2], requires_grad=True)
    leaf.cumsum().sum().backward()
    assert leaf.grad.tolist() == [[4, 3], [2, 1]]


def test_out_may_be_the_input():
    x = normal(20, 30)
    expected = sb.cumsum(x, 0)
    assert sb.cumsum(x, 0, out=x) is x
    assert_array_equal(x, expected)
    expected = sb.sum(x, 1)
    assert_array_equal(sb.sum(x, 1, out=x[:, 0]), expected)
    expected = sb.mse_loss(x, x[::-1], "none")
    assert sb.mse_loss(x, x[::-1], "none", out=x) is x
    assert_array_equal(x, expected)


@pytest.mark.parametrize(
    ("attempt", "error", "words"),
    [
        (lambda x: sb.sum(x, 2), ValueError, "sum: axis is 2"),
        (lambda x: sb.sum(x, 0.5), TypeError, "axis is 0.5, but must be an integer"),
        (lambda x: sb.std(x, False), TypeError, "axis is False"),
        (lambda x: sb.sort(x, True), TypeError, "axis is True"),
        (lambda x: sb.softmax(x, None), TypeError, "axis is None"),
        (lambda x: sb.mean(x, (0, -2)), ValueError, "axis 0 is given twice"),
        (lambda x: sb.max(x[:0], 0), ValueError, "must not be empty"),
        (lambda x: sb.var(x, ddof=1, correction=1), ValueError, "only one"),
        (lambda x: sb.std(x, ddof=INF), ValueError, "must be finite"),
        (lambda x: sb.cumsum(x[0, 0], 0), ValueError, "has 0 axes"),
        (lambda x: sb.mse_loss(x, x[0]), ValueError, "must be the same"),
        (lambda x: sb.mse_loss(x, x, "average"), ValueError, "reduction is 'average'"),
    ],
)
def test_errors(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt(normal(3, 4))
