"""The CUDA and HIP drivers, against stand-ins for the vendors' libraries. No GPU is involved."""

import functools
import shutil
from pathlib import Path

import pytest
from stand_in_support import lines, stand_ins
from vendor_support import BASE, CC, HERE, NVRTC, SRC, contract_flags, run, scratch

both = pytest.mark.parametrize("vendor", ["cuda", "hip"])


@functools.cache
def program() -> Path:
    names = ["cuda", "hip", "twins", "compiler", "library"]
    sources = [HERE / "exercise_driver.c", *BASE, *(SRC / f"gpu/drivers/{n}.c" for n in names)]
    sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-static-libasan"]
    run(*CC, *sanitize, *sources, "-ldl", "-o", scratch() / "exercise_driver")
    return scratch() / "exercise_driver"


def exercise(vendor: str, folder: Path | None = None, preload: str = "", **settings: int) -> str:
    variables = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
    path = str(folder or stand_ins(vendor))
    return run(program(), vendor, LD_LIBRARY_PATH=path, LD_PRELOAD=preload, **variables)


@pytest.mark.parametrize(
    ("vendor", "facts"),
    [("cuda", "sm_90|CUDA 13.1|NVRTC 13.1"), ("hip", "gfx942|HIP 6.4.43482|hipRTC 7.1")],
)
def test_every_entry(vendor: str, facts: str) -> None:
    output = exercise(vendor)
    assert lines(output, "done ") == ["2"]
    assert not lines(output, "error ")
    assert lines(output, "facts ") == [f"Stand-in 1|{facts}", f"Stand-in 0|{facts}"]
    flags = "|".join(contract_flags(facts.split("|")[0]))
    assert lines(output, "options|") == [flags, f"{flags}|-DA|-DB"] * 2
    streams = ["a created stream"] * 3 + ["the default stream"] * 2 + ["a created stream"] * 4
    assert lines(output, "on ") == streams * 2
    for message in lines(output, "refused "):
        assert message.endswith("CompileProgram gave error 6: line 1: a mistake")


def is_cleanup(call: str, after: list[str]) -> bool:
    """The calls whose failure there is nobody to tell. `after` is the calls that come next."""
    frees = ("cuMemFree_v2", "hipFree")
    words = ("DestroyProgram", "ProgramLog", "cuCtxPopCurrent", *frees)
    leaves = call == "hipSetDevice" and after[0] == "hipDeviceGet"
    return any(word in call for word in words) or after[0] in frees or leaves


@both
def test_each_call_fails_in_turn(vendor: str) -> None:
    calls = [*lines(exercise(vendor), "call "), "exit"]
    second_device = len(calls) - 1 - calls[::-1].index(calls[3])
    assert second_device > 35
    for number, call in enumerate(calls[:second_device], 1):
        output = exercise(vendor, fail=number)
        assert lines(output, "failing ") == [call]
        assert lines(output, "done ") == ["2"], call
        messages = lines(output, "error ") + lines(output, "refused ")
        told = any(f"{call} gave error 999" in message for message in messages)
        assert told != is_cleanup(call, calls[number:]), call
        assert not lines(output, "error memory")


@pytest.mark.parametrize(
    ("vendor", "call"),
    [
        ("cuda", "cuMemAlloc_v2"),
        ("cuda", "cuMemHostAlloc"),
        ("hip", "hipMalloc"),
        ("hip", "hipHostMalloc"),
    ],
)
def test_out_of_memory(vendor: str, call: str) -> None:
    number = lines(exercise(vendor), "call ").index(call) + 1
    errors = lines(exercise(vendor, fail=number, error=2), "error ")
    assert errors == [f"memory: out of device memory: {call} gave error 2 (NO_MEMORY)"]


@both
def test_a_driver_without_devices_is_no_error(vendor: str) -> None:
    assert exercise(vendor, fail=1, error=100).splitlines()[1:] == ["done 0"]


@pytest.mark.parametrize(
    ("version", "architecture", "compiler"),
    [(13000, 120, "NVRTC 13.1"), (13000, 60, "NVRTC 12.1"), (12040, 90, "NVRTC 12.1")],
)
def test_nvrtc_suits_the_driver_and_device(version: int, architecture: int, compiler: str) -> None:
    output = exercise("cuda", version=version, architecture=architecture)
    assert lines(output, "facts ")[0].endswith(f"|{compiler}")
    assert not lines(output, "error ")


@pytest.mark.parametrize(
    ("version", "architecture", "words"),
    [
        (13000, 999, "no NVRTC that compiles for sm_999 could be loaded: libnvrtc.so.13 is in"),
        (12080, 120, "and in PyPI's nvidia-cuda-nvrtc-cu12"),
        (11080, 90, "its driver is for CUDA 11, but must be for 12 or later"),
    ],
)
def test_no_suitable_nvrtc(version: int, architecture: int, words: str) -> None:
    output = exercise("cuda", version=version, architecture=architecture)
    assert lines(output, "facts ")[0].endswith("|")
    assert words in lines(output, "error other: ")[0]
    assert "cuDevicePrimaryCtxRetain" not in output


def test_an_nvrtc_that_the_process_has_is_used() -> None:
    """PyPI's is on no search path, but PyTorch loads it."""
    output = exercise("cuda", preload=str(NVRTC[13]))
    assert "nvrtcVersion" not in output
    assert "|NVRTC 13." in lines(output, "facts ")[0]
    assert "samebits.cu(1): error" in lines(output, "refused ")[0]
    assert lines(output, "done ") == ["2"]


@pytest.mark.skipif(Path("/opt/rocm").exists(), reason="ROCm is installed")
def test_missing_libraries(tmp_path: Path) -> None:
    assert "it needs ROCm 6 or 7: libamdhip64.so.7 could not be loaded" in exercise("hip", tmp_path)
    shutil.copy(stand_ins("hip") / "libamdhip64.so.7", tmp_path)
    assert "error other: libhiprtc.so.7 could not be loaded" in exercise("hip", tmp_path)


def test_a_driver_that_lacks_a_function(tmp_path: Path) -> None:
    shutil.copy(stand_ins("hip") / "libamdhip64.so.7", tmp_path / "libcuda.so.1")
    assert "libcuda.so.1 has no cuGetErrorName: it is too old" in exercise("cuda", tmp_path)


def test_the_release_of_cudas_driver_is_a_fact(tmp_path: Path) -> None:
    folder = Path(shutil.copytree(stand_ins("cuda"), tmp_path / "lib"))
    (folder / "libcuda.so.1").rename(folder / "libcuda.so.590.12.03")
    (folder / "libcuda.so.1").symlink_to("libcuda.so.590.12.03")
    assert "|CUDA 13.1, release 590.12.03|" in lines(exercise("cuda", folder), "facts ")[0]
