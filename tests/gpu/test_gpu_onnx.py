"""ONNX models on PoCL. The CPU's own results are the reference."""

import sys
from pathlib import Path

import numpy as np
import pytest
from checkout import EVERYTHING

import samebits as sb

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
from py_hub import hub_folder
from py_onnx_exports import EXPORTERS, MODELS, exported, feeds
from py_onnx_graphs import RandomGraph, bits, both_ways, parsed, session

GPU = next((each["name"] for each in sb.info()["device_details"] if each["software"]), "")

pytestmark = pytest.mark.skipif(not GPU, reason="PoCL is not installed")
slow = pytest.mark.skipif(not EVERYTHING, reason="it is slow on PoCL: set SAMEBITS_TEST_ALL")


def check(source, given):
    expected = sb.onnx.InferenceSession(source, device="cpu").run(None, given)
    assert bits(both_ways(source, given, device=GPU)) == bits(expected)


@pytest.mark.parametrize("exporter", [EXPORTERS[0], pytest.param(EXPORTERS[1], marks=slow)])
@pytest.mark.parametrize("name", [pytest.param(n, marks=[slow] * (n == "resnet")) for n in MODELS])
def test_an_export_has_the_cpus_bits(name, exporter):
    check(exported(name, exporter), feeds(name, 1))


@pytest.mark.parametrize("name", ["model.onnx", pytest.param("model_quantized.onnx", marks=slow)])
def test_minilm_has_the_cpus_bits(name):
    ids = np.array([[101, 2168, 9017, 102, 0]])
    given = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0}
    check(hub_folder("Xenova/all-MiniLM-L6-v2") / "onnx" / name, given)


def test_random_graphs_have_the_cpus_bits():
    for seed in range(100 if EVERYTHING else 12):
        graph = RandomGraph(seed)
        check(graph.model().SerializeToString(), graph.feeds)


def test_tensors_stay_on_the_models_device():
    text = "g (float[?] x) => (float[?] y, int64[1] n) { y = Exp(x)  n = Shape(x) }"
    model, x = session(parsed(text), device=GPU), np.arange(5, dtype=np.float32)
    assert model.device == GPU
    for home in ("cpu", GPU):
        y, n = model.run(None, {"x": sb.Tensor(x, device=home)})
        assert (y.device, n.device, n.tolist()) == (GPU, GPU, [5])
        assert sb.digest(y) == sb.digest(sb.exp(x))
    with pytest.raises(ValueError, match="but the model is on 'cpu'"):
        session(parsed(text), device="cpu").run(None, {"x": y})
