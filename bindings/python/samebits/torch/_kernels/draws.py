"""Random numbers. Each operator takes one key from a generator of PyTorch's, and fills its result
from the library's Philox with that key for a seed."""

import math
import threading
from typing import Any, TypeAlias

import numpy as np
import torch

from .._guard import HOST, Guard
from .._library import FLOAT64, FLOATS, FOREIGN, Tensor, call, compute, require, resized, survey
from .._table import Function, override, raw
from .._taped import is_recorded, is_transformed, quick_apply

Generator: TypeAlias = Any
Stream: TypeAlias = tuple[int, int, int, int]  # the halves of a seed and of a stream's number

_draw_word = Guard("aten::random_").handle.redispatch_boxed


class _Word(threading.local):
    """Where PyTorch's generator puts a key."""

    def __init__(self) -> None:
        self.array = np.zeros(1, np.int64)
        with torch._C._DisableTorchDispatch(), torch._C._DisableFuncTorch():
            self.tensor = torch.from_numpy(self.array)


_word = _Word()


def _halves(number: int) -> tuple[int, int]:
    return number & 0xFFFFFFFF, number >> 32 & 0xFFFFFFFF


def next_stream(generator: Generator = None) -> Stream:
    if generator is not None and generator.device.type != "cpu":
        offset = generator.get_offset()
        generator.set_offset(offset + 4)
        return (*_halves(generator.initial_seed()), *_halves(offset << 16))
    _draw_word(HOST, _word.tensor, generator=generator)
    return (*_halves(_word.array.item()), 0, 0)


def later(stream: Stream, steps: int) -> Stream:
    """Another stream of the same key, for an operator that draws several times."""
    return (*stream[:2], stream[2] + steps, stream[3])


def draw(
    op: str, like: Tensor, stream: Stream, *params: float, dtype: Any = torch.float32
) -> Tensor:
    """Numbers in the shape of `like`, and in its own memory if it has their type."""
    out = like if like.dtype is dtype else like.new_empty(like.shape, dtype=dtype)
    return call(op, (), (*stream, *params, like.ndim, *like.shape), out)


def fresh(op: str, like: Tensor, stream: Stream, *params: float) -> Tensor:
    return draw(op, like.new_empty(like.shape, dtype=torch.float32), stream, *params)


def integers(like: Tensor, stream: Stream, low: int, high: int) -> Tensor:
    return draw("integers", like, stream, *_halves(low), *_halves(high), dtype=torch.int64)


def open_uniform(like: Tensor, stream: Stream) -> Tensor:
    """Between 0 and 1, and neither of them."""
    return compute("maximum", fresh("uniform", like, stream, 0, 1), 2.0**-25)


def filler(names: str, whole: bool = False) -> Function:
    """For function(x, stream, ...), whose result fills x. It is `whole` if its values are."""

    def add(function: Function) -> Function:
        def fill(x: Tensor, *args: Any, generator: Generator = None) -> Any:
            if survey((x, *args)) & (FOREIGN if whole else FOREIGN | FLOAT64):
                return NotImplemented
            require(whole or x.is_floating_point(), "x must be a float")
            values = function(x, next_stream(generator), *args)
            return x if values is x else x.copy_(values)

        raw(names)(fill)
        return function

    return add


@filler("uniform_")
def uniform(x: Tensor, stream: Stream, low: float = 0, high: float = 1) -> Tensor:
    values = draw("uniform", x, stream, low, high)
    if values is x:
        return x
    rounded = values.to(x.dtype)  # which may reach the upper end
    return rounded.masked_fill_(rounded >= x.new_full((), high), low)


@filler("normal_")
def normal(x: Tensor, stream: Stream, mean: float = 0, std: float = 1) -> Tensor:
    return draw("normal", x, stream, mean, std)


def _whole_numbers(dtype: Any) -> range:
    """Those that the type holds without a gap."""
    if dtype.is_floating_point:
        most = round(2 / torch.finfo(dtype).eps)
        return range(-most, most + 1)
    if dtype == torch.bool:
        return range(2)
    return range(torch.iinfo(dtype).min, min(torch.iinfo(dtype).max + 1, 2**63 - 1))


