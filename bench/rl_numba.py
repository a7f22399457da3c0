"""The RL scans as sequential Numba loops: float32, branch-free, an environment at a time.

Every loop takes its inputs in the order of `bench.rl.SCANS`, then its outputs. Numba removes the
tests on `u is None` when it compiles, and unsigned indices spare it the check for negative ones.
"""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from numba import prange

from .machine import Array
from .rl_settings import ACTIONS, GAMMA, LAMBDA

Maybe = Array | None
ZERO, ONE, G, L = np.float32(0), np.float32(1), np.float32(GAMMA), np.float32(LAMBDA)


def gae(r: Array, v: Array, d: Array, u: Maybe, b: Maybe, out: Array) -> None:
    for i in prange(r.shape[0]):
        a, after = ZERO, ZERO if b is None else b[i, -1]
        for step in range(r.shape[1] - 1, -1, -1):
            t = np.uint64(step)
            keep = alive = ONE - d[i, t]
            if u is not None and b is not None:
                keep *= ONE - u[i, t]
                after += u[i, t] * (b[i, t] - after)
            out[i, t] = a = (r[i, t] + G * alive * after - v[i, t]) + (G * L * keep) * a
            after = v[i, t]


def vtrace(
    pi: Array, mu: Array, v: Array, r: Array, d: Array, u: Maybe, b: Maybe, s: Array, a: Array
) -> None:
    for i in prange(r.shape[0]):
        total = ZERO
        v_after = s_after = ZERO if b is None else b[i, -1]
        for step in range(r.shape[1] - 1, -1, -1):
            t = np.uint64(step)
            keep = alive = ONE - d[i, t]
            if u is not None and b is not None:
                keep *= ONE - u[i, t]
                v_after += u[i, t] * (b[i, t] - v_after)
                s_after += u[i, t] * (b[i, t] - s_after)
            w = min(np.exp(pi[i, t] - mu[i, t]), ONE)
            total = w * (r[i, t] + G * alive * v_after - v[i, t]) + (G * w * keep) * total
            a[i, t] = w * (r[i, t] + G * alive * s_after - v[i, t])
            v_after = v[i, t]
            s[i, t] = s_after = v_after + total


def retrace(
    p: Array,
    mu: Array,
    q: Array,
    q_next: Array,
    action: Array,
    r: Array,
    d: Array,
    u: Maybe,
    s: Array,
    a: Array,
) -> None:
    for i in prange(r.shape[0]):
        total = s_after = w_after = ZERO
        for step in range(r.shape[1] - 1, -1, -1):
            t = np.uint64(step)
            keep = alive = ONE - d[i, t]
            if u is not None:
                keep *= ONE - u[i, t]
            expected = ZERO
            for x in range(ACTIONS):
                expected += p[i, t, x] * q_next[i, t, x]
            w = min(p[i, t, np.uint64(action[i, t])] / mu[i, t], ONE)
            total = (r[i, t] + G * alive * expected - q[i, t]) + (G * L * keep * w_after) * total
            a[i, t] = w * (r[i, t] + G * alive * s_after - q[i, t])
            s[i, t] = s_after = q[i, t] + total
            w_after = w


def lambda_returns(r: Array, v_next: Array, d: Array, u: Maybe, b: Maybe, out: Array) -> None:
    for i in prange(r.shape[0]):
        g = ZERO if b is None else b[i, -1]
        for step in range(r.shape[1] - 1, -1, -1):
            t = np.uint64(step)
            keep, x = ONE - d[i, t], r[i, t]
            if u is not None and b is not None:
                x += G * keep * u[i, t] * b[i, t]
                keep *= ONE - u[i, t]
            out[i, t] = g = (x + G * (ONE - L) * keep * v_next[i, t]) + (G * L * keep) * g


def discounted_returns(r: Array, d: Array, u: Maybe, b: Maybe, out: Array) -> None:
    for i in prange(r.shape[0]):
        g = ZERO if b is None else b[i, -1]
        for step in range(r.shape[1] - 1, -1, -1):
            t = np.uint64(step)
            keep, x = ONE - d[i, t], r[i, t]
            if u is not None and b is not None:
                x += G * keep * u[i, t] * b[i, t]
                keep *= ONE - u[i, t]
            out[i, t] = g = x + (G * keep) * g


def eligibility_traces(x: Array, d: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        z = decay = ZERO
        for t in range(x.shape[1]):
            out[i, t] = z = x[i, t] + decay * z
            decay = G * L * (ONE - d[i, t])


def episodic_prefix_sum(x: Array, d: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        total = keep = ZERO
        for t in range(x.shape[1]):
            out[i, t] = total = x[i, t] + keep * total
            keep = ONE - d[i, t]


@cache
def compiled(name: str, parallel: bool) -> Callable[..., None]:
    options = {"parallel": parallel, "fastmath": {"contract"}, "error_model": "numpy"}
    loop: Callable[..., None] = numba.njit(**options)(globals()[name])
    return loop
