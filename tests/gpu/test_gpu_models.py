"""Text generation and ONNX runs on PoCL: receipts pass between it and the CPU, both ways."""

import subprocess

import pytest
from checkout import PROGRAM
from tiny_models import write_onnx_model, write_text_model

import samebits as sb

GPU = next((each["name"] for each in sb.info()["device_details"] if each["software"]), "")

pytestmark = pytest.mark.skipif(not GPU, reason="PoCL is not installed")


def program(folder, device, *words):
    done = subprocess.run([PROGRAM, "--device", device, *words], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_receipts_agree(folder, *words):
    shown = [program(folder, d, *words, "--receipt", f"{d}.json") for d in ("cpu", GPU)]
    assert shown[0] == shown[1]
    assert (folder / "cpu.json").read_bytes() == (folder / f"{GPU}.json").read_bytes()
    assert program(folder, GPU, "verify", "cpu.json").startswith(b"OK: ")


def test_a_text_has_one_receipt_on_both_devices(tmp_path):
    write_text_model(tmp_path / "m")
    check_receipts_agree(tmp_path, "generate", "m", "the café", "-n", "6", "--top-p", "0.9")


@pytest.mark.parametrize("words", [["x=x.npy"], ["x=x.csv", "--trace"]])
def test_an_onnx_run_has_one_receipt_on_both_devices(tmp_path, words):
    write_onnx_model(tmp_path)
    (tmp_path / "x.csv").write_text("0.1,0.2,0.3,0.4\n")
    check_receipts_agree(tmp_path, "run", "model.onnx", "--seed", "5", *words)


def test_python_loads_a_model_on_a_device(tmp_path):
    write_text_model(tmp_path)
    cpu, gpu = (sb.llm.load(tmp_path, device=device) for device in ("cpu", GPU))
    results = gpu.generate(["an", "the café"], 4)
    assert gpu.device == GPU and results == cpu.generate(["an", "the café"], 4)
    assert sb.llm.verify(results[1].receipt, gpu)
    assert gpu.logits([1, 2, 3]).tobytes() == cpu.logits([1, 2, 3]).tobytes()
