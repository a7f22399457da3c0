"""Compiling a program for NVIDIA or AMD, and finding what breaks the contract or spills."""

import json
import re
import sys
from dataclasses import dataclass

from vendor_support import HERE, NVRTC, contract_flags, run

ARITHMETIC = {"add", "sub", "mul", "mad", "fma", "div", "rcp", "sqrt"}
MOST_SHARED = 32 * 1024


@dataclass
class Report:
    kernels: set[str]
    faults: set[str]


def breaks_contract(instruction: str) -> bool:
    """ptxas may fuse float arithmetic that names no rounding."""
    name, *parts = instruction.split(".")
    if {"ftz", "approx", "full", "f64", "tf32"} & set(parts) and name not in {"ld", "st", "mov"}:
        return True
    if name in {"atom", "red"}:
        return "f32" in parts
    return name in ARITHMETIC and bool({"f32", "f32x2"} & set(parts)) and "rn" not in parts


def spills(found: list[tuple[str, str]]) -> set[str]:
    assert found, "the compiler's report was not understood"
    return {f"{name} spills" for name, amount in found if int(amount)}


def too_shared(sizes: list[str]) -> set[str]:
    return {f"{size} bytes of shared memory" for size in sizes if int(size) > MOST_SHARED}


def audit_nvidia(source: str, architecture: str, *extra: str) -> Report:
    library = NVRTC[13 if int(architecture.removeprefix("sm_")) >= 75 else 12]
    flags = [*contract_flags(architecture), "--ptxas-options=-v", *extra]
    # NVRTC keeps a cache of its own, and prints no report for what it finds there.
    command = [sys.executable, "-S", str(HERE / "vendor_nvrtc.py"), str(library), *flags]
    result = json.loads(run(*command, text=source, CUDA_CACHE_DISABLE="1"))
    log, ptx = result["log"], result["ptx"]
    instructions = set(re.findall(r"(?<![\w.%$])[a-z]\w*(?:\.\w+)+", re.sub("//.*", "", ptx)))
    faults = set(filter(breaks_contract, instructions))
    faults |= spills(re.findall(r"properties for (\S+)\n.* (\d+) bytes spill stores", log))
    faults |= too_shared(re.findall(r"(\d+) bytes smem", log))
    return Report(set(re.findall(r"\.entry (\w+)", ptx)), faults)


def audit_amd(source: str, architecture: str, *extra: str) -> Report:
    """Exact division is refined from approximate instructions there, so this reads the mode."""
    clang = ["clang-19", "-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-S"]
    text = run(*clang, *contract_flags(architecture), *extra, "-o", "-", "-", text=source)
    kernels = re.findall(r"(?s)\.symbol: +(\w+)\.kd.*?\.vgpr_spill_count: (\d+)", text)
    faults = spills(kernels) | too_shared(re.findall(r"group_segment_fixed_size (\d+)", text))
    if set(re.findall(r"\.amdhsa_float_denorm_mode_32 (\d)", text)) != {"3"}:
        faults.add("subnormals are flushed")
    return Report({name for name, _ in kernels}, faults)


def audit(source: str, architecture: str, *extra: str) -> Report:
    vendor = audit_amd if architecture.startswith("gfx") else audit_nvidia
    return vendor(source, architecture, *extra)
