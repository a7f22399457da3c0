"""sb.matmul and sb.pack against a NumPy model of the float32 contract."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from py_support import LAYOUTS, assert_same_bits, fma, model_matmul, normal, seeded

import samebits as sb

seeds = st.integers(0, 2**32)
layouts = st.sampled_from(sorted(LAYOUTS))
widths = st.integers(0, 9) | st.sampled_from([15, 16, 17, 31, 33, 63, 64, 65, 130])
depths = st.integers(0, 20) | st.sampled_from([255, 256, 257, 511, 513])


def from_bits(*words):
    return np.array(words, np.uint32).view(np.float32)


def test_the_models_fma_rounds_once():
    near_ties = (
        from_bits(0x1A000040, 0xBA51CE45),
        from_bits(0x19FFFF80, 0x391C2EBD),
        from_bits(0x00343B1D, 0x4033A8A4),
    )
    assert_same_bits(fma(*near_ties), from_bits(0x00343B1D, 0x4033A8A3))
    a, b, c = normal(0, 3, 300)
    for x, y, z, result in zip(a, b, c, fma(a, b, c), strict=True):
        exact = Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        for neighbour in np.nextafter(result, np.float32([-np.inf, np.inf])):
            assert abs(Fraction(float(result)) - exact) <= abs(Fraction(float(neighbour)) - exact)


@seeded(150)
@given(seeds, widths, depths, widths, layouts, layouts)
def test_any_size_and_layout_gives_the_models_bits(seed, m, k, n, layout_a, layout_b):
    a, b = normal(seed, m, k), normal(seed + 1, k, n)
    expected = model_matmul(a, b)
    a, b = LAYOUTS[layout_a](a), LAYOUTS[layout_b](b)
    assert_same_bits(sb.matmul(a, b), expected)
    assert_same_bits(sb.matmul(a, sb.pack(b)), expected)


@seeded(200)
@given(seeds, hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, min_side=0))
def test_shapes_follow_numpys_rules(seed, shapes):
    a, b = normal(seed, *shapes.input_shapes[0]), normal(seed + 1, *shapes.input_shapes[1])
    result = sb.matmul(a, b)
    assert type(result) is type(a @ b)
    assert result.shape == shapes.result_shape
    assert_same_bits(result, model_matmul(a, b))


@seeded(200)
@given(st.data(), st.integers(1, 5), st.integers(1, 6), st.integers(1, 18))
def test_special_values(data, m, k, n):
    values = st.floats(width=32) | st.sampled_from([-0.0, 2.0**-149, -(2.0**-75), 2.0**-75])
    a = data.draw(hnp.arrays(np.float32, (m, k), elements=values))
    b = data.draw(hnp.arrays(np.float32, (k, n), elements=values))
    assert_same_bits(sb.matmul(a, b), model_matmul(a, b))


def test_a_deep_product_is_close_to_float64():
    a, b = normal(1, 48, 4096), normal(2, 4096, 80)
    exact = a.astype(np.float64) @ b.astype(np.float64)
    assert np.linalg.norm(sb.matmul(a, b) - exact) < 4e-7 * np.linalg.norm(exact)


def test_a_row_alone_equals_that_row_in_a_batch():
    a, w = normal(3, 70, 700), normal(4, 200, 700)
    whole = sb.matmul(a, w.T)
    for row in (0, 33, 69):
        assert_same_bits(sb.matmul(a[row], w.T), whole[row])
    assert_same_bits(sb.matmul(a, w[7]), whole[:, 7])


def test_results_are_ordinary_aligned_arrays():
    result = sb.matmul(normal(5, 3, 4), normal(6, 4, 5))
    assert type(result) is np.ndarray
    assert result.flags.c_contiguous and result.flags.writeable
    assert result.ctypes.data % 64 == 0
    assert_same_bits(pickle.loads(pickle.dumps(result)), result)
    row, expected = result[1], result[1].copy()
    del result
    _ = [sb.matmul(np.ones((3, 4)), np.ones((4, 5))) for _ in range(10)]
    assert_same_bits(row, expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_of_any_layout_is_written_and_returned(layout):
    a, b = normal(7, 2, 9, 30), normal(8, 30, 21)
    for right in (b, sb.pack(b)):
        out = LAYOUTS[layout](np.full((2, 9, 21), np.nan, np.float32))
        assert sb.matmul(a, right, out=out) is out
        assert_same_bits(out.astype(np.float32), model_matmul(a, b))


def test_out_may_have_no_axes():
    out = np.zeros((), np.float32)
    assert sb.matmul([1, 2], [3, 4], out) is out
    assert out == 11


def test_out_may_overlap_the_inputs():
    a = normal(9, 70, 70)
    expected = model_matmul(a, a.T)
    assert_same_bits(sb.matmul(a, a.T, out=a), expected)


def zero_strided(array):
    return np.lib.stride_tricks.as_strided(array, (2, 2), (0, array.strides[1]))


@pytest.mark.parametrize(
    ("out", "error", "words"),
    [
        (np.ones((2, 3), np.float32), ValueError, r"out has shape \(2, 3\)"),
        (np.ones((2, 3), ">f4"), ValueError, r"out has shape \(2, 3\)"),
        (np.ones((2, 2)), TypeError, "out is float64"),
        (np.ones((2, 2), np.longdouble), TypeError, "out is longdouble"),
        (np.ones((2, 2), np.complex64), TypeError, "out must hold real numbers"),
        (np.broadcast_to(np.float32(1), (2, 2)), ValueError, "out is read-only"),
        (zero_strided(np.ones((2, 2), np.float32)), ValueError, "overlap"),
        (zero_strided(np.ones((2, 2), ">f4")), ValueError, "overlap"),
        ([[1, 1], [1, 1]], TypeError, "out must be a NumPy array"),
        (np.ma.ones((2, 2), np.float32), TypeError, "out is a masked array"),
    ],
)
def test_a_bad_out_is_refused_and_left_alone(out, error, words):
    with pytest.raises(error, match=words):
        sb.matmul(np.ones((2, 2), np.float32), np.ones((2, 2), np.float32), out=out)
    assert np.all(np.asarray(out) == 1)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ((2, 3), (4, 5), r"\(2, 3\) and \(4, 5\)"),
        ((2, 1, 1), (3, 1, 1), "broadcast"),
        ((), (1,), "a is a scalar"),
        ((1,), (1,) * 17, "b has 17 axes"),
    ],
)
def test_bad_shapes_are_named(a, b, words):
    with pytest.raises(ValueError, match=words):
        sb.matmul(np.ones(a, np.float32), np.ones(b, np.float32))


def test_a_result_too_large_for_memory_is_a_memory_error():
    column = np.broadcast_to(np.float32(1), (2**27, 1))
    with pytest.raises(MemoryError, match="bytes"):
        sb.matmul(column, column.T)


def test_packed_is_a_snapshot():
    a, b = normal(10, 3, 40), normal(11, 40, 7)
    packed, expected = sb.pack(b), model_matmul(a, b)
    b[...] = 0
    assert isinstance(packed, sb.Packed)
    assert packed.shape == (40, 7)
    assert "(40, 7)" in repr(packed)
    assert_same_bits(sb.matmul(a, packed), expected)
    assert_same_bits(sb.matmul(a[1].tolist(), copy.deepcopy(packed)), expected[1])


def test_misuse_of_packed_is_explained():
    packed = sb.pack(np.ones((4, 4)))
    with pytest.raises(ValueError, match="two axes"):
        sb.pack(np.ones(4))
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(4, 4\)"):
        sb.matmul(np.ones((2, 3)), packed)
    with pytest.raises(TypeError, match="only be the b"):
        sb.matmul(packed, np.ones((4, 4)))
    with pytest.raises(TypeError, match="pack it again"):
        pickle.dumps(packed)
