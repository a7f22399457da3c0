"""Tiny ONNX models: one for each operator, and some that are optimised or have subgraphs."""

import re

import numpy as np
from onnx import helper, numpy_helper, parser

# In the bodies below, f2x3 is a float input of that shape, and F2x3 a constant. The other letters
# are in TYPES. [1, 2] is a constant too, as is 3! with no axes. Results that are named y... are
# outputs. A line may start with its opset.
TYPES = {"f": "f4", "h": "f2", "i": "i8", "j": "i4", "u": "u1", "s": "i1", "b": "?"}
FAMILIES = {
    "(f2x3)": """Abs Acos Acosh Asin Asinh Atan Atanh Bernoulli Ceil Celu Cos Cosh Elu Erf Exp
        Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg NonZero
        RandomNormalLike RandomUniformLike Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh
        Size Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu""",
    "(f2x3, F3)": "Add Sub Mul Div Pow PRelu Equal Greater GreaterOrEqual Less LessOrEqual",
    "(j2x3, J2x1)": "Add Div Mod Pow BitwiseAnd BitwiseOr BitwiseXor CastLike",
    "(f2x3, f3, F1)": "Max Min Mean Sum",
    "(b2x3, b3)": "And Or Xor",
    "<axis=1>(f2x3x2)": "Softmax LogSoftmax Hardmax Flatten LpNormalization",
    "<axis=1, keepdims=0, select_last_index=1>(f2x3)": "ArgMax ArgMin",
    "<keepdims=0, noop_with_empty_axes=1>(f2x3x2, [0, -1])": """ReduceL1 ReduceL2 ReduceLogSum
        ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare""",
    "(f1x2x3x3)": "GlobalAveragePool GlobalLpPool GlobalMaxPool MeanVarianceNormalization",
    "<kernel_shape=[2, 2], strides=[2, 1], pads=[0, 1, 1, 0], dilations=[1, 2], ceil_mode=1>"
    "(f1x2x4x4)": "AveragePool LpPool MaxPool",
    '<kernel_shape=[2, 1, 2], auto_pad="SAME_UPPER">(f1x1x3x2x3)': "AveragePool MaxPool",
    "<group=2, strides=[2, 1], pads=[1, 0, 1, 1], dilations=[1, 2]>(f1x2x4x4, F2x1x2x2, F2)": """
        Conv ConvTranspose""",
    '<auto_pad="SAME_LOWER", strides=[1, 2, 1]>(f1x1x2x3x2, f1x1x2x2x1)': "Conv ConvTranspose",
    "<exclusive=1, reverse=1>(f2x3, 1!)": "CumSum CumProd",
    "<blocksize=2>(f1x4x2x2)": "DepthToSpace SpaceToDepth",
    "<shape=[2, 3], dtype=1, seed=1.0>()": "RandomNormal RandomUniform",
    '<reduction="mean", ignore_index=1>(f2x3, i2, F3)': """NegativeLogLikelihoodLoss
        SoftmaxCrossEntropyLoss""",
}
BODIES = """
y, y1, y2, y3 = Attention<is_causal=1, softcap=2.0>(f1x2x3x2, f1x1x2x2, F1x1x2x2, f3x3, f1x1x1x2,
    F1x1x1x2)
y = Attention<q_num_heads=2, kv_num_heads=1, scale=0.5>(f1x3x4, f1x3x2, F1x3x2, b3x3)
y = Attention<is_causal=1>(f1x2x2x2, f1x1x3x2, F1x1x3x2, , , , [2])
y, y1, y2 = BatchNormalization<training_mode=1>(f2x2x3, F2, F2, F2, f2)
26 y = BitCast<to=6>(f2x3)
y = BitShift<direction="LEFT">(u2x3, U3) y1 = BitwiseNot(j2) y2 = Not(b2)
y = Cast<to=7>(f2x3) y1 = Cast<to=10>(y)
w = Cast<to=11>(f2x3) t = Transpose(w) y = Cast<to=1>(t) y1 = Constant<value=double[1] {0.1}>()
y = CenterCropPad<axes=[0, 1]>(f3x3, [2, 5])
y = Clip(f2x3, 0.0!, 1.0!)
10 y = Clip<min=0.0, max=1.0>(h2x3)
y = Compress<axis=0>(f3x2, b3)
y = Concat<axis=1>(f2x1, F2x3)
y = Constant<value=int32[2] {1, 2}>() y1 = Constant<value_floats=[1.0]>()
y = ConstantOfShape<value=float[1] {1}>([2, 3])
y = ConvInteger<pads=[1, 1]>(u1x2x4, U1x2x2, U, U)
y = ConvTranspose<strides=[2], output_padding=[1], output_shape=[7]>(f1x1x3, F1x2x2)
q = QuantizeLinear<axis=1>(f2x3, F3, U3) y = DequantizeLinear<axis=1>(q, F3, U3)
y = DequantizeLinear<axis=1, block_size=2>(s2x4, F2x2, S2x2)
y, y1 = Dropout(f2x3, 0.5!, b)
q, y1, z = DynamicQuantizeLinear(f2x3) y = MatMulInteger(q, S3x2, z, S2)
y = Einsum<equation="...ij,jk,kk->...ki">(f2x2x3, F3x2, f2x2)
y = Expand(f3x1, [2, 1, 4])
y = EyeLike<k=1, dtype=7>(f2x3)
y, y1 = RNN<hidden_size=2, clip=1.0, activations=["Relu"]>(f3x1x2, F1x2x2, f1x2x2, F1x4, j1)
y = RNN<hidden_size=1, activations=["ScaledTanh"], activation_alpha=[2.0],
    activation_beta=[0.5]>(f2x1x2, F1x1x2, F1x1x1)
y, y1 = GRU<hidden_size=1, linear_before_reset=1, layout=1>(f1x3x2, F1x3x2, F1x3x1, F1x6)
y, y1, y2 = LSTM<hidden_size=1, direction="bidirectional">(f2x1x2, F2x4x2, F2x4x1, F2x8, j1,
    f2x1x1, F2x1x1, F2x3)
y = Gather<axis=1>(f2x3, [2, -1]) y1 = GatherElements<axis=1>(f2x3, i2x2)
y = GatherND<batch_dims=1>(f2x3x2, i2x1)
29 y = GeGLU(f2x4, F2x4) y1 = SwiGLU(f2x4, F2x4) y2 = Expm1(f2) y3 = Log1p(f2)
g = Gemm<alpha=2.0, transA=0, transB=1>(f2x3, F4x3, F4) y = Relu(g)
y = GridSample<mode="cubic", padding_mode="reflection", align_corners=1>(f1x1x3x3, f1x2x2x2)
y = GroupNormalization<num_groups=2>(f1x4x2, F4, F4) y1 = InstanceNormalization(y, F4, F4)
y = LRN<size=3>(f1x4x2x2)
y, y1, y2 = LayerNormalization<axis=-1>(f2x3, F3, F3) y3 = RMSNormalization<axis=0>(y, F3)
y = MatMul(f2x1x2x3, f3x3x2) y1 = MatMul(j3, J3x2)
y, y1 = MaxPool<kernel_shape=[2], storage_order=1>(f1x1x4) y2 = MaxUnpool<kernel_shape=[2]>(y, y1)
y = MaxUnpool<kernel_shape=[2], strides=[2], pads=[0, 0]>(f1x1x2, i1x1x2, [1, 1, 5])
y = Mod<fmod=1>(f2x3, F3)
y = Multinomial<sample_size=3>(f2x3)
y = OneHot<axis=0>(i3, 3!, F2)
y = Pad<mode="reflect">(f3x3, [1, 2], , [1]) y1 = Pad(f2x2, [1, 0, -1, 2], 1.0!)
10 y = Pad<mode="edge", pads=[1, 0, 2, 1]>(f2x3)
y = QLinearConv(u1x1x3x3, 0.5!, U, S2x1x2x2, F2, S2, 0.5!, U, J2)
y = QLinearMatMul(u2x3, 0.5!, U, U3x2, 0.5!, U, 0.5!, U)
y = Range(1!, 9!, 2!) y1 = Range(0.0!, 2.0!, 0.5!)
y = Reshape<allowzero=0>(f2x3x2, [0, -1])
y = Resize<mode="linear", antialias=1>(f1x1x3x4, , [1.0, 1.0, 2.0, 0.5])
y = Resize<mode="cubic", axes=[1], keep_aspect_ratio_policy="not_larger">(f2x3, , , [5])
y = Resize<coordinate_transformation_mode="tf_crop_and_resize">(f4, [0.0, 2.0], , [3])
9 y = Upsample(f1x1x2x2, [1.0, 1.0, 2.0, 2.0])
y = ReverseSequence<batch_axis=1, time_axis=0>(f3x2, [1, 3])
y = RotaryEmbedding<interleaved=1, rotary_embedding_dim=2, num_heads=1>(f1x2x4, F3x1, F3x1, i1x2)
y = ScatterElements<axis=1, reduction="add">(f2x3, i2x2, f2x2) y1 = ScatterND(f3x2, i2x1, f2x2)
y = Shape<start=1, end=-1>(f2x3x2)
y = Slice(f4x3, [3, 0], [0, 9], [0, 1], [-1, 2])
9 y = Slice<starts=[1], ends=[3], axes=[0]>(f4)
y, y1 = Split<axis=1>(f2x3, [1, 2]) y2, y3 = Split<num_outputs=2>(f3)
s = SplitToSequence<axis=1, keepdims=0>(f2x3) y = SequenceAt(s, 2!)
s = SplitToSequence(f4x2, [1, 3]) y = SequenceAt(s, 0!) y1 = SequenceAt(s, 1!)
s = Squeeze(f1x3x1, [0]) y = Unsqueeze(s, [0, -1])
11 s = Unsqueeze<axes=[0]>(f2x3) t = Softmax(s) y = ReduceSum<axes=[1]>(t)
y = TensorScatter<mode="circular">(f1x4x2, f1x2x2, [3])
y = Tile(f2x1, [2, 3])
y, y1 = TopK<axis=1, largest=0>(f2x3, [2])
y = Transpose<perm=[2, 0, 1]>(f2x3x1)
y = Trilu<upper=0>(f3x3, 1!)
w = Cast<to=13>(i2x3) d = Cast<to=13>(I3) y = Div(w, d) y1 = Mod(w, d)
    y2 = BitShift<direction="RIGHT">(w, d) y3 = Less(w, d)
y = Where(b2x1, f3, F1)
y = ai.onnx.ml.ArrayFeatureExtractor(f2x3, [1]) y1 = ai.onnx.ml.Binarizer<threshold=1.0>(y)
s = ai.onnx.ml.Imputer<imputed_value_floats=[1.0]>(f2x2) y = ai.onnx.ml.Normalizer<norm="L2">(s)
s = ai.onnx.ml.Scaler<offset=[1.0, 2.0], scale=[2.0]>(f2x2)
    y = ai.onnx.ml.LinearRegressor<coefficients=[1.0, 2.0], intercepts=[1.0], targets=1>(s)
y, p = ai.onnx.ml.LinearClassifier<coefficients=[1.0, 2.0], intercepts=[1.0, 0.0],
    classlabels_ints=[3, 4]>(f2x1) y1 = ai.onnx.ml.ZipMap<classlabels_int64s=[3, 4]>(p)
y = If<then_branch=t () => (a) {a = Neg(f2)}, else_branch=e () => (c) {c = Abs(f2)}>(b)
y, y1 = Loop<body=g (n, c, v) => (d, w, z) {d = Identity(c) w = Add(v, f2) z = Neg(v)}>(3!, b, F2)
y, y1 = Scan<num_scan_inputs=1, scan_input_axes=[1], scan_output_directions=[1],
    body=g (v, x) => (w, z) {w = Add(v, x) z = Neg(w)}>(F2, f2x3)
8 y, y1 = Scan<num_scan_inputs=1, body=g (v, x) => (w, z) {w = Add(v, x) z = Neg(w)}>
    ("", F1x2, f1x3x2)
t = local.Leak<slope=0.5>(f2x3) y = local.Leak(t)
m = MatMul(f2x2x3, F3x4) a = Add(m, F4) r = Gelu(a) y = Add(r, f2x2x4)
m = MatMul(f2x3, F3x4) a = Add(m, F4) d = Div(a, 1.4142135!) e = Erf(d) p = Add(e, 1.0!)
    t = Mul(a, p) y = Mul(t, 0.5!)
c = Conv(f1x2x3x3, F2x2x1x1) n = BatchNormalization(c, F2, F2, F2, [1.0, 2.0])
    a = Add(n, f1x2x3x3) y = Relu(a)
t = Transpose<perm=[0, 1, 3, 2]>(f1x2x3x2) s = MatMul(f1x2x3x2, t) d = Div(s, 2.0!)
    a = Add(d, f1x1x1x3) p = Softmax(a) y = MatMul(p, f1x2x3x4)
17 m = ReduceMean<axes=[-1]>(f2x3) d = Sub(f2x3, m) p = Pow(d, 2.0!) v = ReduceMean<axes=[-1]>(p)
    e = Add(v, 0.1!) r = Sqrt(e) n = Div(d, r) y = Mul(n, F3)
s = Shape(f2x3) g = Gather(s, [1]) c = Concat<axis=0>(g, [-1]) r = Reshape(f2x3, c)
    t = Sigmoid(r) y = Mul(r, t)
"""
FUNCTION = """<domain: "local", opset_import: ["": 24]>
    Leak<slope: float = 0.1>(x) => (z) {z = LeakyRelu<alpha: float = @slope>(x)}"""


