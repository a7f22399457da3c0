"""A digest of each operation's result, and the first place where two runs part."""

import contextlib
import itertools
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import torch

from .._digest import digest_all
from .._json_file import StrPath, write_bytes
from . import _state
from ._library import FOREIGN, survey, tensors_in

_FORMAT, _VERSION = "samebits-torch-trace", 1


class Step(NamedTuple):
    operator: str
    results: str  # their types and shapes
    digest: str


@dataclass
class Trace:
    """The operations of a run, in the order in which they ended."""

    steps: list[Step] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.steps)

    def save(self, path: StrPath) -> None:
        """Writes JSON, with a step on each line."""
        steps = ",\n".join(json.dumps(step) for step in self.steps)
        text = f'{{"format": "{_FORMAT}", "version": {_VERSION}, "steps": [\n{steps}\n]}}\n'
        write_bytes(text.encode("ascii"), path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            content = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path} is not a trace, since it is not JSON: {error}") from error
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise ValueError(f'{path} is not a trace: its "format" is not "{_FORMAT}"')
        if content.get("version") != _VERSION:
            raise ValueError(f"{path} has version {content.get('version')!r}, not {_VERSION}")
        steps = content.get("steps")
        if not isinstance(steps, list) or not all(
            isinstance(step, list) and [type(item) for item in step] == [str] * 3 for step in steps
        ):
            raise ValueError(f'{path} is damaged: "steps" must be a list of three strings each')
        return cls([Step(*step) for step in steps])


@contextlib.contextmanager
def trace() -> Iterator[Trace]:
    """Records what a mode computes for this thread and for backward passes, during the block."""
    found, thread = Trace(), threading.get_ident()

    def listen(operator: str, result: object) -> None:
        if threading.get_ident() == thread or torch._C._current_graph_task_id() != -1:
            tensors = [x for x in tensors_in(result) if not survey((x,)) & FOREIGN]
            results = ", ".join(f"{str(x.dtype)[6:]}{list(x.shape)}" for x in tensors)
            with _state.excused():
                found.steps.append(Step(operator, results, digest_all(tensors)))

    _state.listeners.append(listen)
    try:
        yield found
    finally:
        _state.listeners.remove(listen)


@dataclass(frozen=True)
class Difference:
    """The steps at `index` of two traces. One is None if its trace ends before that."""

    index: int
    first: Step | None
    second: Step | None

    def __str__(self) -> str:
        a, b = (
            f"{step.operator} -> {step.results}, {step.digest[:16]}" if step else "nothing more"
            for step in (self.first, self.second)
        )
        return f"the runs part at operation {self.index}: one has {a}, and the other {b}"


def first_difference(first: Trace | StrPath, second: Trace | StrPath) -> Difference | None:
    """Compares two traces, or files that `Trace.save` wrote. None if they agree throughout."""
    a, b = (x if isinstance(x, Trace) else Trace.load(x) for x in (first, second))
    pairs = enumerate(itertools.zip_longest(a.steps, b.steps))
    return next((Difference(i, x, y) for i, (x, y) in pairs if x != y), None)
