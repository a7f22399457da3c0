"""Scatter over a million edges, a fifth of which reach one hub."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import samebits as sb

from ..machine import Array, normal
from ..operations import Function, Row

EDGES, FEATURES, NODES = 1_000_000, 64, 100_000


def _inputs(rng: np.random.Generator) -> list[Array]:
    index = rng.integers(0, NODES, EDGES)
    index[rng.permutation(EDGES)[: EDGES // 5]] = NODES // 3
    return [normal(rng, EDGES, FEATURES), index]


def _index_add(src: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    return src.new_zeros(NODES, FEATURES).index_add_(0, index, src)


def _scatter_add(src: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    return src.new_zeros(NODES, FEATURES).scatter_add_(0, index[:, None].expand_as(src), src)


def _scatter_reduce(reduce: str, src: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    zeros, spread = src.new_zeros(NODES, FEATURES), index[:, None].expand_as(src)
    return zeros.scatter_reduce_(0, spread, src, reduce, include_self=False)


def _divided(add: Function, src: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    total: torch.Tensor = add(src, index)
    return total.div_(torch.bincount(index, minlength=NODES).clamp_(min=1)[:, None])


def rows() -> Iterator[Row]:
    sums = [_index_add, _scatter_add]
    peers: dict[str, list[Function]] = {
        "sum": [*sums, partial(_scatter_reduce, "sum")],
        "mean": [*(partial(_divided, add) for add in sums), partial(_scatter_reduce, "mean")],
        "max": [partial(_scatter_reduce, "amax")],
    }
    for reduce in ("sum", "mean", "max"):
        ours = partial(sb.scatter, size=NODES, reduce=reduce)
        yield Row(f"scatter {reduce} 1Mx64", _inputs, ours, peers[reduce])
