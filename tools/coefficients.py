"""Prints the coefficients of the headers in src/math, lowest power first.

`python tools/coefficients.py log` prints those of log.h alone.
"""

import sys
from collections.abc import Callable

import numpy as np
from minimax import fit, nodes

Tables = dict[str, list[float]]


def exp() -> Tables:
    """e^r = 1 + r + r^2 P(r)."""
    reach = np.log(2) / 2 * 1.0001
    r = nodes(-reach, reach, 4000)
    return {"P": fit(r, np.expm1(r) - r, range(2, 8), np.exp(r))}


def log() -> Tables:
    """log(1 + f) = f + f^2 P(f)."""
    f = nodes(-1 / 3, 1 / 3)
    return {"P": fit(f, np.log1p(f) - f, range(2, 11), np.log1p(f))}


def sincos() -> Tables:
    """sin r = r + r^3 S(r^2) and cos r = 1 + r^2 C(r^2)."""
    r = nodes(1e-3, np.pi / 4 * 1.01)
    return {
        "S": fit(r, np.sin(r) - r, (3, 5, 7), np.sin(r)),
        "C": fit(r, np.cos(r) - 1, (2, 4, 6, 8), np.cos(r)),
    }


HEADERS: dict[str, Callable[[], Tables]] = {f.__name__: f for f in (exp, log, sincos)}


def literal(x: float) -> str:
    fraction, exponent = x.hex().split("p")
    return f"{fraction.rstrip('0').rstrip('.')}p{int(exponent)}f" if x else "0"


if __name__ == "__main__":
    for header in sys.argv[1:] or HEADERS:
        for name, table in HEADERS[header]().items():
            print(f"{header}.h {name}: {', '.join(map(literal, table))}")
