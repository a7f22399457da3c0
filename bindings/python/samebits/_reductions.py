"""Reductions along axes, running sums and the mean squared error.

`axis` is one axis, a sequence of them, or None for all. Several count as one, in C order.
"""

from operator import index
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, Out, call
from ._shapes import reshape

Axes: TypeAlias = SupportsIndex | tuple[int, ...] | list[int] | range | NDArray[Any] | None
Reduction: TypeAlias = Literal["mean", "sum", "none"]

_REDUCTIONS = ("mean", "sum", "none")  # in the order of sb_reduction


def axis_number(axis: Any) -> int:
    """A bool is refused, as in NumPy: PyTorch's `x.std(False)` does not mean axis 0."""
    try:
        if not isinstance(axis, bool):
            return index(axis)
    except TypeError:
        pass
    raise TypeError(f"axis is {axis!r}, but must be an integer")


def over_axes(axis: Axes, keepdims: bool) -> tuple[int, ...]:
    """The parameters keepdims, all and #axes."""
    if axis is None:
        return (keepdims, True, 0)
    if isinstance(axis, (tuple, list, range)) or (isinstance(axis, np.ndarray) and axis.ndim == 1):
        return (keepdims, False, len(axis), *map(axis_number, axis))
    return (keepdims, False, 1, axis_number(axis))


def _correction(ddof: float, correction: float | None) -> float:
    if correction is not None and ddof:
        raise ValueError("ddof and correction are two names for one number: give only one")
    return ddof if correction is None else correction


def reduction_number(op: str, reduction: Reduction) -> int:
    """A loss's `reduction` as the library takes it."""
    if reduction not in _REDUCTIONS:
        raise ValueError(f"{op}: reduction is {reduction!r}, but must be 'mean', 'sum' or 'none'")
    return _REDUCTIONS.index(reduction)


def sum(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The float32 sum, or for integers and bools the int64 one, which wraps."""
    return call("sum", (x,), over_axes(axis, keepdims), (out,))


def mean(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The float32 sum divided by the count."""
    return call("mean", (x,), over_axes(axis, keepdims), (out,))


def max(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The greatest element, or NaN if there is one. Ties share the gradient equally."""
    return call("max", (x,), over_axes(axis, keepdims), (out,))


def min(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The least element, or NaN if there is one. Ties share the gradient equally."""
    return call("min", (x,), over_axes(axis, keepdims), (out,))


def argmax(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The int64 position of the first NaN, or else of the first greatest element."""
    return call("argmax", (x,), over_axes(axis, keepdims), (out,))


def argmin(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The int64 position of the first NaN, or else of the first least element."""
    return call("argmin", (x,), over_axes(axis, keepdims), (out,))


def any(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """Whether some element is not zero."""
    return call("any", (x,), over_axes(axis, keepdims), (out,))


def all(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """Whether no element is zero."""
    return call("all", (x,), over_axes(axis, keepdims), (out,))


def var(
    x: Array,
    axis: Axes = None,
    keepdims: bool = False,
    *,
    ddof: float = 0,
    correction: float | None = None,
    out: Out | None = None,
) -> Any:
    """The sum of squared deviations from the mean, divided by `n - ddof`.

    `correction` is another name for `ddof`. The default is NumPy's 0; PyTorch's is 1.
    """
    return call("var", (x,), (_correction(ddof, correction), *over_axes(axis, keepdims)), (out,))


def std(
    x: Array,
    axis: Axes = None,
    keepdims: bool = False,
    *,
    ddof: float = 0,
    correction: float | None = None,
    out: Out | None = None,
) -> Any:
    """The square root of `var`."""
    return call("std", (x,), (_correction(ddof, correction), *over_axes(axis, keepdims)), (out,))


def cumsum(x: Array, axis: SupportsIndex | None = None, *, out: Out | None = None) -> Any:
    """Running sums along an axis, or of x flattened: compensated float32, or int64 for integers."""
    if axis is None:
        x, axis = reshape(x, -1), 0
    return call("cumsum", (x,), (axis_number(axis),), (out,))


def mse_loss(
    x: Array, target: Array, reduction: Reduction = "mean", *, out: Out | None = None
) -> Any:
    """The mean or the sum of `(x - target) ** 2`, or with "none" each term.

    The shapes must be equal: nothing is broadcast.
    """
    return call("mse_loss", (x, target), (reduction_number("mse_loss", reduction),), (out,))


def prod(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The float32 product, or for integers and bools the int64 one, which wraps."""
    return call("prod", (x,), over_axes(axis, keepdims), (out,))


def cumprod(x: Array, axis: SupportsIndex | None = None, *, out: Out | None = None) -> Any:
    """Running products along an axis, or else of the flattened array."""
    if axis is None:
        x, axis = reshape(x, -1), 0
    return call("cumprod", (x,), (axis_number(axis),), (out,))


def vector_norm(
    x: Array, ord: float = 2, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None
) -> Any:
    """sum(abs(x) ** ord) ** (1 / ord). An `ord` of 0 counts; an infinite one gives an extreme."""
    return call("vector_norm", (x,), (ord, *over_axes(axis, keepdims)), (out,))
