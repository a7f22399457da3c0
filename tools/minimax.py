"""Fits polynomials with float32 coefficients, for coefficients.py."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def nodes(low: float, high: float, count: int = 200) -> Array:
    """Points that crowd towards the ends, as a minimax fit's extremes do."""
    return (low + high) / 2 + (high - low) / 2 * np.cos(np.linspace(0, np.pi, count))


def each(function: Callable[[float], float], x: Array) -> Array:
    return np.array([function(value) for value in x])


def rounded(x: float) -> float:
    return float(np.float32(x))


def split(x: float) -> list[float]:
    """The nearest float32, and the nearest to what it leaves."""
    return [rounded(x), rounded(x - rounded(x))]


def minimax(basis: Array, target: Array) -> Array:
    """Lawson's reweighting turns least squares into a minimax fit."""
    weights = np.ones_like(target)
    for _ in range(300):
        root = np.sqrt(weights / weights.sum())
        fit = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights *= np.abs(basis @ fit - target)
        weights /= weights.max()
    return np.asarray(fit, dtype=np.float64)


def fit(x: Array, target: Array, powers: Sequence[int], scale: Array) -> list[float]:
    """The coefficients of the powers of x whose sum has the least worst error, over `scale`.

    They are rounded one at a time, lowest first, and the rest are fitted again to make up for it.
    """
    coefficients = []
    reach = np.abs(x).max()
    for i, power in enumerate(powers):
        basis = np.stack([(x / reach) ** p / scale for p in powers[i:]], axis=1)
        coefficients.append(rounded(minimax(basis, target / scale)[0] / reach**power))
        target = target - coefficients[-1] * x**power
    return coefficients
