"""Normalised, group-relative and leave-one-out advantages."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from py_support import LAYOUTS, assert_same_bits, normal

from samebits import rl

GROUPED = [rl.compute_group_advantages, rl.compute_leave_one_out_advantages]
every_function = pytest.mark.parametrize("function", [rl.normalize, *GROUPED])


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=2e-6, atol=2e-6, equal_nan=False)


@pytest.mark.parametrize("count", [2, 33, 1025, 1_100_000])
@pytest.mark.parametrize("mean", [0, 1e4])
def test_normalize_against_float64(count, mean):
    x = normal(count, count) + np.float32(mean)
    wide = x.astype(np.float64)
    assert_close(rl.normalize(x), (wide - wide.mean()) / (wide.std(ddof=1) + 1e-8))
    assert_close(
        rl.normalize(x, eps=0.5, unbiased=False), (wide - wide.mean()) / (wide.std() + 0.5)
    )


def test_groups_against_float64():
    x = normal(1, 3, 40, 7)
    wide = x.astype(np.float64)
    centred = wide - wide.mean(-1, keepdims=True)
    deviation = wide.std(-1, ddof=1, keepdims=True)
    assert_close(rl.compute_group_advantages(x), centred / (deviation + 1e-6))
    assert_close(rl.compute_group_advantages(x, scale=False), centred)
    others = (wide.sum(-1, keepdims=True) - wide) / 6
    assert_close(rl.compute_leave_one_out_advantages(x), wide - others)


def test_against_torch():
    torch = pytest.importorskip("torch")
    x = torch.tensor(normal(2, 64, 8), requires_grad=True)
    mean, deviation = x.mean(1, keepdim=True), x.std(1, keepdim=True)
    for result, expected in [
        (rl.normalize(x), (x - x.mean()) / (x.std() + 1e-8)),
        (rl.compute_group_advantages(x), (x - mean) / (deviation + 1e-6)),
        (rl.compute_leave_one_out_advantages(x), x - (x.sum(1, keepdim=True) - x) / 7),
    ]:
        assert not result.requires_grad
        torch.testing.assert_close(result, expected.detach())


@every_function
@pytest.mark.parametrize("rewards", [[0.35] * 7, [0.35], [3e38] * 2000, []])
def test_equal_rewards_give_zeros(function, rewards):
    assert_same_bits(function(rewards), np.zeros(len(rewards), np.float32))


def test_equal_rewards_give_zeros_without_eps():
    assert_same_bits(rl.normalize([0.35] * 7, eps=0), np.zeros(7, np.float32))


@pytest.mark.parametrize("function", GROUPED)
def test_a_group_alone_in_a_batch_or_in_a_flat_list(function):
    x = normal(3, 37, 6)
    x[20, 3] = np.nan
    whole = function(x)
    assert np.isnan(whole).sum() == 6
    assert_same_bits(np.stack([function(group) for group in x]), whole)
    assert_same_bits(function(x.ravel(), 6), whole.ravel())


@every_function
def test_a_mask_equals_deleting_the_elements(function):
    x, mask = normal(4, 5000), normal(5, 5000) > 0
    result = function(np.where(mask, x, np.nan), mask=mask)
    assert_same_bits(result[mask], function(x[mask]))
    assert not result[~mask].view(np.uint32).any()
    assert_same_bits(function(x, mask=np.zeros(5000)), np.zeros_like(x))


@every_function
def test_layouts_and_out(function):
    x = normal(6, 50, 41)
    expected = function(x)
    for layout in LAYOUTS.values():
        buffer = layout(x)
        assert_same_bits(function(buffer), expected)
        assert (buffer == x).all()
        assert function(buffer, out=buffer) is buffer
        assert_same_bits(buffer.astype(np.float32), expected)


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [
        *((f, "mask", value) for f in [rl.normalize, *GROUPED] for value in ([1] * 5, [0.5] * 6)),
        *((f, "group_size", value) for f in GROUPED for value in (0, -1, 4, 12, 2**70)),
        *((f, "eps", value) for f in (rl.normalize, GROUPED[0]) for value in (-1, np.nan)),
    ],
)
def test_a_bad_argument_is_named(function, name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        function(np.arange(6), **{name: value})
