"""Runs each suite in a process of its own, in the environment that suits its peers."""

import argparse
import importlib
import os
import subprocess
import sys

from . import chart

# The module and function of each suite, and its environment.
SUITES: dict[str, tuple[str, str, dict[str, str]]] = {
    "matmul": ("matmul", "float32", {}),
    "avx2": ("matmul", "avx2", {"SAMEBITS_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell"}),
    "limits": ("matmul", "limits", {}),
    "rl": ("rl", "scans", {}),
    "operations": ("operations", "run", {}),
    "training": ("training", "run", {}),
    "llm": ("llm", "run", {}),
    "onnx": ("onnx_models", "run", {}),
    "torch": ("torch_mode", "run", {}),
    "php": ("php.suite", "run", {}),
}


def run_here(suite: str, only: str) -> None:
    module, function, _ = SUITES[suite]
    print(f"\n# {suite}: {importlib.import_module('bench.machine').describe()}")
    getattr(importlib.import_module(f"bench.{module}"), function)(lambda name: only in name)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(SUITES)}")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name has TEXT")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    for suite in args.suites:
        if suite not in SUITES:
            parser.error(f"there is no suite {suite!r}")
    if args.here:
        run_here(args.suites[0], args.only)
        return 0

    info = importlib.import_module("samebits").info()
    chart.forget()
    pinned = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in pinned}
    for suite in args.suites or SUITES:
        if suite == "avx2" and "avx2" not in info["isas"]:
            print("\n# avx2: skipped, since this machine has no AVX2")
            continue
        command = [sys.executable, "-m", "bench", "--here", "--only", args.only, suite]
        if status := subprocess.run(command, env=environment | SUITES[suite][2]).returncode:
            return status
    picture = chart.FOLDER / "speed.svg"
    if chart.draw(picture, f"{info['hardware']} ({info['isa']})"):
        print(f"\nThe chart is {picture}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
