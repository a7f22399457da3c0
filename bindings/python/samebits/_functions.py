"""Elementary functions and activations, element by element, in float32."""

from typing import Any, Literal

from ._arithmetic import binary, unary
from ._arrays import Array, Out, call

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
exp2 = unary("exp2", "2 ** x.")
log2 = unary("log2", "The logarithm to base 2.")
log10 = unary("log10", "The logarithm to base 10.")
tan = unary("tan", "The tangent of x radians.")
asin = unary("asin", "The inverse of sin.")
acos = unary("acos", "The inverse of cos.")
atan = unary("atan", "The inverse of tan.")
atan2 = binary("atan2", "The angle of the point (b, a), from -pi to pi.")
sinh = unary("sinh", "The hyperbolic sine.")
cosh = unary("cosh", "The hyperbolic cosine.")
asinh = unary("asinh", "The inverse of sinh.")
acosh = unary("acosh", "The inverse of cosh.")
atanh = unary("atanh", "The inverse of tanh.")
lgamma = unary("lgamma", "The logarithm of the gamma function's magnitude.")
digamma = unary("digamma", "The derivative of lgamma.")
erfinv = unary("erfinv", "The inverse of erf.")
logit = unary("logit", "log(x / (1 - x)), the inverse of sigmoid.")
logaddexp = binary("logaddexp", "log(exp(a) + exp(b)), without overflow.")
xlogy = binary("xlogy", "a * log(b), and 0 where a is 0, unless b is NaN.")
log_sigmoid = unary("log_sigmoid", "log(sigmoid(x)), without underflow.")
mish = unary("mish", "x * tanh(softplus(x)).")
hardsigmoid = unary("hardsigmoid", "clamp(x + 3, 0, 6) / 6.")
hardswish = unary("hardswish", "x * hardsigmoid(x).")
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
