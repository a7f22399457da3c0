"""Prints the coefficients of src/math/exp.h.

They minimise the relative error of 1 + r + c2 r^2 + ... + c7 r^7 on |r| <= ln(2) / 2. Lawson's
reweighting turns least squares into a minimax fit. Coefficients are rounded to float32 one at a
time, lowest first, and the rest are fitted again to make up for it.
"""

import numpy as np
from numpy.typing import NDArray

DEGREE = 7
REACH = np.log(2) / 2 * 1.0001


def minimax(basis: NDArray[np.float64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.ones_like(target)
    for _ in range(300):
        root = np.sqrt(weights / weights.sum())
        fit = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights *= np.abs(basis @ fit - target)
        weights /= weights.max()
    return np.asarray(fit, dtype=np.float64)


def main() -> None:
    r = REACH * np.cos(np.linspace(0, np.pi, 4000))
    remainder = np.expm1(r) - r
    for power in range(2, DEGREE + 1):
        basis = np.stack([r**p / np.exp(r) for p in range(power, DEGREE + 1)], axis=1)
        coefficient = float(np.float32(minimax(basis, remainder / np.exp(r))[0]))
        remainder -= coefficient * r**power
        print(f"c{power} = {coefficient.hex().replace('0000000p', 'p')}")


if __name__ == "__main__":
    main()
