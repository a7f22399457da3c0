"""exp, tanh and both forms of GELU."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F

import samebits as sb

from ..machine import Array, normal
from ..operations import Function, Row

SHAPES = [(1024, 1024), (8192, 768)]
FUNCTIONS: dict[str, tuple[Function, Function]] = {
    "exp": (sb.exp, torch.exp),
    "tanh": (sb.tanh, torch.tanh),
    "gelu": (sb.gelu, F.gelu),
    "gelu (tanh)": (partial(sb.gelu, approximate="tanh"), partial(F.gelu, approximate="tanh")),
}


def _inputs(shape: tuple[int, int], generator: np.random.Generator) -> list[Array]:
    return [normal(generator, *shape)]


def rows() -> Iterator[Row]:
    for name, (ours, theirs) in FUNCTIONS.items():
        for shape in SHAPES:
            yield Row(f"{name} {shape[0]}x{shape[1]}", partial(_inputs, shape), ours, [theirs])
