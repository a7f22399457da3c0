"""Arithmetic and the elementary functions."""

from typing import Any

import torch

from .._library import (
    DECLINES,
    FLOAT64,
    FLOATS,
    GIVES_FLOATS,
    KEEPS_INT64,
    Number,
    Tensor,
    apply,
    call,
    compute,
    require,
    survey,
)
from .._table import floats, pointwise


def same_as(names: str, op: str, integers: int) -> None:
    """For operators whose arguments are the operation's inputs."""
    pointwise(names)(lambda *inputs, out=None: apply(op, integers, out, *inputs))


for _name in (
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos", "cosh", "digamma", "erf"),
    *("erfc", "erfinv", "exp", "exp2", "expm1", "lgamma", "log", "log10", "log1p", "log2"),
    *("logaddexp", "reciprocal", "rsqrt", "sigmoid", "sin", "sinh", "sqrt", "tan", "tanh"),
):
    same_as(_name, _name, GIVES_FLOATS)
for _name in ("abs", "ceil", "floor", "maximum", "minimum", "round", "trunc"):
    same_as(_name, _name, DECLINES)
same_as("neg", "negative", DECLINES)
same_as("mul.Tensor", "multiply", KEEPS_INT64)
same_as("div.Tensor", "divide", GIVES_FLOATS)
same_as("floor_divide", "floor_divide", DECLINES)
same_as("remainder.Tensor remainder.Scalar_Tensor", "remainder", DECLINES)
same_as("fmod.Tensor", "fmod", DECLINES)
same_as("pow.Tensor_Tensor pow.Tensor_Scalar pow.Scalar", "pow", DECLINES)
same_as("xlogy.Tensor xlogy.Scalar_Self xlogy.Scalar_Other", "xlogy", GIVES_FLOATS)
same_as("lerp.Scalar lerp.Tensor", "lerp", DECLINES)
same_as("clamp_min clamp_min.Tensor", "maximum", DECLINES)
same_as("clamp_max clamp_max.Tensor", "minimum", DECLINES)


def _scaled(op: str, out: Tensor, *inputs: Any) -> Any:
    """The last input is a factor, which has no say in the result's type."""
    if isinstance(inputs[-1], float) and not survey(inputs) & (FLOATS | FLOAT64):
        require(any(isinstance(x, float) for x in inputs[:-1]), "integers need a whole factor")
    return apply(op, DECLINES, out, *inputs)


@pointwise("add.Tensor")
def add(a: Tensor, b: Tensor, alpha: Number = 1, out: Tensor = None) -> Any:
    if alpha == 1:
        return apply("add", KEEPS_INT64, out, a, b)
    return _scaled("add_scaled", out, a, b, alpha)


@pointwise("sub.Tensor")
def subtract(a: Tensor, b: Tensor, alpha: Number = 1, out: Tensor = None) -> Any:
    if alpha == 1:
        return apply("subtract", KEEPS_INT64, out, a, b)
    return _scaled("add_scaled", out, a, b, -alpha)


@pointwise("rsub.Tensor rsub.Scalar")
def subtract_from(b: Tensor, a: Tensor, alpha: Number = 1, out: Tensor = None) -> Any:
    return subtract(a, b, alpha, out)


@pointwise("div.Tensor_mode div.Scalar_mode")
def divide(a: Tensor, b: Tensor, rounding_mode: str | None, out: Tensor = None) -> Any:
    if rounding_mode is None:
        return apply("divide", GIVES_FLOATS, out, a, b)
    require(rounding_mode in ("floor", "trunc"), "there is no such rounding mode")
    return apply(f"{rounding_mode}_divide", DECLINES, out, a, b)


@pointwise("addcmul")
def addcmul(x: Tensor, a: Tensor, b: Tensor, value: Number = 1, out: Tensor = None) -> Any:
    return _scaled("addcmul", out, x, a, b, value)


@pointwise("addcdiv")
def addcdiv(x: Tensor, a: Tensor, b: Tensor, value: Number = 1, out: Tensor = None) -> Any:
    return _scaled("addcdiv", out, x, a, b, value)


@pointwise("clamp clamp.Tensor")
def clamp(x: Tensor, low: Any = None, high: Any = None, out: Tensor = None) -> Any:
    return apply("clamp", DECLINES, out, x, low, high)


@floats("sign sgn")
def sign(x: Tensor) -> Tensor:
    """PyTorch's sign of NaN is 0."""
    return compute("sign", x).masked_fill_(x.isnan(), 0)


@floats("frac")
def frac(x: Tensor) -> Tensor:
    return compute("subtract", x, compute("trunc", x))


@floats("round.decimals")
def round_to(x: Tensor, decimals: int) -> Tensor:
    there, back = ("multiply", "divide") if decimals >= 0 else ("divide", "multiply")
    power = float(10 ** abs(decimals))
    return compute(back, compute("round", compute(there, x, power)), power)


@floats("fmax")
def greater_number(a: Tensor, b: Tensor) -> Tensor:
    return compute("maximum", torch.where(a.isnan(), b, a), torch.where(b.isnan(), a, b))


@floats("fmin")
def lesser_number(a: Tensor, b: Tensor) -> Tensor:
    return compute("minimum", torch.where(a.isnan(), b, a), torch.where(b.isnan(), a, b))


@pointwise("nan_to_num")
def nan_to_num(x: Tensor, *values: float | None, out: Tensor = None) -> Any:
    if not survey((x,)) & FLOATS:
        return NotImplemented
    most = torch.finfo(x.dtype).max
    given = (*values, None, None, None)
    params = tuple(d if v is None else v for d, v in zip((0, most, -most), given, strict=False))
    return call("nan_to_num", (x,), params).to(x.dtype)


@floats("logit", integers="float")
def logit(x: Tensor, eps: float | None = None) -> Tensor:
    if eps is not None and eps >= 0:
        x = torch.where(x < eps, eps, compute("minimum", x, 1 - eps))
    return compute("logit", x)


@floats("polygamma", integers="float")
def polygamma(n: int, x: Tensor) -> Tensor:
    require(n in (0, 1), "the order must be 0 or 1")
    return compute("trigamma" if n else "digamma", x)


@floats("special_xlog1py special_xlog1py.self_scalar special_xlog1py.other_scalar", "float")
def xlog1py(a: Any, b: Any) -> Tensor:
    device = (a if isinstance(a, torch.Tensor) else b).device
    a, b = (torch.as_tensor(x, dtype=torch.float32, device=device) for x in (a, b))
    return compute("multiply", a, compute("log1p", b)).masked_fill_((a == 0) & ~b.isnan(), 0)


@floats("hypot")
def hypot(a: Tensor, b: Tensor) -> Tensor:
    a, b = compute("abs", a), compute("abs", b)
    most, least = compute("maximum", a, b), compute("minimum", a, b)
    ratio = compute("divide", least, most).masked_fill_(most == 0, 0)
    result = compute("multiply", most, compute("sqrt", compute("add_scaled", 1, ratio, ratio)))
    return result.masked_fill_(a.isinf() | b.isinf(), torch.inf)


@floats("copysign.Tensor copysign.Scalar", integers="float")
def copysign(a: Tensor, b: Any) -> Tensor:
    size = compute("abs", a)
    is_negative = torch.as_tensor(b, device=a.device).signbit()
    return torch.where(is_negative, compute("negative", size), size)
