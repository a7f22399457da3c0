"""Times the default device beside PyTorch, against the project's targets."""

import sys
from functools import partial
from typing import Any

import numpy as np
import torch

import samebits as sb

from ..rl_arrays import Doubling
from ..rl_settings import GAMMA, LAMBDA
from ..timing import Job
from .problems import SIZES, Sizes, header, milliseconds, normals, rollout, row

# Targets, as our speed over the peer's.
MATMUL = 0.8
ROUND_TRIPS = {1024: 1.0, 4096: 1.4}
COMPILED_SCAN = 2.0
# What rl-triton reports for a whole GAE call on an H100, in ms.
RL_TRITON = {(4096, 128): 0.033, (512, 4096): 0.044, (16384, 512): 0.070}


def speed_cells(ours: float, theirs: float, target: float | None, judged: bool) -> list[str]:
    verdict = "not judged" if not judged else "met" if theirs >= (target or 0) * ours else "MISSED"
    aim = f"{target}x: {verdict}" if target else "none"
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}x", aim]


class Contest:
    def __init__(self, sizes: Sizes, compiles: bool) -> None:
        info = sb.info()
        self.sizes, self.compiles = sizes, compiles
        self.device, self.hardware = info["device"], info["hardware"]
        driver, _, index = self.device.partition(":")
        theirs = "hip" if torch.version.hip else "cuda"
        self.shared = driver == theirs and torch.cuda.is_available()
        self.peer = f"cuda:{index or 0}" if self.shared else "cpu"

    def wait_for_peer(self) -> None:
        if self.shared:
            torch.cuda.synchronize(self.peer)

    def time(self, ours: Job, theirs: Job, calls: int = 1) -> list[float]:
        jobs = {"ours": (ours, sb.synchronize), "theirs": (theirs, self.wait_for_peer)}
        return milliseconds(jobs, calls, self.sizes.effort)

    def matmul(self, n: int) -> None:
        arrays = normals(2, n, n)
        ours = [sb.Tensor(x, device=self.device) for x in arrays]
        theirs = partial(torch.matmul, *(torch.from_numpy(x).to(self.peer) for x in arrays))
        for function, precision, peer, target in (
            (sb.matmul_fast, "high", "TF32 allowed", None),
            (sb.matmul, "highest", "float32", MATMUL),
        ):
            torch.set_float32_matmul_precision(precision)
            times = self.time(partial(function, *ours), theirs, self.sizes.queued)
            cells = speed_cells(times[0], times[1], target, self.shared)
            row(f"{function.__name__} {n}x{n}", peer, *cells)

    def round_trip(self, n: int) -> None:
        """From host to host. We are given ordinary arrays, and PyTorch pinned ones."""
        a, b, c = normals(3, n, n)
        hosts = [torch.from_numpy(x) for x in (a, b, c)]
        hosts = [x.pin_memory() if self.shared else x for x in hosts]

        def theirs() -> None:
            left, right = (x.to(self.peer, non_blocking=True) for x in hosts[:2])
            hosts[2].copy_(left @ right, non_blocking=True)

        times = self.time(partial(sb.matmul, a, b, out=c), theirs)
        cells = speed_cells(times[0], times[1], ROUND_TRIPS.get(n), self.shared)
        row(f"round trip {n}x{n}", "pinned memory" if self.shared else "float32", *cells)

    def peer_scan(self, tensors: list[Any]) -> tuple[Job, bool]:
        """PyTorch's GAE, and whether it is compiled, which older GPUs and some machines can't."""
        gae, (r, v, d) = Doubling().gae, tensors
        if self.compiles:
            try:
                job = partial(torch.compile(gae, dynamic=False), r, v, d, None, None)
                job()
                return job, True
            except Exception:
                self.compiles = False
        return partial(gae, r, v, d, None, None), False

    def scan(self, envs: int, steps: int) -> None:
        arrays = rollout(envs, steps)
        tensors = [torch.from_numpy(x).to(self.peer) for x in arrays]
        r, v, d = tensors if self.shared else [sb.Tensor(x, device=self.device) for x in arrays]
        ours = partial(sb.rl.compute_gae, r, v, d, gamma=GAMMA, lambda_=LAMBDA)
        theirs, compiled = self.peer_scan(tensors)
        got = ours().cpu() if self.shared else ours().to("cpu")
        np.testing.assert_allclose(got.numpy(), torch.as_tensor(theirs()).cpu(), atol=1e-3)
        times = self.time(ours, theirs)
        name = f"GAE {envs}x{steps}"
        cells = speed_cells(times[0], times[1], COMPILED_SCAN, self.shared and compiled)
        row(name, "torch.compile" if compiled else "not compiled", *cells)
        if published := RL_TRITON.get((envs, steps)):
            cells = speed_cells(times[0], published, 1.0, "H100" in self.hardware)
            row(name, "rl-triton, as published for an H100", *cells)

    def run(self) -> None:
        where = "the same GPU" if self.shared else "the CPU, so no target is judged"
        print(f"PyTorch {torch.__version__} runs on {where}.\n")
        header("", "peer", "our ms", "its ms", "our speed", "target")
        for n in self.sizes.products:
            self.matmul(n)
            self.round_trip(n)
        for envs, steps in self.sizes.scans:
            self.scan(envs, steps)


if __name__ == "__main__":
    Contest(SIZES[sys.argv[1]], compiles=sys.argv[1] == "full").run()
