"""Arithmetic and comparisons, element by element, with NumPy's broadcasting.

If every input is an integer or bool, arithmetic is exact and wraps. Otherwise it is in float32.
"""

from typing import Any, Protocol

from ._arrays import Array, Out, call
from ._shapes import cast

__all__ = [
    "abs",
    "add",
    "clamp",
    "clip",
    "divide",
    "equal",
    "floor_divide",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "not_equal",
    "relu",
    "remainder",
    "sqrt",
    "subtract",
    "where",
]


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
floor_divide = binary("floor_divide", "a // b, for integers. Division by zero gives 0.")
remainder = binary("remainder", "a % b, for integers, with b's sign. Division by zero gives 0.")
maximum = binary("maximum", "The greater of a and b; NaN if either is.")
minimum = binary("minimum", "The lesser of a and b; NaN if either is.")
negative = unary("negative", "-x.")
abs = unary("abs", "The magnitude of x.")
relu = unary("relu", "maximum(x, 0).")
sqrt = unary("sqrt", "The square root, correctly rounded.")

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
    if type(a) is float and type(b) is float:  # or the result would keep their type, float64
        a = cast(a, "float32")
    return call("where", (condition, a, b), (), (out,))


def clamp(
    x: Array, min: Array | None = None, max: Array | None = None, out: Out | None = None
) -> Any:
    """x, raised to `min` and then lowered to `max`. One of them may be left out."""
    return call("clamp", (x, min, max), (), (out,))


clip = clamp
