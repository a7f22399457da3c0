"""Manifests: building, files, merging, comparing, and exchange with the program."""

import copy
import json
import os
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from checkout import PROGRAM
from hypothesis import given
from hypothesis import strategies as st
from py_support import PUBLISHED, needs_published, published, seeded

import samebits as sb
from samebits.fixed.manifest import (
    build_manifest,
    compare_manifests,
    load_manifest,
    merge_manifests,
    save_manifest,
)

EMPTY = {"spec_version": "1.0", "scale_factor": 65536, "runs": []}
X, Y = "ab" * 32, "cd" * 32


def run(gpu, hashes, digests=None, **fields):
    ours = {} if digests is None else {"samebits": {"format": 1, "digests": digests}}
    return {"run_id": "1", "gpu": gpu, "os": "Linux", "hashes": hashes, **ours, **fields}


def of(*runs):
    return {"runs": list(runs)}


@pytest.fixture(scope="module")
def built():
    return build_manifest()


def test_a_built_run_describes_this_machine(built):
    (ours,) = built["runs"]
    info, system = sb.info(), os.uname()
    assert built == {**EMPTY, "runs": [ours]}
    assert (ours["gpu"], ours["sm"], ours["mode"]) == (info["hardware"], "N/A", "cpu")
    assert (ours["host"], ours["os"]) == (system.nodename, f"{system.sysname} {system.release}")
    time = datetime.fromisoformat(ours["timestamp"])
    assert time.tzinfo == UTC
    assert ours["run_id"] == time.strftime("%Y%m%d_%H%M%S")
    assert len(ours["hashes"]) == 31
    digests = ours["samebits"]["digests"]
    assert digests and all(re.fullmatch("[0-9a-f]{64}", digest) for digest in digests.values())
    assert ours["samebits"]["isa"] == info["isa"]


def test_the_caller_may_name_the_hardware(built):
    named = build_manifest(force_cpu=True, gpu_name="Mine", gpu_sm="7.5")
    assert (named["runs"][0]["gpu"], named["runs"][0]["sm"]) == ("Mine", "7.5")
    result = compare_manifests(merge_manifests([built, named]))
    assert result["compliant"] is True
    assert result["digests"]["agreed"] == len(built["runs"][0]["samebits"]["digests"])
    with pytest.raises(TypeError, match="gpu_name"):
        build_manifest(gpu_name=b"Mine")


@needs_published
def test_this_machine_agrees_with_the_published_platforms(built):
    result = compare_manifests(merge_manifests([load_manifest(PUBLISHED), built]))
    assert [result[name] for name in ("total", "agreed", "failed", "skew")] == [31, 31, 0, 0]
    assert len(result["platforms"]) == len(compare_manifests(published())["platforms"]) + 1
    assert result["compliant"] is True


def test_save_makes_folders_and_load_gives_all_back(tmp_path):
    manifest = {**of(run('"Café"\x1b\n', {"k": X.upper()}, note=[1.5, None])), "owner": "é"}
    for path in (tmp_path / "a" / "b" / "m.json", str(tmp_path / "m.json")):
        assert save_manifest(manifest, path) is path
        assert load_manifest(path) == json.loads(Path(path).read_bytes()) == manifest


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_load_takes_what_windows_writes(tmp_path, encoding):
    manifest, path = of(run("Café 🖥", {"k": X})), tmp_path / "m.json"
    text = json.dumps(manifest, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))
    assert load_manifest(path) == manifest
    path.write_bytes(" \r\n".encode(encoding))
    assert load_manifest(path) == EMPTY


