"""Checks a GPU's bits, writes a manifest, and times it beside PyTorch.

Each part runs in a process of its own, since the device and the tiles are chosen when the library
starts, and so that a driver that crashes still leaves a report.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import samebits as sb

TILES = ("small", "medium", "large")
PART_SECONDS = 600


def best_device(devices: Iterable[Mapping[str, object]]) -> str | None:
    """The library lists the vendors' own drivers before OpenCL. Hardware beats software."""
    gpus = [device for device in devices if device["name"] != "cpu"]
    return str(min(gpus, key=lambda gpu: bool(gpu["software"]))["name"]) if gpus else None


def run_part(module: str, arguments: list[str], settings: dict[str, str]) -> tuple[bool, str]:
    """Whether the part succeeded, and its share of the report."""
    command = [sys.executable, "-m", f"{__package__}.{module}", *arguments]
    try:
        done = subprocess.run(
            command, env=os.environ | settings, capture_output=True, timeout=PART_SECONDS
        )
    except subprocess.TimeoutExpired as late:
        output, problem = late.stdout or b"", f"it took over {PART_SECONDS} s"
    else:
        errors = done.stderr.decode(errors="replace").splitlines()[-20:]
        output = done.stdout
        problem = "\n".join([*errors, f"exit status {done.returncode}"]) if done.returncode else ""
    text = output.decode(errors="replace")
    return not problem, text + (f"\n**FAILED**\n\n```\n{problem}\n```\n" if problem else "")


def write_report(device: str, folder: Path, small: bool) -> bool:
    size = ["small" if small else "full"]
    manifest, report = folder / "manifest.json", folder / "report.md"
    folder.mkdir(parents=True, exist_ok=True)
    manifest.unlink(missing_ok=True)
    parts = [("Bits", "bits", [*size, str(manifest)], "")]
    if device.startswith(("cuda", "hip")):  # PyTorch has no OpenCL
        parts += [("PyTorch models", "models", size, "")]
    parts += [("Beside PyTorch", "peers", size, "")]
    parts += [(f"Tiles: {name}", "tiles", size, name) for name in TILES[: 1 if small else None]]
    failed = []
    with report.open("w", encoding="utf-8") as file:

        def say(text: str) -> None:
            for stream in (sys.stdout, file):
                print(text, file=stream, flush=True)

        say(f"# samebits {sb.__version__} on {device}\n")
        if small:
            say("A small run: it tries the report itself, and its numbers mean nothing.\n")
        for title, module, arguments, tiles in parts:
            say(f"## {title}\n")
            settings = {"SAMEBITS_DEVICE": device, "SAMEBITS_TILES": tiles}
            passed, text = run_part(module, arguments, settings)
            say(text)
            if not passed:
                failed.append(title)
            if failed == ["Bits"]:
                break
    print(f"Failed: {'; '.join(failed)}." if failed else "Every part ran, and the bits agree.")
    written = " and ".join(str(path) for path in (report, manifest) if path.exists())
    print(f"Wrote {written}. CONTRIBUTING.md says how to send a report in.")
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu_report", description=__doc__)
    parser.add_argument("--device", help="such as cuda:1; by default the best GPU")
    parser.add_argument("--small", action="store_true", help="a few cases and tiny sizes")
    parser.add_argument("--output", type=Path, default=Path("build/gpu-report"), metavar="FOLDER")
    args = parser.parse_args()
    device = args.device or os.environ.get("SAMEBITS_DEVICE")
    device = device or best_device(sb.info()["device_details"])
    if not device:
        parser.error("found no GPU; naming a driver, as in DEVICE=cuda, shows what it lacks")
    return 0 if write_report(device, args.output, args.small) else 1


if __name__ == "__main__":
    sys.exit(main())
