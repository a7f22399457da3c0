"""Convolution and pooling: accuracy, PyTorch's semantics, and errors."""

from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from py_grad_support import check_accuracy, run_ours, run_torch
from py_support import model_matmul, normal

import samebits as sb


def both(name, *args, **options):
    def on(side):
        return lambda *inputs: getattr(side, name)(*inputs, *args, **options)

    return on(sb), on(F)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("x", "weight", "options"),
    [
        ((2, 64, 14, 14), (48, 64, 3, 3), {"padding": 1}),
        ((2, 32, 15, 14), (64, 32, 3, 3), {"padding": 1, "stride": 2}),
        ((2, 300, 14, 14), (40, 300, 1, 1), {}),
        ((2, 3, 40, 40), (16, 3, 7, 7), {"padding": 3, "stride": 2}),
        ((4, 24, 20, 20), (48, 1, 3, 3), {"padding": 1, "groups": 24}),
        ((8, 13, 11), (6, 4, 2, 3), {"stride": (3, 2), "dilation": (2, 2), "groups": 2}),
        ((2, 4, 9, 9), (5, 4, 2, 4), {"padding": "same", "dilation": (1, 3)}),
        ((2, 4, 9, 9), (5, 4, 3, 3), {"padding": "valid", "stride": [2]}),
        ((2, 16, 700), (20, 16, 5), {"padding": 2, "stride": 3, "dilation": 2}),
        ((6, 50), (6, 2, 4), {"padding": "same", "groups": 3}),
    ],
)
def test_convolution_is_accurate(x, weight, options):
    inputs = normal(0, *x), normal(1, *weight), normal(2, weight[0])
    check_accuracy(*both(f"conv{len(weight) - 2}d", **options), *inputs)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("max_pool2d", (2,)),
        ("max_pool2d", (3, 2, 1)),
        ("max_pool2d", ((3, 2), (2, 3), 1, (2, 1), True)),
        ("max_pool1d", (4, 3, 2, 2, True)),
        ("avg_pool2d", (3, 2, 1, True)),
        ("avg_pool2d", (3, 2, 1, True, False)),
        ("avg_pool2d", (21, 4, 0, True)),
        ("avg_pool1d", (2, 3, 1, True)),
        ("adaptive_avg_pool2d", (1,)),
        ("adaptive_avg_pool2d", ((7, None),)),
        ("adaptive_avg_pool2d", ((3, 31),)),
        ("adaptive_avg_pool1d", (1,)),
        ("adaptive_avg_pool1d", (6,)),
    ],
)
def test_pooling_is_accurate(name, args):
    check_accuracy(*both(name, *args), normal(0, *(2, 5, 20, 23)[: 2 + int(name[-2])]))


def test_convolution_is_the_dot_product_over_row_column_channel():
    x, weight = normal(0, 40, 5, 6), normal(1, 7, 40, 3, 3)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, ((0, 0), (2, 0), (1, 3))), (3, 3), (1, 2)
    )
    taps = windows.transpose(3, 4, 0, 1, 2).reshape(360, -1)
    expected = model_matmul(weight.transpose(0, 2, 3, 1).reshape(7, 360), taps)
    result = sb.conv2d(x, weight, padding=((2, 0), (1, 3)))
    assert result.shape == (7, 5, 8)
    assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize("kernel", [1, 3])
def test_bits_depend_on_neither_the_batch_nor_the_layout(kernel):
    x, weight = normal(0, 3, 40, 12, 11), normal(1, 24, 40, kernel, kernel)
    plain = sb.conv2d(x, weight)
    assert sb.conv2d(x[1], weight).tobytes() == plain[1].tobytes()

    def channels_last(a):
        return np.ascontiguousarray(a.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)

    out = channels_last(np.zeros_like(plain))
    assert sb.conv2d(channels_last(x), channels_last(weight), out=out) is out
    assert out.tobytes() == plain.tobytes()


def test_padding_is_multiplied():
    result = sb.conv1d([[1.0, 1.0]], [[[np.inf, 1.0]]], padding=[(1, 0)])
    np.testing.assert_array_equal(result, [[np.nan, np.inf]])


def test_max_pool_with_ties_and_nan():
    x = np.array([[1, 1, 2, np.nan, -0.0, 0.0, -np.inf, -np.inf]], np.float32)
    ours, theirs = both("max_pool1d", 2)
    result, gradient = run_ours(ours, [x])
    assert result.tobytes() == np.array([1, np.nan, 0.0, -np.inf], np.float32).tobytes()
    np.testing.assert_array_equal(gradient, run_torch(theirs, [x], torch.float32)[1])


def test_global_average_is_the_mean():
    x = normal(0, 2, 3, 40, 40)
    assert sb.adaptive_avg_pool2d(x, 1).tobytes() == sb.mean(x, (2, 3)).tobytes()


def test_empty_batch():
    inputs = [normal(0, 0, 2, 4, 4), normal(1, 3, 2, 3, 3)]
    result, x_grad, weight_grad = run_ours(sb.conv2d, inputs)
    assert (result.shape, x_grad.shape) == ((0, 3, 2, 2), (0, 2, 4, 4))
    assert weight_grad.tobytes() == bytes(weight_grad.nbytes)


@pytest.mark.parametrize(
    ("kind", "convert"),
    [(np.ndarray, np.asarray), (torch.Tensor, torch.tensor), (sb.Tensor, sb.Tensor)],
)
def test_each_kind_of_array_gives_its_kind(kind, convert):
    x, weight = normal(0, 2, 6, 6), normal(1, 3, 2, 2, 2)
    conv = partial(sb.conv2d, padding="same")
    result = sb.adaptive_avg_pool2d(conv(convert(x), convert(weight)), (None, 2))
    assert isinstance(result, kind)
    np.testing.assert_array_equal(result, sb.adaptive_avg_pool2d(conv(x, weight), (6, 2)))


X, W = np.ones((1, 4, 5, 5), np.float32), np.ones((6, 4, 3, 3), np.float32)


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [
        (lambda: sb.conv2d(X, W, groups=2), ValueError, "has 2 channels to a group"),
        (lambda: sb.conv2d(X, W, stride=0), ValueError, "stride is 0"),
        (lambda: sb.conv2d(X, W, stride=(1, 1, 1)), ValueError, "one number or two"),
        (lambda: sb.conv2d(X, W, dilation=1.5), TypeError, "dilation is 1.5"),
        (lambda: sb.conv2d(X, W, padding="full"), ValueError, "'same', 'valid'"),
        (lambda: sb.conv2d(X, W, padding="same", stride=2), ValueError, "a stride of 1"),
        (lambda: sb.conv2d(X, W, padding="same", dilation=-1), ValueError, "dilation is -1"),
        (lambda: sb.conv2d(X, W[0], padding="same"), ValueError, "weight has shape"),
        (lambda: sb.conv1d(X[0], W[0], padding=(1, 2)), ValueError, "must be one number"),
        (lambda: sb.max_pool2d(X, 6), ValueError, "the kernel spans 6"),
        (lambda: sb.max_pool2d(X, np.array([2, 7])), ValueError, "the kernel spans 7"),
        (lambda: sb.max_pool2d(X, 2, stride=0), ValueError, "stride is 0"),
        (lambda: sb.avg_pool2d(X[:, :, :0], 1), ValueError, "spatial axis is 0"),
        (lambda: sb.adaptive_avg_pool2d(X[0, 0, 0], (None, 2)), ValueError, "x has shape"),
    ],
)
def test_errors_name_the_cause(function, error, words):
    with pytest.raises(error, match=words):
        function()
