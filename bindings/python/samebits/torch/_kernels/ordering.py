"""Extremes and sorting. PyTorch settles ties by device, so these take every real type."""

from typing import Any

import torch

from .._library import Tensor, call, require
from .._table import floats
from .reductions import Axes, reduce

_FLOAT64, _LIMITS = torch.float64, torch.iinfo(torch.int64)


def _flip(bits: Tensor) -> Tensor:
    """Turns the bits of float64 values into integers that have their order, and back."""
    return torch.where(bits < 0, bits ^ _LIMITS.max, bits)


def _keys(x: Tensor, op: str, zeros_tie: bool = True) -> Tensor:
    """What the library compares in place of float64, which it would round. NaN is the extreme."""
    bits = (x.masked_fill(x == 0, 0) if zeros_tie else x).view(torch.int64)
    return _flip(bits).masked_fill_(x.isnan(), _LIMITS.min if op == "min" else _LIMITS.max)


def _extreme(op: str, x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    if x.dtype is not _FLOAT64:
        return reduce(op, x, axes, keep)
    found = _flip(reduce(op, _keys(x, op, zeros_tie=False), axes, keep)).view(_FLOAT64)
    return found.masked_fill(found.isnan(), torch.nan)


def _extremes(op: str) -> None:
    name = f"arg{op}"

    def position(x: Tensor, axis: int | None = None, keep: bool = False) -> Tensor:
        return reduce(name, _keys(x, op) if x.dtype is _FLOAT64 else x, axis, keep)

    def both(x: Tensor, axis: int, keep: bool = False) -> tuple[Tensor, Tensor]:
        return _extreme(op, x, axis, keep), position(x, axis, keep)

    floats(f"{op} a{op}", integers="compare")(lambda *args: _extreme(op, *args))
    floats(name, integers="compare")(position)
    floats(f"{op}.dim", integers="compare")(both)


_extremes("max")
_extremes("min")


@floats("aminmax", integers="compare")
def both_extremes(x: Tensor, dim: int | None = None, keepdim: bool = False) -> tuple[Tensor, ...]:
    return _extreme("min", x, dim, keepdim), _extreme("max", x, dim, keepdim)


def _ordered(op: str, x: Tensor, *params: int) -> tuple[Tensor, ...]:
    """The last two parameters are the axis and the direction."""
    if x.ndim == 0:
        return tuple(result.view(()) for result in _ordered(op, x.view(1), *params))
    if x.dtype is _FLOAT64:
        _, indices = call(op, (_keys(x, op),), params)
        return x.gather(params[-2], indices), indices
    results: tuple[Tensor, ...] = call(op, (x,), params)
    return results


@floats("sort", integers="compare")
def sort(x: Tensor, axis: int = -1, descending: bool = False) -> tuple[Tensor, ...]:
    return _ordered("sort", x, axis, descending)


@floats("sort.stable", integers="compare")
def stable_sort(x: Tensor, stable: Any, dim: int = -1, descending: bool = False) -> Any:
    return sort(x, dim, descending)


@floats("topk", integers="compare")
def topk(x: Tensor, k: int, axis: int = -1, largest: bool = True, _: bool = True) -> Any:
    return _ordered("topk", x, k if x.ndim else max(k, 1), axis, largest)


def _pick(ordered: tuple[Tensor, ...], place: Tensor, axis: int, keep: bool) -> tuple[Tensor, ...]:
    picked = tuple(x.gather(axis, place) for x in ordered)
    return picked if keep else tuple(x.squeeze(axis).clone() for x in picked)


@floats("kthvalue", integers="compare")
def kthvalue(x: Tensor, k: int, axis: int = -1, keep: bool = False) -> tuple[Tensor, ...]:
    require(1 <= k <= torch.atleast_1d(x).shape[axis], "k is out of range")
    place = torch.full_like(x.narrow(axis, 0, 1) if x.ndim else x, k - 1, dtype=torch.int64)
    return _pick(sort(x, axis), place, axis, keep)


def _median(name: str, skips_nan: bool) -> None:
    def along(x: Tensor, axis: int, keep: bool = False) -> tuple[Tensor, ...]:
        length = torch.atleast_1d(x).shape[axis]
        require(length > 0, "the axis is empty")
        numbers = (x == x).sum(axis, keepdim=True)  # NaNs sort after them
        middle = (numbers - 1).clamp(min=0) // 2
        place = middle if skips_nan else torch.where(numbers < length, numbers, middle)
        return _pick(sort(x, axis), place, axis, keep)

    def of_all(x: Tensor) -> Tensor:
        return along(x.reshape(-1), 0)[0] if x.numel() else x.new_full((), torch.nan)

    floats(f"{name}.dim", integers="compare")(along)
    floats(name)(of_all)


_median("median", skips_nan=False)
_median("nanmedian", skips_nan=True)
