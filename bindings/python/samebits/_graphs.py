"""Reductions over the edges of a graph. Each destination takes its terms in the edges' order."""

from operator import index as whole
from typing import Any, Literal, TypeAlias, get_args

from ._arrays import Array, Out, call

Reduce: TypeAlias = Literal["sum", "mean", "max", "min"]
_REDUCTIONS = get_args(Reduce)


def _number(op: str, reduce: str) -> int:
    if reduce not in _REDUCTIONS:
        raise ValueError(f"{op}: reduce is {reduce!r}, but must be one of {_REDUCTIONS}")
    return _REDUCTIONS.index(reduce)


def scatter(
    src: Array, index: Array, size: int, reduce: Reduce = "sum", *, out: Out | None = None
) -> Any:
    """Reduce row e of `src` into row `index[e]` of a result with `size` rows.

    A row that nothing reaches is 0. Rows that tie for a max or a min share its gradient equally.
    """
    return call("scatter", (src, index), (whole(size), _number("scatter", reduce)), (out,))


def segment_softmax(src: Array, index: Array, size: int, *, out: Out | None = None) -> Any:
    """The softmax along axis 0, within each set of rows that have the same index below `size`."""
    return call("segment_softmax", (src, index), (whole(size),), (out,))


def aggregate(
    x: Array,
    edge_index: Array,
    size: int,
    weights: Array | None = None,
    reduce: Reduce = "sum",
    *,
    out: Out | None = None,
) -> Any:
    """`scatter(weights * x[edge_index[0]], edge_index[1], size, reduce)`, with no row per edge.

    `weights` is [edges], or [edges, heads] for `x` of [nodes, heads, ...].
    """
    params = (whole(size), _number("aggregate", reduce))
    return call("aggregate", (x, edge_index, weights), params, (out,))
