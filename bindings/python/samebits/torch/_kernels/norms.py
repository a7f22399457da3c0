"""Layer, RMS, group, batch and weight normalisation."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._library import Tensor, as_type, call, compute, gradients, in_format_of, record, require
from .._table import floats, override
from .._taped import taped
from .._widening import widen

Results = tuple[Tensor, ...]


def _normalised_axes(x: Tensor, shape: Sequence[int]) -> int:
    require(shape and x.shape[-len(shape) :] == tuple(shape), "x does not end in that shape")
    return len(shape)


def _with_negative_eps(x: Tensor, axes: range, weight: Tensor, bias: Tensor, eps: float) -> Results:
    """The same formula, step by step, for an eps that the library refuses and PyTorch takes."""
    variance, mean = torch.var_mean(x, list(axes), correction=0, keepdim=True)
    reciprocal = (variance + eps).rsqrt()
    terms = (
        -0.0 if bias is None else bias,
        (x - mean) * reciprocal,
        1 if weight is None else weight,
    )
    return compute("add_scaled", *terms), mean, reciprocal


@floats("native_layer_norm", mixing="first")
def layer_norm(x: Tensor, shape: list[int], weight: Tensor, bias: Tensor, eps: float) -> Results:
    if eps < 0:
        return _with_negative_eps(x, range(-_normalised_axes(x, shape), 0), weight, bias, eps)
    results: Results = call("native_layer_norm", (x, weight, bias), (eps, len(shape), *shape))
    return results


@floats("native_layer_norm_backward", mixing="first")
def layer_norm_backward(g: Tensor, x: Tensor, shape: list[int], *rest: Any) -> Results:
    mean, reciprocal, weight, bias, wanted = rest
    kept = (torch.stack((mean, reciprocal)).view(2, mean.numel()),)
    return gradients("layer_norm", (x, weight, bias), (0, len(shape)), g, wanted, kept)


@override("rms_norm")
def rms_norm(
    x: Tensor, shape: list[int], weight: Tensor = None, eps: float | None = None
) -> Tensor:
    count = _normalised_axes(x, shape)
    small = torch.finfo(torch.float32).eps if eps is None else eps

    def spelled_out(x: Tensor, weight: Tensor) -> Tensor:
        y = x * ((x * x).mean(list(range(-count, 0)), keepdim=True) + small).rsqrt()
        return y if weight is None else y * weight

    require(x.is_floating_point(), "x must be a float")
    y = taped(("rms_norm", (small, count), spelled_out), x.float(), widen(weight))
    return as_type(y, x.dtype)


@override("group_norm")
def group_norm(
    x: Tensor, groups: int, weight: Tensor = None, bias: Tensor = None, eps: float = 1e-5, *_: bool
) -> Tensor:
    """The library's own steps, as operators that PyTorch can differentiate."""
    require(x.ndim >= 2 and groups > 0 and x.shape[1] % groups == 0, "the groups don't fit")
    require(all(p is None or p.shape == x.shape[1:2] for p in (weight, bias)), "wrong parameters")
    rows = x.float().reshape(len(x), groups, x.shape[1:].numel() // groups)
    y = torch.layer_norm(rows, rows.shape[2:], None, None, eps).view(x.shape)
    weight, bias = (
        p if p is None else p.float().view(-1, *(1,) * (x.ndim - 2)) for p in (weight, bias)
    )
    if weight is not None:
        y = y * weight if bias is None else torch.addcmul(bias, y, weight)
    elif bias is not None:
        y = y + bias
    return as_type(in_format_of(y, x), x.dtype)


class BatchStatistics(threading.local):
    """While this thread has a `receiver`, batch norm leaves its running statistics alone.

    It calls receiver(running, statistic, momentum) instead, for the mean and then the variance.
    `move_toward` with those arguments, then or later, gives the bits of the usual update.
    """

    receiver: Callable[[Tensor, Tensor, float], None] | None = None


batch_statistics = BatchStatistics()


def move_toward(running: Tensor, statistic: Tensor, momentum: float) -> None:
    keep = compute("subtract", statistic.new_ones(()), momentum)
    old = compute("multiply", running.float(), keep)
    running.copy_(compute("add", old, compute("multiply", statistic, momentum)))


def _with_statistics(op: str, inputs: Results, params: tuple[float, ...]) -> Results:
    """The results, and then each channel's mean and reciprocal deviation, which the rule saves."""
    results, _, (statistics,) = record(op, inputs, params, (True,), False)
    return *results, *statistics.unbind()


def _train(inputs: Results, running: Results, momentum: float, eps: float) -> Results:
    if running[0] is None:
        return _with_statistics("batch_norm", (*inputs, *running), (eps, 0, True))
    # The library refuses a momentum outside 0 to 1, which PyTorch takes.
    receiver = batch_statistics.receiver or (None if 0 <= momentum <= 1 else move_toward)
    start = [torch.zeros_like(x, dtype=torch.float32) for x in running] if receiver else running
    params = (eps, 1 if receiver else momentum)
    y, *updated, mean, reciprocal = _with_statistics("batch_norm_update", (*inputs, *start), params)
    for target, value in zip(running, updated, strict=True):
        if receiver:
            receiver(target, value, momentum)
        else:
            target.copy_(value)
    return y, mean, reciprocal


@floats("native_batch_norm _native_batch_norm_legit", mixing="first", as_given=(3, 4))
def batch_norm(x: Tensor, weight: Tensor, bias: Tensor, *rest: Any) -> Results:
    mean, variance, training, momentum, eps = rest
    if training:
        y, *statistics = _train((x, weight, bias), (mean, variance), momentum, eps)
    else:
        y = call("batch_norm", (x, weight, bias, mean, variance), (eps, 0, False))
        statistics = [x.new_empty(0), x.new_empty(0)]
    return in_format_of(y, x), *statistics


@floats("_native_batch_norm_legit.no_stats", mixing="first")
def batch_norm_alone(x: Tensor, weight: Tensor, bias: Tensor, *rest: Any) -> Results:
    return batch_norm(x, weight, bias, None, None, *rest)


@floats("native_batch_norm_backward", mixing="first")
def batch_norm_backward(g: Tensor, x: Tensor, weight: Tensor, *rest: Any) -> Results:
    *running, mean, reciprocal, training, eps, wanted = rest
    if training:
        running = [None, None]
    else:
        mean, reciprocal = running[0], compute("rsqrt", compute("add", running[1], eps))
    weight = torch.ones_like(mean) if weight is None and wanted[1] else weight
    inputs = (x, weight, mean, *running)  # the mean stands in for the bias, which is not read
    kept = (torch.stack((mean, reciprocal)),)
    dx, dw, db, *_ = gradients("batch_norm", inputs, (eps, 0, training), g, wanted, kept)
    return in_format_of(dx, x), dw, db


@override("_weight_norm")
def weight_norm(v: Tensor, g: Tensor, axis: int = 0) -> Tensor:
    wide = v.float()
    return (wide * (g.float() / torch.norm_except_dim(wide, 2, axis))).to(v.dtype)
