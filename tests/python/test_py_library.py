"""Rounding, the further functions, products, norms, placing and the private linear maps, against
NumPy and float64 PyTorch."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from py_grad_support import check_accuracy, run_ours, run_torch

import samebits as sb
from samebits._arrays import call

EDGES = np.float32(
    [0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 2.5, -3.5, 1e-40, 3e38, -3e38, np.inf, -np.inf, np.nan]
)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def assert_same(actual, expected):
    """The same type, and the same bits but for those of NaNs."""
    np.testing.assert_array_equal(actual, expected, strict=True)
    numbers = ~np.isnan(expected)
    assert (np.signbit(actual) == np.signbit(expected))[numbers].all()


def theirs(name):
    return getattr(torch, name, None) or getattr(F, name.replace("log_", "log"))


# A little over the worst errors that docs/numerics.md gives.
ULPS = {
    "exp2": 1, "log2": 0.6, "log10": 0.6, "tan": 3.6, "asin": 2.5, "acos": 2.5, "atan": 1.6,
    "sinh": 2, "cosh": 1.5, "asinh": 2, "acosh": 2, "atanh": 2.5, "logit": 3, "erfinv": 3,
    "log_sigmoid": 2, "lgamma": 3, "digamma": 3.5,
}  # fmt: skip


@pytest.mark.parametrize("name", ULPS)
def test_worst_error_and_special_cases(name):
    every = np.arange(0, 2**32, 100_003, dtype=np.uint64).astype(np.uint32).view(np.float32)
    x = np.concatenate([every, np.linspace(-9, 9, 30_001, dtype=np.float32), EDGES])
    if "gamma" in name:
        x = x[~(x < 0)]
    with np.errstate(all="ignore"):
        wide = torch.from_numpy(x.astype(np.float64))
        function = (lambda p: ((2 * p - 1) / (1 - p)).log1p()) if name == "logit" else theirs(name)
        exact = function(wide).numpy()
        if name == "logit":
            exact = np.where(x < 0.25, wide.logit().numpy(), exact)
        rounded = exact.astype(np.float32)
    actual, usual = getattr(sb, name)(x), np.isfinite(rounded) & (exact != 0)
    np.testing.assert_array_equal(actual[~usual], rounded[~usual])
    unit = np.ldexp(1.0, np.maximum(np.frexp(exact[usual])[1] - 24, -149))
    assert (np.abs(actual[usual] - exact[usual]) / unit).max() <= ULPS[name]


@pytest.mark.parametrize(
    "name", [*ULPS, "mish", "hardsigmoid", "hardswish", "rsqrt", "reciprocal", "square"]
)
def test_gradients_of_functions(name):
    x = normal(2000) * 3
    if name in ("asin", "acos", "atanh", "erfinv", "logit"):
        x = np.sin(x) * np.float32(0.9)
    if name in ("log2", "log10", "rsqrt", "logit", "acosh"):
        x = np.abs(x) + np.float32(name == "acosh")
    check_accuracy(getattr(sb, name), theirs(name), x, factor=4)


def test_gamma_functions_of_negative_numbers():
    x = np.append(-np.abs(normal(5000)) * 20, -np.arange(1, 5, dtype=np.float32))
    for name in ("lgamma", "digamma"):
        exact = theirs(name)(torch.from_numpy(x).double())
        np.testing.assert_allclose(getattr(sb, name)(x), exact, rtol=3e-6, atol=3e-6)


@pytest.mark.parametrize("name", ["atan2", "logaddexp", "xlogy", "fmod", "remainder"])
def test_functions_of_two(name):
    a, b = normal(40, 50) * 5, normal(50, seed=1)
    check_accuracy(getattr(sb, name), theirs(name), a, np.abs(b) if name == "xlogy" else b)
    if name in ("atan2", "logaddexp", "xlogy"):
        expected = theirs(name)(torch.from_numpy(EDGES)[:, None], torch.from_numpy(EDGES))
        actual = getattr(sb, name)(EDGES[:, None], EDGES)
        np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-44)


def test_whole_powers_are_exact():
    n = np.arange(-149, 128, dtype=np.float32)
    assert_same(sb.exp2(n), np.ldexp(np.float32(1), n.astype(int)))
    assert_same(sb.log2(sb.exp2(n)), n)
    assert_same(sb.log10(10 ** np.arange(11)), np.arange(11, dtype=np.float32))


def test_rounding_and_remainders_are_numpys():
    x = np.concatenate([EDGES, normal(60) * 9, normal(60, seed=1) * 2.0 ** np.arange(-120, 120, 4)])
    x = x.astype(np.float32)
    with np.errstate(all="ignore"):
        for name in ("floor", "ceil", "round", "trunc", "sign", "isnan", "isinf", "isfinite"):
            assert_same(getattr(sb, name)(x), getattr(np, name)(x))
        assert_same(sb.nan_to_num(x, nan=7), np.nan_to_num(x, nan=7))
        for name in ("fmod", "remainder"):
            assert_same(getattr(sb, name)(x[:, None], x), getattr(np, name)(x[:, None], x))
        exact = np.floor_divide(x[:, None].astype(np.float64), x).astype(np.float32)
    actual, small = sb.floor_divide(x[:, None], x), np.abs(exact) <= 2**24
    assert_same(actual[small], exact[small])
    np.testing.assert_allclose(actual, exact, rtol=2**-23)
    assert sb.floor_divide(1, 0.1) == 9


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64])
def test_integer_operations_are_numpys(dtype):
    a = np.array([0, 1, -1, 2, 7, -7, 100, np.iinfo(dtype).min, np.iinfo(dtype).max]).astype(dtype)
    a, b = a[:, None], np.array([0, 1, 2, 3, 7, 8, 31, 63, 64], dtype)
    with np.errstate(all="ignore"):
        for name in (
            "bitwise_and",
            "bitwise_or",
            "bitwise_xor",
            "left_shift",
            "right_shift",
            "fmod",
        ):
            assert_same(getattr(sb, name)(a, b), getattr(np, name)(a, b))
    assert_same(call("integer_pow", (a, b)), a**b)
    assert_same(sb.bitwise_not(a), ~a)
    assert_same(sb.bitwise_not(a > 0), a <= 0)
    assert_same(sb.prod(a[1:]), np.prod(a[1:].astype(np.int64)))
    assert sb.trunc_divide([7, -7, 7], [-2, 2, 0]).tolist() == [-3, -3, 0]


def test_steps_of_optimisers():
    x, a, b = normal(30, 20), normal(30, 20, seed=1), np.abs(normal(20, seed=2)) + np.float32(0.1)
    check_accuracy(sb.lerp, torch.lerp, x, a, b)
    check_accuracy(lambda *t: call("add_scaled", t), lambda x, a, v: x + v * a, x, a, b)
    check_accuracy(lambda *t: call("addcmul", t), lambda x, a, b, v: x + v * a * b, x, a, b, a)
    check_accuracy(lambda *t: call("addcdiv", t), lambda x, a, b, v: x + v * a / b, x, a, b, a)
    assert_same(sb.lerp(x, a, 1), a)


def test_products_with_zeros():
    x = 1 + normal(6, 40) / 4
    x[1, 5] = x[2, 0] = x[2, 9] = x[3, 39] = 0
    check_accuracy(lambda x: sb.cumprod(x, 1), lambda x: x.cumprod(1), x, factor=8)
    check_accuracy(lambda x: sb.prod(x, 1), lambda x: x.prod(1), x, factor=8)
    assert sb.prod(np.zeros((2, 0)), 1).tolist() == [1, 1]


@pytest.mark.parametrize("order", [2, 1, 0, np.inf, -np.inf, 3, 0.5, -1.5])
def test_vector_norm(order):
    x = normal(5, 7, 30)
    if order >= 1:
        x[:, 2] = 0
    check_accuracy(
        lambda x: sb.vector_norm(x, order, (0, 2)),
        lambda x: torch.linalg.vector_norm(x, order, (0, 2)),
        x,
        factor=4,
        backward=order != 0,
    )


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduce", ["sum", "prod", "amax", "amin", "mean"])
def test_scatter_reduce(reduce, include_self):
    index = np.random.default_rng(0).integers(0, 9, (4, 12))
    x, src = normal(5, 9), normal(4, 12, seed=1)
    src[0, :3] = src[1, 0] = 0 if reduce == "prod" else 0.5

    def function(scatter_reduce):
        return lambda x, i, src: scatter_reduce(x, 1, i, src, reduce, include_self=include_self)

    ours, peer = function(sb.scatter_reduce), function(torch.scatter_reduce)
    check_accuracy(ours, peer, x, index, src)
    whole = (x * 9).astype(np.int32), index, (src * 9).astype(np.int32)
    assert_same(ours(*whole), peer(*map(torch.from_numpy, whole)).numpy())


def test_placing_goes_in_order_and_may_be_in_place():
    index = np.random.default_rng(0).integers(0, 7, 200)
    for x in (normal(7, 33), np.zeros((7, 33), np.float32), -np.zeros((8, 33), np.float32)):
        src, expected = normal(200, 33), x.copy()
        np.add.at(expected, index, src)
        assert sb.index_add(x, 0, index, src, out=x) is x
        assert_same(x, expected)
    x = np.arange(4.0)
    assert sb.scatter_reduce(x, 0, [1, 2, 3, 1], x, "set", out=x).tolist() == [0, 3, 1, 2]


def test_positions():
    x = normal(2, 5, 4)
    for k in (-9, -1, 0, 2):
        assert_same(sb.triu(x, k), np.triu(x, k))
        assert_same(sb.tril(x > 0, k), np.tril(x > 0, k))
    for flags in (x > 0, x[:0], np.float32(np.nan), np.zeros(3)):
        assert_same(sb.argwhere(flags), np.argwhere(flags).astype(np.int64))
    for numbers in ((5,), (3, -9, -4), (2, 1), (2**53 - 3, 2**53)):
        assert_same(sb.arange(*numbers).numpy(), np.arange(*numbers, dtype=np.int64))
    np.testing.assert_allclose(sb.arange(1, 2, 0.1), np.arange(1, 2, 0.1), rtol=2e-7)
    for count in (0, 1, 2, 50):
        np.testing.assert_allclose(sb.linspace(1, 7.3, count), np.linspace(1, 7.3, count), 3e-7)


@pytest.mark.parametrize("shape", [(40, 25), (2, 9, 20), (6, 6)])
def test_qr(shape):
    for complete, scale in ((False, 1), (True, 1e25), (False, 1e-25)):
        x = normal(*shape) * np.float32(scale)
        q, r = call("qr", (x,), (complete,), (None, None))
        exact = np.linalg.qr(x.astype(np.float64), "complete" if complete else "reduced")
        np.testing.assert_allclose(q, exact[0], atol=1e-5)
        np.testing.assert_allclose(r, exact[1], atol=1e-5 * scale)


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("size", [7, 29])
def test_resize(size, mode, corners):
    antialias = size == 7 and not corners
    place = (0, 16, size - 1, 0) if corners else (0.5, 17, size, -0.5)
    params = (3, 4 + (mode == "bicubic"), size, *place, -0.5 if antialias else -0.75)
    check_accuracy(
        lambda x: call("resize", (x,), (*params, antialias, antialias)),
        lambda x: F.interpolate(x, (4, size), None, mode, corners, antialias=antialias),
        normal(2, 3, 4, 17),
    )


def test_nearest_resize():
    x = normal(2, 3, 5)
    ours = run_ours(lambda x: call("resize", (x,), (2, 0, 13, 0, 5, 13, 0, 0, 0, 0)), [x])
    peer = run_torch(lambda x: F.interpolate(x, 13), [x], torch.float32)
    assert_same(ours[0], peer[0])
    np.testing.assert_allclose(ours[1], peer[1], atol=1e-6)


def test_conv_transpose_and_group_norm():
    x, weight, bias = normal(2, 4, 5, 6), normal(4, 3, 3, 2), normal(6)
    check_accuracy(
        lambda *t: call("conv_transpose", t, (2, 3, 1, 2, 1, 0, 0, -2, 2)),
        lambda *t: F.conv_transpose2d(*t, (2, 3), (1, 0), (1, 2), 2, (1, 2)),
        *(x, weight, bias),
    )
    check_accuracy(
        lambda *t: call("group_norm", t, (2, 1e-5)),
        lambda x, weight, bias: F.group_norm(x, 2, weight, bias),
        *(x, bias[:4], bias[2:]),
    )


ONES = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda: sb.bitwise_and(ONES, 1), "must be an integer"),
        (lambda: sb.triu(ONES[0]), "at least 2 axes"),
        (lambda: sb.arange(0, 5, 0), "step must not be 0"),
        (lambda: sb.arange(0, np.inf), "must be finite"),
        (lambda: sb.arange(2**60), "the limit"),
        (lambda: sb.linspace(0, 1, -1), "must not be negative"),
        (lambda: sb.vector_norm(ONES, np.nan), "ord is NaN"),
        (lambda: sb.index_add(ONES, 0, [0, 2], ONES), "index"),
        (lambda: sb.index_add(ONES, 0, [0], ONES), "src has"),
        (lambda: sb.scatter_reduce(ONES, 0, [[-1]], 1, "sum"), "-1"),
        (lambda: sb.scatter_reduce(ONES, 0, [[0] * 4], 1, "sum"), "no longer"),
        (lambda: sb.scatter_reduce(ONES, 0, [[0]], 1, "median"), "median"),
        (lambda: call("resize", (ONES,), (1, 4, 2**40, 0, 1, 1, 0, 0, 0, 0)), "taps"),
        (lambda: call("resize", (ONES,), (1, 4, 5, 0, np.nan, 1, 0, 0, 0, 0)), "positions"),
        (lambda: call("group_norm", (ONES, None, None), (2, 0)), "groups divide"),
    ],
)
def test_refusals(function, words):
    with pytest.raises((ValueError, TypeError), match=words):
        function()
