"""Convolution and pooling, with the arguments of torch.nn.functional."""

from collections.abc import Sequence
from operator import index
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Out, call

Sizes: TypeAlias = int | Sequence[int]
"""One number for all spatial axes, or one for each."""

Padding: TypeAlias = int | Sequence[int | Sequence[int]]
"""The same, but an axis may have a pair: (before, after)."""


def _each(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, Sequence):
        return (value,) * count
    if len(value) not in (1, count):
        expected = "one number" if count == 1 else "one number or two"
        raise ValueError(f"{name} is {value!r}, but must be {expected}")
    return tuple(value) * (count // len(value))


def _pair(name: str, value: Any, dims: int) -> tuple[int, int]:
    """The height's number and the width's. A 1-D operation ignores the second."""
    values = _each(name, value, dims)
    try:
        return index(values[0]), index(values[-1])
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must hold integers") from None


def _sides(padding: Padding, dims: int) -> tuple[int, ...]:
    """Top, left, bottom and right."""
    axes = [_pair("padding", axis, 2) for axis in _each("padding", padding, dims)]
    return axes[0][0], axes[-1][0], axes[0][1], axes[-1][1]


def _named_padding(
    name: str, weight: Any, stride: tuple[int, int], dilation: tuple[int, int], dims: int
) -> Padding:
    if name not in ("same", "valid"):
        raise ValueError(f"padding is {name!r}, but must be 'same', 'valid' or numbers")
    kernel = np.shape(weight)[2:]
    if name == "valid" or len(kernel) != dims:  # the library names a bad weight
        return 0
    if stride != (1, 1):
        raise ValueError(f"padding is 'same', which needs a stride of 1, not {stride[:dims]}")
    totals = [(size - 1) * step for size, step in zip(kernel, dilation, strict=False)]
    return [(total // 2, total - total // 2) for total in totals]


def _conv(
    dims: int,
    inputs: tuple[Array, Array, Array | None],
    stride: Sizes,
    padding: Padding | str,
    dilation: Sizes,
    groups: int,
    out: Out | None,
) -> Any:
    strides, dilations = _pair("stride", stride, dims), _pair("dilation", dilation, dims)
    if isinstance(padding, str):
        padding = _named_padding(padding, inputs[1], strides, dilations, dims)
    params = (*strides, *dilations, *_sides(padding, dims), index(groups))
    return call(f"conv{dims}d", inputs, params, (out,))


def conv1d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Sizes = 1,
    padding: Padding | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    out: Out | None = None,
) -> Any:
    """x is ([batch,] in, length) and weight (out, in / groups, size). See `conv2d`."""
    return _conv(1, (x, weight, bias), stride, padding, dilation, groups, out)


def conv2d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Sizes = 1,
    padding: Padding | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    out: Out | None = None,
) -> Any:
    """x is ([batch,] in, height, width) and weight (out, in / groups, height, width).

    `padding` is "same", "valid", a number, or for each axis a number or a pair (before, after).
    """
    return _conv(2, (x, weight, bias), stride, padding, dilation, groups, out)


def _window(
    dims: int, kernel_size: Sizes, stride: Sizes | None, padding: Padding, dilation: Sizes
) -> tuple[int, ...]:
    kernel = _pair("kernel_size", kernel_size, dims)
    strides = kernel if stride is None else _pair("stride", stride, dims)
    if stride is not None and 0 in strides:
        raise ValueError(f"stride is {stride!r}, but must be at least 1, or None")
    return (*strides, *_pair("dilation", dilation, dims), *_sides(padding, dims), *kernel)


def max_pool1d(
    x: Array,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    *,
    out: Out | None = None,
) -> Any:
    """Each window's greatest element, or NaN. The gradient goes to the first maximum."""
    window = _window(1, kernel_size, stride, padding, dilation)
    return call("max_pool1d", (x,), (*window, bool(ceil_mode)), (out,))


def max_pool2d(
    x: Array,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    *,
    out: Out | None = None,
) -> Any:
    """Each window's greatest element, or NaN. The gradient goes to the first maximum."""
    window = _window(2, kernel_size, stride, padding, dilation)
    return call("max_pool2d", (x,), (*window, bool(ceil_mode)), (out,))


def avg_pool1d(
    x: Array,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    out: Out | None = None,
) -> Any:
    """Each window's average."""
    window = _window(1, kernel_size, stride, padding, 1)
    return call("avg_pool1d", (x,), (*window, bool(ceil_mode), bool(count_include_pad)), (out,))


def avg_pool2d(
    x: Array,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    out: Out | None = None,
) -> Any:
    """Each window's average."""
    window = _window(2, kernel_size, stride, padding, 1)
    return call("avg_pool2d", (x,), (*window, bool(ceil_mode), bool(count_include_pad)), (out,))


def adaptive_avg_pool1d(x: Array, output_size: Sizes, *, out: Out | None = None) -> Any:
    """The averages of `output_size` windows that cover x."""
    return call("adaptive_avg_pool1d", (x,), _pair("output_size", output_size, 1)[:1], (out,))


def adaptive_avg_pool2d(
    x: Array, output_size: int | Sequence[int | None], *, out: Out | None = None
) -> Any:
    """The averages of `output_size` windows that cover x. None keeps an axis's size."""
    sizes = _each("output_size", output_size, 2)
    if None in sizes:
        own = (1, 1, *np.shape(x))[-2:]
        sizes = tuple(own[i] if size is None else size for i, size in enumerate(sizes))
    return call("adaptive_avg_pool2d", (x,), _pair("output_size", sizes, 2), (out,))
