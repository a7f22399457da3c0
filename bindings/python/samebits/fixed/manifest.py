"""Manifests: records of the hashes that machines computed, in detmatmul's format.

A run holds the 31 DIS hashes under "hashes", and the other conformance digests under
"samebits". The `samebits` program reads and writes the same files.
"""

import copy
import os
import platform
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

from .. import _core, _json_file
from .._json_file import StrPath
from ._schema import FORMAT, Manifest, Run, digests_of, hashes_of, is_software, runs_of, with_runs
from .core import SCALE_FACTOR, SPEC_VERSION

__all__ = [
    "SCALE_FACTOR",
    "SPEC_VERSION",
    "build_manifest",
    "compare_manifests",
    "load_manifest",
    "merge_manifests",
    "save_manifest",
]

_Path = TypeVar("_Path", bound=StrPath)


def build_manifest(
    force_cpu: bool = False,
    parallel_cpu: bool = False,
    gpu_name: str = "unknown",
    gpu_sm: str = "N/A",
) -> Manifest:
    """Compute every conformance case, and return a manifest of that one run.

    It runs on the default device, or under `force_cpu` on the CPU. Unless `gpu_name` is given, the
    run is named after the processor that computed it.
    """
    for name, value in (("gpu_name", gpu_name), ("gpu_sm", gpu_sm)):
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    used = _core.describe("cpu" if force_cpu else None)
    results = [_core.conformance_run(i, used["name"]) for i in range(_core.conformance_count())]
    is_gpu = used["name"] != "cpu" and not used["software"]
    now = datetime.now(UTC)
    run = {
        "run_id": now.strftime("%Y%m%d_%H%M%S"),
        "gpu": used["hardware"] if gpu_name == "unknown" else gpu_name,
        "sm": used["architecture"] if is_gpu and gpu_sm == "N/A" else gpu_sm,
        "host": platform.node(),
        "os": f"{platform.system()} {platform.release()}",
        "timestamp": now.isoformat(timespec="seconds"),
        "spec_ver": SPEC_VERSION,
        "mode": "gpu" if is_gpu else "cpu",
        "hashes": {key: digest for key, is_dis, digest in results if is_dis},
        "samebits": {
            "format": FORMAT,
            "version": _core.VERSION,
            "contract": _core.CONTRACT,
            "isa": used["architecture"] or _core.settings()[0],
            "device": used["name"],
            "driver": used["driver"],
            "compiler": used["compiler"],
            "software": used["software"],
            "digests": {key: digest for key, is_dis, digest in results if not is_dis},
        },
    }
    return with_runs([run])


def save_manifest(manifest: Manifest, path: _Path) -> _Path:
    """Write the manifest atomically, making parent folders, and return `path`."""
    runs_of(manifest)
    _json_file.write(manifest, path)
    return path


def load_manifest(path: StrPath) -> Manifest:
    """Read a manifest. A missing or empty file has no runs; a damaged one is a ValueError."""
    try:
        manifest: Manifest = _json_file.read(path, blank=with_runs([]))
        runs_of(manifest)
    except FileNotFoundError:
        return with_runs([])
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)!r}: {error}") from None
    return manifest


def _identity(run: Run) -> object:
    tables = [
        frozenset((key, digest.lower()) for key, digest in table.items())
        for table in (hashes_of(run), digests_of(run))
    ]
    return (repr(run.get("run_id", "")), run["gpu"], *tables)


def merge_manifests(manifests: Iterable[Manifest]) -> Manifest:
    """A new manifest with all the runs, in order, and each repeat dropped.

    A repeat has the same run_id, gpu, hashes and digests as an earlier run.
    """
    if isinstance(manifests, dict | str):
        raise TypeError(f"manifests must be a list of manifests, not a {type(manifests).__name__}")
    merged = with_runs([])
    distinct: dict[object, Run] = {}
    for number, manifest in enumerate(manifests, 1):
        for run in runs_of(manifest, f"manifest {number}"):
            distinct.setdefault(_identity(run), run)
        for name, value in manifest.items():
            merged.setdefault(name, value)
    merged["runs"] = list(distinct.values())
    return copy.deepcopy(merged)


def _gather(runs: list[Run], table_of: Callable[[Run], dict[str, str]]) -> dict[str, Any]:
    """For each key, in order: what the runs that have it computed, and whether they agree."""
    found: dict[str, list[tuple[str, str]]] = {}
    for run in runs:
        for key, digest in table_of(run).items():
            found.setdefault(key, []).append((run["gpu"], digest))
    return {
        key: {"agree": len({digest.lower() for _, digest in pairs}) == 1, "hashes": pairs}
        for key, pairs in sorted(found.items())
    }


def _tally(gathered: dict[str, Any], least_runs: int) -> dict[str, Any]:
    cases = {key: case for key, case in gathered.items() if len(case["hashes"]) >= least_runs}
    agreed = sum(case["agree"] for case in cases.values())
    return {
        "total": len(cases),
        "agreed": agreed,
        "failed": len(cases) - agreed,
        "skew": len(gathered) - len(cases),
        "cases": cases,
    }


def compare_manifests(manifest: Manifest) -> dict[str, Any]:
    """Compare a manifest's runs with each other.

    `total`, `agreed`, `failed` and `cases` cover the hashes that all runs have, and `skew` counts
    the others. `digests` holds the same five for the digests that at least two runs have.
    `mismatches` lists each key, of either kind, on which any two runs differ. `compliant` means
    that there is none, on more than one of `platforms`, which leaves out software devices. With
    under two runs or no common hash, there is only `error` and a false `compliant`.
    """
    runs = runs_of(manifest)
    if len(runs) < 2:
        error = f"a comparison needs at least 2 runs, but the manifest has {len(runs)}"
        return {"error": error, "compliant": False}
    hashes, digests = _gather(runs, hashes_of), _gather(runs, digests_of)
    common = _tally(hashes, len(runs))
    if not common["cases"]:
        return {"error": "no case is common to all the runs", "compliant": False}
    mismatches = [key for key, case in (*hashes.items(), *digests.items()) if not case["agree"]]
    hardware = [run for run in runs if not is_software(run)]
    platforms = list(dict.fromkeys(f"{run['gpu']}|{run.get('os', '?')}" for run in hardware))
    return {
        **common,
        "digests": _tally(digests, 2),
        "mismatches": mismatches,
        "platforms": platforms,
        "compliant": not mismatches and len(platforms) > 1,
    }
