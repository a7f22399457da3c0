"""Max, average and adaptive pooling."""

from typing import Any

import torch

from .._library import Tensor, as_type, call, compute, gradients, in_format_of, require
from .._table import floats, override
from .._taped import taped
from .convolution import pair
from .placing import SUM, place

_aten = torch.ops.aten
Sizes = list[int]


def _window(
    kernel: Sizes, stride: Any = (), padding: Any = (0,), dilation: Any = (1,), ceil: bool = False
) -> tuple[int, ...]:
    size, before = pair(kernel), pair(padding)
    require(2 * before[0] <= size[0] and 2 * before[1] <= size[1], "the padding is too wide")
    require(all(stride), "a stride can't be 0")
    return (*pair(stride or kernel), *pair(dilation), *before, *before, *size, ceil)


def _max_pool(dims: int) -> None:
    """Without positions, which only PyTorch's operator finds."""

    def pool(x: Tensor, *window: Any) -> Tensor:
        def spelled_out(x: Tensor) -> Tensor:
            return getattr(_aten, f"max_pool{dims}d_with_indices")(x, *window)[0]

        require(all(len(sizes) <= dims for sizes in window[:4]), "there are too many sizes")
        y = taped((f"max_pool{dims}d", _window(*window), spelled_out), x.float())
        return as_type(in_format_of(y, x), x.dtype)

    override(f"max_pool{dims}d")(pool)


_max_pool(1)
_max_pool(2)


def _unpool(dims: int) -> None:
    def backward(g: Tensor, x: Tensor, *rest: Any) -> Tensor:
        planes = x.new_zeros(x.shape).flatten(-dims)
        added = place(planes, -1, rest[-1].flatten(-dims), g.flatten(-dims), SUM)
        return in_format_of(added.view(x.shape), x)

    floats(f"max_pool{dims}d_with_indices_backward adaptive_max_pool{dims}d_backward")(backward)


_unpool(2)
_unpool(3)


def _average(
    x: Tensor,
    kernel: Sizes,
    stride: Any = (),
    padding: Any = (0,),
    ceil: bool = False,
    counts_padding: bool = True,
    divisor: int | None = None,
) -> tuple[tuple[int, ...], float]:
    """The library's parameters, and a factor for the result."""
    params = [*_window(kernel, stride, padding, (1,), ceil and divisor is None), counts_padding]
    if divisor is None:
        return tuple(params), 1
    require(divisor, "the divisor can't be 0")
    # With padding under all of the last window, every window's own divisor is the kernel's size.
    for i, size in enumerate(x.shape[-2:] if ceil else ()):
        step, before, span = params[i], params[4 + i], params[8 + i]
        last = min(-((span - size - 2 * before) // step), (size + before - 1) // step)
        params[6 + i] = max(last * step + span - size - before, 0)
    return (*params[:-1], True), kernel[0] * kernel[-1] / divisor


@floats("avg_pool2d")
def avg_pool(x: Tensor, *window: Any) -> Tensor:
    params, factor = _average(x, *window)
    y = call("avg_pool2d", (x,), params)
    return in_format_of(y if factor == 1 else compute("multiply", y, factor), x)


@floats("avg_pool2d_backward")
def avg_pool_backward(g: Tensor, x: Tensor, *window: Any) -> Tensor:
    params, factor = _average(x, *window)
    g = g if factor == 1 else compute("multiply", g, factor)
    return in_format_of(gradients("avg_pool2d", (x,), params, g)[0], x)


@floats("_adaptive_avg_pool2d")
def adaptive_avg_pool(x: Tensor, size: Sizes) -> Tensor:
    return in_format_of(call("adaptive_avg_pool2d", (x,), pair(size)), x)


@floats("_adaptive_avg_pool2d_backward")
def adaptive_avg_pool_backward(g: Tensor, x: Tensor) -> Tensor:
    return in_format_of(gradients("adaptive_avg_pool2d", (x,), tuple(g.shape[-2:]), g)[0], x)
