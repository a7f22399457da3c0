"""Whole operations of the library in PyTorch's graph, with the library's own gradient rules."""

from collections.abc import Callable
from typing import Any

import torch

from ._library import Tensor, call, record, replay

_forward_ad = torch.autograd.forward_ad
_has_transforms = torch._C._are_functorch_transforms_active


def is_transformed() -> bool:
    """Whether torch.func or forward-mode differentiation is at work, and needs plain operators."""
    return bool(_has_transforms() or _forward_ad._current_level >= 0)


def is_recorded(*tensors: Tensor) -> bool:
    """Whether PyTorch must see how a result of these tensors is made."""
    if torch.is_grad_enabled():
        for x in tensors:
            if x is not None and x.requires_grad:
                return True
    return is_transformed()


class _Taped(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, how: tuple[str, tuple[Any, ...], Any], *inputs: Tensor) -> Tensor:
        op, params, ctx.spelled_out = how
        wanted = sum(1 << i for i, want in enumerate(ctx.needs_input_grad[1:]) if want)
        (result,), ctx.rule, saved = record(op, inputs, params, wanted, False)
        ctx.count = len(inputs)
        ctx.save_for_backward(*inputs, *saved)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        tensors = ctx.saved_tensors
        inputs, saved = tensors[: ctx.count], tensors[ctx.count :]
        if not torch.is_grad_enabled() and not is_transformed():
            return None, *replay(ctx.rule, saved, grad)
        # The rule is not itself differentiable. The views keep an input that is given twice apart.
        higher = torch.is_grad_enabled()
        with torch.enable_grad():
            inputs = [x if x is None else x.view_as(x) for x in inputs]
            wanted = [x for x, want in zip(inputs, ctx.needs_input_grad[1:], strict=True) if want]
            result = ctx.spelled_out(*inputs)
        found = iter(torch.autograd.grad(result, wanted, grad, create_graph=higher))
        return tuple(next(found) if want else None for want in ctx.needs_input_grad)


_apply = super(torch.autograd.Function, _Taped).apply  # without its slow look for transforms


def taped(
    op: str, inputs: tuple[Tensor, ...], params: tuple[Any, ...], spelled_out: Callable[..., Tensor]
) -> Tensor:
    """An operation on float32. `spelled_out` is the same function of the inputs in PyTorch's
    operators, for higher derivatives and transforms."""
    if not is_recorded(*inputs):
        return call(op, inputs, params)
    if is_transformed():
        return spelled_out(*inputs)
    return _apply((op, params, spelled_out), *inputs)
