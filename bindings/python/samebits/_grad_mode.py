"""Switching the recording of gradients off and on, for the calling thread."""

import contextlib
from collections.abc import Iterator

from . import _core

__all__ = ["enable_grad", "is_grad_enabled", "no_grad"]


@contextlib.contextmanager
def _recording(on: bool) -> Iterator[None]:
    before = _core.set_recording(on)
    try:
        yield
    finally:
        _core.set_recording(before)


def no_grad() -> "contextlib._GeneratorContextManager[None]":
    """A context manager, or decorator, inside which no operation is recorded."""
    return _recording(False)


def enable_grad() -> "contextlib._GeneratorContextManager[None]":
    """Records again, inside `no_grad`."""
    return _recording(True)


def is_grad_enabled() -> bool:
    """Whether this thread records operations."""
    before = _core.set_recording(True)
    _core.set_recording(before)
    return before
