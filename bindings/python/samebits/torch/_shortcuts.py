"""Shortcuts for the commonest small calls, chosen by the outlines of their arguments.

Asking tensors for their types and axes, and passing through a general kernel, takes longer than a
small product. So a chooser is asked once for each set of outlines, and its answer is remembered.
"""

import functools
import itertools
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch

from .. import _core
from . import _gate, _state
from ._guard import HOST, Guard
from ._library import DTYPES
from ._table import PASS, Function
from ._taped import is_transformed

_ABSENT = -1
_is_grad_enabled: Callable[[], bool] = torch.is_grad_enabled


class Outline(NamedTuple):
    """What a chooser knows of an argument that is not None."""

    dtype: Any  # None unless it is a tensor that the library can read
    ndim: int
    size: int  # the number of elements, with 2 for any more
    is_on_host: bool
    is_contiguous: bool
    is_recorded: bool


# From each argument's Outline or None, a chooser gives a function with the general entry's results,
# or PASS for PyTorch's kernel on the host, or None. A call for which that raises ValueError or
# TypeError goes to the general entry after all.
Chooser: TypeAlias = Callable[..., Any]
CHOOSERS: dict[str, Chooser] = {}


def shortcut(name: str) -> Callable[[Chooser], Chooser]:
    """For the chooser of one overload that has a kernel or an override."""
    return functools.partial(CHOOSERS.setdefault, f"aten::{name}")


def are_float32(*outlines: Outline | None) -> bool:
    return all(outline is None or outline.dtype is torch.float32 for outline in outlines)


def _decode(dtype: int, ndim: int, size: int, *flags: int) -> Outline | None:
    if dtype == _ABSENT:
        return None
    return Outline(DTYPES[dtype] if dtype >= 0 else None, ndim, size, *map(bool, flags))


def _recording() -> bool | None:
    return None if is_transformed() else _is_grad_enabled()


def with_shortcuts(guard: Guard, general: Function, above_autograd: bool) -> Function:
    """No call with keywords takes a shortcut, nor any in a trace, a transform or fixed point."""
    if guard.name not in CHOOSERS:
        return general
    plain = functools.partial(guard.handle.redispatch_boxed, HOST)

    def choose(outlines: bytes) -> Any:
        fields = struct.iter_unpack(f"{len(Outline._fields)}b", outlines)
        choice = CHOOSERS[guard.name](*itertools.starmap(_decode, fields))
        return plain if choice is PASS else choice

    obstacles = (_gate.closed, _state.listeners, _state.in_fixed_point)
    recording = _recording if above_autograd else None
    return _core.aten_front(guard.name, general, choose, _state.taken, obstacles, recording, plain)
