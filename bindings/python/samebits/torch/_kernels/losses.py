"""Losses. A reduction is PyTorch's number: 0 for none, 1 for the mean and 2 for the sum."""

import functools
import math
from typing import Any

import torch

from .._library import Tensor, as_type, call, compute, require
from .._shortcuts import Outline, shortcut
from .._table import Function, floats, override
from .._taped import Operation, off_tape, on_tape, taped
from .._widening import widen
from .reductions import reduce

NONE, MEAN, SUM = range(3)
_AS_LIBRARY = (2, 0, 1)  # sb_reduction


def _reduced(terms: Tensor, reduction: int, weight: Tensor = None) -> Tensor:
    terms = terms if weight is None else compute("multiply", terms, weight)
    return terms if reduction == NONE else reduce("mean" if reduction == MEAN else "sum", terms)


def _spread(g: Tensor, slopes: Tensor, reduction: int, weight: Tensor = None) -> Tensor:
    slopes = slopes if weight is None else compute("multiply", slopes, weight)
    share = compute("divide", g, slopes.numel()) if reduction == MEAN else g
    return compute("multiply", slopes, share)


@floats("mse_loss")
def mse_loss(x: Tensor, target: Tensor, reduction: int = MEAN) -> Tensor:
    return call("mse_loss", torch.broadcast_tensors(x, target), (_AS_LIBRARY[reduction],))


@floats("mse_loss_backward")
def mse_loss_backward(g: Tensor, x: Tensor, target: Tensor, reduction: int) -> Tensor:
    """The library's rule, spelled out since the second derivative passes a g for each element."""
    difference = compute("subtract", x, target)
    return _spread(compute("add", g, g), difference, reduction)


def _huber(x: Tensor, target: Tensor, delta: float) -> Tensor:
    size = compute("abs", compute("subtract", x, target))
    near = compute("minimum", size, delta)
    return compute("multiply", near, compute("add_scaled", size, near, -0.5))


def _huber_slope(x: Tensor, target: Tensor, delta: float) -> Tensor:
    return compute("clamp", compute("subtract", x, target), -delta, delta)


@floats("huber_loss")
def huber_loss(x: Tensor, target: Tensor, reduction: int = MEAN, delta: float = 1) -> Tensor:
    require(delta > 0, "delta must be positive")
    return _reduced(_huber(x, target, delta), reduction)


@floats("huber_loss_backward")
def huber_backward(g: Tensor, x: Tensor, target: Tensor, reduction: int, delta: float) -> Tensor:
    return _spread(g, _huber_slope(x, target, delta), reduction)


@floats("smooth_l1_loss")
def smooth_l1_loss(x: Tensor, target: Tensor, reduction: int = MEAN, beta: float = 1) -> Tensor:
    require(beta >= 0, "beta can't be negative")
    terms = compute("divide", _huber(x, target, beta), beta) if beta else (x - target).abs()
    return _reduced(terms, reduction)


@floats("smooth_l1_loss_backward")
def smooth_l1_backward(g: Tensor, x: Tensor, target: Tensor, reduction: int, beta: float) -> Tensor:
    slopes = compute("divide", _huber_slope(x, target, beta), beta) if beta else (x - target).sign()
    return _spread(g, slopes, reduction)


@floats("binary_cross_entropy", mixing="refuse")
def binary_cross_entropy(
    p: Tensor, target: Tensor, weight: Tensor = None, reduction: int = MEAN
) -> Tensor:
    both = torch.stack((p, target))
    require(((both >= 0) & (both <= 1)).all(), "probabilities must be from 0 to 1")
    yes, no = (compute("maximum", log, -100) for log in (p.log(), (-p).log1p()))
    return _reduced((target - 1) * no - target * yes, reduction, weight)


@floats("binary_cross_entropy_backward")
def binary_cross_entropy_backward(
    g: Tensor, p: Tensor, target: Tensor, weight: Tensor = None, reduction: int = MEAN
) -> Tensor:
    return _spread(g, (p - target) / compute("maximum", (1 - p) * p, 1e-12), reduction, weight)


