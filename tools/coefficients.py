"""Prints the coefficients of the headers in src/math, lowest power first.

`python tools/coefficients.py log` prints those of log.h alone.
"""

import math
import sys
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from minimax import each, fit, fit_ratio, nodes, rounded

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


def exp2() -> Tables:
    """2^r = 1 + r P(r)."""
    r = nodes(-0.5, 0.5)
    return {"P": fit(r, 2**r - 1, range(1, 6), 2**r)}


def tanh() -> Tables:
    """tanh r = r + r^3 P(r^2)."""
    r = nodes(1e-3, 0.26)
    return {"P": fit(r, np.tanh(r) - r, (3, 5, 7), np.tanh(r))}


def erf() -> Tables:
    """erf a = a + a P(a^2) below 1, and 1 - 2^Q(a - 1) from there."""
    near, far = nodes(1e-3, 1), nodes(1, 4)
    value, rest = each(math.erf, near), each(math.erfc, far)
    return {
        "P": fit(near, value - near, range(1, 14, 2), value),
        "Q": fit(far - 1, np.log2(rest), range(7), 1 / rest),
    }


def erfc() -> Tables:
    """erfc a = exp(-a^2) / (1 + a (sqrt(pi) - N(a) / D(a)))."""
    a = nodes(0, 10.125)
    divisor = np.exp(-a * a) / each(math.erfc, a)
    slope = np.append((divisor[:-1] - 1) / a[:-1], 2 / np.sqrt(np.pi))
    return fit_ratio(a, rounded(np.sqrt(np.pi)) - slope, 3, 4, divisor / (a + 0.01))


def gelu() -> Tables:
    """erfc(a / sqrt 2) / 2 = 2^(32 - k a^2) N(a) / D(a), where k is log2(e) / 2 in float32."""
    a = nodes(0, 14.5)
    ratio = each(math.erfc, a / np.sqrt(2)) / 2 / 2 ** (32 - rounded(0.5 / np.log(2)) * a * a)
    tables = fit_ratio(a, ratio * 2**32, 4, 5, ratio * 2**32)
    return {"N": [c / 2**32 for c in tables["N"]], "D": tables["D"]}


def gelu_tanh() -> Tables:
    """For u = sqrt(2 / pi) (x + 0.044715 x^3): e^-2u = 2^(x W(x^2)), and 2u' = V(x^2)."""
    first, third = 2 * np.sqrt(2 / np.pi) * np.array([1, 0.044715])
    return {
        "W": [rounded(-first / np.log(2)), rounded(-third / np.log(2))],
        "V": [rounded(first), rounded(3 * third)],
    }


def power() -> Tables:
    """atanh z = z + z^3 (k + P(z^2)), where k is 1 / 3 in float32."""
    z = nodes(1e-3, 0.2)
    # The first coefficient shows atanh's last bit, which in NumPy depends on the processor.
    return {"P": fit(z, each(math.atanh, z) - z - rounded(1 / 3) * z**3, (3, 5, 7, 9), z)}


def angles() -> Tables:
    """atan t = t + t^3 P(t^2)."""
    t = nodes(1e-3, 1)
    return {"P": fit(t, np.arctan(t) - t, range(3, 20, 2), np.arctan(t))}


def digamma(x: float) -> float:
    y = x + 200
    series = math.log(y) - 1 / (2 * y) - 1 / (12 * y**2) + 1 / (120 * y**4)
    return math.fsum([series, *(-1 / (x + k) for k in range(200))])


def gamma() -> Tables:
    """lgamma(1 + t) = t P(t), lgamma(2 + t) = t Q(t), and digamma x = (x - its root) R(x - 1.5)."""
    t = nodes(-0.5, 0.5)
    first, second = each(math.lgamma, 1 + t) / t, each(math.lgamma, 2 + t) / t
    slope = each(digamma, 1.5 + t) / (1.5 + t - 1.4616321449683623)
    return {
        "P": fit(t, first, range(13), first),
        "Q": fit(t, second, range(9), second),
        "R": fit(t, slope, range(11), slope),
    }


def erfinv() -> Tables:
    """With w = -log(1 - x^2): erfinv x = x P(w - 2) below 4, and x Q(sqrt w - 3) from there."""

    def ratio(w: float) -> float:
        x = math.sqrt(-math.expm1(-w))
        return -NormalDist().inv_cdf(math.exp(-w) / (1 + x) / 2) / math.sqrt(2) / x

    w, root = nodes(1e-6, 4), nodes(2, 4)
    near, far = each(ratio, w), each(ratio, root * root)
    return {"P": fit(w - 2, near, range(9), near), "Q": fit(root - 3, far, range(11), far)}


HEADERS: dict[str, Callable[[], Tables]] = {
    f.__name__: f
    for f in (exp, exp2, log, sincos, tanh, erf, erfc, gelu, gelu_tanh, angles, gamma, erfinv)
} | {"pow": power}


def literal(x: float) -> str:
    fraction, exponent = x.hex().split("p")
    return f"{fraction.rstrip('0').rstrip('.')}p{int(exponent)}f" if x else "0"


if __name__ == "__main__":
    for header in sys.argv[1:] or HEADERS:
        for name, table in HEADERS[header]().items():
            print(f"{header}.h {name}: {', '.join(map(literal, table))}")
