"""Models of one node, for samebits and for ONNX Runtime."""

import numpy as np
import onnxruntime
from onnx import helper

import samebits.onnx


def ints(*values):
    return np.array(values, np.int64)


def floats(*values):
    return np.array(values, np.float32)


class Node:
    """An operator with its inputs, of which None is one that is left out."""

    def __init__(self, op, opset, *inputs, outputs=1, **attributes):
        domain = "ai.onnx.ml" if op.startswith("ml.") else ""
        self.label = f"{op}-{opset} {[np.shape(x) for x in inputs]} {attributes}"
        names = ["" if x is None else f"x{i}" for i, x in enumerate(inputs)]
        self.feeds = {name: np.asarray(x) for name, x in zip(names, inputs, strict=True) if name}
        results = [f"y{i}" for i in range(outputs)]
        graph = helper.make_graph(
            [helper.make_node(op.removeprefix("ml."), names, results, domain=domain, **attributes)],
            "node",
            [
                helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
                for n, x in self.feeds.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in results],
        )
        imports = [helper.make_opsetid(domain, opset)]
        model = helper.make_model(graph, opset_imports=imports, ir_version=10)
        self.model = model.SerializeToString()

    def load(self):
        return samebits.onnx.InferenceSession(self.model)

    def ours(self, seed=0):
        return self.load().run(None, self.feeds, seed=seed)

    def theirs(self):
        return runtime(self.model).run(None, self.feeds)

    def check(self, wanted=None):
        assert_close(self.ours(), self.theirs() if wanted is None else wanted, self.label)


def runtime(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def assert_close(actual, wanted, label=""):
    """Integers must be equal."""
    assert [(x.dtype, x.shape) for x in actual] == [(x.dtype, x.shape) for x in wanted], label
    for ours, theirs in zip(actual, wanted, strict=True):
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-5, err_msg=label)
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=label)
