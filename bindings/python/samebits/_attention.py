"""Attention and rotary position embedding."""

from operator import index
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np

from ._arrays import Array, Out, call


def _is_float(x: Any) -> bool:
    if isinstance(x, np.ndarray) or not hasattr(x, "dtype"):
        return bool(np.asarray(x).dtype.kind == "f")
    return "float" in str(x.dtype)


def _positive(name: str, number: SupportsIndex | None) -> int:
    """The library's 0 stands for None."""
    if number is not None and index(number) < 1:
        raise ValueError(f"{name} is {number}, but must be positive, or None")
    return 0 if number is None else index(number)


def _constant(name: str, number: SupportsFloat) -> SupportsFloat:
    if getattr(number, "requires_grad", False):
        raise ValueError(f"{name} requires gradients, but has none here: detach it")
    if isinstance(number, bool):  # PyTorch has is_causal where scale is
        raise TypeError(f"{name} is {number}, but must be a number")
    return number


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None = None,
    causal: bool = False,
    scale: SupportsFloat | None = None,
    *,
    bias: Array | None = None,
    window: SupportsIndex | None = None,
    top_left: bool = False,
    out: Out | None = None,
) -> Any:
    """softmax(q @ k.T * scale + bias) @ v on [batch, heads, time, dim], in linear memory.

    k and v may have fewer heads, and v its own dim. `scale` defaults to 1 / sqrt(dim). `mask` and
    `bias` broadcast to [batch, heads, queries, keys]; True is visible, and a float mask is a bias.
    `causal` aligns the last query with the last key, or under `top_left` the first with the first,
    as PyTorch does; with a `window`, a query then sees only that many keys.

    A masked key changes no bit, whatever it holds. A query that sees no key gives 0.
    """
    if mask is not None and _is_float(mask):
        if bias is not None:
            raise TypeError("attention: a float mask is a bias, so it can't come with another")
        mask, bias = None, mask
    sight = (bool(causal), bool(top_left), _positive("attention: window", window))
    scaling = (False, 0) if scale is None else (True, _constant("attention: scale", scale))
    return call("attention", (q, k, v, mask, bias), sight + scaling, (out,))


def rotary(
    x: Array,
    positions: Array | None = None,
    *,
    offset: SupportsIndex = 0,
    base: SupportsFloat = 10000.0,
    inv_freq: Array | None = None,
    rotary_dim: SupportsIndex | None = None,
    interleaved: bool = False,
    out: Out | None = None,
) -> Any:
    """Turn the pairs of x[..., time, dim] by angles that grow with each row's position.

    `positions` holds integers, as [time] or [batch, time]; the default is 0, 1, 2, ... `offset` is
    added to them. Only the first `rotary_dim` elements turn. Pair i is elements i and
    i + rotary_dim / 2, or 2i and 2i + 1 if `interleaved`. Its frequency is `inv_freq[i]`, or else
    base ** (-2i / rotary_dim).
    """
    if float(_constant("rotary: base", base)) == 0:
        raise ValueError("rotary: base is 0, but must be positive")
    params = (index(offset), _positive("rotary: rotary_dim", rotary_dim), base, bool(interleaved))
    return call("rotary", (x, positions, inv_freq), params, (out,))
