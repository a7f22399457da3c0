"""Attention, against PyTorch's fused kernel."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from torch.nn.functional import scaled_dot_product_attention

import samebits as sb

from ..machine import Array, normal
from ..operations import Row


def _inputs(shape: tuple[int, ...], rng: np.random.Generator) -> list[Array]:
    return [normal(rng, *shape) for _ in "qkv"]


def _row(shape: tuple[int, ...], causal: bool) -> Row:
    return Row(
        f"{'causal ' * causal}attention {'x'.join(map(str, shape))}",
        partial(_inputs, shape),
        partial(sb.attention, causal=causal),
        [partial(scaled_dot_product_attention, is_causal=causal)],
    )


def rows() -> Iterator[Row]:
    for length in (128, 1024):
        for causal in (False, True):
            yield _row((1, 12, length, 64), causal)
    yield _row((8, 6, 256, 64), causal=True)
