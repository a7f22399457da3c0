"""Small ONNX models, written as text or drawn at random, and ways to run them."""

import numpy as np
import onnx
import onnx.parser
from onnx import helper, numpy_helper

import samebits as sb


def parsed(text, opset=18, **weights):
    """A model from ONNX's text form, less its header."""
    imports = f'"": {opset}, "local": 1, "com.microsoft": 1'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]>\n{text}")
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in weights.items())
    return model


def session(model, **options):
    return sb.onnx.InferenceSession(model.SerializeToString(), **options)


def bits(outputs):
    return [(x.dtype, x.shape, sb.digest(x)) for x in outputs]


def both_ways(source, feeds, **options):
    """The outputs, which must be the same with and without optimisation."""
    source = source.SerializeToString() if isinstance(source, onnx.ModelProto) else source
    fast, plain = (
        sb.onnx.InferenceSession(source, optimize=optimize, **options).run(None, feeds)
        for optimize in (True, False)
    )
    assert bits(fast) == bits(plain)
    return fast


def in_onnx_runtime(source, feeds):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    source = source.SerializeToString() if isinstance(source, onnx.ModelProto) else str(source)
    return onnxruntime.InferenceSession(source, options).run(None, feeds)


def relative_error(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


class RandomGraph:
    """Mostly runs of nodes that can be fused, with the branches and broadcasts that stop that."""

    SIZES = (1, 2, 3, 7, 16, 33, 70)
    ODD_VALUES = (np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-42)

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.nodes, self.weights, self.feeds, self.shapes = [], [], {}, {}
        shape = [self.pick(self.SIZES) for _ in range(self.rng.integers(1, 5))]
        while np.prod(shape) > 60000:
            shape[np.argmax(shape)] //= 2
        self.values = [self.given(shape, constant=False)]
        kinds = [self.unary, self.binary, self.binary, self.binary, self.mean, self.softmax]
        kinds += [self.matmul, self.gemm, self.conv, self.clip, self.square, self.turn, self.repeat]
        for _ in range(self.rng.integers(3, 22)):
            x = self.values[-1] if self.rng.random() < 0.85 else self.pick(self.values)
            self.pick(kinds)(x, self.shapes[x])

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def given(self, shape, constant=None, scale=1.0):
        array = np.array(self.rng.standard_normal(shape) * scale, np.float32)
        if array.size > 200 and self.rng.random() < 0.1:
            array.flat[self.rng.integers(array.size)] = self.pick(self.ODD_VALUES)
        if self.rng.random() < 0.6 if constant is None else constant:
            name = self.constant(array)
        else:
            name = f"x{len(self.feeds)}"
            self.feeds[name] = array if self.rng.random() < 0.8 else array.copy(order="F")
        self.shapes[name] = tuple(shape)
        return name

    def add(self, op, inputs, shape, **attributes):
        name = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        self.shapes[name] = tuple(shape)
        self.values.append(name)

    def unary(self, x, shape):
        op = self.pick(["Relu", "Tanh", "Erf", "Sigmoid", "Neg", "Abs", "Gelu", "Identity", "Sin"])
        form = {"approximate": self.pick(["none", "tanh"])} if op == "Gelu" else {}
        self.add(op, [x], shape, **form)
        if op in ("Abs", "Sigmoid"):
            self.add(self.pick(["Sqrt", "Log", "Exp"]), self.values[-1:], shape)

    def binary(self, x, shape):
        earlier = [v for v in self.values if self.shapes[v][:-1] == shape[:-1]]
        y = self.pick([v for v in earlier if shape[-1] in (1, self.shapes[v][-1])])
        if self.rng.random() < 0.6:
            sizes = [self.pick([n, n, 1 if n > 1 else 2]) for n in shape]
            larger = [[self.pick([1, 2]), *sizes]] if len(shape) < 4 else []
            y = self.given(self.pick([[], shape[-1:], shape[-1:], sizes, sizes[1:], *larger]))
        op = self.pick(["Add", "Add", "Add", "Sub", "Mul", "Div", "Max", "Min"])
        self.add(op, self.pick([[x, y], [y, x]]), np.broadcast_shapes(shape, self.shapes[y]))

    def square(self, x, shape):
        self.add("Pow", [x, self.constant(np.array(self.pick([2, 2, 3]), np.float32))], shape)

    def clip(self, x, shape):
        bounds = [self.constant(np.array(bound, np.float32)) for bound in (-0.5, 6)]
        self.add("Clip", [x, *bounds], shape)

    def axis(self, shape):
        return self.pick([-1, -1, len(shape) - 1, 0])

    def mean(self, x, shape):
        axis, kept = self.axis(shape), list(shape)
        kept[axis] = 1
        self.add("ReduceMean", [x, self.constant(np.array([axis]))], kept)
        self.add("Sub", [x, self.values[-1]], shape)

    def softmax(self, x, shape):
        self.add("Softmax", [x], shape, axis=self.axis(shape))

    def matmul(self, x, shape):
        n = self.pick(self.SIZES if np.prod(shape[:-1]) < 3000 else [1, 7])
        batch = self.pick([(), (), shape[:-2], shape[1:-2]])
        weight = self.given([*batch, shape[-1], n], scale=shape[-1] ** -0.5)
        self.add("MatMul", [x, weight], [*shape[:-1], n])

    def gemm(self, x, shape):
        if len(shape) == 2:
            n, turned = self.pick(self.SIZES), self.pick([0, 1])
            weight = self.given([shape[1], n][:: 1 - 2 * turned], scale=shape[1] ** -0.5)
            bias = self.pick([[], [[n]], [[n]], [[1, n]], [[]]])
            scales = {name: self.pick([1.0, 1.0, 1.0, 0.5]) for name in ("alpha", "beta")}
            inputs = [x, weight, *map(self.given, bias)]
            self.add("Gemm", inputs, [shape[0], n], transB=turned, **scales)

    def conv(self, x, shape):
        if len(shape) in (3, 4) and np.prod(shape[2:]) * shape[0] < 3000:
            axes, size, stride = len(shape) - 2, self.pick([1, 3]), self.pick([1, 2])
            group = self.pick([1, 1, shape[1]])
            outs = group * self.pick([1, 2] if group > 1 else [1, 5, 16])
            weight = self.given([outs, shape[1] // group, *[size] * axes], scale=0.2)
            inputs = [x, weight, *map(self.given, self.pick([[], [[outs]]]))]
            result = [shape[0], outs, *((n - 1) // stride + 1 for n in shape[2:])]
            layout = {"pads": [size // 2] * 2 * axes, "strides": [stride] * axes}
            self.add("Conv", inputs, result, group=group, **layout)

    def turn(self, x, shape):
        order = [*map(int, self.rng.permutation(len(shape) - 1)), len(shape) - 1]
        order = self.pick([order, order, order[::-1]])
        self.add("Transpose", [x], [shape[axis] for axis in order], perm=order)

    def repeat(self, *_):
        if self.nodes:
            last = self.nodes[-1]
            attributes = {a.name: helper.get_attribute_value(a) for a in last.attribute}
            self.add(last.op_type, last.input, self.shapes[last.output[0]], **attributes)
            self.add("Add", self.values[-2:], self.shapes[last.output[0]])

    def model(self):
        def declared(name):
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self.shapes[name])

        outputs = dict.fromkeys([self.values[-1], self.pick(self.values)])
        values = [list(map(declared, names)) for names in (self.feeds, outputs)]
        graph = helper.make_graph(self.nodes, "random", *values, self.weights)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])
