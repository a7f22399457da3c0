"""scaled_dot_product_attention, which PyTorch would hand to one of several kernels."""

import math
from typing import Any

import torch

from .._library import Tensor, as_type, require
from .._state import is_fixed_point
from .._table import override
from .._taped import taped


def _spelled_out(inputs: tuple[Tensor, ...], causal: bool, scale: float, p: float) -> Tensor:
    q, k, v, mask, bias = inputs
    if q.ndim > 2 and k.shape[-3] not in (1, q.shape[-3]):
        k, v = (x.repeat_interleave(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scores = (q * scale) @ k.transpose(-2, -1)
    if causal:
        before = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).tril()
        mask = before if mask is None else mask & before
    if mask is not None:
        hiding = q.new_zeros(mask.shape).masked_fill_(~mask, -math.inf)
        bias = hiding if bias is None else bias + hiding
    if bias is None:
        return torch.dropout(scores.softmax(-1), p, True) @ v
    is_blind = (bias == -math.inf).all(-1, keepdim=True)  # such a query gives zeros
    weights = (scores + bias.masked_fill(is_blind, 0)).softmax(-1)
    return (torch.dropout(weights, p, True) @ v).masked_fill(is_blind, 0)


def _broadcast(q: Tensor, k: Tensor, v: Tensor, grouped: bool) -> tuple[Tensor, ...]:
    """Gives all three the same batch axes, and k and v the same heads."""
    require(min(q.ndim, k.ndim, v.ndim) >= 2 + grouped, "there are too few axes")
    if grouped and k.shape[-3] != v.shape[-3]:
        k, v = (x.repeat_interleave(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    own = 3 if grouped else 2
    if q.shape[:-own] == k.shape[:-own] == v.shape[:-own]:
        return q, k, v
    batch = torch.broadcast_shapes(*(x.shape[:-own] for x in (q, k, v)))
    return tuple(x.expand(*batch, *x.shape[-own:]) for x in (q, k, v))


@override("scaled_dot_product_attention")
def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor = None,
    p: float = 0,
    causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    dtype = q.dtype
    require(dtype is k.dtype is v.dtype, "the types differ")
    require(mask is None or mask.dtype in (torch.bool, torch.float32, dtype), "bad mask type")
    q, k, v = _broadcast(q.float(), k.float(), v.float(), enable_gqa)
    hiding = (mask, None) if mask is None or mask.dtype is torch.bool else (None, mask.float())
    factor = 1 / math.sqrt(max(q.shape[-1], 1)) if scale is None else scale
    if p or is_fixed_point():
        return _spelled_out((q, k, v, *hiding), causal, factor, p).to(dtype)
    # PyTorch's causal mask starts from the top left corner.
    params = (causal, causal, 0, True, factor)
    spelled_out = lambda *inputs: _spelled_out(inputs, causal, factor, 0)  # noqa: E731
    return as_type(taped(("attention", params, spelled_out), q, k, v, *hiding), dtype)
