"""Picking elements by index. They keep their type and their bits."""

from operator import index as whole
from typing import Any

from ._arrays import Array, Out, call
from ._shapes import reshape

__all__ = ["embedding", "gather", "take"]


def take(x: Array, index: Array, axis: int | None = None, *, out: Out | None = None) -> Any:
    """NumPy's `take`, along an axis or else from the flattened array.

    `index` has any shape, and negative indices count from the end.
    """
    if axis is None:
        x, axis = reshape(x, -1), 0
    return call("take", (x, index), (whole(axis),), (out,))


def gather(x: Array, axis: int, index: Array, *, out: Out | None = None) -> Any:
    """PyTorch's `gather`: for axis 1, `result[i, j, k] = x[i, index[i, j, k], k]`."""
    return call("gather", (x, index), (whole(axis),), (out,))


def embedding(
    ids: Array, weight: Array, padding_idx: int | None = None, *, out: Out | None = None
) -> Any:
    """`weight[ids]`, where a negative id is an error. Row `padding_idx` gets a gradient of 0."""
    padding = (0, False) if padding_idx is None else (whole(padding_idx), True)
    return call("embedding", (ids, weight), padding, (out,))
