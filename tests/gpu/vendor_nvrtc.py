"""vendor_nvrtc.py LIBRARY FLAG... compiles standard input, and prints the log and PTX as JSON.

It is a program because NVRTC compiles one source at a time in a process.
"""

import ctypes
import json
import sys
from pathlib import Path


def fetch(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, what: str) -> bytes:
    size = ctypes.c_size_t()
    assert nvrtc[f"nvrtcGet{what}Size"](program, ctypes.byref(size)) == 0
    content = ctypes.create_string_buffer(size.value)
    assert nvrtc[f"nvrtcGet{what}"](program, content) == 0
    return content.value


def main(library: str, *flags: str) -> None:
    for builtins in Path(library).parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))
    nvrtc, program, source = ctypes.CDLL(library), ctypes.c_void_p(), sys.stdin.buffer.read()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"a.cu", 0, None, None) == 0
    options = (ctypes.c_char_p * len(flags))(*map(str.encode, flags))
    error = nvrtc.nvrtcCompileProgram(program, len(flags), options)
    log = fetch(nvrtc, program, "ProgramLog").decode()
    if error:
        sys.exit(log)
    assert fetch(nvrtc, program, "CUBIN").startswith(b"\x7fELF")
    json.dump({"log": log, "ptx": fetch(nvrtc, program, "PTX").decode()}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
