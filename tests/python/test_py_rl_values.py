"""The RL scans' values: rl-triton's, hard cases, the definitions in float64, and identities."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from py_rl_support import Scan, allows_retrace_warning, every_scan, reference
from py_support import ROOT, assert_same_bits, normal, seeded

from samebits import rl

pytestmark = allows_retrace_warning

VECTORS = ROOT.parent / "shared" / "data" / "rl-vectors.json"
NO_VECTORS = pytest.mark.skip(reason=f"rl-triton's outputs are not at {VECTORS}")
CASES = json.loads(VECTORS.read_text())["cases"] if VECTORS.exists() else []
NAN = float("nan")

seeds = st.integers(0, 2**32 - 1)
shapes = st.tuples(st.integers(1, 20), st.integers(1, 70))
fractions = st.floats(0, 1)
rates = st.sampled_from([0, 0.05, 0.3, 1])
GAE = Scan(rl.compute_gae, ("truncateds", "bootstrap_values"))


def assert_close(actual, expected):
    """To float32's accuracy at the size of the largest partial sums."""
    assert_allclose(actual, expected, rtol=0, atol=4e-6 * max(np.abs(expected).max(), 5))


@pytest.mark.parametrize("kind", ["numpy", "torch"])
@pytest.mark.parametrize(
    "case", [pytest.param(c, id=c["name"]) for c in CASES] or [pytest.param({}, marks=NO_VECTORS)]
)
def test_rl_tritons_outputs(case, kind):
    convert = pytest.importorskip("torch").from_numpy if kind == "torch" else np.asarray
    arrays = {
        name: convert(np.array(case["args"][name], dtype)) for name, dtype in case["dtypes"].items()
    }
    results = Scan(getattr(rl, case["function"]))(case["args"] | arrays)
    for result, expected in zip(results, case["expected"], strict=True):
        wanted = convert(np.array(expected, np.float32))
        assert (type(result), result.dtype, result.shape) == (
            type(wanted),
            wanted.dtype,
            wanted.shape,
        )
        assert_allclose(result, wanted, rtol=1e-5, atol=1e-5, equal_nan=False)


def assert_is(actual, values):
    assert_same_bits(actual, np.array(values, np.float32))


def test_a_truncation_in_the_last_column_bootstraps_once():
    advantages = rl.compute_gae([[1, 1]], [[2, 2]], [[0, 0]], [[0, 1]], 0.5, 1, [[0, 10]])
    assert_is(advantages, [[2, 4]])


def test_termination_wins_over_truncation():
    assert_is(rl.compute_discounted_returns([[1]], [[1]], [[1]], 0.5, [[10]]), [[1]])
    assert_is(rl.compute_lambda_returns([[1]], [[7]], [[1]], [[1]], 0.5, 0.9, [[10]]), [[1]])


def test_the_value_after_a_termination_is_not_read():
    advantages = rl.compute_gae([[1, 1]], [[0.5, 0.5]], [[0, 1]], None, 1, 1, last_value=[NAN])
    assert_is(advantages, [[1.5, 0.5]])


def test_nan_stays_in_its_episode():
    returns = rl.compute_discounted_returns([[1, 1, NAN]], [[0, 1, 0]], gamma=0.5)
    assert_is(returns, [[1.5, 1, NAN]])


def test_integer_rewards_give_fractions():
    returns = rl.compute_discounted_returns(np.array([[1, 1, 1]]), [[0, 0, 1]], gamma=0.5)
    assert_is(returns, [[1.75, 1.5, 1]])


def test_masked_steps_do_not_discount():
    rewards, mask = [[0, 0, 0, 0, 0, 1]], [[1, 1, 0, 0, 1, 1]]
    returns = rl.compute_discounted_returns(rewards, [[0] * 6], gamma=0.5, mask=mask)
    assert_is(returns, [[0.125, 0.25, 0, 0, 0.5, 1]])


