"""Writing and adding at indices. Sources arrive in ascending order, so of equal indices the last
one is what stays, where PyTorch leaves that to its threads."""

import math
from typing import Any

import torch

from .._library import FOREIGN, Number, Tensor, call, compute, require, survey
from .._table import PASS, floats, pointwise, raw

SET, SUM, PROD, MAX, MIN, MEAN = range(6)  # sb_put_mode
_MODES = {"add": SUM, "sum": SUM, "multiply": PROD, "prod": PROD, "amax": MAX, "amin": MIN}
_MODES["mean"] = MEAN


def place(
    x: Tensor,
    axis: int,
    index: Tensor,
    src: Tensor,
    mode: int,
    with_self: bool = True,
    out: Tensor = None,
) -> Tensor:
    """`out` is written if it is x, and the mode is SET."""
    require(src.dtype == x.dtype, "the types differ")
    require(index.dtype in (torch.int64, torch.int32) or not index.numel(), "bad index type")
    if x.ndim == 0:
        return place(x.view(1), axis, index.view(-1), src.view(-1), mode, with_self).view(())
    params = (axis, mode, not with_self, False)
    return call("put_along_axis", (x, index, src), params, x if out is x and mode == SET else None)


def _mode(name: str) -> int:
    require(name in _MODES, "there is no such reduction")
    return _MODES[name]


def _scatter(x: Tensor, axis: int, index: Tensor, src: Tensor, *how: Any) -> Tensor:
    if index.numel() == 0:
        return x.clone()
    index, src = torch.atleast_1d(index, src)
    require(index.ndim == src.ndim == max(x.ndim, 1), "the numbers of axes differ")
    if src.shape != index.shape:
        require(all(map(int.__le__, index.shape, src.shape)), "index is larger than src")
        src = src[tuple(map(slice, index.shape))]
    return place(x, axis, index, src, *how)


@pointwise("scatter.src")
def scatter(x: Tensor, axis: int, index: Tensor, src: Tensor, out: Tensor = None) -> Any:
    return PASS if survey((x, src)) & FOREIGN else _scatter(x, axis, index, src, SET, True, out)


@floats("scatter_add", mixing="refuse")
def scatter_add(x: Tensor, axis: int, index: Tensor, src: Tensor) -> Tensor:
    return _scatter(x, axis, index, src, SUM)


@floats("scatter.reduce scatter.value_reduce scatter_reduce.two", mixing="refuse")
def scatter_reduce(
    x: Tensor, axis: int, index: Tensor, src: Any, reduce: str, include_self: bool = True
) -> Tensor:
    src = src if isinstance(src, torch.Tensor) else x.new_full(index.shape, src)
    return _scatter(x, axis, index, src, _mode(reduce), include_self)


def _slices(x: Tensor, axis: int, index: Tensor, src: Tensor, *how: Any) -> Tensor:
    """Slice i of src goes to slice index[i] of x."""
    shape = list(torch.atleast_1d(x).shape)
    shape[axis], along = index.numel(), [1] * len(shape)
    along[axis] = index.numel()
    require(index.ndim <= 1 and list(torch.atleast_1d(src).shape) == shape, "the shapes differ")
    return place(x, axis, index.reshape(along), torch.atleast_1d(src), *how)


@pointwise("index_copy")
def index_copy(x: Tensor, axis: int, index: Tensor, src: Tensor, out: Tensor = None) -> Any:
    return PASS if survey((x, src)) & FOREIGN else _slices(x, axis, index, src, SET, True, out)


@floats("index_add", mixing="refuse")
def index_add(x: Tensor, axis: int, index: Tensor, src: Tensor, alpha: Number = 1) -> Tensor:
    return _slices(x, axis, index, src if alpha == 1 else compute("multiply", src, alpha), SUM)


@floats("index_reduce", mixing="refuse")
def index_reduce(
    x: Tensor, axis: int, index: Tensor, src: Tensor, reduce: str, include_self: bool = True
) -> Tensor:
    return _slices(x, axis, index, src, _mode(reduce), include_self)


