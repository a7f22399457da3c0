"""The sum of a matrix: whole, along its rows and down its columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import samebits as sb

from ..machine import Array, normal
from ..operations import Row


def _matrix(rows: int, columns: int, random: np.random.Generator) -> list[Array]:
    return [normal(random, rows, columns)]


def rows() -> Iterator[Row]:
    for m, n in ((1024, 1024), (8192, 768)):
        for name, axis in (("whole", None), ("rows", 1), ("columns", 0)):
            yield Row(
                f"sum {m}x{n} {name}",
                partial(_matrix, m, n),
                partial(sb.sum, axis=axis),
                [partial(torch.sum, dim=axis)],
            )
