"""ONNX files and operators."""

import numpy as np
from limits_child import MIB
from limits_inputs import chain, field_head, floats, graph, onnx_model, put, put_sparse, value
from limits_table import trial
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

import samebits as sb

GRAPH, INITIALIZER, RAW_DATA = 7, 5, 9  # protobuf's numbers for these fields


def running(model, feeds=None):
    feeds = {"x": floats(1)} if feeds is None else feeds
    return lambda: sb.onnx.InferenceSession(model).run(None, feeds)


@trial("the graph with its weights, less its external data", "graph", 2304 * MIB, slow=["at"])
def graph_size(n):
    rest = graph([make_node("Size", ["w"], ["y"])], [], [value("y", TensorProto.INT64)])
    rest = rest.SerializeToString()

    def start(count):
        tensor = TensorProto(name="w", data_type=TensorProto.UINT8, dims=[count])
        weight = tensor.SerializeToString() + field_head(RAW_DATA, count)
        return rest + field_head(INITIALIZER, len(weight) + count) + weight

    head = onnx_model(graph([], [], [])) + field_head(GRAPH, n)
    return running(put_sparse("m.onnx", head + start(n - len(start(n))), len(head) + n), {})


@trial("nodes, with each call of a function expanded", "nodes", 1024 * MIB, slow=["at"])
def nodes(n):
    return running(chain([make_node("Neg", ["THIS_N"], ["NEXT_N"])], n), {"000000": floats(1)})


@trial("the nesting of subgraphs and calls of functions", "nest")
def nesting(n):
    def call(i):
        return [make_node(f"f{i}", ["x"], ["y"], domain="local")]

    bodies = [*map(call, range(1, n)), [make_node("Neg", ["x"], ["y"])]]
    functions = [
        helper.make_function("local", f"f{i}", ["x"], ["y"], body, [])
        for i, body in enumerate(bodies)
    ]
    return running(onnx_model(graph(call(0)), functions=functions))


@trial("the name of a value", "name")
def name_size(n):
    return running(onnx_model(graph([make_node("Neg", ["x"], ["y" * n])], outputs=["y" * n])))


@trial("what calls of functions expand to", "expand")
def expansion(n):
    def function(name, size):
        node = make_node("Constant", [], ["unused"], value_int=0, doc_string="a" * size)
        node.doc_string = "a" * (2 * size - node.ByteSize())
        return helper.make_function("local", name, [], [], [node], [])

    count, rest = divmod(n, MIB)
    calls = [make_node(name, [], [], domain="local") for name in ["f"] * (count - 1) + ["last"]]
    functions = [function("f", MIB), function("last", MIB + rest)]
    return running(onnx_model(graph(calls, outputs=["x"]), functions=functions))


@trial("what tensors take from one file of external data", "times over", 256 * MIB)
def external_reuse(n):
    size, weights = 9 * MIB, []
    for i in range(n):
        weights.append(TensorProto(name=f"w{i}", data_type=TensorProto.UINT8, dims=[size]))
        weights[i].data_location = TensorProto.EXTERNAL
        weights[i].external_data.add(key="location", value=put_sparse("w.bin", b"", size))
    return running(put("m.onnx", onnx_model(graph([], outputs=["x"], initializers=weights))))


@trial("spatial axes of Conv, ConvTranspose, the pools and GridSample", "spatial axes")
def spatial_axes(n):
    model = onnx_model(graph([make_node("Conv", ["x", "x"], ["y"], kernel_shape=[2] * n)]))
    return running(model, {"x": floats(1, 1, *[2] * n)})


@trial("inputs of Einsum", "inputs")
def einsum(n):
    return running(
        onnx_model(graph([make_node("Einsum", ["x"] * n, ["y"], equation=",".join("i" * n))]))
    )


@trial("inputs, and outputs, of Loop and Scan", "inputs")
def scan(n):
    body = graph([], [f"in{i}" for i in range(n)], ["in0"])
    node = make_node("Scan", ["x"] * n, ["y"], body=body, num_scan_inputs=n)
    return running(onnx_model(graph([node])))


@trial(
    "taps of a resize along an axis: 3, 5 or 7 for each element, and more if antialiased",
    "taps",
    unaffordable=True,
)
def resize(n):
    sizes = numpy_helper.from_array(np.array([-(-n // 5)]), "sizes")
    node = make_node("Resize", ["x", "", "", "sizes"], ["y"], mode="linear")
    return running(onnx_model(graph([node], initializers=[sizes])))
