"""Trains a small image classifier to the same bits on any number of processes.

    torchrun --nproc-per-node 3 examples/distributed.py --checkpoint run.pt

Kill it at any moment, and start it again on another number of processes, or with plain `python`:
the digests go on as if it had never stopped.
"""

import argparse
import os
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn

import samebits as sb

MICRO_BATCHES = 6  # in a step, however many processes there are
IMAGES = 8  # in a micro-batch
CLASSES = 4


def make_model() -> Any:
    return nn.Sequential(
        nn.Conv2d(1, 6, 3),
        nn.BatchNorm2d(6),
        nn.ReLU(),
        nn.Flatten(),
        nn.Dropout(0.15),
        nn.Linear(6 * 6 * 6, CLASSES),
    )


def loss_fn(model: Any, batch: tuple[Any, Any]) -> Any:
    images, labels = (x.to(next(model.parameters()).device) for x in batch)
    noisy = images + torch.randn_like(images)  # from this micro-batch's own stream
    return nn.functional.cross_entropy(model(noisy), labels) / MICRO_BATCHES


def digest(model: Any, optimizer: Any) -> str:
    """Of the weights, the buffers and the optimiser's state."""
    moments = [x for p in model.parameters() for _, x in sorted(optimizer.state[p].items())]
    return sb.digest_all(x.cpu() for x in (*model.state_dict().values(), *moments))


def save(path: Path, state: dict[str, Any]) -> None:
    """Whenever the process dies, the path holds a whole checkpoint: the last one or this one."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        torch.save(state, file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def train(steps: int, checkpoint: Path | None, device: str = "cpu") -> str:
    torch.manual_seed(0)  # the same on every rank
    patterns = torch.randn(CLASSES, 1, 8, 8)
    model = make_model().to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.003)
    done = 0
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["generator"])
        done = state["step"]

    for step in range(done + 1, steps + 1):
        labels = torch.randint(CLASSES, (MICRO_BATCHES, IMAGES))
        micro_batches = [(patterns[row], row) for row in labels]
        optimizer.zero_grad()
        loss = sb.torch.backward_in_order(model, micro_batches, loss_fn).sum()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        if dist.is_initialized() and dist.get_rank() > 0:
            continue
        if checkpoint:
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            save(checkpoint, state | {"generator": torch.get_rng_state(), "step": step})
        print(f"step {step:4}  loss {loss:.4f}  {digest(model, optimizer)}", flush=True)
    return digest(model, optimizer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20, help="the step to stop after")
    parser.add_argument("--checkpoint", type=Path, help="resume from it, and save it at each step")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--init-method", default="env://", help="where the processes meet")
    args = parser.parse_args()

    if args.device == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    if "RANK" in os.environ:  # torchrun sets it
        dist.init_process_group(
            "nccl" if args.device == "cuda" else "gloo",
            args.init_method,
            rank=int(os.environ["RANK"]),
            world_size=int(os.environ["WORLD_SIZE"]),
        )
    with sb.torch.deterministic_mode():
        train(args.steps, args.checkpoint, args.device)
    if dist.is_initialized():
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
