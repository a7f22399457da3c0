"""Makers of Tensor's operators and methods."""

import functools
from collections.abc import Callable
from typing import Any

from . import _core
from ._arrays import call
from ._grad_mode import is_grad_enabled

Operator = Callable[[Any, Any], Any]


def operator(op: str, swapped: bool = False) -> Operator:
    def method(self: Any, other: Any) -> Any:
        if other is None or isinstance(other, str):
            return NotImplemented
        return call(op, (other, self) if swapped else (self, other))

    return method


def _kind(x: _core.TensorBase) -> str:
    return next(kind for kind in ("float", "int", "bool") if kind in x._dtype_name)


def in_place(op: str) -> Operator:
    """While a result is being recorded, `x += y` makes a new tensor, as `x = x + y` does."""

    def method(self: Any, other: Any) -> Any:
        recorded = not self.is_leaf or (
            not self.requires_grad and getattr(other, "requires_grad", False)
        )
        if recorded and is_grad_enabled():
            return call(op, (self, other))
        if self._dtype_name == "float32":
            return call(op, (self, other), (), (self,))
        result = call(op, (self, other))
        if _kind(result) != _kind(self):
            raise TypeError(
                f"{op}: the result is {result.dtype}, so it can't be written into {self.dtype}"
            )
        return self.copy_(result)

    return method


def method(function: Callable[..., Any]) -> Callable[..., Any]:
    """It takes PyTorch's names for arguments too, and the empty ones that NumPy passes on."""
    renamed = {"dim": "axis", "keepdim": "keepdims", "diagonal": "k"}

    @functools.wraps(function)
    def renaming(*args: Any, **named: Any) -> Any:
        given = {renamed.get(name, name): x for name, x in named.items()}
        return function(*args, **{k: x for k, x in given.items() if x is not None or k == "axis"})

    return renaming


def numpy_method(function: Callable[..., Any], difference: str) -> Callable[..., Any]:
    """One that means something else in PyTorch, whose spelling it therefore refuses."""
    renaming = method(function)

    @functools.wraps(function)
    def refusing(*args: Any, **named: Any) -> Any:
        if "dim" in named and "correction" not in named:
            raise TypeError(
                f"{function.__name__} takes axis, not dim: unlike PyTorch's, {difference}"
            )
        return renaming(*args, **named)

    return refusing
