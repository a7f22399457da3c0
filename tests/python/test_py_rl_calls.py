"""Calling samebits.rl: signatures, tensors, `out`, empty arrays, errors and the one warning."""

import inspect
import tracemalloc

import numpy as np
import pytest
from py_rl_support import (
    FLAGS,
    SCANS,
    Scan,
    allows_retrace_warning,
    arrays_of,
    assert_all_same_bits,
    every_scan,
    map_arrays,
    map_steps,
)
from py_support import LAYOUTS, assert_same_bits, run_python

from samebits import rl

pytestmark = allows_retrace_warning

RL_TRITON = {
    "compute_gae": "rewards, values, terminateds, truncateds=None, gamma=0.99, lambda_=0.95, "
    "bootstrap_values=None, last_value=None",
    "compute_vtrace": "log_pi_target, log_pi_behavior, values, rewards, terminateds, "
    "truncateds=None, gamma=0.99, rho_bar=1.0, c_bar=1.0, bootstrap_values=None, last_value=None",
    "compute_retrace": "action_probs_target, action_probs_behavior, q_values, next_q_values_all, "
    "actions, rewards, terminateds, truncateds, gamma, lambda_=1.0, c_bar=1.0, rho_bar=1.0",
    "compute_lambda_returns": "rewards, next_values, terminateds, truncateds=None, gamma=0.99, "
    "lambda_=0.95, bootstrap_values=None",
    "compute_discounted_returns": "rewards, terminateds, truncateds=None, gamma=0.99, "
    "bootstrap_values=None",
    "compute_eligibility_traces": "gradients, dones, gamma, lambda_, seed_values=None",
    "compute_episodic_prefix_sum": "inputs, dones, seed_values=None, boundary='ends_at'",
}


def signature_of(name):
    parameters = inspect.signature(getattr(rl, name)).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


def as_out(buffers):
    return buffers[0] if len(buffers) == 1 else tuple(buffers)


def refuses(name):
    return pytest.raises(ValueError, match=rf"\b{name}\b")


@pytest.mark.parametrize("name", RL_TRITON)
def test_the_signatures_are_rl_tritons_and_then_keywords(name):
    assert signature_of(name).startswith(f"({RL_TRITON[name]}, *, ")
    assert signature_of(name).endswith("mask=None, time_axis=-1, out=None)")


@every_scan
def test_tensors_give_tensors_without_gradients(scan):
    torch = pytest.importorskip("torch")
    arguments = scan.draw(1, 5, 9)
    tensors = map_arrays(lambda x: torch.tensor(x, requires_grad=x.dtype.kind == "f"), arguments)
    results = scan(tensors)
    assert all(isinstance(x, torch.Tensor) and not x.requires_grad for x in results)
    assert_all_same_bits(results, scan(arguments))
    buffers = [torch.empty(9, 5).T for _ in results]
    assert all(a is b for a, b in zip(scan(tensors, out=as_out(buffers)), buffers, strict=True))
    assert_all_same_bits(buffers, scan(arguments))


@every_scan
def test_out_is_written_and_returned(scan):
    arguments = scan.draw(2, 19, 21)
    expected = scan(arguments)
    for layout in LAYOUTS.values():
        buffers = [layout(np.full_like(x, 7)) for x in expected]
        results = scan(arguments, out=as_out(buffers))
        assert all(a is b for a, b in zip(results, buffers, strict=True))
        assert_all_same_bits([x.astype(np.float32) for x in buffers], expected)


@every_scan
def test_out_may_be_an_input(scan):
    arguments = map_arrays(np.float32, scan.draw(3, 19, 21))
    expected = scan(arguments)
    buffers = [x for x in arrays_of(arguments).values() if x.ndim == 2][: len(expected)]
    assert_all_same_bits(scan(arguments, out=as_out(buffers)), expected)


def test_one_output_of_a_pair_may_be_left_out():
    scan = Scan(rl.compute_vtrace)
    arguments, buffer = scan.draw(4, 3, 5), np.empty((3, 5), np.float32)
    results = scan(arguments, out=(None, buffer))
    assert results[1] is buffer
    assert_all_same_bits(results, scan(arguments))
    with pytest.raises(TypeError, match="out must be a pair"):
        scan(arguments, out=buffer)


@every_scan
def test_inputs_are_not_changed(scan):
    arguments = scan.draw(5, 19, 21, rate=0.5) | {"mask": np.tri(19, 21, dtype=np.float32)}
    before = {name: x.tobytes() for name, x in arrays_of(arguments).items()}
    results = scan(arguments)
    assert {name: x.tobytes() for name, x in arrays_of(arguments).items()} == before
    assert all(x.flags.c_contiguous and x.flags.writeable for x in results)
    read_only = map_arrays(lambda x: np.broadcast_to(x, x.shape), arguments)
    assert_all_same_bits(scan(read_only), results)


