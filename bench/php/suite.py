"""The PHP extension: a warm call against the same call from C, and a whole request against the same
page calling a Python service. Everything has one thread."""

import contextlib
import functools
import math
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download

import samebits as sb

from .. import chart
from ..machine import header, normal, row, verdict
from ..onnx_models import minilm, policy
from ..timing import Effort, race

RNG = np.random.default_rng(0)
HERE = Path(__file__).parent
BUILD = Path(sb.__file__).parents[2]
EXTENSION = BUILD / "php/samebits.so"
# In the order of calls.c, each with the calls in one turn.
CALLS = {
    "matmul 256x256x256": 50,
    "GAE 512x128": 300,
    "policy 64-256-256-8": 2000,
    "MiniLM 1x16": 5,
    "GPT-2, 8 tokens": 1,
}


def prepare(folder: Path) -> None:
    ids = np.arange(2000, 2016)[None]
    arrays = {
        "square": normal(RNG, 256, 256),
        "rewards": normal(RNG, 512, 128),
        "state": normal(RNG, 1, 64),
    }
    for name, array in (arrays | {"ids": ids, "mask": 0 * ids + 1, "types": 0 * ids}).items():
        np.save(folder / name, array)
    np.save(folder / "dones", normal(RNG, 512, 128) > 2)
    policy(folder)
    snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns="tokenizer.json")
    (folder / "minilm").symlink_to(minilm(folder).parents[1])
    gpt2 = snapshot_download("openai-community/gpt2", allow_patterns=["*.json", "*.safetensors"])
    (folder / "gpt2").symlink_to(gpt2)


@contextlib.contextmanager
def running(*command: object, **variables: str) -> Iterator[subprocess.Popen[str]]:
    pipe, environment = subprocess.PIPE, os.environ | variables
    words = list(map(str, command))
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def ask(process: subprocess.Popen[str], line: str = "") -> list[str]:
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline().split()


def time_calls(folder: Path) -> Iterator[tuple[str, int, float]]:
    """One process of each side takes turns on one core: the call, the side and its seconds."""
    php = ("php", "-n", "-d", f"extension={EXTENSION}", HERE / "calls.php", folder)
    with running(BUILD / "bench/php_calls", folder) as c, running(*php) as ours:
        for process in (c, ours):
            os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
        for index, (name, calls) in [*enumerate(CALLS.items())] * 4:
            replies = [ask(process, f"{index} {calls}") for process in (c, ours)]
            assert replies[0][1] == replies[1][1], f"{name}: C and PHP differ"
            yield from ((name, side, float(reply[0])) for side, reply in enumerate(replies))


def warm_calls(folder: Path) -> None:
    header("A warm call", "call", "C, µs", "PHP, µs", "PHP over C")
    best = {name: [math.inf, math.inf] for name in CALLS}
    for _ in range(12):  # where a process's pages lie in the cache moves its times by a tenth
        for name, side, seconds in time_calls(folder):
            best[name][side] = min(best[name][side], seconds)
    for name, (c, php) in best.items():
        row(name, f"{c * 1e6:.2f}", f"{php * 1e6:.2f}", f"{php / c:.3f}")
    print()
    verdict("the slowest, over C", max(php / c for c, php in best.values()), most=1.05)


def get(client: socket.socket, model: str, where: str) -> float:
    client.sendall(f"GET /?model={model}&where={where} HTTP/1.1\r\nHost: page\r\n\r\n".encode())
    return float(client.recv(4096).partition(b"\r\n\r\n")[2])


def whole_requests(folder: Path) -> None:
    header("A whole request", "model", "in the worker, µs", "by a service, µs", "speed-up")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        page_port, service_port = a.getsockname()[1], b.getsockname()[1]
    shared = {"BENCH_FOLDER": str(folder), "BENCH_PORT": str(service_port)}
    service = (sys.executable, "-m", "uvicorn", "bench.php.service:app", f"--port={service_port}")
    quick = ("--loop=uvloop", "--http=httptools", "--lifespan=off", "--log-level=error")
    serve = HERE.parents[1] / "examples/php-search/serve.sh"
    gains = {}
    with (
        running(*service, *quick, "--timeout-keep-alive=600", **shared),
        running(serve, EXTENSION, folder / "minilm", page_port, HERE, **shared) as page,
    ):
        assert ask(page)[0] == "Serving"
        await_port(service_port)
        with socket.create_connection(("127.0.0.1", page_port)) as client:
            for model in ("policy", "minilm"):
                jobs = {at: functools.partial(get, client, model, at) for at in ("here", "there")}
                assert abs(jobs["here"]() - jobs["there"]()) < 1e-4
                times = race(jobs, Effort(turn_seconds=0.2))
                gains[model] = times["there"] / times["here"]
                row(model, *(f"{t * 1e6:.0f}" for t in times.values()), f"{gains[model]:.2f}")
    print()
    chart.note("A PHP request", "one that calls a Python service", 1, gains.values())
    verdict("the policy", gains["policy"], least=2)
    verdict("MiniLM 1x16", gains["minilm"], least=1.1)


def await_port(port: int) -> None:
    for _ in range(600):
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port)).close()
        time.sleep(0.1)
    raise TimeoutError("the service did not start")


def run(wanted: Callable[[str], bool]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        for name, part in {"warm calls": warm_calls, "whole requests": whole_requests}.items():
            if wanted(name):
                part(Path(folder))
