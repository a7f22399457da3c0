"""At ten times the size, time and memory grow no faster than the job does."""

import time

import limits_child
import numpy as np
import pytest
from checkout import EVERYTHING
from limits_child import MIB, Caps, cost
from limits_jobs import JOBS, Job
from limits_table import rows

pytestmark = limits_child.marks

# Linear growth is 10 and quadratic 100. Time gets the ratio halfway between, which leaves room for
# n log n, for leaving the caches and for a busy machine.
TIME_ROOM, MEMORY_ROOM = 10**0.5, 2
LEAST_MEMORY = MIB  # the system counts in batches of pages, so a smaller peak is noise
CAPS = Caps(2048 * MIB, 60)
ATTEMPTS = 4


def growth(job, size):
    small, large = (
        cost(job.make, n, CAPS, 2 if size == job.size else 1) for n in (size, 10 * size)
    )
    memories = [max(each.memory, LEAST_MEMORY) for each in (small, large)]
    return large.seconds / small.seconds, memories[1] / memories[0]


def check(job, size):
    """Noise comes and goes, so only an excess at every attempt is a failure."""
    for _ in range(ATTEMPTS):
        seconds, memory = growth(job, size)
        if seconds <= 10**job.power * TIME_ROOM and memory <= 10 * MEMORY_ROOM:
            return seconds, memory
    raise AssertionError(f"time grew {seconds:.0f} times and memory {memory:.0f} times")


@pytest.fixture(scope="module")
def printed():
    lines = []
    yield lines
    print("", *lines, sep="\n")


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.make.__name__)
@pytest.mark.parametrize("scale", [1, 10] if EVERYTHING else [1], ids="x{}".format)
def test_a_job_ten_times_as_large(job, scale, printed):
    seconds, memory = check(job, scale * job.size)
    printed.append(f"| {job.row} | {scale * job.size:,} | {seconds:.0f} | {memory:.0f} |")


def test_the_rows_are_those_of_the_jobs():
    assert [row[:2] for row in rows("job")] == [[job.row, f"{job.size:,}"] for job in JOBS]


def test_quadratic_time_is_caught():
    def spin(n):
        def work():  # by the clock, so that no noise can make it look linear
            end = time.thread_time() + n * n * 1e-9
            while time.thread_time() < end:
                pass

        return work

    with pytest.raises(AssertionError, match="grew"):
        check(Job("", spin, 1000, power=1), 1000)


def test_quadratic_memory_is_caught():
    def square(n):
        return lambda: np.ones((n, n), np.uint8)

    with pytest.raises(AssertionError, match="grew"):
        check(Job("", square, 1000, power=3), 1000)
