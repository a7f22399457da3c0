"""Kernels are written for float32. Narrower floats widen, and the result is rounded once."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import torch

from ._library import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    FOREIGN,
    INTEGER,
    call,
    require,
    survey,
)

# Where there is no float: PyTorch computes it, the kernel does, or the result is a float. A kernel
# that only compares takes float64 as well.
Integers: TypeAlias = Literal["pass", "own", "float", "compare"]
# Floats of several types are promoted, are refused, or are allowed beside the first, whose type the
# first result takes. The other results then stay float32.
Mixing: TypeAlias = Literal["promote", "refuse", "first"]

# The kinds of arguments that a kernel takes as they are.
_UNCHANGED = {
    "float": {FLOAT32},
    "pass": {FLOAT32, FLOAT32 | INTEGER},
    "own": {FLOAT32, INTEGER},
    "compare": {FLOAT32, INTEGER, FLOAT64},
}
_ONLY = {FLOAT16: torch.float16, BFLOAT16: torch.bfloat16}


def is_float(x: object) -> bool:
    return isinstance(x, torch.Tensor) and bool(x.is_floating_point())


def widen(x: Any) -> Any:
    if isinstance(x, list):
        return [widen(item) for item in x]
    return x.float() if is_float(x) else x


def narrow(result: Any, dtype: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(narrow(item, dtype) for item in result)
    if not is_float(result) or result.dtype is dtype:
        return result
    return call("copy", (result,), (), torch.empty_like(result, dtype=dtype))


def _result_type(args: tuple[Any, ...], mixing: Mixing) -> Any:
    tensors = [x for x in args if is_float(x)]
    if not tensors:
        return torch.get_default_dtype()
    if mixing == "promote":
        deciding = [x for x in tensors if x.ndim > 0] or tensors
        return functools.reduce(torch.promote_types, (x.dtype for x in deciding))
    dtype = tensors[0].dtype
    require(mixing == "first" or all(x.dtype == dtype for x in tensors), "the types differ")
    return dtype


def widening(
    function: Callable[..., Any], integers: Integers, mixing: Mixing, as_given: tuple[int, ...]
) -> Callable[..., Any]:
    """The arguments at the positions `as_given` keep their type."""
    plain = _UNCHANGED[integers]

    def run(*args: Any, dtype: Any = None, **kwargs: Any) -> Any:
        kinds = survey(args)
        if kinds in plain and dtype is None:
            return function(*args, **kwargs)
        if dtype is not None and not kinds & FOREIGN:
            args = (args[0].to(dtype), *args[1:])
            kinds = survey(args)
        if kinds & FOREIGN:
            return NotImplemented
        if not kinds & (FLOATS | FLOAT64) and integers != "float":
            return NotImplemented if integers == "pass" else function(*args, **kwargs).to(dtype)
        return convert(_ONLY.get(kinds) or _result_type(args, mixing), args, kwargs)

    def to_float32(x: Any) -> Any:
        return x.float() if integers == "float" and isinstance(x, torch.Tensor) else widen(x)

    def convert(dtype: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if dtype == torch.float64 or (mixing == "first" and survey(args) & FLOAT64):
            return NotImplemented
        wide = [x if i in as_given else to_float32(x) for i, x in enumerate(args)]
        result = function(*wide, **kwargs)
        if mixing == "first" and isinstance(result, tuple):
            return (narrow(result[0], dtype), *result[1:])
        return narrow(result, dtype)

    return run
