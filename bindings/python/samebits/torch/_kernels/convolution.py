"""Convolution in one to three dimensions, plain and transposed."""

from typing import Any, NamedTuple

import torch

from .._library import Tensor, call, gradients, in_format_of, require
from .._table import floats
from .reductions import reduce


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
        require(dims in (1, 2), "the weight has the wrong number of axes")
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


class Depth:
    """A 3-D convolution as a 2-D one: the slices that a kernel spans become channels, the slice
    fastest, and each place along the depth becomes an item of the batch."""

    def __init__(self, window: Window, length: int, kernel: int) -> None:
        sizes = (window.stride, window.padding, window.dilation, window.output_padding)
        self.stride, self.padding, self.dilation, _ = (each[0] for each in sizes)
        self.length, self.kernel = length, kernel
        stride, padding, dilation, extra = (each[-2:] for each in sizes)
        self.window = Window(stride, padding, dilation, window.transposed, extra, window.groups)
        self.span = (kernel - 1) * self.dilation + 1
        require(self.padding >= 0 and length + 2 * self.padding >= self.span, "x is too short")

    def _slices(self, device: Any) -> Tensor:
        """(places, kernel): where each tap lies in the padded depth."""
        padded = torch.arange(self.length + 2 * self.padding, device=device)
        return padded.unfold(0, self.span, self.stride)[:, :: self.dilation]

    def fold(self, x: Tensor) -> Tensor:
        padded = torch.constant_pad_nd(x, (0, 0, 0, 0, self.padding, self.padding))
        return padded[:, :, self._slices(x.device)].transpose(1, 2).flatten(2, 3).flatten(0, 1)

    def unfold(self, folded: Tensor, batch: int) -> Tensor:
        """The transpose of `fold`."""
        slices = self._slices(folded.device)
        taps = folded.unflatten(1, (-1, self.kernel)).unflatten(0, (batch, len(slices)))
        taps = taps.transpose(1, 2).flatten(2, 3)
        padded = taps.new_zeros(*taps.shape[:2], self.length + 2 * self.padding, *taps.shape[3:])
        return padded.index_add(2, slices.flatten(), taps).narrow(2, self.padding, self.length)


def _as_batch(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(0, 1)


def _as_depth(x: Tensor, batch: int) -> Tensor:
    return x.unflatten(0, (batch, -1)).transpose(1, 2)


def _depth(window: Window, x: Tensor, weight: Tensor) -> Depth:
    """For a transposed convolution, that of the convolution which it is the transpose of."""
    length, kernel = x.shape[2], weight.shape[2]
    if window.transposed:
        length = (length - 1) * window.stride[0] + (kernel - 1) * window.dilation[0] + 1
        length += window.output_padding[0] - 2 * window.padding[0]
    return Depth(window, length, kernel)


def _convolve(x: Tensor, weight: Tensor, bias: Tensor, window: Window) -> Tensor:
    if not x.ndim == weight.ndim == 5:
        op, params = window.operation(x, weight)
        return call(op, (x, weight, bias), params)
    depth, flat = _depth(window, x, weight), weight.flatten(1, 2)
    if not window.transposed:
        return _as_depth(_convolve(depth.fold(x), flat, bias, depth.window), len(x))
    y = depth.unfold(_convolve(_as_batch(x), flat, None, depth.window), len(x))
    return y if bias is None else y + bias.view(-1, 1, 1, 1)


def _factors(g: Tensor, x: Tensor, weight: Tensor, window: Window, wanted: list[bool]) -> Any:
    """The gradients of x and of the weight."""
    if x.ndim < 5:
        op, params = window.operation(x, weight)
        return gradients(op, (x, weight, None), params, g, wanted)[:2]
    depth, flat = _depth(window, x, weight), weight.flatten(1, 2)
    if window.transposed:
        dx, dw = _factors(depth.fold(g), _as_batch(x), flat, depth.window, wanted)
    else:
        dx, dw = _factors(_as_batch(g), depth.fold(x), flat, depth.window, wanted)
    if dx is not None:
        dx = (_as_depth if window.transposed else depth.unfold)(dx, len(x))
    return dx, dw if dw is None else dw.reshape(weight.shape)


@floats("convolution _convolution", mixing="refuse")
def convolution(x: Tensor, weight: Tensor, bias: Tensor, *rest: Any) -> Tensor:
    return in_format_of(_convolve(x, weight, bias, Window(*rest[:6])), x, weight)


@floats("convolution_backward", mixing="refuse")
def convolution_backward(g: Tensor, x: Tensor, weight: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    _, *window, wanted = rest
    dx, dw = _factors(g, x, weight, Window(*window), wanted[:2])
    db = reduce("sum", g, (0, *range(2, g.ndim))) if wanted[2] else None
    return in_format_of(dx, x, weight), in_format_of(dw, x, weight), db
