"""Initialisers, with PyTorch's names and distributions.

Each fills a tensor or an array in place, even one that requires gradients, and returns it.
"""

import math
from typing import TypeVar

from .._arrays import Out, call
from ..random import Generator, _chosen

__all__ = [
    "calculate_gain",
    "constant_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]

_T = TypeVar("_T", bound=Out)


def _checked(tensor: _T) -> _T:
    if tensor is None:
        raise TypeError("tensor must not be None")
    return tensor


def _fill(op: str, tensor: _T, generator: Generator | None, *params: float) -> _T:
    _chosen(generator)._draw(f"init_{op}", (), (*params, 0), _checked(tensor))
    return tensor


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The gain that keeps the variance through this function. `param` is leaky ReLU's slope."""
    slope = 0.01 if param is None else param
    gains = dict.fromkeys(("linear", "conv1d", "conv2d", "sigmoid"), 1.0)
    gains.update(tanh=5 / 3, relu=math.sqrt(2), leaky_relu=math.sqrt(2 / (1 + slope * slope)))
    if nonlinearity not in gains:
        raise ValueError(f"nonlinearity is {nonlinearity!r}, but must be one of {', '.join(gains)}")
    return gains[nonlinearity]


def constant_(tensor: _T, val: float) -> _T:
    call("init_constant", (), (val, 0), (_checked(tensor),))
    return tensor


def zeros_(tensor: _T) -> _T:
    return constant_(tensor, 0)


def ones_(tensor: _T) -> _T:
    return constant_(tensor, 1)


def uniform_(tensor: _T, a: float = 0.0, b: float = 1.0, generator: Generator | None = None) -> _T:
    return _fill("uniform", tensor, generator, a, b)


def normal_(
    tensor: _T, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None
) -> _T:
    return _fill("normal", tensor, generator, mean, std)


def xavier_uniform_(tensor: _T, gain: float = 1.0, generator: Generator | None = None) -> _T:
    """Uniform, with the standard deviation gain * sqrt(2 / (fan in + fan out))."""
    return _fill("xavier_uniform", tensor, generator, gain)


def xavier_normal_(tensor: _T, gain: float = 1.0, generator: Generator | None = None) -> _T:
    """Normal, with the standard deviation gain * sqrt(2 / (fan in + fan out))."""
    return _fill("xavier_normal", tensor, generator, gain)


def _fan(mode: str) -> int:
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f"mode is {mode!r}, but must be 'fan_in' or 'fan_out'")
    return int(mode == "fan_out")


def kaiming_uniform_(
    tensor: _T,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> _T:
    """Uniform, with the standard deviation calculate_gain(nonlinearity, a) / sqrt(fan)."""
    return _fill("kaiming_uniform", tensor, generator, calculate_gain(nonlinearity, a), _fan(mode))


def kaiming_normal_(
    tensor: _T,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> _T:
    """Normal, with the standard deviation calculate_gain(nonlinearity, a) / sqrt(fan)."""
    return _fill("kaiming_normal", tensor, generator, calculate_gain(nonlinearity, a), _fan(mode))


def orthogonal_(tensor: _T, gain: float = 1.0, generator: Generator | None = None) -> _T:
    """gain times a matrix (out, fan in) whose rows, or else whose columns, are orthonormal."""
    return _fill("orthogonal", tensor, generator, gain)
