"""`make gpu-report`, at its small sizes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from checkout import ROOT

import samebits as sb
from samebits import _core
from samebits.fixed import manifest


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def run_report(folder, device):
    package = Path(sb.__file__).parents[1]
    command = [sys.executable, "-m", "bench.gpu_report", "--small", "--device", device]
    return subprocess.run(
        [*command, "--output", folder],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(package)},
        capture_output=True,
        text=True,
    )


def test_a_software_device_is_checked_timed_and_labelled(tmp_path):
    software = [each["name"] for each in sb.info()["device_details"] if each["software"]]
    assert software, "PoCL is not installed"
    done = run_report(tmp_path, software[0])
    assert done.returncode == 0, done.stdout + done.stderr
    report = (tmp_path / "report.md").read_text()
    for words in ("a software device", "2 of 2 cases", "round trip 48x48", "## Tiles: small"):
        assert words in report
    assert "not judged" in report and ": met" not in report and "MISSED" not in report
    runs = manifest.load_manifest(tmp_path / "manifest.json")["runs"]
    assert [run["samebits"]["software"] for run in runs] == [False, True]


def test_a_missing_device_fails_and_leaves_no_older_manifest(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    assert run_report(tmp_path, "opencl:99").returncode == 1
    report = (tmp_path / "report.md").read_text()
    assert "opencl:99" in report.partition("**FAILED**")[2] and "## Tiles" not in report
    assert not (tmp_path / "manifest.json").exists()


def test_a_case_that_differs_is_named(tmp_path, monkeypatch):
    from bench.gpu_report import bits

    results = iter([("a", True, "0"), ("b", False, "1"), ("a", True, "0"), ("b", False, "2")])
    monkeypatch.setattr(_core, "conformance_run", lambda *_: next(results))
    with pytest.raises(SystemExit, match=r"these differ: b$"):
        bits.check(str(tmp_path / "manifest.json"), small=True)


def test_hardware_is_chosen_before_software_and_the_cpu_never():
    from bench.gpu_report.__main__ import best_device

    names = {"cpu": False, "opencl:0": True, "opencl:1": False, "opencl:2": False}
    devices = [{"name": name, "software": software} for name, software in names.items()]
    assert [best_device(devices[:n]) for n in (1, 2, 4)] == [None, "opencl:0", "opencl:1"]


def test_a_target_is_a_speed_over_the_peers():
    from bench.gpu_report.peers import speed_cells

    assert speed_cells(2, 1.8, 0.8, True)[2:] == ["0.90x", "0.8x: met"]
    assert speed_cells(2, 1.4, 0.8, True)[2:] == ["0.70x", "0.8x: MISSED"]