def test_retrace_weights_the_next_q_by_the_next_policy_only_when_given_it():
    policy, next_policy = [[[0.75, 0.25], [0.25, 0.75]]], [[[0.25, 0.75], [0.5, 0.5]]]
    steps = ([[0.75, 0.75]], [[6, 8]], [[[0, 8], [0, 0]]], [[0, 1]], [[0, 8]], [[0, 1]], None, 1)
    assert_is(rl.compute_retrace(policy, *steps, next_action_probs_target=next_policy)[0], [[6, 8]])
    assert_is(rl.compute_retrace(policy, *steps)[0], [[2, 8]])


@every_scan
@pytest.mark.parametrize(("shape", "rate"), [((1, 1), 0), ((19, 37), 0.2), ((3, 300), 0.01)])
def test_the_definitions_in_float64(scan, shape, rate):
    arguments = scan.draw(1, *shape, rate=rate)
    for actual, expected in zip(scan(arguments), reference(scan, arguments), strict=True):
        assert_close(actual, expected)


@seeded(60)
@given(seeds, shapes, rates, fractions)
def test_gae_at_lambda_1_is_the_return_minus_the_value(seed, shape, rate, gamma):
    arguments = GAE.draw(seed, *shape, rate=rate) | {"gamma": gamma}
    advantages = rl.compute_gae(**arguments | {"lambda_": 1})
    values = arguments.pop("values")
    del arguments["lambda_"]
    assert_close(advantages, rl.compute_discounted_returns(**arguments) - values)


@seeded(60)
@given(seeds, shapes, rates, fractions)
def test_on_policy_vtrace_is_the_lambda_1_return(seed, shape, rate, gamma):
    arguments = GAE.draw(seed, *shape, rate=rate) | {"gamma": gamma}
    values, log_pi = arguments.pop("values"), normal(seed, *shape)
    del arguments["lambda_"]
    targets, advantages = rl.compute_vtrace(log_pi, log_pi, values, **arguments)
    returns = rl.compute_lambda_returns(next_values=values, lambda_=1, **arguments)
    assert_close(targets, returns)
    assert_close(advantages, returns - values)
    assert_same_bits(targets, values + rl.compute_gae(values=values, lambda_=1, **arguments))


@seeded(60)
@given(seeds, shapes, rates, fractions, fractions)
def test_gae_plus_the_value_is_the_lambda_return(seed, shape, rate, gamma, lambda_):
    arguments = GAE.draw(seed, *shape, rate=rate) | {"gamma": gamma, "lambda_": lambda_}
    advantages, values = rl.compute_gae(**arguments), arguments.pop("values")
    following = np.concatenate([values[:, 1:], arguments["bootstrap_values"][:, -1:]], axis=1)
    assert_close(advantages + values, rl.compute_lambda_returns(next_values=following, **arguments))


@seeded(60)
@given(seeds, shapes, rates, fractions)
def test_n_step_returns_run_from_td_0_to_the_whole_return(seed, shape, rate, gamma):
    arguments = GAE.draw(seed, *shape, rate=rate) | {"gamma": gamma}
    following = arguments.pop("bootstrap_values")
    del arguments["values"], arguments["lambda_"]
    assert_same_bits(
        rl.compute_n_step_returns(next_values=following, n=10**9, **arguments),
        rl.compute_discounted_returns(bootstrap_values=following, **arguments),
    )
    assert_array_equal(
        rl.compute_n_step_returns(next_values=following, n=1, **arguments),
        rl.compute_lambda_returns(
            next_values=following, bootstrap_values=following, lambda_=0, **arguments
        ),
    )


def test_a_very_long_sequence():
    steps = 5_000_003
    ones, never = np.ones(steps, np.float32), np.zeros(steps, bool)
    count = np.arange(1, steps + 1, dtype=np.float32)
    assert_same_bits(rl.compute_episodic_prefix_sum(ones, never), count)
    assert_same_bits(rl.compute_gae(ones, ones, never, gamma=1, lambda_=1), count[::-1] - 1)
