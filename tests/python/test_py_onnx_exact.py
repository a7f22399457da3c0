"""ONNX operators: the bits of their native twins, exact integers, seeds, and refusals."""

import itertools

import numpy as np
import pytest
from py_onnx_graphs import parsed, session
from py_onnx_nodes import Node, floats, ints
from py_support import assert_same_bits, normal

import samebits as sb

X, W, IMAGE = normal(0, 3, 5, 300), normal(1, 7, 300), normal(2, 2, 4, 9, 9)


def test_operators_have_their_twins_bits():
    kernel, heads = normal(3, 6, 2, 3, 3), normal(4, 2, 4, 9, 8)
    volume = Node("Conv", 11, IMAGE[:, :, None], kernel[:, :, None], W[0, :6], group=2)
    for node, wanted in [
        *(
            (Node(op, 20, X), getattr(sb, op.lower())(X))
            for op in ["Exp", "Erf", "Tanh", "Sigmoid", "Sin", "Cos", "Gelu", "Softmax"]
        ),
        (Node("LogSoftmax", 13, X, axis=1), sb.log_softmax(X, 1)),
        (Node("Swish", 24, X), sb.silu(X)),
        (Node("Gemm", 13, X[0], W, W[:, 0], transB=1), sb.linear(X[0], W, W[:, 0])),
        (Node("Einsum", 12, X, W, equation="bik,jk->bij"), sb.matmul(X, W.T)),
        (Node("ReduceMean", 13, X, axes=[2, 0], keepdims=0), sb.mean(X, (0, 2))),
        (Node("CumSum", 14, X, np.int64(2)), sb.cumsum(X, 2)),
        (Node("LayerNormalization", 17, X, W[0], W[1]), sb.layer_norm(X, W[0], W[1])),
        (Node("RMSNormalization", 23, X, W[0]), sb.rms_norm(X, W[0], 1e-5)),
        (Node("Conv", 11, IMAGE, kernel, group=2), sb.conv2d(IMAGE, kernel, groups=2)),
        (volume, sb.conv2d(IMAGE, kernel, W[0, :6], groups=2)[:, :, None]),
        (
            Node("Attention", 23, heads, heads[:, :2], heads[:, 2:], is_causal=1),
            sb.attention(heads, heads[:, :2], heads[:, 2:], causal=True),
        ),
    ]:
        assert_same_bits(node.ours()[0], wanted)


def test_log_softmax_departs_from_its_twin_only_at_zero():
    x = floats(0, -18, -18)
    (y,), twin = Node("LogSoftmax", 13, x).ours(), sb.log_softmax(x, 0)
    assert (twin[0], y[0]) == (0, -2 * sb.exp(twin[1:])[0])
    assert_same_bits(y[1:], twin[1:])


@pytest.mark.parametrize(
    ("nodes", "is_double"),
    [
        ("v = Cast<to = 11>(x)", True),
        ("v = CastLike(x, d)", True),
        ("v = Constant<value = double {1}>()", True),
        ("t = Transpose(d)  v = Where(c, t, t)", True),
        (
            "v = If<then_branch = a () => (p) {p = Identity(d)},"
            " else_branch = b () => (q) {q = Identity(d)}>(c)",
            True,
        ),
        ("v = Cast<to = 1>(d)", False),
        ("v = CastLike(d, x)", False),
        ("v = Shape(d)", False),
        ("unused = Exp(d)  v = Identity(x)", False),
    ],
)
def test_float64_is_followed_through_the_graph_at_load(nodes, is_double):
    model = parsed(f"g (float[2] x, double[2] d, bool c) => (y) {{ {nodes}  y = Neg(v) }}")
    if is_double:
        with pytest.raises(sb.onnx.UnsupportedModelError, match=r"Neg node.*float64"):
            session(model)
    else:
        session(model).run(None, {"x": [1, 2], "d": [1, 2], "c": True})


