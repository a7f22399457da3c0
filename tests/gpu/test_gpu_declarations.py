"""The drivers declare what they call. The vendors' own headers must agree."""

import pytest
from vendor_support import HERE, OURS, THEIRS, run


def check(vendor: str, planted: str = "") -> None:
    flags = ["-std=c++17", "-fsyntax-only", f"-DCHECK_{vendor}", f"-DPLANTED={planted}"]
    run("c++", *flags, *OURS, *THEIRS, HERE / "declarations.cpp")


@pytest.mark.parametrize("vendor", ["CUDA", "HIP", "OPENCL"])
def test_declarations(vendor: str) -> None:
    check(vendor)


def test_wrong_declarations_are_found() -> None:
    wrong = {
        "cuMemAlloc_v2": "CUDA_FUNCTION(int, cuMemAlloc_v2, (void **, unsigned))",
        "cuMemFree": "CUDA_FUNCTION(int, cuMemFree, (void *))",
        "cuDeviceGetCount": "CUDA_FUNCTION(int, cuDeviceGetCount, (size_t *))",
        "cuInit": "CUDA_FUNCTION(int, cuInit, (void))",
        "CUBLAS_OP_T": "CONSTANT(CUBLAS_OP_T, 2)",
    }
    with pytest.raises(AssertionError) as failure:
        check("CUDA", " ".join(wrong.values()))
    errors = [line for line in str(failure.value).splitlines() if "error" in line]
    assert [name for name in wrong if any(name in line for line in errors)] == list(wrong)
