"""Reading .npy files, with NumPy as the writer and the reference."""

import io
import resource
import struct

import numpy as np
import pytest
from checkout import PROGRAM
from cli_support import check_reads_as, digest, npy, put, refusal, run

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
GOOD = npy(np.ones((3, 3), np.float32))


def handmade(descr, shape, data=b""):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def npz():
    stream = io.BytesIO()
    np.savez(stream, a=np.eye(2))
    return stream.getvalue()


@pytest.mark.parametrize("code", TYPES)
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("order", "CF")
def test_every_real_type(code, endian, order):
    rng, dtype, shape = np.random.default_rng(1), np.dtype(code), (2, 3, 5)
    if dtype.kind in "iu":
        values = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    else:
        values = rng.normal(size=shape) * rng.integers(0, 2, shape)
    array = values.astype(dtype.newbyteorder(endian), order=order)
    check_reads_as(npy(array), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions(version):
    check_reads_as(npy([[1.5, 2]], version), [[1.5, 2]])


@pytest.mark.parametrize("layout", ["x87", "x87-12", "binary128"])
def test_long_double_is_rounded_once(layout):
    # 1 + 2^-24 + 2^-60 is over a float32 tie; through float64 it would land on it, and go down.
    fraction = 1 << 39 | 1 << 3
    x87 = struct.pack("<QH", 1 << 63 | fraction, 16383)
    quad = (16383 << 112 | fraction << 49).to_bytes(16, "little")
    data = {"x87": x87 + bytes(6), "x87-12": x87 + bytes(2), "binary128": quad}[layout]
    check_reads_as(handmade(f"<f{len(data)}", (1, 1), data), [[1 + 2.0**-23]])


@pytest.mark.parametrize(
    ("a", "b"),
    [((0, 3), (3, 2)), ((2, 0), (0, 4)), ((2, 3), (3, 0)), ((3,), (3,)), ((2, 1, 4, 3), (5, 3, 2))],
)
def test_empty_and_other_shapes(a, b):
    rng = np.random.default_rng(2)
    a, b = (rng.integers(-9, 9, shape).astype(np.float32) for shape in (a, b))
    done = run("matmul", put("a", npy(a)), put("b", npy(b)), "-o", "c.npy")
    np.testing.assert_array_equal(np.load("c.npy"), a @ b, strict=True)
    assert done.out.strip() == digest(np.load("c.npy"))


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_pipes(name):
    a = np.arange(90000, dtype=">f4").reshape(-1, 1)
    put("b", "1\n")
    assert run("matmul", name, "b", input=npy(a)).out.strip() == digest(a.astype("<f4"))
    assert "cut off" in refusal("matmul", name, "b", input=handmade("<f4", (1 << 40, 1)))


BAD = {
    "complex": npy(np.ones(3, complex)),
    "Python objects": npy(np.array([None])),
    "structured": npy(np.zeros(3, [("x", "f4")])),
    "strings": npy(["1"]),
    ".npz": npz(),
    "scalar": npy(2.0),
    "(3, 2) and (3, 3) do not match": npy(np.ones((3, 2))),
    "only 35 follow": GOOD[:-1],
    "several arrays": GOOD + GOOD,
    "claims shape (1000000, 1000000)": handmade("<f4", (10**6, 10**6), b"1234"),
    "more than any file holds": handmade("<f4", (1 << 40, 1 << 40)),
    "a size of 0 or more": handmade("<f4", (-1, 3)),
    "16 axes": handmade("<f4", (1,) * 17, b"1234"),
    "version is 4.0": GOOD[:6] + b"\x04" + GOOD[7:],
    "is empty": b"",
    "neither .npy nor CSV": bytes(100),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_files_name_the_cause(cause):
    message = refusal("matmul", put("bad.npy", BAD[cause]), put("b", GOOD))
    assert cause in message and "bad.npy" in message


@pytest.mark.parametrize("size", [1, 5, 6, 7, 9, 10, 60, 127, 128, 140])
def test_cut_off(size):
    assert "cut off" in refusal("matmul", put("a", GOOD[:size]), put("b", GOOD))


def test_failed_allocation():
    if b"__asan_init" in PROGRAM.read_bytes() or b"__tsan_init" in PROGRAM.read_bytes():
        pytest.skip("a sanitizer can't start under an address-space limit")
    put("a", npy(np.ones((40000, 1), np.float32)))
    put("b", npy(np.ones((1, 40000), np.float32)))
    message = refusal(
        "matmul",
        "a",
        "b",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert "out of memory" in message and "(40000, 40000)" in message


def test_long_doubles_of_unknown_layout_are_refused():
    one = (16383 << 112).to_bytes(16, "little")  # as an 80-bit number with padding, it is 0
    put("a", handmade("<f16", (1, 1), one))
    assert "save them as float64" in refusal("matmul", "a", "a")
