"""PyTorch programs inside `deterministic_mode`, against the same programs without it.

GPT-2 has its 124 million parameters, its dropout and AdamW; ResNet-18 has SGD with momentum. Both
clip their gradients, and PyTorch's optimisers are its fused ones. The mode is open for a whole
turn, as it would be for a whole run.
"""

import contextlib
import importlib
import math
from collections.abc import Callable
from typing import Any

import torch

import samebits as sb

from . import chart
from .machine import THREAD_COUNTS, header, row, thread_title, use_threads, verdict
from .timing import Effort, Job, race

functional = torch.nn.functional
MOST_MICROSECONDS = 15


def _step(model: Any, optimizer: Any, loss: Callable[[], Any]) -> Job:
    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()

    return step


def _gpt2() -> Any:
    transformers = importlib.import_module("transformers")
    transformers.logging.set_verbosity_error()
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(pad_token_id=0))


def gpt2_step() -> Job:
    model, ids = _gpt2().train(), torch.randint(50257, (4, 256))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    return _step(model, optimizer, lambda: model(ids, labels=ids, use_cache=False).loss)


def resnet18_step() -> Job:
    model = importlib.import_module("torchvision.models").resnet18()
    x, labels = torch.randn(8, 3, 224, 224), torch.randint(1000, (8,))
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, fused=True)
    return _step(model, optimizer, lambda: functional.cross_entropy(model(x), labels))


def gpt2_generate() -> Job:
    model, ids = _gpt2().eval(), torch.randint(1, 50257, (1, 16))
    return lambda: model.generate(ids, min_new_tokens=32, max_new_tokens=32)


# Each program, its rounds, and the most that it may take of PyTorch's time.
PROGRAMS: dict[str, tuple[Callable[[], Job], int, float]] = {
    "GPT-2 training step, 4x256 tokens": (gpt2_step, 2, 1.0),
    "ResNet-18 training step, 8x224x224": (resnet18_step, 3, 1.3),
    "GPT-2 generate, 16 + 32 tokens": (gpt2_generate, 3, 1.3),
}


def small_operations() -> dict[str, Job]:
    x, y, row_, ids = torch.rand(8, 8), torch.rand(8, 8), torch.rand(8), torch.arange(8)
    weight = torch.nn.Parameter(y.clone())
    batch, narrow, short = torch.rand(2, 4, 8), x.bfloat16(), ids.int()
    return {
        "x + y": lambda: x + y,
        "x * 0.5": lambda: x * 0.5,
        "x.mul_(1.0)": lambda: x.mul_(1.0),
        "x.tanh()": x.tanh,
        "x.sum(1)": lambda: x.sum(1),
        "x.softmax(1)": lambda: x.softmax(1),
        "x.argmax(1)": lambda: x.argmax(1),
        "x @ y": lambda: x @ y,
        "linear": lambda: functional.linear(x, y, row_),
        "layer_norm": lambda: functional.layer_norm(x, (8,), row_, row_),
        "x * weight, recorded": lambda: x * weight,
        "linear, recorded": lambda: functional.linear(x, weight, row_),
        "linear of 3 axes, recorded": lambda: functional.linear(batch, weight, row_),
        "linear without a bias, recorded": lambda: functional.linear(x, weight),
        "3 axes @ weight, recorded": lambda: batch @ weight,
        "cross_entropy": lambda: functional.cross_entropy(x, ids),
        "cross_entropy, recorded": lambda: functional.cross_entropy(weight, ids),
        "bfloat16: x.sum()": narrow.sum,
        "x.half()": x.half,
        "torch.randn(8)": lambda: torch.randn(8),
        "integers: ids + 1": lambda: ids + 1,
        "integers: ids % 3": lambda: ids % 3,
        "int32: ids + 1": lambda: short + 1,
        "integers: ids.sum()": ids.sum,
        "x.clone()": x.clone,
        "x.t()": x.t,
    }


def _in_turns(jobs: dict[str, Job], rounds: int) -> dict[str, list[float]]:
    """Each job's best time in the mode, and without it."""
    best = {name: [math.inf, math.inf] for name in jobs}
    for _ in range(rounds):
        for i, mode in enumerate((sb.torch.deterministic_mode(), contextlib.nullcontext())):
            with mode:
                for name, seconds in race(jobs, Effort(rounds=1)).items():
                    best[name][i] = min(best[name][i], seconds)
    return best


def _time_small_operations(wanted: Callable[[str], bool]) -> None:
    jobs = {name: job for name, job in small_operations().items() if wanted(f"small {name}")}
    if jobs:
        header("Small operations, µs", "8x8 operands", "samebits", "PyTorch", "added")
        times = _in_turns(jobs, 5)
        for name, (ours, theirs) in times.items():
            row(name, *(f"{seconds * 1e6:.1f}" for seconds in (ours, theirs, ours - theirs)))
        print()
        most = max(ours - theirs for ours, theirs in times.values())
        verdict("the most µs that one adds", most * 1e6, most=MOST_MICROSECONDS)


def run(wanted: Callable[[str], bool]) -> None:
    _time_small_operations(wanted)
    for program, (make, rounds, most) in PROGRAMS.items():
        titles = {n: f"{program}, {thread_title(n)}" for n in THREAD_COUNTS}
        titles = {threads: title for threads, title in titles.items() if wanted(title)}
        if not titles:
            continue
        job, ratios = make(), {}
        job()  # the optimiser makes its state
        header(f"{program}, ms", "threads", "samebits", "PyTorch")
        for threads, title in titles.items():
            use_threads(threads)
            ours, theirs = _in_turns({title: job}, rounds)[title]
            row(threads, f"{ours * 1e3:.0f}", f"{theirs * 1e3:.0f}")
            ratios[title] = ours / theirs
            chart.note("Models in the PyTorch mode", "plain PyTorch", threads, [theirs / ours])
        print()
        for title, ratio in ratios.items():
            verdict(f"{title}: time over PyTorch's", ratio, most=most)
