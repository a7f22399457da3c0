"""What the Python tests share: references that use none of the library, and subprocesses."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = ROOT.parent / "shared" / "data" / "dis-v1-platforms.json"
BLOCK = 256
QUIET_NAN = np.uint32(0x7FC00000).view(np.float32)
REAL_TYPES = [np.dtype(code) for code in "?bBhHiIlLqQefd"]

needs_published = pytest.mark.skipif(
    not PUBLISHED.exists(), reason=f"detmatmul's published manifest is not at {PUBLISHED}"
)
on_the_cpu = pytest.mark.skipif(
    os.environ.get("SAMEBITS_DEVICE", "") not in ("", "cpu"), reason="it is about the CPU alone"
)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def published():
    return json.loads(PUBLISHED.read_text())


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def fma(a, b, c):
    """float32 a * b + c, rounded once.

    The product is exact in float64. The sum is rounded to odd there, with the help of its exact
    error, so the second rounding can't meet a false tie.
    """
    with np.errstate(all="ignore"):
        product, addend = a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64)
        total = product + addend
        part = total - product
        error = (product - (total - part)) + (addend - part)
        move = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
        odd = np.nextafter(total, np.where(error > 0, np.inf, -np.inf))
        return np.where(move, odd, total).astype(np.float32)


def model_matmul(a, b):
    """The float32 contract: chains of fma over blocks of k, added in order."""
    with np.errstate(all="ignore"):
        a, b = np.asarray(a).astype(np.float32), np.asarray(b).astype(np.float32)
        shape = np.matmul(np.zeros(a.shape, bool), np.zeros(b.shape, bool)).shape
        a, b = (a[None] if a.ndim == 1 else a), (b[:, None] if b.ndim == 1 else b)
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        total = np.zeros((*batch, a.shape[-2], b.shape[-1]), np.float32)
        for start in range(0, a.shape[-1], BLOCK):
            chain = np.zeros_like(total)
            for k in range(start, min(start + BLOCK, a.shape[-1])):
                chain = fma(a[..., :, k, None], b[..., None, k, :], chain)
            total = total + chain
    return np.where(np.isnan(total), QUIET_NAN, total).reshape(shape)


def assert_same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (np.float32, expected.shape)
    np.testing.assert_array_equal(actual.view(np.uint32), expected.view(np.uint32))


def unaligned(x):
    copy = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def in_records(x):
    """A field of packed records, so that the strides are no multiple of the element's size."""
    field = np.zeros(x.shape, [("x", x.dtype), ("pad", np.uint8)])["x"]
    field[...] = x
    return field


def spread(x):
    room = np.zeros([3 * n for n in x.shape], x.dtype)[(slice(None, None, 3),) * x.ndim]
    room[...] = x
    return room


# Each makes a writable array with the same values as its argument.
LAYOUTS = {
    "c": lambda x: x.copy(order="C"),
    "fortran": lambda x: x.copy(order="F"),
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "spread": spread,
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": unaligned,
    "records": in_records,
}


def run_python(code, **variables):
    """Run `code` in a new interpreter that imports the same samebits as this one."""
    import samebits

    settings = ("SAMEBITS_THREADS", "SAMEBITS_ISA", "SAMEBITS_DEVICE")
    environment = {k: v for k, v in os.environ.items() if k not in settings}
    environment["PYTHONPATH"] = str(Path(samebits.__file__).parents[1])
    return subprocess.run(
        [sys.executable, "-c", f"import numpy as np, samebits as sb\n{code}"],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )


def output_of(code, **variables):
    done = run_python(code, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
