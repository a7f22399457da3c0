"""Indexing and the graph reductions, against NumPy and PyTorch."""

import numpy as np
import pytest
import torch
from py_grad_support import check_accuracy, run_ours, run_torch
from py_support import normal

import samebits as sb

REDUCTIONS = ["sum", "mean", "max", "min"]
NODES, EDGES = 50, 3000


def integers(seed, low, high, *shape):
    return np.random.default_rng(seed).integers(low, high, shape)


def edges():
    """A fifth of them reach a hub, and none reaches the last node."""
    edge_index = integers(7, 0, NODES - 1, 2, EDGES)
    edge_index[1, ::5] = 3
    return edge_index


def bits(x):
    return np.ascontiguousarray(x).view(np.uint32)


def torch_scatter(src, index, size, reduce):
    spread = index.reshape(-1, *[1] * (src.ndim - 1)).expand_as(src)
    name = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    # PyTorch counts the starting value among the ties, so it must not be one.
    start = torch.zeros(size, *src.shape[1:], dtype=src.dtype).index_fill(0, index, 1e30)
    return start.scatter_reduce(0, spread, src, name, include_self=False)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "u4", "f4", "f8", "i8"])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_take_and_gather_keep_elements(dtype, axis):
    x = (normal(0, 5, 6, 7) * 50).clip(0).astype(dtype)[::-1]
    for index in (integers(1, -5, 5, 3, 4).astype("i2"), np.int64(-2), np.zeros((0, 2), "u1")):
        np.testing.assert_array_equal(sb.take(x, index, axis), np.take(x, index, axis), strict=True)
    index = integers(2, 0, 5, 5, 6, 7)
    expected = np.take_along_axis(x, index, axis)
    np.testing.assert_array_equal(sb.gather(x, axis, index), expected, strict=True)


def test_take_accuracy():
    index = integers(1, -6, 6, 20, 30)
    check_accuracy(lambda x, i: sb.take(x, i, 1), lambda x, i: x[:, i], normal(0, 3, 6, 9), index)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_gather_accuracy(axis):
    shape = [3, 4, 5]
    shape[axis] = 200
    inputs = normal(0, 4, 5, 6), axis, integers(1, 0, 4, *shape)
    check_accuracy(sb.gather, torch.gather, *inputs)


@pytest.mark.parametrize("padding", [None, 0, -2])
def test_embedding_accuracy(padding):
    inputs = integers(1, 0, 11, 8, 100), normal(0, 11, 40), padding
    check_accuracy(sb.embedding, torch.nn.functional.embedding, *inputs)


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("trailing", [(), (64,), (3, 5)])
def test_scatter_accuracy(reduce, trailing):
    inputs = normal(0, EDGES, *trailing), edges()[1], NODES, reduce
    check_accuracy(sb.scatter, torch_scatter, *inputs)


