"""Matrix products, in float32 or Q16.16."""

import math
from typing import Any

import torch

from .._library import FLOAT32, Number, Tensor, call, compute, require, survey
from .._state import is_fixed_point
from .._table import floats, override
from .._taped import is_recorded
from .reductions import reduce

_unsafe_view = torch.ops.aten._unsafe_view.default._op


def _fixed(a: Tensor, b: Tensor) -> Tensor:
    if a.ndim == 3:
        return torch.stack(list(map(_fixed, a, b))) if len(a) else call("matmul", (a, b), ())
    try:
        exact = call(
            "fixed_matmul",
            (a if a.ndim == 2 else a[None], b.reshape(len(b), math.prod(b.shape[1:]))),
            (0, 0, 0),
        )
    except ValueError as error:  # NaN or infinity, which PyTorch would take
        raise OverflowError(str(error)) from None
    return call("fixed_decode", (exact,), ()).view(a.shape[:-1] + b.shape[1:])


def _check(a: Tensor, b: Tensor, axes: tuple[int, int]) -> None:
    if (
        (a.ndim, b.ndim) != axes
        or a.dtype is not b.dtype
        or (axes[0] == 3 and a.size(0) != b.size(0))
    ):
        raise ValueError("the factors do not match")


def _product(name: str, adding: str | None, axes: tuple[int, int]) -> None:
    def multiply(a: Tensor, b: Tensor) -> Tensor:
        _check(a, b, axes)
        if is_fixed_point():
            require(a.shape[-1] == b.shape[b.ndim // 3], "the factors do not match")
            return _fixed(a, b)
        return call("matmul", (a, b), ())

    def add(c: Tensor, a: Tensor, b: Tensor, beta: Number = 1, alpha: Number = 1) -> Tensor:
        is_layer = axes == (a.ndim, 2) and beta == alpha == 1 and c.shape == (b.shape[-1],)
        if is_layer and c.dtype is a.dtype is b.dtype and b.ndim == 2 and not is_fixed_point():
            return call("matmul_bias", (a, b, c), ())
        _check(a, b, axes)
        require(c.dtype is a.dtype, "the types differ")
        if is_fixed_point() or axes[1] == 1:
            return _blend(c, multiply(a, b), beta, alpha)
        c = c.expand(*a.shape[:-1], b.shape[-1])
        return call("gemm", (a, b, c if beta else None), (alpha, beta))

    floats(name, mixing="refuse")(multiply)
    if adding:
        floats(adding, mixing="refuse")(add)


def _blend(c: Tensor, product: Tensor, beta: Number, alpha: Number) -> Tensor:
    """What gemm does with a product."""
    c, scaled = c.expand(product.shape), compute("multiply", product, alpha)
    return compute("add", scaled, compute("multiply", c, beta)) if beta else scaled


_product("mm", "addmm", (2, 2))
_product("bmm", "baddbmm", (3, 3))
_product("mv", "addmv", (2, 1))
_product("dot vdot", None, (1, 1))


@floats("addbmm", mixing="refuse")
def addbmm(c: Tensor, a: Tensor, b: Tensor, beta: Number = 1, alpha: Number = 1) -> Tensor:
    return _blend(c, reduce("sum", torch.bmm(a, b), 0), beta, alpha)


@floats("addr")
def addr(c: Tensor, a: Tensor, b: Tensor, beta: Number = 1, alpha: Number = 1) -> Tensor:
    return _blend(c, torch.outer(a, b), beta, alpha)


def _is_direct(*tensors: Tensor) -> bool:
    """Whether one call of the library will do. Its bits are those of the longer way."""
    return not (is_recorded(*tensors) or is_fixed_point()) and survey(tensors) == FLOAT32


def _rows(x: Tensor) -> Tensor:
    return x if x.ndim == 2 else x.flatten(0, -2) if x.ndim > 2 else x.unsqueeze(0)


@override("matmul")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    """PyTorch folds batches into rows or not by their strides, which changes the gradients."""
    if _is_direct(a, b):
        return call("matmul", (a, b), ())
    if a.ndim == 2 == b.ndim:
        return torch.mm(a, b)
    require(a.ndim and b.ndim and a.shape[-1] == b.shape[-min(b.ndim, 2)], "the factors differ")
    if b.ndim == 1:
        return torch.mm(_rows(a), b.unsqueeze(1)).view(a.shape[:-1])
    if b.ndim == 2:
        return _shaped(torch.mm(_rows(a), b), (*a.shape[:-1], b.shape[1]))
    left = a.unsqueeze(0) if a.ndim == 1 else a
    batch = left.shape[:-2]
    if batch != b.shape[:-2]:
        batch = torch.broadcast_shapes(batch, b.shape[:-2])
    x, y = (t.expand(*batch, -1, -1).reshape(math.prod(batch), *t.shape[-2:]) for t in (left, b))
    return _shaped(torch.bmm(x, y), (*batch, *a.shape[-2:-1], b.shape[-1]))


def _shaped(result: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Not a view in autograd's eyes, so that it is free to be changed in place."""
    return result if len(shape) == 2 == result.ndim else _unsafe_view(result, shape)


def linear(x: Tensor, weight: Tensor, bias: Tensor = None) -> Any:
    if weight.ndim != 2 or x.ndim == 0 or (bias is not None and bias.ndim != 1):
        product = matmul(x, weight.t())
        return product if bias is None else product + bias
    if _is_direct(x, weight, bias):
        return call("linear", (x, weight, bias), ())
    rows, columns = _rows(x), weight.t()
    result = torch.mm(rows, columns) if bias is None else torch.addmm(bias, rows, columns)
    return result if rows is x else _shaped(result, (*x.shape[:-1], weight.shape[0]))


@override("linear")
def linear_operator(x: Tensor, weight: Tensor, bias: Tensor = None) -> Any:
    if bias is not None and bias.ndim == 1 and weight.ndim == 2 and is_recorded(weight, x):
        if x.ndim == 2:
            return torch.addmm(bias, x, weight.t())
        if x.ndim > 2 and x.dtype is torch.float32 and x.is_contiguous():
            return NotImplemented  # PyTorch takes the same steps, and sooner
    return linear(x, weight, bias)
