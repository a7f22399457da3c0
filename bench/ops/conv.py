"""ResNet's convolutions at batch 8, with NCHW in and out and no bias, as it has them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

import samebits as sb

from ..machine import Array, normal
from ..operations import Row

BATCH = 8

# Kernel size, input channels, output channels, the input's height and width, stride.
SHAPES = [
    (3, 64, 64, 56, 1),
    (3, 128, 128, 28, 1),
    (3, 256, 256, 14, 1),
    (3, 512, 512, 7, 1),
    (3, 64, 128, 56, 2),
    (1, 64, 256, 56, 1),
    (1, 512, 128, 28, 1),
    (1, 1024, 256, 14, 1),
]


def _inputs(x: tuple[int, ...], weight: tuple[int, ...], rng: np.random.Generator) -> list[Array]:
    return [normal(rng, *x), normal(rng, *weight)]


def _onednn(x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int) -> torch.Tensor:
    """On one thread, conv2d gives 1x1 kernels to MKL's sgemm instead."""
    return torch.mkldnn_convolution(x, weight, None, [padding] * 2, [stride] * 2, [1, 1], 1)


def rows() -> Iterator[Row]:
    for kernel, channels, outputs, size, stride in SHAPES:
        name = f"conv {kernel}x{kernel} {channels}->{outputs} at {size}"
        options = {"stride": stride, "padding": kernel // 2}
        peers: list[Callable[..., Any]] = [partial(torch.nn.functional.conv2d, **options)]
        if kernel == 1 and torch.backends.mkldnn.is_available():
            peers.append(partial(_onednn, **options))
        yield Row(
            name + (f", stride {stride}" if stride > 1 else ""),
            partial(_inputs, (BATCH, channels, size, size), (outputs, channels, kernel, kernel)),
            partial(sb.conv2d, **options),
            peers,
        )