@every_scan
def test_neither_layout_is_copied_by_python(scan):
    arguments = scan.draw(6, 256, 256)
    buffers = as_out(scan(arguments))
    transposed = map_steps(lambda x: x.swapaxes(0, 1), arguments)
    tracemalloc.start()
    try:
        scan(arguments, out=buffers)
        scan(transposed, out=buffers, time_axis=0)
        assert tracemalloc.get_traced_memory()[1] < 256 * 256 // 2
    finally:
        tracemalloc.stop()


@every_scan
@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (0, 0), (0,), (2, 0, 3)])
def test_empty_arrays_give_empty_results(scan, shape):
    for result in scan(scan.draw(7, *shape)):
        assert_same_bits(result, np.empty(shape, np.float32))


@every_scan
def test_a_wrong_shape_is_named(scan):
    arguments = scan.draw(8, 4, 6) | {"mask": np.ones((4, 6))}
    for name, x in arrays_of(arguments).items():
        for wrong in (x[:-1], x[:1], np.stack([x, x])):
            with refuses(name):
                scan(arguments | {name: wrong})
    with refuses("out"):
        scan(arguments, out=as_out([x.T.copy() for x in scan(arguments)]))


@every_scan
def test_a_number_out_of_range_is_named(scan):
    arguments = scan.draw(9, 4, 6) | {"time_axis": -1}
    fractions, bars = [-1e-300, 1 + 1e-12, np.nan, np.inf], [-1, np.nan]
    wrong = {"gamma": fractions, "lambda_": fractions, "rho_bar": bars, "c_bar": bars}
    wrong |= {"n": [0, -1], "time_axis": [2, -3, 2**70], "boundary": ["end_at", None]}
    for name in wrong.keys() & arguments.keys():
        for value in wrong[name]:
            with refuses(name):
                scan(arguments | {name: value})


@every_scan
@pytest.mark.parametrize("value", [0.5, 2, -1, np.nan, 2**32])
def test_a_flag_that_is_not_0_or_1_is_named(scan, value):
    arguments = scan.draw(10, 19, 21) | {"mask": np.ones((19, 21))}
    for name in FLAGS & arguments.keys():
        for position in (0, 17, -1):
            flags = arguments[name].astype(type(value))
            flags.flat[position] = value
            with refuses(name):
                scan(arguments | {name: flags})


@pytest.mark.parametrize("value", [-1, 3, 2**32, 0.5, np.nan])
def test_an_action_out_of_range_is_named(value):
    scan = Scan(rl.compute_retrace)
    arguments = scan.draw(11, 19, 21)
    actions = arguments["actions"].astype(type(value))
    actions[-1, -1] = value
    with refuses("actions"):
        scan(arguments, actions=actions)


@pytest.mark.parametrize("scan", [s for s in SCANS if "last_value" in s.extras], ids=str)
def test_two_successors_are_refused(scan):
    with refuses("bootstrap_values and last_value"):
        scan(scan.draw(12, 4, 6), bootstrap_values=np.zeros((4, 6)))


def test_retrace_warns_once_at_the_callers_line_and_only_without_the_keyword():
    code = """
import sys, warnings
warnings.simplefilter("always")
p, x = np.ones((1, 1, 1)), np.zeros((1, 1))
arguments = (p, x + 1, x, p, x, x, x, x, 0.9)
sb.rl.compute_retrace(*arguments, next_action_probs_target=p)
print("so far", file=sys.stderr)
for _ in range(3):
    sb.rl.compute_retrace(*arguments)
"""
    done = run_python(code)
    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith("so far\n<string>:")
    assert done.stderr.count("UserWarning") == done.stderr.count("next_action_probs_target") == 1


def test_one_buffer_for_two_results_is_refused():
    x, buffer = np.zeros((2, 3), np.float32), np.empty((2, 3), np.float32)
    with pytest.raises(ValueError, match="out is the same for two results"):
        rl.compute_vtrace(x, x, x, x, x, out=(buffer, buffer))


def test_arguments_of_the_wrong_type_are_named():
    x = np.zeros((2, 3), np.float32)
    for name, job in {
        "n": lambda: rl.compute_n_step_returns(x, x, x, n=3.0),
        "time_axis": lambda: rl.compute_gae(x, x, x, time_axis=None),
        "group_size": lambda: rl.compute_group_advantages(x, 3.0),
        "rewards": lambda: rl.compute_leave_one_out_advantages(None),
    }.items():
        with pytest.raises(TypeError, match=f"^{name} "):
            job()


def test_an_outlier_in_first_place_costs_normalize_no_accuracy():
    x = np.random.default_rng(0).standard_normal(100_000, dtype=np.float32)
    x[0] = 1000
    exact = (x - x.mean(dtype=np.float64)) / x.std(dtype=np.float64, ddof=1)
    assert np.median(np.abs(rl.normalize(x) - exact)) < 1e-7
