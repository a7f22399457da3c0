"""samebits.fixed against Python's integers and detmatmul's published hashes."""

import hashlib
import inspect
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from py_support import (
    LAYOUTS,
    REAL_TYPES,
    assert_same_bits,
    needs_published,
    normal,
    published,
    seeded,
)

from samebits import fixed
from samebits.fixed.core import SCALE_FACTOR, cpu_reference

MAX, MIN = 2**63 - 1, -(2**63)
sides = st.integers(0, 5)
layouts = st.sampled_from(sorted(LAYOUTS))


def encode(x):
    values = [int(Fraction(value) * 65536) for value in x.ravel().tolist()]
    return np.array(values, object).reshape(x.shape)


def exact_sums(a, b):
    return (
        a.astype(object) @ b.astype(object) if a.shape[1] else np.zeros((len(a), b.shape[1]), int)
    )


def fits(values):
    return all(MIN <= value <= MAX for value in values.flat)


def wrapped(values):
    return (values - MIN) % 2**64 + MIN


def finish(sums, relu=False, wrap=False):
    biased = sums.astype(object) + 32768
    out = ((wrapped(biased) if wrap else biased) >> 16).astype(np.int64)
    return np.maximum(out, 0) if relu else out


def decode(out):
    return out.astype(np.float32) / np.float32(65536)


def sha256(out):
    return hashlib.sha256(out.astype("<i8").tobytes()).hexdigest()


def draw_case(key):
    *sizes, kind, seed, relu = re.fullmatch(
        r"(\d+)x(\d+)x(\d+)_(\w+)_seed(\d+)_(\w+)", key
    ).groups()
    m, k, n = map(int, sizes)
    rng = np.random.default_rng(int(seed))
    draw = {
        "normal": rng.standard_normal,
        "odd_rect": rng.standard_normal,
        "tiny": lambda shape: rng.uniform(-1e-3, 1e-3, shape),
        "large": lambda shape: rng.uniform(-10, 10, shape),
        "neg_heavy": lambda shape: rng.uniform(-5, 1, shape),
        "zeros": np.zeros,
        "ones": np.ones,
    }[kind]
    return draw((m, k)).astype(np.float32), draw((k, n)).astype(np.float32), relu == "relu"


@needs_published
def test_the_31_published_hashes():
    runs = published()["runs"]
    ours = {key: fixed.spec_hash(*draw_case(key)) for key in runs[0]["hashes"]}
    assert len(ours) == 31
    assert [run["hashes"] for run in runs] == [ours] * len(runs)


def check_against_integers(a, b, relu, layout="c"):
    left, right = encode(a), encode(b)
    a, b = LAYOUTS[layout](a), LAYOUTS[layout](b)
    if not (fits(left) and fits(right)):
        with pytest.raises(OverflowError, match="encoding"):
            fixed.matmul(a, b, relu)
        return
    sums = exact_sums(left, right)
    result = fixed.matmul(a, b, relu, skip_overflow_check=True)
    assert_same_bits(result, decode(finish(sums, relu, wrap=True)))
    if fits(sums):
        assert_same_bits(fixed.matmul(a, b, relu), decode(finish(sums, relu)))
        assert fixed.spec_hash(a, b, relu) == sha256(finish(sums, relu))
    else:
        for function in (fixed.matmul, fixed.spec_hash):
            with pytest.raises(OverflowError, match="int64"):
                function(a, b, relu)


@seeded(120)
@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(0, 14), sides | st.sampled_from([64, 257]), st.integers(0, 35)),
    st.tuples(st.integers(-18, 32), st.integers(-18, 16)),
    st.sampled_from([np.float32, np.float64]),
    st.booleans(),
    layouts,
)
def test_any_size_and_magnitude(seed, sizes, exponents, dtype, relu, layout):
    (m, k, n), rng = sizes, np.random.default_rng(seed)
    a = (rng.standard_normal((m, k)) * 2.0 ** exponents[0]).astype(dtype)
    b = (rng.standard_normal((k, n)) * 2.0 ** exponents[1]).astype(dtype)
    check_against_integers(a, b, relu, layout)


@seeded(200)
@given(st.data(), sides, sides, sides, st.booleans())
def test_any_type_and_finite_value(data, m, k, n, relu):
    finite = {"allow_nan": False, "allow_infinity": False}
    a = data.draw(hnp.arrays(st.sampled_from(REAL_TYPES), (m, k), elements=finite))
    b = data.draw(hnp.arrays(np.float64, (k, n), elements=st.floats(-4, 4)))
    check_against_integers(a, b, relu)


