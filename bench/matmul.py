"""float32 and Q16.16 products against OpenBLAS, PyTorch and the FMA peak."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

import samebits as sb

from . import chart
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
from .timing import Effort, Job, geometric_mean, race

Wanted = Callable[[str], bool]


@dataclass(frozen=True)
class Shape:
    m: int
    k: int
    n: int
    transposed: bool = False
    batch: tuple[int, ...] = ()

    def __str__(self) -> str:
        batches = "".join(f"{size} of " for size in self.batch)
        return f"{batches}{self.m}x{self.k}x{self.n}{' Bt' if self.transposed else ''}"

    @property
    def gigaflops(self) -> float:
        return 2e-9 * self.m * self.k * self.n * math.prod(self.batch)

    @property
    def is_dot_products(self) -> bool:
        """A matrix-vector product with k contiguous, which the contract's order makes harder."""
        return self.n == 1 or (self.m == 1 and self.transposed)

    def arrays(self) -> tuple[Array, Array, Array]:
        rng = np.random.default_rng(0)
        a = normal(rng, *self.batch, self.m, self.k)
        b = (
            normal(rng, self.n, self.k).T
            if self.transposed
            else normal(rng, *self.batch, self.k, self.n)
        )
        return a, b, aligned((*self.batch, self.m, self.n))


SHAPES = [
    *(Shape(size, size, size) for size in (64, 128, 256, 512, 1024, 2048, 4096)),
    *(
        Shape(m, k, n, transposed)
        for transposed in (False, True)
        for m in (1, 8, 32, 128, 512)
        for k, n in ((768, 3072), (3072, 768))
    ),
    Shape(511, 255, 767),
    Shape(4096, 4096, 1),
    Shape(64, 65536, 64),
    Shape(128, 64, 128, batch=(96,)),
]


def _contestants(shape: Shape, with_torch: bool) -> dict[str, Job]:
    """Each writes into the same array, and is checked before it is timed."""
    a, b, c = shape.arrays()
    jobs: dict[str, Job] = {
        "samebits": partial(sb.matmul, a, b, out=c),
        "OpenBLAS": partial(np.matmul, a, b, out=c),
    }
    if with_torch:
        jobs["PyTorch"] = partial(
            torch.matmul, torch.from_numpy(a), torch.from_numpy(b), out=torch.from_numpy(c)
        )
    if shape.is_dot_products and shape.m == 1:
        jobs["packed"] = partial(sb.matmul, a, sb.pack(b), out=c)
    elif shape.is_dot_products:  # the matrix is the weights, so it goes on the right
        jobs["packed"] = partial(sb.matmul, b.T, sb.pack(a.T), out=c.T)
    expected = a @ b
    for name, job in jobs.items():
        c.fill(np.nan)
        job()
        if not np.allclose(c, expected, rtol=0, atol=1e-4 * math.sqrt(shape.k)):
            raise AssertionError(f"{name} is wrong on {shape}")
    return jobs


def _table(
    threads: int, wanted: Wanted, peers: list[str]
) -> tuple[dict[Shape, float], list[float]]:
    """Our speed over the faster peer's on each shape, and again where the weights are packed."""
    use_threads(threads)
    title = f"float32 matmul on {sb.info()['isa']}, {threads} thread(s), GFLOP/s"
    header(title, "M x K x N", "samebits", *peers, "ratio", "ratio, pre-packed")
    ratios, packed = {}, []
    for shape in (shape for shape in SHAPES if wanted(str(shape))):
        times = race(_contestants(shape, "PyTorch" in peers), Effort())
        best = min(times[peer] for peer in peers)
        ratios[shape] = best / times["samebits"]
        packed += [best / times["packed"]] if "packed" in times else []
        rates = (f"{shape.gigaflops / times[name]:.1f}" for name in ("samebits", *peers))
        row(shape, *rates, f"{ratios[shape]:.2f}", f"{packed[-1]:.2f}" if "packed" in times else "")
    print()
    return ratios, packed


def float32(wanted: Wanted) -> None:
    for threads in THREAD_COUNTS:
        ratios, packed = _table(threads, wanted, ["OpenBLAS", "PyTorch"])
        chart.note("float32 matmul", "the faster of OpenBLAS and PyTorch", threads, ratios.values())
        general = [ratio for shape, ratio in ratios.items() if not shape.is_dot_products]
        dots = [ratio for shape, ratio in ratios.items() if shape.is_dot_products]
        if general:
            verdict("geometric mean", geometric_mean(ratios.values()), least=1.1)
            verdict("slowest shape", min(general), least=0.9)
        if dots:
            verdict("slowest matrix-vector product with k contiguous", min(dots), least=0.7)
            verdict("the same, pre-packed", min(packed), least=1.1)


def avx2(wanted: Wanted) -> None:
    for threads in THREAD_COUNTS:
        ratios, _ = _table(threads, wanted, ["OpenBLAS"])
        if ratios:
            verdict("geometric mean", geometric_mean(ratios.values()), least=1.0)


def limits(wanted: Wanted) -> None:
    """Our share of the FMA peak, Q16.16's share of our float32 rate, and the cost of a call."""
    del wanted
    print("\n## Peak, Q16.16 and call overhead\n")
    large, medium = Shape(2048, 2048, 2048), Shape(1024, 1024, 1024)
    for threads in THREAD_COUNTS:
        use_threads(threads)
        peak = partial(yardsticks().yardstick_fma, threads)
        times = race({"peak": peak, "ours": partial(sb.matmul, *large.arrays())}, Effort())
        rate = peak() * 1e-9 / times["peak"]
        share = large.gigaflops / times["ours"] / rate
        verdict(
            f"{threads} thread(s): {large} over the peak, {rate:.0f} GFLOP/s", share, least=0.85
        )

        a, b, c = medium.arrays()
        if not np.allclose(sb.fixed.matmul(a, b), a @ b, rtol=0, atol=0.01):
            raise AssertionError("the Q16.16 product is wrong")
        times = race(
            {"fixed": partial(sb.fixed.matmul, a, b), "float": partial(sb.matmul, a, b, c)},
            Effort(),
        )
        rate = medium.gigaflops / times["fixed"]
        what = f"{threads} thread(s): Q16.16 at {rate:.0f} GOP/s over float32"
        verdict(what, times["float"] / times["fixed"], least=0.35)

    a, b, _ = Shape(4, 4, 4).arrays()
    times = race({"ours": partial(sb.matmul, a, b), "numpy": partial(np.matmul, a, b)}, Effort())
    verdict(
        f"a 4x4 call, {times['ours'] * 1e9:.0f} ns, over NumPy's",
        times["ours"] / times["numpy"],
        most=2,
    )
