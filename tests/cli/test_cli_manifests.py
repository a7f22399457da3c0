"""verify FILE, manifest and merge."""

import json
from pathlib import Path

import numpy as np
import pytest
from checkout import OUTSIDE, SAMPLES
from cli_support import digest, info, need_manifests, put, refusal, report, run

KEY = "64x64x64_ones_seed0_norelu"
RIGHT = digest(np.full((64, 64), 64 * 65536, "<i8"))
WRONG = "0" * 64
NAME = "é\U0001d465"


def a_run(gpu="A", value=RIGHT, digests=None, **more):
    ours = {"samebits": {"format": 1, "digests": digests}} if digests else {}
    return {"gpu": gpu, "hashes": {KEY: value}} | ours | more


def text(*runs, **more):
    return json.dumps({"runs": runs} | more, ensure_ascii=False)


def test_published_hashes():
    need_manifests()
    path = OUTSIDE / "dis-v1-platforms.json"
    if not path.exists():
        pytest.skip("detmatmul's published record is not beside the checkout")
    assert run("verify", path, "--threads", "2").out.count("31 of 31 agree") == 5
    assert report("merge", path)["compliant"]
    record = json.loads(path.read_text())
    right = record["runs"][3]["hashes"][KEY]
    wrong = record["runs"][3]["hashes"][KEY] = right[:-1] + ("1" if right[-1] == "0" else "0")
    put("m", json.dumps(record))
    out = run("verify", "m", "--threads", "2", status=1, env={"SAMEBITS_ISA": info()["isa"]}).out
    assert f"MISMATCH {KEY}\n  {right}  here, on {info()['isa']} with 2 threads" in out
    assert f"{wrong}  run 4 (Tesla T4" in out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_encodings_and_upper_case(encoding, mark):
    need_manifests()
    result = report("verify", put("m", (mark + text(a_run(NAME, RIGHT.upper()))).encode(encoding)))
    assert result["passed"] == 1 and result["runs"][0]["gpu"] == NAME


def test_unknown_keys_are_reported():
    need_manifests()
    out = run("verify", put("m", text(a_run("\x1b[2J", digests={"later": WRONG})))).out
    assert "1 unknown case (later)" in out and "\x1b" not in out


BAD = {
    "no hashes": "",
    "no case that": text({"gpu": "A", "hashes": {"later": RIGHT}}),
    "64 hexadecimal digits": text(a_run(value=RIGHT[1:])),
    f'"{KEY}" is 7': text(a_run(value=7)),
    '"gpu" is missing': text({"hashes": {}}),
    "not valid JSON: line 1": text(a_run())[:-9],
    "duplicate": '{"runs": [], "runs": []}',
    "not a manifest": "[]",
    "newer": text(a_run(samebits={"format": 2})),
    "scale_factor": text(a_run(), scale_factor=256),
}


@pytest.mark.parametrize("cause", BAD)
def test_never_a_pass(cause):
    need_manifests()
    assert cause in refusal("verify", put("m", BAD[cause]))


def test_manifest_adds_its_run_and_verifies():
    need_manifests()
    old = a_run(note=[1, "é"])
    assert report("manifest", "-o", put("m", text(old, owner="me")))["runs"] == 2
    saved = json.loads(Path("m").read_text("ascii"))
    assert (saved["spec_version"], saved["scale_factor"], saved["owner"]) == ("1.0", 65536, "me")
    kept, ours = saved["runs"]
    assert kept == old and ours["hashes"][KEY] == RIGHT and len(ours["hashes"]) == 31
    assert json.loads(run("manifest").out)["runs"][0]["samebits"] == ours["samebits"]
    digests = ours["samebits"]["digests"]
    assert len(digests) == info()["cases"] - 31
    key = next(iter(digests))
    digests[key] = WRONG
    put("m", json.dumps(saved))
    result = report("verify", "m", "--threads=1", status=1, env={"SAMEBITS_ISA": info()["isa"]})
    assert [(m["case"], m["run"], m["expected"]) for m in result["mismatches"]] == [(key, 2, WRONG)]


def test_manifest_spares_a_damaged_file():
    need_manifests()
    assert "left as it is" in refusal("manifest", "-o", put("m", "{oops"))
    assert Path("m").read_text() == "{oops"


def test_merge_drops_only_repeats():
    need_manifests()
    put("a", text(a_run(), a_run("B")))
    assert report("merge", "a", put("b", text(a_run(value=RIGHT.upper()))), "-o", "m")["compliant"]
    assert json.loads(Path("m").read_text())["runs"] == [a_run(), a_run("B")]
    assert KEY in run("merge", "a", put("b", text(a_run(value=WRONG))), "-o", "a", status=1).out
    assert len(json.loads(Path("a").read_text())["runs"]) == 3


def test_merge_compares_digests_that_a_third_run_lacks():
    need_manifests()
    runs = a_run(digests={"k": RIGHT}), a_run(digests={"k": WRONG}), a_run("B")
    result = report("merge", put("m", text(*runs)), status=1)
    assert not result["compliant"] and [m["case"] for m in result["mismatches"]] == ["k"]


def test_merge_with_nothing_to_compare():
    need_manifests()
    assert "nothing was compared" in run("merge", put("a", text(a_run()))).out
    assert "no runs" in refusal("merge", "a", put("b", ""))
    assert "no case" in refusal("merge", "a", put("b", text({"gpu": "B", "hashes": {"k": RIGHT}})))


def test_manifests_work_or_name_the_missing_package():
    done = run("merge", put("m", text(a_run())), status=None)
    missing = "manifest" not in info()["formats"]
    assert (done.returncode, "libjansson-dev" in done.err) == (2 * missing, missing)


def test_a_stored_manifest_still_verifies():
    assert "7 " in run("verify", SAMPLES / "manifest-1.json", "--threads=1").out
