"""Kernels are written for float32. Narrower floats widen, and the result is rounded once."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import torch

from ._library import FLOAT32, FLOAT64, FLOATS, FOREIGN, INTEGER, require, survey

# Where there is no float: PyTorch computes it, the kernel does, or the result is a float.
Integers: TypeAlias = Literal["pass", "own", "float"]
# Floats of several types are promoted, are refused, or are allowed beside the first, whose type the
# first result takes. The other results then stay float32.
Mixing: TypeAlias = Literal["promote", "refuse", "first"]


def is_float(x: object) -> bool:
    return isinstance(x, torch.Tensor) and bool(x.is_floating_point())


def widen(x: Any) -> Any:
    if isinstance(x, list):
        return [widen(item) for item in x]
    return x.float() if is_float(x) else x


def narrow(result: Any, dtype: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(narrow(item, dtype) for item in result)
    return result.to(dtype) if is_float(result) else result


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
    """The arguments at the positions `as_given` keep their type: the function writes to them."""
    plain = (FLOAT32,) if integers == "float" else (FLOAT32, FLOAT32 | INTEGER)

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
            return function(*args, **kwargs) if integers == "own" else NotImplemented
        return convert(args, kwargs)

    def to_float32(x: Any) -> Any:
        return x.float() if integers == "float" and isinstance(x, torch.Tensor) else widen(x)

    def convert(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        dtype = _result_type(args, mixing)
        if dtype == torch.float64 or (mixing == "first" and survey(args) & FLOAT64):
            return NotImplemented
        wide = [x if i in as_given else to_float32(x) for i, x in enumerate(args)]
        result = function(*wide, **kwargs)
        if mixing == "first" and isinstance(result, tuple):
            return (narrow(result[0], dtype), *result[1:])
        return narrow(result, dtype)

    return run
