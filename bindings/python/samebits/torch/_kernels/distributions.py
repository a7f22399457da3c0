"""Draws from other distributions, made of the library's uniform, normal and integer ones."""

import itertools
import math
from typing import Any

import torch

from .._library import FOREIGN, Tensor, call, compute, require, survey
from .._table import floats, raw
from .draws import Generator, Stream, filler, fresh, integers, later, next_stream, open_uniform
from .reductions import reduce

_WEIGHT_STEPS = 2.0**32  # how finely a draw with replacement divides a row's greatest weight


@filler("exponential_")
def exponential(x: Tensor, stream: Stream, rate: float = 1) -> Tensor:
    require(rate > 0, "the rate must be positive")
    return compute("divide", compute("log", open_uniform(x, stream)), -rate)


@filler("log_normal_")
def log_normal(x: Tensor, stream: Stream, mean: float = 1, std: float = 2) -> Tensor:
    require(std > 0, "std must be positive")
    return compute("exp", fresh("normal", x, stream, mean, std))


@filler("cauchy_")
def cauchy(x: Tensor, stream: Stream, median: float = 0, scale: float = 1) -> Tensor:
    require(scale > 0, "the scale must be positive")
    angle = compute("multiply", compute("subtract", open_uniform(x, stream), 0.5), math.pi)
    return compute("add_scaled", median, compute("tan", angle), scale)


@filler("geometric_", whole=True)
def geometric(x: Tensor, stream: Stream, p: float) -> Tensor:
    require(0 < p < 1, "p must be between 0 and 1")
    failure = compute("log1p", x.new_full((), -p, dtype=torch.float32))
    return compute("ceil", compute("divide", compute("log", open_uniform(x, stream)), failure))


@floats("normal.Tensor_float normal.float_Tensor normal.Tensor_Tensor")
def normal(mean: Any, std: Any = 1.0, generator: Generator = None) -> Tensor:
    require(torch.as_tensor(std >= 0).all(), "std can't be negative")
    like = torch.broadcast_tensors(*(x for x in (mean, std) if isinstance(x, torch.Tensor)))[0]
    return compute("add_scaled", mean, fresh("normal", like, next_stream(generator), 0, 1), std)


@raw("multinomial")
def multinomial(p: Tensor, count: int, replaces: bool = False, generator: Generator = None) -> Any:
    """float64 weights, which WeightedRandomSampler has, are rounded to float32."""
    if survey((p,)) & FOREIGN:
        return NotImplemented
    require(p.ndim in (1, 2) and p.is_floating_point() and count > 0, "bad arguments")
    p = p.float()
    greatest = reduce("max", p, -1, True)
    is_valid = (reduce("min", p, -1, True) >= 0) & (greatest > 0) & (greatest < math.inf)
    require(is_valid.all(), "weights must be finite, not negative, and not all zero")
    shares, stream = compute("divide", p, greatest), next_stream(generator)
    if not replaces and count > 1:  # the order in which exponential clocks ring
        return call("topk", (compute("divide", shares, exponential(p, stream)),), (count, -1, 1))[1]
    # In integers, so that long rows lose nothing.
    edges = call("cumsum", (compute("multiply", shares, _WEIGHT_STEPS).long(),), (-1,))
    words = integers(edges.new_empty(*p.shape[:-1], count), stream, 0, 2**63 - 1)
    return torch.searchsorted(edges, words % edges[..., -1:], right=True)


def _gamma(shape: Tensor, stream: Stream) -> Tensor:
    """Marsaglia and Tsang's method. An element takes its first round that is accepted."""
    require(((shape >= 0) & (shape < math.inf)).all(), "the shape must be finite, and at least 0")
    is_small = shape < 1
    d = torch.where(is_small, shape + 1, shape) - 1 / 3
    c, result, waiting = (9 * d).rsqrt(), torch.zeros_like(d), torch.ones_like(is_small)
    for turn in itertools.count(1, 2):
        z = fresh("normal", d, later(stream, turn), 0, 1)
        root = c * z
        log_v, v = 3 * root.log1p(), (1 + root) ** 3
        excess = root * (3 + root * (3 + root))  # v - 1, without cancelling
        bound = 0.5 * z * z + d * (log_v - excess)
        accepted = waiting & (open_uniform(d, later(stream, turn + 1)).log() < bound)
        result, waiting = torch.where(accepted, d * v, result), waiting & ~accepted
        if not waiting.any():
            break
    boosted = result * open_uniform(d, stream) ** shape.reciprocal()
    return torch.where(is_small, boosted, result).clamp(min=torch.finfo(torch.float32).tiny)


@floats("_standard_gamma")
def standard_gamma(shape: Tensor, generator: Generator = None) -> Tensor:
    return _gamma(shape, next_stream(generator))


@floats("_sample_dirichlet")
def dirichlet(shape: Tensor, generator: Generator = None) -> Tensor:
    parts = _gamma(shape, next_stream(generator))
    limits = torch.finfo(torch.float32)
    return (parts / reduce("sum", parts, -1, True)).clamp(limits.tiny, 1 - limits.eps / 2)
