"""The seven RL scans against Numba, torch.compile, NumPy and a plain pass over their arrays."""

import ctypes
import itertools
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numba
import numpy as np
import torch

import samebits as sb

from . import chart, rl_arrays, rl_numba
from .machine import (
    THREAD_COUNTS,
    Array,
    aligned,
    header,
    normal,
    row,
    use_threads,
    verdict,
    yardsticks,
)
from .rl_settings import ACTIONS, FLAG_RATE, GAMMA, LAMBDA
from .timing import Effort, Job, geometric_mean, race

SIZES = [
    *((64, 512), (128, 1024), (256, 1024)),
    *((512, steps) for steps in (128, 512, 2048, 4096)),
    *((4096, steps) for steps in (80, 128, 512, 2048)),
    *((16384, steps) for steps in (16, 128, 512)),
    (38400, 128),
]
LARGE = 4096 * 512
PEERS = ("Numba", "torch.compile", "NumPy")


@dataclass(frozen=True)
class Scan:
    inputs: str
    scalars: dict[str, float]
    outputs: int = 1


_ENDS = "terminateds truncateds bootstrap_values"
_BOTH = {"gamma": GAMMA, "lambda_": LAMBDA}
SCANS = {
    "gae": Scan(f"rewards values {_ENDS}", _BOTH),
    "vtrace": Scan(f"log_pi_target log_pi_behavior values rewards {_ENDS}", {"gamma": GAMMA}, 2),
    "retrace": Scan(
        "action_probs_target action_probs_behavior q_values next_q_values_all actions rewards "
        "terminateds truncateds",
        _BOTH,
        2,
    ),
    "lambda_returns": Scan(f"rewards next_values {_ENDS}", _BOTH),
    "discounted_returns": Scan(f"rewards {_ENDS}", {"gamma": GAMMA}),
    "eligibility_traces": Scan("gradients dones", _BOTH),
    "episodic_prefix_sum": Scan("inputs dones", {}),
}


def _input(
    name: str, size: tuple[int, int], truncations: bool, rng: np.random.Generator
) -> Array | None:
    if name in ("truncateds", "bootstrap_values") and not truncations:
        return None
    if name == "actions":
        actions = aligned(size, np.int64)
        actions[...] = rng.integers(ACTIONS, size=size)
        return actions
    x = normal(rng, *size, *[ACTIONS] * (name in ("action_probs_target", "next_q_values_all")))
    if name in ("terminateds", "truncateds", "dones"):  # a truncation is a done too
        x[...] = rng.random(size) < FLAG_RATE * (2 if name == "dones" and truncations else 1)
    elif name.startswith("action_probs"):
        x[...] = rng.uniform(0.1, 0.4, x.shape)
    return x


def _allocating(count: int, size: tuple[int, int], write: Callable[..., object]) -> Job:
    """Allocates as we do. Aligning in Python takes 2 us, so small outputs are simply reused."""
    kept = [aligned(size) for _ in range(count)] if size[0] * size[1] < LARGE else None

    def job() -> object:
        outputs = kept or [aligned(size) for _ in range(count)]
        write(*outputs)
        return outputs

    return job


