"""Tensors and operations, through Python, PyTorch and PHP."""

import numpy as np
from checkout import ROOT
from limits_child import MIB, Refusal, execute, program
from limits_inputs import floats, graph, onnx_model, put_npy, put_safetensors
from limits_table import trial
from onnx import numpy_helper

import samebits as sb

AXES = "axes of a tensor, in a call or in a file"
SIZES = "a size of a layer; a size, stride, padding or dilation of a convolution or pool"


def spread(*shape, dtype=np.float32):
    """Zeros that take no memory."""
    return np.broadcast_to(np.zeros((), dtype), shape)


def php(code):
    caught = "catch (SameBits\\Exception $e) { fwrite(STDERR, $e); exit(2); }"
    extension = f"extension={ROOT}/build/php/samebits.so"
    script = f"use SameBits\\Tensor; try {{ {code}; }} {caught}"
    return lambda: execute("php", "-n", "-d", extension, "-r", script)


@trial(AXES, "axes")
def axes(n):
    return lambda: sb.exp(floats(*[1] * n))


@trial(AXES, "axes")
def axes_in_npy(n):
    x = put_npy("x.npy", floats(*[1] * n))
    return lambda: program("matmul", x, x)


@trial(AXES, "shape")
def axes_in_safetensors(n):
    x = {"dtype": "U8", "shape": [1] * n, "data_offsets": [0, 1]}
    return lambda: sb.load_file(put_safetensors({"x": x}, b"1"))


@trial(AXES, "axes")
def axes_in_onnx(n):
    model = onnx_model(graph([], [], ["y"], [numpy_helper.from_array(floats(*[1] * n), "y")]))
    return lambda: sb.onnx.InferenceSession(model).run(None, {})


@trial(AXES, "axes")
def axes_in_php(n):
    return php(f"Tensor::fromArray({'[' * n}1{']' * n})->exp()")


@trial("axes of a tensor in the PyTorch mode", "axes")
def axes_in_pytorch(n):
    import torch

    def work():
        with sb.torch.deterministic_mode():
            try:
                torch.ones([1] * n).exp()
            except sb.torch.NotReproducibleError as error:
                raise Refusal(repr(error)) from None

    return work


@trial("elements of a tensor", "elements")
def elements(n):
    return lambda: sb.exp(spread(0, n))


@trial("threads", "threads")
def threads(n):
    x = floats(512, 512)

    def work():
        alone = sb.digest(sb.matmul(x, x))
        sb.set_num_threads(n)
        assert sb.digest(sb.matmul(x, x)) == alone

    return work


@trial("elements along a sorted axis", "axis 1")
def sorted_axis(n):
    return lambda: sb.sort(spread(0, n))


@trial("the size of an integer in `arange`", "arange")
def whole_range(n):
    return lambda: sb.arange(n - 2, n)


@trial("a size in `broadcast_to`, from Python or PHP", "broadcast_to")
def broadcast(n):
    return lambda: sb.broadcast_to(sb.Tensor(floats(1)), (n,))


@trial(SIZES, "stride")
def stride(n):
    return lambda: sb.conv1d(floats(1, 1, 3), floats(1, 1, 2), stride=n)


@trial(SIZES, "outputs", unaffordable=True)
def layer_size(n):
    return lambda: sb.nn.Linear(1, n)


@trial("edges of a max or min that needs a gradient", "edges", unaffordable=True)
def edges(n):
    x = sb.Tensor([[1.0]], requires_grad=True)
    return lambda: sb.aggregate(x, spread(2, n, dtype=np.int64), 1, reduce="max")


@trial("the window of n-step returns: the lesser of n and the steps", "n is")
def window(n):
    x = floats(1, n)
    return lambda: sb.rl.compute_n_step_returns(x, x, x < 0, n=n)


@trial("actions in Retrace", "actions")
def actions(n):
    each, one = spread(1, 1, n), floats(1, 1)
    taken = np.full((1, 1), n - 1)
    return lambda: sb.rl.compute_retrace(each, one, one, each, taken, one, one < 0, None, 0.9)


@trial("a PHP worker's live tensors", "memory limit", 1100 * MIB, slow=["at"])
def php_memory(n):
    return php(f"Tensor::uniform([{-(-n // 4)}], 0)")
