"""Activations and softmax, with their backward operators."""

from typing import Any

import torch

from .._library import DECLINES, Number, Tensor, apply, call, compute, gradients, require
from .._table import floats, pointwise, raw
from .._widening import widening
from .arithmetic import same_as

for _name in ("relu", "silu", "mish", "hardsigmoid", "hardswish"):
    same_as(_name, _name, DECLINES)
for _name in ("sigmoid", "silu", "tanh"):
    same_as(f"{_name}_backward", f"{_name}_grad", DECLINES)
same_as("_prelu_kernel", "leaky_relu", DECLINES)


def _by_rule(name: str) -> None:
    floats(f"{name}_backward")(lambda g, x, *_: gradients(name, (x,), (), g)[0])


for _name in ("mish", "hardsigmoid", "hardswish", "log_sigmoid"):
    _by_rule(_name)


def _gelu(approximate: str) -> str:
    require(approximate in ("none", "tanh"), "there is no such approximation")
    return "gelu" if approximate == "none" else "gelu_tanh"


@pointwise("gelu")
def gelu(x: Tensor, approximate: str = "none", out: Tensor = None) -> Any:
    return apply(_gelu(approximate), DECLINES, out, x)


@pointwise("gelu_backward")
def gelu_backward(g: Tensor, x: Tensor, approximate: str = "none", out: Tensor = None) -> Any:
    return apply(f"{_gelu(approximate)}_grad", DECLINES, out, g, x)


@pointwise("leaky_relu")
def leaky_relu(x: Tensor, slope: Number = 0.01, out: Tensor = None) -> Any:
    require(x.is_floating_point(), "x must be a float")
    return apply("leaky_relu", DECLINES, out, x, slope)


@pointwise("leaky_relu_backward")
def leaky_relu_backward(
    g: Tensor, x: Tensor, slope: Number, is_result: bool, out: Tensor = None
) -> Any:
    require(not is_result or slope >= 0, "a result does not tell the input's sign")
    return apply("leaky_relu_grad", DECLINES, out, g, x, slope)


@floats("_prelu_kernel_backward")
def prelu_backward(g: Tensor, x: Tensor, slope: Tensor) -> tuple[Tensor, ...]:
    return gradients("leaky_relu", (x, slope), (), g, (True, True))


@floats("threshold")
def threshold(x: Tensor, limit: Number, value: Number) -> Tensor:
    return x.masked_fill(x <= limit, value)


@pointwise("threshold_backward")
def threshold_backward(g: Tensor, x: Tensor, limit: Number, out: Tensor = None) -> Any:
    if limit == 0:
        return apply("relu_grad", DECLINES, out, g, x)
    return torch.where(x <= limit, 0, g)


@pointwise("hardtanh")
def hardtanh(x: Tensor, low: Number = -1, high: Number = 1, out: Tensor = None) -> Any:
    return apply("clamp", DECLINES, out, x, low, high) if x.is_floating_point() else NotImplemented


@floats("hardtanh_backward")
def hardtanh_backward(g: Tensor, x: Tensor, low: Number, high: Number) -> Tensor:
    return torch.where((x <= low) | (x >= high), 0, g)


@floats("hardshrink_backward softshrink_backward")
def shrink_backward(g: Tensor, x: Tensor, limit: Number) -> Tensor:
    return torch.where((x >= -limit) & (x <= limit), 0, g)


def _times(x: Tensor, factor: Number) -> Tensor:
    return x if factor == 1 else compute("multiply", x, factor)


@floats("elu")
def elu(x: Tensor, alpha: Number = 1, scale: Number = 1, input_scale: Number = 1) -> Tensor:
    y = compute("elu", _times(x, input_scale), alpha)
    return _times(y if input_scale == 1 else torch.where(x > 0, x, y), scale)


@floats("celu")
def celu(x: Tensor, alpha: Number = 1) -> Tensor:
    require(alpha > 0, "alpha must be positive")
    return elu(x, alpha, 1, 1 / alpha)


@floats("elu_backward")
def elu_backward(
    g: Tensor, alpha: Number, scale: Number, input_scale: Number, is_result: bool, x: Tensor
) -> Tensor:
    above = _times(g, scale)
    if is_result:
        require(alpha >= 0, "a result does not tell the input's sign")
        below = compute("multiply", g, compute("add", x, alpha * scale))
    else:
        below = compute("elu_grad", above, _times(x, input_scale), alpha)
    return torch.where(x > 0, above, _times(below, input_scale))


@floats("softplus")
def softplus(x: Tensor, beta: Number = 1, limit: Number = 20) -> Tensor:
    z = _times(x, beta)
    y = compute("softplus", z)
    return torch.where(z > limit, x, y if beta == 1 else compute("divide", y, beta))


@floats("softplus_backward")
def softplus_backward(g: Tensor, x: Tensor, beta: Number, limit: Number) -> Tensor:
    z = _times(x, beta)
    return torch.where(z > limit, g, compute("softplus_grad", g, z))


@floats("log_sigmoid_forward")
def log_sigmoid(x: Tensor) -> tuple[Tensor, Tensor]:
    return compute("log_sigmoid", x), x.new_empty(0)


def _softmax(op: str) -> None:
    run = widening(lambda x, axis: call(op, (x,), (axis,)), "pass", "promote", ())
    raw(f"_{op}")(lambda x, axis, to_float: run(x.float() if to_float else x, axis))

    def backward(g: Tensor, y: Tensor, axis: int, _: object) -> Tensor:
        return gradients(op, (y.detach(),), (axis,), g, kept=(y,))[0].contiguous()

    floats(f"_{op}_backward_data")(backward)


_softmax("softmax")
_softmax("log_softmax")
