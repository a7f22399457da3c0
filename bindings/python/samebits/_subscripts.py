"""NumPy's subscripts, turned into the library's views and gathers."""

import math
import operator
from typing import Any

import numpy as np

from . import _core, _torch
from ._arrays import call
from ._shapes import expand_dims, reshape, transpose


def _as_index(item: Any) -> Any:
    """An int, a slice, None, Ellipsis, or an array of integers or bools."""
    if item is None or item is Ellipsis or isinstance(item, slice) or type(item) is int:
        return item
    array = np.asarray(item.detach() if _torch.is_tensor(item) else item)
    if array.size == 0 and isinstance(item, list | tuple):
        return array.astype(np.int64)
    if array.dtype.kind not in "biu" or (array.dtype.kind == "b" and array.ndim == 0):
        raise IndexError(f"a subscript must be integers, a slice or a mask, not {item!r}")
    return array if array.ndim else operator.index(array)


def _axes_used(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if isinstance(item, np.ndarray) and item.dtype == bool else 1


def _parse(key: Any, shape: tuple[int, ...]) -> list[Any]:
    """One item for each axis that is named, and None for each new one; masks become positions."""
    given = [_as_index(item) for item in (key if isinstance(key, tuple) else (key,))]
    spare = len(shape) - sum(map(_axes_used, given))
    if spare < 0 or sum(item is Ellipsis for item in given) > 1:
        raise IndexError(f"there are too many subscripts for a tensor of shape {shape}")
    items: list[Any] = []
    for item in given:
        axis = sum(each is not None for each in items)
        if item is Ellipsis:
            items += [slice(None)] * spare
        elif isinstance(item, np.ndarray) and item.dtype == bool:
            if item.shape != shape[axis : axis + item.ndim]:
                raise IndexError(
                    f"a mask of shape {item.shape} does not fit axis {axis} of {shape}"
                )
            items += np.nonzero(item)
        else:
            if item is not None and not isinstance(item, slice):
                _check_range(item, axis, shape[axis])
            items.append(item)
    return items


def _check_range(index: Any, axis: int, size: int) -> None:
    ends = (index,) if isinstance(index, int) else (index.min(), index.max()) if index.size else ()
    for end in map(int, ends):
        if not -size <= end < size:
            raise IndexError(f"index {end} is out of range for axis {axis}, of size {size}")


def _slice(x: Any, axis: int, item: slice) -> Any:
    start, stop, step = item.indices(x.shape[axis])
    return (
        call("slice", (x,), (axis, start, -math.inf if stop < 0 else stop, step))
        if start >= 0
        else call("slice", (x,), (axis, 0, 0, 1))
    )


def _gather(x: Any, arrays: dict[int, Any]) -> Any:
    """The arrays' shape stands where their axes did if those are neighbours, and first if not."""
    axes = list(arrays)
    sizes = [x.shape[axis] for axis in axes]
    first = axes[0]
    if axes[-1] - first >= len(axes):
        x = transpose(x, axes + [axis for axis in range(x.ndim) if axis not in arrays])
        first = 0
    try:
        np.broadcast_shapes(*(index.shape for index in arrays.values()))
    except ValueError as error:
        raise IndexError(f"the subscripts' shapes do not match: {error}") from None
    positions = arrays[axes[0]]
    if len(axes) > 1:
        positions = np.ravel_multi_index(tuple(arrays.values()), sizes, mode="wrap")
        x = reshape(x, (*x.shape[:first], math.prod(sizes), *x.shape[first + len(axes) :]))
    return call("take", (x, positions), (first,))


def subscript(x: _core.TensorBase, key: Any) -> tuple[Any, bool]:
    """x[key], and whether that is a view of x."""
    items = _parse(key, x.shape)
    gathers = any(isinstance(item, np.ndarray) for item in items)
    result: Any = x
    arrays: dict[int, Any] = {}
    axis = 0
    for item in items:
        if item is None:
            result = expand_dims(result, axis)
        elif isinstance(item, slice):
            result = result if item == slice(None) else _slice(result, axis, item)
        elif gathers:
            arrays[axis] = np.asarray(item)
        else:
            result = call("select", (result,), (axis, item))
            continue
        axis += 1
    if gathers:
        return _gather(result, arrays), False
    return (reshape(x, x.shape) if result is x else result), True
