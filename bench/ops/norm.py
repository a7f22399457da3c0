"""Softmax and the norms, with weights."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

import samebits as sb

from ..machine import Array, normal
from ..operations import Row

SHAPES = [(1024, 1024), (8192, 768)]


def _inputs(shape: tuple[int, int], parameters: int, rng: np.random.Generator) -> list[Array]:
    return [normal(rng, *shape), *(normal(rng, shape[1]) for _ in range(parameters))]


def _layer_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.layer_norm(x, weight.shape, weight, bias)


def _rms_norm(x: Any, weight: Any) -> Any:
    return functional.rms_norm(x, weight.shape, weight, 1e-6)


def _training(batch_norm: Any, convert: Any, channels: int) -> Any:
    """Batch norm in training mode, with running statistics of its own to update."""
    mean, var = convert(np.zeros(channels, np.float32)), convert(np.ones(channels, np.float32))
    return lambda x, weight, bias: batch_norm(x, mean, var, weight, bias, training=True)


def rows() -> Iterator[Row]:
    for shape in SHAPES:
        size, inputs = f"{shape[0]}x{shape[1]}", partial(_inputs, shape)
        yield Row(
            f"softmax {size}", partial(inputs, 0), sb.softmax, [partial(torch.softmax, dim=-1)]
        )
        yield Row(f"layer norm {size}", partial(inputs, 2), sb.layer_norm, [_layer_norm])
        yield Row(f"RMS norm {size}", partial(inputs, 1), sb.rms_norm, [_rms_norm])
        yield Row(
            f"batch norm {size}",
            partial(inputs, 2),
            _training(sb.batch_norm, sb.Tensor, shape[1]),
            [_training(functional.batch_norm, torch.tensor, shape[1])],
        )
