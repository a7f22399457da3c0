"""The elementary functions and activations, against PyTorch and float64."""

import re
import runpy
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from checkout import ROOT
from py_grad_support import check_accuracy, run_ours, run_torch

import samebits as sb

NAMES = ["exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "erf", "erfc", "sigmoid"]
UNARY = {name: (getattr(sb, name), getattr(torch, name)) for name in NAMES}
UNARY |= {
    name: (getattr(sb, name), getattr(F, name))
    for name in ("silu", "softplus", "gelu", "elu", "leaky_relu")
}
UNARY["gelu_tanh"] = tuple(partial(f, approximate="tanh") for f in UNARY["gelu"])


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def floats(*values):
    return np.array(values, np.float32)


def assert_same_corners(ours, theirs, *inputs):
    pairs = zip(run_ours(ours, inputs), run_torch(theirs, inputs, torch.float32), strict=True)
    for actual, expected in pairs:
        np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=1e-44)


@pytest.mark.parametrize("scale", [1e-3, 1, 8])
@pytest.mark.parametrize("name", UNARY)
def test_accuracy(name, scale):
    x = normal(40, 125) * scale
    if name in ("log", "log1p"):
        x = np.abs(x) if name == "log" or scale >= 1 else x
    check_accuracy(*UNARY[name], x)


@pytest.mark.parametrize("exponent", [-2.0, -1.0, -0.5, 0.5, 1.0, 2.0, 3.0, 4.0, 7.25])
def test_accuracy_of_a_constant_power(exponent):
    x = normal(5000) if exponent.is_integer() else np.abs(normal(5000))
    check_accuracy(sb.pow, torch.pow, x, exponent)


def test_accuracy_of_second_operands():
    x, b = normal(60, 50), normal(50, seed=1)
    check_accuracy(sb.pow, torch.pow, np.abs(x) + 0.1, b)
    check_accuracy(sb.leaky_relu, F.prelu, x, b)
    check_accuracy(sb.elu, lambda x, alpha: torch.where(x > 0, x, alpha * x.expm1()), x, b)


@pytest.mark.parametrize("name", UNARY)
def test_corners_are_pytorchs(name):
    x = floats(0, -0.0, 1e-40, -1e-40, 1, -1, 200, -200)
    if "gelu" not in name:
        x = np.append(x, floats(np.inf, -np.inf))
    assert_same_corners(*UNARY[name], x)
    assert UNARY[name][0](-floats(np.nan)).view(np.uint32) == 0x7FC00000


def test_corners_of_pow_are_pytorchs():
    values = floats(0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, np.inf, -np.inf, np.nan)
    assert_same_corners(sb.pow, torch.pow, *(x.ravel() for x in np.meshgrid(values, values)))


def test_simple_powers_are_exact():
    x = np.abs(normal(1000))
    for exponent, expected in {0: x / x, 1: x, 2: x * x, 0.5: np.sqrt(x), -1: 1 / x}.items():
        np.testing.assert_array_equal(sb.pow(x, exponent), expected)
    n = np.arange(-149, 128)
    np.testing.assert_array_equal(sb.pow(2, n), 2.0**n)


def test_the_negative_tails_keep_their_digits():
    x = np.linspace(-10, -1, 1000, dtype=np.float32)
    wide = x.astype(np.float64)
    inner = np.sqrt(8 / np.pi) * (wide + 0.044715 * wide**3)
    cdf = torch.erfc(torch.from_numpy(-wide / np.sqrt(2))).numpy() / 2
    slope = cdf + wide * np.exp(-wide * wide / 2) / np.sqrt(2 * np.pi)
    leaf = sb.Tensor(x, requires_grad=True)
    y = sb.gelu(leaf)
    y.backward(np.ones_like(x))
    np.testing.assert_allclose(y.numpy(), wide * cdf, rtol=1e-6)
    np.testing.assert_allclose(leaf.grad.numpy(), slope, rtol=2e-6)
    np.testing.assert_allclose(sb.gelu(x, "tanh"), wide / (1 + np.exp(-inner)), rtol=2e-5)
    np.testing.assert_allclose(sb.silu(8 * x), 8 * wide / (1 + np.exp(-8 * wide)), rtol=5e-7)


@pytest.mark.parametrize("approximate", ["none", "tanh"])
def test_gelu_reaches_its_limits(approximate):
    x = sb.Tensor(floats(-np.inf, -3e38, 3e38, np.inf), requires_grad=True)
    y = sb.gelu(x, approximate)
    y.backward(np.ones(4))
    assert y.numpy().tobytes() == floats(-0.0, -0.0, 3e38, np.inf).tobytes()
    assert x.grad.numpy().tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy, sb.Tensor])
def test_the_result_is_of_the_inputs_kind(kind):
    x = normal(3, 5)
    for function in (sb.tanh, sb.gelu, sb.elu, partial(sb.pow, b=4)):
        result = function(kind(x))
        assert type(result) is type(kind(x))
        assert sb.digest(result) == sb.digest(function(x))


def test_out_may_be_the_input():
    x = np.append(normal(100), -floats(np.nan, np.inf))
    for function in (sb.log, sb.gelu, sb.leaky_relu):
        y = x.copy()
        assert function(y, out=y) is y
        assert y.tobytes() == function(x).tobytes()


def test_errors_name_the_cause():
    x = normal(2, 3)
    with pytest.raises(ValueError, match="approximate is 'erf'"):
        sb.gelu(x, approximate="erf")
    with pytest.raises(ValueError, match="leaky_relu: slope has shape"):
        sb.leaky_relu(x, normal(4))
    with pytest.raises(ValueError, match="shape"):
        sb.exp(x, out=normal(3, 2))
    with pytest.raises(TypeError, match="real numbers"):
        sb.log(x.astype(np.complex64))


def test_the_script_gives_the_headers_coefficients(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    script = runpy.run_path(str(ROOT / "tools/coefficients.py"))
    for header, tables in script["HEADERS"].items():
        text = re.sub(r"\s+", " ", (ROOT / f"src/math/{header}.h").read_text())
        for table in tables().values():
            assert ", ".join(map(script["literal"], table)) + "}" in text, header