def test_float16_rounds_once():
    x, w = X[0].astype(np.float16), W.astype(np.float16)
    (y,) = Node("Gemm", 13, x, w, w[:, 0], transB=1).ours()
    assert y.tobytes() == sb.linear(x, w, w[:, 0]).astype(np.float16).tobytes()


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "u4", "i8", "u8"])
def test_integers_are_exact(dtype):
    info = np.iinfo(dtype)
    edges = [0, 1, 2, 3, 7, 63, 64, -1, -7, 2**24 + 1, 2**53 + 1, 2**63, 2**63 + 5, info.max // 3]
    edges = [v for v in [*edges, info.min, info.max - 1, info.max] if info.min <= v <= info.max]
    pairs = list(itertools.product(edges, edges))
    a, b = np.array(pairs, dtype).T
    for op, attributes, rule in [
        ("Add", {}, lambda p, q: p + q),
        ("Mul", {}, lambda p, q: p * q),
        ("Div", {}, truncated),
        ("Mod", {}, lambda p, q: p % q if q else 0),
        ("Mod", {"fmod": 1}, lambda p, q: p - truncated(p, q) * q if q else 0),
        ("Max", {}, max),
        ("Less", {}, lambda p, q: p < q),
        ("BitShift", {"direction": "LEFT"}, lambda p, q: p << q if 0 <= q < 64 else 0),
        ("BitShift", {"direction": "RIGHT"}, lambda p, q: p >> (q if 0 <= q < 64 else 64)),
    ]:
        wanted = [(rule(p, q) - info.min) % 2**info.bits + info.min for p, q in pairs]
        assert Node(op, 28, a, b, **attributes).ours()[0].tolist() == wanted, (op, attributes)


def test_large_integers_pass_through():
    big = ints(2**53 + 1, 2**40 + 3, -(2**60) - 1)
    for node, wanted in [
        (Node("Pow", 15, ints(3, -7, 2), ints(39, 21, -1)), [3**39, -(7**21), 0]),
        (Node("Pow", 15, ints(3, 16), floats(39, 0.5)), [3**39, 4]),
        (Node("ReduceSum", 13, big), [sum(big.tolist())]),
        (Node("ReduceProd", 13, ints(2**31 + 1, 2**30 + 1)), [(2**31 + 1) * (2**30 + 1)]),
        (Node("ReduceMean", 13, big), [truncated(sum(big.tolist()), 3)]),
        (Node("MatMul", 13, big[None], ints(3, 5, 1)), [int(big @ ints(3, 5, 1))]),
        (Node("Range", 11, *ints(2**62, 2**62 - 5, -2)), [2**62, 2**62 - 2, 2**62 - 4]),
        (Node("Clip", 13, big, big[1] + 1), [2**53 + 1, 2**40 + 4, 2**40 + 4]),
        (Node("ScatterElements", 18, big[:1], ints(0, 0), big[1:], reduction="add"), [big.sum()]),
    ]:
        assert node.ours()[0].tolist() == wanted, node.label


def test_random_operators_follow_the_seed():
    zeros, logits = np.zeros(20000, np.float32), np.log(floats(0.1, 0.2, 0.7))[None]
    for node, mean, std in [
        (Node("RandomUniform", 22, shape=[20000], low=1.0, high=3.0), 2, 3**-0.5),
        (Node("RandomUniformLike", 22, zeros), 0.5, 12**-0.5),
        (Node("RandomNormal", 22, shape=[200, 100], seed=4.0), 0, 1),
        (Node("RandomNormalLike", 22, zeros, mean=1.0, scale=0.5), 1, 0.5),
        (Node("Bernoulli", 22, zeros + 0.2), 0.2, 0.4),
        (Node("Multinomial", 22, logits, sample_size=20000), 1.6, 0.44**0.5),
        (Node("Dropout", 22, zeros + 1, np.float32(0.2), np.True_), 1, 0.5),
    ]:
        first, again, other = (node.ours(seed)[0] for seed in (1, 1, 2))
        assert first.tobytes() == again.tobytes() != other.tobytes()
        assert (first.mean(), first.std()) == pytest.approx((mean, std), abs=0.025), node.label
    y, mask = Node("Dropout", 22, zeros + 1, np.float32(0.2), np.True_, outputs=2).ours()
    assert np.array_equal(y != 0, mask)


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (
            Node("Pad", 18, X, ints(), mode="mirror"),
            "mode is 'mirror', but must be one of constant",
        ),
        (Node("Conv", 11, IMAGE, IMAGE, strides=[0, 1]), "strides has the value 0"),
        (Node("Conv", 11, IMAGE, IMAGE, strides=[1, 1], pads=[1, 1]), "pads has 2 numbers"),
        (Node("MaxPool", 12, IMAGE, kernel_shape=[1] * 4), "4 spatial axes"),
        (Node("MaxPool", 12, IMAGE), "kernel_shape"),
        (Node("Relu", 14, X, alpha=1.0), "alpha"),
        (Node("Exp", 13, X.astype(np.float64)), "float64, but samebits computes in float32"),
        (Node("Resize", 13, np.float64([1]), None, floats(2), mode="linear"), "float64"),
        (Node("Squeeze", 13, X, axes=[0]), "axes"),
        (Node("Cast", 19, X, to=17), "float8e4m3fn"),
        (Node("Einsum", 12, X, equation="ij,jk"), "a term for each"),
        (Node("Einsum", 12, X, equation="i?k"), "can't be read"),
        (Node("RNN", 14, X, X, X, activations=["Swish"]), "no activation 'Swish'"),
        (Node("Split", 18, X, outputs=2, num_outputs=3), "num_outputs"),
        (Node("ml.ZipMap", 1, W, classlabels_strings=["a"]), "labels are strings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_attributes_are_refused_at_load(node, words):
    with pytest.raises(ValueError, match=words):
        node.load()


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (Node("Add", 14, X, ints(1)), "int64, but must be float32"),
        (Node("Softmax", 13, X, axis=2**32), "axis is 4294967296"),
        (Node("Gather", 13, X, ints(3)), "3"),
        (Node("GatherND", 13, X, ints(0, 5)), "5"),
        (Node("ScatterND", 18, X, ints(0, -6), X[0, 0]), "-6"),
        (Node("Reshape", 14, X, ints(7, -1)), "can't take shape"),
        (Node("Split", 13, X, ints(1, 1), outputs=2), "add up to 3"),
        (Node("Tile", 13, X, ints(2**62, 1, 1)), "too large"),
        (Node("Range", 11, *floats(0, 1, 0)), "has no end"),
        (Node("Resize", 13, X, None, floats(1, 1, -1)), "scale is -1"),
        (Node("Pad", 18, X, ints(-2, 0, 0, -2, 0, 0)), "pads can't be -2 and -2"),
        (Node("LSTM", 14, X, X, X), r"W has shape \(3, 5, 300\), but must have"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_inputs_are_named(node, words):
    with pytest.raises((ValueError, TypeError), match=words):
        node.ours()
