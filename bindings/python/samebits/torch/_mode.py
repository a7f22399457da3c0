"""Opening and closing the mode. The first to open changes PyTorch, and the last restores it."""

import atexit
import contextlib
import functools
import inspect
import os
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar, cast

import torch

from . import _state
from ._dispatcher import Registry
from ._optimizers import unify_optimizers
from ._patches import check_autocast, keep_eager, switch_off_fast_paths, watch_python
from ._state import Settings
from ._workers import watch_workers

Function = TypeVar("Function", bound=Callable[..., Any])

registry = Registry()
_lock = threading.RLock()
_changes = contextlib.ExitStack()
_patched: list[Settings] = []  # by patch_torch


def _notice(name: str) -> None:
    with _lock:
        registry.notice(name)


def _install() -> None:
    with contextlib.ExitStack() as stack:
        switch_off_fast_paths(stack)
        keep_eager(stack)
        unify_optimizers(stack)
        watch_workers(stack, open_mode)
        stack.callback(registry.remove)
        registry.install()
        watch_python(stack, _notice)
        _changes.push(stack.pop_all())
    _state.taken.clear()
    _state.left.clear()


def open_mode(strict: bool, fixed_point: bool) -> Settings:
    mode = Settings(bool(strict), bool(fixed_point), threading.get_ident())
    with _lock:
        if not _state.opened:
            _install()
        if mode.fixed_point:
            _state.in_fixed_point.append(mode)
        _state.opened.append(mode)
    try:
        check_autocast(torch._C._is_any_autocast_enabled())
    except BaseException:
        close_mode(mode)
        raise
    return mode


def close_mode(mode: Settings) -> None:
    with _lock:
        _state.opened.remove(mode)
        if mode.fixed_point:
            _state.in_fixed_point.remove(mode)
        if not _state.opened:
            _changes.close()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


atexit.register(_changes.close)  # the dispatcher must not outlive Python with our functions in it
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextlib.contextmanager
def deterministic_mode(
    strict: bool = True, *, fixed_point: bool = False, verbose: bool = False
) -> Iterator[None]:
    """Computes PyTorch's float operations with samebits, in every thread, until the block ends.

    What samebits does not cover is a NotReproducibleError. Without `strict` PyTorch runs it, with
    one warning, and `stats` counts it. `fixed_point` makes matrix products Q16.16. `verbose` prints
    the counts at the end. Modes nest, and the innermost one's settings hold.
    """
    mode = open_mode(strict, fixed_point)
    try:
        yield
    finally:
        close_mode(mode)
        if verbose:
            _print_counts()


def _print_counts() -> None:
    print(f"samebits computed {stats()['call_count']} operations, and left {_state.left.total()}")


def patch_torch(verbose: bool = False, *, strict: bool = True, fixed_point: bool = False) -> None:
    """Opens a mode that lasts until `unpatch_torch`. A second call replaces its settings."""
    with _lock:
        _patched.append(open_mode(strict, fixed_point))
        if len(_patched) > 1:
            close_mode(_patched.pop(0))
    if verbose:
        print("samebits now computes PyTorch's float operations")


def unpatch_torch(verbose: bool = False) -> None:
    """Closes the mode that `patch_torch` opened, if there is one."""
    with _lock:
        if _patched:
            close_mode(_patched.pop())
            if verbose:
                _print_counts()


def deterministic(function: Function) -> Function:
    """Runs each call of a function in a strict mode. A generator keeps it open until it ends."""
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("deterministic can't decorate an async function: open the mode inside it")

    def plain(*args: Any, **kwargs: Any) -> Any:
        with deterministic_mode():
            return function(*args, **kwargs)

    def generating(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        with deterministic_mode():
            return (yield from function(*args, **kwargs))

    wrapper = generating if inspect.isgeneratorfunction(function) else plain
    return cast(Function, functools.wraps(function)(wrapper))


def stats() -> dict[str, Any]:
    """Counts since the outermost mode last opened, in this process.

    `patched` is whether a mode is open. `operations` has the calls that samebits computed, by name,
    and `call_count` is their total. `fallbacks` has those that were left to PyTorch.
    """
    operations = dict(_state.taken)
    return {
        "patched": bool(_state.opened),
        "call_count": sum(operations.values()),
        "operations": operations,
        "fallbacks": dict(_state.left),
    }
