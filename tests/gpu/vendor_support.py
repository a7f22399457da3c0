"""Building the tests' C programs, and finding the vendors' headers and libraries."""

import atexit
import functools
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from checkout import ROOT

HERE = Path(__file__).resolve().parent
SRC = ROOT / "src"
NVIDIA = Path(sysconfig.get_path("purelib")) / "nvidia"
NVRTC = {13: NVIDIA / "cu13/lib/libnvrtc.so.13", 12: NVIDIA / "cuda_nvrtc/lib/libnvrtc.so.12"}
OURS = ["-D_GNU_SOURCE", f"-I{SRC}", f"-I{ROOT / 'include'}"]
THEIRS = ["-isystem", str(NVIDIA / "cu13/include"), "-D__HIP_PLATFORM_AMD__"]
CC = ["cc", "-std=c11", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror", *OURS]
BASE = [SRC / "base/bytes.c", SRC / "base/error.c"]


def run(*command: str | Path, text: str = "", **variables: str) -> str:
    """What the command prints. It must succeed, and sees none of the library's variables."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SAMEBITS_")}
    done = subprocess.run(
        command, input=text, capture_output=True, text=True, env=environment | variables
    )
    assert done.returncode == 0, f"{command[0]} failed:\n{done.stderr[:20000]}{done.stdout[-1000:]}"
    return done.stdout


@functools.cache
def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="samebits-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@functools.cache
def printer() -> Path:
    embedded, program = scratch() / "embedded.c", scratch() / "print_kernels"
    run("cmake", f"-DROOT={ROOT}", f"-DOUTPUT={embedded}", "-P", ROOT / "cmake/Embed.cmake")
    sources = [HERE / "print_kernels.c", SRC / "gpu/sources.c", SRC / "gpu/tiles.c", embedded]
    run(*CC, *sources, *BASE, "-o", program)
    return program


def contract_flags(architecture: str) -> list[str]:
    """Exactly what the driver passes; test_gpu_drivers.py checks that."""
    if architecture.startswith("gfx"):
        return [f"--offload-arch={architecture}", *run(printer(), "hiprtc").split()]
    return [f"--gpu-architecture={architecture}", *run(printer(), "nvrtc").split()]
