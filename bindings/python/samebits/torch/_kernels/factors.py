"""QR, and what its gradient and multivariate normals need: triangular solving and Cholesky."""

import torch

from .._library import Tensor, call, require
from .._table import floats


def _less_product(c: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return c - call("matmul", (a, b), ())


def _check_square(x: Tensor) -> int:
    require(x.ndim >= 2 and x.shape[-1] == x.shape[-2], "the matrix must be square")
    return int(x.shape[-1])


def _by_columns(x: Tensor) -> Tensor:
    """LAPACK's layout, which PyTorch's results have."""
    return x.mT.contiguous().mT


@floats("linalg_qr")
def qr(x: Tensor, mode: str = "reduced") -> tuple[Tensor, Tensor]:
    require(mode in ("reduced", "complete", "r"), "there is no such mode")
    q, r = call("qr", (x,), (mode == "complete",))
    return x.new_empty(0) if mode == "r" else _by_columns(q), _by_columns(r)


@floats("linalg_solve_triangular", mixing="refuse")
def solve_triangular(
    a: Tensor, b: Tensor, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    """Substitution, a row at a time."""
    if not left:
        return _by_columns(solve_triangular(a.mT, b.mT, not upper, True, unitriangular).mT)
    n = _check_square(a)
    require(b.ndim >= 2 and b.shape[-2] == n, "the shapes differ")
    x = b.new_empty(*torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *b.shape[-2:])
    for i in range(n)[:: -1 if upper else 1]:
        own, known = slice(i, i + 1), slice(i + 1, n) if upper else slice(i)
        rest = _less_product(b[..., own, :], a[..., own, known], x[..., known, :])
        x[..., own, :] = rest if unitriangular else rest / a[..., own, own]
    return _by_columns(x)


@floats("linalg_cholesky_ex")
def cholesky(a: Tensor, upper: bool = False, check_errors: bool = False) -> tuple[Tensor, Tensor]:
    """A column at a time. The second result is the order of the first minor that fails, or 0."""
    n, a = _check_square(a), a.mT if upper else a
    lower, failed = a.new_zeros(a.shape), a.new_zeros(a.shape[:-2], dtype=torch.int32)
    for j in range(n):
        own = slice(j, j + 1)
        column = _less_product(a[..., j:, own], lower[..., j:, :j], lower[..., own, :j].mT)
        failed.masked_fill_((failed == 0) & ~(column[..., 0, 0] > 0), j + 1)
        lower[..., own, own] = root = column[..., :1, :].sqrt()
        lower[..., j + 1 :, own] = column[..., 1:, :] / root
    require(not (check_errors and failed.any()), "the matrix is not positive-definite")
    return _by_columns(lower.mT if upper else lower), failed
