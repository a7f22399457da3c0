"""Reductions along axes."""

from collections.abc import Sequence
from operator import index
from typing import Any, SupportsIndex, TypeAlias

from ._arrays import Array, Out, call

__all__ = ["mean", "sum"]

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None


def _over(axis: Axes, keepdims: bool) -> tuple[int, ...]:
    """The parameters keepdims, all and #axes."""
    if axis is None:
        return (keepdims, True, 0)
    if isinstance(axis, Sequence):
        return (keepdims, False, len(axis), *map(index, axis))
    return (keepdims, False, 1, index(axis))


def sum(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The sum along an axis, several, or all: float32, or int64 for integers and bools."""
    return call("sum", (x,), _over(axis, keepdims), (out,))


def mean(x: Array, axis: Axes = None, keepdims: bool = False, *, out: Out | None = None) -> Any:
    """The float32 sum divided by the count."""
    return call("mean", (x,), _over(axis, keepdims), (out,))