@seeded(300)
@given(st.data(), sides, sides, sides, st.integers(0, 63), st.booleans())
def test_encoded_inputs(data, m, k, n, bits, relu):
    a = data.draw(hnp.arrays(np.int64, (m, k), elements=st.integers(-(2**bits), 2**bits - 1)))
    room = 2 ** (63 - bits)
    b = data.draw(hnp.arrays(np.int64, (k, n), elements=st.integers(-room, room - 1)))
    sums = exact_sums(a, b)
    if fits(sums):
        np.testing.assert_array_equal(cpu_reference(a, b, relu), finish(sums, relu), strict=True)
    else:
        with pytest.raises(OverflowError):
            cpu_reference(a, b, relu)


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ([MAX], [1]),
        ([MIN], [1]),
        ([MAX - 32767], [1]),
        ([MAX, MAX, MAX, MAX, 7 << 16], [MAX, MAX, -MAX, -MAX, 1]),
        ([2**53 + 1, -(2**53)], [65536, 65536]),
    ],
)
def test_only_the_whole_sum_must_fit(row, column):
    total = sum(x * y for x, y in zip(row, column, strict=True))
    assert cpu_reference([row], np.array([column]).T, 0).item() == (total + 32768) >> 16


@pytest.mark.parametrize(
    ("row", "column"),
    [([MAX, 1], [1, 1]), ([MIN, 1], [1, -1]), ([MIN], [-1]), ([MIN] * 4, [MIN] * 4)],
)
def test_a_sum_past_int64_overflows(row, column):
    with pytest.raises(OverflowError):
        cpu_reference([row], np.array([column]).T)


def test_encoding_truncates_without_narrowing():
    just_under = np.nextafter(1.0, 0)
    result = fixed.matmul([[just_under], [-just_under]], [[1]])
    assert (result.ravel() * SCALE_FACTOR).tolist() == [65535, -65535]


def test_halves_round_up_and_the_reference_defaults_to_relu():
    a = [[32767], [32768], [-32768], [-32769]]
    assert cpu_reference(a, [[1]], use_relu=0).ravel().tolist() == [0, 1, 0, -1]
    assert cpu_reference(a, [[1]]).ravel().tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_inputs_must_be_finite(bad):
    good, spoiled = normal(0, 2, 40, 40)
    spoiled[39, 38] = bad
    for skip in (False, True):
        with pytest.raises(ValueError, match=r"^b holds (NaN|infinity)"):
            fixed.matmul(good, spoiled, skip_overflow_check=skip)
    assert fixed.check_overflow(spoiled, good, verbose=False) is False


def test_bad_shapes_and_types():
    for function in (fixed.matmul, fixed.spec_hash, fixed.check_overflow):
        with pytest.raises(ValueError, match=r"\(2, 3\) and \(4, 5\)"):
            function(np.ones((2, 3)), np.ones((4, 5)))
        with pytest.raises(ValueError, match="two axes"):
            function(np.ones(3), np.ones((3, 5)))
    with pytest.raises(TypeError, match="must be integers"):
        cpu_reference([[1.5]], [[1]])


def test_verify_hash():
    a, b = normal(1, 2, 8, 8)
    right = sha256(finish(exact_sums(encode(a), encode(b))))
    assert fixed.verify_hash(a, b, right) is True
    assert fixed.verify_hash(a, b, expected_hash=right.upper(), force_cpu=True) is True
    assert fixed.verify_hash(a, b, right, use_relu=True) is False
    assert fixed.verify_hash(a, b, "") is False
    with pytest.raises(TypeError, match="expected_hash"):
        fixed.verify_hash(a, b, right.encode())


@seeded(100)
@given(st.integers(1, 2**40))
def test_safe_input_range(k):
    assert fixed.safe_input_range(k) == math.sqrt(MAX / (2.0 * k * 65536**2))


@pytest.mark.parametrize(
    ("k", "error"), [(0, ValueError), (-1, ValueError), (2**70, ValueError), ("4", TypeError)]
)
def test_safe_input_range_refuses(k, error):
    with pytest.raises(error):
        fixed.safe_input_range(k)


def test_check_overflow_at_its_edge(capsys):
    a = np.full((2, 1024), -fixed.safe_input_range(np.int64(1024)))
    assert fixed.check_overflow(a, a.T, verbose=False) is True
    assert capsys.readouterr().out == ""
    assert fixed.check_overflow(a, a.T * 1.000001, "inputs", "weights") is False
    assert re.search(r"risk.*inputs.*weights.*K = 1024", capsys.readouterr().out)
    assert fixed.check_overflow(np.ones((2, 0)), np.ones((0, 2))) is True
    assert "Safe" in capsys.readouterr().out


@pytest.mark.parametrize(
    "signature",
    [
        "matmul(A, B, use_relu=False, force_cpu=False, parallel_cpu=False, "
        "skip_overflow_check=False)",
        "spec_hash(A, B, use_relu=False, force_cpu=False)",
        "verify_hash(A, B, expected_hash, use_relu=False, force_cpu=False)",
        "cpu_reference(In, Weights, use_relu=1)",
        "safe_input_range(K)",
        "check_overflow(A, B, label_a='A', label_b='B', verbose=True)",
        "build_manifest(force_cpu=False, parallel_cpu=False, gpu_name='unknown', gpu_sm='N/A')",
        "save_manifest(manifest, path)",
        "load_manifest(path)",
        "merge_manifests(manifests)",
        "compare_manifests(manifest)",
    ],
    ids=lambda signature: signature.partition("(")[0],
)
def test_signatures_are_detmatmuls(signature):
    name = signature.partition("(")[0]
    parameters = inspect.signature(getattr(fixed, name)).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    assert f"{name}{inspect.Signature(bare)}" == signature