def _floor(inputs: list[Array], size: tuple[int, int], threads: int) -> Callable[..., object]:
    def addresses(arrays: Any) -> Any:
        return (ctypes.c_void_p * len(arrays))(*(x.ctypes.data for x in arrays))

    count = size[0] * size[1]
    widths = (ctypes.c_int * len(inputs))(*(x.nbytes // count // 4 for x in inputs))
    read = (threads, ctypes.c_int64(count), len(inputs), addresses(inputs), widths)
    return lambda *outputs: yardsticks().yardstick_stream(*read, len(outputs), addresses(outputs))


@cache
def _doubling(name: str) -> Any:
    """Compiled for each number of steps, and for any number of environments and threads."""
    torch._dynamo.config.recompile_limit = 1000
    torch._dynamo.config.accumulated_recompile_limit = 10000
    options = {"cpp.dynamic_threads": True}
    return torch.compile(
        getattr(rl_arrays.Doubling(), name), fullgraph=True, dynamic=False, options=options
    )


def _contestants(
    name: str, inputs: dict[str, Array | None], size: tuple[int, int], threads: int
) -> dict[str, Job]:
    scan, arrays = SCANS[name], list(inputs.values())
    tensors = [x if x is None else torch.from_numpy(x) for x in arrays]
    for x in tensors:
        if x is not None:
            torch._dynamo.mark_dynamic(x, 0)
    loop = partial(rl_numba.compiled(name, threads > 1), *arrays)
    jobs: dict[str, Job] = {
        "samebits": partial(getattr(sb.rl, f"compute_{name}"), **inputs, **scan.scalars),
        "Numba": _allocating(scan.outputs, size, loop),
        "torch.compile": partial(_doubling(name), *tensors),
        "NumPy": partial(getattr(rl_arrays.Loop(), name), *arrays),
    }
    ours = np.reshape(np.asarray(jobs["samebits"]()), (-1, *size))
    for peer in PEERS:
        theirs = np.reshape(np.asarray(jobs[peer]()), (-1, *size))
        if not np.allclose(ours, theirs, rtol=1e-4, atol=1e-4):
            raise AssertionError(f"samebits and {peer} disagree on {name} at {size}")
    present = [x for x in arrays if x is not None]
    floor = _allocating(scan.outputs, size, _floor(present, size, threads))
    mixed = np.asarray(floor()).reshape(scan.outputs, -1)[-1].view(np.uint32)
    words = [np.bitwise_xor.reduce(x.view(np.uint32), axis=None) for x in present]
    if np.bitwise_xor.reduce(mixed) != np.bitwise_xor.reduce(words):
        raise AssertionError(f"the floor did not read every word of {name} at {size}")
    return jobs | {"floor": floor}


def scans(wanted: Callable[[str], bool]) -> None:
    warnings.filterwarnings("ignore", "compute_retrace")
    header(
        "RL scans: our time, and the others' over ours", "scan", "threads", "ms", *PEERS, "floor"
    )
    ratios: dict[int, list[tuple[int, dict[str, float]]]] = {
        threads: [] for threads in THREAD_COUNTS
    }
    for name, truncations, size in itertools.product(SCANS, (False, True), SIZES):
        label = f"{name} {size[0]}x{size[1]}{' truncated' if truncations else ''}"
        if not wanted(label):
            continue
        rng = np.random.default_rng(0)
        inputs = {x: _input(x, size, truncations, rng) for x in SCANS[name].inputs.split()}
        for threads in THREAD_COUNTS:
            use_threads(threads)
            numba.set_num_threads(threads)
            times = race(_contestants(name, inputs, size, threads), Effort(3, 0.015))
            ours = times.pop("samebits")
            ratios[threads].append(
                (size[0] * size[1], {x: time / ours for x, time in times.items()})
            )
            row(
                label,
                threads,
                f"{ours * 1e3:.3f}",
                *(f"{time / ours:.2f}" for time in times.values()),
            )
    for threads, rows in ratios.items():
        if rows:
            _summarise(threads, rows)


def _summarise(threads: int, rows: list[tuple[int, dict[str, float]]]) -> None:
    print(f"\n{threads} thread(s):\n")
    for peer, least in (("Numba", 3), ("torch.compile", 5)):
        chart.note("RL scans", peer, threads, (x[peer] for _, x in rows))
        verdict(
            f"geometric mean over {peer}", geometric_mean(x[peer] for _, x in rows), least=least
        )
        verdict(f"slowest row over {peer}", min(x[peer] for _, x in rows), least=1)
    print(f"- geometric mean over NumPy: {geometric_mean(x['NumPy'] for _, x in rows):.1f}")
    if large := [1 / x["floor"] for count, x in rows if count >= LARGE]:
        print(
            f"- time over the floor's from 4096x512 up, geometric mean: {geometric_mean(large):.2f}"
        )
        verdict("the same, at worst", max(large), most=1.5)
