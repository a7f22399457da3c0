"""The table of the operators that samebits takes over, and the decorators that fill it.

A name is that of one overload in ATen, such as "add.Tensor" or "exp". Its in-place and out= forms
come with it. A kernel takes the operator's arguments, less any last ones that have their defaults.
It returns NotImplemented for types that it does not compute, PASS for a call that only moves data,
and raises ValueError for one that is wrong or past its limits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ._widening import Integers, Mixing, widening

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)

PASS = object()


@dataclass(frozen=True)
class Kernel:
    function: Function
    takes_out: bool = False  # it has a keyword `out`, which it may write into and return


KERNELS: dict[str, Kernel] = {}  # below autograd
OVERRIDES: dict[str, Function] = {}  # above it, in place of PyTorch's decomposition


def _adding(table: dict[str, Any], names: str, make: Function) -> Callable[[F], F]:
    def add(function: F) -> F:
        table.update({f"aten::{name}": make(function) for name in names.split()})
        return function

    return add


def raw(names: str) -> Callable[[F], F]:
    """For a kernel that sees the arguments as they are."""
    return _adding(KERNELS, names, Kernel)


def pointwise(names: str) -> Callable[[F], F]:
    """For a kernel that ends in `apply`, which does the type promotion."""
    return _adding(KERNELS, names, lambda function: Kernel(function, takes_out=True))


def floats(
    names: str,
    integers: Integers = "pass",
    mixing: Mixing = "promote",
    as_given: tuple[int, ...] = (),
) -> Callable[[F], F]:
    """For a kernel that sees no float type but float32, and no keyword `dtype`."""
    return _adding(KERNELS, names, lambda f: Kernel(widening(f, integers, mixing, as_given)))


def override(names: str) -> Callable[[F], F]:
    """For a differentiable function of tensors that are float32, float16 or bfloat16."""
    return _adding(OVERRIDES, names, lambda function: function)
