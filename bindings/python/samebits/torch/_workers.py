"""Child processes. A forked one inherits the mode, and a spawned one opens it as it starts."""

import multiprocessing.process
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch

from . import _state
from ._patches import wrap


@dataclass(frozen=True)
class _Inheritance:
    """It travels in the Process object, and unpickling it opens the mode."""

    open_mode: Callable[[bool, bool], object]
    strict: bool
    fixed_point: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return self.open_mode, (self.strict, self.fixed_point)


def _next_batch(original: Callable[..., Any], iterator: Any) -> Any:
    mode = _state.current()
    for worker in iterator._workers:
        theirs = getattr(worker, "_samebits_mode", None)
        if not theirs or theirs.strict < mode.strict or theirs.fixed_point != mode.fixed_point:
            _state.leave_to_torch(
                "DataLoader", "its workers started outside this mode, so start them inside it"
            )
            break
    return original(iterator)


def watch_workers(stack: ExitStack, open_mode: Callable[[bool, bool], object]) -> None:
    def start(original: Callable[..., None], process: Any) -> None:
        mode = _state.current()
        process._samebits_mode = _Inheritance(open_mode, mode.strict, mode.fixed_point)
        original(process)

    wrap(stack, multiprocessing.process.BaseProcess, "start", start)
    iterator = torch.utils.data.dataloader._MultiProcessingDataLoaderIter
    wrap(stack, iterator, "_next_data", _next_batch)
