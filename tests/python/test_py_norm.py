"""The layer, RMS and batch norms, against PyTorch."""

import numpy as np
import pytest
import torch
from py_grad_support import check_accuracy
from torch.nn import functional

import samebits as sb

ROWS = [((1100, 768), 1), ((5, 5000), 1), ((300, 6), 1), ((7, 9, 5, 8), 2)]
CHANNELS = [(2100, 40), (16, 6, 14, 14), (40, 5, 3)]
KINDS = [np.array, torch.tensor, sb.Tensor]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def affine(*shape):
    return normal(*shape, seed=3), normal(*shape, seed=4)


@pytest.mark.parametrize(("shape", "count"), ROWS)
@pytest.mark.parametrize("parameters", [0, 1, 2])
def test_layer_norm_accuracy(shape, count, parameters):
    check_accuracy(
        lambda *inputs: sb.layer_norm(*inputs, axis_count=0 if parameters else count),
        lambda x, *rest: functional.layer_norm(x, shape[-count:], *rest),
        normal(*shape) + 1,
        *affine(*shape[-count:])[:parameters],
    )


@pytest.mark.parametrize(("shape", "count"), ROWS)
@pytest.mark.parametrize("parameters", [0, 1])
def test_rms_norm_accuracy(shape, count, parameters):
    check_accuracy(
        lambda *inputs: sb.rms_norm(*inputs, axis_count=count),
        lambda x, *rest: functional.rms_norm(x, shape[-count:], *rest, eps=1e-6),
        normal(*shape),
        *affine(*shape[-count:])[:parameters],
    )


@pytest.mark.parametrize("shape", CHANNELS)
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("parameters", [0, 2])
def test_batch_norm_accuracy(shape, training, parameters):
    running = normal(shape[1]), np.abs(normal(shape[1])) + 0.5

    def ours(x, *rest):
        return sb.batch_norm(x, *map(np.copy, running), *rest, training=training)

    def theirs(x, *rest):
        copies = [torch.tensor(each, dtype=x.dtype) for each in running]
        return functional.batch_norm(x, *copies, *rest, training=training)

    check_accuracy(ours, theirs, normal(*shape) + 1, *affine(shape[1])[:parameters])


@pytest.mark.parametrize("convert", KINDS)
def test_running_statistics_follow_pytorch(convert):
    ours = [convert(np.full(3, start, np.float32)) for start in (0, 1)]
    theirs = [torch.zeros(3), torch.ones(3)]
    for step in range(3):
        x = normal(4, 3, 20, seed=step) + 2
        y = sb.batch_norm(convert(x), *ours, training=True, momentum=0.3)
        functional.batch_norm(torch.from_numpy(x), *theirs, training=True, momentum=0.3)
        assert type(y) is type(ours[0])
    for actual, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(np.asarray(actual), expected, rtol=1e-6)


def test_running_statistics_change_only_in_successful_training():
    mean, var = np.zeros(3, np.float32), np.ones(3, np.float32)
    sb.batch_norm(normal(4, 3), mean, var)
    sb.batch_norm(normal(0, 3), mean, var, training=True)
    with pytest.raises(ValueError, match="more than one value"):
        sb.batch_norm(normal(1, 3), mean, var, training=True)
    with pytest.raises(TypeError, match="running_var is float64"):
        sb.batch_norm(normal(4, 3), mean, np.ones(3), training=True)
    with pytest.raises(ValueError, match="read-only"):
        sb.batch_norm(normal(4, 3), mean, np.broadcast_to(var, 3), training=True)
    assert (mean.tolist(), var.tolist()) == ([0] * 3, [1] * 3)


def test_channels_last_gives_the_same_bits():
    x = normal(9, 12, 11, 10).transpose(0, 3, 1, 2)
    results = []
    for layout in (x, x.copy()):
        leaf = sb.Tensor(layout, requires_grad=True)
        sb.batch_norm(leaf, None, None, training=True).backward(x)
        y = sb.batch_norm(layout, None, None, training=True)
        results.append((sb.digest(y), sb.digest(leaf.grad)))
    assert results[0] == results[1]


@pytest.mark.parametrize("convert", KINDS)
@pytest.mark.parametrize("function", [sb.layer_norm, sb.rms_norm])
def test_a_row_does_not_depend_on_the_others(convert, function):
    x, weight = normal(40, 100), normal(100)
    x[6] = np.nan
    y = function(convert(x), convert(weight))
    assert type(y) is type(convert(x))
    assert sb.digest(y[7]) == sb.digest(function(x[7], weight))


def test_layer_norm_keeps_its_accuracy_far_from_zero():
    x = normal(8, 768) + 1000
    exact = functional.layer_norm(torch.tensor(x, dtype=torch.float64), (768,))
    np.testing.assert_allclose(sb.layer_norm(x), exact, atol=3e-4)


def test_no_rows_give_zero_gradients():
    weight = sb.Tensor(normal(3), requires_grad=True)
    sb.layer_norm(normal(0, 3), weight).backward(normal(0, 3))
    assert weight.grad.numpy().tolist() == [0] * 3


def test_errors():
    with pytest.raises(ValueError, match=r"weight has shape \(2,\), but must have \(3,\)"):
        sb.layer_norm(normal(2, 3), normal(2))
    with pytest.raises(ValueError, match="last 3 axes"):
        sb.rms_norm(normal(2, 3), axis_count=3)
    with pytest.raises(ValueError, match="eps is nan"):
        sb.layer_norm(normal(2, 3), eps=np.nan)
    with pytest.raises(ValueError, match="running_mean is missing"):
        sb.batch_norm(normal(2, 3), None, None)
    with pytest.raises(TypeError, match="running_mean is a list"):
        sb.batch_norm(normal(2, 1), [0], [1], training=True)
    with pytest.raises(ValueError, match="running_var is read-only"):
        sb.batch_norm(normal(2, 3), normal(3), np.broadcast_to(normal(3), 3), training=True)
