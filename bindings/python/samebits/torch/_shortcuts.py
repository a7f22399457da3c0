"""Shortcuts for the commonest small calls, chosen by the outlines of their arguments.

Asking tensors for their types and axes, and passing through a general kernel, takes longer than a
small product. So a chooser is asked once for each set of outlines, and its answer is remembered.
"""

import functools
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch

from .. import _core
from . import _gate, _state
from ._library import DTYPES
from ._taped import is_transformed

_ABSENT = -1
_is_grad_enabled: Callable[[], bool] = torch.is_grad_enabled


class Outline(NamedTuple):
    """What a chooser knows of an argument that is not None."""

    dtype: Any  # None unless it is a tensor that the library can read
    ndim: int
    size: int  # the number of elements, with 2 for any more
    is_contiguous: bool
    is_recorded: bool


# From each argument's Outline or None: a function with the general entry's results, or None. A call
# for which that function raises ValueError or TypeError goes to the general entry after all.
Chooser: TypeAlias = Callable[..., Callable[..., Any] | None]


def are_float32(*outlines: Outline | None) -> bool:
    return all(outline is None or outline.dtype is torch.float32 for outline in outlines)


def _decode(dtype: int, ndim: int, size: int, contiguous: int, recorded: int) -> Outline | None:
    if dtype == _ABSENT:
        return None
    return Outline(
        DTYPES[dtype] if dtype >= 0 else None, ndim, size, bool(contiguous), bool(recorded)
    )


def _choose(chooser: Chooser, outlines: bytes) -> Callable[..., Any] | None:
    return chooser(*(_decode(*outline) for outline in struct.iter_unpack("5b", outlines)))


def _recording() -> bool | None:
    return None if is_transformed() else _is_grad_enabled()


def with_shortcuts(
    name: str, general: Callable[..., Any], chooser: Chooser | None, above_autograd: bool
) -> Callable[..., Any]:
    """No call with keywords takes a shortcut, nor any in a trace, a transform or fixed point."""
    if chooser is None:
        return general
    obstacles = (_gate.closed, _state.listeners, _state.in_fixed_point)
    recording = _recording if above_autograd else None
    choose = functools.partial(_choose, chooser)
    return _core.aten_front(name, general, choose, _state.taken, obstacles, recording)
