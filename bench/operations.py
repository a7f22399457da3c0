"""Operations and their gradients against PyTorch, at equal threads.

Both sides allocate their results. A backward row times the backward pass alone, from a dense
gradient to a `.grad` on every float input.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

import samebits as sb

from . import chart, ops
from .machine import THREAD_COUNTS, Array, header, normal, row, thread_title, use_threads, verdict
from .timing import Effort, Job, geometric_mean, race

Function = Callable[..., Any]


@dataclass(frozen=True)
class Row:
    name: str
    inputs: Callable[[np.random.Generator], Sequence[Array]]
    ours: Function
    peers: Sequence[Function]  # PyTorch's ways of doing it; the fastest counts


def _backward(function: Function, tensors: Sequence[Any], convert: Function) -> Job:
    leaves = [x.requires_grad_() for x in tensors if "float" in str(x.dtype)]
    result = function(*tensors)
    gradient = convert(normal(np.random.default_rng(1), *result.shape))

    def job() -> None:
        for leaf in leaves:
            leaf.grad = None
        result.backward(gradient, retain_graph=True)

    return job


def _jobs(spec: Row, backward: bool) -> dict[str, Job]:
    arrays = spec.inputs(np.random.default_rng(0))
    sides: list[tuple[str, Function, Function]] = [("ours", spec.ours, sb.Tensor)]
    sides += [(f"peer {i}", peer, torch.tensor) for i, peer in enumerate(spec.peers)]
    jobs: dict[str, Job] = {}
    for name, function, convert in sides:
        tensors = [convert(x) for x in arrays]
        jobs[name] = (
            _backward(function, tensors, convert) if backward else partial(function, *tensors)
        )
    return jobs


def _rows() -> Iterator[Row]:
    for module in pkgutil.iter_modules(ops.__path__):
        yield from importlib.import_module(f"{ops.__name__}.{module.name}").rows()


def run(wanted: Callable[[str], bool]) -> None:
    """A row's full name, for --only, is such as "1 thread: exp 1024x1024 forward"."""
    for threads in THREAD_COUNTS:
        use_threads(threads)
        title = thread_title(threads)
        header(title, "operation", "pass", "samebits, ms", "PyTorch, ms", "ratio")
        ratios = []
        for spec in _rows():
            for name in ("forward", "backward"):
                if wanted(f"{title}: {spec.name} {name}"):
                    times = race(_jobs(spec, name == "backward"), Effort(rounds=5))
                    ours = times.pop("ours")
                    peer = min(times.values())
                    ratios.append(peer / ours)
                    row(
                        spec.name,
                        name,
                        f"{ours * 1e3:.3f}",
                        f"{peer * 1e3:.3f}",
                        f"{peer / ours:.2f}",
                    )
        chart.note("Operations and their gradients", "PyTorch", threads, ratios)
        if ratios:
            print()
            verdict("geometric mean", geometric_mean(ratios), least=1.5)
            verdict("slowest row", min(ratios), least=0.85)
