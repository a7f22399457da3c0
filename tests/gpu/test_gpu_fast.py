"""What sb_matmul_fast asks of cuBLAS, against a stand-in for it. No GPU is involved."""

import functools
from pathlib import Path

import pytest
from checkout import ROOT
from stand_in_support import lines, stand_ins
from vendor_support import CC, HERE, run, scratch


@functools.cache
def program() -> Path:
    libraries = [ROOT / "build/src/libsamebits.a", "-pthread", "-lm", "-ldl"]
    libraries += ["-ljansson", "-lpcre2-8", "-lutf8proc", "-lprotobuf-c"]
    run(*CC, HERE / "exercise_fast.c", *libraries, "-o", scratch() / "exercise_fast")
    return scratch() / "exercise_fast"


def exercise(**variables: str) -> str:
    places = {"LD_LIBRARY_PATH": str(stand_ins("cuda")), "SAMEBITS_CACHE": str(scratch() / "cache")}
    return run(program(), **places, **variables)


def test_layouts() -> None:
    output = exercise()
    assert lines(output, "product ") == ["right"] * 8
    assert lines(output, "call ").count("cublasCreate_v2") == 1


@pytest.mark.parametrize(
    "call",
    ["cublasCreate_v2", "cublasSetMathMode", "cublasSetStream_v2", "cublasSgemmStridedBatched"],
)
def test_each_call_fails(call: str) -> None:
    number = lines(exercise(), "call ").index(call) + 1
    products = lines(exercise(STAND_IN_FAIL=str(number)), "product ")
    assert products == [f"cuda:1: {call} gave error 999"] + ["right"] * 7
