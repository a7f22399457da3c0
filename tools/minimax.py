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


def denominator(x: Array, target: Array, top: int, bottom: int, scale: Array) -> list[float]:
    """The monic D, of degree `bottom`, of the best N / D that equals target[-1] at x = 0.

    Each round solves N - target D = 0 by least squares, weighted by the last round's D and by
    Lawson's rule. `fit` then finds the N that suits the rounded D.
    """
    reach = x.max()
    above = np.stack([(x / reach) ** p for p in range(1, top + 1)], axis=1)
    below = np.stack([(x / reach) ** p for p in range(1, bottom + 1)], axis=1)
    basis = np.hstack([above, -target[:, None] * below])
    weights, d = np.ones_like(x), np.ones_like(x)
    for step in range(300):
        root = np.sqrt(weights) / (scale * d)
        both = np.linalg.lstsq(basis * root[:, None], (target - target[-1]) * root, rcond=None)[0]
        d = 1 + below @ both[top:]
        if step >= 10:
            weights *= np.abs(((target[-1] + above @ both[:top]) / d - target) / scale)
            weights /= weights.max()
    coefficients = np.append(1, both[top:]) / reach ** np.arange(bottom + 1)
    return [rounded(c / coefficients[-1]) for c in coefficients]


def fit_ratio(
    x: Array, target: Array, top: int, bottom: int, scale: Array
) -> dict[str, list[float]]:
    """N and D, of degrees `top` and `bottom`, for nodes whose last is 0."""
    below = denominator(x, target, top, bottom, scale)
    d = np.asarray(np.polyval(below[::-1], x), dtype=np.float64)
    first = rounded(target[-1] * below[0])
    return {"N": [first, *fit(x, target * d - first, range(1, top + 1), scale * d)], "D": below}
