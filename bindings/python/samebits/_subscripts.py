"""NumPy's subscripts, turned into the library's views and gathers."""

import math
import operator
from typing import Any

import numpy as np

from . import _core, _torch
from ._arrays import Array, call
from ._shapes import expand_dims, reshape, shape_of, transpose


def _as_index(item: Any) -> Any:
    """An int, a slice, None, Ellipsis, or an array of integers or bools."""
    if item is None or item is Ellipsis or isinstance(item, slice) or type(item) is int:
        return item
    array = np.asarray(item.detach().cpu() if _torch.is_tensor(item) else item)
    if array.size == 0 and isinstance(item, list | tuple):
        return array.astype(np.int64)
    if array.dtype.kind not in "biu" or (array.dtype.kind == "b" and array.ndim == 0):
        raise IndexError(f"a subscript must be integers, a slice or a mask, not {item!r}")
    return array if array.ndim else operator.index(array)


def _axes_used(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if isinstance(item, np.ndarray) and item.dtype == bool else 1


def _as_indices(key: Any) -> tuple[Any, ...]:
    return tuple(map(_as_index, key if isinstance(key, tuple) else (key,)))


def _has_arrays(given: tuple[Any, ...]) -> bool:
    return any(isinstance(item, np.ndarray) for item in given)


def _are_apart(given: tuple[Any, ...]) -> bool:
    """Whether something else, even an Ellipsis of no axes, lies between the arrays and ints."""
    places = [i for i, item in enumerate(given) if isinstance(item, np.ndarray | int)]
    return places[-1] - places[0] >= len(places)


def _parse(given: tuple[Any, ...], shape: tuple[int, ...]) -> list[Any]:
    """One item for each axis that is named, and None for each new one; masks become positions."""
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


def _gather(x: Any, arrays: dict[int, Any], apart: bool) -> Any:
    """The arrays' shape stands where their axes did, or first if they are apart."""
    axes = list(arrays)
    sizes = [x.shape[axis] for axis in axes]
    first = axes[0]
    if apart:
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


def subscript(x: _core.TensorBase, key: Any) -> Any:
    """x[key]: a view, unless the key has arrays."""
    given = _as_indices(key)
    items, gathers = _parse(given, x.shape), _has_arrays(given)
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
        return _gather(result, arrays, _are_apart(given))
    return reshape(x, x.shape) if result is x else result


def assign(x: Any, key: Any, value: Array) -> None:
    """x[key] = value. Of the values for a place that is named twice, the last stays."""
    given = _as_indices(key)
    if not _has_arrays(given):
        subscript(x, given).copy_(value)
        return
    _parse(given, x.shape)
    shape = shape_of(value)
    sources = np.full(x.shape, -1)  # the element of `value` that each of x's takes
    sources[given] = np.arange(math.prod(shape)).reshape(shape)
    if math.prod(shape):
        spread = x.detach().clone().copy_(call("take", (reshape(value, -1), sources), (0,)))
        call("where", (sources >= 0, spread, x), (), (x,))
