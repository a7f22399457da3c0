"""Builds the stand-in libraries; stand_in.h describes them."""

import functools
from pathlib import Path

from vendor_support import CC, HERE, THEIRS, run, scratch

# Each library's name, source and flags. The first is the driver, which the others link.
LIBRARIES = {
    "cuda": [
        ("libcuda.so.1", "driver", []),
        ("libnvrtc.so.13", "compiler", ["-DMAJOR=13"]),
        ("libnvrtc.so.12", "compiler", ["-DMAJOR=12"]),
        ("libcublas.so.13", "cublas", []),
    ],
    "hip": [
        ("libamdhip64.so.7", "driver", ["-DSTAND_IN_HIP"]),
        ("libhiprtc.so.7", "compiler", ["-DSTAND_IN_HIP", "-DMAJOR=7"]),
    ],
}


@functools.cache
def stand_ins(vendor: str) -> Path:
    """A folder for LD_LIBRARY_PATH."""
    folder = scratch() / vendor
    folder.mkdir()
    driver: list[Path] = []
    for name, source, flags in LIBRARIES[vendor]:
        shared = ["-shared", "-fPIC", f"-Wl,-soname,{name}", "-o", str(folder / name)]
        run(*CC, *THEIRS, *flags, *shared, HERE / f"stand_in_{source}.c", *driver)
        driver = driver or [folder / name]
    return folder


def lines(output: str, start: str) -> list[str]:
    return [line.removeprefix(start) for line in output.splitlines() if line.startswith(start)]
