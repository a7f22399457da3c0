"""Each micro-batch's own random numbers."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np
import torch

_SEEDS = 2**32  # PyTorch's CPU generator reads no more of a seed than this


def draw_seed() -> int:
    return int(torch.randint(_SEEDS, (), device="cpu"))


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators of PyTorch, Python and NumPy, and puts their states back."""
    states = torch.get_rng_state(), random.getstate(), np.random.get_state(legacy=False)
    try:
        for start in (torch.default_generator.manual_seed, random.seed, np.random.seed):
            start(seed % _SEEDS)
        yield
    finally:
        torch.set_rng_state(states[0])
        random.setstate(states[1])
        np.random.set_state(states[2])
