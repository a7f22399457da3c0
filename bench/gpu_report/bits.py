"""Runs the conformance set on the CPU and on the default device, and writes both to a manifest."""

import sys
from unittest import mock

import samebits as sb
from samebits import _core
from samebits.fixed import manifest

SMALL_CASES = 2


def describe_device() -> None:
    info = sb.info()
    device = next(each for each in info["device_details"] if each["name"] == info["device"])
    for name, value in device.items():
        if value and name != "software":
            print(f"- {name}: {value}")
    if device["software"]:
        print("- **a software device**: it runs on the CPU, and is no evidence about any GPU")
    elif device["name"] == "cpu":
        print("- **the CPU**, set against itself: this is no evidence about any GPU")


def check(path: str, small: bool) -> None:
    count = SMALL_CASES if small else _core.conformance_count()
    with mock.patch.object(_core, "conformance_count", return_value=count):
        runs = [manifest.build_manifest(force_cpu=force) for force in (True, False)]
    both = runs[0] | {"runs": runs[0]["runs"] + runs[1]["runs"]}
    manifest.save_manifest(both, path)
    differing = manifest.compare_manifests(both)["mismatches"]
    scope = "a sample of the conformance set" if small else "the conformance set and the replays"
    print(f"\n{count - len(differing)} of {count} cases have the CPU's bits: {scope}.")
    if differing:
        sys.exit(f"these differ: {', '.join(differing)}")


if __name__ == "__main__":
    describe_device()
    check(sys.argv[2], small=sys.argv[1] == "small")
