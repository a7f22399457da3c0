"""Operators that give positions. PyTorch settles ties by device, so these take integers too."""

from typing import Any

import torch

from .._library import Tensor, call, require
from .._table import floats
from .reductions import reduce


def _extreme(op: str) -> None:
    def position(x: Tensor, axis: int | None = None, keep: bool = False) -> Tensor:
        return reduce(f"arg{op}", x, axis, keep)

    def both(x: Tensor, axis: int, keep: bool = False) -> tuple[Tensor, Tensor]:
        return reduce(op, x, axis, keep), position(x, axis, keep)

    floats(f"arg{op}", integers="own")(position)
    floats(f"{op}.dim", integers="own")(both)


_extreme("max")
_extreme("min")


def _ordered(op: str, x: Tensor, *params: int) -> tuple[Tensor, ...]:
    results: tuple[Tensor, ...] = call(op, (x if x.ndim else x.view(1),), params)
    return results if x.ndim else tuple(result.view(()) for result in results)


@floats("sort", integers="own")
def sort(x: Tensor, axis: int = -1, descending: bool = False) -> tuple[Tensor, ...]:
    return _ordered("sort", x, axis, descending)


@floats("sort.stable", integers="own")
def stable_sort(x: Tensor, stable: Any, dim: int = -1, descending: bool = False) -> Any:
    return sort(x, dim, descending)


@floats("topk", integers="own")
def topk(x: Tensor, k: int, axis: int = -1, largest: bool = True, _: bool = True) -> Any:
    return _ordered("topk", x, k if x.ndim else max(k, 1), axis, largest)


def _pick(ordered: tuple[Tensor, ...], place: Tensor, axis: int, keep: bool) -> tuple[Tensor, ...]:
    picked = tuple(x.gather(axis, place) for x in ordered)
    return picked if keep else tuple(x.squeeze(axis).clone() for x in picked)


@floats("kthvalue", integers="own")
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

    floats(f"{name}.dim", integers="own")(along)
    floats(name)(of_all)


_median("median", skips_nan=False)
_median("nanmedian", skips_nan=True)
