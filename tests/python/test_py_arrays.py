"""What counts as an array, how it is rounded, and its digest."""

import array
import hashlib
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from py_support import LAYOUTS, REAL_TYPES, assert_same_bits, model_matmul, normal, seeded

import samebits as sb
from samebits import _arrays, _core

types = st.sampled_from(REAL_TYPES)
layouts = st.sampled_from(sorted(LAYOUTS))
ONE = np.ones((1, 1), np.float32)


@seeded(400)
@given(hnp.arrays(types, st.tuples(st.integers(0, 20), st.just(1))), layouts)
def test_every_real_type_is_rounded_to_float32(x, layout):
    assert_same_bits(sb.matmul(LAYOUTS[layout](x), ONE), model_matmul(x, ONE))


def test_wide_integers_are_rounded_once():
    x = np.array([[2**60 + 2**36 + 1]])  # through float64, this would become a tie
    for dtype in (np.int64, np.uint64):
        assert int(sb.matmul(x.astype(dtype), ONE).item()) == 2**60 + 2**37


def test_longdouble_is_rounded_once():
    info = np.finfo(np.longdouble)
    ties = np.array([1 + 2**-24, 1 + 3 * 2**-24, 2**-150, 2.0**128 - 2**103], np.longdouble)
    x = np.concatenate([ties, ties * (1 + info.eps), ties * (1 - info.eps)])
    x = np.concatenate([x, np.array([info.max, info.tiny, np.inf, np.nan, 0], np.longdouble)])
    x = np.concatenate([x, -x])[:, None]
    assert_same_bits(sb.matmul(x, ONE), model_matmul(x, ONE))


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_lists_buffers_and_subclasses(tmp_path):
    np.save(tmp_path / "a.npy", np.float32([[1, 2]]))
    for a in (
        [[1, 2]],
        ((1.0, 2),),
        [range(1, 3)],
        [np.float32([1, 2])],
        memoryview(array.array("f", [1, 2])).cast("B").cast("f", (1, 2)),
        np.matrix([[1, 2]]),
        np.load(tmp_path / "a.npy", mmap_mode="r"),
    ):
        result = sb.matmul(a, [[3], [4]])
        assert type(result) is np.ndarray
        assert_same_bits(result, np.float32([[11]]))


def test_broadcast_and_read_only_inputs():
    a = np.broadcast_to(normal(0, 1, 300), (5, 300))
    b = np.broadcast_to(normal(1, 300, 1), (2, 300, 40))
    assert_same_bits(sb.matmul(a, b), model_matmul(a, b))


@pytest.mark.parametrize("layout", ["c", "fortran", "reversed", "spread"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_aligned_native_data_is_not_copied_by_numpy(layout, dtype):
    a = LAYOUTS[layout](np.ones((400, 400), dtype))
    tracemalloc.start()
    try:
        sb.matmul(a, a)
        sb.matmul(a, [1] * 400)
        sb.digest(a)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < a.nbytes / 4


@pytest.mark.parametrize(
    "bad",
    [
        np.ones((1, 1), np.complex64),
        np.ma.masked_array([[1.0]], [[True]]),
        np.array([["1"]]),
        np.array([[1]], object),
        np.array([[1]], "datetime64[s]"),
        np.array([[1]], "timedelta64[s]"),
        np.zeros((1, 1), [("x", np.float32)]),
        [[1j]],
        [[None]],
        "1",
        b"1",
        {},
        None,
    ],
    ids=lambda bad: f"{type(bad).__name__}-{getattr(bad, 'dtype', '')}",
)
def test_what_is_not_real_numbers_is_a_type_error(bad):
    for name, function in [
        ("a", lambda: sb.matmul(bad, ONE)),
        ("b", lambda: sb.matmul(ONE, bad)),
        ("b", lambda: sb.pack(bad)),
        ("x", lambda: sb.digest(bad)),
        ("a", lambda: sb.fixed.matmul(bad, ONE)),
        ("B", lambda: sb.fixed.check_overflow(ONE, bad)),
    ]:
        with pytest.raises(TypeError, match=f"^{name} "):
            function()


def test_a_ragged_list_is_a_value_error():
    with pytest.raises(ValueError, match=r"^b can't be read"):
        sb.matmul([1, 2], [[1, 2], [3]])


@seeded(300)
@given(hnp.arrays(types, hnp.array_shapes(min_side=0, max_dims=4, max_side=7)), layouts)
def test_digest_is_sha256_of_the_little_endian_elements(x, layout):
    expected = hashlib.sha256(x.astype(x.dtype.newbyteorder("<")).tobytes()).hexdigest()
    assert sb.digest(LAYOUTS[layout](x)) == expected


def test_digest_of_a_large_view_and_of_a_scalar():
    for x in (normal(2, 700, 900).T[::-1], np.float32(1.5), np.array(-7, ">i2")):
        little = np.asarray(x).astype(x.dtype.newbyteorder("<"))
        assert sb.digest(x) == hashlib.sha256(little.tobytes()).hexdigest()


def test_digest_refuses_longdouble():
    with pytest.raises(TypeError, match="longdouble"):
        sb.digest(np.ones(2, np.longdouble))


def test_the_generic_call_passes_parameters_and_optional_inputs():
    a, b, c = normal(3, 3, 5, 5)
    product = model_matmul(a, b)
    assert_same_bits(_arrays.call("gemm", (a, b, None), (0.5, 0)), product / 2)
    assert_same_bits(_arrays.call("gemm", (a, b, c.tolist()), (1, np.float32(2))), product + 2 * c)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("divine", (), (), ()), ValueError, "no operation named 'divine'"),
        (("matmul", (ONE,), (), (None,)), TypeError, "inputs must be a tuple of 2"),
        (("matmul", [ONE, ONE], (), (None,)), TypeError, "inputs must be a tuple of 2"),
        (("matmul", (ONE, ONE), (1,), (None,)), TypeError, "params must be a tuple of 0"),
        (("matmul", (ONE, ONE), (), ()), TypeError, "outs must be a tuple of 1"),
        (("gemm", (ONE, ONE, None), (1, "2"), (None,)), TypeError, "beta is '2'"),
        (("matmul",), TypeError, "call takes"),
    ],
)
def test_the_generic_call_checks_its_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        _core.call(*arguments)
