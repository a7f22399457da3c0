"""sort, argsort and topk against PyTorch's stable sort."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal
from py_grad_support import check_accuracy

import samebits as sb


def with_ties(*shape):
    random = np.random.default_rng(0)
    x = random.integers(-50, 50, shape).astype(np.float32)
    special = random.choice(np.float32([np.nan, -np.nan, np.inf, -np.inf, -0.0]), shape)
    return np.where(random.random(shape) < 0.01, special, x)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("shape", "axis"), [((50, 20), 1), ((700, 3), 0), ((2, 50257), -1)])
def test_the_order_is_that_of_pytorchs_stable_sort(shape, axis, descending):
    x = with_ties(*shape)
    expected = torch.from_numpy(x).sort(dim=axis, descending=descending, stable=True).indices
    values, indices = sb.sort(x, axis, descending)
    assert_array_equal(indices, expected.numpy(), strict=True)
    assert values.tobytes() == np.take_along_axis(x, indices, axis).tobytes()
    assert_array_equal(sb.argsort(x, axis, descending), indices, strict=True)
    for k in (0, 1, 20):
        top = sb.topk(x, k, axis, largest=descending)
        assert_array_equal(top.indices, indices.take(range(k), axis), strict=True)
        assert top.values.tobytes() == values.take(range(k), axis).tobytes()


def test_topk_of_ordered_and_mostly_masked_rows():
    ramp = np.arange(5000, dtype=np.float32)
    assert sb.topk(ramp, 3).indices.tolist() == [4999, 4998, 4997]
    assert sb.topk(np.where(ramp == 77, 0, -np.inf), 3).indices.tolist() == [77, 0, 1]


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int32, np.int64, np.uint64])
def test_integers_keep_their_type(dtype):
    x = np.random.default_rng(0).integers(0, 2**64, 1000, np.uint64)
    x = (x % 2 if dtype is bool else x).astype(dtype)
    assert_array_equal(sb.argsort(x), x.argsort(stable=True), strict=True)
    assert_array_equal(sb.topk(x, 5).values, np.sort(x)[:-6:-1], strict=True)


def test_gradients():
    x = np.random.default_rng(0).standard_normal((30, 400), np.float32)
    check_accuracy(lambda x: sb.sort(x, 0), lambda x: x.sort(0), x)
    check_accuracy(lambda x: sb.topk(x, 7), lambda x: x.topk(7), x)


@pytest.mark.parametrize("kind", [np.array, torch.tensor, sb.Tensor])
def test_the_results_are_of_the_inputs_kind(kind):
    x = kind(with_ties(3, 4))
    assert {type(result) for result in (*sb.sort(x), *sb.topk(x, 2), sb.argsort(x))} == {type(x)}


def test_errors():
    x = with_ties(3, 4)
    with pytest.raises(ValueError, match="topk: k is 5, but must be 0 to 4"):
        sb.topk(x, 5)
    with pytest.raises(TypeError, match="integer"):
        sb.topk(x, 1.5)
    with pytest.raises(ValueError, match="sort: axis is -3"):
        sb.sort(x, -3)
