"""Elementary functions and activations, element by element, in float32."""

from typing import Any, Literal

from ._arithmetic import binary, unary
from ._arrays import Array, Out, call

__all__ = [
    "cos",
    "elu",
    "erf",
    "erfc",
    "exp",
    "expm1",
    "gelu",
    "leaky_relu",
    "log",
    "log1p",
    "pow",
    "sigmoid",
    "silu",
    "sin",
    "softplus",
    "tanh",
]

exp = unary("exp", "e ** x.")
expm1 = unary("expm1", "exp(x) - 1, accurate near 0.")
log = unary("log", "The natural logarithm.")
log1p = unary("log1p", "log(1 + x), accurate near 0.")
sin = unary("sin", "The sine of x radians, accurate for every finite x.")
cos = unary("cos", "The cosine of x radians, accurate for every finite x.")
tanh = unary("tanh", "The hyperbolic tangent.")
erf = unary("erf", "The error function.")
erfc = unary("erfc", "1 - erf(x), accurate for large x.")
pow = binary("pow", "a ** b, in float32 even for integers.")
sigmoid = unary("sigmoid", "1 / (1 + exp(-x)).")
silu = unary("silu", "x * sigmoid(x).")
softplus = unary("softplus", "log(1 + exp(x)), without overflow.")


def gelu(x: Array, approximate: Literal["none", "tanh"] = "none", out: Out | None = None) -> Any:
    """x * erfc(-x / sqrt(2)) / 2, or its approximation through tanh."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f'gelu: approximate is {approximate!r}, but must be "none" or "tanh"')
    return call("gelu" if approximate == "none" else "gelu_tanh", (x,), (), (out,))


def leaky_relu(x: Array, negative_slope: Array = 0.01, out: Out | None = None) -> Any:
    """x where it is positive, and x * negative_slope elsewhere. The slope may be learned."""
    return call("leaky_relu", (x, negative_slope), (), (out,))


def elu(x: Array, alpha: Array = 1.0, out: Out | None = None) -> Any:
    """x where it is positive, and alpha * expm1(x) elsewhere."""
    return call("elu", (x, alpha), (), (out,))
