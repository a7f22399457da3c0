"""Oclgrind, a simulator, runs every kernel and reports races and bad accesses."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from checkout import BUILD

COVER = BUILD / "tests" / "c" / "gpu_cover"
ON_DEVICE = os.environ | {"SAMEBITS_TEST_DEVICE": "opencl"}


# The `oclgrind` program preloads its library, which a loader opened with dlopen would bypass.
SIMULATED = ON_DEVICE | {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "OCLGRIND_DATA_RACES": "1",
}


def simulate(keys, log, **variables):
    """The exit status, and the report. A race leaves the status at 0."""
    environment = SIMULATED | {"OCLGRIND_LOG": str(log)} | variables
    run = subprocess.run([COVER, *keys], env=environment, capture_output=True, text=True)
    return run.returncode, log.read_text() + (run.stderr if run.returncode else "")


def test_no_kernel_has_a_race_or_a_bad_access(tmp_path):
    keys = subprocess.check_output([COVER], env=ON_DEVICE, text=True).split()
    assert len(keys) > 10
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = pool.map(lambda key: simulate([key], tmp_path / key), keys[::-1])
        assert {key: r for key, r in zip(keys[::-1], reports, strict=True) if r != (0, "")} == {}


def test_a_missing_barrier_is_found(tmp_path):
    flags = {"SAMEBITS_KERNEL_FLAGS": "-Dbarrier=mem_fence"}
    assert "data race" in simulate(["copy_70x130_transposed"], tmp_path / "log", **flags)[1]
