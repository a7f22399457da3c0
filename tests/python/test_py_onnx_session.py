"""InferenceSession: ONNX Runtime's interface, the executor and its optimisations."""

import resource

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from checkout import EVERYTHING
from onnx import helper, numpy_helper
from py_onnx_graphs import (
    RandomGraph,
    bits,
    both_ways,
    in_onnx_runtime,
    parsed,
    relative_error,
    session,
)
from py_support import LAYOUTS, assert_same_bits, normal

import samebits as sb

X, W = normal(0, 2, 3), normal(1, 3, 4)
TWO_HEADS = """
heads (float[batch, 3] x, int64[?] picks) => (float[batch, 4] y, float[?, 3] picked) {
    product = MatMul(x, w)
    y = Tanh(product)
    picked = Gather(x, picks)
}"""
FEEDS = {"x": X, "picks": np.array([1, 0, 1])}


def threaded(threads):
    return sb.onnx.SessionOptions(intra_op_num_threads=threads)


@pytest.fixture(scope="module")
def heads():
    return session(parsed(TWO_HEADS, w=W))


def test_random_graphs_have_the_same_bits_with_and_without_optimisation():
    informative = 0
    for seed in range(count := 20000 if EVERYTHING else 700):
        graph = RandomGraph(seed)
        try:
            [first, *_] = both_ways(graph.model(), graph.feeds, sess_options=threaded(1 + seed % 3))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        informative += np.isfinite(first).mean() > 0.5
    assert informative > 0.8 * count


@pytest.mark.parametrize("batch, length", [(1, 1), (2, 19), (1, 300), (9, 64)])
def test_spelled_out_attention_and_norm_keep_their_bits_in_blocks(batch, length):
    text = """
    block (float[b, t, 3, 8] x, float[b, 1, 1, t] mask) => (float[b, t, 24] y)
        <float scale = {2.8}, float two = {2}, int64[1] last = {-1}, int64[3] flat = {0, 0, 24}> {
        q = Transpose<perm = [0, 2, 1, 3]>(x)
        k = Transpose<perm = [0, 2, 3, 1]>(x)
        dots = MatMul(q, k)  scaled = Div(dots, scale)  masked = Add(scaled, mask)
        p = Softmax(masked)  mixed = MatMul(p, q)
        turned = Transpose<perm = [0, 2, 1, 3]>(mixed)  h = Reshape(turned, flat)
        mean = ReduceMean(h, last)  d = Sub(h, mean)  squares = Pow(d, two)
        variance = ReduceMean(squares, last)  spread = Sqrt(variance)  y = Div(d, spread)
    }"""
    feeds = {"x": normal(2, batch, length, 3, 8), "mask": normal(3, batch, 1, 1, length)}
    [one], [five] = (both_ways(parsed(text), feeds, sess_options=threaded(n)) for n in (1, 5))
    assert_same_bits(five, one)
    assert relative_error(one, in_onnx_runtime(parsed(text), feeds)[0]) < 1e-5


@pytest.mark.parametrize("zero", [3, [3], [3, 250]])
def test_a_packed_integer_product_is_exact(zero):
    text = """g (uint8[2, 700] a, uint8[] zero) => (int32[2, 5] y) {
        y = MatMulInteger(a, b, zero, b_zero)
    }"""
    rng, zero = np.random.default_rng(0), np.array(zero, np.uint8)
    a, b = rng.integers(256, size=(2, 700)), rng.integers(-128, 128, (700, 5))
    model = parsed(text, b=b.astype(np.int8), b_zero=b[0].astype(np.int8))
    [y] = both_ways(model, {"a": a.astype(np.uint8), "zero": zero})
    np.testing.assert_array_equal(y, (a - zero.reshape(-1, 1)) @ (b - b[0]))


def test_it_describes_a_model_as_onnx_runtime_does():
    model = parsed(TWO_HEADS, w=W)
    model.graph.input.append(helper.make_tensor_value_info("w", onnx.TensorProto.FLOAT, [3, 4]))
    model.producer_name, model.doc_string, model.model_version = "héllo", "about", 7
    helper.set_model_props(model, {"labels": "cat,dog"})
    ours, theirs = session(model), onnxruntime.InferenceSession(model.SerializeToString())
    for listing in ("get_inputs", "get_outputs", "get_overridable_initializers"):
        mine, its = (
            [(x.name, x.type, x.shape) for x in getattr(s, listing)()] for s in (ours, theirs)
        )
        assert mine == its
    for field, value in vars(ours.get_modelmeta()).items():
        assert value == getattr(theirs.get_modelmeta(), field)
    assert_same_bits(ours.run(["y"], FEEDS)[0], sb.tanh(sb.matmul(X, W)))
    assert_same_bits(ours.run(["y"], FEEDS | {"w": -W})[0], sb.tanh(sb.matmul(X, -W)))


