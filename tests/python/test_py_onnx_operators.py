"""What ONNX's node tests leave out, against ONNX Runtime: older opsets, empty tensors, sweeps of
attributes, control flow and scikit-learn's exports."""

import itertools
import warnings

import numpy as np
import onnx
import pytest
from py_onnx_nodes import Node, assert_close, floats, ints, runtime
from py_support import normal

import samebits.onnx

X, IMAGE, EMPTY = normal(0, 2, 3, 4), normal(1, 2, 4, 5, 6), normal(2, 2, 0, 4)
REDUCTIONS = ["Sum", "Prod", "Max", "Min", "Mean", "L1", "L2", "SumSquare", "LogSum", "LogSumExp"]


def test_older_opsets():
    channels = [np.abs(normal(i, 4)) for i in range(4)]
    for node in [
        *(Node(op, 11, X) for op in ("Softmax", "LogSoftmax", "Hardmax")),
        *(Node(op, 12, X, axis=0) for op in ("Softmax", "LogSoftmax", "Hardmax")),
        *(Node("Reduce" + op, 11, np.abs(X), axes=[-1, 0], keepdims=0) for op in REDUCTIONS),
        *(Node("Reduce" + op, 18, abs(X), ints(), noop_with_empty_axes=1) for op in REDUCTIONS),
        Node("ReduceMean", 17, X, axes=[1]),
        Node("ReduceSum", 13, X, ints(1)),
        Node("Squeeze", 11, X[:1, :, None], axes=[-2]),
        Node("Squeeze", 11, X[:1, :, None]),
        Node("Unsqueeze", 11, X, axes=[4, 0]),
        Node("Split", 11, X, outputs=2, axis=-1, split=[1, 3]),
        Node("Split", 13, normal(0, 40), np.ones(40, np.int64), outputs=40),
        Node("Slice", 9, X, starts=[1], ends=[9], axes=[2]),
        Node("Pad", 10, X, pads=[0, 1, 2, 0, 0, -1], value=2.0),
        Node("Clip", 10, X, min=-0.5),
        Node("TopK", 9, X, outputs=2, k=2),
        Node("Dropout", 11, X, ratio=0.3),
        Node("Upsample", 9, IMAGE, floats(1, 1, 2, 1.5)),
        Node("Upsample", 7, IMAGE, scales=[1.0, 1.0, 2.0, 3.0], mode="linear"),
        Node("Resize", 10, IMAGE, floats(1, 1, 0.6, 2)),
        Node("Resize", 11, IMAGE, floats(), floats(), ints(2, 4, 7, 3), mode="cubic"),
        Node("BatchNormalization", 9, IMAGE, *channels),
        Node("InstanceNormalization", 11, IMAGE, *channels[:2]),
        Node("Gemm", 11, X[0], X[1], X[0, :, :1], transB=1, alpha=0.5, beta=2.0),
        Node("LayerNormalization", 17, X, X[:, :1], X[0, 0], outputs=3),
        Node("LayerNormalization", 17, X, X[0, :1], axis=1),
    ]:
        node.check()
    scale, bias = channels[0][:2], channels[1][:2]
    wanted = Node("GroupNormalization", 21, IMAGE, scale.repeat(2), bias.repeat(2), num_groups=2)
    Node("GroupNormalization", 18, IMAGE, scale, bias, num_groups=2).check(wanted.theirs())


def test_empty_tensors():
    none = IMAGE[:0]
    for node in [
        *(
            Node(op, 18, EMPTY)
            for op in ["Relu", "Erf", "Softmax", "LogSoftmax", "NonZero", "Shape", "Flatten"]
        ),
        *(Node("Reduce" + op, 18, EMPTY, ints(1)) for op in ["Sum", "Prod", "Max", "Min", "L2"]),
        Node("Add", 14, EMPTY, X[0, 0]),
        Node("MatMul", 13, EMPTY, X[0].T),
        Node("MatMul", 13, normal(0, 2, 0), normal(0, 0, 3)),
        Node("Concat", 13, EMPTY, X, EMPTY, axis=1),
        Node("Gather", 13, X, ints(), axis=1),
        Node("GatherND", 13, X, np.zeros((0, 2), np.int64)),
        Node("ScatterElements", 18, X, EMPTY.astype(np.int64), EMPTY, axis=1, reduction="add"),
        Node("ScatterND", 18, X, np.zeros((0, 2), np.int64), normal(0, 0, 4)),
        Node("Compress", 11, X, np.zeros(3, bool), axis=1),
        Node("NonZero", 13, X * 0),
        Node("Range", 11, *ints(3, 3, 1)),
        Node("Tile", 13, X, ints(1, 0, 2)),
        Node("Expand", 13, X[:, :1], ints(0, 1)),
        Node("Pad", 18, EMPTY, ints(0, 1, 0, 0, 1, 0)),
        Node("TopK", 11, X, ints(0), outputs=2),
        Node("CumSum", 14, EMPTY, np.int64(1), exclusive=1),
        Node("Conv", 11, none, normal(0, 3, 4, 2, 2)),
        Node("MaxPool", 12, none, kernel_shape=[2, 2]),
        Node("LayerNormalization", 17, EMPTY, X[0, 0]),
        Node("Einsum", 12, EMPTY, X, equation="bik,bjk->bij"),
    ]:
        node.check()


