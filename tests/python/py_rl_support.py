"""Random arguments for the RL scans, and their definitions as float64 loops over one row."""

import inspect
from dataclasses import dataclass

import numpy as np
import pytest
from py_support import assert_same_bits

from samebits import rl

FLAGS = {"terminateds", "truncateds", "dones", "episode_starts", "last_done", "mask"}
PER_ACTION = {"action_probs_target", "next_action_probs_target", "next_q_values_all"}
PER_ROW = {"last_value", "seed_values", "last_done"}

allows_retrace_warning = pytest.mark.filterwarnings("ignore:compute_retrace is weighting")


@dataclass(frozen=True)
class Scan:
    """A function, and the optional arrays that it is given."""

    function: object
    extras: tuple = ()
    boundary: str | None = None

    def __str__(self):
        return "-".join([self.function.__name__, *self.extras, *filter(None, [self.boundary])])

    def __call__(self, arguments, **more):
        """The results, always as a tuple."""
        result = self.function(**arguments | more)
        return result if isinstance(result, tuple) else (result,)

    def draw(self, seed, *shape, rate=0.15, actions=3):
        """Keyword arguments for arrays of `shape`, whose last axis is time."""
        rng = np.random.default_rng(seed)
        numbers = {"gamma": 0.97, "lambda_": 0.9, "rho_bar": 1.5, "c_bar": 0.8, "n": 4}
        numbers["boundary"] = self.boundary
        arguments = {}
        for name, parameter in inspect.signature(self.function).parameters.items():
            if name in numbers:
                arguments[name] = numbers[name]
            elif name in self.extras or parameter.default is parameter.empty:
                arguments[name] = _draw_array(rng, name, shape, rate, actions)
        return arguments


def _draw_array(rng, name, shape, rate, actions):
    shape = shape[:-1] if name in PER_ROW else (*shape, actions) if name in PER_ACTION else shape
    if name == "actions":
        return rng.integers(actions, size=shape)
    if name in FLAGS:
        return np.asarray(rng.random(shape) < rate)
    values = rng.uniform(0.1, 0.6, shape) if "probs" in name else rng.standard_normal(shape)
    return np.asarray(values, np.float32)


_SUCCESSORS = [(), ("truncateds", "bootstrap_values"), ("truncateds", "last_value")]
_WITH_NEXT = [*_SUCCESSORS, ("truncateds", "next_values")]
SCANS = [
    *(Scan(rl.compute_gae, extras) for extras in _WITH_NEXT),
    *(Scan(rl.compute_vtrace, extras) for extras in _WITH_NEXT),
    *(Scan(rl.compute_lambda_returns, extras) for extras in _SUCCESSORS),
    *(Scan(rl.compute_discounted_returns, extras) for extras in _SUCCESSORS),
    Scan(rl.compute_retrace),
    Scan(rl.compute_retrace, ("next_action_probs_target",)),
    Scan(rl.compute_n_step_returns, ("truncateds",)),
    Scan(rl.compute_eligibility_traces),
    Scan(rl.compute_eligibility_traces, ("seed_values",)),
    Scan(rl.compute_episodic_prefix_sum, ("seed_values",), "ends_at"),
    Scan(rl.compute_episodic_prefix_sum, ("seed_values",), "starts_at"),
    Scan(rl.terminateds_from_starts),
]
every_scan = pytest.mark.parametrize("scan", SCANS, ids=str)


def arrays_of(arguments):
    return {name: x for name, x in arguments.items() if isinstance(x, np.ndarray)}


def map_arrays(function, arguments):
    return arguments | {name: function(x) for name, x in arrays_of(arguments).items()}


def map_steps(function, arguments):
    """The same, for the arrays that have a time axis."""
    steps = {name: x for name, x in arrays_of(arguments).items() if name not in PER_ROW}
    return arguments | map_arrays(function, steps)


def row_of(arguments, row):
    return map_arrays(lambda x: x[row, ...], arguments)


