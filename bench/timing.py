"""Timing contestants in turn, so that a slow moment of the machine falls on all of them."""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

Job = Callable[[], object]


@dataclass(frozen=True)
class Effort:
    rounds: int = 9
    turn_seconds: float = 0.02


def wait_until_quiet() -> None:
    """Waits for the last contestant's workers to stop spinning, or they would slow the next."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def _time_calls(job: Job, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def _turn(job: Job, seconds: float) -> float:
    """The median time of a call, after a warm-up. Short calls are timed in groups."""
    wait_until_quiet()
    warm_until = time.perf_counter() + seconds / 2
    once = _time_calls(job, 1)
    if once > 5 * seconds:
        return once
    while time.perf_counter() < warm_until:
        once = _time_calls(job, 1)
    calls = math.ceil(1e-4 / once)
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while not samples or time.perf_counter() < deadline:
        samples.append(_time_calls(job, calls))
    return statistics.median(samples)


def race(jobs: Mapping[str, Job], effort: Effort) -> dict[str, float]:
    """Seconds a call in each contestant's best turn."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(effort.rounds):
        for name, job in jobs.items():
            best[name] = min(best[name], _turn(job, effort.turn_seconds))
    return best


def geometric_mean(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(list(ratios))
