"""The RL scans as whole-array arithmetic around one linear recurrence, y[t] = x[t] + c[t] y[t+1].

`Loop` solves it with a NumPy loop over time, and `Doubling` in log2(T) steps for torch.compile.
"""

from typing import Any

import numpy as np
import torch

from .rl_settings import GAMMA, LAMBDA


class Scans:
    """The methods take their inputs in the order of `bench.rl.SCANS`."""

    library: Any

    def solve(self, x: Any, c: Any, forward: bool = False) -> Any:
        """Forward, the recurrence is y[t] = x[t] + c[t] y[t-1]."""
        raise NotImplementedError

    def take(self, probabilities: Any, actions: Any) -> Any:
        raise NotImplementedError

    def shifted(self, x: Any, by: int, edge: Any = None) -> Any:
        """x[t + by], with zeros or `edge` past the end."""
        edge = self.library.zeros_like(x[:, : abs(by)]) if edge is None else edge
        return self.library.concatenate([x[:, by:], edge] if by > 0 else [edge, x[:, :by]], axis=1)

    def successor(self, x: Any, u: Any, b: Any) -> Any:
        if u is None:
            return self.shifted(x, 1)
        return self.library.where(u != 0, b, self.shifted(x, 1, b[:, -1:]))

    def kept(self, d: Any, u: Any) -> Any:
        return 1 - d if u is None else (1 - d) * (1 - u)

    def gae(self, r: Any, v: Any, d: Any, u: Any, b: Any) -> Any:
        delta = r + GAMMA * (1 - d) * self.successor(v, u, b) - v
        return self.solve(delta, GAMMA * LAMBDA * self.kept(d, u))

    def vtrace(self, pi: Any, mu: Any, v: Any, r: Any, d: Any, u: Any, b: Any) -> Any:
        w = self.library.exp(pi - mu).clip(max=1)
        delta = w * (r + GAMMA * (1 - d) * self.successor(v, u, b) - v)
        s = v + self.solve(delta, GAMMA * w * self.kept(d, u))
        return s, w * (r + GAMMA * (1 - d) * self.successor(s, u, b) - v)

    def retrace(self, p: Any, mu: Any, q: Any, q_next: Any, a: Any, r: Any, d: Any, u: Any) -> Any:
        w = (self.take(p, a[:, :, None])[:, :, 0] / mu).clip(max=1)
        delta = r + GAMMA * (1 - d) * (p * q_next).sum(-1) - q
        s = q + self.solve(delta, GAMMA * LAMBDA * self.kept(d, u) * self.shifted(w, 1))
        return s, w * (r + GAMMA * (1 - d) * self.shifted(s, 1) - q)

    def bootstrapped(self, x: Any, c: Any, d: Any, u: Any, b: Any) -> Any:
        if u is not None:
            final = self.shifted(self.library.zeros_like(x), 1, c[:, -1:] * b[:, -1:])
            x = x + GAMMA * (1 - d) * u * b + final
        return self.solve(x, c)

    def lambda_returns(self, r: Any, v_next: Any, d: Any, u: Any, b: Any) -> Any:
        keep = GAMMA * self.kept(d, u)
        return self.bootstrapped(r + (1 - LAMBDA) * keep * v_next, LAMBDA * keep, d, u, b)

    def discounted_returns(self, r: Any, d: Any, u: Any, b: Any) -> Any:
        return self.bootstrapped(r, GAMMA * self.kept(d, u), d, u, b)

    def eligibility_traces(self, x: Any, d: Any) -> Any:
        return self.solve(x, GAMMA * LAMBDA * (1 - self.shifted(d, -1)), forward=True)

    def episodic_prefix_sum(self, x: Any, d: Any) -> Any:
        return self.solve(x, 1 - self.shifted(d, -1), forward=True)


class Loop(Scans):
    library = np

    def solve(self, x: Any, c: Any, forward: bool = False) -> Any:
        y, c = np.array(x.T, order="C"), np.ascontiguousarray(c.T)
        steps, step = range(len(y)), -1 if forward else 1
        for t in steps[1:] if forward else steps[-2::-1]:
            y[t] += c[t] * y[t + step]
        return y.T

    def take(self, probabilities: Any, actions: Any) -> Any:
        return np.take_along_axis(probabilities, actions, 2)


class Doubling(Scans):
    library = torch

    def solve(self, x: Any, c: Any, forward: bool = False) -> Any:
        reach = 1
        while reach < x.shape[1]:
            head, tail = slice(None, reach), slice(-reach, None)
            early, late = slice(None, -reach), slice(reach, None)
            to, source, kept = (late, early, head) if forward else (early, late, tail)
            xs = [x[:, to] + c[:, to] * x[:, source], x[:, kept]]
            cs = [c[:, to] * c[:, source], c[:, kept]]
            x, c = (torch.cat(parts[::-1] if forward else parts, 1) for parts in (xs, cs))
            reach *= 2
        return x

    def take(self, probabilities: Any, actions: Any) -> Any:
        return torch.gather(probabilities, 2, actions)
