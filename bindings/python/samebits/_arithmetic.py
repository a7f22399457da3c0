"""Arithmetic and comparisons, element by element, with NumPy's broadcasting.

If every input is an integer or bool, arithmetic is exact and wraps. Otherwise it is in float32.
"""

from typing import Any, Protocol

from ._arrays import Array, Out, call
from ._shapes import cast

_LARGEST = float.fromhex("0x1.fffffep127")


class Unary(Protocol):
    def __call__(self, x: Array, out: Out | None = None) -> Any: ...


class Binary(Protocol):
    def __call__(self, a: Array, b: Array, out: Out | None = None) -> Any: ...


def _publish(function: Any, name: str, doc: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "samebits"
    function.__doc__ = doc


def unary(name: str, doc: str) -> Unary:
    """The public function for an operation of one input."""

    def function(x: Array, out: Out | None = None) -> Any:
        return call(name, (x,), (), (out,))

    _publish(function, name, doc)
    return function


def binary(name: str, doc: str) -> Binary:
    """The public function for an operation of two inputs."""

    def function(a: Array, b: Array, out: Out | None = None) -> Any:
        return call(name, (a, b), (), (out,))

    _publish(function, name, doc)
    return function


add = binary("add", "a + b.")
subtract = binary("subtract", "a - b.")
multiply = binary("multiply", "a * b.")
divide = binary("divide", "a / b, in float32.")
floor_divide = binary("floor_divide", "a // b. An integer divided by zero gives 0.")
remainder = binary("remainder", "a % b, with b's sign. An integer divided by zero gives 0.")
maximum = binary("maximum", "The greater of a and b; NaN if either is.")
minimum = binary("minimum", "The lesser of a and b; NaN if either is.")
negative = unary("negative", "-x.")
abs = unary("abs", "The magnitude of x.")
relu = unary("relu", "maximum(x, 0).")
sqrt = unary("sqrt", "The square root, correctly rounded.")
rsqrt = unary("rsqrt", "1 / sqrt(x).")
reciprocal = unary("reciprocal", "1 / x, in float32.")
square = unary("square", "x * x.")
sign = unary("sign", "-1, 0 or 1; NaN for NaN.")
floor = unary("floor", "The greatest whole number that is not above x.")
ceil = unary("ceil", "The least whole number that is not below x.")
round = unary("round", "The nearest whole number; of two, the even one.")
trunc = unary("trunc", "x without its fraction.")
trunc_divide = binary("trunc_divide", "a / b without its fraction, as C divides integers.")
fmod = binary("fmod", "What a / b leaves, exactly, with a's sign.")
bitwise_and = binary("bitwise_and", "a & b, for integers and bools.")
bitwise_or = binary("bitwise_or", "a | b, for integers and bools.")
bitwise_xor = binary("bitwise_xor", "a ^ b, for integers and bools.")
bitwise_not = unary("bitwise_not", "~x, for integers and bools.")
left_shift = binary("left_shift", "a << b, for integers.")
right_shift = binary("right_shift", "a >> b, for integers.")
isnan = unary("isnan", "Whether x is NaN.")
isinf = unary("isinf", "Whether x is infinite in float32.")
isfinite = unary("isfinite", "Whether x is finite in float32.")

equal = binary("equal", "a == b.")
not_equal = binary("not_equal", "a != b.")
less = binary("less", "a < b.")
less_equal = binary("less_equal", "a <= b.")
greater = binary("greater", "a > b.")
greater_equal = binary("greater_equal", "a >= b.")
logical_and = binary("logical_and", "Whether neither is zero.")
logical_or = binary("logical_or", "Whether either is not zero.")
logical_xor = binary("logical_xor", "Whether exactly one is zero.")
logical_not = unary("logical_not", "Whether x is zero.")


def where(condition: Array, a: Array, b: Array, out: Out | None = None) -> Any:
    """a where the condition holds, and b elsewhere."""
    # The library keeps a type that both have, and can't tell a plain float from a float64 array.
    if type(a) is float and type(b) is float:
        a = cast(a, "float32")
    return call("where", (condition, a, b), (), (out,))


def clamp(
    x: Array, min: Array | None = None, max: Array | None = None, out: Out | None = None
) -> Any:
    """x, raised to `min` and then lowered to `max`. One of them may be left out."""
    return call("clamp", (x, min, max), (), (out,))


clip = clamp


def lerp(a: Array, b: Array, weight: Array, out: Out | None = None) -> Any:
    """a + weight * (b - a), which is b itself for a weight of 1."""
    return call("lerp", (a, b, weight), (), (out,))


def nan_to_num(
    x: Array,
    *,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    out: Out | None = None,
) -> Any:
    """x in float32, with NaN and the infinities replaced: those by default with the extremes."""
    above, below = _LARGEST if posinf is None else posinf, -_LARGEST if neginf is None else neginf
    return call("nan_to_num", (x,), (nan, above, below), (out,))
