"""Usage, and the commands that need no manifest."""

import contextlib
import os

import numpy as np
import pytest
from checkout import PROGRAM
from cli_support import digest, info, npy, put, refusal, report, run


@pytest.mark.parametrize("command", ["verify", "matmul", "manifest", "merge", "info", "bench"])
def test_help(command):
    assert command in run("--help").out
    text = run(command, "--help").out
    assert all(word in text for word in (f"samebits {command}", "--json", "--threads", "--device"))


def test_version_and_info():
    assert run("--version").out == f"samebits {info()['version']}\n"
    assert report("--threads=3", "info", "--device", "cpu")["threads"] == 3
    assert "in use            portable" in run("info", env={"SAMEBITS_ISA": "portable"}).out
    assert "SAMEBITS_ISA" in refusal("info", env={"SAMEBITS_ISA": "mmx"})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no command"),
        ("multiply", "unknown command 'multiply'"),
        ("info --fast", "unknown option '--fast'"),
        ("info extra", "unexpected argument 'extra'"),
        ("info --json --threads 0", "--threads is '0'"),
        ("info --threads 2x", "--threads is '2x'"),
        ("info --threads", "needs a value"),
        ("info --device abacus", "'abacus' is not available"),
        ("matmul a", "missing an argument"),
        ("matmul a b --relu", "--relu needs --fixed"),
        ("matmul -- -a b", "-a: can't open"),
    ],
)
def test_bad_usage(words, cause):
    assert cause in refusal(*words.split())


@pytest.mark.parametrize("relu", [[], ["--relu"]])
def test_fixed(relu):
    a, b = np.random.default_rng(6).normal(size=(2, 20, 20))
    exact = ((a * 65536).astype(np.int64) @ (b * 65536).astype(np.int64) + 32768) >> 16
    exact = np.maximum(exact, 0) if relu else exact
    result = report("matmul", put("a", npy(a)), put("b", npy(b)), "--fixed", *relu, "-o", "c")
    assert (result["digest"], result["shape"]) == (digest(exact), [20, 20])
    np.testing.assert_array_equal(np.load("c"), exact.astype(np.float32) / 65536, strict=True)
    assert "NaN" in refusal("matmul", put("a", "nan"), "a", "--fixed")


def test_verify_runs_every_path():
    result = report("verify", env={"SAMEBITS_THREADS": "5"})
    paths = [(path["isa"], path["threads"]) for path in result["paths"]]
    assert paths == [(isa, threads) for isa in info()["isas"] for threads in (1, 2, 3, 5)]
    assert result["ok"] and all(path["passed"] == info()["cases"] for path in result["paths"])
    assert result["paths"][0]["families"]["DIS v1.0"] == {"cases": 31, "passed": 31}


def test_verify_narrows():
    text = run("verify", "--threads", "2", env={"SAMEBITS_ISA": info()["isa"]}).out
    assert f"OK: the same bits in {info()['cases']} cases on 1 path." in text


def test_bench_shows_progress_on_a_terminal_and_true_digests():
    ours, theirs = os.openpty()
    first = report("bench", stderr=theirs)["results"][0]
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        shown = os.read(ours, 1000)
    os.close(ours)
    assert b"matmul" in shown
    assert (first["operation"], first["shape"]) == ("matmul", [64, 64, 64]) and first["gflops"] > 0
    values = (np.arange(4096, dtype=np.uint32) * np.uint32(2654435761) >> 8) / 2**23 - 1
    assert run("matmul", put("a", npy(values.reshape(64, 64))), "a").out.strip() == first["digest"]


def test_verify_fails_on_a_wrong_built_in_digest():
    right, wrong = digest(np.full((64, 64), 64 * 65536, "<i8")), "0" * 64
    os.chmod(put("changed", PROGRAM.read_bytes().replace(right.encode(), wrong.encode())), 0o700)
    isa = info()["isa"]
    out = run(
        "verify", "--threads=1", status=1, env={"SAMEBITS_ISA": isa}, executable="./changed"
    ).out
    assert f"ones_seed0_norelu\n  {right}  here, on {isa} with 1 thread\n  {wrong}  built in" in out
    assert "FAILED: bits differ in 1 of" in out
