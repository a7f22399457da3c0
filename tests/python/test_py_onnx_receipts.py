"""Receipts of ONNX runs, made and verified in Python."""

import json

import numpy as np
import pytest
from checkout import SAMPLES
from tiny_models import noise, write_onnx_model

import samebits as sb

SAMPLE = SAMPLES / "receipt-1-onnx.json"
FEEDS = {"x": noise("x", 2, 4)}


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_onnx_model(".")


def test_a_receipt_is_the_one_that_the_program_writes():
    session = sb.onnx.InferenceSession("model.onnx", receipts=True, optimize=False)
    sample = json.loads(SAMPLE.read_text())
    seed, trace = int(sample["seed"]), "nodes" in sample
    outputs, receipt = session.run_with_receipt(FEEDS, seed=seed, trace=trace)
    del sample["inputs"][0]["file"]
    assert receipt == sample and session.verify(SAMPLE, FEEDS)
    np.testing.assert_array_equal(outputs, session.run(None, FEEDS, seed=seed), strict=True)


def test_a_session_verifies_only_what_it_is_given():
    session = sb.onnx.InferenceSession("model.onnx", receipts=True)
    _, receipt = session.run_with_receipt({"x": FEEDS["x"].tolist()})
    assert session.verify(json.dumps(receipt), {"x": sb.Tensor(FEEDS["x"])})
    assert session.verify(receipt, {"x": FEEDS["x"][::-1]}).difference == "input"
    forged = session.verify(receipt | {"seed": "1"}, FEEDS)
    assert not forged and (forged.difference, forged.index) == ("output", 1)
    receipt["inputs"][0]["file"] = "x.npy"
    with pytest.raises(ValueError, match="'x' must be given"):
        session.verify(receipt, {})


def test_bad_calls_are_named():
    with pytest.raises(ValueError, match="receipts=True"):
        sb.onnx.InferenceSession("model.onnx").run_with_receipt(FEEDS)
    session = sb.onnx.InferenceSession("model.onnx", receipts=True)
    for feeds, options, cause in [
        (FEEDS, {"trace": True}, "optimi"),
        (FEEDS, {"seed": -1}, "seed is -1"),
        ({"z": FEEDS["x"]}, {}, "'z'"),
        ({1: FEEDS["x"]}, {}, "name"),
        ({"x": None}, {}, "'x'"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            session.run_with_receipt(feeds, **options)
