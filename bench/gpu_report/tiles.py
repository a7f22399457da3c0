"""Times the kernels that have tile sizes, with those that SAMEBITS_TILES names."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import samebits as sb

from .problems import SIZES, Array, Sizes, header, milliseconds, normals, rollout, row


def problems(sizes: Sizes) -> Iterator[tuple[str, Callable[..., Any], list[Array]]]:
    for n in sizes.products:
        yield f"matmul {n}x{n}", sb.matmul, normals(2, n, n)
    yield f"attention {sizes.attention}", sb.attention, normals(3, *sizes.attention)
    for envs, steps in sizes.scans:
        yield f"GAE {envs}x{steps}", sb.rl.compute_gae, rollout(envs, steps)


def main(sizes: Sizes) -> None:
    device = sb.info()["device"]
    header("", "ms", "the CPU's bits")
    differing = []
    for name, function, arrays in problems(sizes):
        job = partial(function, *(sb.Tensor(x, device=device) for x in arrays))
        (time,) = milliseconds({name: (job, sb.synchronize)}, sizes.queued, sizes.effort)
        expected = function(*(sb.Tensor(x, device="cpu") for x in arrays))
        same = sb.digest(job()) == sb.digest(expected)
        row(name, f"{time:.3f}", "yes" if same else "NO")
        if not same:
            differing.append(name)
    if differing:
        sys.exit(f"these differ: {', '.join(differing)}")


if __name__ == "__main__":
    main(SIZES[sys.argv[1]])
