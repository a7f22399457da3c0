"""Softmax and its relatives."""

from operator import index
from typing import Any

from ._arrays import Array, Out, call
from ._reductions import Axes, Reduction, axis_number, over_axes, reduction_number


def softmax(x: Array, axis: int = -1, *, out: Out | None = None) -> Any:
    """exp(x) / sum(exp(x)) along an axis, without overflow."""
    return call("softmax", (x,), (axis_number(axis),), (out,))


def log_softmax(x: Array, axis: int = -1, *, out: Out | None = None) -> Any:
    """x - log(sum(exp(x))) along an axis, without overflow."""
    return call("log_softmax", (x,), (axis_number(axis),), (out,))


def logsumexp(
    x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None
) -> Any:
    """log(sum(exp(x))) along an axis, several, or all, without overflow."""
    return call("logsumexp", (x,), over_axes(axis, keepdims), (out,))


def cross_entropy(
    logits: Array,
    targets: Array,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
    out: Out | None = None,
) -> Any:
    """The loss of logits [..., classes] against integer targets [...].

    Rows whose target is `ignore_index` count for nothing. `weight` has a number for each class, and
    the mean divides by the total weight of the targets.
    """
    params = (reduction_number("cross_entropy", reduction), index(ignore_index), label_smoothing)
    return call("cross_entropy", (logits, targets, weight), params, (out,))
