"""The package inside a process: settings, threads, fork, the GIL and memory."""

import multiprocessing
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import ROOT
from py_support import (
    assert_same_bits,
    model_matmul,
    normal,
    on_the_cpu,
    output_of,
    run_python,
)

import samebits as sb

A, B = normal(0, 130, 520), normal(1, 520, 260)  # enough work for several threads
PRODUCT = model_matmul(A, B)


@pytest.fixture(autouse=True)
def restore_threads():
    threads = sb.get_num_threads()
    yield
    sb.set_num_threads(threads)


def test_info_and_version():
    info, header = sb.info(), (ROOT / "include/samebits/version.h").read_text()
    assert f'SB_VERSION "{sb.__version__}"' in header
    assert f"SB_CONTRACT_VERSION {info['contract']}" in header
    assert info["version"] == sb.fixed.__version__ == sb.__version__
    assert info["isas"][0] == "portable" and info["isa"] in info["isas"]
    assert info["device"] in info["devices"] and "cpu" in info["devices"]
    assert info["hardware"] and "npy" in info["formats"]


@pytest.mark.parametrize("threads", [1, 2, 3, np.int64(8)])
def test_threads_change_no_bit(threads):
    sb.set_num_threads(threads)
    assert sb.get_num_threads() == sb.info()["threads"] == threads
    assert_same_bits(sb.matmul(A, B), PRODUCT)


@pytest.mark.parametrize("bad", [0, -1, 1025, 2**32 + 1, 2**80, 1.5, "2", None])
def test_a_bad_thread_count_changes_nothing(bad):
    sb.set_num_threads(3)
    with pytest.raises(ValueError if isinstance(bad, int) else TypeError):
        sb.set_num_threads(bad)
    assert sb.get_num_threads() == 3


@pytest.mark.parametrize("isa", sb.info()["isas"])
def test_the_environment_chooses_the_path_but_not_the_bits(isa, tmp_path):
    np.savez(tmp_path / "inputs.npz", a=A, b=B)
    code = (
        f"a, b = np.load({str(tmp_path / 'inputs.npz')!r}).values()\n"
        "print(sb.info()['isa'], sb.get_num_threads(), sb.digest(sb.matmul(a, b)),"
        " sb.digest(sb.matmul(a, sb.pack(b))), sb.fixed.spec_hash(a, b))"
    )
    printed = output_of(code, SAMEBITS_ISA=isa, SAMEBITS_THREADS="3", SAMEBITS_DEVICE="cpu")
    digest = sb.digest(PRODUCT)
    assert printed.split() == [isa, "3", digest, digest, sb.fixed.spec_hash(A, B)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SAMEBITS_THREADS", "0"),
        ("SAMEBITS_THREADS", "many"),
        ("SAMEBITS_ISA", "mmx"),
        ("SAMEBITS_ISA", "\udcff"),
        ("SAMEBITS_DEVICE", "cuda:99"),
    ],
)
def test_a_bad_variable_is_an_error_not_a_fallback(name, value):
    for call in ("sb.matmul([1], [1])", "sb.info()"):
        last_line = run_python(call, **{name: value}).stderr.splitlines()[-1]
        assert re.match(f"ValueError: {name}: .*'.+'", last_line)


def test_calls_from_many_threads_at_once():
    sb.set_num_threads(3)
    packed = sb.pack(B)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(sb.matmul, [A] * 24, [B, packed] * 12):
            assert_same_bits(result, PRODUCT)


@on_the_cpu
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_computes_after_its_parent_started_threads():
    sb.set_num_threads(4)
    sb.matmul(A, B)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for result in pool.starmap_async(sb.matmul, [(A, B)] * 4).get(timeout=120):
            assert_same_bits(result, PRODUCT)
    assert_same_bits(sb.matmul(A, B), PRODUCT)


@pytest.mark.parametrize(
    "function",
    [
        lambda: sb.matmul(A, B),
        lambda: sb.pack(B),
        lambda: sb.digest(B),
        lambda: sb.fixed.matmul(A, B),
        lambda: sb.fixed.check_overflow(A, B, verbose=False),
    ],
    ids=["matmul", "pack", "digest", "fixed", "check_overflow"],
)
def test_calls_release_the_gil(function):
    """With forced switches off, another thread can run only while a call has let go."""
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    function()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        overlapped = any(function() is not None and ran.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert overlapped


def test_no_reference_is_leaked_or_lost():
    a, out, wrong = np.ones((4, 4), np.float32), np.ones((4, 4), np.float32), np.ones((3, 3))
    swapped, packed = a.astype(">f4"), sb.pack(a)

    def exercise():
        for _ in range(500):
            for b in (a, packed, swapped):
                sb.matmul(a, b), sb.matmul(a, b, out), sb.matmul(a[0], b, swapped[0].copy())
            sb.matmul(a[0], a[0]), sb.pack(a).shape, sb.digest(a), sb.info()
            sb.fixed.matmul(a, a), sb.fixed.check_overflow(a, a, verbose=False)
            for arguments in ((a, wrong), (a, a, wrong), (a, None), (a, "text")):
                try:
                    sb.matmul(*arguments)
                except (TypeError, ValueError):
                    continue
                raise AssertionError(arguments)

    matrix = packed._matrix
    watched = [a, out, wrong, swapped, matrix, type(matrix), type(sb.matmul(a, a).base), a.dtype]
    exercise()
    counts, blocks = [sys.getrefcount(each) for each in watched], sys.getallocatedblocks()
    exercise()
    assert [sys.getrefcount(each) for each in watched] == counts
    assert sys.getallocatedblocks() - blocks < 250


def test_the_librarys_memory_is_given_back():
    """300 results and packed matrices of 4 MiB, in an address space with room for few."""
    code = """
import resource
sb.set_num_threads(1)
column, square = np.ones((1024, 1), np.float32), np.ones((1024, 1024), np.float32)
with open("/proc/self/statm") as file:
    limit = int(file.read().split()[0]) * resource.getpagesize() + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
for _ in range(300):
    sb.matmul(column, column.T), sb.pack(square)
try:
    kept = [sb.matmul(column, column.T) for _ in range(300)]
except MemoryError as error:
    print(error)
"""
    assert "could not allocate" in output_of(code)
