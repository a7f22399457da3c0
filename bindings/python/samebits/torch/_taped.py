"""Whole operations of the library in PyTorch's graph, with the library's own gradient rules."""

import itertools
from collections.abc import Callable
from typing import Any, TypeAlias

import torch

from .. import _core
from ._library import Tensor, call, replay

# An operation, its parameters, and the same function of its inputs in PyTorch's operators, for
# higher derivatives and transforms.
Operation: TypeAlias = tuple[str, tuple[Any, ...], Callable[..., Tensor]]

_forward_ad = torch.autograd.forward_ad
_has_transforms = torch._C._are_functorch_transforms_active


def is_transformed() -> bool:
    """Whether torch.func or forward-mode differentiation is at work, and needs plain operators."""
    return bool(_has_transforms() or _forward_ad._current_level >= 0)


def _wants_gradients(tensors: tuple[Tensor, ...]) -> bool:
    if torch.is_grad_enabled():
        for x in tensors:
            if x is not None and x.requires_grad:
                return True
    return False


def is_recorded(*tensors: Tensor) -> bool:
    """Whether PyTorch must see how a result of these tensors is made."""
    return _wants_gradients(tensors) or is_transformed()


def quick_apply(function: Any) -> Callable[..., Tensor]:
    """An autograd.Function's `apply`, without its slow look for transforms."""
    apply: Callable[..., Tensor] = super(torch.autograd.Function, function).apply
    return apply


class _Taped(torch.autograd.Function):  # type: ignore[misc]
    """Its arguments are an Operation and the inputs."""

    forward = staticmethod(_core.aten_forward)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        (rule, spelled_out), saved, wants = ctx.ways, ctx.saved_tensors, ctx.needs_input_grad
        higher = torch.is_grad_enabled()
        if not higher and not is_transformed():
            return None, *replay(rule, saved, grad)
        # The rule is not itself differentiable. The views keep an input that is given twice apart.
        with torch.enable_grad():
            inputs = [x if x is None else x.view_as(x) for x in saved[: len(wants) - 1]]
            result = spelled_out(*inputs)
        wanted = list(itertools.compress(inputs, wants[1:]))
        found = iter(torch.autograd.grad(result, wanted, grad, create_graph=higher))
        return tuple(next(found) if want else None for want in wants)


on_tape = quick_apply(_Taped)


def off_tape(operation: Operation, *inputs: Tensor) -> Tensor:
    return call(operation[0], inputs, operation[1])


def taped(operation: Operation, *inputs: Tensor) -> Tensor:
    """An operation on float32, which is recorded if it must be."""
    if is_transformed():
        return operation[2](*inputs)
    if _wants_gradients(inputs):
        return on_tape(operation, *inputs)
    return call(operation[0], inputs, operation[1])
