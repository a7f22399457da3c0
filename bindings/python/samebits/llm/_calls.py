"""Long calls into the library, which Ctrl-C can end."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .. import _core

_T = TypeVar("_T")


def interruptibly(device: str | None, function: Callable[..., _T], *args: object) -> _T:
    """function(context, *args). Only the main thread sees signals, so it waits for another."""
    context = _core.llm_context(device)
    if threading.current_thread() is not threading.main_thread():
        return function(context, *args)
    with ThreadPoolExecutor(1, "samebits") as worker:
        try:
            try:
                future = worker.submit(function, context, *args)
            except RuntimeError:  # no thread can start, as when the interpreter is exiting
                return function(context, *args)
            return future.result()
        except BaseException:
            _core.llm_cancel(context)
            raise
