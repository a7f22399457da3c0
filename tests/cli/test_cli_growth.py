"""Files that are small beside the time or the memory that a careless reader would spend on them."""

import json
import resource
from pathlib import Path

import numpy as np
import onnx
import pytest
from cli_support import need_manifests, npy, put, refusal, report
from onnx import TensorProto, helper, numpy_helper

X = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1])
Y = helper.make_tensor_value_info("y", TensorProto.FLOAT, [1])
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]
KEY = "64x64x64_ones_seed0_norelu"


@pytest.fixture(autouse=True)
def _inputs(in_a_scratch_folder):
    need_manifests()
    put("x.npy", npy(np.ones(1, np.float32)))


def model(nodes, functions=(), weights=()):
    graph = helper.make_graph(nodes, "g", [X], [Y], weights)
    return helper.make_model(graph, opset_imports=OPSETS, functions=functions)


def refused(content, *words):
    data = content if isinstance(content, bytes) else content.SerializeToString()
    return refusal("run", put("m.onnx", data), "x=x.npy", *words)


def field(number, content):
    size, length = len(content), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


def referring(node, name, kind):
    node.attribute.add(name=name, ref_attr_name="passed", type=kind)
    return node


def called_often(body, doublings, argument="x", **passed):
    """A model that runs the nodes of `body`, from a to b, 2 ** doublings times."""

    def call(level, source, target):
        node = helper.make_node(f"F{level}", [source], [target], domain="local")
        return referring(node, "passed", onnx.AttributeProto.TENSOR) if passed else node

    bodies = [[call(i + 1, "a", "t"), call(i + 1, "t", "b")] for i in range(doublings)] + [body]
    functions = [
        helper.make_function("local", f"F{i}", ["a"], ["b"], nodes, OPSETS, list(passed))
        for i, nodes in enumerate(bodies)
    ]
    return model([helper.make_node("F0", [argument], ["y"], domain="local", **passed)], functions)


def test_functions_are_counted_by_the_memory_that_they_take():
    node = helper.make_node("Neg", ["a"], ["b"])
    node.attribute.extend([onnx.AttributeProto(type=onnx.AttributeProto.INT)] * 3000)
    assert "expand to more than" in refused(called_often([node], 10))


def test_a_tensor_that_functions_pass_on_counts_at_each_use():
    weight = referring(helper.make_node("Constant", [], ["w"]), "value", onnx.AttributeProto.TENSOR)
    body = [weight, helper.make_node("MatMul", ["a", "w"], ["b"])]
    passed = numpy_helper.from_array(np.zeros((512, 512), np.float32))
    assert "expand to more than" in refused(called_often(body, 9, passed=passed))


def test_a_name_that_functions_pass_on_counts_at_each_use():
    body = [helper.make_node("Sum", ["a"] * 5000, ["b"])]
    assert "expand to more than" in refused(called_often(body, 0, argument="n" * 60000))
    assert "over the limit of 65536" in refused(model([helper.make_node("Neg", ["n" * 65537], [])]))


ONE_AXIS = field(1, b"\x08\x01")


@pytest.mark.parametrize(
    "graph",
    [
        lambda n: field(11, field(2, field(1, field(2, ONE_AXIS))) * n),
        lambda n: field(11, field(2, field(1, field(2, ONE_AXIS)) * n)),
        lambda n: field(11, field(2, field(1, field(2, ONE_AXIS) * n))),
        lambda n: field(1, field(5, b"\xa0\x01\x04" + field(5, b"\x08\x01") * n)),
    ],
    ids=["type", "tensor type", "shape", "tensor"],
)
def test_a_message_that_is_repeated_is_not_merged(graph):
    assert "more than once" in refused(field(7, graph(20_000)) + field(8, b"\x10\x12"))


def external(name, location, count):
    weight = TensorProto(name=name, data_type=TensorProto.UINT8, dims=[count])
    weight.data_location = TensorProto.EXTERNAL
    weight.external_data.add(key="location", value=location)
    return weight


def test_an_external_file_is_one_file_however_it_is_spelt():
    put("w", bytes(1 << 20))
    weights = [external(f"w{i}", "./" * i + "w", 1 << 20) for i in range(20)]
    nodes = [helper.make_node("Neg", ["x"], ["y"])]
    assert "8 times over" in refused(model(nodes, weights=weights))
    put("m.onnx", model(nodes, weights=weights[:2]).SerializeToString())
    report("run", "m.onnx", "x=x.npy", "--receipt", "r")
    files = json.loads(Path("r").read_text())["model"]["files"]
    assert list(files) == ["w", "./w"] and files["w"] == files["./w"]


def test_a_trace_is_given_up_once_it_could_not_be_saved():
    count, going, then = (helper.make_empty_tensor_value_info(name) for name in "icd")
    step = helper.make_node("Identity", ["c"], ["d"], name="n" * 60000)
    body = helper.make_graph([step], "body", [count, going, X], [then, X])
    nodes = [helper.make_node("Loop", ["times", "", "x"], ["y"], body=body)]
    times = numpy_helper.from_array(np.array(2000), "times")
    assert "too many nodes" in refused(model(nodes, weights=[times]), "--receipt", "r", "--trace")


def test_many_platforms_take_no_longer_than_one():
    def merged(varying):
        same = {"gpu": "g" * 500, "run_id": "g" * 500, "hashes": {KEY: "0" * 64}}
        put("m", json.dumps({"runs": [same | {varying: f"{i:g>500}"} for i in range(10000)]}))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        platforms = report("merge", "m")["platforms"]
        return platforms, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    (one, least), (many, taken) = merged("run_id"), merged("gpu")
    assert (one, many) == (1, 10000) and taken < 2 * least + 0.2
