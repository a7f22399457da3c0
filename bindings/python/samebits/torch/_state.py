"""Which modes are open, what they have seen, and what becomes of work that samebits lacks."""

import collections
import contextlib
import itertools
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


class NotReproducibleError(RuntimeError):
    """A strict mode met something whose bits may differ between machines."""

    __module__ = "samebits.torch"


class NotReproducibleWarning(RuntimeWarning):
    """A mode that is not strict left something to PyTorch."""

    __module__ = "samebits.torch"


@dataclass(frozen=True, eq=False)
class Settings:
    """One opening of a mode."""

    strict: bool
    fixed_point: bool
    thread: int = 0


class _ThisThread(threading.local):
    excused = False  # its work is left to PyTorch without a word


_CLOSED = Settings(strict=False, fixed_point=False)  # for a call that outlasts the mode
opened: list[Settings] = []
in_fixed_point: list[Settings] = []  # those of them that have it
this_thread = _ThisThread()
taken: collections.defaultdict[str, int] = collections.defaultdict(int)
left: collections.Counter[str] = collections.Counter()
listeners: list[Callable[[str, Any], None]] = []  # each hears of every operator and its result


def current() -> Settings:
    """The innermost mode that this thread opened, or else the latest of any thread."""
    modes, thread = opened[::-1] or [_CLOSED], threading.get_ident()
    return next((mode for mode in modes if mode.thread == thread), modes[0])


def is_fixed_point() -> bool:
    return bool(in_fixed_point) and current().fixed_point


def announce(name: str, result: object) -> None:
    if not this_thread.excused:
        for listener in tuple(listeners):
            listener(name, result)


@contextlib.contextmanager
def excused() -> Iterator[None]:
    before, this_thread.excused = this_thread.excused, True
    try:
        yield
    finally:
        this_thread.excused = before


def _callers_level() -> int:
    """The stack level, for the function that calls this, of the first frame outside the package."""
    frames = traceback.walk_stack(sys._getframe(1))
    is_ours = (frame.f_globals.get("__name__", "").startswith("samebits.") for frame, _ in frames)
    return 1 + sum(itertools.takewhile(bool, is_ours))


def leave_to_torch(name: str, reason: str) -> None:
    """An error in a strict mode. In any other it is counted, with a warning the first time."""
    if this_thread.excused or not opened:
        return
    message = f"{name} is not reproducible: {reason}"
    if current().strict:
        raise NotReproducibleError(f"{message}. With strict=False, PyTorch runs it.")
    left[name] += 1
    if left[name] == 1:
        warnings.warn(f"{message}. PyTorch runs it.", NotReproducibleWarning, _callers_level())
