"""What all the benchmarks share: arrays, thread counts, the yardsticks and the report's form."""

import ctypes
import functools
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import threadpoolctl
import torch
from numpy.typing import DTypeLike, NDArray

import samebits as sb

Array = NDArray[Any]

ALL_THREADS = sb.get_num_threads()
THREAD_COUNTS = sorted({1, ALL_THREADS})


def thread_title(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"


def use_threads(threads: int) -> None:
    sb.set_num_threads(threads)
    threadpoolctl.threadpool_limits(threads)
    torch.set_num_threads(threads)


def aligned(shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
    """An empty array that starts a cache line, where every contestant is at its best."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def normal(rng: np.random.Generator, *shape: int) -> Array:
    return rng.standard_normal(dtype=np.float32, out=aligned(shape))


@functools.cache
def yardsticks() -> ctypes.CDLL:
    library = ctypes.CDLL(os.environ["SAMEBITS_YARDSTICKS"])
    library.yardstick_fma.restype = ctypes.c_double
    return library


def describe() -> str:
    ours = sb.info()
    blas = next(x for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas")
    return (
        f"{ours['hardware']}, {ALL_THREADS} cores; samebits {sb.__version__} on {ours['isa']}; "
        f"NumPy {np.__version__} with {blas['internal_api']} {blas['version']} "
        f"({blas.get('architecture')} kernels); PyTorch {torch.__version__}"
    )


def header(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(what: str, ratio: float, *, least: float = 0, most: float = math.inf) -> None:
    target = f"at least {least}" if least else f"at most {most}"
    print(f"- {what}: {ratio:.2f} ({target}: {'met' if least <= ratio <= most else 'MISSED'})")
