"""Layer, RMS and batch normalisation."""

from operator import index
from typing import Any

import numpy as np

from . import _core, _torch
from ._arrays import Array, Out, call


def layer_norm(
    x: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
    *,
    axis_count: int = 0,
    out: Out | None = None,
) -> Any:
    """(x - mean) / sqrt(variance + eps) * weight + bias, over the last `axis_count` axes.

    By default those are as many as weight has, or else bias, or else one.
    """
    return call("layer_norm", (x, weight, bias), (eps, index(axis_count)), (out,))


def rms_norm(
    x: Array,
    weight: Array | None = None,
    eps: float = 1e-6,
    *,
    axis_count: int = 0,
    out: Out | None = None,
) -> Any:
    """x / sqrt(mean(x * x) + eps) * weight, over the last axes as in `layer_norm`."""
    return call("rms_norm", (x, weight), (eps, index(axis_count)), (out,))


def _updatable(name: str, x: Array | None) -> Array | None:
    if isinstance(x, np.ndarray):
        if not x.flags.writeable:
            raise ValueError(f"batch_norm: {name} is read-only, but training updates it")
    elif not (x is None or isinstance(x, _core.TensorBase) or _torch.is_tensor(x)):
        raise TypeError(
            f"batch_norm: {name} is a {type(x).__name__}, but must be an array to be updated"
        )
    return x


def batch_norm(
    x: Array,
    running_mean: Array | None,
    running_var: Array | None,
    weight: Array | None = None,
    bias: Array | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    out: Out | None = None,
) -> Any:
    """Normalise each channel of x[N, C, ...] by the running statistics, or in training by its own.

    Training moves the running ones, if given, toward the batch's mean and unbiased variance by
    `momentum`, in place. They must then be writable float32 arrays.
    """
    inputs = (x, weight, bias, running_mean, running_var)
    if training and running_mean is not None:
        outs = (
            out,
            _updatable("running_mean", running_mean),
            _updatable("running_var", running_var),
        )
        return call("batch_norm_update", inputs, (eps, momentum), outs)[0]
    return call("batch_norm", inputs, (eps, momentum, bool(training)), (out,))
