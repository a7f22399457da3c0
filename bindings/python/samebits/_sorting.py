"""Sorting along an axis.

NaN is the greatest value and the two zeros are equal. Equal elements keep their order, whichever
way the sort runs. Values are float32, or of x's type for integers and bools; indices are int64.
"""

from operator import index
from typing import Any, NamedTuple, SupportsIndex

from ._arrays import Array, call
from ._reductions import axis_number


class Sorted(NamedTuple):
    """Elements in order, and where each came from."""

    values: Any
    indices: Any


def sort(x: Array, axis: SupportsIndex = -1, descending: bool = False) -> Sorted:
    """A stable sort's values and indices, as in PyTorch."""
    return Sorted(*call("sort", (x,), (axis_number(axis), descending), (None, None)))


def argsort(x: Array, axis: SupportsIndex = -1, descending: bool = False) -> Any:
    """The indices of `sort` alone."""
    return call("argsort", (x,), (axis_number(axis), descending))


def topk(x: Array, k: SupportsIndex, axis: SupportsIndex = -1, largest: bool = True) -> Sorted:
    """The first k values and indices of `sort`, which descends if `largest`."""
    return Sorted(*call("topk", (x,), (index(k), axis_number(axis), largest), (None, None)))
