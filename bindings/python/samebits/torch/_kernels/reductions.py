"""Sums, means, deviations, norms and running sums."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch

from .._library import Number, Tensor, call, compute, require
from .._table import floats, override
from .._widening import Integers

Axes: TypeAlias = int | Sequence[int] | None


def over(x: Tensor, axes: Axes, keep: bool) -> tuple[int, ...]:
    """The list's parameters for a reduction. No axes means all, and a scalar has the axis 0."""
    if isinstance(axes, int):
        axes = (axes,)
    if not axes or (x.ndim == 0 and tuple(axes) in ((0,), (-1,))):
        return (keep, True, 0)
    return (keep, False, len(axes), *axes)


def reduce(op: str, x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    return call(op, (x,), over(x, axes, keep))


def _reducer(names: str, op: str, integers: Integers) -> None:
    @floats(names, integers, as_given=(0,))  # the library widens as it reads
    def kernel(x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
        return call(op, (x,), over(x, axes, keep))


_reducer("sum sum.dim_IntList", "sum", "own")
_reducer("prod prod.dim_int", "prod", "own")
_reducer("mean mean.dim", "mean", "pass")


@floats("logsumexp", integers="float")
def logsumexp(x: Tensor, axes: Axes, keep: bool = False) -> Tensor:
    return reduce("logsumexp", x, axes, keep)


@floats("nansum")
def nansum(x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    return reduce("sum", x.masked_fill(x.isnan(), 0), axes, keep)


@floats("trace")
def trace(x: Tensor) -> Tensor:
    require(x.ndim == 2, "x must be a matrix")
    return reduce("sum", x.diagonal())


def _deviation(op: str) -> None:
    def alone(
        x: Tensor, axes: Axes = None, correction: Any = None, keepdim: bool = False
    ) -> Tensor:
        return call(op, (x,), (1 if correction is None else correction, *over(x, axes, keepdim)))

    def with_mean(x: Tensor, axes: Axes = None, **options: Any) -> tuple[Tensor, Tensor]:
        return alone(x, axes, **options), reduce("mean", x, axes, options.get("keepdim", False))

    floats(f"{op}.correction")(alone)
    floats(f"{op}_mean.correction")(with_mean)


_deviation("var")
_deviation("std")


@floats("linalg_vector_norm norm.Scalar norm.ScalarOpt_dim norm.ScalarOpt_dtype")
@floats("norm.ScalarOpt_dim_dtype")
def vector_norm(
    x: Tensor, order: Number | None = 2, axes: Axes = None, keep: bool = False
) -> Tensor:
    return call("vector_norm", (x,), (2 if order is None else order, *over(x, axes, keep)))


@floats("linalg__powsum")
def sum_of_powers(x: Tensor, order: Number = 2, axes: Axes = None, keep: bool = False) -> Tensor:
    return reduce("sum", compute("pow", compute("abs", x), order), axes, keep)


def shrink_to_norm(x: Tensor, order: Number, axes: Axes, most: Number) -> Tensor:
    norm = vector_norm(x, order, axes, True)
    factor = compute("divide", most, compute("add", norm, 1e-7))
    return torch.where(norm > most, compute("multiply", x, factor), x)


@floats("renorm")
def renorm(x: Tensor, order: Number, axis: int, most: Number) -> Tensor:
    require(x.ndim > 1 and order > 0 and most >= 0 and -x.ndim <= axis < x.ndim, "bad arguments")
    return shrink_to_norm(x, order, [i for i in range(x.ndim) if i != axis % x.ndim], most)


@override("cdist")
def distances(a: Tensor, b: Tensor, order: float = 2, *_: int | None) -> Tensor:
    """From the differences, where PyTorch may expand the squares."""
    require(min(a.ndim, b.ndim) >= 2 and a.shape[-1] == b.shape[-1] and order >= 0, "bad arguments")
    differences = a.float().unsqueeze(-2) - b.float().unsqueeze(-3)
    return (
        torch.linalg.vector_norm(differences, order, -1).to(a.dtype)
        if a.shape[-1]
        else NotImplemented
    )


def _running(op: str) -> None:
    floats(op)(lambda x, axis: call(op, (torch.atleast_1d(x),), (axis,)).view(x.shape))


_running("cumsum")
_running("cumprod")
