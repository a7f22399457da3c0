"""GPT-2 in float32 against transformers and llama.cpp, at equal threads.

Decoding is 32 steps from a prompt of one token. Ours include sampling, the text and the digest of
the logits. transformers runs a bare loop with its cache and argmax, which is faster than its
`generate`, and a prefill of any of the three computes only the last row of logits.
"""

import ctypes
import math
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM

from samebits import llm

from . import chart, llama_cpp
from .machine import (
    THREAD_COUNTS,
    aligned,
    header,
    row,
    thread_title,
    use_threads,
    verdict,
    yardsticks,
)
from .resident import growth_of_generating
from .timing import wait_until_quiet

MODEL = "openai-community/gpt2"
GGUF = Path(__file__).parent.parent / "build" / "gpt2-f32.gguf"
PROMPT, STEPS, STREAMS, ROUNDS, PAIRS = 512, 32, 8, 3, 9
TOKENS = np.random.default_rng(0).integers(50000, size=PROMPT).tolist()

Seconds = dict[str, float]


def _timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _step(model: llm.Model, streams: int) -> float:
    prompts = [[token] for token in TOKENS[:streams]]
    return _timed(lambda: model.generate(prompts, STEPS, stop_at_end_token=False)) / STEPS


def ours(model: llm.Model) -> Seconds:
    prefill = _timed(lambda: model.generate(TOKENS, 1))
    return {"prefill": prefill, "step": _step(model, 1), "shared step": _step(model, STREAMS)}


def transformers(model: Any) -> Seconds:
    def generate(prompt: list[int], steps: int) -> None:
        tokens, cache = torch.tensor([prompt]), None
        for _ in range(steps):
            output = model(tokens, cache=cache, use_cache=True, logits_to_keep=1)
            tokens, cache = output.logits.argmax(-1), output.cache

    with torch.inference_mode():
        prefill = _timed(lambda: generate(TOKENS, 1))
        return {"prefill": prefill, "step": _timed(lambda: generate(TOKENS[:1], STEPS)) / STEPS}


def memory(data: Any, threads: int) -> float:
    """A plain read of as many bytes as a step needs, with the best number of streams a thread.

    It is repeated, since a step's time is a mean too.
    """
    read = yardsticks().yardstick_read
    read.restype = ctypes.c_double
    arguments = ctypes.c_void_p(data.ctypes.data), ctypes.c_int64(data.size)

    def seconds(streams: int) -> float:
        start = time.perf_counter()
        total: float = sum(read(threads, streams, *arguments) for _ in range(6))
        return (time.perf_counter() - start) * float(data.nbytes) / total

    return min(map(seconds, (1, 2, 4, 8)))


def beside_memory(model: llm.Model, data: Any, threads: int) -> tuple[float, float]:
    """The seconds of a step and of a plain read just before it, in the pair of the median ratio.

    A shared host's bandwidth moves by half within a minute, so best turns can't be compared.
    """
    pairs = [(memory(data, threads), _step(model, 1)) for _ in range(PAIRS)]
    read, step = sorted(pairs, key=lambda pair: pair[0] / pair[1])[PAIRS // 2]
    return step, read


def _best_turns(contestants: dict[str, Callable[[], Seconds]]) -> dict[str, Seconds]:
    best: dict[str, Seconds] = {name: {} for name in contestants}
    for _ in range(ROUNDS):
        for name, contestant in contestants.items():
            wait_until_quiet()
            for what, seconds in contestant().items():
                best[name][what] = min(best[name].get(what, math.inf), seconds)
    return best


def _report(
    threads: int, best: dict[str, Seconds], pair: tuple[float, float], step_bytes: int
) -> None:
    mine = best["samebits"]
    header(thread_title(threads), "tokens a second", *best)
    row("decoding", *(f"{1 / each['step']:.1f}" for each in best.values()))
    row(f"prefill of {PROMPT}", *(f"{PROMPT / each['prefill']:.0f}" for each in best.values()))
    row(f"{STREAMS} streams", f"{STREAMS / mine['shared step']:.1f}", *[""] * (len(best) - 1))
    ours_rate, plain_rate = (step_bytes / seconds / 1e9 for seconds in pair)
    print(f"\nDecoding reads {ours_rate:.1f} GB/s, and a plain pass {plain_rate:.1f} GB/s.\n")
    peers = {name: each for name, each in best.items() if each is not mine}
    for name, each in peers.items():
        least = 1.5 if name == "transformers" else 1.0
        chart.note("GPT-2 decoding", name, threads, [each["step"] / mine["step"]])
        verdict(f"decoding over {name}", each["step"] / mine["step"], least=least)
    verdict("share of the memory bandwidth", ours_rate / plain_rate, least=0.8)
    fastest = min(each["prefill"] for each in peers.values())
    chart.note("GPT-2 prefill", "the faster of those", threads, [fastest / mine["prefill"]])
    verdict(
        f"prefill over the faster of {' and '.join(peers)}", fastest / mine["prefill"], least=1.2
    )
    verdict(f"{STREAMS} streams over one", STREAMS * mine["step"] / mine["shared step"], least=4.0)


def _resident(folder: Path, weights: int, cache: int) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        peak = pool.submit(growth_of_generating, str(folder), TOKENS, STEPS).result()
    header(f"memory, after a prompt of {PROMPT}", "", "peak resident", "weights", "KV cache")
    row("MiB", *(f"{size / 2**20:.0f}" for size in (peak, weights, cache)))
    print()
    verdict(
        "resident memory, less the cache, over the weights", (peak - cache) / weights, most=1.25
    )


def run(wanted: Callable[[str], bool]) -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    model = llm.load(folder)
    peer: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    weights = sum(parameter.nbytes for parameter in peer.parameters())
    token_bytes = 2 * peer.config.n_layer * peer.config.n_embd * 4
    step_bytes = weights - peer.transformer.wpe.weight.nbytes + STEPS // 2 * token_bytes
    data = aligned([step_bytes // 4])
    data[:] = 1
    program = llama_cpp.find_program()
    if not program:
        print("\nllama.cpp is left out: set SAMEBITS_LLAMA_BENCH to its llama-bench program.")
    elif not GGUF.exists():
        llama_cpp.write_gguf(folder, GGUF)

    def race(threads: int) -> dict[str, Seconds]:
        use_threads(threads)
        contestants = {
            "samebits": lambda: ours(model),
            "transformers": lambda: transformers(peer),
        }
        if program:
            contestants["llama.cpp"] = lambda: llama_cpp.measure(
                program, GGUF, threads, PROMPT, STEPS
            )
        return _best_turns(contestants)

    for threads in THREAD_COUNTS:
        if wanted(thread_title(threads)):
            _report(threads, race(threads), beside_memory(model, data, threads), step_bytes)
    if wanted("memory"):
        _resident(folder, weights, (PROMPT + STEPS) * token_bytes)
