"""A call of each of PHP's operations, and the shapes and digests that Python gets for it."""

import re

import numpy as np

import samebits as sb
from samebits import rl

RNG = np.random.default_rng(1)


def normal(*shape):
    return RNG.standard_normal(shape).astype(np.float32)


X, Y, ROW, WEIGHT = normal(3, 4), normal(3, 4), normal(4), normal(5, 4)
IMAGES, SIGNALS, HEADS = normal(2, 2, 6, 7), normal(2, 2, 9), normal(1, 2, 5, 4)
INTS, FLAGS, INDEX = RNG.integers(-9, 9, (3, 4)), X > 0.5, np.array([2, 0, 2])
EDGES, PROBABILITIES = np.array([[0, 1, 2, 2], [1, 0, 0, 1]]), sb.softmax(normal(3, 4, 2))


def snake(name):
    return re.sub("[A-Z]", lambda found: "_" + found[0].lower(), name)


def alike(module, names, *args, prefix="", **named):
    """Those that Python takes in the same order and by the same names."""
    python = {snake(name).replace("lambda", "lambda_"): value for name, value in named.items()}
    for name in names.split():
        yield name, args, named, getattr(module, prefix + snake(name))(*args, **python)


def tensor_calls():
    yield from alike(sb, "add subtract multiply divide maximum minimum equal notEqual", X, ROW)
    yield from alike(sb, "less lessEqual greater greaterEqual pow multiply", X, 2)
    yield from alike(sb, "floorDivide remainder add", INTS, 4)
    yield from alike(sb, "logicalAnd logicalOr logicalXor", FLAGS, Y > 0)
    yield from alike(sb, "negative abs sqrt logicalNot exp expm1 log log1p sin cos tanh erf", X)
    yield from alike(sb, "erfc sigmoid softplus relu silu gelu leakyRelu elu softmax logSoftmax", X)
    yield from alike(sb, "floor ceil round trunc sign reciprocal rsqrt isnan isinf isfinite", X)
    yield from alike(sb, "tan asin acos atan sinh cosh asinh acosh atanh exp2 log2 log10", X)
    yield from alike(sb, "square lgamma digamma erfinv logit logSigmoid mish hardsigmoid", X)
    yield from alike(sb, "hardswish triu tril nanToNum", X)
    yield from alike(sb, "fmod atan2 logaddexp xlogy", X, Y)
    yield from alike(
        sb, "truncDivide bitwiseAnd bitwiseOr bitwiseXor leftShift rightShift", INTS, 3
    )
    yield from alike(sb, "bitwiseNot", INTS)
    yield from alike(sb, "lerp", X, Y, 0.3)
    yield from alike(sb, "linspace", -1, 2, num=7)
    yield from alike(sb, "arange", -1.0, 2.0, 0.3)
    yield from alike(sb, "triu tril", X, k=1)
    yield from alike(sb, "leakyRelu", X, negativeSlope=0.2)
    yield from alike(sb, "vectorNorm", X, 1)
    yield from alike(sb, "argwhere", FLAGS)
    for axis in ({}, {"axis": 0, "keepdims": True}, {"axis": [0, 1]}):
        yield from alike(
            sb, "sum mean max min any all logsumexp var std prod vectorNorm", X, **axis
        )
    yield from alike(sb, "argmax argmin cumsum cumprod softmax argsort sort", X, axis=0)
    yield from alike(sb, "var std", X, correction=1)
    yield from alike(sb, "topk", X, 2, largest=False)
    yield from alike(sb, "matmul", X, WEIGHT.T)
    yield from alike(sb, "linear", X, WEIGHT, bias=normal(5))
    yield from alike(sb, "clamp", X, max=0.25)
    yield from alike(sb, "where", FLAGS, X, 0.1)
    for a, b in [(1.0, 0.1), (1, 0.1), (1, 2), ([0.1], 0.2)]:
        yield from alike(sb, "where", FLAGS, a, b)
    yield from alike(sb, "cast", X, "float16")
    yield from alike(sb, "layerNorm rmsNorm", X, ROW)
    yield from alike(sb, "batchNorm", X, ROW, ROW * ROW, eps=0.1)
    yield from alike(sb, "attention", HEADS, -HEADS, HEADS)
    yield from alike(sb, "attention", HEADS, -HEADS, HEADS, causal=True, scale=0.3, window=2)
    yield from alike(sb, "rotary", HEADS, offset=3)
    yield from alike(sb, "conv1d", SIGNALS, normal(3, 2, 3), stride=2)
    yield from alike(sb, "conv2d", IMAGES, normal(3, 2, 3, 2), stride=[1, 2], padding=[2, 1])
    yield from alike(sb, "maxPool1d avgPool1d adaptiveAvgPool1d", SIGNALS, 2)
    yield from alike(sb, "maxPool2d avgPool2d", IMAGES, [3, 2], padding=1, ceilMode=True)
    yield from alike(sb, "avgPool1d", SIGNALS, 2, 2, 0, True)
    yield from alike(sb, "avgPool2d", IMAGES, 2, 2, 1, True, False)
    yield from alike(sb, "crossEntropy", X, INDEX, labelSmoothing=0.1)
    yield from alike(sb, "mseLoss", X, Y, reduction="none")
    yield from alike(sb, "take", X, INDEX, axis=1)
    yield from alike(sb, "gather", X, 1, INTS % 4)
    for reduce in ("set", "sum", "prod", "max", "min", "mean"):
        yield from alike(sb, "scatterReduce", X, 1, INTS % 4, Y, reduce)
    yield from alike(sb, "scatterReduce", X, 0, INTS % 3, 0.1, "sum", includeSelf=False)
    yield from alike(sb, "indexAdd", X, 0, INDEX, Y)
    yield from alike(sb, "indexAdd", SIGNALS, -2, INDEX // 2, normal(2, 3, 9))
    yield from alike(sb, "split", SIGNALS, 3, axis=-1)
    yield from alike(sb, "split", X, [1, -1, 9], 1)
    yield from alike(sb, "stack", [X.tolist(), Y.tolist()], axis=-1)
    yield from alike(sb, "squeeze", X[None, :, None])
    for axis in (0, -2, [0, 2], []):
        yield from alike(sb, "squeeze expandDims", X[None, :, None], axis)
    yield from alike(sb, "embedding", INDEX, X)
    yield from alike(sb, "scatter", X, INDEX, 4, reduce="max")
    yield from alike(sb, "segmentSoftmax", X, INDEX, 3)
    yield from alike(sb, "aggregate", X, EDGES, 3, weights=ROW)
    yield from alike(sb, "reshape", X, [2, -1])
    yield from alike(sb, "broadcastTo", X, [2, 3, 4])
    yield "geluTanh", [X], {}, sb.gelu(X, approximate="tanh")
    yield "adaptiveAvgPool2d", [IMAGES, 2, 3], {}, sb.adaptive_avg_pool2d(IMAGES, (2, 3))
    yield "permute", [SIGNALS, [2, 0, 1]], {}, SIGNALS.transpose(2, 0, 1)
    yield "transpose", [X], {}, X.T
    yield "slice", [X, 1, 1], {"step": 2}, X[:, 1::2]
    yield "select", [X, 1, -1], {}, X[:, -1]
    yield "pad", [X, [1, 0, 0, 2], 7], {}, np.pad(X, [(1, 0), (0, 2)], constant_values=7)
    yield "copy", [X], {}, X


def random_calls():
    seed = 2**62 + 1

    def fresh():
        return sb.random.Generator(seed)

    yield "uniform", [[3, 4], seed], {}, fresh().uniform(size=(3, 4))
    yield "normal", [[3, 4], seed], {"std": 2}, fresh().normal(0, 2, size=(3, 4))
    yield "integers", [[5], -3, 2**60, seed], {}, fresh().integers(-3, 2**60, size=(5,))
    yield "permutation", [9, seed], {}, fresh().permutation(9)
    yield "categorical", [X, seed], {}, fresh().categorical(X)


def rl_calls():
    def compute(names, *args, **named):
        return alike(rl, names, *args, prefix="compute_", **named)

    yield from compute("gae lambdaReturns", X, Y, FLAGS)
    yield from compute("gae", X, Y, FLAGS, **{"lambda": 0.5}, lastValue=ROW, timeAxis=0)
    yield from compute("vtrace", X, Y, -X, -Y, FLAGS, rhoBar=2.0)
    taken = PROBABILITIES[..., 0]
    q = (PROBABILITIES, taken, X, normal(3, 4, 2), INTS % 2, Y)
    yield from compute(
        "retrace", *q, FLAGS, FLAGS & False, 0.9, nextActionProbsTarget=PROBABILITIES
    )
    yield from compute("discountedReturns episodicPrefixSum", X, FLAGS)
    yield from compute("episodicPrefixSum", X, FLAGS, None, "starts_at")
    yield from compute("nStepReturns", X, Y, FLAGS, n=2)
    yield from compute("eligibilityTraces", X, FLAGS, 0.9, 0.8)
    yield from alike(rl, "terminatedsFromStarts", FLAGS, INDEX > 0)
    yield from alike(rl, "normalize", X)
    yield "normalize", [X], {"eps": 1e-6, "groupSize": 2}, rl.compute_group_advantages(X, 2)


def plain(value):
    is_array = isinstance(value, np.ndarray)
    return {"values": value.tolist(), "dtype": str(value.dtype)} if is_array else value


def fingerprints(result):
    results = result if isinstance(result, tuple | list) else [result]
    return [[each.shape, sb.digest(each)] for each in results]


def operation_cases():
    owners = {"Tensor": [*tensor_calls(), *random_calls()], "Rl": rl_calls()}
    return [
        {
            "class": owner,
            "method": name,
            "arguments": [plain(value) for value in args],
            "named": {key: plain(value) for key, value in named.items()},
            "digests": fingerprints(result),
        }
        for owner, calls in owners.items()
        for name, args, named, result in calls
    ]