@filler("random_ random_.to random_.from", whole=True)
def random(x: Tensor, stream: Stream, *ends: int | None) -> Tensor:
    held = _whole_numbers(x.dtype)
    low, high = ends if len(ends) == 2 else (0, *ends, None)[:2]
    low, high = low or 0, held.stop if high is None else high
    require(x.is_floating_point() or held.start <= low < high <= held.stop, "bad range")
    return integers(x, stream, low, high)


@filler("bernoulli_.float bernoulli_.Tensor", whole=True)
def bernoulli(x: Tensor, stream: Stream, p: Any = 0.5) -> Tensor:
    p = torch.as_tensor(p, dtype=torch.float32, device=x.device)
    require(((p >= 0) & (p <= 1)).all(), "probabilities must be from 0 to 1")
    return fresh("uniform", x, stream, 0, 1) < p


@raw("bernoulli")
def new_bernoulli(p: Tensor, generator: Generator = None) -> Tensor:
    require(p.is_floating_point(), "probabilities must be floats")
    return p.new_empty(p.shape).bernoulli_(p, generator=generator)


@raw("randperm.generator_out")
def permutation(n: int, generator: Generator, out: Tensor) -> Any:
    if survey((out,)) & FOREIGN:
        return NotImplemented
    require(n in range(_whole_numbers(out.dtype).stop + 1), "the type can't hold n")
    order = out.new_empty(n, dtype=torch.int64)
    call("permutation", (), (*next_stream(generator), n), order)
    return resized(out, order.shape).copy_(order)


def _drop(x: Tensor, params: tuple[float, ...]) -> Tensor:
    out = None if x.is_contiguous() else torch.empty_like(x, dtype=torch.float32)
    y = call("dropout", (x,), params, out)
    return y if x.dtype is torch.float32 else y.to(x.dtype)


class _Dropout(torch.autograd.Function):  # type: ignore[misc]
    """The gradient draws the same numbers again, so nothing is saved."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, params: tuple[float, ...]) -> Tensor:
        ctx.params = params
        return _drop(x, params)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return _apply_dropout(grad, ctx.params), None


_recorded_drop = quick_apply(_Dropout)


def _apply_dropout(x: Tensor, params: tuple[float, ...]) -> Tensor:
    if is_transformed() or survey((x,)) & FOREIGN:
        with torch._C._DisableFuncTorch():
            factors = _drop(torch.ones(x.shape, dtype=torch.float32, device=x.device), params)
        return torch.where(factors == 0, 0, x.float() * factors).to(x.dtype)
    return _recorded_drop(x, params) if is_recorded(x) else _drop(x, params)


@override("dropout")
def dropout(x: Tensor, p: float, train: bool) -> Any:
    if not train or p == 0 or x.numel() == 0:
        return x if 0 <= p <= 1 else NotImplemented
    return _apply_dropout(x, (*next_stream(), p))


@override("dropout_")
def dropout_in_place(x: Tensor, p: float, train: bool) -> Any:
    y = dropout(x, p, train)
    return y if y is x or y is NotImplemented else x.copy_(y)


@raw("native_dropout")
def dropout_with_mask(x: Tensor, p: float, train: bool | None) -> Any:
    """The form that dropout takes on CUDA."""
    if survey((x,)) & ~FLOATS:
        return NotImplemented
    if train is False or p == 0 or x.numel() == 0:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    params = (*next_stream(), p)
    return _drop(x, params), _drop(torch.ones_like(x, dtype=torch.float32), params) != 0


@raw("native_dropout_backward")
def dropout_with_mask_backward(g: Tensor, mask: Tensor, scale: float) -> Any:
    """`scale` is 1 / (1 - p) in float64. The library rounds p first."""
    if survey((g,)) & ~FLOATS:
        return NotImplemented
    factor: Any = scale
    if 1 < scale < math.inf:
        kept = compute("subtract", g.new_ones((), dtype=torch.float32), 1 - 1 / scale)
        factor = compute("reciprocal", kept)
    return torch.where(mask, compute("multiply", g.float(), factor), 0).to(g.dtype)
