"""Rearranging and casting elements. A Tensor gives views where it can; other arrays, copies."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from . import _core, _torch
from ._arrays import Array, call, in_kind, operand

Shape: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

_DTYPES = {name: number for number, name in enumerate(_core.dtype_names())}


def dtype_number(dtype: Any) -> int:
    """The library's number for a NumPy or torch type, or for its name."""
    name = str(dtype).removeprefix("torch.")
    if name not in _DTYPES:
        name = np.dtype(dtype).name
    if name not in _DTYPES:
        raise TypeError(f"dtype is {name}, but must be one of {', '.join(_DTYPES)}")
    return _DTYPES[name]


def integers(values: Shape) -> tuple[int, ...]:
    try:
        return (operator.index(values),)  # type: ignore[arg-type]
    except TypeError:
        if not isinstance(values, Iterable):
            raise
        return tuple(map(operator.index, values))


def _with_list(op: str, inputs: tuple[object, ...], values: Shape) -> Any:
    numbers = integers(values)
    return call(op, inputs, (len(numbers), *numbers))


def shape_of(x: Array) -> tuple[int, ...]:
    return tuple(x.shape) if hasattr(x, "shape") else np.shape(x)


def check_axis(axis: SupportsIndex, ndim: int) -> int:
    number = operator.index(axis)
    if not -ndim <= number < ndim:
        raise ValueError(f"axis is {number}, but there are {ndim} axes")
    return number % ndim


def cast(x: Array, dtype: Any) -> Any:
    """A copy in another type. To an integer, floats truncate and saturate, and NaN gives 0."""
    number = dtype_number(dtype)
    if number == _DTYPES["bfloat16"] and not (
        isinstance(x, _core.TensorBase) or _torch.is_tensor(x)
    ):
        raise TypeError("NumPy has no bfloat16: cast a samebits.Tensor or a torch tensor")
    return call("cast", (x,), (number,))


def reshape(x: Array, shape: Shape) -> Any:
    """The same elements, in C order, in another shape. One size may be -1."""
    return _with_list("reshape", (x,), shape)


def transpose(x: Array, axes: Shape | None = None) -> Any:
    """x with its axes in the given order, or reversed."""
    return _with_list("permute", (x,), range(len(shape_of(x)))[::-1] if axes is None else axes)


def swapaxes(x: Array, axis0: SupportsIndex, axis1: SupportsIndex) -> Any:
    """x with two axes exchanged."""
    return call("transpose", (x,), integers((axis0, axis1)))


def broadcast_to(x: Array, shape: Shape) -> Any:
    """x repeated to a shape."""
    return _with_list("broadcast_to", (x,), shape)


def _axis_set(axis: Shape, ndim: int) -> set[int]:
    given = integers(axis)
    axes = {check_axis(each, ndim) for each in given}
    if len(axes) < len(given):
        raise ValueError(f"axis is {given}, which names an axis twice")
    return axes


def expand_dims(x: Array, axis: Shape) -> Any:
    """x with a new axis of size 1, or several."""
    shape, new = list(shape_of(x)), integers(axis)
    for place in sorted(_axis_set(new, len(shape) + len(new))):
        shape.insert(place, 1)
    return reshape(x, shape)


def squeeze(x: Array, axis: Shape | None = None) -> Any:
    """x without its axes of size 1, or without those of them that are named."""
    shape = shape_of(x)
    named = range(len(shape)) if axis is None else _axis_set(axis, len(shape))
    return reshape(x, [n for i, n in enumerate(shape) if n != 1 or i not in named])


def split(x: Array, sections: Shape, axis: SupportsIndex = 0) -> list[Any]:
    """As in NumPy: that many equal parts, or the parts between a list of positions."""
    shape = shape_of(x)
    along = check_axis(axis, len(shape))
    size, cuts = shape[along], integers(sections)
    if not isinstance(sections, Iterable):
        if cuts[0] < 1 or size % cuts[0]:
            raise ValueError(f"an axis of size {size} can't be split into {cuts[0]} equal parts")
        cuts = tuple(size // cuts[0] * i for i in range(1, cuts[0]))
    bounds = zip((0, *cuts), (*cuts, size), strict=True)
    return [call("slice", (x,), (along, start, stop, 1)) for start, stop in bounds]


def concat(arrays: Iterable[Array], axis: SupportsIndex = 0) -> Any:
    """Join arrays along an axis that they have."""
    items = tuple(arrays)
    joined = _core.concat(tuple(operand("each of the arrays", x) for x in items), axis)
    return in_kind(joined, items)


concatenate = concat


def stack(arrays: Iterable[Array], axis: SupportsIndex = 0) -> Any:
    """Join arrays of one shape along a new axis."""
    items = tuple(arrays)
    shapes = list(dict.fromkeys(map(shape_of, items)))
    if len(shapes) > 1:
        raise ValueError(f"stack: the arrays must have one shape, not {shapes[0]} and {shapes[1]}")
    return concat([expand_dims(x, axis) for x in items], axis)


def pad(
    x: Array, pad_width: int | Sequence[int] | Sequence[Sequence[int]], value: Array = 0
) -> Any:
    """Surround x with a value. `pad_width` is (before, after) for each axis, or for all."""
    ndim = len(shape_of(x))
    try:
        widths = np.broadcast_to(np.asarray(pad_width), (ndim, 2))
    except ValueError:
        raise ValueError(f"pad_width is {pad_width}, but x has {ndim} axes") from None
    return _with_list("pad", (x, value), widths.ravel().tolist())


def triu(x: Array, k: SupportsIndex = 0) -> Any:
    """The matrices in the last two axes, with zeros below diagonal k."""
    return call("triu", (x,), (operator.index(k),))


def tril(x: Array, k: SupportsIndex = 0) -> Any:
    """The matrices in the last two axes, with zeros above diagonal k."""
    return call("tril", (x,), (operator.index(k),))
