"""Convolution in one and two dimensions, plain and transposed."""

from typing import Any, NamedTuple

from .._library import Tensor, call, gradients, in_format_of, require
from .._table import floats


def pair(values: list[int], dims: int = 2) -> tuple[int, int]:
    """A number for each spatial axis, of which PyTorch may give one for all."""
    require(len(values) in (1, dims), "there must be a number for each spatial axis")
    return values[0], values[-1]


class Window(NamedTuple):
    stride: list[int]
    padding: list[int]
    dilation: list[int]
    transposed: bool
    output_padding: list[int]
    groups: int

    def operation(self, x: Tensor, weight: Tensor) -> tuple[str, tuple[int, ...]]:
        dims = weight.ndim - 2
        require(dims in (1, 2), "it convolves in one or two dimensions")
        require(x.ndim == weight.ndim and x.dtype is weight.dtype, "x does not match the weight")
        before = after = pair(self.padding, dims)
        require(min(before) >= 0, "padding can't be negative")
        if self.transposed:
            extra = pair(self.output_padding, dims)
            after = (before[0] - extra[0], before[1] - extra[1])
        params = (
            *pair(self.stride, dims),
            *pair(self.dilation, dims),
            *before,
            *after,
            self.groups,
        )
        return "conv_transpose" if self.transposed else f"conv{dims}d", params


@floats("convolution _convolution", mixing="refuse")
def convolution(x: Tensor, weight: Tensor, bias: Tensor, *rest: Any) -> Tensor:
    op, params = Window(*rest[:6]).operation(x, weight)
    return in_format_of(call(op, (x, weight, bias), params), x, weight)


@floats("convolution_backward", mixing="refuse")
def convolution_backward(g: Tensor, x: Tensor, weight: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    _, *window, wanted = rest
    op, params = Window(*window).operation(x, weight)
    bias = g.new_empty(g.shape[1]) if wanted[2] else None  # only its shape is read
    dx, dw, db = gradients(op, (x, weight, bias), params, g, wanted)
    return in_format_of(dx, x, weight), in_format_of(dw, x, weight), db