@floats("binary_cross_entropy_with_logits")
def logistic_loss(
    x: Tensor, target: Tensor, weight: Tensor = None, positive: Tensor = None, reduction: int = MEAN
) -> Tensor:
    require(target.is_floating_point(), "the target must be a float")
    log = compute("log_sigmoid", x)
    log = log if positive is None else log * ((positive - 1) * target + 1)
    return _reduced((1 - target) * x - log, reduction, weight)


def _shares(
    x: Tensor, target: Tensor, weight: Tensor, ignored: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Each target's class, with an axis for classes; its weight; and whether it is ignored."""
    require(target.dtype in (torch.int64, torch.uint8), "targets must be int64")
    require(weight is None or weight.shape == (x.shape[x.ndim > 1],), "a weight for each class")
    target = target.view(()) if x.ndim == 1 else target
    require(target.shape == x.shape[: x.ndim > 1] + x.shape[2:], "the shapes differ")
    is_ignored = target == ignored
    classes = target.long().masked_fill(is_ignored, 0)
    shares = x.new_ones(target.shape) if weight is None else call("take", (weight, classes), (0,))
    return classes.unsqueeze(int(x.ndim > 1)), shares.masked_fill_(is_ignored, 0), is_ignored


@floats("nll_loss_forward nll_loss2d_forward", mixing="refuse")
def nll_loss(x: Tensor, target: Tensor, weight: Tensor, reduction: int, ignored: int) -> Any:
    classes, shares, is_ignored = _shares(x, target, weight, ignored)
    picked = call("gather", (x, classes), (x.ndim > 1,)).view(shares.shape)
    terms = compute("multiply", compute("negative", picked), shares).masked_fill_(is_ignored, 0)
    total = reduce("sum", shares)
    loss = terms if reduction == NONE else reduce("sum", terms)
    return compute("divide", loss, total) if reduction == MEAN else loss, total


@floats("nll_loss_backward nll_loss2d_backward")
def nll_loss_backward(g: Tensor, x: Tensor, target: Tensor, *rest: Any) -> Tensor:
    weight, reduction, ignored, total = rest
    classes, shares, is_ignored = _shares(x, target, weight, ignored)
    share = compute("divide", g, total) if reduction == MEAN else g
    terms = compute("multiply", compute("negative", shares), share).masked_fill_(is_ignored, 0)
    return x.new_zeros(x.shape).scatter_(int(x.ndim > 1), classes, terms.view(classes.shape))


@functools.lru_cache(64)
def _cross_entropy(reduction: int = MEAN, ignored: int = -100, smoothing: float = 0) -> Operation:
    def spelled_out(logits: Tensor, target: Tensor, weight: Tensor = None) -> Tensor:
        x = logits.movedim(-1, 1) if logits.ndim > 2 else logits
        steps = torch.ops.aten.cross_entropy_loss.default.decompose
        return steps(x, target, weight, reduction, ignored, smoothing)

    return "cross_entropy", (_AS_LIBRARY[reduction], ignored, smoothing), spelled_out


@override("cross_entropy_loss")
def cross_entropy(x: Tensor, target: Tensor, weight: Tensor = None, *options: Any) -> Any:
    if target.dtype != torch.int64 or x.ndim == 0 or not math.prod(x.shape):
        return NotImplemented  # probabilities for targets: PyTorch's steps suit every device
    logits = x.float().movedim(1, -1) if x.ndim > 2 else x.float()
    return as_type(taped(_cross_entropy(*options), logits, target, widen(weight)), x.dtype)


@shortcut("cross_entropy_loss")
def _choose_cross_entropy(x: Outline, target: Outline, *rest: Outline | None) -> Function | None:
    is_plain = (x.dtype, target.dtype) == (torch.float32, torch.int64) and not any(rest[:1])
    if not (is_plain and x.ndim in (1, 2) and x.size):
        return None
    run = on_tape if x.is_recorded else off_tape
    if not rest:
        return functools.partial(run, _cross_entropy())
    return lambda x, target, _, *options: run(_cross_entropy(*options), x, target)