def model(body, is_open):
    """An open model takes F2x3 as an input too, and its sizes are symbols."""
    opset, body = re.fullmatch(r"(\d*)(.*)", body, re.S).groups()
    constants, inputs = {}, []

    def name_constant(match):
        name = f"k{len(constants)}"
        numbers = np.array(match[1].rstrip("!").strip("[]").split(","), float)
        numbers = numbers.astype("f4" if "." in match[1] else "i8")
        constants[name] = numbers.reshape(()) if "!" in match[1] else numbers
        return name

    body = re.sub(r"(?<=[( ])(\[[^]]*]|[\d.]+!)", name_constant, body)
    for name in sorted(set(re.findall(r"(?<=[( ])[fhijusbFIJUS](?:\d[\dx]*)?(?=[,)])", body))):
        if re.search(rf"(^| ){name}(, \w+)* = ", body):
            continue
        shape, dtype = [int(n) for n in name[1:].split("x") if n], np.dtype(TYPES[name[0].lower()])
        if name[0].isupper() and not is_open:
            constants[name] = np.resize([1, 2.5, 0.7], shape).astype(dtype)
        else:
            element = helper.np_dtype_to_tensor_dtype(dtype)
            shape = [str(n) if is_open and n < 8 else n for n in shape]
            inputs.append(helper.make_tensor_value_info(name, element, shape))
    graph = helper.make_graph(
        parser.parse_graph(f"g () => () {{{body}}}").node,
        "g",
        inputs,
        [helper.make_empty_tensor_value_info(y) for y in sorted(set(re.findall(r"\by\d?", body)))],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    imports = [helper.make_opsetid("", int(opset or 24))]
    imports += [helper.make_opsetid(d, 1) for d in ("ai.onnx.ml", "local") if d in body]
    functions = [parser.parse_function(FUNCTION)] if "local" in body else []
    return helper.make_model(graph, opset_imports=imports, functions=functions, ir_version=10)


def models():
    bodies = re.split(r"\n(?! )", BODIES.strip())
    for call, operators in FAMILIES.items():
        bodies += [f"26 y = {op}{call}" for op in operators.split()]
    return [model(b, is_open).SerializeToString() for is_open in (False, True) for b in bodies]