def test_it_takes_onnx_runtimes_arguments(tmp_path):
    path = tmp_path / "a mödel.onnx"
    onnx.save(parsed(TWO_HEADS, w=W), path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    for source in (path, str(path), path.read_bytes(), bytearray(path.read_bytes())):
        ours = sb.onnx.InferenceSession(source, options, providers=["CUDAExecutionProvider"])
        [y, _] = ours.run([], input_feed=FEEDS, run_options=onnxruntime.RunOptions())
        assert_same_bits(y, sb.tanh(sb.matmul(X, W)))


def test_only_the_chosen_outputs_are_computed(heads):
    y, picked = heads.run(None, FEEDS)
    assert bits(heads.run(["picked", "y", "picked"], FEEDS)) == bits([picked, y, picked])
    beyond = FEEDS | {"picks": np.array([9])}
    assert bits(heads.run(["y"], beyond)) == bits([y])
    with pytest.raises(ValueError, match=r"Gather node of 'picked': .*9"):
        heads.run(None, beyond)


def test_feeds_may_be_lists_tensors_or_arrays_in_any_layout(heads):
    expected = bits(heads.run(None, FEEDS))
    for x in (X.tolist(), *(arrange(X) for arrange in LAYOUTS.values())):
        assert bits(heads.run(None, {"x": x, "picks": [1, 0, 1]})) == expected
    for x in (torch.tensor(X, requires_grad=True), sb.Tensor(X, requires_grad=True)):
        [y] = heads.run(["y"], FEEDS | {"x": x})
        assert (type(y), y.requires_grad, sb.digest(y)) == (type(x), False, expected[0][2])
    assert heads.run(["y"], FEEDS | {"x": X[:0]})[0].shape == (0, 4)


def test_outputs_share_memory_with_nothing():
    text = """g (float[2, 3] x) => (float[2, 3] a, float[3, 4] b, float[3, 2] c, float d, float e) {
        a = Identity(x)  b = Identity(w)  c = Transpose(x)
        d = ReduceSum<keepdims = 0>(x)  e = ReduceSum<keepdims = 0>(x)
    }"""
    model, x = session(parsed(text, w=W)), X.copy()
    outputs = model.run(None, {"x": x})
    expected = bits(outputs)
    for i, output in enumerate(outputs):
        assert type(output) is np.ndarray
        assert output.flags.c_contiguous
        assert bits([output]) == expected[i : i + 1]
        output[...] = 0
    assert bits(model.run(None, {"x": x})) == expected


@pytest.mark.parametrize(
    "change, kind, words",
    [
        ({"z": X}, ValueError, "no input 'z'; its inputs are: x, picks"),
        (
            {"x": X.astype(float)},
            TypeError,
            r"'x' is float64 .* expects float32 of shape \(batch, 3\)",
        ),
        (
            {"x": X.T},
            ValueError,
            r"shape \(3, 2\), but the model expects float32 of shape \(batch, 3",
        ),
        (
            {"picks": np.int64(0)},
            ValueError,
            r"shape \(\), but the model expects int64 of shape \(\?,\)",
        ),
        ({"picks": [0.5]}, TypeError, "'picks' is float64"),
        ({"x": None}, TypeError, "input 'x' must hold real numbers"),
        ({"x": "text"}, TypeError, "input 'x' must hold real numbers"),
        ({3: X}, TypeError, "must be a str"),
        ({"x\0": X}, ValueError, "NUL"),
    ],
)
def test_a_wrong_feed_names_what_was_expected(heads, change, kind, words):
    with pytest.raises(kind, match=words):
        heads.run(None, FEEDS | change)


def test_other_wrong_arguments_are_named(heads):
    with pytest.raises(ValueError, match=r"input 'picks', int64 of shape \(\?,\), is missing"):
        heads.run(None, {"x": X})
    with pytest.raises(ValueError, match="no output 'z'; its outputs are: y, picked"):
        heads.run(["z"], FEEDS)
    with pytest.raises(TypeError, match=r"pass \['y'\]"):
        heads.run("y", FEEDS)
    with pytest.raises(TypeError, match=r"keys \['x', 'picks'\]"):
        heads.run(None, [X])
    with pytest.raises(ValueError, match="seed is -1"):
        heads.run(None, FEEDS, seed=-1)
    with pytest.raises(TypeError, match="SerializeToString"):
        sb.onnx.InferenceSession(parsed(TWO_HEADS, w=W))


def test_the_seed_decides_what_each_random_node_draws():
    text = """g () => (float[5] a, float[5] b) {
        a = RandomUniform<shape = [5]>()  b = RandomUniform<shape = [5]>()
    }"""
    fast, plain = session(parsed(text)), session(parsed(text), optimize=False)
    first, second = fast.run(None, {}, seed=2**63), fast.run(None, {}, seed=np.int64(1))
    assert len({*bits(first), *bits(second)}) == 4
    assert bits(plain.run(None, {}, seed=1)) == bits(second)
    assert bits(fast.run(["b"], {}, seed=1)) == bits(second[1:])


BRANCHES = """
g (bool flag, float[2, 3] x) => (float[?, ?] y) {
    doubled = Add(x, x)
    y = If(flag) <
        then_branch = yes () => (float[?, ?] a) {
            a = If(flag) <
                then_branch = deep () => (float[?, ?] c) { p = MatMul(doubled, w)  c = Relu(p) },
                else_branch = never () => (float[?, ?] d) <int64[1] five = {5}> {
                    d = Reshape(w, five)
                }
            >
        },
        else_branch = no () => (float[?, ?] b) { b = Identity(doubled) }
    >
}"""


@pytest.mark.parametrize("flag", [True, False])
def test_a_branch_sees_the_values_around_it_and_only_one_runs(flag):
    [y] = both_ways(parsed(BRANCHES, w=W), {"flag": np.array(flag), "x": X})
    assert_same_bits(y, sb.relu(sb.matmul(X + X, W)) if flag else X + X)


def test_nodes_may_come_in_any_order():
    graph = max(map(RandomGraph, range(9)), key=lambda each: len(each.nodes))
    model = graph.model()
    expected = bits(both_ways(model, graph.feeds))
    model.graph.node.reverse()
    assert len(model.graph.node) > 5
    assert bits(both_ways(model, graph.feeds)) == expected


def test_a_models_functions_are_expanded():
    text = """
    g (float[2, 3] x) => (float[2, 3] y, float[2, 3] z) {
        t = local.Twice<slope = 0.5>(x)
        y = local.Leak(t)
        z = local.Leak<alpha = 2.0>(x)
    }
    <domain: "local", opset_import: ["": 18]>
    Leak <alpha: float = 0.25> (a) => (b) { t = Neg(a)  b = LeakyRelu<alpha: float = @alpha>(t) }
    <domain: "local", opset_import: ["": 18, "local": 1]>
    Twice <slope> (a) => (b) {
        t = local.Leak<alpha: float = @slope>(a)
        b = local.Leak<alpha: float = @slope>(t)
    }"""

    def leak(x, alpha):
        return np.where(x > 0, -x * np.float32(alpha), -x)

    y, z = both_ways(parsed(text), {"x": X})
    assert_same_bits(y, leak(leak(leak(X, 0.5), 0.5), 0.25))
    assert_same_bits(z, leak(X, 2))


@pytest.mark.parametrize("code", "?bBhHiIqQefd")
def test_a_tensor_may_be_raw_or_listed(code):
    values = np.array([0, 1, -2, 100, -128]).astype(code)
    raw = numpy_helper.from_array(values, "raw")
    listed = helper.make_tensor("listed", raw.data_type, [5], values.tolist())
    outputs = [helper.make_tensor_value_info(x.name, x.data_type, [5]) for x in (raw, listed)]
    model = helper.make_model(helper.make_graph([], "g", [], outputs, [raw, listed]))
    assert bits(both_ways(model, {})) == bits([values, values])


def test_a_huge_constant_is_not_made_at_load():
    text = """g (float x) => (float a, float b) <int64[2] size = {1000000, 1000000}> {
        ones = ConstantOfShape<value = float[1] {1}>(size)
        a = ReduceSum<keepdims = 0>(ones)  b = Neg(x)
    }"""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_utime
    assert session(parsed(text)).run(["b"], {"x": 2.0}) == [-2]
    assert resource.getrusage(resource.RUSAGE_SELF).ru_utime < before + 5
