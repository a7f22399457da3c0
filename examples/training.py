"""The loop that the training examples share. It prints a digest of the weights after each step.

Stop a run with --steps and --checkpoint, and start it again with more steps, on any machine: the
digests go on as if it had never stopped.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import samebits as sb


def descend(model: sb.nn.Module, optimizer: sb.optim.Optimizer, loss: sb.Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    sb.optim.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()


def train(
    model: sb.nn.Module, optimizer: sb.optim.Optimizer, step: Callable[[], float], measure: str
) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100, help="the step to stop after")
    parser.add_argument(
        "--checkpoint",
        type=Path,
        help="resume from this file if it exists, and save to it at the end",
    )
    args = parser.parse_args()

    done = 0
    if args.checkpoint and args.checkpoint.exists():
        done = sb.load_checkpoint(args.checkpoint, model, optimizer).step
    while done < args.steps:
        value = step()
        done += 1
        print(f"step {done:4}  {measure} {value:8.4f}  {sb.digest_all(model.parameters())}")
    if args.checkpoint:
        sb.save_checkpoint(args.checkpoint, model, optimizer, step=done)
