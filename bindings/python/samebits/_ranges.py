"""Evenly spaced numbers."""

from operator import index
from typing import Any, SupportsIndex

from ._arrays import call
from ._tensor import Tensor

_FLOAT32, _INT64 = 0, 1  # of sb_dtype


def arange(start: float, stop: float | None = None, step: float = 1) -> Tensor:
    """start, start + step, ... without stop: int64 if all three are integers, and else float32."""
    given: tuple[Any, ...] = (0, start, step) if stop is None else (start, stop, step)
    try:
        numbers = tuple(map(index, given))
    except TypeError:
        numbers = ()
    if not numbers:
        return Tensor(call("arange", (), (_FLOAT32, *given)))
    if not all(-(2**53) <= number <= 2**53 for number in numbers):
        raise ValueError(f"arange: start, stop and step are {numbers}, but the limit is 2^53")
    return Tensor(call("arange", (), (_INT64, *numbers)))


def linspace(start: float, stop: float, num: SupportsIndex = 50) -> Tensor:
    """`num` float32 numbers from start to stop, with both ends."""
    return Tensor(call("linspace", (), (start, stop, index(num))))
