"""Switching the recording of gradients off and on, for the calling thread."""

import functools
import inspect
import threading
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])


class GradMode:
    """A context manager and a decorator. It may be used again, nested, and shared by threads."""

    def __init__(self, on: bool) -> None:
        self._on = on
        self._before: dict[int, list[bool]] = {}  # a stack for each thread that is inside

    def __enter__(self) -> None:
        self._before.setdefault(threading.get_ident(), []).append(_core.set_recording(self._on))

    def __exit__(self, *exception: object) -> None:
        thread = threading.get_ident()
        if stack := self._before.get(thread):  # a generator may be closed on another thread
            _core.set_recording(stack.pop())
            if not stack:
                del self._before[thread]

    def __call__(self, function: Function) -> Function:
        def plain(*args: Any, **named: Any) -> Any:
            with self:
                return function(*args, **named)

        def generating(*args: Any, **named: Any) -> Generator[Any, Any, Any]:
            return (yield from self._drive(function(*args, **named)))

        wrapper = generating if inspect.isgeneratorfunction(function) else plain
        return cast(Function, functools.wraps(function)(wrapper))

    def _drive(self, generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """The mode holds while the generator runs, and not between its items."""
        resume: Callable[[Any], Any] = generator.send
        message: Any = None
        while True:
            try:
                with self:
                    item = resume(message)
            except StopIteration as stop:
                return stop.value
            try:
                resume, message = generator.send, (yield item)
            except BaseException as error:
                resume, message = generator.throw, error


def no_grad() -> GradMode:
    """A context manager, or decorator, inside which no operation is recorded."""
    return GradMode(False)


def enable_grad() -> GradMode:
    """Records again, inside `no_grad`."""
    return GradMode(True)


def is_grad_enabled() -> bool:
    """Whether this thread records operations."""
    before = _core.set_recording(True)
    _core.set_recording(before)
    return before