def window(rng, n, dilates=True):
    kernel = rng.integers(1, 4, n)
    attributes = {"kernel_shape": kernel.tolist(), "strides": rng.integers(1, 4, n).tolist()}
    if rng.random() < 0.3:
        attributes["strides"] = np.minimum(attributes["strides"], kernel).tolist()
        return attributes | {"auto_pad": str(rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]))}
    attributes["pads"] = rng.integers(0, np.tile(kernel, 2)).tolist()
    return attributes | ({"dilations": rng.integers(1, 3, n).tolist()} if dilates else {})


def test_windows():
    rng = np.random.default_rng(0)
    for i in range(60):
        n, group, a = 1 + i % 3, 1 + i % 2, window(rng, 1 + i % 3)
        x, w = (
            normal(i, 2, 4, *rng.integers(5, 8, n)),
            normal(i + 1, 4, 4 // group, *a["kernel_shape"]),
        )
        Node("Conv", 11, x, w, normal(i, 4), group=group, **a).check()
        extra = (
            {} if "auto_pad" in a else {"output_padding": rng.integers(0, a["strides"]).tolist()}
        )
        Node("ConvTranspose", 11, x, w, normal(i, 4), group=group, **a, **extra).check()
        small = [np.abs(40 * t).astype(np.uint8) for t in (x, w)]
        Node("ConvInteger", 10, *small, np.uint8(9), np.uint8(70), group=group, **a).check()
        a |= {} if "auto_pad" in a else {"ceil_mode": i // 6 % 2}
        Node("MaxPool", 12, x, **a).check()
        Node("MaxPool", 12, x.round(), outputs=2, storage_order=i // 3 % 2, **a).check()
        counted = i // 3 % 2
        own = {"dilations": [1] * n} if counted and a.get("ceil_mode") else {}  # see the docs
        Node("AveragePool", 19, x, count_include_pad=counted, **a | own).check()
        Node("LpPool", 18, x, p=1 + i // 3 % 3, **a).check()


def test_resize():
    transforms = "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric"
    x = normal(0, 1, 2, 10, 7)
    for mode, transform in itertools.product(("nearest", "linear", "cubic"), transforms.split()):
        a = {"mode": mode, "coordinate_transformation_mode": transform}
        for scales in ((2, 3), (0.7, 1.7), (0.5, 0.3)):
            Node("Resize", 19, x, None, floats(1, 1, *scales), **a).check()
        Node("Resize", 19, x, None, None, ints(13, 5), axes=[2, 3], **a).check()
    pytorch = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    Node("Resize", 13, normal(0, 1, 1, 20), None, floats(1, 1, 1.1), **pytorch).check()
    Node("Resize", 13, (x * 9).astype(np.int32), None, floats(1, 1, 2, 2), **pytorch).check()


def test_grid_sample():
    grid, paddings = normal(0, 2, 3, 7, 2) * 1.5, ("zeros", "border", "reflection")
    for mode, padding, aligned in itertools.product(
        ("linear", "nearest", "cubic"), paddings, (0, 1)
    ):
        Node(
            "GridSample", 20, IMAGE, grid, mode=mode, padding_mode=padding, align_corners=aligned
        ).check()


def test_slices_and_pads():
    bounds = [-(2**63), -9, -4, -1, 0, 2, 4, 9]
    model = Node("Slice", 13, X, ints(0), ints(0), ints(-1), ints(1))
    ours, theirs = model.load(), runtime(model.model)
    for start, end, step in itertools.product([*bounds, 2**63 - 1], bounds, (1, 3, -1, -2)):
        feeds = model.feeds | {"x1": ints(start), "x2": ints(end), "x4": ints(step)}
        assert_close(ours.run(None, feeds), theirs.run(None, feeds), f"{start}:{end}:{step}")
    for mode in ("constant", "reflect", "edge", "wrap"):
        Node("Pad", 19, IMAGE, ints(2, -1, 1, 3), None, ints(-1, 2), mode=mode).check()


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_einsum(dtype):
    sizes = dict(zip("bhijkB.", (2, 3, 4, 5, 6, 2, 2), strict=True))
    for equation in [
        "bhik,bhjk->bhij",
        "ij,jk",
        "ji",
        "iji->j",
        "ii",
        "i,j->ji",
        "ij,ij->",
        "...ij,...jk",
        "i...,...->...",
        "ij,k->i",
        "ij,jk,kB->Bi",
        "bi,bi,bi->b",
        "ijk,kj -> i",
        "Bi,ib",
    ]:
        terms = equation.partition("->")[0].strip().replace("...", ".").split(",")
        operands = [(3 * normal(i, *map(sizes.get, t))).astype(dtype) for i, t in enumerate(terms)]
        wanted = np.asarray(np.einsum(equation, *[x.astype(np.float64) for x in operands]), dtype)
        Node("Einsum", 12, *operands, equation=equation).check([wanted])


@pytest.mark.parametrize(("op", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_recurrent(op, gates):
    curves = {1: ["LeakyRelu"], 3: ["HardSigmoid", "Softsign"], 4: ["Sigmoid", "Elu", "Tanh"]}[
        gates
    ]
    own = {1: {}, 3: {"linear_before_reset": 1}, 4: {"input_forget": 1}}[gates]
    for direction, d in (("forward", 1), ("reverse", 1), ("bidirectional", 2)):
        shapes = [(d, gates * 5, 4), (d, gates * 5, 5), (d, gates * 10)]
        weights = [normal(i, *shape) / 2 for i, shape in enumerate(shapes)]
        states = [normal(5, d, 3, 5)] + [normal(6, d, 3, 5), normal(7, d, 15)] * (gates == 4)
        x, lengths = normal(9, 6, 3, 4), np.int32([6, 1, 4])
        a = {"outputs": 2 + (gates == 4), "direction": direction, "hidden_size": 5}
        Node(op, 14, x, *weights, lengths, *states, **a).check()
        Node(op, 11, x, *weights[:2], clip=0.7, **a).check()
        a |= {"activations": curves * d, "activation_alpha": [0.3] * d, **own}
        Node(op, 14, x, *weights, None, *states[:2], **a | {"activation_beta": [0.4] * d}).check()


def test_quantisation():
    rng = np.random.default_rng(1)
    x = normal(0, 7, 33) * 3
    for data in (x, np.abs(x), x * 0):
        Node("DynamicQuantizeLinear", 11, data, outputs=3).check()
    halves = np.arange(-600, 600, dtype=np.float32) / 4
    for dtype in (np.uint8, np.int8):
        Node("QuantizeLinear", 13, halves, np.float32(0.5), dtype(3)).check()
        a, b = (
            rng.integers(0, 256, (2, 5, 300), np.uint8),
            rng.integers(0, 256, (300, 7)).astype(dtype),
        )
        wanted = (a.astype(np.int32) - 131) @ (b.astype(np.int32) - b[0])
        Node("MatMulInteger", 10, a, b, np.uint8(131), b[0]).check([wanted])
        Node("DequantizeLinear", 13, b, x[:, 0], b[1]).check()


LOOPS = """
<ir_version: 8, opset_import: ["": 17]>
g (int64 n, float[N, 2] x, float limit) => (float[2] total, float[M, 2] all, float[2, N] back) {
    going = Constant<value = bool {1}>()
    zero = Constant<value = float[2] {0, 0}>()
    total, all = Loop<body = b (int64 i, bool c, float[2] t)
                             => (bool more, float[2] u, float[2] s) {
        row = Gather(x, i)
        u = Add(t, row)
        s = Neg(u)
        top = ReduceMax<keepdims = 0>(u)
        more = Less(top, limit)
    }>(n, going, zero)
    last, back = Scan<num_scan_inputs = 1, scan_input_directions = [1], scan_output_axes = [1],
                      body = b (float[2] p, float[2] q) => (float[2] r, float[2] o) {
        r = Add(p, q)
        o = Mul(r, q)
    }>(total, x)
}"""


def test_loops():
    model = onnx.parser.parse_model(LOOPS).SerializeToString()
    ours, theirs = samebits.onnx.InferenceSession(model), runtime(model)
    for n, limit in ((0, 9), (1, 9), (37, 1e9), (37, 9)):
        feeds = {"n": np.array(n), "x": np.abs(normal(0, 37, 2)), "limit": np.array(limit, "f4")}
        assert_close(ours.run(None, feeds), theirs.run(None, feeds))


PARTS = """
<ir_version: 8, opset_import: ["": 18]>
g (float[?, ?, ?] x, int64 at, int64[?] sizes, int64 size) => (a, b, c, d, e) {
    listed = SplitToSequence<axis = -1>(x, sizes)
    equal = SplitToSequence<axis = 1>(x, size)
    kept = SplitToSequence(x)
    dropped = SplitToSequence<axis = 1, keepdims = 0>(x)
    first = Constant<value = int64 {0}>()
    a = SequenceAt(listed, at)
    b = SequenceAt(listed, first)
    c = SequenceAt(equal, at)
    d = SequenceAt(kept, at)
    e = SequenceAt(dropped, at)
}"""


def test_parts_of_a_split_to_a_sequence():
    model = onnx.parser.parse_model(PARTS).SerializeToString()
    ours, theirs = samebits.onnx.InferenceSession(model), runtime(model)
    for at in (0, 1, -1, -2):
        feeds = {"x": X, "at": np.array(at), "sizes": ints(1, 0, 3), "size": np.array(2)}
        assert_close(ours.run(None, feeds), theirs.run(None, feeds))
    for change, words in [
        ({"at": 3}, "position is 3, but there are 3 parts"),
        ({"sizes": [1, 1]}, "add up to 4"),
        ({"size": 0}, "split is 0"),
    ]:
        with pytest.raises(ValueError, match=words):
            ours.run(None, feeds | change)


def test_scikit_learn():
    from skl2onnx import to_onnx
    from sklearn import linear_model, neural_network, pipeline, preprocessing, svm
    from sklearn.impute import SimpleImputer

    x = normal(0, 60, 5)
    three, two, real = 10 * x[:, :3].argmax(1) + 1, (x[:, 0] > 0).astype(int), x @ normal(1, 5, 2)
    mlp = {"hidden_layer_sizes": (8,), "max_iter": 5, "random_state": 0}
    steps = [SimpleImputer(), preprocessing.StandardScaler(), preprocessing.Normalizer()]
    steps += [preprocessing.MinMaxScaler(), preprocessing.Binarizer(threshold=0.5)]
    for estimator, y in [
        *((linear_model.LogisticRegression(), y) for y in (three, two)),
        *((neural_network.MLPClassifier(**mlp), y) for y in (three, two)),
        *((linear_model.RidgeClassifier(), y) for y in (three, two)),
        *((linear_model.SGDClassifier(loss="log_loss", random_state=0), y) for y in (three, two)),
        (svm.LinearSVC(), two),
        (linear_model.LinearRegression(), real),
        (linear_model.Lasso(0.1), real[:, 0]),
        (neural_network.MLPRegressor(**mlp), real[:, 0]),
        (pipeline.make_pipeline(*steps, linear_model.Ridge()), real),
    ]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = to_onnx(estimator.fit(x, y), x[:1]).SerializeToString()
        feeds = {"X": normal(2, 9, 5)}
        both = [s(model).run(None, feeds) for s in (samebits.onnx.InferenceSession, runtime)]
        if isinstance(both[1][-1], list):
            assert [list(row) for row in both[0][-1]] == [list(row) for row in both[1][-1]]
            both = [[label, np.array([list(r.values()) for r in rows])] for label, rows in both]
        assert_close(*both, repr(estimator))


@pytest.mark.parametrize("transform", ["NONE", "LOGISTIC"])
def test_a_single_score_stands_for_two_classes(transform):
    a = {"coefficients": X[0, 0].tolist(), "intercepts": [0.5], "classlabels_ints": [4, 7]}
    Node("ml.LinearClassifier", 1, X[1], outputs=2, post_transform=transform, **a).check()
