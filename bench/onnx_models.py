"""ONNX models against ONNX Runtime with all its optimisations: time, and peak memory.

Both are called through Python. Memory is the growth of a new process, from before the model is
loaded to the highest point of three runs.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch

import samebits as sb
import samebits.onnx

from . import chart
from .machine import THREAD_COUNTS, Array, header, normal, row, thread_title, verdict
from .timing import Effort, Job, geometric_mean, race

# It runs apart from this module, whose imports would leave free memory for the model to fill.
MEASURE = """
import importlib, json, re, sys
import numpy as np
module, path, feeds, threads = json.loads(sys.argv[1])
runtime, feeds = importlib.import_module(module), dict(np.load(feeds))
read = lambda field: int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
options = runtime.SessionOptions()
options.intra_op_num_threads = threads
before = read("VmRSS")
session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
for _ in range(3):
    session.run(None, feeds)
print((read("VmHWM") - before) / 1024)
"""


@dataclass(frozen=True)
class Case:
    name: str
    model: Callable[[Path], Path]
    feeds: dict[str, Array]


def minilm(_: Path) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def _export(model: Any, shape: tuple[int, ...], path: Path) -> Path:
    """At a fixed shape, which lets ONNX Runtime plan the most."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        example = (torch.zeros(shape),)
        torch.onnx.export(model.eval(), example, path, input_names=["x"], dynamo=False)
    return path


def resnet(batch: int) -> Callable[[Path], Path]:
    def export(folder: Path) -> Path:
        import torchvision

        path = folder / f"resnet-{batch}.onnx"
        shape = (batch, 3, 224, 224)
        return path if path.exists() else _export(torchvision.models.resnet18(), shape, path)

    return export


def policy(folder: Path) -> Path:
    linear, tanh = torch.nn.Linear, torch.nn.Tanh
    model = torch.nn.Sequential(linear(64, 256), tanh(), linear(256, 256), tanh(), linear(256, 8))
    return _export(model, (1, 64), folder / "policy.onnx")


def cases() -> list[Case]:
    rng = np.random.default_rng(0)

    def text(batch: int, length: int) -> Case:
        ids = rng.integers(1000, 30000, (batch, length))
        feeds = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return Case(f"MiniLM {batch}x{length}", minilm, feeds)

    def images(batch: int) -> Case:
        feeds = {"x": normal(rng, batch, 3, 224, 224)}
        return Case(f"ResNet-18 batch {batch}", resnet(batch), feeds)

    last = Case("policy batch 1", policy, {"x": normal(rng, 1, 64)})
    return [text(1, 16), text(1, 128), text(32, 128), images(1), images(8), last]


def _job(runtime: Any, path: Path, feeds: dict[str, Array], threads: int) -> Job:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_ALL
    run = runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"]).run
    return lambda: run(None, feeds)


def _peak(runtime: Any, path: Path, feeds: Path, threads: int) -> float:
    task = json.dumps([runtime.__name__, str(path), str(feeds), threads])
    return float(subprocess.check_output([sys.executable, "-c", MEASURE, task]))


def _measure(case: Case, folder: Path, threads: int) -> tuple[float, float]:
    """Prints a row, and returns its speed and its memory as ratios."""
    path, saved = case.model(folder), folder / "feeds.npz"
    runtimes = {"ours": samebits.onnx, "theirs": onnxruntime}
    jobs = {name: _job(each, path, case.feeds, threads) for name, each in runtimes.items()}
    ours, theirs = (np.asarray(job()) for job in jobs.values())
    assert np.abs(ours - theirs).max() <= 1e-4 * np.abs(theirs).max()
    times = race(jobs, Effort(rounds=3 if ours.size > 10**6 else 7, turn_seconds=0.05))
    arrays: dict[str, Any] = case.feeds
    np.savez(saved, **arrays)
    peaks = [_peak(each, path, saved, threads) for each in runtimes.values()]
    speed = times["theirs"] / times["ours"]
    shown = [f"{seconds * 1e3:.4g}" for seconds in times.values()]
    row(case.name, *shown, f"{speed:.2f}", *(f"{peak:.0f}" for peak in peaks))
    return speed, peaks[0] / peaks[1]


def run(wanted: Callable[[str], bool]) -> None:
    print(f"\nONNX Runtime {onnxruntime.__version__}; samebits {sb.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        for threads in THREAD_COUNTS:
            title = thread_title(threads)
            chosen = [case for case in cases() if wanted(f"{case.name}, {title}")]
            if not chosen:
                continue
            header(title, "model", "ms", "its ms", "speed", "peak MiB", "its peak MiB")
            results = [(case, *_measure(case, Path(folder), threads)) for case in chosen]
            print()
            chart.note("ONNX models", "ONNX Runtime", threads, (speed for _, speed, _ in results))
            if large := [speed for case, speed, _ in results if case.model is not policy]:
                verdict("MiniLM and ResNet-18, geometric mean", geometric_mean(large), least=1.0)
                verdict("MiniLM and ResNet-18, slowest", min(large), least=0.8)
            if chosen[-1].model is policy:
                verdict("policy", results[-1][1], least=1.5)
            verdict("peak memory over its, highest", max(peak for *_, peak in results), most=1.0)
