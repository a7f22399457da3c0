"""Model files as people save them, and those that must be refused at load."""

import os

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from py_onnx_graphs import parsed, session
from py_support import assert_same_bits, normal

import samebits as sb

X, W = normal(0, 2, 3), normal(1, 3, 4)
PRODUCT = "g (float[2, 3] x) => (float[2, 4] y) { y = MatMul(x, w) }"


def refusal(source, kind=ValueError):
    with pytest.raises(kind) as caught:
        sb.onnx.InferenceSession(
            source.SerializeToString() if isinstance(source, onnx.ModelProto) else source
        )
    return str(caught.value)


def with_body(nodes, **options):
    return parsed(f"g (float[2, 3] x) => (float[2, 3] y) {{ {nodes} }}", **options)


def save_external(path, location, **entries):
    model = parsed(PRODUCT, w=W)
    weight = model.graph.initializer[0]
    weight.ClearField("raw_data")
    weight.data_location = TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        weight.external_data.add(key=key, value=str(value))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def check_product(source, **options):
    [y] = sb.onnx.InferenceSession(source, **options).run(None, {"x": X})
    assert_same_bits(y, sb.matmul(X, W))


def test_external_data_as_onnx_saves_it(tmp_path, monkeypatch):
    path = tmp_path / "model.onnx"
    model = parsed(PRODUCT, unused=X, w=W)
    onnx.save(model, path, save_as_external_data=True, location="ünï.data", size_threshold=0)
    check_product(path)
    check_product(path.read_bytes(), data_folder=tmp_path)
    assert "has no folder" in refusal(path.read_bytes())
    monkeypatch.chdir(tmp_path)
    check_product("model.onnx")


def test_external_data_in_the_hugging_face_caches_layout(tmp_path):
    save_external(tmp_path / "blobs" / "aa", "model.onnx_data")
    W.tofile(tmp_path / "blobs" / "bb")
    snapshot = tmp_path / "snapshots" / "1" / "onnx"
    snapshot.mkdir(parents=True)
    (snapshot / "model.onnx").symlink_to("../../../blobs/aa")
    (snapshot / "model.onnx_data").symlink_to("../../../blobs/bb")
    check_product(snapshot / "model.onnx")
    (tmp_path / "link").symlink_to(snapshot)
    check_product(tmp_path / "link" / "model.onnx")


@pytest.mark.parametrize(
    "location", ["../model2/w", "a/../../model2/w", "{}/w", "file", "folder/w"]
)
def test_external_data_outside_the_folder_is_refused(tmp_path, location):
    outside = tmp_path / "model2"
    outside.mkdir()
    W.tofile(outside / "w")
    path = save_external(tmp_path / "model" / "m.onnx", location.format(outside))
    (path.parent / "file").symlink_to(outside / "w")
    (path.parent / "folder").symlink_to(outside)
    assert "outside the model's folder" in refusal(path)


def test_external_data_that_is_missing_short_or_no_file(tmp_path):
    path = tmp_path / "m.onnx"
    assert "external data 'w.bin'" in refusal(save_external(path, "w.bin"), FileNotFoundError)
    W.tofile(tmp_path / "w.bin")
    assert "cut off" in refusal(save_external(path, "w.bin", offset=4))
    assert "needs 48 bytes" in refusal(save_external(path, "w.bin", length=44))
    assert "no number" in refusal(save_external(path, "w.bin", offset=-1))
    os.mkfifo(tmp_path / "pipe")
    assert "regular file" in refusal(save_external(path, "pipe"))


