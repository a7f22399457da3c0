"""The shape of a manifest. Fields that are not named here are kept and not read."""

from typing import Any, TypeAlias

from .core import SCALE_FACTOR, SPEC_VERSION

Manifest: TypeAlias = dict[str, Any]
Run: TypeAlias = dict[str, Any]

# The newest layout of a run's "samebits" field that this version reads, and the one it writes.
FORMAT = 1

_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


def with_runs(runs: list[Run]) -> Manifest:
    return {"spec_version": SPEC_VERSION, "scale_factor": SCALE_FACTOR, "runs": runs}


def hashes_of(run: Run) -> dict[str, str]:
    hashes: dict[str, str] = run["hashes"]
    return hashes


def digests_of(run: Run) -> dict[str, str]:
    digests: dict[str, str] = run.get("samebits", {}).get("digests", {})
    return digests


def is_software(run: Run) -> bool:
    return run.get("samebits", {}).get("software") is True


def _expect(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"{where} must be {_KINDS[kind]}, not {value!r:.60}")
    return value


def _field(owner: dict[str, Any], name: str, kind: type, where: str) -> Any:
    if name not in owner:
        raise ValueError(f'{where} has no "{name}"')
    return _expect(owner[name], kind, f'"{name}" of {where}')


def _check_table(owner: dict[str, Any], name: str, where: str) -> None:
    for key, digest in _field(owner, name, dict, where).items():
        _expect(key, str, f'each key in "{name}" of {where}')
        _expect(digest, str, f"the hash of {key!r:.80} in {where}")


def _check_run(run: Any, where: str) -> None:
    _expect(run, dict, where)
    _field(run, "gpu", str, where)
    _check_table(run, "hashes", where)
    if "samebits" not in run:
        return
    ours = _field(run, "samebits", dict, where)
    where = f'"samebits" of {where}'
    layout = _field(ours, "format", int, where)
    if layout != FORMAT:
        advice = "upgrade samebits" if layout > FORMAT else "no version wrote that"
        raise ValueError(
            f"{where} is in format {layout}, but this version reads format {FORMAT}: {advice}"
        )
    _check_table(ours, "digests", where)
    if shared := ours["digests"].keys() & run["hashes"].keys():
        raise ValueError(f'{min(shared)!r:.80} is in both "hashes" and "digests" of {where}')


def runs_of(manifest: Any, where: str = "the manifest") -> list[Run]:
    """The manifest's runs. Raises ValueError, naming the place, if it is wrongly shaped."""
    _expect(manifest, dict, where)
    for name, ours in (("spec_version", SPEC_VERSION), ("scale_factor", SCALE_FACTOR)):
        if manifest.get(name, ours) != ours:
            raise ValueError(
                f'"{name}" of {where} is {manifest[name]!r:.60}, but only {ours!r} is known'
            )
    runs: list[Run] = _field(manifest, "runs", list, where)
    for number, run in enumerate(runs, 1):
        _check_run(run, f"run {number} of {where}")
    return runs