@pytest.mark.parametrize("reduce", ["max", "min"])
def test_ties_share_the_gradient_as_in_pytorch(reduce):
    src = integers(0, -1, 2, 60, 5).astype(np.float32)
    src[4, 2] = np.nan
    inputs = src, integers(1, 0, 9, 60), 10, reduce
    expected = run_torch(torch_scatter, inputs, torch.float32)
    for ours, theirs in zip(run_ours(sb.scatter, inputs), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_terms_are_added_in_the_order_of_the_edges():
    src = np.float32([2**24, 1, 1, 1, 1, 2**24])
    assert sb.scatter(src, [0, 0, 0, 1, 1, 1], 3).tolist() == [2**24, 2**24 + 2, 0]


@pytest.mark.parametrize("trailing", [(), (8,), (2, 20)])
def test_segment_softmax_accuracy(trailing):
    def theirs(src, index, size):
        power = (src - torch_scatter(src.detach(), index, size, "max")[index]).exp()
        return power / torch_scatter(power, index, size, "sum")[index]

    inputs = normal(0, EDGES, *trailing) * 3 + 100, edges()[1], NODES
    check_accuracy(sb.segment_softmax, theirs, *inputs)


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("heads", [(), (4,)])
def test_aggregate_accuracy(reduce, heads):
    def theirs(x, edge_index, size, weights, reduce):
        messages = x[edge_index[0]] * weights.reshape(EDGES, -1, 1)
        return torch_scatter(messages, edge_index[1], size, reduce)

    inputs = normal(0, NODES, 4, 24), edges(), NODES + 1, normal(1, EDGES, *heads), reduce
    check_accuracy(sb.aggregate, theirs, *inputs)


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_aggregate_has_the_bits_of_its_parts(reduce):
    source, destination = edge_index = edges()
    x, weights = normal(0, NODES, 4, 24), normal(1, EDGES, 4)

    def parts(x, weights=None):
        rows = sb.take(x, source, 0)
        if weights is not None:
            rows = rows * weights.reshape(EDGES, 4, 1)
        return sb.scatter(rows, destination, NODES, reduce)

    def whole(x, weights=None):
        return sb.aggregate(x, edge_index, NODES, weights, reduce)

    for inputs in ([x], [x, weights]):
        for ours, theirs in zip(run_ours(whole, inputs), run_ours(parts, inputs), strict=True):
            np.testing.assert_array_equal(bits(ours), bits(theirs))


def test_each_kind_of_array_comes_back():
    x, index = normal(0, 4, 3), np.array([3, 0, 3, 1])
    for convert in (np.asarray, torch.from_numpy, sb.Tensor):
        a, i = convert(x), convert(index)
        for result in (sb.take(a, i, 0), sb.embedding(i, a), sb.segment_softmax(a, i, 4)):
            assert type(result) is type(a)
        np.testing.assert_array_equal(np.asarray(sb.scatter(a, i, 4))[3], x[0] + x[2])


def test_out_may_be_the_input():
    x, index = normal(0, 4, 3), [3, 0, 3, 1]
    for function in (sb.take, sb.scatter, sb.segment_softmax):
        arguments = (index, 0) if function is sb.take else (index, 4)
        y = x.copy()
        function(y, *arguments, out=y)
        np.testing.assert_array_equal(y, function(x, *arguments))


def test_the_gradient_follows_the_indices_as_they_were():
    x, index = sb.Tensor(normal(0, 3), requires_grad=True), np.array([2, 2])
    y = sb.take(x, index, 0)
    index[:] = 1000
    y.backward(np.ones(2, np.float32))
    assert x.grad.numpy().tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    ("function", "arguments", "error", "words"),
    [
        (sb.take, ([0, -4], 0), ValueError, "index holds -4, .* at least -3 and less than 3"),
        (sb.take, ([True],), TypeError, "index is bool"),
        (sb.take, ([0], 0.5), TypeError, "integer"),
        (sb.gather, (0, [[-1]]), ValueError, "index holds -1"),
        (sb.gather, (0, [[0, 0, 0]]), ValueError, "no longer"),
        (sb.scatter, ([0, 1, 5], 5), ValueError, "index holds 5, .* less than 5"),
        (sb.scatter, ([0, 1, 2], 3, "prod"), ValueError, "reduce is 'prod'"),
        (sb.segment_softmax, ([0, 1], 2), ValueError, r"index has shape \(2,\)"),
        (sb.aggregate, ([[3], [0]], 9), ValueError, r"edge_index\[0\] holds 3"),
    ],
)
def test_errors(function, arguments, error, words):
    with pytest.raises(error, match=words):
        function(normal(0, 3, 2), *arguments)


def test_take_flattens_without_an_axis():
    x, index = normal(0, 3, 4).T, [[1, -2], [7, 7]]
    np.testing.assert_array_equal(sb.take(x, index), np.take(x, index), strict=True)
    np.testing.assert_array_equal(sb.take(x[:1, :1].tolist(), 0), x[0, 0])
    assert sb.take(torch.from_numpy(x), 5) == x.flat[5]
    leaf = sb.Tensor(x, True)
    leaf.take([7, 7]).sum().backward()
    assert leaf.grad[2, 1] == leaf.grad.sum() == 2
