"""The resident memory of this process, on Linux."""

import re
from pathlib import Path

from samebits import llm


def resident_bytes(field: str) -> int:
    """VmRSS for the present, or VmHWM for the peak."""
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


def growth_of_generating(folder: str, prompt: list[int], steps: int) -> int:
    """From before a model is loaded to the highest point. Call it in a new process."""
    before = resident_bytes("VmRSS")
    llm.load(folder).generate(prompt, steps, stop_at_end_token=False)
    return resident_bytes("VmHWM") - before
