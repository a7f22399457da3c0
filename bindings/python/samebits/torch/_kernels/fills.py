"""Casts, and the operators that fill a new tensor with evenly spaced numbers."""

import math
from typing import Any

import torch

from .._library import FOREIGN, Number, Tensor, call, compute, require, resized, survey
from .._shortcuts import Outline, shortcut
from .._table import PASS, raw


def _is_exact(target: Any, source: Any) -> bool:
    return source is target or not (source.is_floating_point or target.is_floating_point)


@raw("copy_")
def copy(target: Tensor, source: Any, _: bool = False) -> Any:
    """Processors differ in the NaNs that a cast makes, and in floats that an integer can't hold."""
    if not isinstance(source, torch.Tensor) or _is_exact(target.dtype, source.dtype):
        return PASS
    if survey((target, source)) & FOREIGN:
        return PASS
    if source.device != target.device:
        return target.copy_(torch.empty_like(source, dtype=target.dtype).copy_(source))
    return call("copy", (source,), (), target)


@shortcut("copy_")
def _choose_copy(target: Outline, source: Outline, *_: Outline) -> object:
    is_on_host = target.is_on_host and source.is_on_host
    return PASS if is_on_host and _is_exact(target.dtype, source.dtype) else None


def _deliver(out: Tensor, values: Tensor) -> Tensor:
    return resized(out, values.shape).copy_(values)


def _room(out: Tensor, count: int) -> Tensor:
    return out.new_empty(count, dtype=torch.float32)


@raw("arange.start_out")
def arange(start: Number, stop: Number, step: Number = 1, *, out: Tensor) -> Any:
    is_whole = not (start % 1 or step % 1) and max(abs(start), abs(stop)) <= 2**53
    if not out.is_floating_point() or (out.dtype == torch.float64 and is_whole):
        return PASS
    if out.dtype == torch.float64 or survey((out,)) & FOREIGN:
        return NotImplemented
    require(step and (stop - start) / step >= 0, "step must lead from start to stop")
    count = math.ceil((stop - start) / step)
    return _deliver(out, call("arange", (), (0, start, stop, step), _room(out, count)))


def _is_lacking(out: Tensor, *numbers: Number) -> bool:
    return bool(out.dtype == torch.float64 or survey((out, *numbers)) & FOREIGN)


@raw("linspace.out")
def linspace(start: Number, stop: Number, count: int, *, out: Tensor) -> Any:
    if _is_lacking(out, start, stop):
        return NotImplemented
    if not out.is_floating_point():  # exact: the ends, and so the steps, are ratios of integers
        first, last, spans = int(start), int(stop), max(count - 1, 1)
        require(max(abs(first), abs(last)) * spans < 2**62, "the ends are too large")
        numerators = torch.arange(count, device=out.device) * (last - first) + first * spans
        return _deliver(out, numerators.div(spans, rounding_mode="trunc"))
    return _deliver(out, call("linspace", (), (start, stop, count), _room(out, count)))


@raw("logspace.out")
def logspace(start: Number, stop: Number, count: int, base: float = 10, *, out: Tensor) -> Any:
    if _is_lacking(out, start, stop, base) or not out.is_floating_point():
        return NotImplemented
    return _deliver(out, compute("pow", base, linspace(start, stop, count, out=_room(out, count))))
