"""Matrix products, in float32 or Q16.16."""

import functools
import math

import torch

from .._guard import HOST, Key
from .._library import FLOAT32, Number, Tensor, call, compute, require, survey
from .._shortcuts import Outline, are_float32, shortcut
from .._state import is_fixed_point
from .._table import Function, floats, override
from .._taped import is_recorded
from .reductions import reduce

# Its result is no view in autograd's eyes, and so is free to be changed in place.
_unsafe_view = torch.ops.aten._unsafe_view.default._op


def _decomposition(name: str) -> Function:
    """PyTorch's own steps. Where they are the same as ours, it takes them sooner."""
    kernel = torch._C._dispatch_get_computed_kernel_for_dispatch_key(f"aten::{name}", Key.CPU)
    return functools.partial(kernel.call_boxed, HOST)


_decomposed_linear, _decomposed_matmul = _decomposition("linear"), _decomposition("matmul")


def _multiply(a: Tensor, b: Tensor) -> Tensor:
    return call("matmul", (a, b), ())


def _fixed(a: Tensor, b: Tensor) -> Tensor:
    if a.ndim == 3:
        return torch.stack(list(map(_fixed, a, b))) if len(a) else _multiply(a, b)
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
        return _multiply(a, b)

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


@shortcut("mm")
def _choose_mm(a: Outline, b: Outline) -> Function | None:
    return _multiply if are_float32(a, b) and a.ndim == b.ndim == 2 else None


def _multiply_batches(a: Tensor, b: Tensor) -> Tensor:
    require(a.shape[0] == b.shape[0], "the library would broadcast one")
    return call("matmul", (a, b), ())


@shortcut("bmm")
def _choose_bmm(a: Outline, b: Outline) -> Function | None:
    return _multiply_batches if are_float32(a, b) and a.ndim == b.ndim == 3 else None


@shortcut("addmm")
def _choose_addmm(c: Outline, a: Outline, b: Outline) -> Function | None:
    if are_float32(c, a, b) and (c.ndim, a.ndim, b.ndim) == (1, 2, 2) and c.size != 1:
        return lambda c, a, b: call("matmul_bias", (a, b, c), ())
    return None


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
    return x.flatten(0, -2) if x.ndim > 1 else x.unsqueeze(0)


def _times_vector(a: Tensor, b: Tensor) -> Tensor:
    *outer, depth = a.shape
    require(depth == len(b), "the factors differ")
    return torch.mm(_rows(a), b.unsqueeze(1)).view(outer)


def _times_matrix(a: Tensor, b: Tensor) -> Tensor:
    (*outer, depth), (length, columns) = a.shape, b.shape
    require(depth == length, "the factors differ")
    return _unsafe_view(torch.mm(_rows(a), b), (*outer, columns))


def _times_batch(a: Tensor, b: Tensor) -> Tensor:
    left = a.unsqueeze(0) if a.ndim == 1 else a
    (*batch, rows, depth), (*others, length, columns) = left.shape, b.shape
    require(depth == length, "the factors differ")
    if batch != others:
        batch = torch.broadcast_shapes(batch, others)
        left, b = left.expand(*batch, -1, -1), b.expand(*batch, -1, -1)
    count = math.prod(batch)
    result = torch.bmm(left.reshape(count, rows, depth), b.reshape(count, depth, columns))
    return _unsafe_view(result, (*batch, *a.shape[-2:-1], columns))


def _longer_way(a_axes: int, b_axes: int) -> Function:
    """A product in operators that PyTorch differentiates. Even a view that changes nothing matters,
    since it decides how a tensor's gradients are grouped as they are added."""
    if b_axes == 2:
        return torch.mm if a_axes == 2 else _times_matrix
    return _times_vector if b_axes == 1 else _times_batch


@override("matmul")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    """PyTorch folds batches into rows or not by their strides, which changes the gradients."""
    require(a.ndim and b.ndim, "a factor has no axes")
    return _multiply(a, b) if _is_direct(a, b) else _longer_way(a.ndim, b.ndim)(a, b)


def _batch_by_batch(a: Tensor, b: Tensor) -> Tensor:
    return (_decomposed_matmul if a.shape[:-2] == b.shape[:-2] else _times_batch)(a, b)


@shortcut("matmul")
def _choose_matmul(a: Outline, b: Outline) -> Function | None:
    if not (are_float32(a, b) and a.ndim and b.ndim):
        return None
    if not (a.is_recorded or b.is_recorded):
        return _multiply
    if a.ndim > 2 and b.ndim == 2 and a.is_contiguous:
        return _decomposed_matmul
    return _batch_by_batch if a.ndim == b.ndim > 2 else _longer_way(a.ndim, b.ndim)


def _linear_at_once(x: Tensor, weight: Tensor, bias: Tensor = None) -> Tensor:
    return call("linear", (x, weight, bias), ())


def _linear_of_matrix(x: Tensor, weight: Tensor, bias: Tensor = None) -> Tensor:
    return torch.mm(x, weight.t()) if bias is None else torch.addmm(bias, x, weight.t())


def _linear_of_rows(x: Tensor, weight: Tensor, bias: Tensor = None) -> Tensor:
    result = _linear_of_matrix(_rows(x), weight, bias)
    return _unsafe_view(result, (*x.shape[:-1], weight.shape[0]))


@override("linear")
def linear(x: Tensor, weight: Tensor, bias: Tensor = None) -> Tensor:
    if weight.ndim != 2 or x.ndim == 0 or (bias is not None and bias.ndim != 1):
        product = matmul(x, weight.t())
        return product if bias is None else product + bias
    if _is_direct(x, weight, bias):
        return _linear_at_once(x, weight, bias)
    return (_linear_of_matrix if x.ndim == 2 else _linear_of_rows)(x, weight, bias)


@shortcut("linear")
def _choose_linear(x: Outline, weight: Outline, bias: Outline | None = None) -> Function | None:
    is_layer = x.ndim > 0 and weight.ndim == 2 and (bias is None or bias.ndim == 1)
    if not (is_layer and are_float32(x, weight, bias)):
        return None
    if not any(each and each.is_recorded for each in (x, weight, bias)):
        return _linear_at_once
    if x.ndim > 2 and x.is_contiguous:
        if not bias:
            return lambda x, w, *_: _decomposed_matmul(x, w.t())
        # Older ones may give a view, whose gradients are regrouped if it is changed in place.
        if torch.__version__ >= "2.16":
            return _decomposed_linear
    return _linear_of_matrix if x.ndim == 2 else _linear_of_rows