def test_a_missing_or_empty_file_has_no_runs(tmp_path):
    (tmp_path / "empty").touch()
    assert load_manifest(tmp_path / "empty") == load_manifest(tmp_path / "no" / "such") == EMPTY
    with pytest.raises(IsADirectoryError):
        load_manifest(tmp_path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"runs": [{"gpu"', "not valid JSON.*line 1"),
        (b'{"runs": []} x', "not valid JSON"),
        (b'{"runs": [], "x": "\xe9"}', "not valid utf-8 text at byte 19"),
        (b'{"runs": [], "runs": []}', "'runs' appears twice"),
        (b'{"runs": [], "x": NaN}', "NaN is not a finite number"),
        (b'{"runs": [], "x": 1e999}', "1e999 is not a finite number"),
        (b"[" * 200_000, "nested too deeply"),
        (b"\0" * 64, "not valid JSON"),
        (None, "must be an object, not None"),
        ({}, 'has no "runs"'),
        ({"runs": {}}, '"runs" of the manifest must be a list'),
        ({"runs": [], "scale_factor": 256}, '"scale_factor" of the manifest is 256'),
        ({"runs": [], "spec_version": "2.0"}, "\"spec_version\" of the manifest is '2.0'"),
        (of(run("a", {}), 3), "run 2 of the manifest must be an object"),
        (of({"hashes": {}}), 'run 1 of the manifest has no "gpu"'),
        (of({"gpu": "a"}), 'has no "hashes"'),
        (of(run("a", {"k\x1b": 5})), r"the hash of 'k\\x1b' in run 1"),
        (of(run("a", {}, [])), '"digests" of "samebits" of run 1'),
        (of(run("a", {"k": X}, {"k": Y})), "'k' is in both"),
        (of(run("a", {}, samebits={"format": 2})), "format 2.*upgrade samebits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_an_error_that_names_it(tmp_path, content, words):
    path = tmp_path / "damaged.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(ValueError, match=rf"damaged\.json.*{words}"):
        load_manifest(path)


def test_a_huge_file_is_refused(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(ValueError, match="limit of 256 MiB"):
        load_manifest(tmp_path / "huge.json")


def test_a_failed_save_leaves_the_file_as_it_was(tmp_path):
    path = save_manifest(EMPTY, tmp_path / "m.json")
    for bad in (of({"gpu": "a"}), {**EMPTY, "x": float("nan")}, {**EMPTY, "x": {1}}):
        with pytest.raises((ValueError, TypeError)):
            save_manifest(bad, path)
    assert load_manifest(path) == EMPTY
    assert list(tmp_path.iterdir()) == [path]


def test_save_keeps_links_permissions_and_pipes(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    save_manifest(EMPTY, link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert json.loads(real.read_text()) == EMPTY
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_manifest(EMPTY, pipe)
        assert json.load(reader) == EMPTY


def test_merge_drops_only_true_repeats():
    first = run("a", {"k": X}, {"f": X})
    repeat = run("a", {"k": X.upper()}, {"f": X.upper()}, host="elsewhere")
    others = [
        run("a", {"k": Y}, {"f": X}),
        run("a", {"k": X}, {"f": Y}),
        run("a", {"k": X}),
        run("b", {"k": X}, {"f": X}),
        run("a", {"k": X}, {"f": X}, run_id="2"),
    ]
    merged = merge_manifests([{**of(first), "owner": "me"}, of(repeat, *others)])
    assert merged == {**EMPTY, "runs": [first, *others], "owner": "me"}
    assert merged["runs"][0] is not first
    assert merge_manifests([]) == EMPTY


def test_merge_names_a_bad_argument():
    with pytest.raises(TypeError, match="list of manifests"):
        merge_manifests(EMPTY)
    with pytest.raises(ValueError, match="manifest 2 must be an object"):
        merge_manifests([EMPTY, "other.json"])


def test_compare_counts_common_keys():
    a = run("a", {"same": X, "differs": X, "only a": X})
    b = {"gpu": "b", "hashes": {"same": X.upper(), "differs": Y}}
    assert compare_manifests(of(a, b)) == {
        "total": 2,
        "agreed": 1,
        "failed": 1,
        "skew": 1,
        "cases": {
            "differs": {"agree": False, "hashes": [("a", X), ("b", Y)]},
            "same": {"agree": True, "hashes": [("a", X), ("b", X.upper())]},
        },
        "digests": {"total": 0, "agreed": 0, "failed": 0, "skew": 0, "cases": {}},
        "mismatches": ["differs"],
        "platforms": ["a|Linux", "b|?"],
        "compliant": False,
    }


def test_compare_needs_two_runs_with_a_common_key():
    for manifest in (of(), of(run("a", {"k": X})), of(run("a", {"k": X}), run("b", {"j": X}))):
        result = compare_manifests(manifest)
        assert result == {"error": result["error"], "compliant": False}


def test_a_run_without_digests_hides_no_mismatch():
    runs = run("a", {"k": X}, {"f": X}), run("b", {"k": X}), run("c", {"k": X}, {"f": Y})
    result = compare_manifests(of(*runs))
    assert (result["digests"]["failed"], result["mismatches"]) == (1, ["f"])
    assert result["compliant"] is False


values = st.sampled_from([X, X, X.upper(), Y])
any_run = st.builds(
    run,
    st.sampled_from("ab"),
    st.fixed_dictionaries({"k": st.just(X)}, optional={"p": values, "q": values}),
    st.dictionaries(st.sampled_from("fg"), values),
)


@seeded(200)
@given(st.lists(any_run, min_size=2, max_size=4))
def test_compliant_means_no_two_runs_differ_also_after_a_merge(runs):
    def differ(x, y):
        return any(x[key].lower() != y[key].lower() for key in x.keys() & y.keys())

    expected = len({each["gpu"] for each in runs}) > 1 and not any(
        differ(a["hashes"], b["hashes"])
        or differ(a["samebits"]["digests"], b["samebits"]["digests"])
        for a in runs
        for b in runs
    )
    merged = merge_manifests([of(*runs), of(*runs)])
    assert merged == merge_manifests([merged])
    assert compare_manifests(of(*runs))["compliant"] is expected
    assert compare_manifests(merged)["compliant"] is expected


def samebits(*arguments):
    if "manifest" not in sb.info()["formats"]:
        pytest.skip("this build lacks Jansson, so its program can't read manifests")
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=300)


def test_the_program_describes_the_same_build():
    theirs, ours = json.loads(samebits("info", "--json").stdout), sb.info()
    for name in ("version", "contract", "hardware", "isa", "isas", "devices", "formats"):
        assert theirs[name] == ours[name]


def test_the_program_verifies_our_manifest(built, tmp_path):
    done = samebits("verify", save_manifest(built, tmp_path / "ours.json"))
    assert done.returncode == 0, done.stderr


def test_we_read_the_programs_manifest(built, tmp_path):
    assert samebits("manifest", "-o", tmp_path / "theirs.json").returncode == 0
    (theirs,), (ours,) = load_manifest(tmp_path / "theirs.json")["runs"], built["runs"]
    assert datetime.fromisoformat(theirs["timestamp"]).tzinfo == UTC
    assert theirs == {**ours, "run_id": theirs["run_id"], "timestamp": theirs["timestamp"]}


def test_the_program_merges_as_we_do(built, tmp_path):
    damaged = copy.deepcopy(built)
    digests = damaged["runs"][0]["samebits"]["digests"]
    key = min(digests)
    digests[key] = X
    manifests = [{**built, "owner": "é"}, built, damaged]
    paths = [save_manifest(each, tmp_path / f"{i}.json") for i, each in enumerate(manifests)]
    done = samebits("merge", *paths, "-o", tmp_path / "merged.json")
    assert done.returncode == 1 and key in done.stdout
    merged = load_manifest(tmp_path / "merged.json")
    assert merged == merge_manifests(manifests)
    assert compare_manifests(merged)["mismatches"] == [key]
