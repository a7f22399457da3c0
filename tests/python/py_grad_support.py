"""Comparing an operation and its gradients with PyTorch's."""

import numpy as np
import torch

import samebits as sb


def relative_error(actual, exact):
    size = np.linalg.norm(exact.ravel())
    return np.linalg.norm((actual.astype(np.float64) - exact).ravel()) / (size or 1)


def _is_float(x):
    return isinstance(x, np.ndarray) and x.dtype.kind == "f"


def _first(result):
    return result[0] if isinstance(result, tuple) else result


def _gradient(shape):
    return np.random.default_rng(1).standard_normal(shape).astype(np.float32)


def run_ours(function, inputs, backward=True):
    """The (first) result, then the gradient of each float array among the inputs."""
    leaves = [sb.Tensor(x, requires_grad=backward) if _is_float(x) else x for x in inputs]
    result = _first(function(*leaves))
    if not backward:
        return [np.asarray(result)]
    result.backward(_gradient(result.shape))
    return [result.numpy(), *(x.grad.numpy() for x in leaves if isinstance(x, sb.Tensor))]


def run_torch(function, inputs, dtype, backward=True):
    def convert(x):
        if _is_float(x):
            return torch.from_numpy(x.copy()).to(dtype).requires_grad_(backward)
        return torch.from_numpy(x.copy()) if isinstance(x, np.ndarray) else x

    leaves = [convert(x) for x in inputs]
    result = _first(function(*leaves))
    if backward:
        result.backward(torch.from_numpy(_gradient(result.shape)).to(dtype))
    grads = [x.grad.numpy() for x in leaves if getattr(x, "requires_grad", False)]
    return [result.detach().numpy(), *grads]


def check_accuracy(ours, theirs, *inputs, factor=2, backward=True):
    """Our error against float64 is at most `factor` times PyTorch's in float32, or 2^-21."""
    actual = run_ours(ours, inputs, backward)
    single = run_torch(theirs, inputs, torch.float32, backward)
    exact = run_torch(theirs, inputs, torch.float64, backward)
    for i, (x, peer, reference) in enumerate(zip(actual, single, exact, strict=True)):
        what = f"gradient {i - 1}" if i else "the result"
        assert (x.shape, x.dtype) == (reference.shape, np.float32), what
        error, allowed = relative_error(x, reference), factor * relative_error(peer, reference)
        assert error <= max(allowed, 2**-21), f"{what}: {error:.3g}, against {allowed:.3g}"
