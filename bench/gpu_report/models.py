"""Trains PyTorch models in `deterministic_mode` on the CPU and on the GPU, and compares digests."""

import os
import sys

import torch

from ..torch_models import MODELS, digest, is_installed


def compare(device: str, names: list[str]) -> None:
    print(f"| model | samebits: CPU and {device} | plain PyTorch | digest |\n|---|---|---|---|")
    differing = []
    for name in names:
        if not is_installed(name):
            print(f"| {name} | skipped, since {MODELS[name][1]} is not installed | | |")
            continue
        ours, plain = (
            [digest(name, on, plain) for on in ("cpu", device)] for plain in (False, True)
        )
        words = ("agree" if a == b else "differ" for a, b in (ours, plain))
        print(f"| {name} | {' | '.join(words)} | {ours[0][:16]} |", flush=True)
        if ours[0] != ours[1]:
            differing.append(name)
    if differing:
        sys.exit(f"these differ: {', '.join(differing)}")


if __name__ == "__main__":
    index = os.environ["SAMEBITS_DEVICE"].partition(":")[2]
    if torch.cuda.is_available():
        compare(f"cuda:{index or 0}", ["ppo"] if sys.argv[1] == "small" else list(MODELS))
    else:
        print("Skipped, since this PyTorch has no GPU support.")