def test_what_is_no_model(tmp_path):
    assert "absent.onnx" in refusal(tmp_path / "absent.onnx", FileNotFoundError)
    assert "directory" in refusal(tmp_path, OSError)
    assert "git lfs pull" in refusal(b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    for content in (b"", b"<!DOCTYPE html>", b"PK\x03\x04" + bytes(99), b'{"a": 1}', X.tobytes()):
        assert "not an ONNX model" in refusal(content)


def test_a_file_cut_off_anywhere_is_refused():
    model = parsed(PRODUCT, w=W)
    del model.opset_import[1:]
    whole = model.SerializeToString()
    for size in range(len(whole)):
        assert "cut off" in refusal(whole[:size])


def test_every_unsupported_operator_is_listed_at_once():
    model = with_body("""
        a = com.microsoft.FusedMatMul(x, x)  b = Invented(a)  c = Invented(b)
        y = If(c) <
            then_branch = t () => (float d) { d = com.microsoft.SkipLayerNormalization(x) },
            else_branch = e () => (float f) { f = local.Mine(x) }
        >""")
    model.graph.initializer.append(helper.make_tensor("words", TensorProto.STRING, [1], [b"a"]))
    message = refusal(model, sb.onnx.UnsupportedModelError)
    listed = (
        "com.microsoft.FusedMatMul, Invented, com.microsoft.SkipLayerNormalization, local.Mine."
    )
    assert listed in message
    assert "export the model again" in message
    assert "tensor 'words': element type string" in message


@pytest.mark.parametrize(
    "nodes, words",
    [
        ("a = Add(x, b)  b = Neg(a)  y = Neg(b)", "cycle"),
        ("y = Add(x, y)", "cycle"),
        ("y = Neg(nothing)", "'nothing' is not defined"),
        ("z = Neg(x)", "'y' is not defined"),
        ("y = Neg(x)  y = Abs(x)", "'y' is defined twice"),
        ("y = Add(x)", "Add node of 'y': it has 1 inputs, but takes at least 2"),
        ("y, z = Neg(x)", "gives at most 1"),
        ("y = Softmax<axis = 1.0>(x)", "'axis' holds a float, but must hold an integer"),
        ("y = Softmax<axis = 1, axis = 0>(x)", "given twice"),
        ("y = Neg<mood = 1>(x)", "attribute 'mood' is not supported"),
        ("y = Cast(x)", "attribute 'to' is missing"),
    ],
)
def test_a_broken_graph_is_named(nodes, words):
    assert words in refusal(with_body(nodes))


def test_opsets_out_of_range():
    assert "Add at opset 1" in refusal(with_body("y = Add(x, x)", opset=1))
    assert "opset is 1000" in refusal(with_body("y = Add(x, x)", opset=1000))


@pytest.mark.parametrize(
    "dims, words",
    [
        ([2**40, 2**40], "over 2^48"),
        ([0, 2**62], "over 2^48"),
        ([-3, -4], "negative"),
        ([2**40], "but it has 48"),
        ([1] * 17, "17 axes"),
    ],
)
def test_absurd_dimensions(dims, words):
    model = parsed(PRODUCT, w=W)
    model.graph.initializer[0].dims[:] = dims
    assert words in refusal(model)


def test_types_that_are_no_dense_numbers_are_named():
    for declared, words in [("seq(float[2])", "sequences"), ("string[2]", "string")]:
        model = parsed(f"g ({declared} x) => (float y) {{ y = Identity(x) }}")
        assert words in refusal(model, sb.onnx.UnsupportedModelError)
    model = parsed(PRODUCT, w=W)
    model.graph.sparse_initializer.add()
    assert "sparse" in refusal(model, sb.onnx.UnsupportedModelError)


def test_deep_nesting_is_refused():
    def field(number, content):
        size, length = len(content), b""
        while size > 127:
            size, length = size >> 7, length + bytes([size & 127 | 128])
        return bytes([number << 3 | 2]) + length + bytes([size]) + content

    graph, kind_is_graph = b"", b"\xa0\x01\x05"
    for _ in range(5000):
        graph = field(1, field(5, kind_is_graph + field(6, graph)))
    assert "nest more than 32 deep" in refusal(field(7, graph) + field(8, b"\x10\x12"))


def test_functions_that_recurse_or_explode_are_refused():
    def function(name, body):
        return f'<domain: "local", opset_import: ["": 18]> {name} (a) => (b) {{ {body} }}'

    main = "g (float x) => (float y) { y = local.F0(x) }"
    assert "nest more" in refusal(parsed(main + function("F0", "b = local.F0(a)")))
    doubling = (
        function(f"F{i}", f"t = local.F{i + 1}(a) b = local.F{i + 1}(t)") for i in range(30)
    )
    assert "nodes" in refusal(parsed(main + "".join(doubling) + function("F30", "b = Neg(a)")))


def test_a_long_chain_of_nodes_in_reverse_needs_no_deep_stack():
    model, count = with_body("y = Identity(v0)"), 30000
    for i in range(count):
        source = f"v{i + 1}" if i + 1 < count else "x"
        model.graph.node.add(op_type="Neg", input=[source], output=[f"v{i}"])
    np.testing.assert_array_equal(session(model).run(None, {"x": X})[0], X)
