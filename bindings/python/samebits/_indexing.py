"""Picking and placing elements by index."""

from operator import index as whole
from typing import Any, Literal, TypeAlias

from ._arrays import Array, Out, call
from ._shapes import reshape, shape_of

Reduce: TypeAlias = Literal["set", "sum", "prod", "amax", "amin", "max", "min", "mean"]

_MODES = {"set": 0, "sum": 1, "prod": 2, "amax": 3, "max": 3, "amin": 4, "min": 4, "mean": 5}


def take(x: Array, index: Array, axis: int | None = None, *, out: Out | None = None) -> Any:
    """NumPy's `take`, along an axis or else from the flattened array.

    `index` has any shape, and negative indices count from the end.
    """
    if axis is None:
        x, axis = reshape(x, -1), 0
    return call("take", (x, index), (whole(axis),), (out,))


def gather(x: Array, axis: int, index: Array, *, out: Out | None = None) -> Any:
    """PyTorch's `gather`: for axis 1, `result[i, j, k] = x[i, index[i, j, k], k]`."""
    return call("gather", (x, index), (whole(axis),), (out,))


def embedding(
    ids: Array, weight: Array, padding_idx: int | None = None, *, out: Out | None = None
) -> Any:
    """`weight[ids]`, where a negative id is an error. Row `padding_idx` gets a gradient of 0."""
    padding = (0, False) if padding_idx is None else (whole(padding_idx), True)
    return call("embedding", (ids, weight), padding, (out,))


def scatter_reduce(
    x: Array,
    axis: int,
    index: Array,
    src: Array,
    reduce: Reduce,
    *,
    include_self: bool = True,
    out: Out | None = None,
) -> Any:
    """PyTorch's `scatter_reduce`, in a fixed order. With "set", the last source wins.

    For axis 1, `src[i, j, k]` goes to `[i, index[i, j, k], k]` of a copy of x. `src` is a number,
    or has `index`'s shape.
    """
    if reduce not in _MODES:
        raise ValueError(f"scatter_reduce: reduce is {reduce!r}, but must be in {list(_MODES)}")
    if shape_of(src) not in ((), shape_of(index)):
        raise ValueError(
            f"scatter_reduce: src has shape {shape_of(src)}, but index has {shape_of(index)}"
        )
    params = (whole(axis), _MODES[reduce], not include_self, False)
    return call("put_along_axis", (x, index, src), params, (out,))


def index_add(x: Array, axis: int, index: Array, src: Array, *, out: Out | None = None) -> Any:
    """PyTorch's `index_add`: a copy of x, with slice i of `src` added to slice `index[i]`."""
    shape, count = shape_of(x), shape_of(index)
    if not -len(shape) <= whole(axis) < len(shape):
        raise ValueError(f"index_add: axis is {axis}, but x has shape {shape}")
    axis %= len(shape)
    if len(count) != 1 or shape_of(src) != (*shape[:axis], *count, *shape[axis + 1 :]):
        raise ValueError(
            f"index_add: x has shape {shape}, index has {count} and src has {shape_of(src)}, but "
            f"index must have one axis, and src x's shape with that size along axis {axis}"
        )
    column = reshape(index, (*count, *[1] * (len(shape) - 1 - axis)))
    return call("put_along_axis", (x, column, src), (axis, _MODES["sum"], False, False), (out,))


def argwhere(x: Array) -> Any:
    """The positions of the elements that are not zero, a row for each: PyTorch's `nonzero`."""
    return call("nonzero", (x,))
