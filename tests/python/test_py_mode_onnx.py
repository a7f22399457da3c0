"""An operation has the same bits through PyTorch as through ONNX, unless it is spelled out."""

import pytest
import torch
from py_onnx_graphs import both_ways, parsed
from py_support import normal
from torch.nn import functional as F

import samebits as sb

ROWS, IMAGE, HEADS = (5, 300), (2, 6, 9, 9), (1, 2, 20, 16)

# The nodes that compute y from a, b, ...; PyTorch's function; the inputs' shapes.
WHOLE = [
    ("y = MatMul(a, b)", torch.matmul, ROWS, (300, 7)),
    ("y = Gemm<transB = 1>(a, b, c)", F.linear, ROWS, (7, 300), (7,)),
    ("y = Conv(a, b, c)", F.conv2d, IMAGE, (4, 6, 3, 3), (4,)),
    ("y = ConvTranspose(a, b, c)", F.conv_transpose2d, IMAGE, (6, 4, 3, 3), (4,)),
    ("y = Softmax(a)", lambda x: x.softmax(-1), ROWS),
    ("y = LogSoftmax(a)", lambda x: x.log_softmax(-1), ROWS),
    (
        "y = LayerNormalization(a, b, c)",
        lambda x, *rest: F.layer_norm(x, (300,), *rest),
        *(ROWS, (300,), (300,)),
    ),
    ("y = RMSNormalization(a, b)", lambda x, w: F.rms_norm(x, (300,), w, 1e-5), ROWS, (300,)),
    (
        "y = GroupNormalization<num_groups = 3>(a, b, c)",
        lambda x, *rest: F.group_norm(x, 3, *rest),
        *(IMAGE, (6,), (6,)),
    ),
    (
        "y = InstanceNormalization(a, b, c)",
        lambda x, w, b: F.instance_norm(x, weight=w, bias=b),
        *(IMAGE, (6,), (6,)),
    ),
    (
        "v = Abs(e) y = BatchNormalization(a, b, c, d, v)",
        lambda x, w, b, mean, e: F.batch_norm(x, mean, e.abs(), w, b),
        *(IMAGE, *[(6,)] * 4),
    ),
    ("y = Attention(a, b, c)", F.scaled_dot_product_attention, *[HEADS] * 3),
    ("y = Gelu(a)", F.gelu, ROWS),
    ('y = Gelu<approximate = "tanh">(a)', lambda x: F.gelu(x, approximate="tanh"), ROWS),
    ("y = Sigmoid(a)", torch.sigmoid, ROWS),
    ("y = Tanh(a)", torch.tanh, ROWS),
    ("y = Softplus(a)", F.softplus, ROWS),
    ("y = Elu(a)", F.elu, ROWS),
    ("y = Mish(a)", F.mish, ROWS),
    ("y = HardSwish(a)", F.hardswish, ROWS),
    ("y = ReduceSum(a)", torch.sum, ROWS),
    ("y = ReduceMean(a)", torch.mean, ROWS),
    ("y = ReduceL2(a)", torch.linalg.vector_norm, ROWS),
    ("y = ReduceLogSumExp(a)", lambda x: x.logsumexp((0, 1)), ROWS),
    ("y = GlobalAveragePool(a)", lambda x: F.adaptive_avg_pool2d(x, 1), IMAGE),
]
SPELLED_OUT = """
    k = Transpose<perm = [0, 1, 3, 2]>(b) s = MatMul(a, k) f = Constant<value_float = 0.25>()
    t = Mul(s, f) p = Softmax(t) y = MatMul(p, c)
"""


@pytest.fixture(scope="module", autouse=True)
def mode():
    with sb.torch.deterministic_mode():
        yield


def results(nodes, function, *shapes):
    feeds = {"abcde"[i]: normal(i, *shape) for i, shape in enumerate(shapes)}
    inputs = ", ".join(f"float{list(x.shape)} {name}" for name, x in feeds.items())
    [y] = both_ways(parsed(f"g ({inputs}) => (float[] y) {{ {nodes} }}", opset=23), feeds)
    return torch.tensor(y), function(*map(torch.tensor, feeds.values()))


@pytest.mark.parametrize("case", WHOLE, ids=lambda case: case[0])
def test_whole_operations_agree(case):
    assert len(set(map(sb.digest, results(*case)))) == 1


def test_attention_that_is_spelled_out_has_the_bits_of_its_steps():
    ours, whole = results(SPELLED_OUT, F.scaled_dot_product_attention, *[HEADS] * 3)
    _, steps = results(SPELLED_OUT, lambda q, k, v: (q @ k.mT * 0.25).softmax(-1) @ v, *[HEADS] * 3)
    assert sb.digest(ours) == sb.digest(steps) != sb.digest(whole)
