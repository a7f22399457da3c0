"""A training step of a transformer against PyTorch in eager mode: time, and peak memory.

Six blocks of width 384 with six heads, on 8 sequences of 256 tokens, with AdamW. PyTorch has its
fused attention, one product for q, k and v, and its fused optimiser.
"""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import torch

import samebits as sb

from . import chart
from .machine import THREAD_COUNTS, header, row, thread_title, use_threads, verdict
from .resident import resident_bytes
from .timing import Effort, Job, race

LAYERS, WIDTH, HEADS, BATCH, LENGTH, VOCABULARY = 6, 384, 6, 8, 256, 256
TOKENS = np.random.default_rng(0).integers(VOCABULARY, size=(BATCH, LENGTH + 1))


def _step(optimizer: Any, loss: Callable[[], Any]) -> Job:
    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return step


def ours() -> Job:
    embed, place = sb.nn.Embedding(VOCABULARY, WIDTH), sb.nn.Embedding(LENGTH, WIDTH)
    blocks = [sb.nn.TransformerBlock(WIDTH, HEADS, causal=True) for _ in range(LAYERS)]
    body = sb.nn.Sequential(*blocks, sb.nn.LayerNorm(WIDTH), sb.nn.Linear(WIDTH, VOCABULARY))
    tokens, targets = sb.Tensor(TOKENS[:, :-1]), sb.Tensor(TOKENS[:, 1:])
    optimizer = sb.optim.AdamW([p for part in (embed, place, body) for p in part.parameters()])
    return _step(optimizer, lambda: sb.cross_entropy(body(embed(tokens) + place.weight), targets))


def theirs() -> Job:
    nn, functional = torch.nn, torch.nn.functional
    embed, place = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(LENGTH, WIDTH)
    blocks = [
        (
            nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH)),
            nn.Linear(WIDTH, WIDTH),
            nn.Sequential(
                nn.LayerNorm(WIDTH),
                nn.Linear(WIDTH, 4 * WIDTH),
                nn.GELU(),
                nn.Linear(4 * WIDTH, WIDTH),
            ),
        )
        for _ in range(LAYERS)
    ]
    head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY))
    tokens, targets = torch.tensor(TOKENS[:, :-1]), torch.tensor(TOKENS[:, 1:]).flatten()

    def loss() -> Any:
        x = embed(tokens) + place.weight
        for before, after, feed in blocks:
            q, k, v = (
                part.view(BATCH, LENGTH, HEADS, -1).transpose(1, 2)
                for part in before(x).split(WIDTH, 2)
            )
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + after(mixed.transpose(1, 2).flatten(2))
            x = x + feed(x)
        return functional.cross_entropy(head(x).flatten(0, 1), targets)

    model = nn.ModuleList([embed, place, head, *(part for block in blocks for part in block)])
    return _step(torch.optim.AdamW(model.parameters(), fused=True), loss)


def _peak_growth(make: Callable[[], Job], threads: int) -> float:
    """From before the model exists to the highest point of three steps."""
    use_threads(threads)
    torch.optim.SGD([torch.zeros(1)]).step()  # its first use imports much that is not the model's
    before = resident_bytes("VmRSS")
    step = make()
    for _ in range(3):
        step()
    return (resident_bytes("VmHWM") - before) / 2**20


def _in_new_process(make: Callable[[], Job], threads: int) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak_growth, make, threads).result()


def run(wanted: Callable[[str], bool]) -> None:
    for threads in THREAD_COUNTS:
        title = thread_title(threads)
        if not wanted(title):
            continue
        use_threads(threads)
        times = race({"ours": ours(), "theirs": theirs()}, Effort(rounds=5))
        peaks = [_in_new_process(make, threads) for make in (ours, theirs)]
        header(title, "training step", "samebits", "PyTorch")
        row("ms", f"{times['ours'] * 1e3:.0f}", f"{times['theirs'] * 1e3:.0f}")
        row("peak MiB", f"{peaks[0]:.0f}", f"{peaks[1]:.0f}")
        print()
        speed = times["theirs"] / times["ours"]
        chart.note("A transformer's training step", "PyTorch", threads, [speed])
        verdict("speed", speed, least=1.2)
        verdict("peak memory over PyTorch's", peaks[0] / peaks[1], most=1.0)
