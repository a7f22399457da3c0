"""What is timed, and how."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..rl_settings import FLAG_RATE
from ..timing import Effort, Job, race

Array = NDArray[Any]


@dataclass(frozen=True)
class Sizes:
    products: tuple[int, ...]
    scans: tuple[tuple[int, int], ...]
    attention: tuple[int, int, int, int]
    effort: Effort
    queued: int  # calls between two waits, where the wait is not part of what is timed


SIZES = {
    "full": Sizes(
        (1024, 4096), ((4096, 128), (512, 4096), (16384, 512)), (8, 8, 1024, 64), Effort(5), 10
    ),
    "small": Sizes((48,), ((8, 16),), (1, 2, 16, 8), Effort(1, 0.002), 2),
}


def normals(count: int, *shape: int) -> list[Array]:
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape, np.float32) for _ in range(count)]


def rollout(envs: int, steps: int) -> list[Array]:
    """Rewards, values and terminateds. Flags are float32, which we must check and wait for."""
    flags = np.random.default_rng(1).random((envs, steps)) < FLAG_RATE
    return [*normals(2, envs, steps), flags.astype(np.float32)]


def milliseconds(jobs: Mapping[str, tuple[Job, Job]], calls: int, effort: Effort) -> list[float]:
    """The time of a call for each pair of a job and its wait, which follows every `calls` calls."""

    def waiting(job: Job, wait: Job) -> Job:
        def run() -> None:
            for _ in range(calls):
                job()
            wait()

        run()  # the first call may compile
        return run

    seconds = race({name: waiting(*pair) for name, pair in jobs.items()}, effort)
    return [1000 * each / calls for each in seconds.values()]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*columns: str) -> None:
    row(*columns)
    row(*["---"] * len(columns))
