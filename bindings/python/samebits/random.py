"""Random numbers that are the same on every machine, from Philox4x32-10.

The functions draw from `default_generator` unless they are given another. Its seed starts as 0.
"""

import math
import operator
import threading
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar

import numpy as np

from . import _shapes
from ._arrays import Array, Out, call
from ._shapes import Shape
from ._tensor import Tensor

__all__ = [
    "Generator",
    "categorical",
    "default_generator",
    "dropout",
    "integers",
    "manual_seed",
    "normal",
    "permutation",
    "rand",
    "randn",
    "seed",
    "uniform",
]

_T = TypeVar("_T")


def _in_range(name: str, value: SupportsIndex, least: int) -> int:
    number = operator.index(value)
    if not least <= number < least + 2**64:
        raise ValueError(f"{name} is {number}, but must be from {least} to {least + 2**64 - 1}")
    return number


def _halves(number: int) -> tuple[int, int]:
    return number & 0xFFFFFFFF, number >> 32 & 0xFFFFFFFF


class Generator:
    """A seed, and the number of the next stream: each draw uses one. Threads may share it."""

    def __init__(self, seed: SupportsIndex = 0, stream: SupportsIndex = 0) -> None:
        self._lock = threading.Lock()
        self.seed, self.stream = seed, stream

    @property
    def seed(self) -> int:
        return self._seed

    @seed.setter
    def seed(self, value: SupportsIndex) -> None:
        with self._lock:
            self._seed = _in_range("seed", value, 0)

    @property
    def stream(self) -> int:
        return self._stream

    @stream.setter
    def stream(self, value: SupportsIndex) -> None:
        with self._lock:
            self._stream = _in_range("stream", value, 0)

    def manual_seed(self, seed: SupportsIndex) -> "Generator":
        """Set the seed, and start again from stream 0."""
        with self._lock:
            self._seed, self._stream = _in_range("seed", seed, 0), 0
        return self

    def __repr__(self) -> str:
        return f"Generator(seed={self._seed}, stream={self._stream})"

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return type(self), (self._seed, self._stream)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Shape | None = None) -> Tensor:
        """float32 in [low, high)."""
        return self._new("uniform", (low, high), size, np.float32)

    def normal(self, loc: float = 0.0, scale: float = 1.0, size: Shape | None = None) -> Tensor:
        """float32 with this mean and standard deviation."""
        return self._new("normal", (loc, scale), size, np.float32)

    def integers(
        self, low: SupportsIndex, high: SupportsIndex | None = None, size: Shape | None = None
    ) -> Tensor:
        """int64 from low to high - 1, or with one bound from 0 to low - 1."""
        start, stop = (0, low) if high is None else (low, high)
        start, stop = _in_range("low", start, -(2**63)), _in_range("high", stop, -(2**63))
        return self._new("integers", (*_halves(start), *_halves(stop)), size, np.int64)

    def permutation(self, n: SupportsIndex) -> Tensor:
        """The numbers from 0 to n - 1, shuffled."""
        count = operator.index(n)
        out = _blank((max(count, 0),), np.int64)
        self._draw("permutation", (), (count,), out)
        return out

    def categorical(self, logits: Array) -> Any:
        """For logits (..., classes), an int64 class (...) with probabilities softmax(logits)."""
        return self._draw("categorical", (logits,), (), detach=True)

    def _new(self, op: str, params: tuple[float, ...], size: Shape | None, dtype: type) -> Tensor:
        shape = () if size is None else _shapes.integers(size)
        out = _blank(shape, dtype)
        self._draw(op, (), (*params, len(shape), *shape), out)
        return out

    def _draw(
        self,
        op: str,
        inputs: tuple[object, ...],
        params: tuple[float, ...],
        out: Out | None = None,
        detach: bool = False,
    ) -> Any:
        def step(seed: int, stream: int) -> tuple[Any, int]:
            numbers = (*_halves(seed), *_halves(stream), *params)
            return call(op, inputs, numbers, (out,), detach), (stream + 1) % 2**64

        return self._lend(step)

    def _lend(self, step: Callable[..., tuple[_T, int]], *arguments: object) -> _T:
        """`step(seed, stream, *arguments)` gives a result and the next stream."""
        with self._lock:
            result, self._stream = step(self._seed, self._stream, *arguments)
        return result


def _blank(shape: tuple[int, ...], dtype: type) -> Tensor:
    if any(size < 0 for size in shape):
        raise ValueError(f"size is {shape}, but must not be negative")
    if len(shape) > 16 or math.prod(filter(None, shape)) > 2**56:
        raise ValueError(f"size is {shape}, but the limits are 16 axes and 2^56 elements")
    return Tensor(np.broadcast_to(np.zeros((), dtype), shape))


default_generator = Generator()


def _chosen(generator: Generator | None) -> Generator:
    if generator is None:
        return default_generator
    if not isinstance(generator, Generator):
        raise TypeError(f"generator must be a samebits.random.Generator, not {type(generator)}")
    return generator


def seed(seed: SupportsIndex) -> Generator:
    """Restart the default generator with this seed, and return it."""
    return default_generator.manual_seed(seed)


manual_seed = seed


def uniform(
    low: float = 0.0,
    high: float = 1.0,
    size: Shape | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """float32 in [low, high)."""
    return _chosen(generator).uniform(low, high, size)


def normal(
    loc: float = 0.0,
    scale: float = 1.0,
    size: Shape | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """float32 with this mean and standard deviation."""
    return _chosen(generator).normal(loc, scale, size)


def rand(*size: Any, generator: Generator | None = None) -> Tensor:
    """`uniform(0, 1, size)`."""
    return _chosen(generator).uniform(size=size[0] if len(size) == 1 else size)


def randn(*size: Any, generator: Generator | None = None) -> Tensor:
    """`normal(0, 1, size)`."""
    return _chosen(generator).normal(size=size[0] if len(size) == 1 else size)


def integers(
    low: SupportsIndex,
    high: SupportsIndex | None = None,
    size: Shape | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """int64 from low to high - 1, or with one bound from 0 to low - 1."""
    return _chosen(generator).integers(low, high, size)


def permutation(n: SupportsIndex, *, generator: Generator | None = None) -> Tensor:
    """The numbers from 0 to n - 1, shuffled."""
    return _chosen(generator).permutation(n)


def categorical(logits: Array, *, generator: Generator | None = None) -> Any:
    """For logits (..., classes), an int64 class (...) with probabilities softmax(logits)."""
    return _chosen(generator).categorical(logits)


def dropout(
    x: Array, p: float = 0.5, training: bool = True, *, generator: Generator | None = None
) -> Any:
    """Each element is 0 with probability p, and otherwise x / (1 - p).

    With p = 0, or outside training, the result is x itself and nothing is drawn.
    """
    if not 0 <= p <= 1:
        raise ValueError(f"dropout: p is {p}, but must be from 0 to 1")
    return _chosen(generator)._draw("dropout", (x,), (p,)) if training and p else x