def positions_in(shape: Any, device: Any) -> Tensor:
    """Each element's place in C order. Moved as the data would be, they tell where that goes."""
    return torch.arange(math.prod(shape), device=device).view(shape)


def _at_positions(x: Tensor, positions: Tensor, values: Tensor, mode: int) -> Tensor:
    inputs = (x.reshape(-1), positions.reshape(-1), values.reshape(-1))
    return call("put_along_axis", inputs, (0, mode, False, True)).view(x.shape)


def _may_repeat(x: Tensor, indices: list[Tensor]) -> bool:
    """False only if no element is named twice."""
    given = [(i, index) for i, index in enumerate(indices) if index is not None]
    masks = [index for _, index in given if index.dtype in (torch.bool, torch.uint8)]
    if masks or not given or 0 in x.shape:
        return len(masks) < len(given)
    flat = 0
    for axis, index in given:
        flat = index.to(x.device, torch.int64) % x.shape[axis] + flat * x.shape[axis]
    return bool(torch.unique(flat).numel() < torch.as_tensor(flat).numel())


def _fitted(values: Tensor, shape: Any) -> Tensor:
    extra = max(values.ndim - len(shape), 0)
    return values.reshape(values.shape[extra:]).expand(shape)


@raw("_index_put_impl_")
def index_put(
    x: Tensor, indices: list[Tensor], values: Tensor, adds: bool = False, *_: bool
) -> Any:
    if adds and (x.dtype == torch.float64 or survey((x, values)) & FOREIGN):
        return NotImplemented
    if survey((x, values)) & FOREIGN or (adds and not x.is_floating_point()):
        return PASS
    if not adds and (values.numel() <= 1 or not _may_repeat(x, indices)):
        return PASS
    require(values.dtype == x.dtype, "the types differ")
    mode, first, values = SUM if adds else SET, indices[0], values.to(x.device)
    if len(indices) == 1 and first.dtype == torch.int64:  # whole rows
        rows = _fitted(values, first.shape + x.shape[1:]).reshape(first.numel(), *x.shape[1:])
        index = first.to(x.device).reshape(first.numel(), *(1,) * (x.ndim - 1))
        return x.copy_(call("put_along_axis", (x, index, rows), (0, mode, False, True)))
    positions = torch.ops.aten.index(positions_in(x.shape, x.device), indices)
    return x.copy_(_at_positions(x, positions, _fitted(values, positions.shape), mode))


@raw("put_")
def put(x: Tensor, index: Tensor, src: Tensor, adds: bool = False) -> Any:
    if survey((x, src)) & FOREIGN or (adds and x.dtype == torch.float64):
        return NotImplemented if adds else PASS
    require(index.numel() == src.numel() and src.dtype == x.dtype, "index and src differ")
    return x.copy_(_at_positions(x, index, src, SUM if adds else SET))


@floats("bincount")
def bincount(index: Tensor, weights: Tensor, length: int = 0) -> Tensor:
    require(index.ndim == 1 and index.shape == weights.shape, "the shapes differ")
    length = max(length, int(index.max()) + 1 if len(index) else 0)
    return place(weights.new_zeros(length), 0, index.long(), weights, SUM)


@floats("unfold_backward")
def unfold_backward(g: Tensor, shape: list[int], axis: int, size: int, step: int) -> Tensor:
    positions = positions_in(shape, g.device).unfold(axis, size, step)
    return _at_positions(g.new_zeros(shape), positions, g, SUM)


def _unpad(name: str) -> None:
    def backward(g: Tensor, x: Tensor, padding: list[int]) -> Tensor:
        dims = len(padding) // 2
        one_plane = positions_in((1, *x.shape[-dims:]), g.device)
        index = getattr(torch.ops.aten, name)(one_plane, padding).view(*(1,) * (x.ndim - dims), -1)
        planes = g.new_zeros(x.shape).flatten(-dims)
        return place(planes, -1, index, g.flatten(-dims), SUM).view(x.shape)

    floats(f"{name}_backward")(backward)


for _dims in "123":
    _unpad(f"reflection_pad{_dims}d")
    _unpad(f"replication_pad{_dims}d")
