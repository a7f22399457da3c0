"""fixtures.py FOLDER writes small models there, and expected.json: what Python computes."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from operations import operation_cases

import samebits as sb

sys.path.append(str(Path(__file__).parents[2]))
from python.py_hub import hub_folder
from tiny_models import write_text_model

SENTENCE = "Das Café schließt um acht: 同じビット!"
PROMPT = "The bank refused the loan because"
RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape).astype(np.float32)


def policy(folder):
    """Its weights are in a file of their own."""
    helper = onnx.helper
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["state", "w"], ["0"]), helper.make_node("Tanh", ["0"], ["y"])],
        "policy",
        [helper.make_tensor_value_info("state", onnx.TensorProto.FLOAT, ["batch", 3])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in ("y", "0")],
        [onnx.numpy_helper.from_array(normal(3, 400), "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    folder.mkdir()
    onnx.save(model, folder / "policy.onnx", save_as_external_data=True, location="weights")
    session = sb.onnx.InferenceSession(folder / "policy.onnx")
    return sb.digest(session.run(["y"], {"state": np.float32([[1, 0.1, -2]])})[0])


def classifier(path):
    """It ends as scikit-learn's do."""
    helper, types = onnx.helper, onnx.TensorProto
    row = helper.make_map_type_proto(types.INT64, helper.make_tensor_type_proto(types.FLOAT, []))
    graph = helper.make_graph(
        [helper.make_node("ZipMap", ["x"], ["p"], domain="ai.onnx.ml", classlabels_int64s=[3, 7])],
        "classifier",
        [helper.make_tensor_value_info("x", types.FLOAT, [None, 2])],
        [helper.make_value_info("p", helper.make_sequence_type_proto(row))],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), path)


def language(name):
    model = sb.llm.load(name)
    result = model.generate(PROMPT, max_new_tokens=8, seed=7)
    ids = model.encode(SENTENCE)
    return {
        "folder": str(name),
        "text": result.text,
        "hash": result.output_hash,
        "tokens": list(map(int, result.tokens)),
        "logprobs": list(map(float, result.logprobs)),
        "ids": list(map(int, ids)),
        "logits": sb.digest(model.logits(ids)),
        "score": sb.digest(model.score(ids)),
    }


def embedding(folder):
    ids = np.int64([sb.llm.Tokenizer(folder).encode(SENTENCE)])
    feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    states = sb.onnx.InferenceSession(folder / "onnx/model.onnx").run(None, feeds)[0]
    mean = sb.divide(sb.matmul(feeds["attention_mask"], states[0]), ids.size)
    unit = sb.divide(mean, sb.vector_norm(mean))
    return {"folder": str(folder), "digest": sb.digest(unit)}


def pretrained(compute, name):
    try:
        return compute(hub_folder(name))
    except pytest.skip.Exception:
        return None


def main(folder):
    a, b, dones = normal(20, 300), normal(300, 30), RNG.random((20, 300)) < 0.05
    for name, array in {"a": a, "b": b, "dones": dones}.items():
        np.save(folder / name, array)
    write_text_model(folder / "tiny")
    classifier(folder / "classifier.onnx")
    expected = {
        "sentence": SENTENCE,
        "prompt": PROMPT,
        "matmul": sb.digest(sb.matmul(a, b)),
        "gae": sb.digest(sb.rl.compute_gae(a, sb.negative(a), dones)),
        "fixed": [sb.fixed.spec_hash(a, b, True), sb.digest(sb.fixed.matmul(a, b))],
        "operations": operation_cases(),
        "policy": policy(folder / "policy"),
        "tiny": language(folder / "tiny"),
        "gpt2": pretrained(language, "openai-community/gpt2"),
        "minilm": pretrained(embedding, "Xenova/all-MiniLM-L6-v2"),
    }
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
