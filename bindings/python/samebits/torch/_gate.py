"""Holding other threads while the entries leave the dispatcher.

A call picks its dispatch keys as it starts, and PyTorch fails if one of them then loses its kernel.
A thread that has reached an entry is past that point, so busy threads wait there.
"""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

_PATIENCE = 0.05  # seconds; a thread that has not come by then is at other work

closed: list[threading.Event] = []  # an entry that finds one here calls `wait`


def wait() -> None:
    for opening in tuple(closed):
        opening.wait(20 * _PATIENCE)  # the closing thread may itself be calling


def _others_are_idle() -> bool:
    """Whether each is in the standard library: at this gate, or waiting for something else."""
    frames = sys._current_frames()
    del frames[threading.get_ident()]
    modules = (str(frame.f_globals.get("__name__")) for frame in frames.values())
    return all(name.partition(".")[0] in sys.stdlib_module_names for name in modules)


@contextlib.contextmanager
def others_held() -> Iterator[None]:
    closed.append(opening := threading.Event())
    try:
        deadline = time.monotonic() + _PATIENCE
        while not _others_are_idle() and time.monotonic() < deadline:
            time.sleep(0.001)
        yield
    finally:
        closed.remove(opening)
        opening.set()
