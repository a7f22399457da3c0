"""Embeddings. Looking rows up only moves them, and is left to PyTorch."""

from typing import Any

import torch

from .._library import Tensor, call, require
from .._table import floats, override
from .reductions import shrink_to_norm


@floats("embedding_dense_backward")
def embedding_backward(g: Tensor, ids: Tensor, rows: int, padding: int, by_count: bool) -> Tensor:
    terms = g.reshape(ids.numel(), g.shape[-1])
    result = call("scatter", (terms, ids.reshape(-1)), (rows, by_count))  # a sum, or a mean
    if padding >= 0:
        result[padding].zero_()
    return result


@floats("embedding_renorm_", as_given=(0,))
def embedding_renorm(weight: Tensor, ids: Tensor, most: float, order: float) -> Tensor:
    used = torch.unique(ids).long()
    rows = shrink_to_norm(weight[used].float(), order, 1, most)
    return weight.index_copy_(0, used, rows.to(weight.dtype))


@override("embedding_bag embedding_bag.padding_idx")
def embedding_bag(weight: Tensor, ids: Tensor, offsets: Tensor, *options: Any) -> Any:
    """Rows are looked up, and then reduced. Of the four results only the first is for users."""
    defaults = (False, 0, False, None, False, None)
    by_count, mode, sparse, factors, has_end, padding = options + defaults[len(options) :]
    require(not sparse and ids.ndim == offsets.ndim == 1 and weight.ndim == 2, "bad arguments")
    require(len(offsets) > has_end - 1 and (not len(offsets) or offsets[0] == 0), "bad offsets")
    count, places = len(offsets) - has_end, torch.arange(len(ids), device=ids.device)
    bags = torch.bucketize(places, offsets.long().contiguous(), right=True) - 1
    used = bags < count if padding is None else (bags < count) & (ids != padding % len(weight))
    rows = torch.embedding(weight, ids[used], -1, by_count).float()
    rows = rows if factors is None else rows * factors[used, None].float()
    index, start = bags[used, None].expand_as(rows), rows.new_zeros(count, weight.shape[1])
    how = ("sum", "mean", "amax")[mode]
    result = start.scatter_reduce(0, index, rows, how, include_self=False).to(weight.dtype)
    return result, *(bags.new_empty(0) for _ in range(3))