def assert_all_same_bits(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        assert_same_bits(one, other)


def reference(scan, arguments):
    """The results for `[N, T]` arrays, by the definitions in docs/rl.md."""
    wide = map_arrays(lambda x: x if x.dtype.kind == "i" else x.astype(np.float64), arguments)
    rows = len(next(iter(arrays_of(arguments).values())))
    results = [_LOOPS[scan.function](**row_of(wide, row)) for row in range(rows)]
    return tuple(np.stack(each) for each in zip(*results, strict=True))


class _Episodes:
    """One row's flags as factors, and its successors' values."""

    def __init__(
        self, terminateds, truncateds=0, bootstrap_values=None, last_value=0, next_values=None
    ):
        self.alive = 1 - terminateds
        self.u = truncateds * self.alive
        self.k = self.alive - self.u
        self.b = bootstrap_values
        if self.b is None:
            self.b = np.append(np.zeros(len(terminateds) - 1), last_value)
        self.open = np.append(self.u[:-1], 1) == 1
        if next_values is not None:
            self.b = next_values
        self.next_values = next_values

    def next(self, x):
        return np.where(self.open, self.b, np.roll(x, -1))

    def next_value(self, values):
        return self.next(values) if self.next_values is None else self.next_values


def _backward(terms, factors, after=0.0):
    result = np.empty(len(terms))
    for t in reversed(range(len(terms))):
        after = result[t] = terms[t] + factors[t] * after
    return result


def _gae(rewards, values, gamma, lambda_, **ends):
    e = _Episodes(**ends)
    deltas = rewards + gamma * e.alive * e.next_value(values) - values
    return (_backward(deltas, gamma * lambda_ * e.k),)


def _vtrace(log_pi_target, log_pi_behavior, values, rewards, gamma, rho_bar, c_bar, **ends):
    e, w = _Episodes(**ends), np.exp(log_pi_target - log_pi_behavior)

    def error(following):
        return np.minimum(w, rho_bar) * (rewards + gamma * e.alive * following - values)

    targets = values + _backward(error(e.next_value(values)), gamma * np.minimum(w, c_bar) * e.k)
    return targets, error(e.next(targets))


def _retrace(
    action_probs_target,
    action_probs_behavior,
    q_values,
    next_q_values_all,
    actions,
    rewards,
    gamma,
    lambda_,
    c_bar,
    rho_bar,
    next_action_probs_target=None,
    **ends,
):
    e, published = _Episodes(**ends), next_action_probs_target is not None
    w = action_probs_target[np.arange(len(actions)), actions] / action_probs_behavior
    policy = next_action_probs_target if published else action_probs_target
    expected = (policy * next_q_values_all).sum(-1)
    next_c = np.roll(lambda_ * np.minimum(w, c_bar), -1)
    deltas = rewards + gamma * e.alive * expected - q_values
    targets = q_values + _backward(deltas, gamma * e.k * next_c)
    following = np.append(targets[1:], 0)
    if published:
        following = np.where(e.open, expected, following)
    return targets, np.minimum(w, rho_bar) * (rewards + gamma * e.alive * following - q_values)


def _lambda_returns(rewards, next_values, gamma, lambda_, **ends):
    e = _Episodes(**ends)
    terms = rewards + gamma * (e.k * (1 - lambda_) * next_values + e.u * e.b)
    return (_backward(terms, gamma * lambda_ * e.k, e.b[-1]),)


def _discounted_returns(rewards, gamma, **ends):
    e = _Episodes(**ends)
    return (_backward(rewards + gamma * e.u * e.b, gamma * e.k, e.b[-1]),)


def _n_step_returns(rewards, next_values, gamma, n, **ends):
    e, result = _Episodes(**ends), np.empty(len(rewards))
    for t in range(len(rewards)):
        end = t
        while end + 1 < min(t + n, len(rewards)) and e.k[end]:
            end += 1
        terms = [*rewards[t : end + 1], e.alive[end] * next_values[end]]
        result[t] = sum(gamma**i * term for i, term in enumerate(terms))
    return (result,)


def _forward(terms, resets, decay, seed):
    return (_backward(terms[::-1], decay * (1 - resets[::-1]), seed)[::-1],)


def _traces(gradients, dones, gamma, lambda_, seed_values=0):
    return _forward(gradients, np.append(0, dones[:-1]), gamma * lambda_, seed_values)


def _prefix_sum(inputs, dones, boundary, seed_values=0):
    resets = dones if boundary == "starts_at" else np.append(0, dones[:-1])
    return _forward(inputs, resets, 1, seed_values)


def _from_starts(episode_starts, last_done):
    return (np.append(episode_starts[1:], last_done),)


_LOOPS = {
    rl.compute_gae: _gae,
    rl.compute_vtrace: _vtrace,
    rl.compute_retrace: _retrace,
    rl.compute_lambda_returns: _lambda_returns,
    rl.compute_discounted_returns: _discounted_returns,
    rl.compute_n_step_returns: _n_step_returns,
    rl.compute_eligibility_traces: _traces,
    rl.compute_episodic_prefix_sum: _prefix_sum,
    rl.terminateds_from_starts: _from_starts,
}
